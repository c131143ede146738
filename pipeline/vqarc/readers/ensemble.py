"""Several readers of one kind, which start from other weights and answer together."""

from collections import defaultdict
from collections.abc import Sequence
from typing import cast

import numpy as np
import torch
from torch import Tensor, nn

from vqarc.context.examples import Example
from vqarc.readers.reader import Reader, Reading
from vqarc.text.answers import AnswerKey, key_among

_FEWEST_ANSWERS_WEIGHED = 10


class Ensemble(Reader):
    def __init__(self, members: Sequence[Reader]) -> None:
        super().__init__(members[0].setup)
        self.members = cast(Sequence[Reader], nn.ModuleList(members))

    def prepare(self, training: Sequence[Example]) -> None:
        for member in self.members:
            member.prepare(training)

    def tuned_weights(self) -> list[nn.Parameter]:
        return [weight for member in self.members for weight in member.tuned_weights()]

    def loss(self, examples: Sequence[Example], answers: Sequence[str]) -> Tensor:
        return torch.stack([member.loss(examples, answers) for member in self.members]).mean()

    def read(self, examples: Sequence[Example], count: int) -> list[Reading]:
        weighed = max(count, _FEWEST_ANSWERS_WEIGHED)
        by_member = [member.read(examples, weighed) for member in self.members]
        return [
            self._average(readings, key_among(example.choice_texts, self.setup.answer_key), count)
            for example, *readings in zip(examples, *by_member, strict=True)
        ]

    def _average(self, readings: Sequence[Reading], key: AnswerKey, count: int) -> Reading:
        spellings: dict[str, str] = {}
        chances: dict[str, float] = defaultdict(float)
        for reading in readings:
            for answer, chance in reading.answers.items():
                answer = spellings.setdefault(key(answer), answer)
                chances[answer] += chance / len(readings)
        best = sorted(chances, key=lambda answer: -chances[answer])[:count]
        # A member's evidence is for its own first answer.
        agreeing = [r for r in readings if [*map(key, r.answers)][:1] == [*map(key, best[:1])]]
        attention = np.mean([reading.attention for reading in agreeing or readings], axis=0)
        return Reading({answer: chances[answer] for answer in best}, attention.tolist())


def members_of(reader: Reader) -> Sequence[Reader]:
    return reader.members if isinstance(reader, Ensemble) else [reader]
