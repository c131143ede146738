"""Which things are in a picture: the detector and the matcher propose, and second looks verify."""

import math
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import logsumexp

from vqarc.captioning.claims import LIKELY, Claim, chance_by, log_odds
from vqarc.captioning.dense.counts import count_claims
from vqarc.captioning.dense.lexicon import is_among
from vqarc.captioning.dense.look import Look
from vqarc.captioning.detector import Detection
from vqarc.captioning.phrases import be, place_of, some, there_is, thing_key
from vqarc.records.boxes import area, iou, share_inside
from vqarc.records.sentence import Box
from vqarc.text.coco_classes import classes_named, plain_name

# The chances that make a proposal worth a second look.
_LEAST_DETECTED, _LEAST_FURTHER, _LEAST_TAGGED = 0.05, 0.7, 0.4
_LEAST_FIT, _LEAST_FIT_IF_NAMED = -2.2, -4.0
_MOST_OF_A_CLASS = 2  # that get sentences of their own
_SURE_OF_NAME = 0.85
_ALIKE = 0.93  # the product of two names' vectors, such as those of wardrobe and closet
_TOO_PLAIN = ("floor", "ceiling", "wall", "sky")

type Classes = Mapping[str, str | None]  # by name, the detector's class


@dataclass(eq=False)
class Thing:
    name: str
    box: Box
    chance: float
    vector: np.ndarray  # of its crop
    label: str | None = None  # the detector's class, if that gave the box
    has_namesakes: bool = False

    @property
    def is_person(self) -> bool:
        return self.label == "person"

    @property
    def subject(self) -> str:
        return some(self.name) if self.has_namesakes else f"the {self.name}"

    def definite(self, size: tuple[int, int]) -> str:
        return f"the {self.name} {place_of(self.box, size) if self.has_namesakes else ''}".strip()

    def claim(
        self, text: str, rule: str, evidence: Mapping[str, float], kind: str = "object"
    ) -> Claim:
        """One that takes this thing for granted."""
        return Claim(text, kind, self.box, rule, evidence, self.chance)


@dataclass
class _Proposal:
    name: str
    box: Box
    evidence: dict[str, float]
    family: list[int]  # the names that count as this one
    chance: float  # before the second look
    label: str | None = None


def find_things(
    look: Look,
    detections: Sequence[Detection],
    named: Mapping[str, float],
    classes: Collection[str],
    most: int,
) -> list[Thing]:
    """`named` has the captioner's suggestions, and `most` limits those that the detector lacks."""
    class_of = {name: next(iter(classes_named(name, classes)), None) for name in look.names}
    found = [
        _detected(look, new, detections[:rank], class_of) for rank, new in enumerate(detections)
    ]
    seen, chosen = Counter[str | None](), []
    for proposal in sorted(found, key=lambda p: -p.chance - area(p.box) / math.prod(look.size)):
        if proposal.chance >= (_LEAST_FURTHER if seen[proposal.label] else _LEAST_DETECTED):
            seen[proposal.label] += 1
            if seen[proposal.label] <= _MOST_OF_A_CLASS:
                chosen.append(proposal)
    things = _verify(look, chosen + _tagged(look, named, class_of, chosen)[:most])
    _tell_unplaced(look, chosen, detections, named)
    for label in sorted({thing.label for thing in things if thing.label}):
        own = [thing for thing in things if thing.label == label]
        for thing in own:
            thing.has_namesakes = seen[label] > 1
        chances = [proposal.chance for proposal in found if proposal.label == label]
        look.claims += count_claims(plain_name(label), chances, max(thing.chance for thing in own))
    return things


def _detected(
    look: Look, detection: Detection, surer: Sequence[Detection], class_of: Classes
) -> _Proposal:
    name, box = plain_name(detection.label), detection.box
    family = [
        look.numbers[other]
        for other, label in class_of.items()
        if other == name or (label == detection.label and is_among(other, "things", "people"))
    ]
    evidence = {
        "detector": log_odds(detection.score),
        "cells": float(logsumexp(look.cells[look.cells_of(box)][..., family], -1).max()),
        "size": math.log(area(box) / math.prod(look.size)),
        "person": float(detection.label == "person"),
        "repeat": max(
            (share_inside(box, d.box) for d in surer if d.label == detection.label), default=0.0
        )
        ** 2,
        "taken": max((iou(box, d.box) for d in surer if d.label != detection.label), default=0.0),
    }
    chance = look.weigh(Claim(there_is(name), "object", box, "glimpsed", evidence))
    return _Proposal(name, box, evidence, family, chance, detection.label)


def _tagged(
    look: Look, named: Mapping[str, float], class_of: Classes, detected: list[_Proposal]
) -> list[_Proposal]:
    """The names that win a cell or that the captioner gave, likeliest first."""
    won, views = Counter(look.winners.ravel().tolist()), look.fits(look.scan.views).max(0)
    proposals = []
    for name in sorted({*(look.names[number] for number in won), *named}):
        number, label = look.numbers[name], class_of[name]
        least = _LEAST_FIT_IF_NAMED if name in named else _LEAST_FIT
        if look.peaks[number] < least or label == "person":
            continue
        box = look.locate(name)
        if any(
            p.name == name or _touch(p.box, box) for p in detected if label and p.label == label
        ):
            continue
        evidence = {
            "cells": float(look.peaks[number]),
            "won": math.log(1 + won[number]),
            "views": float(views[number]),
            "named": named.get(name, 0.0) ** 0.5,
            "backdrop": float(is_among(name, "backdrops", "scenery")),
            "undetected": float(label is not None and is_class_itself(name, label)),
            "taken": max((iou(box, p.box) for p in detected), default=0.0),
        }
        proposals.append(_Proposal(name, box, evidence, [number], chance_by("noticed", evidence)))
    return sorted((p for p in proposals if p.chance >= _LEAST_TAGGED), key=lambda p: -p.chance)


def is_class_itself(name: str, label: str) -> bool:
    """Whether the detector was taught just this. Of tables, it knows only those for dining."""
    return name == plain_name(label) != "table"


def _touch(one: Box, other: Box) -> bool:
    return share_inside(one, other) + share_inside(other, one) > 0.4


def _verify(look: Look, proposals: list[_Proposal]) -> list[Thing]:
    """The matcher looks at each crop, and the captioner is asked about each name."""
    names = sorted({proposal.name for proposal in proposals})
    said = look.odds_of_yes([f"{be(name).title()} there {some(name)}?" for name in names])
    odds, judged = dict(zip(names, said, strict=True)), []
    for proposal, vector in zip(proposals, look.regions([p.box for p in proposals]), strict=True):
        fits, rule = look.fits(vector), "detected" if proposal.label else "tagged"
        second = {"crop": float(logsumexp(fits[proposal.family])), "yes": odds[proposal.name]}
        name, is_apt = _finest_name(look, proposal, fits)
        text = there_is(name, place_of(proposal.box, look.size))
        claim = Claim(text, "object", proposal.box, rule, proposal.evidence | second, is_apt)
        judged.append((claim, Thing(name, proposal.box, claim.chance, vector, proposal.label)))
    kept: list[Thing] = []
    for claim, thing in sorted(judged, key=lambda pair: (not pair[1].label, -pair[1].chance)):
        is_new = not any(_repeats(look, thing, other) for other in kept)
        look.claims.append(replace(claim, is_told=is_new and thing.name not in _TOO_PLAIN))
        if is_new and claim.is_likely:
            kept.append(thing)
    return [thing for thing in kept if thing.chance >= LIKELY]


def _tell_unplaced(
    look: Look, chosen: list[_Proposal], detections: Sequence[Detection], named: Mapping[str, float]
) -> None:
    """A class may well be in the picture although none of its boxes is likely."""
    judged = {claim.box: claim for claim in look.claims if claim.rule == "detected"}
    for label in sorted({proposal.label for proposal in chosen if proposal.label}):
        own = [proposal for proposal in chosen if proposal.label == label]
        best = max((judged[proposal.box] for proposal in own), key=lambda claim: claim.chance)
        evidence = {
            **best.evidence,
            "scores": math.log(sum(d.score for d in detections if d.label == label)),
            "anywhere": float(look.peaks[own[0].family].max()),
            "named": named.get(own[0].name, 0.0) ** 0.5,
        }
        text = there_is(own[0].name)
        look.claims.append(Claim(text, "object", None, "present", evidence, 1, not best.is_likely))


def _finest_name(look: Look, proposal: _Proposal, fits: np.ndarray) -> tuple[str, float]:
    """A finer name for a detection, such as "woman" or "desk", and the chance that it is apt."""
    cells = logsumexp(look.cells[look.cells_of(proposal.box)][..., proposal.family], (0, 1))
    by_crop, by_cells = (own - logsumexp(own) for own in (fits[proposal.family], cells))
    best = int((by_crop + by_cells).argmax())
    name = look.names[proposal.family[best]]
    if name != proposal.name and (proposal.label != "person" or is_among(name, "people")):
        evidence = {"crop": float(by_crop[best]), "cells": float(by_cells[best])}
        evidence |= {key: proposal.evidence[key] for key in ("size", "person")}
        text = f"The {proposal.name} is {some(name)}."
        if (
            chance := look.weigh(Claim(text, "object", proposal.box, "finer", evidence))
        ) >= _SURE_OF_NAME:
            return name, chance
    return proposal.name, 1.0


def _repeats(look: Look, thing: Thing, other: Thing) -> bool:
    """Whether a tag is another name for what is told already."""
    names = (thing.name, other.name)
    one, two = (look.vectors[look.numbers[name]] for name in names)
    if len({thing_key(name.split()[-1]) for name in names}) == 1:
        most = 0.1
    else:
        most = 0.3 if one @ two > _ALIKE or all(is_among(name, "worn") for name in names) else 0.8
    return not thing.label and iou(thing.box, other.box) > most
