"""One update of a reader's weights."""

from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from typing import Any

import torch
from torch import Tensor
from torch.optim.swa_utils import get_ema_multi_avg_fn

from vqarc.context.examples import Example
from vqarc.context.padding import Contexts
from vqarc.errors import UserError
from vqarc.hardware.devices import device, send
from vqarc.readers.base import ModelReader
from vqarc.readers.batching import cut_to_size
from vqarc.readers.ensemble import members_of
from vqarc.readers.windows import TrainingWindows
from vqarc.records.question import Label
from vqarc.training.state import TrainingState

_MAX_GRADIENT_NORM = 5.0


class Step:
    """Each process learns from its share of the batch, in parts that suit its device."""

    def __init__(self, state: TrainingState, labels: Mapping[str, Label]) -> None:
        self._state, self._labels, self._params = state, labels, state.reader.setup.params
        window = getattr(self._params, "window", None)
        self._cases = TrainingWindows(labels, window) if window else list
        self._cuts = 1  # doubled whenever the GPU's memory runs out
        self._examples: list[Example] = []

    def collate(self, examples: list[Example]) -> list[tuple[Any, int]]:
        """Each part with its weight. It runs just before its step, and seeds that too."""
        state, self._examples = self._state, examples
        rank, processes = state.accelerator.process_index, state.accelerator.num_processes
        # So a resumed run draws the same windows, choices and dropout as an unbroken one.
        seed = (self._params.seed * 1_000_003 + state.progress.step) % 2**32
        torch.manual_seed(seed)
        cases = self._cases(examples)
        if rank:
            torch.manual_seed(seed + (rank << 20))
        if not (own := cases[rank::processes]):  # the others wait for this process's gradients
            return [(self._collated(cases[:1]), 0)]
        parts = [
            p[i :: self._cuts] for p in cut_to_size(state.reader, own) for i in range(self._cuts)
        ]
        return [(self._collated(part), 1) for part in parts if part]

    def _collated(self, examples: Sequence[Example]) -> Any:
        labels = [self._labels[example.question_id] for example in examples]
        if isinstance(reader := members_of(self._state.reader)[0], ModelReader):
            return reader.collate(Contexts(examples), [label.targets for label in labels]).map(
                lambda t: send(t, device())
            )
        return examples, [label.answer for label in labels]

    def __call__(self, parts: list[tuple[Any, int]], share_of_peak: float) -> Tensor:
        """The batch's loss. Nothing here waits for the GPU."""
        state = self._state
        while (loss := self._gradients(parts)) is None:
            if self._cuts >= len(self._examples):
                raise UserError(
                    "one example does not fit in the GPU's memory: lower select.max_words"
                )
            self._cuts *= 2
            parts = self.collate(self._examples)
        for group in state.optimizer.param_groups:
            group["lr"] = share_of_peak * group["peak"]
        state.accelerator.clip_grad_norm_(state.weights, _MAX_GRADIENT_NORM)
        state.optimizer.step()
        step = state.progress.step
        decay = min(self._params.average_decay, (1 + step) / (10 + step))  # forget the random start
        get_ema_multi_avg_fn(decay)(state.averaged_weights, state.weights, step)
        return state.accelerator.reduce(loss, "sum")

    def _gradients(self, parts: list[tuple[Any, int]]) -> Tensor | None:
        """None if the memory runs out."""
        state, accelerator, losses = self._state, self._state.accelerator, []
        state.optimizer.zero_grad()
        try:
            for number, (batch, weight) in enumerate(parts, 1):
                with accelerator.no_sync(state.objective) if number < len(parts) else nullcontext():
                    losses.append(self._backward(batch, weight))
        except torch.OutOfMemoryError:
            return None
        return torch.stack(losses).sum()

    def _backward(self, batch: Any, weight: int) -> Tensor:
        accelerator = self._state.accelerator
        loss = self._state.objective(batch) * weight
        # The processes' gradients are averaged.
        accelerator.backward(loss * (accelerator.num_processes / self._params.batch_size))
        return loss.detach()
