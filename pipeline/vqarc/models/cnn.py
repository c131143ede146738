"""The CNN of Ma, Lu and Li (2016). It reads the question and the picture, and no paragraph."""

from itertools import pairwise
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from vqarc.hardware.layers import Dropout, Linear
from vqarc.models.heads import class_loss
from vqarc.records.batch import CnnBatch

QUESTION_WORDS = 38
_WORD_WIDTH = 50
_FEATURE_MAPS = (300, 400, 400)
_JOINT_WIDTH = 400
_SEGMENTS = 3  # what three rounds of convolution and pooling leave of 38 words
_FEATURE_LENGTH = 16  # on validation, the picture was ignored at 1, and 64 was no better


class CnnModel(nn.Module):
    def __init__(
        self,
        words: int,
        image_width: int,
        classes: int,
        fusion: str,
        dropout: float,
        image_model: nn.Module | None,
    ) -> None:
        super().__init__()
        self.fusion = fusion
        self.words = nn.Embedding(words, _WORD_WIDTH, padding_idx=0)
        widths = (_WORD_WIDTH, *_FEATURE_MAPS)
        self.convolutions: Any = nn.ModuleList(Linear(3 * a, b) for a, b in pairwise(widths))
        self.image_model: Any = image_model and nn.ModuleDict({"network": image_model})
        self.image = Linear(image_width, _JOINT_WIDTH)
        self.multimodal = Linear(3 * _JOINT_WIDTH, _JOINT_WIDTH)
        pieces = {"convolution": 1, "concatenation": _SEGMENTS + 1, "no-image": _SEGMENTS}
        self.classes = nn.Linear(pieces[fusion] * _JOINT_WIDTH, classes)
        self.dropout = Dropout(dropout)
        for layer in (*self.convolutions, self.multimodal):
            nn.init.kaiming_uniform_(layer.weight)

    def forward(self, batch: CnnBatch) -> Tensor:
        """(batch, classes)"""
        x = self.words(batch.question)
        for convolution in self.convolutions:  # the sentence CNN, to (batch, segments, 400)
            x = convolution(torch.cat([x[:, :-2], x[:, 1:-1], x[:, 2:]], dim=-1)).relu()
            x = torch.maximum(x[:, 0::2], x[:, 1::2])
        if self.fusion == "no-image":
            joint = x.flatten(1)
        elif self.fusion == "concatenation":
            joint = torch.cat([x, self._image_cnn(batch.image)], dim=1).flatten(1)
        else:  # the multimodal convolution: the picture between each two neighbouring segments
            image = self._image_cnn(batch.image).expand(-1, _SEGMENTS - 1, -1)
            joint = self.multimodal(torch.cat([x[:, :-1], image, x[:, 1:]], dim=-1)).relu().amax(1)
        return self.classes(self.dropout(joint)).float()

    def _image_cnn(self, image: Tensor) -> Tensor:
        """(batch, 1, 400)"""
        features = self.image_model["network"](image) if self.image_model else image.float()
        scaled = _FEATURE_LENGTH * functional.normalize(features)
        return self.image(self.dropout(scaled)).relu()[:, None]

    def loss(self, batch: CnnBatch) -> Tensor:
        return class_loss(self(batch), batch.targets)
