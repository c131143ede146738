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
def test_int8_agrees_with_float32(avx2_only, monkeypatch):
    monkeypatch.setattr(openvino, "_AVX2_ONLY", avx2_only)
    torch.manual_seed(0)
    network, free = Network().eval(), dict.fromkeys((0, 1), torch.export.Dim.DYNAMIC)
    program = torch.export.export(network, (torch.zeros(2, 3).long(),), dynamic_shapes=(free,))
    run = openvino.load(openvino.convert(program))
    for shape in ((1, 1), (3, 17)):
        tokens = torch.randint(500, shape)
        for found, expected in zip(run(tokens), network(tokens), strict=True):
            assert found.shape == expected.shape
            assert (found - expected).norm() < 0.06 * expected.norm()
