"""What a model takes. Padding is zero, and position 0 of a context is the null word."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

from torch import Tensor

# What a model is told about each word, beside the word itself.
FLAGS = ("opens a sentence", "in the other text", "in the picture", "is a fact", "is focus")
MATCH_FEATURES = (
    "is capitalised",
    "is in the question, as spelt",
    "share of the question in its sentence",
    "its sentence has the largest share",
    "words of the question nearby",
    "its sentence's score",
    "the score's logarithm",
)
QUESTION_KINDS = ("presence", "count of a class", "count", "yes or no", "color", "other", "choices")
SUBJECT_CLUES = (
    "is named",
    "the best score of a sentence that names it",
    "sentences that name it",
    "is counted",
    "is counted as a lower bound",
    "is one of the detector's classes",
    "is all that the question asks about",
    "the largest share of the question in one sentence",
)
QUESTION_PART, CONTEXT_PART = 1, 2  # of a transformer's sequence; each choice has a higher number


@dataclass
class Tensors:
    def map(self, change: Callable[[Tensor], Tensor]) -> Self:
        """A copy with every tensor changed, however deep it lies."""
        changed = {
            name: value.map(change) if isinstance(value, Tensors) else change(value)
            for name, value in vars(self).items()
            if value is not None
        }
        return replace(self, **changed)


@dataclass
class Words(Tensors):
    """The batch's different words. Each is embedded once, however often it occurs."""

    vector_ids: Tensor  # every word's pieces, end to end
    vector_offsets: Tensor  # (words,)
    characters: Tensor  # (words, characters)


@dataclass
class Pieces(Tensors):
    """For a transformer, each example as one sequence. All are (batch, pieces)."""

    ids: Tensor
    positions: Tensor
    parts: Tensor
    segments: Tensor  # of a part that is longer than the model's positions


@dataclass
class Text(Tensors):
    words: Tensor  # (batch, length), rows of the embedded vocabulary
    flags: Tensor  # (batch, length, FLAGS)
    mask: Tensor  # (batch, length), True for real words


@dataclass
class ClassTargets(Tensors):
    """Both are (batch, answers). An answer that is no class has the share 0."""

    classes: Tensor
    shares: Tensor


@dataclass
class Batch(Tensors):
    vocabulary: Words | Pieces
    context: Text
    question: Text
    match_features: Tensor | None  # (batch, length, MATCH_FEATURES)
    choices: Text | None  # example after example


@dataclass
class SpanBatch(Batch):
    answer_ends: Tensor  # (batch, length): where an answer ends, if one starts here
    answer_shares: Tensor  # (batch, length): that answer's share of the target, or else 0


@dataclass
class OpenEndedBatch(Batch):
    mentions: Tensor  # (mentions, 3): the row, position and class of each answer in a context
    targets: ClassTargets


@dataclass
class ChoiceBatch(Batch):
    owners: Tensor  # (choices,), each one's row
    in_choice: Tensor  # (choices, length): whether the choice has this word of the context
    is_right: Tensor  # (choices,)


@dataclass
class CandidateBatch(Batch):
    """A row's columns are the known answers, and then its own: its choices, or read text."""

    kinds: Tensor  # (batch,), of QUESTION_KINDS
    allowed: Tensor  # (batch, columns)
    own_answers: Tensor  # (batch, own): the known answer that each is, or -1
    choice_places: Tensor  # (choices, 2): each one's row, and its place among the row's own
    in_choice: Tensor  # (choices, length): whether the choice has this word of the context
    mentions: Tensor  # (mentions, 3): row, position and column
    hints: Tensor  # (batch,): the column that the sentences about the subject point to, or -1
    clues: Tensor  # (batch, SUBJECT_CLUES)
    voted: Tensor  # (batch, voted): each one's column, or -1
    votes: Tensor  # (batch, voted, witnesses), and NaN where there is none
    credits: Tensor  # (batch, columns + voted): how right each is


@dataclass
class CnnBatch(Tensors):
    question: Tensor  # (batch, length), word numbers
    image: Tensor  # (batch, features), or (batch, 3, height, width) to tune the image model
    targets: ClassTargets
