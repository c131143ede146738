"""Skip-gram word vectors with negative sampling (Mikolov et al., 2013)."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional

_REACH, _NEGATIVES, _PAIRS_A_STEP, _STEPS = 4, 5, 1024, 600


def skip_gram(texts: Sequence[Sequence[int]], rows: int, width: int) -> Tensor:
    """A table with a row for each word number. A word in none of the texts gets zeros."""
    pairs = [
        (word, other)
        for text in texts
        for place, word in enumerate(text)
        for other in (*text[max(place - _REACH, 0) : place], *text[place + 1 :][:_REACH])
    ]
    table = torch.zeros(rows, width)
    if not pairs:
        return table
    words, numbered = torch.tensor(pairs).unique(return_inverse=True)
    noise = numbered[:, 0].bincount(minlength=len(words)) ** 0.75
    # Pairs of common words say little, so they are drawn less often.
    chances = (noise[numbered].prod(dim=1) ** -0.5).cumsum(0, dtype=torch.float64)
    own = (torch.randn(len(words), width) / width).requires_grad_()
    around = torch.zeros(len(words), width, requires_grad=True)
    optimizer = torch.optim.Adam([own, around], lr=0.01)
    signs = torch.tensor([1.0] + [-1.0] * _NEGATIVES)
    for _ in range(min(_STEPS, 20 * len(pairs) // _PAIRS_A_STEP + 1)):
        drawn = numbered[torch.searchsorted(chances, torch.rand(_PAIRS_A_STEP) * chances[-1])]
        negatives = noise.multinomial(_PAIRS_A_STEP * _NEGATIVES, True).view(-1, _NEGATIVES)
        others = functional.embedding(torch.cat([drawn[:, 1:], negatives], dim=1), around)
        agreement = (others * functional.embedding(drawn[:, :1], own)).sum(-1)
        optimizer.zero_grad()
        (-functional.logsigmoid(agreement * signs).mean()).backward()
        optimizer.step()
    learnt = own.detach() - own.detach().mean(0)
    table[words] = learnt / learnt.square().mean().sqrt().clamp(min=1e-6)
    return table
