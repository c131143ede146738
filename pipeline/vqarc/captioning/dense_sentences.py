"""Turning the captioner's replies into short sentences, each hedged as far as it is unsure."""

from dataclasses import dataclass

from vqarc.captioning import prompts
from vqarc.captioning.captioner import Prompt, Reply
from vqarc.captioning.detector import Detection
from vqarc.captioning.phrases import (
    COLORS,
    is_plural,
    some,
    there_is,
    thing_key,
    thing_name,
    whole_sentence,
)
from vqarc.records.sentence import Box, Sentence
from vqarc.text.words import base_form

MAX_WORDS = 250
SURE = 0.3  # below this, a sentence says "may be"
_MIN_THING, _MIN_RELATION, _MIN_COLOR = 0.05, 0.1, 0.4
_MOST_COUNTED = 8  # past this, the captioner says ten or a hundred
# The captioner guesses these about nearly any picture, so they need more confidence.
_HABITS = {"table": 0.4, "chair": 0.4, "picture": 0.4, "wall": 0.4, "floor": 0.4, "white": 0.9}

type Replies = dict[Prompt, list[Reply]]


@dataclass
class Thing:
    name: str
    score: float = 0.0  # the chance that at least one mention of it is right


def gather(replies: list[Reply]) -> dict[str, Thing]:
    """The things that the replies name, surest first, each under its likeliest spelling."""
    things: dict[str, Thing] = {}
    for reply in sorted(replies, key=lambda reply: -reply.probability):
        if reply.finished and (name := thing_name(reply.text)):
            thing = things.setdefault(thing_key(name), Thing(name))
            thing.score = round(1 - (1 - thing.score) * (1 - reply.probability), 4)
    return dict(sorted(things.items(), key=lambda item: -item[1].score))


def tell_scene(survey: Replies, places: dict[str, Thing], size: tuple[int, int]) -> list[Sentence]:
    sentences = [
        Sentence(text, "caption", reply.probability, (0, 0, *size))
        for reply in survey[prompts.SCENE]
        if (text := whole_sentence("", reply.text, reply.finished))
    ]
    for rank, place in enumerate(places.values()):
        if rank == 0 or place.score >= _MIN_RELATION:
            verb = "is" if rank == 0 and place.score >= SURE else "may be"
            sentences.append(
                Sentence(f"The place {verb} {some(place.name)}.", "scene", place.score)
            )
    return sentences


def tell_regions(survey: Replies, regions: dict[Prompt, Detection]) -> list[Sentence]:
    return [
        Sentence(
            text, "action" if prompt == prompts.ACTIONS[0] else "caption", found.score, found.box
        )
        for prompt, found in regions.items()
        for reply in survey[prompt]
        if (text := whole_sentence(prompt.start, reply.text, reply.finished))
    ]


def tell_counts(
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
                text = there_is(name, count=int(number), sure=reply.probability >= SURE)
                sentences.append(Sentence(text, "object", reply.probability))
    return sentences


def tell_colors(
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


def tell_relations(
    follow_up: Replies, relations: dict[Prompt, tuple[str, str]], places: set[str]
) -> list[Sentence]:
    """Each pair of things is related once, in the way the captioner is surest of."""
    surest: dict[frozenset[str], Sentence] = {}
    for prompt, (relation, anchor) in relations.items():
        for key, thing in gather(follow_up[prompt]).items():
            pair = frozenset((key, thing_key(anchor)))
            to_beat = surest[pair].score if pair in surest else _HABITS.get(key, _MIN_RELATION)
            if len(pair) == 2 and key not in places and thing.score > (to_beat or 0):
                text = there_is(thing.name, f"{relation} the {anchor}", sure=thing.score >= SURE)
                surest[pair] = Sentence(text, "object", thing.score)
    return list(surest.values())


def tell_things(things: dict[str, Thing], survey: Replies, size: tuple[int, int]) -> list[Sentence]:
    width, height = size
    left, right = gather(survey[prompts.LEFT]), gather(survey[prompts.RIGHT])
    sides: list[tuple[str, Box, dict[str, Thing], dict[str, Thing]]] = [
        ("on the left", (0, 0, width / 2, height), left, right),
        ("on the right", (width / 2, 0, width, height), right, left),
    ]
    sentences = []
    for key, thing in things.items():
        if thing.score >= _HABITS.get(key, _MIN_THING) and not key.endswith("room"):
            place, box = "", None
            for side, half, here, opposite in sides:
                if key in here and here[key].score >= SURE and key not in opposite:
                    place, box = side, half
            text = there_is(thing.name, place, sure=thing.score >= SURE)
            sentences.append(Sentence(text, "object", thing.score, box))
    return sentences


def within_limit(sentences: list[Sentence]) -> list[Sentence]:
    """Drop the least sure sentences until the paragraph fits."""
    kept = list(sentences)
    while sum(len(sentence.text.split()) for sentence in kept) > MAX_WORDS:
        kept.remove(min(kept, key=lambda sentence: sentence.score or 0))
    return kept
