"""From a picture to claims, and from the likely ones to a paragraph."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from vqarc.captioning import ocr
from vqarc.captioning.captioner import Prompt, Reply, load_captioner
from vqarc.captioning.claims import LIKELY, Claim
from vqarc.captioning.dense import lexicon
from vqarc.captioning.dense.attributes import describe_colors, describe_setting
from vqarc.captioning.dense.captions import SCENE, Captions
from vqarc.captioning.dense.look import Look, Models
from vqarc.captioning.dense.medium import DRAWN, blank, find_medium, has_colors
from vqarc.captioning.dense.relations import describe_clothes, describe_relations
from vqarc.captioning.dense.things import find_things
from vqarc.captioning.detector import Detector
from vqarc.captioning.matcher import Matcher
from vqarc.captioning.phrases import END_OF_NAME, thing_name
from vqarc.captioning.text import text_claims
from vqarc.config.params import DescribeParams
from vqarc.io.images import Picture
from vqarc.records.sentence import Sentence
from vqarc.text.coco_classes import plain_name
from vqarc.text.words import content_stems

MAX_WORDS = 250
_LEAST_DETECTION = 0.2
_ORDER = ("caption", "scene", "action", "object", "text")


class Profile(NamedTuple):
    """How many of each are looked at."""

    tags: int
    colors: int
    relations: int
    people: int
    other_regions: int


PROFILES = {"fast": Profile(18, 8, 8, 1, 0), "best": Profile(30, 12, 12, 3, 2)}
_PLACE = Prompt("What kind of place is this? Answer in one word.", "", 3, END_OF_NAME, 3, 0.1)
_NAMING = [
    Prompt("Describe the image.", f"{where} there is a", 3, END_OF_NAME, 4, 0.08)
    for where in ("On the left", "On the right", "In the background")
]
_SURVEY = [SCENE, _PLACE, *_NAMING]


class Dense:
    def __init__(self, params: DescribeParams) -> None:
        self._profile = PROFILES[params.profile]
        self._detector = Detector(params.detector, params.precision)
        captioner = load_captioner(
            params.captioner_of("dense"), params.captioner_url, params.precision
        )
        self._models = Models(captioner, Matcher(params.precision))
        self.pictures_at_once = captioner.pictures_at_once
        self.provenance: dict[str, Any] = {
            "profile": params.profile,
            "detector": self._detector.provenance,
            "captioner": captioner.provenance,
            "matcher": self._models.matcher.provenance,
            "ocr": ocr.provenance(),
        }

    def describe(self, picture: Picture) -> list[Sentence]:
        return paragraph_of(self.claims(picture))

    def prepare(self, pictures: Sequence[Picture]) -> None:
        self._detector.detect(pictures, _LEAST_DETECTION)
        self._models.captioner.reply_many([(picture, _SURVEY) for picture in pictures])

    def claims(self, picture: Picture) -> list[Claim]:
        """All that were weighed, however unlikely."""
        if claim := blank(picture):
            return [claim]
        scene, places, *namings = self._models.captioner.reply_many([(picture, _SURVEY)])[0]
        (detections,) = self._detector.detect([picture], _LEAST_DETECTION)
        named, classes = _names_in(namings, self._models.matcher), self._detector.classes
        look = Look(picture, self._models, [*named, *(plain_name(d.label) for d in detections)])
        medium = find_medium(look)
        if medium == "photo" or medium in DRAWN:
            things = find_things(look, detections, named, classes, self._profile.tags)
            captions = Captions(look, things, classes)
            captions.of_scene(scene)
            describe_colors(look, things, self._profile.colors * has_colors(picture))
        if medium == "photo":
            describe_setting(look, things, places)
            describe_clothes(look, things)
            describe_relations(look, things, self._profile.relations)
            captions.of_regions(self._profile.people, self._profile.other_regions)
        return look.claims + text_claims(picture)


def _names_in(namings: list[list[Reply]], matcher: Matcher) -> dict[str, float]:
    named: dict[str, float] = {}
    for reply in (reply for replies in namings for reply in replies if reply.finished):
        if (name := thing_name(reply.text)) and not lexicon.is_among(name, "places") and not name.endswith("room"):
            name = lexicon.usual_name(matcher, name)
            named[name] = max(named.get(name, 0), reply.probability)
    return named


def paragraph_of(claims: Sequence[Claim]) -> list[Sentence]:
    """The likely claims, less those that another about the same box says too, as far as they fit."""
    likely = sorted((claim for claim in claims if claim.is_told and claim.chance >= LIKELY), key=lambda c: -c.chance)
    stems = {claim.text: content_stems(claim.text) for claim in likely}
    kept, room = dict[str, Claim](), MAX_WORDS
    for claim in likely:
        is_implied = claim.rule not in ("detected", "tagged") and any(
            other.box == claim.box and stems[claim.text] < stems[other.text] for other in likely
        )
        if not is_implied and claim.text not in kept and len(claim.text.split()) <= room:
            kept[claim.text] = claim
            room -= len(claim.text.split())
    told = [claim for claim in claims if kept.get(claim.text) is claim]
    return [claim.sentence() for claim in sorted(told, key=lambda claim: _ORDER.index(claim.kind))]
