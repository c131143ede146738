"""Reading the text in a picture with RapidOCR, whose models come in its wheel."""

from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from typing import Any

import numpy as np
import torch
from PIL import ImageOps

from vqarc.io import store
from vqarc.io.images import Picture
from vqarc.records.sentence import Box

_LONG_SIDE = 1536
_MOST_OBLONG = 3  # RapidOCR enlarges by the short side, so a thin strip is padded


@dataclass(frozen=True)
class Line:
    text: str
    score: float
    box: Box


def provenance() -> dict[str, str]:
    return {"model": "RapidOCR", "version": version("rapidocr")}


def read_lines(picture: Picture) -> list[Line]:
    """From the top down."""
    key = ["ocr", provenance(), picture.key, _LONG_SIDE]
    return [
        Line(text, score, tuple(box))
        for text, score, box in store.remember_json(key, lambda: _read(picture))
    ]


def _read(picture: Picture) -> list[tuple]:
    image = picture.preview.copy()
    image.thumbnail((_LONG_SIDE, _LONG_SIDE))
    scale = np.divide(picture.size, image.size)
    if min(image.size) * _MOST_OBLONG < max(image.size):
        image = ImageOps.expand(
            image, (0, 0, *(max(max(image.size) // _MOST_OBLONG - side, 0) for side in image.size))
        )
    found = _engine()(image)
    if not found.txts:
        return []
    corners = found.boxes * scale
    boxes = np.hstack([corners.min(1), corners.max(1)]).clip(0, picture.size * 2).round()
    return [
        (t, round(float(s), 4), box)
        for t, s, box in zip(found.txts, found.scores, boxes.tolist(), strict=True)
    ]


@cache
def _engine() -> Any:
    from rapidocr import EngineType, RapidOCR

    import vqarc.hardware.openvino  # noqa: F401 (turns its telemetry off)

    settings = {f"{step}.engine_type": EngineType.OPENVINO for step in ("Det", "Cls", "Rec")}
    return RapidOCR(
        params=settings
        | {
            "Global.log_level": "critical",
            "Rec.rec_batch_num": 1,  # or lines are padded to the longest
            "EngineConfig.openvino.inference_num_threads": torch.get_num_threads(),
            "EngineConfig.openvino.enable_cpu_pinning": False,
        }
    )
