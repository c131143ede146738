"""What a paragraph's boxes say to a question such as "What is left of the bed?"

A paragraph can tell only a few of the relations between its things. The one that is asked about is
worked out here, so the picture is not needed.
"""

import math
import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from vqarc.captioning.phrases import be, named_by, sentence_of
from vqarc.records.boxes import area, around, overlaps, share_inside
from vqarc.records.sentence import Box, Sentence
from vqarc.text.synonyms import SYNONYMS
from vqarc.text.words import base_forms

# Each relation, and how people ask for it.
_RELATIONS = {
    "left of": r"left (?:side )?of",
    "right of": r"right (?:side )?of",
    "in front of": r"in ?front of",
    "behind": r"behind",
    "above": r"above|over",
    "below": r"below|beneath|under(?:neath)?",
    "near": r"close to|near|next to|beside|adjacent|opposite|between|around|either side",
    "on": r"top of|inside|[io]n(?! the (?:left|right)| ?front| between)",
}
_ASKED = re.compile(rf"\b(?:{'|'.join(f'({words})' for words in _RELATIONS.values())})\b")
_MOST_SENTENCES, _LEAST_FIT = 3, 0.15


class _Thing(NamedTuple):
    name: str
    sentence: Sentence
    box: Box  # in shares of the picture


class _Clause(NamedTuple):
    relation: str
    others: list[_Thing]


def placements(question: str, paragraph: Sequence[Sentence]) -> list[Sentence]:
    """A sentence for each of the things that fit best. Its score is the fit."""
    question, things = question.lower(), _things(tuple(paragraph))
    if clauses := _clauses(question, things):
        named = [other for clause in clauses for other in clause.others]
        fits = {
            thing: math.prod(_best_fit(thing, clause) for clause in clauses) ** (1 / len(clauses))
            for thing in things
            if thing not in named
        }
        claim = " and ".join(f"{relation} the {others[0].name}" for relation, others in clauses)
    elif things and re.search(r"largest|biggest", question):
        largest = max(area(thing.box) for thing in things)
        fits, claim = {thing: area(thing.box) / largest for thing in things}, "large"
    else:
        return []
    scores = {thing: fit * (thing.sentence.score or 1) for thing, fit in fits.items()}
    best = sorted(scores, key=lambda thing: -scores[thing])[:_MOST_SENTENCES]
    return [
        Sentence(
            sentence_of("the", thing.name, be(thing.name), claim),
            "focus",
            round(scores[thing], 2),
            thing.sentence.box,
        )
        for thing in best
        if scores[thing] >= _LEAST_FIT
    ]


@lru_cache(maxsize=256)  # a paragraph serves many questions
def _things(paragraph: tuple[Sentence, ...]) -> list[_Thing]:
    found = [
        (name, s, s.box) for s in paragraph if s.box and area(s.box) and (name := named_by(s.text))
    ]
    *_, width, height = around([(0, 0, 1e-3, 1e-3), *(box for *_, box in found)])
    return [
        _Thing(name, sentence, (x0 / width, y0 / height, x1 / width, y1 / height))
        for name, sentence, (x0, y0, x1, y1) in found
    ]


def _clauses(question: str, things: Sequence[_Thing]) -> list[_Clause]:
    """Each relation that is followed by the name of a thing: its whole name, or else its noun."""
    asked, clauses = list(_ASKED.finditer(question)), []
    for match, following in zip(asked, [*asked[1:], None], strict=False):
        words = _spellings(question[match.end() : following.start() if following else None])
        others = [thing for thing in things if _spelling(thing.name) in words]
        others = others or [t for t in things if _spelling(t.name.split()[-1]) in words]
        if others and match.lastindex:
            clauses.append(_Clause(list(_RELATIONS)[match.lastindex - 1], others))
    return clauses


def _spellings(phrase: str) -> set[str]:
    words = phrase.split()
    return {_spelling(" ".join(words[at : at + n])) for at in range(len(words)) for n in (1, 2)}


@lru_cache(maxsize=1 << 14)
def _spelling(name: str) -> str:
    """The same for "night stands" and "nightstand"."""
    plain = " ".join(base_forms(name))
    return SYNONYMS.get(plain, plain).replace(" ", "")


def _best_fit(thing: _Thing, clause: _Clause) -> float:
    return max(_fit(thing.box, clause.relation, other.box) for other in clause.others)


def _fit(box: Box, relation: str, other: Box) -> float:
    """From 0 to 1. Of two things in a room, the one whose foot is lower is nearer."""
    (x0, y0, x1, y1), (left, top, right, bottom) = box, other
    across, down = overlaps(box, other)
    rightward = (x0 + x1 - left - right) / (0.7 * (right - left) + 0.06)
    downward = (y0 + y1 - top - bottom) / (0.7 * (bottom - top) + 0.05)
    gap = math.hypot(max(left - x1, x0 - right, 0), max(top - y1, y0 - bottom, 0))
    close, nearer, inside = math.exp(-6 * gap), 8 * (y1 - bottom), share_inside(box, other)
    conditions = {
        "left of": (-rightward, down + 0.7, close),
        "right of": (rightward, down + 0.7, close),
        "above": (-downward, across + 0.3, close**0.5),
        "below": (downward, across + 0.3, close**0.5),
        "in front of": (0.5 + nearer, across + 0.4, close),
        "behind": (0.5 - nearer, across + 0.4, close, 1 - 0.7 * inside),
        "on": (1 - nearer, across, close**2.5, 1.5 - area(box) / area(other)),
        "near": (close, 1 - inside / 2),
    }
    return math.prod(min(max(condition, 0), 1) for condition in conditions[relation])
