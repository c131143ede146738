"""A pretrained model on this machine."""

from typing import Any

import torch

from vqarc.hardware import devices
from vqarc.io.hub import Pretrained


class Runner:
    """Its provenance names all that decides the model's output."""

    def __init__(self, weights: Pretrained, precision: str) -> None:
        if precision in ("auto", "int8"):  # emulated, bfloat16 would be the slower one
            precision = "bfloat16" if devices.has_native_bfloat16() else "float32"
        self.weights = weights
        self.dtype: torch.dtype = getattr(torch, precision)
        self.provenance = weights.provenance() | {
            "precision": precision,
            "device": devices.device().type,
        }

    def load(self, model_class: Any) -> Any:
        return self.weights.load(model_class, dtype=self.dtype).to(devices.device())
