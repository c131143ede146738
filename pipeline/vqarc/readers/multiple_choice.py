"""The multiple-choice head: the context is read with the question, and with each choice."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from vqarc.core.errors import UserError
from vqarc.core.hardware import send
from vqarc.readers.batches import stack
from vqarc.readers.examples import Example
from vqarc.readers.qanet import Encoded, QANet
from vqarc.readers.reader import Reader, Reading, Setup

_WRONG_PER_RIGHT = 2


class MultipleChoiceReader(Reader):
    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self.qanet = QANet(setup)
        width = self.qanet.width
        self.in_choice = nn.Parameter(torch.randn(width))  # marks a choice's words in the context
        self.judge = nn.Sequential(
            nn.Linear(4 * width, 2 * width), nn.ReLU(), nn.Dropout(0.5), nn.Linear(2 * width, 1)
        )

    def forward(
        self, examples: Sequence[Example], picked: Sequence[Sequence[int]]
    ) -> tuple[Tensor, Tensor]:
        """A score and the attention for each picked choice, example after example."""
        if lacking := [example for example in examples if not example.choices]:
            raise UserError(f"this reader needs choices, and {lacking[0].question_text!r} has none")
        passages = [
            [example.choices[index] for index in chosen]
            for example, chosen in zip(examples, picked, strict=True)
        ]
        context, question, choices = self.qanet.encode(examples, passages)
        device = self.qanet.device
        owners = send(np.repeat(np.arange(len(examples)), list(map(len, passages))), device)
        with_question, _ = self._branch(context, question)
        repeated = context[owners]
        if self.setup.params.word_match:
            matches = [
                example.shared_with(choice)
                for example, own in zip(examples, passages, strict=True)
                for choice in own
            ]
            marks = stack(matches, np.float32, device)[..., None] * self.in_choice
            repeated.states = repeated.states + marks
        with_choice, attention = self._branch(repeated, choices)
        scores = self.judge(torch.cat([with_question[owners], with_choice], dim=-1))
        return scores[:, 0].float(), attention.float()

    def _branch(self, context: Encoded, query: Encoded) -> tuple[Tensor, Tensor]:
        outputs, attention = self.qanet.model(context, query, passes=2)
        return torch.cat([output.mean() for output in outputs], dim=-1), attention

    def loss(self, examples: Sequence[Example], answers: Sequence[str]) -> Tensor:
        picked, targets = [], []
        for example, answer in zip(examples, answers, strict=True):
            is_right = [choice == answer for choice in example.choice_texts]
            order = torch.randperm(len(is_right)).tolist()
            right = [index for index in order if is_right[index]][:1]
            wrong = [index for index in order if not is_right[index]][:_WRONG_PER_RIGHT]
            picked.append(right + wrong)
            targets += [1.0] * len(right) + [0.0] * len(wrong)
        scores, _ = self(examples, picked)
        return functional.binary_cross_entropy_with_logits(
            scores, send(np.array(targets, np.float32), scores.device), reduction="sum"
        )

    def read(self, examples: Sequence[Example], count: int) -> list[Reading]:
        sizes = [len(example.choices) for example in examples]
        scores, attention = self(examples, [range(size) for size in sizes])
        readings = []
        for example, own_scores, own_attention in zip(
            examples, scores.cpu().split(sizes), attention.cpu().split(sizes), strict=True
        ):
            answers = dict(zip(example.choice_texts, own_scores.softmax(0).tolist(), strict=True))
            # Attention alone can rest anywhere, so the chosen answer's own words come first.
            chosen = int(own_scores.argmax())
            own_words = example.shared_with(example.choices[chosen])
            weights = own_attention[chosen, : example.length].numpy() + own_words
            by_sentence = example.by_sentence(weights / weights.sum())
            best = sorted(answers, key=lambda answer: -answers[answer])[:count]
            readings.append(
                Reading({answer: answers[answer] for answer in best}, by_sentence.tolist())
            )
        return readings
