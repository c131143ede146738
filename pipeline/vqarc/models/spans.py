"""From the probabilities of starts and ends to the likeliest different answers."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

_SPANS_WEIGHED = 64
_HASH_BASE = 1_000_003


class Spans(NamedTuple):
    """Each is (batch, spans), likeliest first. An impossible span has the chance 0."""

    firsts: Tensor
    lasts: Tensor
    chances: Tensor


def _ahead(x: Tensor, size: int) -> Tensor:
    """(batch, length, size): each value and those that follow it."""
    return functional.pad(x, (0, size - 1)).unfold(1, size, 1)


def likeliest_spans(starts: Tensor, ends: Tensor, sentences: Tensor, max_span: int) -> Spans:
    """Those that lie within one sentence."""
    allowed = _ahead(sentences, max_span) == sentences[..., None]
    chances = (starts[..., None] * _ahead(ends, max_span) * allowed).flatten(1)
    chances, best = chances.topk(min(_SPANS_WEIGHED, chances.shape[1]))
    return Spans(best // max_span, best // max_span + best % max_span, chances)


def best_answers(
    spans: Spans, terms: Tensor, max_span: int, count: int, add_mentions: bool, separate: bool
) -> tuple[Spans, Tensor]:
    """Each answer's likeliest mention, and the chance that the first one starts at each word.

    Spans with the same `terms` mention one answer. With `separate`, an answer is dropped if it
    overlaps a mention of a better one.
    """
    firsts, lasts, chances = spans
    rows, steps = (torch.arange(size, device=terms.device) for size in (len(terms), max_span))
    spelt = _ahead(terms, max_span)[rows[:, None], firsts] * (steps <= (lasts - firsts)[..., None])
    keys = (spelt * _HASH_BASE**steps).sum(-1)
    same = (keys[:, :, None] == keys[:, None]) & (chances > 0)[:, None]  # (batch, spans, spans)
    overlap = (firsts[:, :, None] <= lasts[:, None]) & (firsts[:, None] <= lasts[:, :, None])
    totals = (same * chances[:, None]).sum(-1) if add_mentions else chances
    totals = totals * ~same.tril(-1).any(-1) * (chances > 0)
    picks, picked_totals = [], []
    for _ in range(count):
        picks.append(pick := totals.argmax(1))
        picked_totals.append(totals[rows, pick])
        mentions = same[rows, pick]
        totals = totals * ~((mentions[..., None] & overlap).any(1) if separate else mentions)
    order = torch.stack(picks, 1)
    weights = chances.new_zeros(terms.shape).scatter_add(1, firsts, same[rows, picks[0]] * chances)
    best = Spans(firsts.gather(1, order), lasts.gather(1, order), torch.stack(picked_totals, 1))
    return best, weights
