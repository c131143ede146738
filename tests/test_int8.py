import pytest
import torch
from torch import nn

from vqarc.hardware import openvino


class Network(nn.Module):
    def __init__(self):
        super().__init__()
        self.table = nn.Embedding(500, 384)
        self.table.weight.data[:, 7] *= 40  # as in a real transformer, one feature is far larger
        self.gate, self.up, self.head = (nn.Linear(384, n) for n in (384, 384, 300))

    def forward(self, tokens):
        x = self.table(tokens)
        x = nn.functional.gelu(self.gate(x), approximate="tanh") + self.up(x)
        return x, self.head(x[:, 0])


@pytest.mark.parametrize("avx2_only", [False, True])
@pytest.mark.parametrize(("free_axes", "lengths"), [((0, 1), (1, 17)), ((0,), (3, 3))])
def test_int8_agrees_with_float32(avx2_only, free_axes, lengths, monkeypatch):
    monkeypatch.setattr(openvino, "_AVX2_ONLY", avx2_only)
    torch.manual_seed(0)
    network = Network().eval()
    run = openvino.load(openvino.convert(network, (torch.zeros(2, 3).long(),), (free_axes,)))
    for shape in zip((1, 3), lengths, strict=True):
        tokens = torch.randint(500, shape)
        for found, expected in zip(run(tokens), network(tokens), strict=True):
            assert found.shape == expected.shape
            assert (found - expected).norm() < 0.06 * expected.norm()
