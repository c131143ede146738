"""Tokenized questions as a torch `Dataset`. An example is only a place in their arrays."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from torch.utils.data import Dataset

from vqarc.context.tokenize import WORD_CHARACTERS, Tokens
from vqarc.io.ragged import Ragged
from vqarc.records.sentence import KINDS
from vqarc.text.words import stem


class Corpus:
    """The words, texts and contexts that a set of examples share."""

    def __init__(self, tokens: Tokens) -> None:
        self.forms: list[str] = tokens.words["form"].to_pylist()  # empty for "the" and punctuation
        self.stems = _numbered(list(map(stem, self.forms)))
        self.form_ids = _numbered(self.forms)
        self.vector_ids = Ragged(tokens.words["vector_ids"])
        spelt = Ragged(tokens.words["character_ids"])
        self.characters = np.zeros((len(self.forms), WORD_CHARACTERS), np.int64)
        self.characters[np.arange(WORD_CHARACTERS) < spelt.lengths[:, None]] = spelt.values

        self._texts = tokens.texts["text"].combine_chunks()
        self.words, self.starts, self.ends, self.capitals = (
            Ragged(tokens.texts[column]) for column in ("words", "starts", "ends", "capitals")
        )
        self.question_ids: list[str] = tokens.examples["question_id"].to_pylist()
        self.images = tokens.examples["image"].combine_chunks()
        self.questions = tokens.examples["question"].to_numpy()
        self.sentences, self.kinds, self.scores, self.choices = (
            Ragged(tokens.examples[name]) for name in ("sentences", "kinds", "scores", "choices")
        )
        self.voted, self.votes = (Ragged(tokens.examples[name]) for name in ("voted", "votes"))
        counted = np.zeros(
            len(self.sentences.values) + 1, np.uint32
        )  # differences survive overflow
        np.cumsum(self.words.lengths.view(np.uint32)[self.sentences.values], out=counted[1:])
        self.lengths = np.diff(counted[self.sentences.offsets]).astype(int) + 1

    def text(self, number: int) -> str:
        return self._texts[number].as_py()


def _numbered(names: Sequence[str]) -> np.ndarray:
    numbers = {"": 0}
    return np.array([numbers.setdefault(name, len(numbers)) for name in names])


@dataclass(frozen=True, slots=True)
class Example:
    """A question with its context, or with a window of that."""

    corpus: Corpus
    row: int
    span: range  # of the values of `corpus.sentences`
    length: int  # in words, with the null word

    @property
    def question_id(self) -> str:
        return self.corpus.question_ids[self.row]

    @property
    def image(self) -> str:
        return self.corpus.images[self.row].as_py()

    @property
    def question_text(self) -> str:
        return self.corpus.text(self.corpus.questions[self.row])

    @property
    def choice_texts(self) -> list[str]:
        return list(map(self.corpus.text, self.corpus.choices[self.row].tolist()))

    @property
    def voted_texts(self) -> list[str]:
        """The answers that witnesses have voted on."""
        return list(map(self.corpus.text, self.corpus.voted[self.row].tolist()))

    @property
    def texts(self) -> list[str]:
        return list(map(self.corpus.text, self.sentences.tolist()))

    @property
    def kinds(self) -> list[str]:
        return [KINDS[at] for at in self.corpus.kinds.values[self.span.start : self.span.stop]]

    @property
    def scores(self) -> list[float]:
        return self.corpus.scores.values[self.span.start : self.span.stop].tolist()

    @property
    def sentences(self) -> np.ndarray:
        """The numbers of their texts."""
        return self.corpus.sentences.values[self.span.start : self.span.stop]

    def windows(self, size: int) -> list[Example]:
        """The context as runs of whole sentences, each of up to `size` words."""
        before = np.concatenate([[0], self.corpus.words.lengths[self.sentences].cumsum()])
        windows, first = [], 0
        while first < len(self.span):
            end = max(int(before.searchsorted(before[first] + size, "right")) - 1, first + 1)
            length = int(before[end] - before[first]) + 1
            windows.append(replace(self, span=self.span[first:end], length=length))
            first = end
        return windows or [self]


class Examples(Dataset[Example], Sequence[Example]):
    def __init__(self, corpus: Corpus, rows: np.ndarray) -> None:
        self._corpus, self._rows = corpus, rows

    def __len__(self) -> int:
        return len(self._rows)

    def __getitem__(self, index: Any) -> Any:
        corpus = self._corpus
        if isinstance(index, slice | np.ndarray):
            return Examples(corpus, self._rows[index])
        row = int(self._rows[index])
        span = range(*corpus.sentences.offsets[row : row + 2].tolist())
        return Example(corpus, row, span, int(corpus.lengths[row]))

    @property
    def lengths(self) -> np.ndarray:
        return self._corpus.lengths[self._rows]

    @property
    def question_ids(self) -> list[str]:
        return [self._corpus.question_ids[row] for row in self._rows.tolist()]

    def in_split(self, splits: Mapping[str, str], split: str) -> Examples:
        return self[np.array([splits[name] == split for name in self.question_ids], bool)]


def load_examples(tokens: Tokens) -> Examples:
    return Examples(Corpus(tokens), np.arange(len(tokens.examples)))
