"""The open-ended head: the answer is one of the commonest training answers."""

from collections import defaultdict
from collections.abc import Sequence
from weakref import WeakKeyDictionary

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from vqarc.core.hardware import send
from vqarc.readers.classes import ClassLoss
from vqarc.readers.examples import Example
from vqarc.readers.qanet import QANet
from vqarc.readers.reader import Reader, Reading, Setup
from vqarc.text.words import base_forms


class OpenEndedReader(Reader):
    """With `use_mentions`, each mention of an answer in the context adds to that answer's score."""

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self.qanet = QANet(setup)
        self.classes = nn.Linear(3 * self.qanet.width, len(setup.answers))
        self.mention = nn.Linear(3 * self.qanet.width, 1)
        self._class_loss = ClassLoss(setup)
        self._by_first_word: dict[str, list[tuple[int, list[str]]]] = defaultdict(list)
        for index, answer in enumerate(setup.answers if setup.params.use_mentions else []):
            if phrase := base_forms(answer):
                self._by_first_word[phrase[0]].append((index, phrase))
        self._found: WeakKeyDictionary[Example, np.ndarray] = WeakKeyDictionary()

    def _mentions(self, example: Example) -> np.ndarray:
        """The position and class of each answer that stands in the context, (mentions, 2)."""
        if example not in self._found:
            forms, positions = example.content
            found = [
                (positions[start], index)
                for start, form in enumerate(forms)
                for index, phrase in self._by_first_word.get(form, ())
                if forms[start : start + len(phrase)] == phrase
            ]
            self._found[example] = np.array(found, np.int64).reshape(-1, 2)
        return self._found[example]

    def forward(self, examples: Sequence[Example]) -> tuple[Tensor, Tensor, Tensor]:
        """Class scores, and for each context word its attention and its score as a mention."""
        context, question = self.qanet.encode(examples)
        outputs, attention = self.qanet.model(context, question, passes=3)
        pooled = torch.cat([output.mean() for output in outputs], dim=-1)
        scores = self.classes(self.qanet.dropout(pooled)).float()

        states = torch.cat([output.states for output in outputs], dim=-1)
        as_mention = functional.softplus(self.mention(states)[..., 0].float())
        mentions = [self._mentions(example) for example in examples]
        rows = np.repeat(np.arange(len(examples)), [len(found) for found in mentions])
        positions, classes = np.concatenate(mentions).T
        places = send(rows * scores.shape[1] + classes, scores.device)
        bonuses = as_mention.flatten()[send(rows * as_mention.shape[1] + positions, scores.device)]
        scores = scores.flatten().index_add(0, places, bonuses).view_as(scores)
        return scores, attention, as_mention

    def loss(self, examples: Sequence[Example], answers: Sequence[str]) -> Tensor:
        scores, _, _ = self(examples)
        return self._class_loss(scores, answers)

    def read(self, examples: Sequence[Example], count: int) -> list[Reading]:
        scores, attention, as_mention = (output.float().cpu() for output in self(examples))
        chances, classes = scores.softmax(1).topk(min(count, scores.shape[1]))
        readings = []
        for row, example in enumerate(examples):
            best = classes[row].tolist()
            # Mentions of the answer come first; the attention orders the other sentences.
            positions, mentioned = self._mentions(example).T
            weights, own = attention[row].numpy(), positions[mentioned == best[0]]
            weights[own] += as_mention[row].numpy()[own]
            by_sentence = example.by_sentence(weights)
            answers = [self.setup.answers[index] for index in best]
            readings.append(
                Reading(
                    dict(zip(answers, chances[row].tolist(), strict=True)),
                    (by_sentence / max(by_sentence.sum(), 1e-9)).tolist(),
                )
            )
        return readings
