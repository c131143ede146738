"""SQuAD's exact match and F1, by its own rules for comparing answers."""

import re
import string
from collections import Counter
from collections.abc import Sequence
from statistics import fmean

_NO_PUNCTUATION = str.maketrans("", "", string.punctuation)


def _words(answer: str) -> list[str]:
    return re.sub(r"\b(an?|the)\b", " ", answer.lower().translate(_NO_PUNCTUATION)).split()


def _f1(given: list[str], true: list[str]) -> float:
    shared = (Counter(given) & Counter(true)).total()
    return 2 * shared / (len(given) + len(true)) if shared else 0.0


def squad_scores(answers: Sequence[str], accepted: Sequence[Sequence[str]]) -> dict[str, float]:
    """In percent. Each answer is compared with the closest of its question's accepted ones."""
    pairs = [(_words(a), list(map(_words, own))) for a, own in zip(answers, accepted, strict=True)]
    exact = fmean(given in truths for given, truths in pairs)
    f1 = fmean(max(_f1(given, true) for true in truths) for given, truths in pairs)
    return {"exact_match": round(100 * exact, 2), "f1": round(100 * f1, 2)}
