"""Where models run, and in which number format."""

from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor

from vqarc.core.hub import Pretrained


def device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def send(array: np.ndarray, target: torch.device) -> Tensor:
    """From pinned memory a copy does not wait for the GPU, so the next batch is made meanwhile."""
    tensor = torch.from_numpy(array)
    return (tensor.pin_memory() if target.type == "cuda" else tensor).to(target, non_blocking=True)


def has_onednn() -> bool:
    return device().type == "cpu" and torch.backends.cpu.get_cpu_capability().startswith("AVX")


def has_native_bfloat16() -> bool:
    if torch.cuda.is_available():
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))


class Runner:
    """A pretrained model on this machine. Its provenance names all that decides its output."""

    def __init__(self, weights: Pretrained, precision: str) -> None:
        if precision == "auto":  # emulated, bfloat16 would be the slower one
            precision = "bfloat16" if has_native_bfloat16() else "float32"
        self.weights = weights
        self.dtype: torch.dtype = getattr(torch, precision)
        self.provenance = {**weights.provenance(), "precision": precision, "device": device().type}

    def load(self, model_class: Any) -> Any:
        return self.weights.load(model_class, dtype=self.dtype).to(device())


def pack_linear_layers(model: torch.nn.Module) -> None:
    """For inference on an x86 CPU: lay weights out for oneDNN once, instead of at every call."""
    if not has_onednn():
        return
    for layer in model.modules():
        if isinstance(layer, torch.nn.Linear) and (
            layer.weight.dtype == torch.float32 or has_native_bfloat16()
        ):
            packed = torch.ops.mkldnn._reorder_linear_weight(layer.weight, 64)
            layer.forward = partial(_packed_linear, packed, layer.bias)  # type: ignore[method-assign]


def _packed_linear(weight: Tensor, bias: Tensor | None, x: Tensor) -> Tensor:
    return torch.ops.mkldnn._linear_pointwise(x, weight, bias, "none", [], "")
