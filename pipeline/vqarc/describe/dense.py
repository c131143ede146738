"""The `dense` source: the scene, captioned regions, and things with their colours and relations.

The captioner is asked twice. A survey finds what is there; the follow-up asks only about what was
found, because asked about something absent, it invents an answer.
"""

import re
from typing import Any

from vqarc.core.images import Picture
from vqarc.core.params import DescribeParams
from vqarc.core.sentence import Sentence
from vqarc.describe import prompts
from vqarc.describe.captioner import Captioner, Prompt
from vqarc.describe.detector import Detection, Detector
from vqarc.describe.objects import by_name, tell_objects
from vqarc.describe.telling import (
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
from vqarc.describe.wording import is_plural, thing_key
from vqarc.text.words import mentions

_MIN_DETECTION = 0.85
_SURFACES = ("wall", "floor")
_INDOORS = re.compile(r"(room|kitchen|office|library|store|shop|hall|hallway|house|home)\b")
_BACKDROPS = (*_SURFACES, "ceiling", "sky", "ground", "person", "man", "woman")


class Dense:
    def __init__(self, params: DescribeParams) -> None:
        self._profile = prompts.PROFILES[params.profile]
        self._detector = Detector(params.detector, params.precision)
        self._captioner = Captioner(params.captioner or self._profile.captioner, params.precision)
        self.provenance: dict[str, Any] = {
            "profile": params.profile,
            "detector": self._detector.provenance,
            "captioner": self._captioner.provenance,
        }

    def describe(self, picture: Picture) -> list[Sentence]:
        detections = self._detector.detect(picture, _MIN_DETECTION)
        regions = self._region_prompts(detections)
        naming = [*self._profile.survey, *([prompts.WHO] if prompts.ACTIONS[0] in regions else [])]
        survey = self._ask(picture, [prompts.SCENE, prompts.PLACE, *regions, *naming])
        detected = {thing_key(name) for name in by_name(detections)}
        # Shown a close-up, the captioner gives its subject as the place.
        subjects = detected | set(gather(survey.get(prompts.WHO, [])))
        places = {
            k: place for k, place in gather(survey[prompts.PLACE]).items() if k not in subjects
        }
        things = gather([reply for prompt in naming for reply in survey[prompt]])

        anchors = _anchors(things, places)
        relations = self._relation_prompts(anchors, _surfaces(things, places, survey))
        colors = {name: _color_prompt(name) for name in anchors[: self._profile.colors]}
        several = [name for name in anchors if is_plural(name)][: self._profile.counts]
        counts = {name: prompts.one_word(f"How many {name} are there?", 1) for name in several}
        follow_up = self._ask(picture, [*relations, *colors.values(), *counts.values()])

        sentences = [
            *tell_scene(survey, places, picture.size),
            *tell_regions(survey, regions),
            *tell_objects(detections, picture.size, lambda _: ""),
            *tell_counts(follow_up, counts, detected),
        ]
        sentences += tell_colors(follow_up, colors, sentences)
        sentences += tell_relations(follow_up, relations, set(places))
        told = " ".join(sentence.text for sentence in sentences)
        untold = {key: thing for key, thing in things.items() if not mentions(told, key)}
        return within_limit(sentences + tell_things(untold, survey, picture.size))

    def _ask(self, picture: Picture, asked: list[Prompt]) -> Replies:
        return dict(zip(asked, self._captioner.reply(picture, asked), strict=True))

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
        return {
            prompts.one_word(f"What is {relation} the {name}?", 4): (relation, name)
            for relation, name in pairs
        }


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


def _color_prompt(name: str) -> Prompt:
    return prompts.one_word(f"What color {'are' if is_plural(name) else 'is'} the {name}?", 1)
