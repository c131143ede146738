"""QANet (Yu et al., 2018) up to the model encoder's outputs. The heads are in files of their own.

- Word vectors are frozen and not saved with the weights.
- The highway layers come before the projection to the model's width.
- Context and question share the embedding encoder; the model encoder's three passes share weights.
- Each pass's output is layer-normalised for the heads, which lets short runs use a high rate.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from vqarc.core.params import ReaderParams
from vqarc.readers.batches import Distinct, pad
from vqarc.readers.encoder import Encoder
from vqarc.readers.examples import FLAGS, Example, Passage
from vqarc.text.tokenize import CHARACTERS

MASKED = -1e4  # no chance after a softmax, yet finite in half precision


@dataclass(frozen=True)
class Size:
    width: int
    heads: int
    character_width: int
    character_filters: int
    embedding_convolutions: int
    model_blocks: int


SIZES = {"small": Size(64, 2, 16, 32, 2, 1), "paper": Size(128, 8, 64, 200, 4, 7)}


@dataclass
class Encoded:
    states: Tensor  # (batch, length, width)
    mask: Tensor  # (batch, length)

    def __getitem__(self, rows: Tensor) -> "Encoded":
        return Encoded(self.states[rows], self.mask[rows])

    def mean(self) -> Tensor:
        return (self.states * self.mask[..., None]).sum(1) / self.mask.sum(1, keepdim=True)


class WordEmbedding(nn.Module):
    vectors: Tensor

    def __init__(self, vectors: np.ndarray, size: Size, dropout: float) -> None:
        super().__init__()
        self.register_buffer("vectors", torch.from_numpy(vectors), persistent=False)
        self.characters = nn.Embedding(CHARACTERS, size.character_width, padding_idx=0)
        self.spelling = nn.Conv1d(size.character_width, size.character_filters, 5)
        joined = vectors.shape[1] + size.character_filters
        self.highways = nn.ModuleList(nn.Linear(joined, 2 * joined) for _ in range(2))
        self.projection = nn.Linear(joined, size.width)
        self.dropout = nn.Dropout(dropout)

    def forward(self, words: Distinct) -> Tensor:
        meaning = functional.embedding_bag(words.vector_ids, self.vectors, words.vector_offsets)
        spelling = self.spelling(self.characters(words.characters).mT).amax(-1).relu()
        x = self.dropout(torch.cat([meaning, spelling], dim=-1))
        for highway in self.highways:
            gate, change = highway(x).chunk(2, dim=-1)
            x = x + (gate - 1).sigmoid() * (change.relu() - x)
        return self.projection(x)  # (words, width)


class ContextQueryAttention(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.weights = nn.Parameter(torch.randn(3, width) / width)

    def forward(self, context: Encoded, query: Encoded) -> tuple[Tensor, Tensor]:
        """`[c, a, c*a, c*b]`, and how much the query attends to each context word."""
        c, q = context.states, query.states
        for_context, for_query, for_both = self.weights
        # S[i, j] = w . [c_i, q_j, c_i * q_j], without building the joined vectors
        similarity = (c * for_both + for_query) @ q.mT + (c @ for_context)[..., None]
        rows = similarity.masked_fill(~query.mask[:, None], MASKED).softmax(2)
        columns = similarity.masked_fill(~context.mask[..., None], MASKED).softmax(1)
        a, b = rows @ q, rows @ (columns.mT @ c)
        attention = Encoded(columns.mT.detach(), query.mask).mean()
        return torch.cat([c, a, c * a, c * b], dim=-1), attention


class QANet(nn.Module):
    def __init__(self, params: ReaderParams, vectors: np.ndarray) -> None:
        super().__init__()
        size = SIZES[params.size]
        width, dropout = size.width, params.dropout
        self.width = width
        self.embedding = WordEmbedding(vectors, size, dropout)
        self.flags = nn.Linear(len(FLAGS) if params.word_match else 1, width, bias=False)
        nn.init.normal_(self.flags.weight, std=0.7)
        self.embedding_encoder = Encoder(
            1, size.embedding_convolutions, 7, width, size.heads, dropout
        )
        self.embedding_norm = nn.LayerNorm(width)
        self.attention = ContextQueryAttention(width)
        self.resize = nn.Linear(4 * width, width)
        self.model_encoder = Encoder(size.model_blocks, 2, 5, width, size.heads, dropout)
        self.model_norm = nn.LayerNorm(width)
        self.dropout = nn.Dropout(dropout)

    def encode(self, examples: Sequence[Example], *more: Sequence[Passage]) -> list[Encoded]:
        """The examples' contexts, their questions, and each further group of passages."""
        groups = [[e.context for e in examples], [e.question for e in examples], *more]
        distinct, padded = pad(groups, examples[0].lexicon, self.resize.weight.device)
        embedded = self.embedding(distinct)
        encoded = []
        for group in padded:
            flags = self.flags(group.flags[..., : self.flags.in_features])
            x = self.dropout(functional.embedding(group.words, embedded)) + flags
            encoded.append(
                Encoded(self.embedding_norm(self.embedding_encoder(x, group.mask)), group.mask)
            )
        return encoded

    def model(self, context: Encoded, query: Encoded, passes: int) -> tuple[list[Encoded], Tensor]:
        """M0, M1, ..., and the attention on each context word."""
        joined, attention = self.attention(context, query)
        x = self.dropout(self.resize(joined))
        outputs = []
        for _ in range(passes):
            x = self.model_encoder(x, context.mask)
            outputs.append(Encoded(self.model_norm(x), context.mask))
        return outputs, attention
