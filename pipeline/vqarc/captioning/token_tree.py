"""Many prompts about each picture, run through a language model as one tree of tokens.

Prompts that begin alike share those tokens, the picture's among them, so each is computed and
cached once. A tree goes through the model as a single sequence whose attention mask lets a token
see its ancestors only, so a finished branch costs nothing more. Each picture is a row of the batch.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import scaled_dot_product_attention


@dataclass(eq=False)
class Node:
    row: int
    path: list[int] = field(default_factory=list)  # in the row's sequence, from the root to here
    children: dict[int, Node] = field(default_factory=dict)  # by token


class TokenTrees:
    def __init__(self, decoder: Any, pictures: Tensor) -> None:
        """`pictures` is (rows, cells, width); the token `-1 - i` stands for cell `i`."""
        from transformers import DynamicCache

        self._decoder, self._pictures, self._cache = decoder, pictures, DynamicCache()
        self.roots = [Node(row) for row in range(len(pictures))]
        self._new: list[list[tuple[int, Node]]] = [[] for _ in self.roots]
        self._computed = 0

    def extend(self, node: Node, tokens: Iterable[int]) -> Node:
        """Hang tokens below a node, and return the last of them."""
        new = self._new[node.row]
        for token in tokens:
            if token not in node.children:
                node.children[token] = Node(node.row, [*node.path, self._computed + len(new)])
                new.append((token, node.children[token]))
            node = node.children[token]
        return node

    def states(self, nodes: list[Node]) -> Tensor:
        """Compute every new node, and return the last hidden states of those asked for."""
        first, count, pictures = self._computed, max(map(len, self._new)), self._pictures
        numbers = np.zeros((2, len(pictures), count), np.int64)
        visible = np.zeros((len(pictures), 1, count, first + count), bool)
        visible[..., 0] = True  # padding must see something
        for row, new in enumerate(self._new):
            for at, (token, node) in enumerate(new):
                numbers[:, row, at] = token, len(node.path) - 1
                visible[row, 0, at, node.path] = True
            new.clear()
        tokens, positions = torch.from_numpy(numbers).to(pictures.device)
        mask = torch.where(torch.from_numpy(visible).to(pictures.device), 0, -torch.inf).to(
            pictures
        )
        cells = pictures.take_along_dim((-1 - tokens).clamp(min=0)[..., None], dim=1)
        words = self._decoder.get_input_embeddings()(tokens.clamp(min=0))
        inputs = torch.where(tokens[..., None] < 0, cells, words)
        # By position, because the cache's keyword differs between releases of transformers.
        states = self._decoder(None, mask, positions, self._cache, inputs).last_hidden_state
        self._computed += count
        return states[[node.row for node in nodes], [node.path[-1] - first for node in nodes]]


def grouped_attention(
    module: Any, query: Tensor, key: Tensor, value: Tensor, mask: Tensor, scaling: float, **_: Any
) -> tuple[Tensor, None]:
    """Attention for transformers that, unlike its own, does not copy the cache for each head."""
    output = scaled_dot_product_attention(query, key, value, mask, scale=scaling, enable_gqa=True)
    return output.transpose(1, 2), None
