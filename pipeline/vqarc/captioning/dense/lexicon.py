"""The words that the matcher looks for in every picture, with their vectors."""

from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
from ruamel.yaml import YAML

from vqarc.captioning.matcher import WIDTH, Matcher, unit
from vqarc.captioning.phrases import some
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
GROUPS = ("names", "places", *_PHRASES)  # those with vectors


@cache
def _listed() -> dict[str, Any]:
    return YAML(typ="safe").load(Path(__file__).with_name("lexicon.yaml"))


@cache
def words(group: str) -> list[str]:
    """The group `names` has those of all things that can have a box."""
    if group == "names":
        return [word for own in _NAME_GROUPS for word in words(own)]
    return _listed()[group].split(", ")


def is_among(name: str, *groups: str) -> bool:
    return any(name in words(group) for group in groups)


def name_phrase(name: str) -> str:
    return f"a photo of {some(_listed()['senses'].get(name, name))}."


def usual_name(matcher: Matcher, name: str) -> str:
    """The lexicon's name that means the same, or else this one."""
    if name in words("names"):
        return name
    likeness = vectors(matcher, "names") @ matcher.texts([name_phrase(name)])[0]
    return words("names")[likeness.argmax()] if likeness.max() > _SAME_MEANING else name


def _phrases(group: str, own: Iterable[str]) -> list[list[str]]:
    """For each word. Its vector is the mean of theirs."""
    return [
        [p.format(word) for p in _PHRASES.get(group, ())] or [name_phrase(word)] for word in own
    ]


def embed(matcher: Matcher, group: str, own: Sequence[str]) -> np.ndarray:
    vectors = matcher.texts([phrase for phrases in _phrases(group, own) for phrase in phrases])
    return unit(vectors.reshape(len(own), -1, WIDTH).mean(1))


def vector_key(matcher: Matcher, group: str) -> str:
    return hash_value([matcher.provenance["sha256"], _phrases(group, words(group))])


@cache
def vectors(matcher: Matcher, group: str) -> np.ndarray:
    shipped = safetensors.numpy.load_file(VECTORS).get(vector_key(matcher, group))
    return embed(matcher, group, words(group)) if shipped is None else shipped.astype(np.float32)


def extended(matcher: Matcher, group: str, further: Iterable[str]) -> tuple[list[str], np.ndarray]:
    """The group's words and further ones, with their vectors."""
    listed, known = words(group), vectors(matcher, group)
    if new := sorted(set(further) - set(listed)):
        return [*listed, *new], np.vstack([known, embed(matcher, group, new)])
    return listed, known
