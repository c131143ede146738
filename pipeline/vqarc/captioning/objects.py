"""The `objects` source: the detector alone, with counts, colours and positions."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
from PIL import Image

from vqarc.captioning.detector import Detection, Detector
from vqarc.captioning.phrases import place_of, there_is, thing_name
from vqarc.config.params import DescribeParams
from vqarc.hardware.devices import pictures_at_once
from vqarc.io.images import Picture
from vqarc.records.boxes import area
from vqarc.records.sentence import Box, Sentence

_MIN_SCORE = 0.7
_MOST_PLACED = 3  # of one kind; more would fill a paragraph with a shelf of books
# Each colour runs up to this hue, in degrees.
_HUES = {
    "red": 14,
    "orange": 40,
    "yellow": 68,
    "green": 170,
    "blue": 260,
    "purple": 295,
    "pink": 340,
}


class Objects:
    def __init__(self, params: DescribeParams) -> None:
        self._detector = Detector(params.detector, params.precision)
        self.pictures_at_once = pictures_at_once()
        self.provenance: dict[str, Any] = {"detector": self._detector.provenance}

    def describe(self, picture: Picture) -> list[Sentence]:
        (found,) = self._detector.detect([picture], _MIN_SCORE)
        return tell_objects(found, picture.size, partial(main_color, picture))

    def prepare(self, pictures: Sequence[Picture]) -> None:
        self._detector.detect(pictures, _MIN_SCORE)


def by_name(detections: list[Detection]) -> dict[str, list[Detection]]:
    groups = defaultdict(list)
    for detection in detections:
        groups[thing_name(detection.label) or detection.label].append(detection)
    return groups


def tell_objects(
    detections: list[Detection], size: tuple[int, int], color_of: Callable[[Box], str]
) -> list[Sentence]:
    """A count for each kind that is there more than once, and a place for its largest members."""
    sentences = []
    for name, group in by_name(detections).items():
        if len(group) > 1:
            x0, y0, x1, y1 = zip(*(detection.box for detection in group), strict=True)
            around = (min(x0), min(y0), max(x1), max(y1))
            sentences.append(
                Sentence(there_is(name, count=len(group)), "object", group[0].score, around)
            )
        placed: dict[str, Detection] = {}
        for detection in sorted(group, key=lambda member: -area(member.box))[:_MOST_PLACED]:
            color = "" if name == "person" else color_of(detection.box)
            described = name if color == name else f"{color} {name}".strip()
            placed.setdefault(there_is(described, place_of(detection.box, size)), detection)
        sentences += [Sentence(text, "object", d.score, d.box) for text, d in placed.items()]
    return sentences


def main_color(picture: Picture, box: Box) -> str:
    """The commonest colour name in the middle of a box, where the background is least."""
    image = picture.preview
    x0, y0, x1, y1 = np.array(box) * np.tile(np.divide(image.size, picture.size), 2)
    margin_x, margin_y = (x1 - x0) / 5, (y1 - y0) / 5
    middle = (x0 + margin_x, y0 + margin_y, x1 - margin_x, y1 - margin_y)
    patch = image.resize((16, 16), Image.Resampling.NEAREST, middle).convert("HSV")
    hue, saturation, value = np.asarray(patch).reshape(-1, 3).T / 255
    by_hue = np.array([*_HUES, "red"])[np.searchsorted(list(_HUES.values()), hue * 360)]
    warm = np.isin(by_hue, ("red", "orange", "yellow"))
    colorless = saturation < np.where(warm, 0.3, 0.2)  # lamplight tints white things warm
    names = np.select(
        [
            value < 0.2,
            colorless & (value > 0.65),
            colorless,
            warm & (by_hue != "red") & ((value < 0.7) | (saturation < 0.5)),
            (by_hue == "red") & ((value < 0.35) | (saturation < 0.5)),
        ],
        ["black", "white", "gray", "brown", "brown"],
        by_hue,
    )
    return Counter(names.tolist()).most_common(1)[0][0]
