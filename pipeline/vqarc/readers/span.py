"""The span head: the answer is a run of words in the context."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import torch
from torch import Tensor, nn

from vqarc.readers.batches import stack
from vqarc.readers.examples import Example
from vqarc.readers.qanet import MASKED, QANet
from vqarc.readers.reader import Reader, Reading, Setup
from vqarc.text.words import base_forms

_LEAST_SPANS_WEIGHED = 30
# Without this, training can settle on a mention that is easy to find but tells nothing.
_SHARE_FOR_EACH_MENTION = 0.2


class SpanReader(Reader):
    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self.qanet = QANet(setup)
        self.start = nn.Linear(2 * self.qanet.width, 1)
        self.end = nn.Linear(2 * self.qanet.width, 1)

    def forward(self, examples: Sequence[Example]) -> tuple[Tensor, Tensor]:
        """Log probabilities, (batch, length), that the answer starts and ends at each word."""
        context, question = self.qanet.encode(examples)
        (m0, m1, m2), _ = self.qanet.model(context, question, passes=3)
        starts = self.start(torch.cat([m0.states, m1.states], dim=-1))[..., 0].float()
        ends = self.end(torch.cat([m0.states, m2.states], dim=-1))[..., 0].float()
        return (
            starts.masked_fill(~context.mask, MASKED).log_softmax(1),
            ends.masked_fill(~context.mask, MASKED).log_softmax(1),
        )

    def loss(self, examples: Sequence[Example], answers: Sequence[str]) -> Tensor:
        """Any mention of the answer is right. Where there is none, the null word is."""
        starts, ends = self(examples)
        mentions = [
            np.array(example.find(base_forms(answer)) or [(0, 0)]) + 1  # 0 pads
            for example, answer in zip(examples, answers, strict=True)
        ]
        spans = stack(mentions, np.int64, starts.device) - 1
        first, last = spans.clamp(min=0).unbind(-1)
        likelihoods = starts.gather(1, first) + ends.gather(1, last)
        real = spans[..., 0] >= 0
        any_mention = likelihoods.masked_fill(~real, MASKED).logsumexp(1)
        each_mention = (likelihoods * real).sum(1) / real.sum(1)
        return -torch.lerp(any_mention, each_mention, _SHARE_FOR_EACH_MENTION).sum()

    def read(self, examples: Sequence[Example], count: int) -> list[Reading]:
        starts, ends = (logs.exp().cpu().numpy() for logs in self(examples))
        return [self._decode(*row, count) for row in zip(examples, starts, ends, strict=True)]

    def _decode(
        self, example: Example, starts: np.ndarray, ends: np.ndarray, count: int
    ) -> Reading:
        has_content = example.lexicon.forms[example.context.words] != ""
        spans = likeliest_spans(
            starts[: example.length] * has_content,
            ends[: example.length] * has_content,
            example.sentence_of,
            self.setup.params.max_span,
        )
        params = self.setup.params
        spellings: dict[str, str] = {}
        support: dict[str, np.ndarray] = {}  # each answer's probability, by sentence
        places: dict[str, list[range]] = defaultdict(list)  # likeliest first
        least = _LEAST_SPANS_WEIGHED * (2 if params.separate_answers else 1)
        for rank, (first, last, probability) in enumerate(spans):
            if rank >= least and len(support) >= count:
                break
            text = example.quote(first, last)
            answer = spellings.setdefault(self.setup.answer_key(text), text)
            places[answer].append(range(first, last + 1))
            if answer not in support or params.use_mentions:
                by_sentence = support.setdefault(answer, np.zeros(len(example.sentences)))
                by_sentence[example.sentence_of[first]] += probability
        best = sorted(support, key=lambda answer: -support[answer].sum())
        if params.separate_answers and not example.choice_texts:
            best = list(_separate(best, places))
        best = best[:count]
        attention = (
            support[best[0]] / support[best[0]].sum() if best else np.zeros(len(example.sentences))
        )
        return Reading(
            {answer: float(support[answer].sum()) for answer in best}, attention.tolist()
        )


def _separate(answers: Sequence[str], places: Mapping[str, Sequence[range]]) -> Iterator[str]:
    """Drop each answer whose likeliest mention overlaps a mention of a better one."""
    taken: set[int] = set()
    for answer in answers:
        if taken.isdisjoint(places[answer][0]):
            taken.update(*places[answer])
            yield answer


def likeliest_spans(
    starts: np.ndarray, ends: np.ndarray, sentence_of: np.ndarray, max_span: int
) -> Iterator[tuple[int, int, float]]:
    """First word, last word and probability of the spans within one sentence, likeliest first."""
    firsts = np.arange(len(starts))[:, None]
    lasts = firsts + np.arange(min(max_span, len(starts)))
    inside = lasts.clip(max=len(starts) - 1)
    allowed = (lasts == inside) & (sentence_of[firsts] == sentence_of[inside])
    chances = (starts[firsts].astype(np.float64) * ends[inside] * allowed).ravel()
    possible = np.flatnonzero(chances)
    for index in possible[np.argsort(-chances[possible], kind="stable")]:
        first, extra = divmod(int(index), lasts.shape[1])
        yield first, first + extra, float(chances[index])
