"""The span reader: the answer is a run of words in the context."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from vqarc.config.readers import SpanParams
from vqarc.context.mentions import MentionFinder
from vqarc.context.padding import Contexts
from vqarc.models.heads import SpanModel
from vqarc.models.spans import best_answers, likeliest_spans
from vqarc.readers.base import QANetReader, new_qanet
from vqarc.readers.reader import Reading, Setup
from vqarc.records.batch import SpanBatch
from vqarc.records.question import Targets


class SpanReader(QANetReader[SpanParams, SpanBatch]):
    def __init__(self, setup: Setup[SpanParams]) -> None:
        super().__init__(setup, SpanModel(new_qanet(setup)))

    def collate(self, contexts: Contexts, targets: Sequence[Targets] = ()) -> SpanBatch:
        ends, shares = (np.zeros(contexts.words.shape, kind) for kind in (np.int64, np.float32))
        if wanted := [(a, row, s) for row, own in enumerate(targets) for a, s in own.items()]:
            answers, owners, weights = zip(*wanted, strict=True)
            rows, firsts, lasts, found = MentionFinder(answers, owners).find(contexts)
            order = np.take(weights, found).argsort()  # of two that start alike, the likelier stays
            places = rows[order], firsts[order]
            ends[places], shares[places] = lasts[order], np.take(weights, found[order])
            shares[~shares.any(1), 0] = 1  # where there is no mention, the null word is right
        return SpanBatch(
            **self.inputs(contexts),
            answer_ends=torch.from_numpy(ends),
            answer_shares=torch.from_numpy(shares),
        )

    def decode(self, contexts: Contexts, batch: SpanBatch, count: int) -> list[Reading]:
        starts, ends = self.model(batch).softmax(-1)
        choices = [example.choice_texts for example in contexts.examples]
        quoted = self._quote(contexts, starts, ends, count) if not all(choices) else []
        chosen = self._choose(contexts, starts, ends, choices) if any(choices) else []
        return [(chosen if own else quoted)[row] for row, own in enumerate(choices)]

    def _quote(self, contexts: Contexts, starts: Tensor, ends: Tensor, count: int) -> list[Reading]:
        params, forms = self.setup.params, contexts.corpus.form_ids[contexts.words]
        # Punctuation and articles count within a span, but neither open nor close one.
        terms, sentences = (
            self.send(torch.from_numpy(array))
            for array in (np.where(forms, forms, -contexts.words), contexts.sentences)
        )
        spans = likeliest_spans(
            starts * (terms > 0), ends * (terms > 0), sentences, params.max_span
        )
        best, weights = best_answers(
            spans, terms, params.max_span, count, params.use_mentions, params.separate_answers
        )
        firsts, lasts, chances = (tensor.cpu().numpy() for tensor in best)
        found = chances.nonzero()
        texts = contexts.quote(found[0], firsts[found], lasts[found])
        answers: list[dict[str, tuple[str, float]]] = [{} for _ in chances]
        for row, text, chance in zip(
            found[0].tolist(), texts, chances[found].tolist(), strict=True
        ):
            answers[row].setdefault(self.setup.answer_key(text), (text, chance))
        attention = contexts.by_sentence(weights.cpu().numpy())
        return [Reading(dict(own.values()), a) for own, a in zip(answers, attention, strict=True)]

    def _choose(
        self, contexts: Contexts, starts: Tensor, ends: Tensor, choices: list[list[str]]
    ) -> list[Reading]:
        """A choice is as likely as its mentions."""
        owners = [row for row, own in enumerate(choices) for _ in own]
        texts = [choice for own in choices for choice in own]
        rows, firsts, lasts, mentioned = MentionFinder(texts, owners).find(contexts)
        chances = starts.cpu().numpy()[rows, firsts] * ends.cpu().numpy()[rows, lasts]
        totals, tops, weights = np.zeros(len(texts)), np.zeros(len(choices)), np.zeros(starts.shape)
        (np.add if self.setup.params.use_mentions else np.maximum).at(totals, mentioned, chances)
        np.maximum.at(tops, owners, totals)
        np.add.at(weights, (rows, firsts), chances * (totals[mentioned] == tops[rows]))
        remaining = iter(totals.tolist())
        return [
            Reading(dict(sorted(zip(own, remaining, strict=False), key=lambda p: -p[1])), attention)
            for own, attention in zip(choices, contexts.by_sentence(weights), strict=True)
        ]
