"""Finding objects with a DETR-style detector."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np
import torch
from torch import Tensor

from vqarc.hardware import devices
from vqarc.io import store
from vqarc.io.files import read_json
from vqarc.io.images import Picture, for_each
from vqarc.io.parts import Part, parts_of
from vqarc.records.boxes import area, iou
from vqarc.records.sentence import Box

# This finds what DETR's usual 800 x 1333 does, in a third of the time.
_SHORT_SIDE, _LONG_SIDE = 480, 800
_MEAN, _DEVIATION = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)  # ImageNet's
_LOWEST_STORED_SCORE = 0.1


@dataclass(frozen=True)
class Detection:
    label: str
    score: float
    box: Box


class DetectorNetwork(Part):
    model_class = "AutoModelForObjectDetection"
    turn = 0
    free_axes = ((0, 2, 3),)

    def __init__(self, model: Any) -> None:
        super().__init__(model)
        self.model = model

    def examples(self) -> tuple[Tensor, ...]:
        return (torch.zeros(2, 3, 480, 640),)

    def forward(self, pixels: Tensor) -> tuple[Tensor, Tensor]:
        output = self.model(pixels)
        return output.logits, output.pred_boxes


class Detector:
    def __init__(self, model: str, precision: str) -> None:
        self._parts = parts_of(model, precision, DetectorNetwork)
        self.provenance = self._parts.provenance

    @property
    def classes(self) -> list[str]:
        return [name for name in self._labels.values() if name != "N/A"]

    def detect(self, pictures: Sequence[Picture], min_score: float) -> list[list[Detection]]:
        """Each picture's objects, surest first, each once."""
        settings = [_SHORT_SIDE, _LONG_SIDE, _MEAN, _DEVIATION, _LOWEST_STORED_SCORE]
        keys = [["detect", self.provenance, picture.key, *settings] for picture in pictures]
        stored = store.remember_many(keys, pictures, partial(devices.within_memory, self._run))
        return [_distinct(json.loads(entry), min_score) for entry in stored]

    @cached_property
    def _labels(self) -> dict[str, str]:
        return read_json(self._parts.weights.folder / "config.json")["id2label"]

    def _run(self, pictures: Sequence[Picture]) -> list[bytes]:
        """Padding would change what it finds, so only pictures of one shape run together."""
        resized, found = for_each(_resized, pictures), dict[int, list[tuple]]()
        mean, deviation = torch.tensor([_MEAN, _DEVIATION], device=devices.device())
        for shape in {pixels.shape for pixels in resized}:
            rows = [row for row, pixels in enumerate(resized) if pixels.shape == shape]
            batch = torch.from_numpy(np.stack([resized[row] for row in rows])).to(devices.device())
            scaled = ((batch / 255 - mean) / deviation).permute(0, 3, 1, 2)
            logits, boxes = self._parts.run(DetectorNetwork, scaled)
            outputs = zip(rows, logits.cpu(), boxes.cpu(), strict=True)
            found |= {at: self._listed(a, b, *pictures[at].size) for at, a, b in outputs}
        return [json.dumps(found[row]).encode() for row in range(len(pictures))]

    def _listed(self, logits: Tensor, boxes: Tensor, width: int, height: int) -> list[tuple]:
        scores, labels = logits.float().softmax(-1)[:, :-1].max(-1)  # the last is "no object"
        centres, sizes = boxes.float().chunk(2, dim=-1)
        corners = torch.cat([centres - sizes / 2, centres + sizes / 2], dim=-1).clamp(0, 1)
        boxes = (corners * torch.tensor([width, height, width, height])).round()
        names = {int(number): name for number, name in self._labels.items()}
        found = [
            (names[label], round(score, 4), box)
            for label, score, box in zip(
                labels.tolist(), scores.tolist(), boxes.tolist(), strict=True
            )
            if score >= _LOWEST_STORED_SCORE and names[label] != "N/A"
        ]
        return sorted(found, key=lambda row: -row[1])


def _resized(picture: Picture) -> np.ndarray:
    scale = min(_SHORT_SIDE / min(picture.size), _LONG_SIDE / max(picture.size))
    width, height = (max(round(side * scale), 32) for side in picture.size)
    return np.asarray(picture.preview.resize((width, height)))


def _distinct(found: list[list], min_score: float) -> list[Detection]:
    kept: list[Detection] = []
    for new in (Detection(label, score, tuple(box)) for label, score, box in found):
        if new.score >= min_score and area(new.box) and not any(_same(new, old) for old in kept):
            kept.append(new)
    return kept


def _same(one: Detection, other: Detection) -> bool:
    return iou(one.box, other.box) > (0.6 if one.label == other.label else 0.85)
