"""Padding examples into tensors, and grouping them by length so that little is padded."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from vqarc.readers.examples import FLAGS, Example, Lexicon, Passage

_BATCHES_PER_BUCKET = 20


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


def pad(
    groups: Sequence[Sequence[Passage]], lexicon: Lexicon, device: torch.device
) -> tuple[Distinct, list[Padded]]:
    """Pad each group of passages (the contexts, the questions, ...) to its longest."""

    def tensor(array: np.ndarray) -> Tensor:
        return torch.from_numpy(array).to(device, non_blocking=True)

    distinct = np.unique(np.concatenate([passage.words for group in groups for passage in group]))
    padded = []
    for group in groups:
        lengths = np.array([len(passage.words) for passage in group])
        mask = np.arange(lengths.max()) < lengths[:, None]
        words = np.zeros(mask.shape, np.int64)
        words[mask] = distinct.searchsorted(np.concatenate([passage.words for passage in group]))
        flags = np.zeros((*mask.shape, len(FLAGS)), np.float32)
        flags[mask] = np.concatenate([passage.flags for passage in group])
        padded.append(Padded(tensor(words), tensor(flags), tensor(mask)))

    pieces = [lexicon.vector_ids[word] for word in distinct]
    vector_ids = np.array([piece for word in pieces for piece in word], np.int64)
    offsets = np.cumsum([0, *map(len, pieces[:-1])])
    return Distinct(
        tensor(vector_ids), tensor(offsets), tensor(lexicon.characters[distinct])
    ), padded


def by_length(examples: Sequence[Example], batch_size: int) -> list[list[Example]]:
    ordered = sorted(examples, key=lambda example: example.length)
    return [ordered[start : start + batch_size] for start in range(0, len(ordered), batch_size)]


def shuffled_batches(
    examples: Sequence[Example], batch_size: int, seed: Sequence[int]
) -> list[list[Example]]:
    """Random batches, each of examples of about one length."""
    chance = np.random.default_rng(seed)
    shuffled = [examples[index] for index in chance.permutation(len(examples))]
    bucket = batch_size * _BATCHES_PER_BUCKET
    batches = [
        batch
        for start in range(0, len(shuffled), bucket)
        for batch in by_length(shuffled[start : start + bucket], batch_size)
    ]
    return [batches[index] for index in chance.permutation(len(batches))]
