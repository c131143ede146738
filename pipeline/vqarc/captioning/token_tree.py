"""Many prompts about each picture, run through a language model as one tree of tokens.

Prompts that begin alike share those tokens, the picture's among them, so each is computed and
cached once. A tree goes through the model as a single sequence whose attention mask lets a token
see its ancestors only, so a finished branch costs nothing more. Each picture is a row of the batch.
"""

import copy
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Self

import numpy as np
import torch
from torch import Tensor

from vqarc.io.parts import Run


@dataclass(eq=False)
class Node:
    row: int
    path: list[int] = field(default_factory=list)  # in the row's sequence, from the root to here
    children: dict[int, Node] = field(default_factory=dict)  # by token


class TokenTrees:
    def __init__(self, decoder: Run, cells: Tensor, cache: Tensor) -> None:
        """`decoder` runs a `Decoder`, and `cache` is an empty one of its own."""
        self._decoder, self._cells, self._cache = decoder, cells, cache
        self._start()

    def _start(self) -> None:
        self.roots = [
            Node(row, list(range(self._cache.shape[3]))) for row in range(len(self._cells))
        ]
        self._new: list[list[tuple[int, Node]]] = [[] for _ in self.roots]

    def fork(self) -> Self:
        """New trees that grow from the end of these, which must be one chain each."""
        trees = copy.copy(self)
        trees._start()
        return trees

    def extend(self, node: Node, tokens: Iterable[int]) -> Node:
        """Hang tokens below a node, and return the last of them."""
        new = self._new[node.row]
        for token in tokens:
            if token not in node.children:
                node.children[token] = Node(node.row, [*node.path, self._cache.shape[3] + len(new)])
                new.append((token, node.children[token]))
            node = node.children[token]
        return node

    def logits(self, nodes: list[Node]) -> Tensor:
        """Compute every new node, and return what may follow those asked for."""
        rows, first, count = len(self.roots), self._cache.shape[3], max(map(len, self._new))
        numbers = np.zeros((2, rows, count), np.int64)
        visible = np.zeros((rows, 1, count, first + count), bool)
        visible[..., 0] = True  # padding must see something
        for row, new in enumerate(self._new):
            for at, (token, node) in enumerate(new):
                numbers[:, row, at] = token, len(node.path) - 1
                visible[row, 0, at, node.path] = True
            new.clear()
        needed = np.flatnonzero(visible[..., :first].any((0, 1, 2)))  # not finished branches
        visible = np.concatenate([visible[..., needed], visible[..., first:]], axis=-1)
        logits, added = self._decoder(
            *torch.from_numpy(numbers),
            self._cells,
            torch.where(torch.from_numpy(visible), 0, -torch.inf),
            self._cache.index_select(3, torch.from_numpy(needed).to(self._cache.device)),
            torch.tensor([node.row * count + node.path[-1] - first for node in nodes]),
        )
        self._cache = torch.cat([self._cache.to(added), added], dim=3)
        return logits.float()
