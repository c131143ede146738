"""Everything that a training run needs in order to go on exactly where it stopped."""

import copy
import io
import tarfile
from dataclasses import dataclass, field
from tempfile import TemporaryDirectory
from typing import Any

import torch
from accelerate import Accelerator, DistributedDataParallelKwargs
from accelerate.utils import broadcast_object_list
from torch import Tensor, nn

from vqarc.console import say
from vqarc.hardware.devices import half_precision, on_gpu
from vqarc.io import store
from vqarc.readers.ensemble import members_of
from vqarc.readers.reader import Reader, weights_of
from vqarc.records.batch import Tensors


@dataclass
class Progress:
    step: int = 0
    epoch_loss: float = 0.0
    history: list[dict[str, float]] = field(default_factory=list)  # the metrics of each epoch
    best_accuracy: float = -1.0
    best_weights: dict[str, Tensor] = field(default_factory=dict, compare=False)
    examples_a_second: float = field(default=0.0, compare=False)  # in the last whole epoch

    def state_dict(self) -> dict[str, Any]:
        return vars(self)

    def load_state_dict(self, values: dict[str, Any]) -> None:
        vars(self).update(values)


class Objective(nn.Module):
    """A reader's loss as `forward`, which is what Accelerate wraps."""

    def __init__(self, reader: Reader) -> None:
        super().__init__()
        self.reader = reader

    def forward(self, batch: Any) -> Tensor:
        """A user's reader takes its examples and answers as they are."""
        if not isinstance(batch, Tensors):
            return self.reader.loss(*batch)
        members: Any = members_of(self.reader)
        return torch.stack([member.model.loss(batch) for member in members]).mean()


class TrainingState:
    def __init__(self, reader: Reader, key: object) -> None:
        """`key` names all that decides the run. Its checkpoint is in the store under that key."""
        self.accelerator = Accelerator(
            cpu=not on_gpu(),
            mixed_precision={torch.bfloat16: "bf16", torch.float16: "fp16", None: "no"}[
                half_precision()
            ],
            # Stochastic depth leaves other weights unused at each step.
            kwargs_handlers=[DistributedDataParallelKwargs(find_unused_parameters=True)],
        )
        self.reader, self._key = reader.to(self.accelerator.device), key
        # The moving average is what gets validated and saved.
        self.average = copy.deepcopy(reader, {id(reader.setup): reader.setup})
        self.weights, self.averaged_weights = (
            [weight for weight in own.parameters() if weight.requires_grad]
            for own in (reader, self.average)
        )
        self.progress = Progress(best_weights=weights_of(reader))
        self.objective, self.optimizer = self.accelerator.prepare(
            Objective(reader), self._optimizer()
        )
        self.accelerator.register_for_checkpointing(self.average, self.progress)

    def save(self) -> None:
        if self.accelerator.is_main_process:
            packed = io.BytesIO()
            with TemporaryDirectory() as folder, tarfile.open(fileobj=packed, mode="w") as archive:
                archive.add(self.accelerator.save_state(folder), ".")
            store.save(self._key, packed.getvalue())

    def resume(self) -> None:
        # Only the leader's machine may have the checkpoint.
        if saved := broadcast_object_list([store.load(self._key)])[0]:
            with TemporaryDirectory() as folder, tarfile.open(fileobj=io.BytesIO(saved)) as archive:
                archive.extractall(folder, filter="data")
                self.accelerator.load_state(folder)
            say(f"Resuming at step {self.progress.step:,}")

    def _optimizer(self) -> torch.optim.Optimizer:
        """Each group's `peak` is its highest learning rate."""
        params, tuned = self.reader.setup.params, set(self.reader.tuned_weights())
        groups = [
            {"params": [w for w in self.weights if w not in tuned], "peak": params.learning_rate},
            {"params": [w for w in self.weights if w in tuned], "peak": params.tuning_rate},
        ]
        if params.optimizer == "sgd":
            return torch.optim.SGD(groups, momentum=0.9, foreach=True)
        return torch.optim.AdamW(
            groups, betas=(0.8, 0.999), eps=1e-7, weight_decay=0.01, fused=True
        )
