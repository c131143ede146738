"""The baseline: a reader's own weights in torch's stock layers, so it gives the same answers.

It keeps our collating, our embedding of each distinct word once, and stochastic depth.
"""

import copy
import random

from torch import Tensor, nn

from vqarc.hardware import layers
from vqarc.models.encoder import Encoder, SelfAttention, SeparableConvolution, position_encoding
from vqarc.readers.reader import Reader


class Convolution(nn.Module):
    def __init__(self, ours: SeparableConvolution) -> None:
        super().__init__()
        width, _, _, kernel = ours.depthwise.weight.shape
        self.depthwise = nn.Conv1d(width, width, kernel, padding="same", groups=width, bias=False)
        self.depthwise.load_state_dict({"weight": ours.depthwise.weight[:, :, 0]})
        self.pointwise = ours.pointwise

    def forward(self, x: Tensor, mask: Tensor) -> Tensor:
        return self.pointwise(self.depthwise((x * mask[..., None]).mT).mT).relu()


class Attention(nn.Module):
    def __init__(self, ours: SelfAttention) -> None:
        super().__init__()
        self.heads = nn.MultiheadAttention(ours.output.in_features, ours.heads, batch_first=True)
        self.heads.in_proj_weight, self.heads.in_proj_bias = ours.query_key_value.parameters()
        self.heads.out_proj.load_state_dict(ours.output.state_dict())

    def forward(self, x: Tensor, mask: Tensor) -> Tensor:
        # As a float, the mask keeps torch off its "fast path", which is the slower on a CPU.
        padding = (~mask).to(x.dtype) * -1e4
        return self.heads(x, x, x, padding, need_weights=False)[0]


class StockEncoder(nn.Module):
    def __init__(self, ours: Encoder) -> None:
        super().__init__()
        kinds = {SeparableConvolution: Convolution, SelfAttention: Attention}
        self.layers = nn.ModuleList(kinds.get(type(own), lambda x: x)(own) for own in ours.layers)
        self.norms, self.block_layers = ours.norms, ours.block_layers
        self.dropout = nn.Dropout(ours.dropout)

    def forward(self, x: Tensor, mask: Tensor) -> Tensor:
        for at, (norm, layer) in enumerate(zip(self.norms, self.layers, strict=True)):
            if at % self.block_layers == 0:
                x = x + position_encoding(x)
            survival = 1 - 0.1 * (at + 1) / len(self.layers) * self.training
            if random.random() < survival:
                change = layer(norm(x), mask)
                x = x.add(self.dropout(change) if at % 2 else change, alpha=1 / survival)
        return x


def in_stock_layers(ours: Reader) -> Reader:
    reader = copy.deepcopy(ours)
    for name, layer in list(reader.named_modules()):
        if type(layer) is layers.Linear:
            stock = nn.Linear(layer.in_features, layer.out_features)
            stock.load_state_dict(layer.state_dict())
            reader.set_submodule(name, stock)
        elif type(layer) is layers.Dropout:
            reader.set_submodule(name, nn.Dropout(layer.p))
    for name, layer in list(reader.named_modules()):
        if type(layer) is Encoder:
            reader.set_submodule(name, StockEncoder(layer))
    return reader.to(next(ours.parameters()).device)
