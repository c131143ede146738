"""Padding examples into tensors, and grouping them by length so that little is padded."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from vqarc.core.hardware import send
from vqarc.readers.examples import Example, Lexicon, Passage

_BATCHES_PER_BUCKET = 20
_BLOCK, _POOL = 512, 20_000  # examples
# Kernels are prepared for each shape, so shapes are rounded up.
_CPU_LENGTH_STEP, _GPU_LENGTH_STEP, _DISTINCT_STEP = 4, 32, 16


@dataclass
class Padded:
    words: Tensor  # (batch, length), rows of `Distinct`
    flags: Tensor  # (batch, length, FLAGS)
    mask: Tensor  # (batch, length), True for real words


@dataclass
class Distinct:
    """The batch's different words. Each is embedded once, however often it occurs."""

    vector_ids: Tensor  # every word's pieces, end to end
    vector_offsets: Tensor  # (words,)
    characters: Tensor  # (words, WORD_CHARACTERS)


def stack(arrays: Sequence[np.ndarray], dtype: type, device: torch.device) -> Tensor:
    """One array for each text, filled with zeros to a common length."""
    step = _GPU_LENGTH_STEP if device.type == "cuda" else _CPU_LENGTH_STEP
    length = math.ceil(max(map(len, arrays)) / step) * step
    stacked: np.ndarray = np.zeros((len(arrays), length, *arrays[0].shape[1:]), dtype)
    for row, array in zip(stacked, arrays, strict=True):
        row[: len(array)] = array
    return send(stacked, device)


def pad(
    groups: Sequence[Sequence[Passage]], lexicon: Lexicon, device: torch.device
) -> tuple[Distinct, list[Padded]]:
    """Pad each group of passages (the contexts, the questions, ...) to its longest."""
    distinct = np.unique(np.concatenate([passage.words for group in groups for passage in group]))
    padded = [
        Padded(
            stack([distinct.searchsorted(passage.words) for passage in group], np.int64, device),
            stack([passage.flags for passage in group], np.float32, device),
            stack([np.ones(len(passage.words), bool) for passage in group], bool, device),
        )
        for group in groups
    ]
    distinct = np.pad(distinct, (0, -len(distinct) % _DISTINCT_STEP))
    pieces = [lexicon.vector_ids[word] for word in distinct.tolist()]
    vector_ids = np.array([piece for word in pieces for piece in word], np.int64)
    offsets = np.cumsum([0, *map(len, pieces[:-1])])
    arrays = (vector_ids, offsets, lexicon.characters[distinct])
    return Distinct(*(send(array, device) for array in arrays)), padded


def by_length(examples: Iterable[Example], batch_size: int) -> list[list[Example]]:
    ordered = sorted(examples, key=lambda example: example.length)
    return [ordered[start : start + batch_size] for start in range(0, len(ordered), batch_size)]


def shuffled_batches(
    examples: Sequence[Example], batch_size: int, seed: Sequence[int]
) -> Iterator[list[Example]]:
    """Random batches, each of examples of about one length.

    Examples are read from disk in blocks, and shuffled within a pool of random blocks.
    """
    chance = np.random.default_rng(seed)
    blocks = chance.permutation(math.ceil(len(examples) / _BLOCK))
    order = (blocks[:, None] * _BLOCK + np.arange(_BLOCK)).ravel()
    order = order[order < len(examples)]
    bucket = batch_size * _BATCHES_PER_BUCKET
    pool_size = math.ceil(_POOL / bucket) * bucket
    for first in range(0, len(order), pool_size):
        pool = [examples[index] for index in order[first : first + pool_size].tolist()]
        shuffled = [pool[index] for index in chance.permutation(len(pool))]
        batches = [
            batch
            for start in range(0, len(shuffled), bucket)
            for batch in by_length(shuffled[start : start + bucket], batch_size)
        ]
        yield from (batches[index] for index in chance.permutation(len(batches)))
