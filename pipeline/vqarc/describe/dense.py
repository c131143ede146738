"""The `dense` source: the scene, captioned regions, and things with their colours and relations.

The captioner is asked twice. A survey finds what is there; the follow-up asks only about what was
found, because asked about something absent, it invents an answer.
"""

import re
from dataclasses import dataclass
from typing import Any

from vqarc.core.images import Picture
from vqarc.core.params import DescribeParams
from vqarc.core.sentence import Box, Sentence
from vqarc.describe import prompts
from vqarc.describe.captioner import Captioner, Prompt, Reply
from vqarc.describe.detector import Detection, Detector
from vqarc.describe.objects import by_name, tell_objects
from vqarc.describe.wording import (
    COLORS,
    is_plural,
    some,
    there_is,
    thing_key,
    thing_name,
    whole_sentence,
)
from vqarc.text.words import base_form, mentions

MAX_WORDS = 250
_MIN_DETECTION = 0.85
_SURE = 0.3  # below this, a sentence says "may be"
_MIN_THING, _MIN_RELATION, _MIN_COLOR = 0.05, 0.1, 0.4
_MOST_COUNTED = 8  # past this, the captioner says ten or a hundred
# The captioner guesses these about nearly any picture, so they need more confidence.
_HABITS = {"table": 0.4, "chair": 0.4, "picture": 0.4, "wall": 0.4, "floor": 0.4, "white": 0.9}
_SURFACES = ("wall", "floor")
_INDOORS = re.compile(r"(room|kitchen|office|library|store|shop|hall|hallway|house|home)\b")
_BACKDROPS = (*_SURFACES, "ceiling", "sky", "ground", "person", "man", "woman")

Replies = dict[Prompt, list[Reply]]


@dataclass
class _Thing:
    name: str
    score: float = 0.0  # the chance that at least one mention of it is right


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
        subjects = detected | set(_gather(survey.get(prompts.WHO, [])))
        places = {
            k: place for k, place in _gather(survey[prompts.PLACE]).items() if k not in subjects
        }
        things = _gather([reply for prompt in naming for reply in survey[prompt]])

        sure = [
            thing.name
            for key, thing in things.items()
            if thing.score >= _SURE and key not in places and not key.endswith("room")
        ]
        anchors = [name for name in sure if thing_key(name) not in _BACKDROPS]
        setting = " ".join([*places, *(reply.text for reply in survey[prompts.SCENE])])
        least = 0 if _INDOORS.search(setting) else _SURE
        surfaces = [name for name in _SURFACES if name in things and things[name].score >= least]
        relations = self._relation_prompts(anchors, surfaces)
        colors = {name: _color_prompt(name) for name in anchors[: self._profile.colors]}
        several = [name for name in anchors if is_plural(name)][: self._profile.counts]
        counts = {name: prompts.one_word(f"How many {name} are there?", 1) for name in several}
        follow_up = self._ask(picture, [*relations, *colors.values(), *counts.values()])

        sentences = [
            *_tell_scene(survey, places, picture.size),
            *_tell_regions(survey, regions),
            *tell_objects(detections, picture.size, lambda _: ""),
            *_tell_counts(follow_up, counts, detected),
        ]
        sentences += _tell_colors(follow_up, colors, sentences)
        sentences += _tell_relations(follow_up, relations, set(places))
        told = " ".join(sentence.text for sentence in sentences)
        untold = {key: thing for key, thing in things.items() if not mentions(told, key)}
        return _within_limit(sentences + _tell_things(untold, survey, picture.size))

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


def _color_prompt(name: str) -> Prompt:
    return prompts.one_word(f"What color {'are' if is_plural(name) else 'is'} the {name}?", 1)


def _gather(replies: list[Reply]) -> dict[str, _Thing]:
    """The things that the replies name, surest first, each under its likeliest spelling."""
    things: dict[str, _Thing] = {}
    for reply in sorted(replies, key=lambda reply: -reply.probability):
        if reply.finished and (name := thing_name(reply.text)):
            thing = things.setdefault(thing_key(name), _Thing(name))
            thing.score = round(1 - (1 - thing.score) * (1 - reply.probability), 4)
    return dict(sorted(things.items(), key=lambda item: -item[1].score))


def _tell_scene(
    survey: Replies, places: dict[str, _Thing], size: tuple[int, int]
) -> list[Sentence]:
    sentences = [
        Sentence(text, "caption", reply.probability, (0, 0, *size))
        for reply in survey[prompts.SCENE]
        if (text := whole_sentence("", reply.text, reply.finished))
    ]
    for rank, place in enumerate(places.values()):
        if rank == 0 or place.score >= _MIN_RELATION:
            verb = "is" if rank == 0 and place.score >= _SURE else "may be"
            sentences.append(
                Sentence(f"The place {verb} {some(place.name)}.", "scene", place.score)
            )
    return sentences


def _tell_regions(survey: Replies, regions: dict[Prompt, Detection]) -> list[Sentence]:
    return [
        Sentence(
            text, "action" if prompt == prompts.ACTIONS[0] else "caption", found.score, found.box
        )
        for prompt, found in regions.items()
        for reply in survey[prompt]
        if (text := whole_sentence(prompt.start, reply.text, reply.finished))
    ]


def _tell_counts(
    follow_up: Replies, counts: dict[str, Prompt], detected: set[str]
) -> list[Sentence]:
    """The detector counts better, so its own classes are left to it."""
    sentences = []
    for name, prompt in counts.items():
        for reply in follow_up[prompt]:
            number = base_form(reply.text)
            if (
                number.isdecimal()
                and 1 < int(number) <= _MOST_COUNTED
                and thing_key(name) not in detected
            ):
                text = there_is(name, count=int(number), sure=reply.probability >= _SURE)
                sentences.append(Sentence(text, "object", reply.probability))
    return sentences


def _tell_colors(
    follow_up: Replies, colors: dict[str, Prompt], told: list[Sentence]
) -> list[Sentence]:
    sentences = []
    for name, prompt in colors.items():
        for reply in follow_up[prompt]:
            color = reply.text.lower().replace("grey", "gray")
            if color in COLORS and reply.probability >= _HABITS.get(color, _MIN_COLOR):
                text = f"The {name} {'are' if is_plural(name) else 'is'} {color}."
                if not any(sentence.text.startswith(text[:-1]) for sentence in told):
                    sentences.append(Sentence(text, "object", reply.probability))
    return sentences


def _tell_relations(
    follow_up: Replies, relations: dict[Prompt, tuple[str, str]], places: set[str]
) -> list[Sentence]:
    """Each pair of things is related once, in the way the captioner is surest of."""
    surest: dict[frozenset[str], Sentence] = {}
    for prompt, (relation, anchor) in relations.items():
        for key, thing in _gather(follow_up[prompt]).items():
            pair = frozenset((key, thing_key(anchor)))
            to_beat = surest[pair].score if pair in surest else _HABITS.get(key, _MIN_RELATION)
            if len(pair) == 2 and key not in places and thing.score > (to_beat or 0):
                text = there_is(thing.name, f"{relation} the {anchor}", sure=thing.score >= _SURE)
                surest[pair] = Sentence(text, "object", thing.score)
    return list(surest.values())


def _tell_things(
    things: dict[str, _Thing], survey: Replies, size: tuple[int, int]
) -> list[Sentence]:
    width, height = size
    left, right = _gather(survey[prompts.LEFT]), _gather(survey[prompts.RIGHT])
    sides: list[tuple[str, Box, dict[str, _Thing], dict[str, _Thing]]] = [
        ("on the left", (0, 0, width / 2, height), left, right),
        ("on the right", (width / 2, 0, width, height), right, left),
    ]
    sentences = []
    for key, thing in things.items():
        if thing.score >= _HABITS.get(key, _MIN_THING) and not key.endswith("room"):
            place, box = "", None
            for side, half, here, opposite in sides:
                if key in here and here[key].score >= _SURE and key not in opposite:
                    place, box = side, half
            text = there_is(thing.name, place, sure=thing.score >= _SURE)
            sentences.append(Sentence(text, "object", thing.score, box))
    return sentences


def _within_limit(sentences: list[Sentence]) -> list[Sentence]:
    """Drop the least sure sentences until the paragraph fits."""
    kept = list(sentences)
    while sum(len(sentence.text.split()) for sentence in kept) > MAX_WORDS:
        kept.remove(min(kept, key=lambda sentence: sentence.score or 0))
    return kept
