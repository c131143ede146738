"""WUPS (Malinowski and Fritz): partial credit for an answer that is close in WordNet."""

import math
from collections import defaultdict
from functools import cache

from vqarc.text import wordnet

THRESHOLDS = {"wups_0.9": 0.9, "wups_0.0": 0.0}
_BELOW_THRESHOLD = 0.1
# WordNet's own rules for plurals, which the published scores used.
_ENDINGS = {"s": "", "ses": "s", "ves": "f", "xes": "x", "zes": "z", "ches": "ch", "shes": "sh"}
_ENDINGS |= {"men": "man", "ies": "y"}


def wups(given: str, true: str, threshold: float) -> float:
    def match(one: str, other: str) -> float:
        similarity = 1.0 if one == other else _highest_similarity(one, other)
        return similarity * (_BELOW_THRESHOLD if similarity < threshold else 1)

    ours, theirs = _items(given), _items(true)
    if not ours or not theirs:
        return float(ours == theirs)
    return min(
        math.prod(max(match(one, other) for other in theirs) for one in ours),
        math.prod(max(match(one, other) for one in ours) for other in theirs),
    )


def _items(answer: str) -> list[str]:
    return sorted({"_".join(item.lower().split()) for item in answer.split(",")} - {""})


@cache
def _highest_similarity(one: str, other: str) -> float:
    return max((_wu_palmer(a, b) for a in _senses(one) for b in _senses(other)), default=0.0)


@cache
def _hierarchy() -> tuple[dict[str, list[int]], list[list[int]]]:
    """Each lemma's senses, and each sense's hypernyms."""
    table, senses = wordnet.synsets(), defaultdict(list)
    for sense, lemmas in enumerate(table["lemmas"].to_pylist()):
        for lemma in lemmas:
            senses[lemma.lower()].append(sense)
    return senses, table["hypernyms"].to_pylist()


def _senses(item: str) -> set[int]:
    regular = [item.removesuffix(old) + new for old, new in _ENDINGS.items() if item.endswith(old)]
    forms = [item, *wordnet.irregular_plurals().get(item, regular)]
    return {sense for form in forms for sense in _hierarchy()[0].get(form, ())}


@cache
def _ancestors(sense: int) -> dict[int, int]:
    """The sense and all above it, each with the fewest steps up to it."""
    steps = {sense: 0}
    for parent in _hierarchy()[1][sense]:
        for ancestor, count in _ancestors(parent).items():
            steps[ancestor] = min(steps.get(ancestor, count + 1), count + 1)
    return steps


@cache
def _depths(sense: int) -> tuple[int, int]:
    """The senses on the shortest and on the longest path from the root."""
    above = [_depths(parent) for parent in _hierarchy()[1][sense]] or [(0, 0)]
    return min(short for short, _ in above) + 1, max(long for _, long in above) + 1


def _distance(one: int, other: int) -> int:
    up, down = _ancestors(one), _ancestors(other)
    return min(up[sense] + down[sense] for sense in up.keys() & down.keys())


def _wu_palmer(one: int, other: int) -> float:
    """With NLTK's choice among common ancestors, so that scores agree with published ones."""
    common = _ancestors(one).keys() & _ancestors(other).keys()
    lowest = min(common, key=lambda sense: (-_depths(sense)[0], sense != one, sense))
    depth = _depths(lowest)[1]
    return 2 * depth / (2 * depth + _distance(one, lowest) + _distance(other, lowest))
