"""From a picture to claims, and from the likely ones to a paragraph."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from vqarc.captioning import ocr
from vqarc.captioning.captioner import load_captioner
from vqarc.captioning.claims import THING_RULES, Claim
from vqarc.captioning.dense.captions import Captions
from vqarc.captioning.dense.colors import describe_colors
from vqarc.captioning.dense.look import Look, Models
from vqarc.captioning.dense.medium import DRAWN, blank, find_medium, has_colors
from vqarc.captioning.dense.relations import describe_clothes, describe_relations
from vqarc.captioning.dense.setting import describe_setting
from vqarc.captioning.dense.survey import Survey, survey
from vqarc.captioning.dense.things import find_things
from vqarc.captioning.detector import Detection, Detector
from vqarc.captioning.matcher import matcher_of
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


PROFILES = {
    "quick": Profile(0, 0, 0, 0, 0),
    "fast": Profile(18, 8, 8, 1, 0),
    "best": Profile(30, 12, 12, 3, 2),
}


class Dense:
    def __init__(self, params: DescribeParams) -> None:
        self._profile = PROFILES[params.profile]
        self._detector = Detector(params.detector, params.precision)
        captioner = load_captioner(
            params.captioner_of("dense"), params.captioner_url, params.precision
        )
        self._models = Models(captioner, matcher_of(params.precision))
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
        self._propose(pictures)

    def _propose(self, pictures: Sequence[Picture]) -> list[tuple[list[Detection], Survey]]:
        detected = self._detector.detect(pictures, _LEAST_DETECTION)
        said = survey(self._models, pictures, detected, with_things=self._profile.tags > 0)
        return list(zip(detected, said, strict=True))

    def claims(self, picture: Picture) -> list[Claim]:
        """All that were weighed, however unlikely."""
        if claim := blank(picture):
            return [claim]
        ((detections, said),), classes = self._propose([picture]), self._detector.classes
        names = [*said.things, *(plain_name(detection.label) for detection in detections)]
        look = Look(picture, self._models, names)
        medium = find_medium(look)
        if medium == "photo" or medium in DRAWN:
            things = find_things(look, detections, said.things, classes, self._profile.tags)
            captions = Captions(look, things, classes)
            captions.of_scene(said.caption)
            describe_colors(look, things, self._profile.colors * has_colors(picture))
        if medium == "photo":
            describe_setting(look, things, said)
            describe_clothes(look, things)
            describe_relations(look, things, said.held, self._profile.relations)
            captions.of_regions(self._profile.people, self._profile.other_regions)
        return look.claims + text_claims(picture)


def paragraph_of(claims: Sequence[Claim]) -> list[Sentence]:
    """The likeliest claims that fit, less those that another about the same box says too."""
    likely = sorted((c for c in claims if c.is_told and c.is_likely), key=lambda c: -c.chance)
    stems = {claim.text: content_stems(claim.text) for claim in likely}
    kept, room = dict[str, Claim](), MAX_WORDS
    for claim in likely:
        own, words = stems[claim.text], len(claim.text.split())
        is_implied = claim.rule not in THING_RULES and (
            any(other.box == claim.box and own < stems[other.text] for other in likely)
            or any(other.box == claim.box and own == stems[other.text] for other in kept.values())
        )
        if not is_implied and claim.text not in kept and words <= room:
            kept[claim.text], room = claim, room - words
    told = [claim for claim in claims if kept.get(claim.text) is claim]
    return [claim.sentence() for claim in sorted(told, key=lambda claim: _ORDER.index(claim.kind))]
