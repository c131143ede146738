"""The official rules by which VQA, OK-VQA, A-OKVQA and POPE judge an answer."""

import re
from collections.abc import Sequence
from functools import lru_cache
from statistics import fmean

from vqarc.records.question import Label
from vqarc.text.answers import AnswerKey, key_among
from vqarc.text.words import NUMBER_WORDS

_MARKS = ';/[]"{}()=+\\_-><@`,?!'
_CONTRACTED = {
    "n't": "ai are ca could did does do had has have is might must need ought sha should was were"
    " wo would",
    "'s": "he how somebody someone that there what when where who why",
    "'d": "he how it someone something there they where who you",
    "'ll": "how it somebody someone something they what who why you",
    "'re": "there they what why you",
    "'ve": "could might must not should they we what where who would you",
}
_WHOLE = [stem + end for end, stems in _CONTRACTED.items() for stem in stems.split()]
_SAME = {word.replace("'", ""): word for word in [*_WHOLE, "ma'am", "o'clock", "y'all", "'twas"]}
_SAME |= {word: str(number) for number, word in enumerate(NUMBER_WORDS[:11])} | {"none": "0"}


@lru_cache(maxsize=1 << 16)
def vqa_normalise(answer: str) -> str:
    """A mark becomes a space, unless it stands beside one or the answer has a number like 1,000."""
    answer = " ".join(answer.split())
    joined = {
        m for m in _MARKS if f"{m} " in answer or f" {m}" in answer or re.search(r"\d,\d", answer)
    }
    bare = answer.translate({ord(mark): "" if mark in joined else " " for mark in _MARKS})
    words = re.sub(r"\.(?!\d)", "", bare).lower().split()
    return " ".join(_SAME.get(word, word) for word in words if word not in ("a", "an", "the"))


def as_submitted(answer: str, scoring: str | None) -> str:
    """An open answer in the spelling that the benchmark's people used."""
    match scoring:
        case "vqa":
            return vqa_normalise(answer)
        case "aokvqa":
            return re.sub(r"^(an?|the) |\.$", "", answer.strip().lower())
        case "pope":
            words = answer.partition(".")[0].replace(",", "").split(" ")
            return "yes" if {"No", "no", "not"}.isdisjoint(words) else "no"
    return answer


def credit(answer: str, label: Label, choices: Sequence[str], key: AnswerKey) -> float:
    """From 0 to 1. Only VQA's and A-OKVQA's rules give a share."""
    if choices or not label.scoring:
        same = key_among(choices, key)
        return float(same(answer) in map(same, label.accepted))
    given, votes = as_submitted(answer, label.scoring), label.votes
    if label.scoring == "pope":
        return float(given == label.answer)
    if label.scoring == "aokvqa":
        return min(votes.count(given) / 3, 1)
    # Where all agree, their answer is taken as it is spelt.
    agree = [given == (vqa_normalise(vote) if len(set(votes)) > 1 else vote) for vote in votes]
    return fmean(min((sum(agree) - left_out) / 3, 1) for left_out in agree)
