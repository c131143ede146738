"""What every reader provides, ours or a user's."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from torch import Tensor, nn

from vqarc.core.params import ReaderParams
from vqarc.readers.examples import Example


@dataclass(frozen=True)
class Setup:
    params: ReaderParams
    vectors: np.ndarray  # the frozen table
    answers: Sequence[str]  # the commonest training answers
    answer_key: Callable[[str], str]  # equal for answers that count as the same


@dataclass
class Reading:
    answers: Mapping[str, float]  # with their probabilities, likeliest first
    attention: Sequence[float] = ()  # how far the first answer rests on each sentence


class Reader(nn.Module, ABC):
    def __init__(self, setup: Setup) -> None:
        super().__init__()
        self.setup = setup

    @abstractmethod
    def loss(self, examples: Sequence[Example], answers: Sequence[str]) -> Tensor:
        """The sum of the examples' losses."""

    @abstractmethod
    def read(self, examples: Sequence[Example], count: int) -> list[Reading]:
        """Up to `count` different answers for each example."""
