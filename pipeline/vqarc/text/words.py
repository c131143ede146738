"""Splitting text into words, and the normal form in which answers are compared."""

import re
import unicodedata
from collections.abc import Callable
from functools import lru_cache

from inflection import singularize
from Stemmer import Stemmer

# Combining marks belong to their letter, and -3.5 or 1,000 is one word.
_WORD = re.compile(
    r"(?<!\S)-\d+(?:[.,]\d+)*|\d+(?:[.,]\d+)+|(?:[^\W_]|[\u0300-\u036f\u0900-\u0dff])+|[^\s_]"
)
_ARTICLES = {"a", "an", "the"}
NUMBER_WORDS = (
    *("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"),
    *("eleven", "twelve", "thirteen", "fourteen", "fifteen", "sixteen", "seventeen"),
    *("eighteen", "nineteen", "twenty"),
)
_DIGITS = {word: str(number) for number, word in enumerate(NUMBER_WORDS)}
# Where suffix rules give the singular and the plural different forms, or merge two words.
_SINGULARS = {
    **{word: word for word in ("this", "has", "his", "its", "was", "yes", "does", "gas", "lens")},
    **{word: word for word in ("tennis", "canvas", "cactus", "pasta", "pita", "data", "ramen")},
    **{f"{word}s": word for word in ("cookie", "tie", "pie", "brownie", "olive", "glove", "base")},
    **{f"{word}s": word for word in ("stove", "wave", "microwave", "cave", "canoe", "toe", "axe")},
    **{f"{word}s": word for word in ("slice", "curve", "sleeve", "taxi", "ski")},
    **{"leaves": "leaf", "loaves": "loaf", "feet": "foot", "teeth": "tooth", "geese": "goose"},
    **{"slice": "slice", "police": "police", "lenses": "lens", "cacti": "cactus"},
}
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


def split_sentences(text: str) -> list[str]:
    """A full stop after an initial or a title such as "Mr." ends nothing."""
    return re.split(r"(?<=[.!?])(?<!\b[A-Z]\.)(?<!\b(?:Mr|Dr|St|No)\.)\s+", text)


@lru_cache(maxsize=1 << 18)
def base_form(word: str) -> str:
    """A word without case or number; empty for articles and punctuation."""
    word = unicodedata.normalize("NFKC", word).casefold()
    if word in _ARTICLES or not word.lstrip("-")[:1].isalnum():
        return ""
    if word in _DIGITS or word in _SINGULARS:
        return _DIGITS.get(word) or _SINGULARS[word]
    return singularize(word) if len(word) > 2 and word.isalpha() else word


def base_forms(text: str) -> list[str]:
    return [form for word in split_words(text) if (form := base_form(word))]


@lru_cache(maxsize=1 << 18)
def stem(form: str) -> str:
    """What "cut" and "cutting" share; empty for a word with no content."""
    return "" if form in FUNCTION_WORDS else Stemmer("english", 0).stemWord(form)


def content_stems(text: str) -> set[str]:
    return {stem(form) for form in base_forms(text)} - {""}


@lru_cache(maxsize=1 << 14)
def normalise(text: str) -> str:
    """Text without differences of case, punctuation, articles and number."""
    # An answer such as "A" or "?" would otherwise equal every other empty one.
    return " ".join(base_forms(text)) or text.strip().casefold()


@lru_cache(maxsize=1 << 16)
def answer_key(answer: str) -> str:
    """What two equal answers share. Commas separate the items of a set, in any order."""
    items = re.split(r"(?<!\d),|,(?!\d{3}\b)", answer)
    return ", ".join(sorted({normalise(item) for item in items if item.strip()}))


def exact_answer_key(answer: str) -> str:
    """For benchmarks in which "book" and "books" are different answers."""
    items = {" ".join(item.replace("_", " ").casefold().split()) for item in answer.split(",")}
    return ", ".join(sorted(items - {""}))


def key_function(exact: bool) -> Callable[[str], str]:
    return exact_answer_key if exact else answer_key


def mentions(text: str, answer: str) -> bool:
    """Whether every item of the answer stands in the text."""
    padded = f" {normalise(text)} "
    return all(f" {item} " in padded for item in answer_key(answer).split(", "))
