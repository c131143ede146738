"""Finding objects with a DETR-style detector."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import torch

from vqarc.core import hardware, hub, store
from vqarc.core.images import Picture
from vqarc.core.sentence import Box

_SHORT_SIDE, _LONG_SIDE = (
    480,
    800,
)  # finds what DETR's usual 800 x 1333 does, in a third of the time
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
        self._runner = hardware.Runner(hub.find(model), precision)
        self.provenance = self._runner.provenance

    def detect(self, picture: Picture, min_score: float) -> list[Detection]:
        """The picture's objects, surest first, each once."""
        key = [
            "detect",
            self.provenance,
            picture.key,
            _SHORT_SIDE,
            _LONG_SIDE,
            _MEAN,
            _DEVIATION,
            _LOWEST_STORED_SCORE,
        ]
        kept: list[Detection] = []
        for label, score, box in store.remember_json(key, lambda: self._run(picture)):
            found = Detection(label, score, tuple(box))
            if score >= min_score and found.area > 0 and not any(_same(found, k) for k in kept):
                kept.append(found)
        return kept

    @cached_property
    def _model(self) -> Any:
        from transformers import AutoModelForObjectDetection

        model = self._runner.load(AutoModelForObjectDetection)
        return model.to(memory_format=torch.channels_last)

    @torch.inference_mode()
    def _run(self, picture: Picture) -> list[tuple[str, float, list[float]]]:
        width, height = picture.size
        scale = min(_SHORT_SIDE / min(width, height), _LONG_SIDE / max(width, height))
        size = (max(round(width * scale), 32), max(round(height * scale), 32))
        pixels = (np.asarray(picture.preview.resize(size)) / 255 - _MEAN) / _DEVIATION
        batch = torch.from_numpy(pixels)[None].permute(0, 3, 1, 2)
        output = self._model(batch.to(hardware.device(), self._runner.dtype))

        scores, labels = output.logits[0].float().softmax(-1)[:, :-1].max(-1)  # last: no object
        centres, sizes = output.pred_boxes[0].float().cpu().chunk(2, dim=-1)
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


def _same(one: Detection, other: Detection) -> bool:
    shared = one.shared_area(other)
    overlap = shared / (one.area + other.area - shared)
    return overlap > (0.6 if one.label == other.label else 0.85)
