"""Linear layers and dropout as in torch, but faster on a CPU. On a GPU they are torch's own."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from vqarc.hardware.devices import has_onednn

_FEWEST_VALUES_FOR_ONEDNN = 16_384  # of an input; below this, calling it costs more than it saves
_LEVELS = 1 << 16


def _product(x: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
    """`x @ weight.T + bias` as a 1 x 1 convolution, which torch hands to oneDNN instead of MKL."""
    image = x.reshape(1, 1, -1, x.shape[-1]).permute(0, 3, 1, 2)
    y = torch.mkldnn_convolution(image, weight[..., None, None], bias, (0, 0), (1, 1), (1, 1), 1)
    return y.permute(0, 2, 3, 1).view(*x.shape[:-1], -1)


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, x: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
        context.save_for_backward(x, weight)
        return _product(x, weight, bias)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        (x, weight), gradient = context.saved_tensors, gradients[0].contiguous()
        rows = gradient.flatten(0, -2)
        of_x = _product(gradient, weight.T.contiguous(), None)
        return of_x, rows.T @ x.flatten(0, -2), rows.sum(0)


def is_eager_cpu(x: Tensor) -> bool:
    return x.is_cpu and not torch.compiler.is_compiling()


class Linear(nn.Linear):
    def forward(self, x: Tensor) -> Tensor:
        if (
            is_eager_cpu(x)
            and x.numel() >= _FEWEST_VALUES_FOR_ONEDNN
            and not torch.is_autocast_enabled("cpu")
            and has_onednn()
        ):
            return _Product.apply(x, self.weight, self.bias)
        return super().forward(x)


def drop(x: Tensor, share: float) -> Tensor:
    """torch draws one random number for each value on a CPU; here one serves four."""
    if not share or not is_eager_cpu(x):
        return functional.dropout(x, share) if share else x
    draws = torch.empty(x.numel() // 4 + 1, dtype=torch.int64).random_(-(1 << 63), None)
    kept = draws.view(torch.int16)[: x.numel()].view(x.shape) >= int((share - 0.5) * _LEVELS)
    return x * kept.view(torch.uint8).to(x.dtype).div_(1 - share)


class Dropout(nn.Dropout):
    def forward(self, x: Tensor) -> Tensor:
        return drop(x, self.p if self.training else 0.0)


class _FrozenLinear(nn.Module):
    """torch hands float32 products to MKL, unless they are in the layout of the faster oneDNN."""

    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        self._weight = layer.weight.to_mkldnn()
        self._bias = None if layer.bias is None else layer.bias.to_mkldnn()

    def forward(self, x: Tensor) -> Tensor:
        return functional.linear(x.to_mkldnn(), self._weight, self._bias).to_dense()


def use_fast_layers(model: nn.Module) -> None:
    """Put these layers in the place of torch's, in a model from another library."""
    for name, layer in list(model.named_modules()):
        if type(layer) is nn.Dropout:
            model.set_submodule(name, Dropout(layer.p).train(layer.training))
        elif type(layer) is nn.Linear and layer.weight.requires_grad:
            fast = Linear(layer.in_features, layer.out_features, device="meta")
            fast.weight, fast.bias = layer.weight, layer.bias
            model.set_submodule(name, fast)
        elif type(layer) is nn.Linear and layer.weight.dtype == torch.float32 and has_onednn():
            model.set_submodule(name, _FrozenLinear(layer))
