"""Relations between things. Their boxes say which way round, and the captioner must agree."""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import permutations
from typing import NamedTuple

from vqarc.captioning.claims import Claim
from vqarc.captioning.dense.lexicon import is_among
from vqarc.captioning.dense.look import Look
from vqarc.captioning.dense.survey import Said
from vqarc.captioning.dense.things import Thing
from vqarc.captioning.matcher import GRID
from vqarc.captioning.phrases import be, is_plural, sentence_of, some
from vqarc.records.boxes import area, overlaps, share_inside

_MOST_GROUNDED = 4
_SURE = 0.8  # of both things
_OPPOSITES = {
    "above": "below",
    "in front of": "behind",
    "to the left of": "to the right of",
    "to the right of": "to the left of",
}


class Relation(NamedTuple):
    thing: Thing
    word: str
    other: Thing
    strength: float  # how plainly the boxes show it, from 0 to 1


def describe_relations(look: Look, things: Sequence[Thing], held: Said, most: int) -> None:
    solid = [
        thing
        for thing in things
        if thing.chance >= _SURE
        and (thing.label or is_among(thing.name, "things"))
        and not is_among(thing.name, "scenery", "parts", "worn")
    ]
    relations = _most_telling(solid, held, look.size)[:most]
    supported = {relation.thing for relation in relations if relation.word in ("on", "riding")}
    grounded = [(t, *g) for t in solid if t not in supported and (g := _ground(look, t))]
    grounded = grounded[: min(most, _MOST_GROUNDED)]
    asked = [(r.thing.name, r.word, r.other.name) for r in relations]
    asked += [(thing.name, "on", ground) for thing, ground, _ in grounded]
    odds = iter(
        look.odds_of_yes([f"{be(a).title()} the {a} {word} the {b}?" for a, word, b in asked])
    )
    for relation in relations:
        evidence = {"boxes": relation.strength, "yes": next(odds)}
        if relation.word == "on":  # a seat's box takes in much of what is behind it
            evidence["seat"] = float(is_among(relation.other.name, "seats"))
        look.claims.append(_claim(relation, evidence))
    for thing, ground, share in grounded:
        text = sentence_of(thing.subject, be(thing.name), "on the", ground)
        evidence = {"cells": share, "yes": next(odds), "wall": float(ground == "wall")}
        look.claims.append(thing.claim(text, "ground", evidence))


def _most_telling(things: Sequence[Thing], held: Said, size: tuple[int, int]) -> list[Relation]:
    """Each pair once, and only a person more than once as the subject."""
    pairs = [(a, b) for a, b in permutations(things, 2) if a.name != b.name and not b.is_person]
    found = [relation for a, b in pairs if (relation := relation_of(a, b, size))]
    # A tag's box is too rough to show, by itself, that a hand is on it.
    found = [r for r in found if r.word != "holding" or r.other.label or r.other.name in held]
    chosen: list[Relation] = []
    for new in sorted(
        found, key=lambda r: (r.word in _OPPOSITES, -r.strength * r.thing.chance * r.other.chance)
    ):
        is_told = any(
            {r.thing.name, r.other.name} == {new.thing.name, new.other.name} for r in chosen
        )
        is_told |= new.word == "holding" and any((r.word, r.other) == new[1:3] for r in chosen)
        if not is_told and sum(r.thing is new.thing for r in chosen) <= new.thing.is_person:
            chosen.append(new)
    return chosen


def relation_of(thing: Thing, other: Thing, size: tuple[int, int]) -> Relation | None:
    (x0, y0, x1, y1), (left, top, right, bottom), (width, height) = thing.box, other.box, size
    across, down = overlaps(thing.box, other.box)
    is_smaller, covered = area(thing.box) < area(other.box), share_inside(other.box, thing.box)
    rests = across > 0.7 and top - 0.04 * height < y1 < bottom and y0 < bottom - (bottom - top) / 5
    gap_above, gap_beside = (top - y1) / height, max(left - x1, x0 - right, 0) / width

    is_portable = not (thing.is_person or is_among(thing.name, "seats", "immovable"))

    def related(word: str, strength: float) -> Relation:
        return Relation(thing, word, other, min(strength, 1))

    if thing.is_person and across > 0 and down > 0:
        if is_among(other.name, "ridden") and y0 + y1 < top + bottom:
            return related("riding", across)
        if is_among(other.name, "seats"):
            return related("on", across * down)
        if (
            not is_among(other.name, "immovable", "not held")
            and not is_smaller
            and top < y1 - (y1 - y0) / 5
        ):
            return related("holding", covered)
    if is_among(other.name, "seats", "surfaces") and is_smaller and rests and is_portable:
        return related("on", share_inside(thing.box, other.box))
    if across > 0.6 and -0.03 < gap_above < 0.2 and is_among(thing.name, "hung"):
        return related("above", 1 - 5 * abs(gap_above))
    if (
        not is_portable
        and across > 0.4
        and down > 0.25
        and y1 > bottom + 0.06 * height
        and (top < y0 or covered < 0.6)
    ):
        return related("in front of", across * 0.6)
    if down > 0.4 and across < 0.15 and gap_beside < 0.25 and (is_smaller or thing.is_person):
        return related("to the left of" if x0 < left else "to the right of", 1 - 3 * gap_beside)
    return None


def _claim(relation: Relation, evidence: dict[str, float]) -> Claim:
    """A sentence has its subject's box, so the subject is the thing whose box is the more exact."""
    thing, word, other, _ = relation
    rule, given = "beside" if word.startswith("to the") else word, thing.chance * other.chance
    if thing.label or not other.label:
        target = some(other.name) if word in ("holding", "riding") else other.subject
        text, box = sentence_of(thing.subject, be(thing.name), word, target), thing.box
    elif word == "on":
        has, it = ("have", "them") if is_plural(other.name) else ("has", "it")
        text, box = sentence_of(other.subject, has, some(thing.name), "on", it), other.box
    else:
        text, box = (
            sentence_of(other.subject, be(other.name), _OPPOSITES[word], some(thing.name)),
            other.box,
        )
    return Claim(text, "object", box, rule, evidence, given)


def _ground(look: Look, thing: Thing) -> tuple[str, float] | None:
    """What the cells right below a thing show, if that is the ground or a wall."""
    rows, columns = look.cells_of(thing.box)
    if rows.stop == GRID:
        return None
    below = look.winners[rows.stop, columns].tolist()
    number, count = Counter(below).most_common(1)[0]
    if is_among(look.names[number], "grounds") and count > len(below) / 2:
        return look.names[number], math.exp(look.cells[rows.stop, columns, number].mean())
    return None


def describe_clothes(look: Look, things: Sequence[Thing]) -> None:
    """What lies within one person's box is worn, and is then told of that person only."""
    for thing in (thing for thing in things if is_among(thing.name, "worn") and not thing.label):
        owners = [t for t in things if t.is_person and share_inside(thing.box, t.box) > 0.5]
        if len(owners) == 1:
            verb = "has" if thing.name in ("beard", "tattoo") else "is wearing"
            look.claims = [
                c.untold() if (c.rule, c.box) == ("tagged", thing.box) else c for c in look.claims
            ]
            text = sentence_of(owners[0].subject, verb, some(thing.name))
            evidence = {"boxes": share_inside(thing.box, owners[0].box)}
            look.claims.append(
                Claim(
                    text, "object", owners[0].box, "worn", evidence, thing.chance * owners[0].chance
                )
            )
