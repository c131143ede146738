"""Pretrained models as parts that take and give tensors. On a CPU these run in int8."""

import inspect
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import Any, ClassVar
from weakref import WeakSet

import torch
from huggingface_hub.constants import HF_ASSETS_CACHE
from torch import Tensor, nn

from vqarc.console import say, waiting
from vqarc.hardware import devices
from vqarc.io import hub, store
from vqarc.io.runner import Runner

type Run = Callable[..., tuple[Tensor, ...]]

_CONVERTED = Path(HF_ASSETS_CACHE, "vqarc")  # beside the weights, for all stores
_LOADERS = ThreadPoolExecutor(3)
_in_use: WeakSet[Parts] = WeakSet()


class Part(nn.Module):
    """Made from a transformers model. `forward` returns a tuple, and torch can export it."""

    model_class: ClassVar[str]
    turn: ClassVar[int]  # when a picture needs this part, it will need those of later turns too
    free_axes: ClassVar[tuple[tuple[int, ...], ...]]  # of each input, those whose size varies

    def __init__(self, model: Any) -> None:
        super().__init__()

    def examples(self) -> tuple[Tensor, ...]:
        """Inputs whose free axes are longer than 1."""
        raise NotImplementedError


class Parts:
    """One model's parts, none loaded before the store lacks a result."""

    def __init__(self, weights: hub.Pretrained, precision: str, *parts: type[Part]) -> None:
        self.weights, self._parts = weights, parts
        self._loaded: dict[type[Part], Run] = {}
        self._loading: dict[type[Part], Future[Run | None]] = {}
        self._int8 = precision in ("auto", "int8") and not devices.on_gpu()
        self._runner = Runner(weights, "float32" if self._int8 else precision)
        self.provenance = self._runner.provenance | ({"precision": "int8"} if self._int8 else {})
        _in_use.add(self)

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

        if torch.get_num_threads() > 1:  # loading takes seconds, on one core
            for model in _in_use:
                model._load_ahead(part.turn)
        ahead = self._loading.get(part)
        if run := ahead.result() if ahead else self._converted(part):
            return run
        text = f"Preparing {self.provenance['model']} for this CPU, once: {part.__name__}"
        say(text)
        with waiting(text), store.elsewhere(_CONVERTED):
            module = self._build(part)
            converted = openvino.convert(module, module.examples(), part.free_axes)
            store.save(self._key(part), converted)
        return openvino.load(converted)

    def _load_ahead(self, turn: int) -> None:
        for part in self._parts:
            if self._int8 and part.turn > turn and part not in self._loading | self._loaded:
                self._loading[part] = _LOADERS.submit(self._converted, part)

    def _converted(self, part: type[Part]) -> Run | None:
        from vqarc.hardware import openvino

        with store.elsewhere(_CONVERTED):
            converted = store.load(self._key(part))
        return openvino.load(converted) if converted else None

    def _key(self, part: type[Part]) -> list[object]:
        from vqarc.hardware.openvino import RECIPE

        code = [inspect.getsource(own) for own in part.mro()[: part.mro().index(Part)]]
        return ["int8", self.weights.sha256, *code, RECIPE]


@cache
def parts_of(model: str, precision: str, *parts: type[Part]) -> Parts:
    """Describing and focus share a model, so it is in memory once."""
    return Parts(hub.find(model), precision, *parts)
