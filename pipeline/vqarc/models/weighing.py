"""From a reading and the witnesses' votes to ranked answers with a confidence."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from vqarc.models.qanet import MASKED
from vqarc.records.batch import QUESTION_KINDS, CandidateBatch
from vqarc.records.sentence import WITNESSES

STRIDE = 3  # a few single weights must move further than a network's
_READ_RIVALS = 3  # the best answers from reading, which stand beside those with votes
_RATED = 5  # answers that get a confidence
_FLOOR = -8.0  # of a log probability
_WITNESS_DROPOUT = 0.1
_KINDS_APART = 0.1  # the penalty on trusting a witness differently for each kind of question


class Logs(NamedTuple):
    """Log probabilities, as (batch, columns)."""

    prior: Tensor
    read: Tensor


class Ranking(NamedTuple):
    """All are (batch, candidates). A voted answer's place is after the columns."""

    places: Tensor
    logits: Tensor
    confidence: Tensor  # as logits


class Weighing(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        kinds = len(QUESTION_KINDS)
        trust = torch.zeros(3 * len(WITNESSES) + 3)
        trust[[0, 1, -1]] = torch.tensor([0.5, 0.4, 0.2]) / STRIDE  # the captioner, and reading
        self.trust = nn.Parameter(trust)
        self.trust_by_kind = nn.Parameter(torch.zeros(kinds, len(trust)))
        self.trust_in_prior = nn.Parameter(torch.zeros(1))
        rating = torch.tensor([1.0, -1.0, 0.0, 0.0]) / STRIDE
        self.rating = nn.Parameter(rating.repeat(2, kinds, 1))  # without witnesses, and with

    def rank(self, batch: CandidateBatch, logs: Logs) -> tuple[Ranking, Ranking]:
        """Without the votes, and with them."""
        best = logs.read.topk(min(_RATED, logs.read.shape[1]))
        read = self._rate(0, batch, best.indices, best.values, torch.zeros_like(best.values[:, 0]))
        return read, self._weigh(batch, logs)

    def _weigh(self, batch: CandidateBatch, logs: Logs) -> Ranking:
        votes, is_column, columns = batch.votes, batch.voted >= 0, logs.read.shape[1]
        is_voted = ~votes.isnan().all(2)
        if self.training:  # any but the captioner may be missing in use
            dropped = torch.rand_like(votes[:, :1]) < _WITNESS_DROPOUT
            dropped[..., 0] = False
            votes = votes.masked_fill(dropped, torch.nan)
        prior, read = (functional.pad(own, (0, 1), value=MASKED) for own in logs)
        voted = batch.voted.where(is_column, columns)
        rivals = read.scatter(1, voted, MASKED).topk(min(_READ_RIVALS, columns))
        standing = torch.cat([voted, rivals.indices], dim=1)
        prior, read = (own.gather(1, standing).clamp(min=_FLOOR) for own in (prior, read))
        own = columns + torch.arange(voted.shape[1], device=voted.device).expand_as(voted)
        places = torch.cat([own, rivals.indices], dim=1)
        is_there = torch.cat([is_voted, rivals.values > MASKED / 2], dim=1)

        votes = functional.pad(votes, (0, 0, 0, rivals.indices.shape[1]), value=torch.nan)
        is_given, chances = ~votes.isnan(), votes.nan_to_num()
        logged = (chances + 2e-3).log() * is_given.any(1, keepdim=True)
        flags = torch.stack([read > _FLOOR, is_given.any(2), read], dim=2)
        features = torch.cat([logged, chances, is_given, flags], dim=2)
        trust = self.trust + self.trust_by_kind[batch.kinds]
        logits = STRIDE * ((features * trust[:, None]).sum(2) + self.trust_in_prior * prior)
        chosen = logits.masked_fill(~is_there, MASKED).log_softmax(1)
        return self._rate(1, batch, places, chosen, chances[..., 0].amax(1))

    def _rate(
        self, stage: int, batch: CandidateBatch, places: Tensor, logs: Tensor, surest: Tensor
    ) -> Ranking:
        """A softmax cannot say that all its candidates may be wrong, nor that two are right."""
        own = logs.detach().clamp(_FLOOR, -1e-3)
        rest, ones = (-own.expm1()).log(), torch.ones_like(own)
        features = torch.stack([own, rest, surest[:, None] * ones, ones], dim=2)
        confidence = STRIDE * (features * self.rating[stage, batch.kinds][:, None]).sum(2)
        return Ranking(places, logs, confidence)

    def losses(self, batch: CandidateBatch, logs: Logs) -> tuple[Tensor, Tensor]:
        """Each example's, for the trust and for the rating."""
        read, weighed = self.rank(batch, logs)
        is_heard, has_context = ~batch.votes.isnan().flatten(1).all(1), batch.context.mask[:, 1]
        credits = batch.credits.gather(1, weighed.places) * (weighed.logits > MASKED / 2)
        apart = _KINDS_APART * self.trust_by_kind.square().sum()
        misrated = [_miscalibration(ranking, batch.credits) for ranking in (read, weighed)]
        return (
            is_heard * (cross_entropy(weighed.logits, credits) + apart),
            has_context * misrated[0] + is_heard * misrated[1],
        )


def cross_entropy(logs: Tensor, credits: Tensor) -> Tensor:
    return -(logs * credits).sum(1) / credits.sum(1).clamp(min=1)


def _miscalibration(ranking: Ranking, credits: Tensor) -> Tensor:
    """The first answer counts most: its confidence is the one that is acted on."""
    right = credits.gather(1, ranking.places)
    each = functional.binary_cross_entropy_with_logits(ranking.confidence, right, reduction="none")
    is_first = ranking.logits == ranking.logits.amax(1, keepdim=True)
    return (each * (is_first + 0.1) * (ranking.logits > MASKED / 2)).sum(1)
