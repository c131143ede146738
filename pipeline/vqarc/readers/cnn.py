"""The CNN of Ma, Lu and Li (2016). It reads the question and the picture, and no paragraph."""

from collections.abc import Sequence
from itertools import pairwise
from typing import cast

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from vqarc.core.hardware import send
from vqarc.describe.features import Pictures
from vqarc.readers.classes import ClassLoss
from vqarc.readers.examples import Example
from vqarc.readers.layers import Dropout, Linear
from vqarc.readers.reader import Borrowed, Reader, Reading, Setup
from vqarc.readers.skip_gram import skip_gram

_QUESTION_WORDS = 38
_WORD_WIDTH = 50
_FEATURE_MAPS = (300, 400, 400)
_JOINT_WIDTH = 400
_SEGMENTS = 3  # what three rounds of convolution and pooling leave of 38 words
_MOST_SKIP_GRAM_QUESTIONS = 100_000
_FEATURE_LENGTH = 16  # on validation, the picture was ignored at 1, and 64 was no better


class _ImageModel(Borrowed):
    def __init__(self, pictures: Pictures) -> None:
        super().__init__()
        self._pictures, self.network = pictures, pictures.new_network()

    def fetch_weights(self) -> None:
        self._pictures.fetch_weights(self.network)


class CnnReader(Reader):
    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        params = setup.params
        self.words = nn.Embedding(len(setup.vectors) + 1, _WORD_WIDTH, padding_idx=0)
        widths = (_WORD_WIDTH, *_FEATURE_MAPS)
        self.convolutions = nn.ModuleList(Linear(3 * a, b) for a, b in pairwise(widths))
        self.image_model = _ImageModel(setup.pictures) if params.tune_image_model else None
        self.image = Linear(setup.pictures.about["width"], _JOINT_WIDTH)
        self.multimodal = Linear(3 * _JOINT_WIDTH, _JOINT_WIDTH)
        pieces = {"convolution": 1, "concatenation": _SEGMENTS + 1, "no-image": _SEGMENTS}
        self.classes = nn.Linear(pieces[params.fusion] * _JOINT_WIDTH, len(setup.answers))
        self.dropout = Dropout(params.dropout)
        for layer in (*self.convolutions, self.multimodal):
            nn.init.kaiming_uniform_(cast(Tensor, layer.weight))
        self._class_loss = ClassLoss(setup)

    def prepare(self, training: Sequence[Example]) -> None:
        super().prepare(training)
        questions = [_word_rows(example) for example in training[:_MOST_SKIP_GRAM_QUESTIONS]]
        self.words.weight.data = skip_gram(questions, self.words.num_embeddings, _WORD_WIDTH)

    def forward(self, examples: Sequence[Example]) -> Tensor:
        rows = np.zeros((len(examples), _QUESTION_WORDS), np.int64)
        for row, words in zip(rows, map(_word_rows, examples), strict=True):
            row[: len(words)] = words
        x = self.words(send(rows, self.words.weight.device))
        for convolution in self.convolutions:
            x = convolution(torch.cat([x[:, :-2], x[:, 1:-1], x[:, 2:]], dim=-1)).relu()
            x = torch.maximum(x[:, 0::2], x[:, 1::2])
        if self.setup.params.fusion == "no-image":
            joint = x.flatten(1)
        elif self.setup.params.fusion == "concatenation":
            joint = torch.cat([x, self._see(examples)], dim=1).flatten(1)
        else:  # the picture between each two neighbouring segments of the question
            image = self._see(examples).expand(-1, _SEGMENTS - 1, -1)
            joint = self.multimodal(torch.cat([x[:, :-1], image, x[:, 1:]], dim=-1)).relu().amax(1)
        return self.classes(self.dropout(joint)).float()

    def _see(self, examples: Sequence[Example]) -> Tensor:
        """(batch, 1, joint width)"""
        pictures, device = self.setup.pictures, self.words.weight.device
        if self.image_model:
            pixels = np.stack([pictures.pixels(example.image) for example in examples])
            features = self.image_model.network(send(pixels, device))
        else:
            stored = np.stack([pictures.features(example.image) for example in examples])
            features = send(stored, device).float()
        scaled = _FEATURE_LENGTH * functional.normalize(features)
        return self.image(self.dropout(scaled)).relu()[:, None]

    def loss(self, examples: Sequence[Example], answers: Sequence[str]) -> Tensor:
        scores = self(examples)
        return self._class_loss(scores, answers)

    def read(self, examples: Sequence[Example], count: int) -> list[Reading]:
        chances, classes = self(examples).softmax(1).topk(min(count, len(self.setup.answers)))
        return [
            Reading({self.setup.answers[index]: chance for index, chance in zip(*row, strict=True)})
            for row in zip(classes.tolist(), chances.tolist(), strict=True)
        ]


def _word_rows(example: Example) -> list[int]:
    """Each word by its first piece in the frozen vocabulary; 0 pads."""
    pieces = [example.lexicon.vector_ids[word] for word in example.question.words.tolist()]
    return [word[0] + 1 for word in pieces if word][:_QUESTION_WORDS]
