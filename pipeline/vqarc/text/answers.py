"""When two answers are the same, and when a text holds one."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from functools import lru_cache

from vqarc.text.plurals import are_vessels
from vqarc.text.words import NUMBER_WORDS, base_forms

type AnswerKey = Callable[[str], str]  # equal for answers that count as the same

# Each rewrites one spelling as another, or turns a mark that matters into a symbol, which is kept.
_SPELLINGS = tuple(
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"\b([^\W\d_])\.(?=[^\W\d_]\b)", r"\1"),  # U.S.A.
        (r"(?<=[^\W\d_])['\u2019](?=[^\W\d_])", ""),  # McDonald's
        (r"(?<![\d:])0(?=\d:\d\d)", ""),  # 07:30
        (r"(?<![\w.])\.(?=\d)", "0."),  # .5
        (r"(?<!\S)\+(?=\d)", ""),  # +5
        (r"(?<!\S)([-\u2212])([$€£])(?=\d)", r"\2\1"),  # -$5
        (r"(?<=\d)(?=[^\W\d_])", " "),  # 5kg
        (r"(?<=\d)(?:[-\u2013]| [-\u2013] )(?=\d)", " ~ "),  # 3-4
        (r"(?<=\d) ?/ ?(?=\d)", " \u2044 "),  # 1/2
        (r"(?<=\d):(?=\d)", " \u2236 "),  # 1:2
        (r"^([^'\"]*\d)'(?!\w)", r"\1 foot"),
        (r"^([^'\"]*\d)\"", r"\1 inch"),
    )
)


@lru_cache(maxsize=1 << 14)
def normalise(text: str) -> str:
    """Text without differences of case, punctuation, articles, number and numerals."""
    spelt = unicodedata.normalize("NFKC", text)
    for pattern, replacement in _SPELLINGS if re.search(r"[\d.'\u2019]", spelt) else ():
        spelt = pattern.sub(replacement, spelt)
    forms = base_forms(spelt)
    for index, (before, form, after) in enumerate(
        zip(["", *forms], forms, [*forms[1:], ""], strict=False)
    ):
        if form == "glasses" and are_vessels(before, after):
            forms[index] = "glass"
    # An answer such as "?" would otherwise equal every other empty one.
    return " ".join(forms) or text.strip().casefold()


@lru_cache(maxsize=1 << 16)
def answer_key(answer: str) -> str:
    """What two equal answers share. Commas separate the items of a set, in any order."""
    items = re.split(r"(?<!\d),|,(?!\d{3}\b)", answer)
    return ", ".join(sorted({normalise(item) for item in items if item.strip()}))


@lru_cache(maxsize=1 << 16)
def plainly(answer: str) -> str:
    """As people type a short answer: in lower case, with digits, without article or full stop."""
    text = re.sub(r"^(?:an?|the) (?=\w\w)|\.$", "", " ".join(answer.lower().split()))
    return str(NUMBER_WORDS.index(text)) if text in NUMBER_WORDS else text


def exact_answer_key(answer: str) -> str:
    """The rule of DAQUAR and COCO-QA, in which "book" and "books" are different answers."""
    items = {" ".join(item.replace("_", " ").casefold().split()) for item in answer.split(",")}
    return ", ".join(sorted(items - {""}))


def key_function(exact: bool) -> AnswerKey:
    return exact_answer_key if exact else answer_key


def key_among(choices: Sequence[str], key: AnswerKey) -> AnswerKey:
    """Two choices are never the same answer, however alike they are."""
    return str if choices else key


def mentions(text: str, answer: str) -> bool:
    """Whether every item of the answer stands in the text."""
    padded = f" {normalise(text)} "
    return all(f" {item} " in padded for item in answer_key(answer).split(", "))
