"""QANet's encoder: convolutions, self-attention and a feed-forward layer, each `x + f(norm(x))`.

Tensors are (batch, length, width) throughout, which is channels-last for the convolutions, so
nothing is transposed in memory. Padding is zeroed before each convolution and masked in
attention, so a result never depends on what else is in the batch.
"""

import math
from collections.abc import Callable
from functools import cache
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from vqarc.hardware.layers import Linear, drop, is_eager_cpu

_DEEPEST_LAYER_DROP = 0.1  # stochastic depth
_LONG_TEXT = 256  # words


@cache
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
        self.pointwise = Linear(width, width)

    def forward(self, x: Tensor, mask: Tensor) -> Tensor:
        image = (x * mask[..., None]).unsqueeze(1).permute(0, 3, 1, 2)  # (batch, width, 1, length)
        return self.pointwise(self.depthwise(image).permute(0, 2, 3, 1).squeeze(1)).relu()


class SelfAttention(nn.Module):
    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.query_key_value = Linear(width, 3 * width)
        self.output = Linear(width, width)

    def forward(self, x: Tensor, mask: Tensor) -> Tensor:
        split = self.query_key_value(x).unflatten(-1, (3, self.heads, -1))
        query, key, value = split.permute(2, 0, 3, 1, 4)  # each (batch, heads, length, head width)
        attend = functional.scaled_dot_product_attention
        if is_eager_cpu(x) and not self.training and x.shape[1] > _LONG_TEXT:
            # Here it is faster to cut each text's padding off than to mask it.
            rows = zip(query, key, value, mask.sum(1).tolist(), strict=True)
            mixed = [attend(q[None], k[None, :, :n], v[None, :, :n]) for q, k, v, n in rows]
            return self.output(torch.cat([own.transpose(1, 2) for own in mixed]).flatten(2))
        return self.output(
            attend(query, key, value, mask[:, None, None]).transpose(1, 2).flatten(2)
        )


class FeedForward(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.hidden = Linear(width, width)
        self.output = Linear(width, width)

    def forward(self, x: Tensor, mask: Tensor) -> Tensor:
        return self.output(self.hidden(x).relu())


class Encoder(nn.Module):
    def __init__(
        self, blocks: int, convolutions: int, kernel: int, width: int, heads: int, dropout: float
    ) -> None:
        super().__init__()
        self.dropout = dropout
        self.compiled = False
        self.block_layers = convolutions + 2
        self.layers = nn.ModuleList()
        for _ in range(blocks):
            self.layers.extend(SeparableConvolution(width, kernel) for _ in range(convolutions))
            self.layers.extend([SelfAttention(width, heads), FeedForward(width)])
        self.norms = nn.ModuleList(nn.LayerNorm(width) for _ in self.layers)

    def forward(self, x: Tensor, mask: Tensor) -> Tensor:
        positions, depth = position_encoding(x), len(self.layers)
        dropout = self.dropout if self.training else 0.0
        # The CPU skips a dropped layer. A GPU would wait to learn which, so it multiplies by zero.
        skips = x.is_cpu and not self.compiled
        scales = torch.ones(depth, device=x.device)
        if dropout:
            survival = 1 - _DEEPEST_LAYER_DROP * scales.cumsum(0) / depth
            scales = (torch.rand_like(scales) < survival) / survival
        run = _compiled_block() if self.compiled else _block
        factors = scales.tolist() if skips else scales.unbind()
        steps = list(zip(self.norms, self.layers, factors, strict=True))
        for first in range(0, depth, self.block_layers):
            x = run(x + positions, mask, steps[first : first + self.block_layers], dropout)
        return x


def _block(
    x: Tensor, mask: Tensor, steps: list[tuple[nn.Module, nn.Module, Any]], dropout: float
) -> Tensor:
    for index, (norm, layer, scale) in enumerate(steps):
        if isinstance(scale, Tensor) or scale:
            change = layer(norm(x), mask)
            if index % 2:  # as in QANet, every second layer
                change = drop(change, dropout)
            x = x + change * scale if isinstance(scale, Tensor) else x.add(change, alpha=scale)
    return x


@cache
def _compiled_block() -> Callable[..., Tensor]:
    """One graph serves every block of a shape, so compiling takes a block's time, not a model's."""
    torch.compiler.config.recompile_limit = 32  # two kinds of block, two modes, and odd batches
    return torch.compile(_block, dynamic=True)


def compile_encoders(model: nn.Module) -> None:
    for module in model.modules():
        if isinstance(module, Encoder):
            module.compiled = True
