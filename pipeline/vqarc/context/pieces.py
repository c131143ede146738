"""Each example as one sequence of word pieces, for a transformer.

The question comes first, then the context, then the choices, which all start at one position. A
part that is longer than its share of the model's positions is cut into segments that do so too.
"""

import numpy as np
import torch

from vqarc.context.padding import mask_of, spread
from vqarc.io.ragged import Ragged
from vqarc.records.batch import QUESTION_PART, Pieces

_OPENING, _SEPARATOR = 101, 102  # [CLS] and [SEP] in BERT's vocabulary
_MOST_PIECES = 4  # of one word


def lay_out(
    vector_ids: Ragged,
    groups: list[tuple[np.ndarray, np.ndarray]],
    owners: np.ndarray | None,
    limit: int,
) -> tuple[Pieces, list[np.ndarray]]:
    """The sequences, and where each word's first piece lies in them, read end to end.

    `groups` are the words and masks of the contexts, the questions and any choices.
    """
    beginnings = [np.zeros(words.shape, np.int64) for words, _ in groups]
    sequences: list[list[tuple[int, int, int, int]]] = []
    for row in range(len(groups[0][0])):
        choices = [] if owners is None else np.flatnonzero(owners == row).tolist()
        places = [(1, row), (0, row), *((2, choice) for choice in choices)]
        passages = [
            [
                vector_ids[word][:_MOST_PIECES].tolist() or [_SEPARATOR]
                for word in groups[group][0][at, groups[group][1][at]].tolist()
            ]
            for group, at in places
        ]
        lengths = [sum(map(len, words)) + 1 for words in passages]  # with [CLS] or [SEP]
        asked, answered = (min(n, limit // 3) for n in (lengths[0], max(lengths[2:], default=0)))
        read = min(lengths[1], limit - asked - answered)
        spans = [(0, asked), (asked, read), *[(asked + read, answered)] * len(choices)]
        sequences.append([])
        sequence = sequences[-1]
        parts = zip(places, passages, spans, strict=True)
        for part, ((group, at), words, (first, room)) in enumerate(parts, QUESTION_PART):
            flat = [piece for word in words for piece in word]
            # The context's null word is the separator that closes the question.
            flat = [_OPENING, *flat] if part == QUESTION_PART else [*flat, _SEPARATOR]
            starts = [len(sequence) + (part == QUESTION_PART), *map(len, words[:-1])]
            beginnings[group][at, : len(words)] = np.cumsum(starts)
            sequence += [(piece, first + i % room, part, i // room) for i, piece in enumerate(flat)]
    table = spread(np.concatenate(sequences), mask_of(np.array(list(map(len, sequences)))))
    rows = np.arange(len(table))
    for starts_of_group, own in zip(beginnings, (rows, rows, owners), strict=False):
        starts_of_group += np.asarray(own)[:, None] * table.shape[1]
    return Pieces(*torch.from_numpy(table).unbind(2)), beginnings
