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
from vqarc.io import hub, store
from vqarc.io.images import Picture, for_each
from vqarc.io.runner import Runner
from vqarc.records.sentence import Box

# This finds what DETR's usual 800 x 1333 does, in a third of the time.
_SHORT_SIDE, _LONG_SIDE = 480, 800
_MEAN, _DEVIATION = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)  # ImageNet's
_LOWEST_STORED_SCORE = 0.3


@dataclass(frozen=True)
class Detection:
    label: str
    score: float
    box: Box

    @property
    def area(self) -> float:
        x0, y0, x1, y1 = self.box
        return (x1 - x0) * (y1 - y0)

    def shared_area(self, other: Detection) -> float:
        width = min(self.box[2], other.box[2]) - max(self.box[0], other.box[0])
        height = min(self.box[3], other.box[3]) - max(self.box[1], other.box[1])
        return max(width, 0) * max(height, 0)


class Detector:
    def __init__(self, model: str, precision: str) -> None:
        self._runner = Runner(hub.find(model), precision)
        self.provenance = self._runner.provenance

    def detect(self, pictures: Sequence[Picture], min_score: float) -> list[list[Detection]]:
        """Each picture's objects, surest first, each once."""
        settings = [_SHORT_SIDE, _LONG_SIDE, _MEAN, _DEVIATION, _LOWEST_STORED_SCORE]
        keys = [["detect", self.provenance, picture.key, *settings] for picture in pictures]
        stored = store.remember_many(keys, pictures, partial(devices.within_memory, self._run))
        return [_distinct(json.loads(entry), min_score) for entry in stored]

    @cached_property
    def _model(self) -> Any:
        from transformers import AutoModelForObjectDetection

        model = self._runner.load(AutoModelForObjectDetection)
        return model.to(memory_format=torch.channels_last)

    @torch.inference_mode()
    def _run(self, pictures: Sequence[Picture]) -> list[bytes]:
        """Padding would change what it finds, so only pictures of one shape run together."""
        resized, found = for_each(_resized, pictures), dict[int, list[tuple]]()
        mean, deviation = torch.tensor([_MEAN, _DEVIATION], device=devices.device())
        for shape in {pixels.shape for pixels in resized}:
            rows = [row for row, pixels in enumerate(resized) if pixels.shape == shape]
            batch = torch.from_numpy(np.stack([resized[row] for row in rows])).to(devices.device())
            scaled = ((batch / 255 - mean) / deviation).permute(0, 3, 1, 2)
            output = self._model(scaled.to(self._runner.dtype))
            outputs = zip(rows, output.logits.cpu(), output.pred_boxes.cpu(), strict=True)
            found |= {at: self._listed(a, b, *pictures[at].size) for at, a, b in outputs}
        return [json.dumps(found[row]).encode() for row in range(len(pictures))]

    def _listed(self, logits: Tensor, boxes: Tensor, width: int, height: int) -> list[tuple]:
        scores, labels = logits.float().softmax(-1)[:, :-1].max(-1)  # the last is "no object"
        centres, sizes = boxes.float().chunk(2, dim=-1)
        corners = torch.cat([centres - sizes / 2, centres + sizes / 2], dim=-1).clamp(0, 1)
        boxes = (corners * torch.tensor([width, height, width, height])).round()
        names = self._model.config.id2label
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
        if new.score >= min_score and new.area > 0 and not any(_same(new, old) for old in kept):
            kept.append(new)
    return kept


def _same(one: Detection, other: Detection) -> bool:
    shared = one.shared_area(other)
    overlap = shared / (one.area + other.area - shared)
    return overlap > (0.6 if one.label == other.label else 0.85)
