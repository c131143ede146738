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

from vqarc.readers.batches import Distinct, pad, stack
from vqarc.readers.encoder import Encoder
from vqarc.readers.examples import CLUES, FLAGS, Example, Passage
from vqarc.readers.layers import Dropout, Linear
from vqarc.readers.reader import Setup
from vqarc.readers.transformer import TransformerEmbedding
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

    def __getitem__(self, rows: Tensor) -> Encoded:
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
        self.highways = nn.ModuleList(Linear(joined, 2 * joined) for _ in range(2))
        self.projection = Linear(joined, size.width)
        self.dropout = Dropout(dropout)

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
    def __init__(self, setup: Setup) -> None:
        super().__init__()
        params, size = setup.params, SIZES[setup.params.size]
        width, dropout, heads = size.width, params.dropout, params.attention_heads or size.heads
        self.width = width
        self.embedding = (
            TransformerEmbedding(setup.vector_model, width)
            if params.transformer
            else WordEmbedding(setup.vectors, size, dropout)
        )
        self.clues = nn.Linear(len(CLUES), width, bias=False) if params.clues else None
        if self.clues:
            nn.init.normal_(self.clues.weight, std=0.7)
        self.flags = nn.Linear(len(FLAGS) if params.word_match else 1, width, bias=False)
        nn.init.normal_(self.flags.weight, std=0.7)
        self.embedding_encoder = Encoder(1, size.embedding_convolutions, 7, width, heads, dropout)
        self.embedding_norm = nn.LayerNorm(width)
        self.attention = ContextQueryAttention(width)
        self.resize = Linear(4 * width, width)
        self.model_encoder = Encoder(size.model_blocks, 2, 5, width, heads, dropout)
        self.model_norm = nn.LayerNorm(width)
        self.dropout = Dropout(dropout)

    @property
    def device(self) -> torch.device:
        return self.resize.weight.device

    def encode(
        self, examples: Sequence[Example], choices: Sequence[Sequence[Passage]] = ()
    ) -> list[Encoded]:
        """The examples' contexts, their questions and, if given, all their choices in one group."""
        groups = [[e.context for e in examples], [e.question for e in examples]]
        groups += [[choice for own in choices for choice in own]] if choices else []
        distinct, padded = pad(groups, examples[0].lexicon, self.device)
        if isinstance(self.embedding, TransformerEmbedding):
            embedded = self.embedding(examples, choices)
        else:
            table = self.embedding(distinct)
            embedded = [functional.embedding(group.words, table) for group in padded]
        inputs = [
            self.dropout(words) + self.flags(group.flags[..., : self.flags.in_features])
            for words, group in zip(embedded, padded, strict=True)
        ]
        if self.clues:
            clues = stack([example.clues for example in examples], np.float32, self.device)
            inputs[0] = inputs[0] + self.clues(clues)
        return [
            Encoded(self.embedding_norm(self.embedding_encoder(x, group.mask)), group.mask)
            for x, group in zip(inputs, padded, strict=True)
        ]

    def model(self, context: Encoded, query: Encoded, passes: int) -> tuple[list[Encoded], Tensor]:
        """M0, M1, ..., and the attention on each context word."""
        joined, attention = self.attention(context, query)
        x = self.dropout(self.resize(joined))
        outputs = []
        for _ in range(passes):
            x = self.model_encoder(x, context.mask)
            outputs.append(Encoded(self.model_norm(x), context.mask))
        return outputs, attention
