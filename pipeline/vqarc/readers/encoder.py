"""QANet's encoder: convolutions, self-attention and a feed-forward layer, each `x + f(norm(x))`.

Tensors are (batch, length, width) throughout, which is channels-last for the convolutions, so
nothing is transposed in memory. Padding is zeroed before each convolution and masked in
attention, so a result never depends on what else is in the batch.
"""

import math
from functools import lru_cache

import torch
from torch import Tensor, nn
from torch.nn import functional

_DEEPEST_LAYER_DROP = 0.1  # stochastic depth


@lru_cache(maxsize=8)
@torch.inference_mode(False)  # a table made while predicting is also used in training
def _position_table(length: int, width: int, device: torch.device) -> Tensor:
    rates = torch.exp(-math.log(10_000) * torch.arange(width // 2) / (width // 2 - 1))
    angles = torch.arange(length)[:, None] * rates
    return torch.cat([angles.sin(), angles.cos()], dim=1).to(device)


def position_encoding(x: Tensor) -> Tensor:
    """Fixed sinusoids, not parameters."""
    _, length, width = x.shape
    return _position_table(1 << (length | 255).bit_length(), width, x.device)[:length]


class SeparableConvolution(nn.Module):
    def __init__(self, width: int, kernel: int) -> None:
        super().__init__()
        self.depthwise = nn.Conv2d(
            width, width, (1, kernel), padding=(0, kernel // 2), groups=width, bias=False
        )
        self.pointwise = nn.Linear(width, width)

    def forward(self, x: Tensor, mask: Tensor) -> Tensor:
        image = (x * mask[..., None]).unsqueeze(1).permute(0, 3, 1, 2)  # (batch, width, 1, length)
        return self.pointwise(self.depthwise(image).permute(0, 2, 3, 1).squeeze(1)).relu()


class SelfAttention(nn.Module):
    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.query_key_value = nn.Linear(width, 3 * width)
        self.output = nn.Linear(width, width)

    def forward(self, x: Tensor, mask: Tensor) -> Tensor:
        split = self.query_key_value(x).unflatten(-1, (3, self.heads, -1))
        query, key, value = split.permute(2, 0, 3, 1, 4)  # each (batch, heads, length, head width)
        mixed = functional.scaled_dot_product_attention(query, key, value, mask[:, None, None])
        return self.output(mixed.transpose(1, 2).flatten(2))


class FeedForward(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.hidden = nn.Linear(width, width)
        self.output = nn.Linear(width, width)

    def forward(self, x: Tensor, mask: Tensor) -> Tensor:
        return self.output(self.hidden(x).relu())


class Encoder(nn.Module):
    def __init__(
        self, blocks: int, convolutions: int, kernel: int, width: int, heads: int, dropout: float
    ) -> None:
        super().__init__()
        self.dropout = dropout
        self.block_layers = convolutions + 2
        self.layers = nn.ModuleList()
        for _ in range(blocks):
            self.layers.extend(SeparableConvolution(width, kernel) for _ in range(convolutions))
            self.layers.extend([SelfAttention(width, heads), FeedForward(width)])
        self.norms = nn.ModuleList(nn.LayerNorm(width) for _ in self.layers)

    def forward(self, x: Tensor, mask: Tensor) -> Tensor:
        positions = position_encoding(x)
        regularised = self.training and self.dropout > 0
        for depth, (norm, layer) in enumerate(zip(self.norms, self.layers, strict=True)):
            if depth % self.block_layers == 0:
                x = x + positions
            survival = (
                1 - _DEEPEST_LAYER_DROP * (depth + 1) / len(self.layers) if regularised else 1
            )
            if survival == 1 or torch.rand(()) < survival:
                change = layer(norm(x), mask)
                if depth % 2:  # as in QANet, every second layer
                    change = functional.dropout(change, self.dropout, self.training)
                x = torch.add(x, change, alpha=1 / survival)
        return x
