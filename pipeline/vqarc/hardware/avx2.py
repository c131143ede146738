"""Rewriting an OpenVINO graph for processors that have AVX2 only.

There OpenVINO widens int8 weights to float32 again, except in convolutions. So each linear layer
becomes a convolution of inputs that are scaled token by token, which needs no calibration.
"""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import openvino as ov
from openvino import opset13 as op
from scipy.linalg import hadamard
from torch import Tensor

_BLOCK = 64
# Turning inputs and weights alike leaves their product as it is, and spreads out the few large
# values that would otherwise take up all of int8's range.
_ROTATION = hadamard(_BLOCK, np.float32) / np.float32(_BLOCK**0.5)
_LARGEST_WEIGHT = 63  # AVX2 adds pairs of products in 16 bits, which larger ones overflow
_FEWEST_WEIGHTS = 100_000  # a smaller layer would not repay the scaling


def rewrite(
    model: ov.Model, examples: Sequence[Tensor], free_axes: Sequence[Sequence[int]]
) -> None:
    """Where only the batch's size varies, the graph takes one row at a time."""
    layers = defaultdict(list)  # by input: queries, keys and values become one product
    for node in model.get_ordered_ops():
        match node.get_type_name(), *node.input_values():
            case "MatMul", x, weights if _is_large_matrix(weights) and _is_linear(node):
                layers[x].append(node)
            case "Gather", table, rows, axis if _is_large_matrix(table):
                # Widened after the look-up, or the whole table would be when it is compiled.
                whole, steps = _rounded(table.get_node().data, 127)
                found = op.convert(op.gather(whole, rows, axis), np.float32)
                node.output(0).replace(op.multiply(found, op.gather(steps, rows, axis)).output(0))
            case "Gelu", x:  # this form is within 0.001 of the tanh one, and four times as fast
                node.output(0).replace(op.gelu(x, "erf").output(0))
    for nodes in layers.values():
        weights = [node.input_value(1).get_node().data for node in nodes]
        y = _product(nodes[0].input_value(0), np.vstack(weights))
        parts = op.variadic_split(y, -1, list(map(len, weights))) if len(nodes) > 1 else y
        for node, part in zip(nodes, parts.outputs(), strict=True):
            node.output(0).replace(part)
    model.validate_nodes_and_infer_types()
    if free_axes == ((0,),):  # the transposes cost nothing once all shapes are fixed
        model.reshape([1, *examples[0].shape[1:]])


def _is_large_matrix(value: ov.Output) -> bool:
    node = value.get_node()
    is_constant = node.get_type_name() == "Constant"
    return is_constant and node.data.ndim == 2 and node.data.size >= _FEWEST_WEIGHTS


def _is_linear(product: ov.Node) -> bool:
    x, weight = (value.get_partial_shape() for value in product.input_values())
    is_plain = product.get_attributes() == {"transpose_a": False, "transpose_b": True}
    return is_plain and len(x) in (2, 3) and weight[1].get_length() % _BLOCK == 0


def _rounded(weight: np.ndarray, largest: int) -> tuple[ov.Node, ov.Node]:
    """Whole numbers, and each row's step."""
    steps = np.abs(weight).max(1, keepdims=True).clip(1e-9) / largest
    return op.constant((weight / steps).round().astype(np.int8)), op.constant(steps)


def _product(x: ov.Output, weight: np.ndarray) -> ov.Node:
    """`x @ weight.T`, as a convolution along each sequence."""
    is_batch = len(x.get_partial_shape()) == 3
    leading = [0 if is_batch else 1, -1]  # 0 keeps the input's size
    turned = op.matmul(op.reshape(x, [*leading, _BLOCK], True), _ROTATION, False, True)
    tokens = op.reshape(turned, [*leading, weight.shape[1]], True)
    largest = op.maximum(op.reduce_max(op.absolute(tokens), [2], True), np.float32(1e-6))
    steps = op.multiply(largest, np.float32(1 / 127))
    signal = op.transpose(op.divide(tokens, steps), [0, 2, 1])
    signal = op.fake_quantize(signal, *map(np.float32, (-128, 127, -128, 127)), 256)

    kernel = (weight.reshape(-1, _BLOCK) @ _ROTATION).reshape(*weight.shape, 1)
    whole, own_steps = _rounded(kernel, _LARGEST_WEIGHT)
    weights = op.multiply(op.convert(whole, np.float32), own_steps)
    y = op.convolution(signal, weights, [1], [0], [0], [1])
    y = op.multiply(op.transpose(y, [0, 2, 1]), steps)
    return y if is_batch else op.squeeze(y, [0])
