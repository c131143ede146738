"""A batch's contexts side by side, as arrays of (batch, length)."""

import math
from collections.abc import Sequence

import numpy as np

from vqarc.context.examples import Example
from vqarc.hardware.devices import on_gpu
from vqarc.io.ragged import ranges


# Kernels are prepared for each shape, so shapes are rounded up.
def padded_length(length: int) -> int:
    step = 32 if on_gpu() else 4
    return math.ceil(max(length, 1) / step) * step


def padded_count(count: int) -> int:
    return 1 << max(count, 512).bit_length() if on_gpu() else count + 16 - count % 16


def mask_of(lengths: np.ndarray) -> np.ndarray:
    return np.arange(padded_length(lengths.max(initial=0))) < lengths[:, None]


def spread(values: np.ndarray, mask: np.ndarray, fill: float = 0) -> np.ndarray:
    """Values that lie end to end, put where the mask is true."""
    padded = np.full((*mask.shape, *values.shape[1:]), fill, values.dtype)
    padded[mask] = values
    return padded


class Contexts:
    def __init__(self, examples: Sequence[Example]) -> None:
        self.examples = examples
        self.corpus = corpus = examples[0].corpus
        self.rows, starts, self._counts, lengths = np.array(
            [(e.row, e.span.start, len(e.span), e.length) for e in examples]
        ).T
        self._places = ranges(starts, self._counts)
        texts = corpus.sentences.values[self._places]
        self._sentence_lengths = corpus.words.lengths[texts]
        self.mask = mask_of(lengths)
        self._in_sentence = self.mask & (np.arange(self.mask.shape[1]) > 0)  # not the null word
        self._tokens = corpus.words.places(texts)
        self.words = self.of_tokens(corpus.words.values)
        numbers = self._places - np.repeat(starts, self._counts)
        self.sentences = spread(numbers.repeat(self._sentence_lengths), self._in_sentence, -1)

    def of_tokens(self, values: np.ndarray) -> np.ndarray:
        """For each word, its item of a column of the corpus's texts."""
        return spread(values[self._tokens], self._in_sentence)

    def of_sentences(self, values: np.ndarray, fill: float) -> np.ndarray:
        """For each word, its sentence's item of a column of the corpus's contexts."""
        return spread(values[self._places].repeat(self._sentence_lengths), self._in_sentence, fill)

    def quote(self, rows: np.ndarray, firsts: np.ndarray, lasts: np.ndarray) -> list[str]:
        """The original text between pairs of positions, each pair within one sentence."""
        texts = self.of_sentences(self.corpus.sentences.values, 0)[rows, firsts].tolist()
        starts = self.of_tokens(self.corpus.starts.values)[rows, firsts].tolist()
        ends = self.of_tokens(self.corpus.ends.values)[rows, lasts].tolist()
        return [self.corpus.text(t)[a:b] for t, a, b in zip(texts, starts, ends, strict=True)]

    def by_sentence(self, weights: np.ndarray) -> list[list[float]]:
        """Weights of words, as each sentence's share of its context's."""
        owners = np.arange(len(self._places)).repeat(self._sentence_lengths)
        totals = np.bincount(owners, weights[self._in_sentence], len(self._places))
        wholes = (weights * self._in_sentence).sum(1).clip(1e-30).repeat(self._counts)
        shares, ends = (totals / wholes).tolist(), self._counts.cumsum().tolist()
        return [shares[start:end] for start, end in zip([0, *ends], ends, strict=False)]
