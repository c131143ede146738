"""What every reader provides, ours or a user's."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from torch import Tensor, nn

from vqarc.captioning.image_features import Pictures
from vqarc.config.readers import ReaderParams
from vqarc.context.examples import Example
from vqarc.text.answers import AnswerKey


@dataclass(frozen=True)
class Setup[Params: ReaderParams]:
    params: Params
    vectors: np.ndarray  # the frozen table
    answers: Sequence[str]  # the commonest training answers
    answer_key: AnswerKey
    vector_model: Mapping[str, Any] = field(default_factory=dict)  # whose table that is
    pictures: Pictures = field(default_factory=Pictures)
    rows: Callable[[Sequence[str]], list[list[int]]] = lambda words: []  # of the table, by word


@dataclass
class Reading:
    answers: Mapping[str, float]  # with their probabilities, likeliest first
    attention: Sequence[float] = ()  # how far the first answer rests on each sentence


class Reader[Params: ReaderParams](nn.Module, ABC):
    def __init__(self, setup: Setup[Params]) -> None:
        super().__init__()
        self.setup = setup

    def prepare(self, training: Sequence[Example]) -> None:
        """Set the weights that training starts from, where they are not random."""

    def tuned_weights(self) -> list[nn.Parameter]:
        """Those of a pretrained model inside the reader, which learn at `tuning_rate`."""
        return []

    @abstractmethod
    def loss(self, examples: Sequence[Example], answers: Sequence[str]) -> Tensor:
        """The sum of the examples' losses."""

    @abstractmethod
    def read(self, examples: Sequence[Example], count: int) -> list[Reading]:
        """Up to `count` different answers for each example."""


def weights_of(reader: Reader) -> dict[str, Tensor]:
    return {name: tensor.cpu().clone() for name, tensor in reader.state_dict().items()}
