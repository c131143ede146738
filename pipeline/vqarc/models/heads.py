"""The three readers of Li et al. (2019). Each `forward` gives logits, and each `loss` is a sum."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from vqarc.models.qanet import MASKED, Encoded, QANet
from vqarc.records.batch import ChoiceBatch, ClassTargets, OpenEndedBatch, SpanBatch

# Without this, training can settle on a mention that is easy to find but tells nothing.
_SHARE_FOR_EACH_MENTION = 0.2


class Output(NamedTuple):
    logits: Tensor
    attention: Tensor  # (rows of logits, length), on the context's words


class SpanModel(nn.Module):
    """The answer is a run of words in the context."""

    def __init__(self, qanet: QANet) -> None:
        super().__init__()
        self.qanet = qanet
        self.start = nn.Linear(2 * qanet.width, 1)
        self.end = nn.Linear(2 * qanet.width, 1)

    def forward(self, batch: SpanBatch) -> Tensor:
        """(2, batch, length): that the answer starts, and that it ends, at each word."""
        context, question = self.qanet.encode(batch)
        (m0, m1, m2), _ = self.qanet.model(context, question, passes=3)
        starts = self.start(torch.cat([m0.states, m1.states], dim=-1))
        ends = self.end(torch.cat([m0.states, m2.states], dim=-1))
        return torch.stack([starts, ends])[..., 0].float().masked_fill(~context.mask, MASKED)

    def loss(self, batch: SpanBatch) -> Tensor:
        """Any mention of an answer is right, as far as that answer's share goes."""
        starts, ends = self(batch).log_softmax(-1)
        shares = batch.answer_shares / batch.answer_shares.amax(1, keepdim=True)
        likelihoods = starts + ends.gather(1, batch.answer_ends)
        any_mention = (likelihoods + shares.log().clamp(min=MASKED)).logsumexp(1)
        each_mention = (likelihoods * shares).sum(1) / shares.sum(1)
        return -torch.lerp(any_mention, each_mention, _SHARE_FOR_EACH_MENTION).sum()


class OpenEndedModel(nn.Module):
    """The answer is one of the commonest training answers. A mention adds to its logit."""

    def __init__(self, qanet: QANet, classes: int) -> None:
        super().__init__()
        self.qanet = qanet
        self.classes = nn.Linear(3 * qanet.width, classes)
        self.mention = nn.Linear(3 * qanet.width, 1)

    def forward(self, batch: OpenEndedBatch) -> tuple[Output, Tensor]:
        """Logits of (batch, classes), and what each mention has added to them."""
        context, question = self.qanet.encode(batch)
        passes, attention = self.qanet.model(context, question, passes=3)
        joined = Encoded(torch.cat([m.states for m in passes], dim=-1), context.mask)  # [M0;M1;M2]
        logits = self.classes(self.qanet.dropout(joined.mean())).float()

        rows, positions, classes = batch.mentions.unbind(1)
        worth = functional.softplus(self.mention(joined.states)[..., 0].float())
        bonuses = worth.flatten().index_select(0, rows * worth.shape[1] + positions) * (
            positions > 0
        )
        added = logits.flatten().index_add(0, rows * logits.shape[1] + classes, bonuses)
        return Output(added.view_as(logits), attention), bonuses

    def loss(self, batch: OpenEndedBatch) -> Tensor:
        return class_loss(self(batch)[0].logits, batch.targets)


class MultipleChoiceModel(nn.Module):
    """One branch reads the context with the question, and one with the choice."""

    def __init__(self, qanet: QANet) -> None:
        super().__init__()
        self.qanet, width = qanet, qanet.width
        self.in_choice = nn.Parameter(torch.randn(width))  # marks a choice's words in the context
        self.judge = nn.Sequential(
            nn.Linear(4 * width, 2 * width), nn.ReLU(), nn.Dropout(0.5), nn.Linear(2 * width, 1)
        )

    def forward(self, batch: ChoiceBatch) -> Output:
        """A logit for each choice."""
        context, question, choices = self.qanet.encode(batch)
        with_question, _ = self._branch(context, question)  # (batch, 2 * width)
        states, mask = (tensor.index_select(0, batch.owners) for tensor in context)
        marked = Encoded(states + batch.in_choice[..., None] * self.in_choice, mask)
        with_choice, attention = self._branch(marked, choices)  # (choices, 2 * width)
        both = torch.cat([with_question.index_select(0, batch.owners), with_choice], dim=-1)
        return Output(self.judge(both)[:, 0].float(), attention)

    def _branch(self, context: Encoded, query: Encoded) -> tuple[Tensor, Tensor]:
        (m0, m1), attention = self.qanet.model(context, query, passes=2)
        return torch.cat([m0.mean(), m1.mean()], dim=-1), attention

    def loss(self, batch: ChoiceBatch) -> Tensor:
        logits, targets = self(batch).logits, batch.is_right.float()
        return functional.binary_cross_entropy_with_logits(logits, targets, reduction="sum")


def class_loss(logits: Tensor, targets: ClassTargets) -> Tensor:
    """Cross entropy with soft targets."""
    return -(logits.log_softmax(1).gather(1, targets.classes) * targets.shares).sum()
