"""What every reader provides, ours or a user's."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from torch import Tensor, nn

from vqarc.core.params import ReaderParams
from vqarc.describe.features import Pictures
from vqarc.readers.examples import Example


@dataclass(frozen=True)
class Setup:
    params: ReaderParams
    vectors: np.ndarray  # the frozen table
    answers: Sequence[str]  # the commonest training answers
    answer_key: Callable[[str], str]  # equal for answers that count as the same
    vector_model: Mapping[str, Any] = field(default_factory=dict)  # whose table that is
    pictures: Pictures = field(default_factory=Pictures)


@dataclass
class Reading:
    answers: Mapping[str, float]  # with their probabilities, likeliest first
    attention: Sequence[float] = ()  # how far the first answer rests on each sentence


class Borrowed(nn.Module, ABC):
    """A pretrained model inside a reader. It learns at `tuning_rate`, and is saved with it."""

    @abstractmethod
    def fetch_weights(self) -> None: ...


class Reader(nn.Module, ABC):
    def __init__(self, setup: Setup) -> None:
        super().__init__()
        self.setup = setup

    def prepare(self, training: Sequence[Example]) -> None:
        """Set the weights that training starts from, where they are not random."""
        for module in self.modules():
            if isinstance(module, Borrowed):
                module.fetch_weights()

    @abstractmethod
    def loss(self, examples: Sequence[Example], answers: Sequence[str]) -> Tensor:
        """The sum of the examples' losses."""

    @abstractmethod
    def read(self, examples: Sequence[Example], count: int) -> list[Reading]:
        """Up to `count` different answers for each example."""
