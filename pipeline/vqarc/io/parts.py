"""Pretrained models as parts that take and give tensors. On a CPU these run in int8."""

import inspect
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, ClassVar

import torch
from huggingface_hub.constants import HF_ASSETS_CACHE
from torch import Tensor, nn

from vqarc.console import say, waiting
from vqarc.hardware import devices
from vqarc.io import hub, store
from vqarc.io.runner import Runner

type Run = Callable[..., tuple[Tensor, ...]]


class Part(nn.Module):
    """Made from a transformers model. `forward` returns a tuple, and torch can export it."""

    model_class: ClassVar[str]
    free_axes: ClassVar[tuple[tuple[int, ...], ...]]  # of each input, those whose size varies

    def __init__(self, model: Any) -> None:
        super().__init__()

    def examples(self) -> tuple[Tensor, ...]:
        """Inputs whose free axes are longer than 1."""
        raise NotImplementedError


class Parts:
    """One model's parts, each loaded when it is first run."""

    def __init__(self, weights: hub.Pretrained, precision: str) -> None:
        self.weights, self._loaded = weights, dict[type[Part], Run]()
        self._int8 = precision in ("auto", "int8") and not devices.on_gpu()
        self._runner = Runner(weights, "float32" if self._int8 else precision)
        self.provenance = self._runner.provenance | ({"precision": "int8"} if self._int8 else {})

    def run(self, part: type[Part], *inputs: Tensor) -> tuple[Tensor, ...]:
        if part not in self._loaded:
            self._loaded[part] = self._in_openvino(part) if self._int8 else self._in_torch(part)
        return self._loaded[part](*inputs)

    def _build(self, part: type[Part]) -> Part:
        import transformers

        return part(self._runner.load(getattr(transformers, part.model_class))).eval()

    def _in_torch(self, part: type[Part]) -> Run:
        module, dtype = self._build(part).to(devices.device()), self._runner.dtype

        @torch.inference_mode()
        def run(*inputs: Tensor) -> tuple[Tensor, ...]:
            return module(
                *(x.to(devices.device(), dtype if x.is_floating_point() else None) for x in inputs)
            )

        return run

    def _in_openvino(self, part: type[Part]) -> Run:
        from vqarc.hardware import openvino

        def convert() -> bytes:
            text = f"Preparing {self.provenance['model']} for this CPU, once: {part.__name__}"
            say(text)
            shapes = tuple(dict.fromkeys(axes, torch.export.Dim.DYNAMIC) for axes in part.free_axes)
            with waiting(text):
                module = self._build(part)
                return openvino.convert(
                    torch.export.export(module, module.examples(), dynamic_shapes=shapes)
                )

        key = ["int8", self.weights.sha256, inspect.getsource(part), openvino.RECIPE]
        with store.elsewhere(Path(HF_ASSETS_CACHE, "vqarc")):  # beside the weights, for all stores
            return openvino.load(store.remember(key, convert))


@cache
def parts_of(model: str, precision: str) -> Parts:
    """Describing and focus share a model, so it is in memory once."""
    return Parts(hub.find(model), precision)
