"""The words that the matcher looks for in every picture, with their vectors."""

from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from ruamel.yaml import YAML
from safetensors import safe_open

from vqarc.captioning.matcher import WIDTH, Matcher, unit
from vqarc.captioning.phrases import some
from vqarc.io.checkpoint import SHIPPED, read_checkpoint
from vqarc.io.files import hash_value

# Embedding them takes a minute, so the vectors come with the package.
VECTORS = Path(__file__).with_name("lexicon.safetensors")
_SAME_MEANING = 0.94
_NAME_GROUPS = ("things", "worn", "backdrops", "people")
_PHRASES = {
    "activities": ("a photo of a person {}.", "a photo of people {}."),
    "colors": tuple(
        f"a photo of a {{}} {n}." for n in ("object", "shirt", "wall", "car", "chair", "bag")
    ),
    "materials": tuple(
        f"a photo of {n} made of {{}}." for n in ("an object", "a chair", "a wall", "a bowl")
    ),
    "media": ("a {}.", "this is a {}."),
    "times": ("a photo taken at {}.",),
    "settings": ("a photo taken {}.",),
}
_COMMON_ANSWERS = 2000  # with the names, three in four of the captioner's replies
GROUPS = ("names", "answers", "places", *_PHRASES)  # those with vectors


@cache
def _listed() -> dict[str, Any]:
    return YAML(typ="safe").load(Path(__file__).with_name("lexicon.yaml"))


@cache
def words(group: str) -> list[str]:
    """The group `names` has those of all things that can have a box."""
    if group == "names":
        return [word for own in _NAME_GROUPS for word in words(own)]
    if group == "answers":
        known = read_checkpoint(SHIPPED).answers[:_COMMON_ANSWERS]
        return sorted({answer.lower() for answer in known} - {*words("names")})
    return _listed()[group].split(", ")


def is_among(name: str, *groups: str) -> bool:
    return any(name in words(group) for group in groups)


def _name_phrase(name: str) -> str:
    return f"a photo of {some(_listed()['senses'].get(name, name))}."


def usual_name(matcher: Matcher, name: str) -> str:
    """The lexicon's name that means the same, or else this one."""
    if name in words("names"):
        return name
    likeness = vectors(matcher, "names") @ embed(matcher, "names", [name])[0]
    return words("names")[likeness.argmax()] if likeness.max() > _SAME_MEANING else name


def _phrases(group: str, own: Iterable[str]) -> list[list[str]]:
    """For each word. Its vector is the mean of theirs."""
    return [
        [p.format(word) for p in _PHRASES.get(group, ())] or [_name_phrase(word)] for word in own
    ]


def embed(matcher: Matcher, group: str, own: Sequence[str]) -> np.ndarray:
    """Only words whose vectors do not come with the package go through the matcher."""
    known = _shipped(matcher, group) if group in _PHRASES else _shipped_nouns(matcher)
    new = [word for word in own if word not in known]
    made = dict(zip(new, embed_anew(matcher, group, new), strict=True)) if new else {}
    return np.array([made[word] if word in made else known[word] for word in own])


def embed_anew(matcher: Matcher, group: str, own: Sequence[str]) -> np.ndarray:
    found = matcher.texts([phrase for phrases in _phrases(group, own) for phrase in phrases])
    return unit(found.reshape(len(own), -1, WIDTH).mean(1))


@cache
def _shipped(matcher: Matcher, group: str) -> dict[str, np.ndarray]:
    """By word. Empty for other weights, or other words, than they were made from."""
    with safe_open(VECTORS, "numpy") as file:
        key, keys = vector_key(matcher, group), file.keys()
        rows = file.get_tensor(key) if key in keys else ()
    return dict(zip(words(group), np.asarray(rows, np.float32), strict=False))


@cache
def _shipped_nouns(matcher: Matcher) -> dict[str, np.ndarray]:
    answers, places, names = (_shipped(matcher, own) for own in ("answers", "places", "names"))
    return answers | places | names


def vector_key(matcher: Matcher, group: str) -> str:
    return hash_value([matcher.provenance["sha256"], _phrases(group, words(group))])


@cache
def vectors(matcher: Matcher, group: str) -> np.ndarray:
    return embed(matcher, group, words(group))


def extended(matcher: Matcher, group: str, further: Iterable[str]) -> tuple[list[str], np.ndarray]:
    """The group's words and further ones, with their vectors."""
    listed, known = words(group), vectors(matcher, group)
    if new := sorted(set(further) - set(listed)):
        return [*listed, *new], np.vstack([known, embed(matcher, group, new)])
    return listed, known
