"""Everything that a training run needs in order to go on exactly where it stopped."""

import copy
import json
from dataclasses import asdict, dataclass, field

import safetensors.torch
import torch
from torch import Tensor

from vqarc.core import hardware
from vqarc.readers.reader import Borrowed, Reader


@dataclass
class Progress:
    step: int = 0
    epoch_loss: float = 0.0
    best_accuracy: float = -1.0
    history: list[dict[str, float | None]] = field(default_factory=list)  # a row for each epoch
    examples_a_second: float | None = field(default=None, compare=False)  # in the last whole one


class TrainingState:
    def __init__(self, reader: Reader) -> None:
        self.reader = reader.to(hardware.device())
        # The moving average is what gets validated and saved.
        self.average = copy.deepcopy(reader, {id(reader.setup): reader.setup})
        self.best = weights_of(self.average)
        self.optimizer = _optimizer(reader)
        needs_scaling = torch.cuda.is_available() and not hardware.has_native_bfloat16()
        self.scaler = torch.amp.GradScaler(enabled=needs_scaling)
        self.progress = Progress()

    def to_bytes(self) -> bytes:
        groups = {"reader": self.reader.state_dict(), "average": self.average.state_dict()}
        groups["best"] = self.best
        for index, moments in self.optimizer.state_dict()["state"].items():
            groups[str(index)] = moments
        tensors = {
            f"{group}/{name}": tensor.contiguous()
            for group, members in groups.items()
            for name, tensor in members.items()
        }
        header = json.dumps([asdict(self.progress), self.scaler.state_dict()])
        return header.encode() + b"\n" + safetensors.torch.save(tensors)

    def restore(self, saved: bytes) -> None:
        header, _, body = saved.partition(b"\n")
        groups: dict[str, dict[str, Tensor]] = {}
        for key, tensor in safetensors.torch.load(body).items():
            group, _, name = key.partition("/")
            groups.setdefault(group, {})[name] = tensor
        self.reader.load_state_dict(groups.pop("reader"))
        self.average.load_state_dict(groups.pop("average"))
        self.best = groups.pop("best")
        moments = {int(index): members for index, members in groups.items()}
        self.optimizer.load_state_dict(self.optimizer.state_dict() | {"state": moments})
        progress, scaler = json.loads(header)
        self.progress = Progress(**progress)
        self.scaler.load_state_dict(scaler)


def _optimizer(reader: Reader) -> torch.optim.Optimizer:
    """Each group's `peak` is its highest learning rate."""
    params = reader.setup.params
    parts = [module for module in reader.modules() if isinstance(module, Borrowed)]
    borrowed = {weight for part in parts for weight in part.parameters()}
    learnt = [weight for weight in reader.parameters() if weight.requires_grad]
    groups = [
        {"params": [w for w in learnt if w not in borrowed], "peak": params.learning_rate},
        {"params": [w for w in learnt if w in borrowed], "peak": params.tuning_rate},
    ]
    if params.optimizer == "sgd":
        return torch.optim.SGD(groups, momentum=0.9, foreach=True)
    return torch.optim.AdamW(groups, betas=(0.8, 0.999), eps=1e-7, weight_decay=0.01, fused=True)


def weights_of(reader: Reader) -> dict[str, Tensor]:
    return {name: tensor.cpu().clone() for name, tensor in reader.state_dict().items()}
