"""Many prompts about one picture, run through a language model as one tree of tokens.

Prompts that begin alike share those tokens, the picture's among them, so each is computed and
cached once. The tree goes through the model as a single sequence whose attention mask lets a
token see its ancestors only. Nothing is padded, and a finished branch costs nothing more.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import scaled_dot_product_attention

ROOT = -1


class TokenTree:
    def __init__(self, decoder: Any, embeddings: Tensor) -> None:
        """`embeddings` are the picture's; token `-1 - i` stands for row `i` of them."""
        from transformers import DynamicCache

        self._decoder = decoder
        self._embeddings = embeddings
        self._cache = DynamicCache()
        self._children: dict[tuple[int, int], int] = {}
        self._tokens: list[int] = []
        self._ancestry: list[list[int]] = []  # each node's path from the root, itself included
        self._computed = 0

    def extend(self, node: int, tokens: Iterable[int]) -> int:
        """Hang tokens below a node, and return the last of them."""
        for token in tokens:
            child = self._children.setdefault((node, token), len(self._tokens))
            if child == len(self._tokens):
                self._tokens.append(token)
                self._ancestry.append([*(self._ancestry[node] if node != ROOT else []), child])
            node = child
        return node

    def states(self, nodes: list[int]) -> Tensor:
        """Compute every new node, and return the last hidden states of those asked for."""
        first, device = self._computed, self._embeddings.device
        paths = self._ancestry[first:]
        visible = np.zeros((len(paths), len(self._tokens)), dtype=bool)
        for row, path in zip(visible, paths, strict=True):
            row[path] = True
        mask = torch.where(torch.from_numpy(visible), 0, -torch.inf).to(self._embeddings)

        tokens = torch.tensor(self._tokens[first:], device=device)
        inputs = self._decoder.get_input_embeddings()(tokens.clamp(min=0))
        inputs[tokens < 0] = self._embeddings[-1 - tokens[tokens < 0]]
        positions = torch.tensor([[len(path) - 1 for path in paths]], device=device)
        # By position, because the cache's keyword differs between releases of transformers.
        output = self._decoder(None, mask[None, None], positions, self._cache, inputs[None])
        self._computed = len(self._tokens)
        return output.last_hidden_state[0, [node - first for node in nodes]]


def grouped_attention(
    module: Any, query: Tensor, key: Tensor, value: Tensor, mask: Tensor, scaling: float, **_: Any
) -> tuple[Tensor, None]:
    """Attention for transformers that, unlike its own, does not copy the cache for each head."""
    output = scaled_dot_product_attention(query, key, value, mask, scale=scaling, enable_gqa=True)
    return output.transpose(1, 2), None
