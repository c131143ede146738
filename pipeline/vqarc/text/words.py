"""Splitting text into words, and the base form of a word."""

import re
import unicodedata
from functools import lru_cache

import snowballstemmer

from vqarc.text.plurals import singular

_WORD = re.compile(
    r"""
    (?<![^\s(\[$€£=:~<>])[-\u2212\u2013]\d+(?:[.,]\d+)*     # -3.5
    | \d+(?:[.,]\d+)+                                       # 1,000
    | \b(?:[A-Za-z]|AB|ab|AA|aa)(?:\++|[-\u2212#])(?![\w+])  # C++, B-
    | (?:[^\W_]|[\u0300-\u036f\u0900-\u0dff])+              # combining marks belong to their letter
    | [^\s_]
    """,
    re.VERBOSE,
)
_NUMBER = re.compile(r"-?(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?")
_ARTICLES = {"a", "an", "the"}
_LETTER_A = "A"
# After these an "a" is a letter, as it is where no noun can follow.
_LABELLED = {"vitamin", "letter", "grade", "class", "type", "group", "gate", "hepatitis"}
_BEFORE_A_NOUN = re.compile(r"\s+(?!(?:and|or|is|was|to|in|on|of|at|for|with)\b)[^\s&+=/]", re.I)
NUMBER_WORDS = (
    *("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"),
    *("eleven", "twelve", "thirteen", "fourteen", "fifteen", "sixteen", "seventeen"),
    *("eighteen", "nineteen", "twenty"),
)
_SAME = {word: str(number) for number, word in enumerate(NUMBER_WORDS)}
_SAME |= {"percent": "%", "&": "and"}
FUNCTION_WORDS = frozenset(
    re.findall(
        r"\w+",
        """about and any are as at be been by can could did do does for from had has have how i if
        in into is it its of on or s some than that their them there these they this those to was
        were what when where which who why will with would you your image picture photo""",
    )
)


def word_spans(text: str) -> list[tuple[int, int]]:
    """Character offsets of each word and punctuation mark."""
    return [match.span() for match in _WORD.finditer(text)]


def split_words(text: str) -> list[str]:
    return _WORD.findall(text)


def lower_words(text: str) -> list[str]:
    """The words in lower case. The letter A alone stays a capital, to tell it from the article."""
    words = [word.lower() for word in split_words(text)]
    for index, (_, end) in enumerate(word_spans(text) if "a" in words else ()):
        if words[index] == "a" and (
            not _BEFORE_A_NOUN.match(text, end) or (index and words[index - 1] in _LABELLED)
        ):
            words[index] = _LETTER_A
    return words


def split_sentences(text: str) -> list[str]:
    """A full stop after an initial or a title such as "Mr." ends nothing."""
    return re.split(r"(?<=[.!?])(?<!\b[A-Z]\.)(?<!\b(?:Mr|Dr|St|No)\.)\s+", text)


@lru_cache(maxsize=1 << 18)
def base_form(word: str) -> str:
    """A word without case or number; empty for articles and punctuation, but not for symbols."""
    if word == _LETTER_A:
        return "a"
    word = re.sub(r"[\u2212\u2013]", "-", unicodedata.normalize("NFKC", word).casefold())
    if word in _SAME or not word or word in _ARTICLES:
        return _SAME.get(word, "")
    if _NUMBER.fullmatch(word):
        word = word.replace(",", "")
        return word.rstrip("0").removesuffix(".") if "." in word else word
    if word[0].isalnum() or word.lstrip("-")[:1].isdigit():
        return singular(word) if word.isalpha() else word
    return word if word in "#%@" or unicodedata.category(word[0]) in ("Sc", "Sm", "So") else ""


def base_forms(text: str) -> list[str]:
    return [form for word in lower_words(text) if (form := base_form(word))]


@lru_cache(maxsize=1 << 18)
def stem(form: str) -> str:
    """What "cut" and "cutting" share; empty for a word with no content."""
    return "" if form in FUNCTION_WORDS else snowballstemmer.stemmer("english").stemWord(form)


def content_stems(text: str) -> set[str]:
    return {stem(form) for form in base_forms(text)} - {""}
