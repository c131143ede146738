"""The loss of the heads that choose among the commonest training answers."""

from collections.abc import Sequence

import numpy as np
from torch import Tensor
from torch.nn import functional

from vqarc.core.hardware import send
from vqarc.readers.reader import Setup

_NO_CLASS = -100


class ClassLoss:
    """Summed cross entropy. An answer that is no class adds nothing."""

    def __init__(self, setup: Setup) -> None:
        self._key = setup.answer_key
        self._class_of = {self._key(answer): index for index, answer in enumerate(setup.answers)}

    def __call__(self, scores: Tensor, answers: Sequence[str]) -> Tensor:
        classes = [self._class_of.get(self._key(answer), _NO_CLASS) for answer in answers]
        targets = send(np.array(classes), scores.device)
        return functional.cross_entropy(scores, targets, ignore_index=_NO_CLASS, reduction="sum")
