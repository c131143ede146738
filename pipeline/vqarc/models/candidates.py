"""The reader that scores candidate answers, so that it is bound to no list of classes.

It reads first: a prior from the question, plus what QANet finds for each answer in the context.
Where witnesses were heard, their votes are then weighed with that reading.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from vqarc.models.qanet import MASKED, QANet
from vqarc.records.batch import QUESTION_KINDS, SUBJECT_CLUES, CandidateBatch, Text
from vqarc.records.sentence import WITNESSES

MOST_ANSWERS = 8192
_PRIOR_WIDTH, _ANSWER_WIDTH = 256, 64
_READ_RIVALS = 3  # the best answers from reading, which stand beside those with votes
_RATED = 5  # answers that get a confidence
_FLOOR = -8.0  # of a log probability
_WITNESS_DROPOUT = 0.1
_STRIDE = 3  # the few weights of votes and confidence must move further than a network's
_KINDS_APART = 0.02  # the penalty on trusting a witness differently for each kind of question


class Ranking(NamedTuple):
    """All are (batch, candidates). A voted answer's place is after the columns."""

    places: Tensor
    logits: Tensor
    confidence: Tensor  # as logits


class Prior(nn.Module):
    """What people answer to such a question, whatever the picture."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.phrases = nn.Conv1d(width, _PRIOR_WIDTH, 3, padding=1)
        self.hidden = nn.Sequential(
            nn.Dropout(0.2),
            nn.Linear(width + _PRIOR_WIDTH, 2 * _PRIOR_WIDTH),
            nn.GELU(),
            nn.Dropout(0.2),
        )
        self.to_known = nn.Linear(2 * _PRIOR_WIDTH, _ANSWER_WIDTH)
        self.to_words = nn.Linear(2 * _PRIOR_WIDTH, width)
        self.known = nn.Parameter(torch.zeros(MOST_ANSWERS, _ANSWER_WIDTH))

    def forward(self, words: Tensor, mask: Tensor, count: int) -> tuple[Tensor, Tensor]:
        """Logits of the known answers, and the word vector that it expects of an answer."""
        phrases = self.phrases(words.mT).mT.masked_fill(~mask[..., None], MASKED).amax(1)
        mean = words.sum(1) / mask.sum(1, keepdim=True).sqrt()
        hidden = self.hidden(torch.cat([phrases.relu(), mean], dim=-1))
        return (self.to_known(hidden) @ self.known[:count].T).float(), self.to_words(hidden)


class CandidateModel(nn.Module):
    def __init__(self, qanet: QANet, vector_width: int) -> None:
        super().__init__()
        self.qanet, self.prior, kinds = qanet, Prior(vector_width), len(QUESTION_KINDS)
        self.mention = nn.Linear(qanet.width, 1)
        self.hint = nn.Sequential(
            nn.Linear(len(SUBJECT_CLUES) + kinds, 32), nn.GELU(), nn.Linear(32, 1)
        )
        self.likeness = nn.Parameter(torch.zeros(2))
        trust = torch.zeros(3 * len(WITNESSES) + 3)
        trust[[0, 1, -1]] = torch.tensor([0.5, 0.4, 0.2]) / _STRIDE  # the captioner, and reading
        self.trust = nn.Parameter(trust)
        self.trust_by_kind = nn.Parameter(torch.zeros(kinds, len(trust)))
        rating = torch.tensor([1.0, -1.0, 0.0, 0.0]) / _STRIDE
        self.rating = nn.Parameter(rating.repeat(2, kinds, 1))  # without witnesses, and with

    def forward(self, batch: CandidateBatch) -> tuple[Tensor, Ranking, Ranking, Tensor]:
        """Reading's log probabilities, the rankings without and with votes, and words' weights."""
        logs, weights = self._read(batch)
        best = logs.detach().topk(min(_RATED, logs.shape[1]))
        read = self._rate(0, batch, best.indices, best.values, torch.zeros_like(best.values[:, 0]))
        return logs, read, self._weigh(batch, logs.detach()), weights

    def _read(self, batch: CandidateBatch) -> tuple[Tensor, Tensor]:
        table = self.qanet.embedding.frozen(batch.vocabulary)  # type: ignore[operator]

        def vectors(text: Text) -> Tensor:
            return functional.embedding(text.words, table) * text.mask[..., None]

        count = batch.allowed.shape[1] - batch.own_answers.shape[1]
        known, expected = self.prior(vectors(batch.question), batch.question.mask, count)
        own = known.gather(1, batch.own_answers.clamp(min=0)) * (batch.own_answers >= 0)
        logits, worth = torch.cat([known, own], dim=1), self._worth(batch)

        rows, positions, columns = batch.mentions.unbind(1)
        places = rows * logits.shape[1] + columns
        # An answer counts by its best mention, not by how often it is said.
        bonuses = (
            torch.zeros_like(logits)
            .flatten()
            .scatter_reduce(0, places, worth[rows, positions], "amax")
        )
        logits = logits + bonuses.view_as(logits)
        kinds = functional.one_hot(batch.kinds, len(QUESTION_KINDS))
        pull = _STRIDE * self.hint(torch.cat([batch.clues, kinds], dim=1)).float()
        logits = logits.scatter_add(
            1, batch.hints[:, None].clamp(min=0), pull * (batch.hints[:, None] >= 0)
        )
        if batch.choices is not None:
            rows, places = batch.choice_places.unbind(1)
            choices = functional.normalize(vectors(batch.choices).sum(1), dim=-1)
            context = functional.normalize(vectors(batch.context), dim=-1)[rows]
            alike = (context @ choices[..., None])[..., 0]
            likeness = torch.stack(
                [alike.amax(1), alike.topk(min(8, alike.shape[1])).values.mean(1)], 1
            )
            scores = (expected[rows] * choices).sum(1) + (worth[rows] * batch.in_choice).amax(1) / 2
            scores = scores + _STRIDE**2 * likeness @ self.likeness
            logits = logits.index_put((rows, count + places), scores.float(), accumulate=True)
        return logits.masked_fill(~batch.allowed, MASKED).log_softmax(1), worth

    def _worth(self, batch: CandidateBatch) -> Tensor:
        """How much it means that an answer stands at each place of the context."""
        mask = batch.context.mask
        if not mask[:, 1:].any():
            return torch.zeros_like(mask, dtype=torch.float)
        context, question = self.qanet.encode(batch, with_choices=False)
        (modelled,), _ = self.qanet.model(context, question, passes=1)
        worth = _STRIDE * functional.softplus(self.mention(modelled.states)[..., 0].float())
        return worth * mask * (torch.arange(mask.shape[1], device=mask.device) > 0)

    def _weigh(self, batch: CandidateBatch, logs: Tensor) -> Ranking:
        votes, is_column, columns = batch.votes, batch.voted >= 0, logs.shape[1]
        is_voted = ~votes.isnan().all(2)
        if self.training:  # any but the captioner may be missing in use
            dropped = torch.rand_like(votes[:, :1]) < _WITNESS_DROPOUT
            dropped[..., 0] = False
            votes = votes.masked_fill(dropped, torch.nan)
        spare = functional.pad(logs, (0, 1), value=MASKED)
        voted = batch.voted.where(is_column, columns)
        rivals = spare.scatter(1, voted, MASKED).topk(min(_READ_RIVALS, columns))
        read = torch.cat([spare.gather(1, voted), rivals.values], dim=1).clamp(min=_FLOOR)
        own = columns + torch.arange(voted.shape[1], device=logs.device).expand_as(voted)
        places = torch.cat([own, rivals.indices], dim=1)
        is_there = torch.cat([is_voted, rivals.values > MASKED / 2], dim=1)

        votes = functional.pad(votes, (0, 0, 0, rivals.indices.shape[1]), value=torch.nan)
        is_given, chances = ~votes.isnan(), votes.nan_to_num()
        logged = (chances + 2e-3).log() * is_given.any(1, keepdim=True)
        flags = torch.stack([read > _FLOOR, is_given.any(2), read], dim=2)
        features = torch.cat([logged, chances, is_given, flags], dim=2)
        trust = _STRIDE * (self.trust + self.trust_by_kind[batch.kinds])
        logits = (features * trust[:, None]).sum(2).masked_fill(~is_there, MASKED)
        return self._rate(1, batch, places, logits.log_softmax(1), chances[..., 0].amax(1))

    def _rate(
        self, stage: int, batch: CandidateBatch, places: Tensor, logs: Tensor, surest: Tensor
    ) -> Ranking:
        """A softmax cannot say that all its candidates may be wrong, nor that two are right."""
        own = logs.detach().clamp(_FLOOR, -1e-3)
        rest, ones = (-own.expm1()).log(), torch.ones_like(own)
        features = torch.stack([own, rest, surest[:, None] * ones, ones], dim=2)
        confidence = _STRIDE * (features * self.rating[stage, batch.kinds][:, None]).sum(2)
        return Ranking(places, logs, confidence)

    def loss(self, batch: CandidateBatch) -> Tensor:
        logs, read, weighed, _ = self(batch)
        is_heard, has_context = ~batch.votes.isnan().flatten(1).all(1), batch.context.mask[:, 1]
        loss = _cross_entropy(logs, batch.credits[:, : logs.shape[1]])
        loss = loss + has_context * _miscalibration(read, batch.credits)
        credits = batch.credits.gather(1, weighed.places) * (weighed.logits > MASKED / 2)
        apart = _KINDS_APART * self.trust_by_kind.square().sum()
        heard = _cross_entropy(weighed.logits, credits) + _miscalibration(weighed, batch.credits)
        return (loss + is_heard * (heard + apart)).sum()


def _cross_entropy(logs: Tensor, credits: Tensor) -> Tensor:
    return -(logs * credits).sum(1) / credits.sum(1).clamp(min=1)


def _miscalibration(ranking: Ranking, credits: Tensor) -> Tensor:
    """The first answer counts most: its confidence is the one that is acted on."""
    right = credits.gather(1, ranking.places)
    each = functional.binary_cross_entropy_with_logits(ranking.confidence, right, reduction="none")
    is_first = ranking.logits == ranking.logits.amax(1, keepdim=True)
    return (each * (is_first + 0.1) * (ranking.logits > MASKED / 2)).sum(1)
