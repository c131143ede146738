"""QANet (Yu et al., 2018) up to the model encoder's outputs. The heads are in files of their own.

- Word vectors are frozen and not saved with the weights.
- The highway layers come before the projection to the model's width.
- Context and question share the embedding encoder; the model encoder's three passes share weights.
- Each pass's output is layer-normalised for the heads, which lets short runs use a high rate.
"""

from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from vqarc.hardware.layers import Dropout, Linear
from vqarc.models.encoder import Encoder
from vqarc.records.batch import FLAGS, MATCH_FEATURES, Batch, Text, Words

MASKED = -1e4  # no chance after a softmax, yet finite in half precision
_CHARACTERS = 256


@dataclass(frozen=True)
class QANetConfig:
    width: int
    heads: int
    character_width: int
    character_filters: int
    embedding_convolutions: int
    model_blocks: int
    dropout: float = 0.1
    word_match: bool = False  # whether it sees all FLAGS, or only where sentences open
    match_features: bool = False


SIZES = {"small": QANetConfig(64, 2, 16, 32, 2, 1), "paper": QANetConfig(128, 8, 64, 200, 4, 7)}


class Encoded(NamedTuple):
    states: Tensor  # (batch, length, width)
    mask: Tensor  # (batch, length)

    def mean(self) -> Tensor:
        return (self.states * self.mask[..., None]).sum(1) / self.mask.sum(1, keepdim=True)


class WordEmbedding(nn.Module):
    """A word's vector joined with a convolution over its characters, then two highway layers."""

    vectors: Tensor

    def __init__(self, vectors: Tensor, config: QANetConfig) -> None:
        super().__init__()
        self.register_buffer("vectors", vectors, persistent=False)
        self.characters = nn.Embedding(_CHARACTERS, config.character_width, padding_idx=0)
        self.spelling = nn.Conv1d(config.character_width, config.character_filters, 5)
        joined = vectors.shape[1] + config.character_filters
        self.highways = nn.ModuleList(Linear(joined, 2 * joined) for _ in range(2))
        self.projection = Linear(joined, config.width)
        self.dropout = Dropout(config.dropout)

    def frozen(self, words: Words) -> Tensor:
        return functional.embedding_bag(words.vector_ids, self.vectors, words.vector_offsets)

    def forward(self, words: Words) -> Tensor:
        spelling = self.spelling(self.characters(words.characters).mT).amax(-1).relu()
        x = self.dropout(torch.cat([self.frozen(words), spelling], dim=-1))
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
        rows = similarity.masked_fill(~query.mask[:, None], MASKED).softmax(2)  # R
        columns = similarity.masked_fill(~context.mask[..., None], MASKED).softmax(1)  # K
        a, b = rows @ q, rows @ (columns.mT @ c)  # (batch, length, width)
        attention = Encoded(columns.mT.detach(), query.mask).mean()  # (batch, length)
        return torch.cat([c, a, c * a, c * b], dim=-1), attention


class QANet(nn.Module):
    def __init__(self, embedding: nn.Module, config: QANetConfig) -> None:
        """`embedding` gives a row for each entry of a batch's vocabulary."""
        super().__init__()
        self.width, heads, dropout = config.width, config.heads, config.dropout
        width, self.embedding = self.width, embedding
        self.clues = _marks(len(MATCH_FEATURES), width) if config.match_features else None
        self.flags = _marks(len(FLAGS) if config.word_match else 1, width)
        self.embedding_encoder = Encoder(1, config.embedding_convolutions, 7, width, heads, dropout)
        self.embedding_norm = nn.LayerNorm(width)
        self.attention = ContextQueryAttention(width)
        self.resize = Linear(4 * width, width)
        self.model_encoder = Encoder(config.model_blocks, 2, 5, width, heads, dropout)
        self.model_norm = nn.LayerNorm(width)
        self.dropout = Dropout(dropout)

    def encode(self, batch: Batch, with_choices: bool = True) -> list[Encoded]:
        """The context, the question and any choices, each through the embedding encoder."""
        table = self.embedding(batch.vocabulary)

        def encode(text: Text, match_features: Tensor | None = None) -> Encoded:
            flags = text.flags[..., : self.flags.in_features].float()
            x = self.dropout(functional.embedding(text.words, table)) + self.flags(flags)
            if self.clues and match_features is not None:
                x = x + self.clues(match_features)
            return Encoded(self.embedding_norm(self.embedding_encoder(x, text.mask)), text.mask)

        queries = filter(None, [batch.question, batch.choices if with_choices else None])
        return [encode(batch.context, batch.match_features), *map(encode, queries)]

    def model(self, context: Encoded, query: Encoded, passes: int) -> tuple[list[Encoded], Tensor]:
        """M0, M1, ..., and the attention on each context word."""
        joined, attention = self.attention(context, query)
        x = self.dropout(self.resize(joined))
        outputs = []
        for _ in range(passes):
            x = self.model_encoder(x, context.mask)
            outputs.append(Encoded(self.model_norm(x), context.mask))
        return outputs, attention.float()


def _marks(features: int, width: int) -> nn.Linear:
    """They start as strong as a word's embedding, so that they count from the first step."""
    layer = nn.Linear(features, width, bias=False)
    nn.init.normal_(layer.weight, std=0.7)
    return layer
