"""Finding many phrases in many contexts at once, by walking a trie a level at a time."""

from collections.abc import Sequence
from itertools import count

import numpy as np

from vqarc.context.padding import Contexts
from vqarc.io.ragged import ranges
from vqarc.text.words import base_forms


class MentionFinder:
    """A mention has the phrase's base forms, in order and within one sentence."""

    def __init__(self, phrases: Sequence[str], rows: Sequence[int] | None = None) -> None:
        """With `rows`, each phrase is looked for in one context only."""
        self._by_row = rows is not None
        self._forms: dict[str, int] = {}
        edges: dict[tuple[int, int], int] = {}
        leaves = []
        for phrase, row in zip(phrases, rows or [0] * len(phrases), strict=True):
            node = -1 - row  # a root
            for form in base_forms(phrase):
                edge = (node, self._forms.setdefault(form, len(self._forms) + 1))
                node = edges.setdefault(edge, len(edges))
            leaves.append(node)
        keys = np.array([self._key(*edge) for edge in edges] + [np.iinfo(np.int64).max])
        self._children = keys.argsort()
        self._edges = keys[self._children]
        self._phrases = np.argsort(leaves, kind="stable")
        self._leaves = np.array(leaves, int)[self._phrases]

    def _key[Number: (int, np.ndarray)](self, node: Number, form: Number) -> Number:
        return node * (len(self._forms) + 1) + form

    def find(self, contexts: Contexts) -> np.ndarray:
        """The row, first position, last position and phrase of each mention: (4, mentions)."""
        rows, positions = contexts.corpus.form_ids[contexts.words].nonzero()
        words = contexts.words[rows, positions]
        known = np.zeros(len(contexts.corpus.forms), int)
        for word in np.flatnonzero(np.bincount(words)).tolist():
            known[word] = self._forms.get(contexts.corpus.forms[word], 0)
        forms = np.append(known[words], 0)
        sentences = np.append(contexts.sentences[rows, positions] * len(contexts.rows) + rows, -1)
        starts = np.flatnonzero(forms)
        nodes, found = -1 - rows[starts] * self._by_row, []
        for depth in count():
            keys = self._key(nodes, forms[starts + depth])
            edges = self._edges.searchsorted(keys)
            going = (self._edges[edges] == keys) & (sentences[starts + depth] == sentences[starts])
            starts, nodes = starts[going], self._children[edges[going]]
            first, end = (self._leaves.searchsorted(nodes, side) for side in ("left", "right"))
            ended, phrases = starts.repeat(end - first), self._phrases[ranges(first, end - first)]
            found.append([rows[ended], positions[ended], positions[ended + depth], phrases])
            if not len(starts):
                break
        return np.concatenate(found, axis=1)
