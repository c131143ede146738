"""The baseline: QANet at the paper's size, from torch's stock layers, with nothing tuned."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

WIDTH, HEADS, DROPOUT = 128, 8, 0.1


class Block(nn.Module):
    def __init__(self, convolutions: int, kernel: int) -> None:
        super().__init__()
        self.convolutions = nn.ModuleList(
            nn.Sequential(
                nn.Conv1d(WIDTH, WIDTH, kernel, padding=kernel // 2, groups=WIDTH),
                nn.Conv1d(WIDTH, WIDTH, 1),
                nn.ReLU(),
            )
            for _ in range(convolutions)
        )
        self.attention = nn.MultiheadAttention(WIDTH, HEADS, batch_first=True)
        self.feed = nn.Sequential(nn.Linear(WIDTH, WIDTH), nn.ReLU(), nn.Linear(WIDTH, WIDTH))
        self.norms = nn.ModuleList(nn.LayerNorm(WIDTH) for _ in range(convolutions + 2))
        self.dropout = nn.Dropout(DROPOUT)
        rates = torch.exp(-math.log(10_000) * torch.linspace(0, 1, WIDTH // 2))
        angles = torch.arange(1000)[:, None] * rates
        self.positions = nn.Buffer(torch.cat([angles.sin(), angles.cos()], dim=1))

    def forward(self, x: Tensor, mask: Tensor) -> Tensor:
        x = x + self.positions[: x.shape[1]]
        for norm, convolution in zip(self.norms, self.convolutions, strict=False):
            x = x + self.dropout(convolution(norm(x).mT).mT)
        y = self.norms[-2](x)
        x = x + self.dropout(self.attention(y, y, y, ~mask, need_weights=False)[0])
        return x + self.dropout(self.feed(self.norms[-1](x)))


class PlainQANet(nn.Module):
    def __init__(self, vectors: Tensor) -> None:
        super().__init__()
        self.words = nn.Embedding.from_pretrained(vectors)
        self.characters, self.spelling = nn.Embedding(256, 64), nn.Conv1d(64, 200, 5)
        self.projection = nn.Linear(vectors.shape[1] + 200, WIDTH)
        self.highways = nn.ModuleList(nn.Linear(WIDTH, 2 * WIDTH) for _ in range(2))
        self.encoder = Block(4, 7)
        self.similarity = nn.Parameter(torch.randn(3, WIDTH) / WIDTH)
        self.resize = nn.Linear(4 * WIDTH, WIDTH)
        self.model = nn.ModuleList(Block(2, 5) for _ in range(7))
        self.start, self.end = nn.Linear(2 * WIDTH, 1), nn.Linear(2 * WIDTH, 1)

    def encode(self, words: Tensor, characters: Tensor) -> Tensor:
        spelling = self.spelling(self.characters(characters).flatten(0, 1).mT).amax(-1).relu()
        x = self.projection(torch.cat([self.words(words), spelling.view(*words.shape, -1)], -1))
        for highway in self.highways:
            gate, change = highway(x).chunk(2, dim=-1)
            x = torch.lerp(x, change.relu(), gate.sigmoid())
        return self.encoder(functional.dropout(x, DROPOUT, self.training), words > 0)

    def forward(self, context: tuple[Tensor, Tensor], question: tuple[Tensor, Tensor]) -> Tensor:
        """Start and end logits, (batch, length, 2), from word and character ids; 0 pads."""
        c, q, mask = self.encode(*context), self.encode(*question), context[0] > 0
        for_c, for_q, for_both = self.similarity
        similarity = (c * for_both) @ q.mT + (c @ for_c)[..., None] + (q @ for_q)[:, None]
        rows = similarity.masked_fill(question[0][:, None] == 0, -1e4).softmax(2)
        columns = similarity.masked_fill(~mask[..., None], -1e4).softmax(1)
        a, b = rows @ q, rows @ (columns.mT @ c)
        x, outputs = self.resize(torch.cat([c, a, c * a, c * b], dim=-1)), []
        for _ in range(3):
            for block in self.model:
                x = block(x, mask)
            outputs.append(x)
        starts = self.start(torch.cat([outputs[0], outputs[1]], dim=-1))
        return torch.cat([starts, self.end(torch.cat([outputs[0], outputs[2]], dim=-1))], dim=-1)
