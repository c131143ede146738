"""The reader that scores candidate answers, so that it is bound to no list of classes.

Its reading is a prior from the question, plus what QANet finds for each answer in the context.
"""

from functools import partial

import torch
from torch import Tensor, nn
from torch.nn import functional

from vqarc.models.qanet import MASKED, QANet
from vqarc.models.weighing import STRIDE, Logs, Weighing, cross_entropy
from vqarc.records.batch import QUESTION_KINDS, SUBJECT_CLUES, CandidateBatch, Text

MOST_ANSWERS = 8192
_PRIOR_WIDTH, _ANSWER_WIDTH = 256, 64
_SHARPNESS = 10  # from the cosine of two word vectors to a logit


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


class CandidateModel(Weighing):
    def __init__(self, qanet: QANet, answers: Tensor) -> None:
        """`answers` has a unit word vector for each known answer."""
        super().__init__()
        self.qanet, self.prior, kinds = qanet, Prior(answers.shape[1]), len(QUESTION_KINDS)
        self.answers = nn.Buffer(answers, persistent=False)
        self.nearness = nn.Parameter(torch.zeros(kinds))
        self.doubt_of_prior = nn.Parameter(torch.zeros(kinds))
        self.register_load_state_dict_pre_hook(_fill_in)
        self.mention = nn.Linear(qanet.width, 1)
        self.hint = nn.Sequential(
            nn.Linear(len(SUBJECT_CLUES) + kinds, 32), nn.GELU(), nn.Linear(32, 1)
        )
        self.likeness = nn.Parameter(torch.zeros(2))

    def forward(self, batch: CandidateBatch) -> tuple[Logs, Tensor]:
        """With the weight of each word of the context."""
        table = self.qanet.embedding.frozen(batch.vocabulary)  # type: ignore[operator]
        worth, prior = self._worth(batch), self._expect(batch, table)
        prior = prior.masked_fill(~batch.allowed, MASKED)
        read = prior + self._read(batch, table, worth)
        return Logs(prior.log_softmax(1), read.log_softmax(1)), worth

    def _expect(self, batch: CandidateBatch, table: Tensor) -> Tensor:
        """Each column's logit from the question alone."""
        question, count = _vectors(batch.question, table), len(self.answers)
        known, expected = self.prior(question, batch.question.mask, count)
        own = known.gather(1, batch.own_answers.clamp(min=0)) * (batch.own_answers >= 0)
        if batch.choices is not None:
            rows, places = batch.choice_places.unbind(1)
            choices = functional.normalize(_vectors(batch.choices, table).sum(1))
            own = own.index_put((rows, places), (expected[rows] * choices).sum(1), accumulate=True)
        # The prior has learnt some kinds of question by heart, and is too sure of new ones.
        belief = (-(STRIDE**2) * self.doubt_of_prior[batch.kinds, None]).exp()
        return belief * torch.cat([known, own], dim=1)

    def _read(self, batch: CandidateBatch, table: Tensor, worth: Tensor) -> Tensor:
        """What the context adds to each column's logit."""
        near = partial(self._near, batch, table, worth)
        logits = functional.pad(near(self.answers), (0, batch.own_answers.shape[1]))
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
        pull = STRIDE * self.hint(torch.cat([batch.clues, kinds], dim=1)).float()
        logits = logits.scatter_add(
            1, batch.hints[:, None].clamp(min=0), pull * (batch.hints[:, None] >= 0)
        )
        if batch.choices is None:
            return logits
        rows, places = batch.choice_places.unbind(1)
        choices = functional.normalize(_vectors(batch.choices, table).sum(1))
        context = functional.normalize(_vectors(batch.context, table), dim=-1)[rows]
        alike = (context @ choices[..., None])[..., 0]
        likeness = torch.stack(
            [alike.amax(1), alike.topk(min(8, alike.shape[1])).values.mean(1)], 1
        )
        scores = near(choices).gather(0, rows[None])[0] + STRIDE**2 * likeness @ self.likeness
        scores = scores + (worth[rows] * batch.in_choice).amax(1) / 2
        return logits.index_put((rows, len(self.answers) + places), scores, accumulate=True)

    def _worth(self, batch: CandidateBatch) -> Tensor:
        """How much it means that an answer stands at each place of the context."""
        mask = batch.context.mask
        if not mask[:, 1:].any():
            return torch.zeros_like(mask, dtype=torch.float)
        context, question = self.qanet.encode(batch, with_choices=False)
        (modelled,), _ = self.qanet.model(context, question, passes=1)
        worth = STRIDE * functional.softplus(self.mention(modelled.states)[..., 0].float())
        return worth * mask * (torch.arange(mask.shape[1], device=mask.device) > 0)

    def _near(self, batch: CandidateBatch, table: Tensor, worth: Tensor, answers: Tensor) -> Tensor:
        """A word speaks for the answers that mean nearly the same: "surfboard" for "surfing"."""
        if not batch.context.mask[:, 1:].any():
            return worth.new_zeros(len(worth), len(answers))
        words = worth.new_zeros(len(worth), len(table))
        words = words.scatter_reduce(1, batch.context.words, worth, "amax")
        with torch.autocast(table.device.type, enabled=False):  # the sums overflow in float16
            alike = (_SHARPNESS * functional.normalize(table) @ answers.T).exp()
            logs = (words @ alike).log1p() - _SHARPNESS  # a mention has about 0, as read text has
        return STRIDE**2 * self.nearness[batch.kinds, None] * logs

    def loss(self, batch: CandidateBatch) -> Tensor:
        logs, _ = self(batch)
        reading = cross_entropy(logs.read, batch.credits[:, : logs.read.shape[1]])
        trust, rating = self.losses(batch, Logs(*map(Tensor.detach, logs)))
        return (reading + trust + rating).sum()


def _vectors(text: Text, table: Tensor) -> Tensor:
    return functional.embedding(text.words, table) * text.mask[..., None]


def _fill_in(model: CandidateModel, weights: dict, prefix: str, *unused: object) -> None:
    """A model folder may lack these weights, which at zero change nothing."""
    for name in ("nearness", "doubt_of_prior", "trust_in_prior"):
        weights.setdefault(prefix + name, torch.zeros_like(model.get_parameter(name)))
