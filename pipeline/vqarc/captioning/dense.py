"""The `dense` source: the scene, captioned regions, and things with their colours and relations.

The captioner is asked twice. A survey finds what is there; the follow-up asks only about what was
found, because asked about something absent, it invents an answer.
"""

import re
from collections.abc import Sequence
from typing import Any

from vqarc.captioning import prompts
from vqarc.captioning.captioner import Prompt, load_captioner
from vqarc.captioning.dense_sentences import (
    SURE,
    Replies,
    Thing,
    gather,
    tell_colors,
    tell_counts,
    tell_regions,
    tell_relations,
    tell_scene,
    tell_things,
    within_limit,
)
from vqarc.captioning.detector import Detection, Detector
from vqarc.captioning.objects import by_name, tell_objects
from vqarc.captioning.phrases import is_plural, thing_key
from vqarc.config.params import DescribeParams
from vqarc.io.images import Picture
from vqarc.records.sentence import Sentence
from vqarc.text.answers import mentions

_MIN_DETECTION = 0.85
_SURFACES = ("wall", "floor")
_INDOORS = re.compile(r"(room|kitchen|office|library|store|shop|hall|hallway|house|home)\b")
_BACKDROPS = (*_SURFACES, "ceiling", "sky", "ground", "person", "man", "woman")


class Dense:
    def __init__(self, params: DescribeParams) -> None:
        self._profile = prompts.PROFILES[params.profile]
        self._detector = Detector(params.detector, params.precision)
        self._captioner = load_captioner(
            params.captioner_of("dense"), params.captioner_url, params.precision
        )
        self.pictures_at_once = self._captioner.pictures_at_once
        self.provenance: dict[str, Any] = {
            "profile": params.profile,
            "detector": self._detector.provenance,
            "captioner": self._captioner.provenance,
            "prompts": prompts.listed(self._profile),
        }

    def describe(self, picture: Picture) -> list[Sentence]:
        return self.describe_many([picture])[0]

    def describe_many(self, pictures: Sequence[Picture]) -> list[list[Sentence]]:
        detected = zip(self._detector.detect(pictures, _MIN_DETECTION), pictures, strict=True)
        looks = [_Look(self._profile, found, picture.size) for found, picture in detected]
        surveys = self._ask(pictures, [look.survey_prompts() for look in looks])
        asked = [look.follow_up_prompts(s) for look, s in zip(looks, surveys, strict=True)]
        follow_ups = self._ask(pictures, asked)
        return [look.tell(replies) for look, replies in zip(looks, follow_ups, strict=True)]

    def _ask(self, pictures: Sequence[Picture], asked: list[list[Prompt]]) -> list[Replies]:
        replies = self._captioner.reply_many(list(zip(pictures, asked, strict=True)))
        return [dict(zip(*pair, strict=True)) for pair in zip(asked, replies, strict=True)]


class _Look:
    """What is known of one picture, from its detections through both rounds of prompts."""

    def __init__(
        self, profile: prompts.Profile, detections: list[Detection], size: tuple[int, int]
    ) -> None:
        self._profile, self._detections, self._size = profile, detections, size
        self._detected = {thing_key(name) for name in by_name(detections)}
        self._regions = self._region_prompts(detections)
        has_people = prompts.ACTIONS[0] in self._regions
        self._naming = [*profile.survey, *([prompts.WHO] if has_people else [])]

    def survey_prompts(self) -> list[Prompt]:
        return [prompts.SCENE, prompts.PLACE, *self._regions, *self._naming]

    def follow_up_prompts(self, survey: Replies) -> list[Prompt]:
        # Shown a close-up, the captioner gives its subject as the place.
        subjects = self._detected | set(gather(survey.get(prompts.WHO, [])))
        places = {
            k: place for k, place in gather(survey[prompts.PLACE]).items() if k not in subjects
        }
        things = gather([reply for prompt in self._naming for reply in survey[prompt]])
        self._survey, self._places, self._things = survey, places, things

        anchors = _anchors(things, places)
        self._relations = self._relation_prompts(anchors, _surfaces(things, places, survey))
        self._colors = {name: prompts.color(name) for name in anchors[: self._profile.colors]}
        several = [name for name in anchors if is_plural(name)][: self._profile.counts]
        self._counts = {n: prompts.count(n) for n in several}
        return [*self._relations, *self._colors.values(), *self._counts.values()]

    def tell(self, follow_up: Replies) -> list[Sentence]:
        sentences = [
            *tell_scene(self._survey, self._places, self._size),
            *tell_regions(self._survey, self._regions),
            *tell_objects(self._detections, self._size, lambda _: ""),
            *tell_counts(follow_up, self._counts, self._detected),
        ]
        sentences += tell_colors(follow_up, self._colors, sentences)
        sentences += tell_relations(follow_up, self._relations, set(self._places))
        told = " ".join(sentence.text for sentence in sentences)
        untold = {
            key: thing
            for key, thing in self._things.items()
            if key not in self._detected and not mentions(told, thing.name)
        }
        return within_limit(sentences + tell_things(untold, self._survey, self._size))

    def _region_prompts(self, detections: list[Detection]) -> dict[Prompt, Detection]:
        largest = by_name(sorted(detections, key=lambda detection: -detection.area))
        people = largest.pop("person", [])
        names = [name for name in largest if not is_plural(name)][: self._profile.regions]
        regions = {prompts.about(name): largest[name][0] for name in names}
        return regions | (dict.fromkeys(prompts.ACTIONS, people[0]) if people else {})

    def _relation_prompts(
        self, anchors: list[str], surfaces: list[str]
    ) -> dict[Prompt, tuple[str, str]]:
        pairs = [("on", surface) for surface in surfaces]
        for relation, most in self._profile.relations.items():
            pairs += [(relation, name) for name in anchors[:most]]
        return {prompts.related(relation, name): (relation, name) for relation, name in pairs}


def _anchors(things: dict[str, Thing], places: dict[str, Thing]) -> list[str]:
    """The things that are sure and distinct enough to ask more about."""
    return [
        thing.name
        for key, thing in things.items()
        if thing.score >= SURE and key not in (*places, *_BACKDROPS) and not key.endswith("room")
    ]


def _surfaces(things: dict[str, Thing], places: dict[str, Thing], survey: Replies) -> list[str]:
    """Indoors, any mention of a wall or floor is believed."""
    setting = " ".join([*places, *(reply.text for reply in survey[prompts.SCENE])])
    least = 0 if _INDOORS.search(setting) else SURE
    return [name for name in _SURFACES if name in things and things[name].score >= least]
