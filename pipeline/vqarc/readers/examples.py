"""Tokenized questions as the arrays that batches are made from."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from vqarc.core.ragged import Ragged
from vqarc.core.sentence import KINDS
from vqarc.text.tokenize import GROUP_ROWS, NULL_WORD, WORD_CHARACTERS, Tokens
from vqarc.text.words import stem

# What a reader is told about each word, beside the word itself.
FLAGS = ("opens a sentence", "in the other text", "in the picture", "is a fact", "is focus")
CLUES = (
    "is capitalised",
    "is in the question, as spelt",
    "share of the question in its sentence",
    "its sentence has the largest share",
    "words of the question nearby",
    "its sentence's score",
    "the score's logarithm",
)
_FACT, _FOCUS = KINDS.index("fact"), KINDS.index("focus")
_NEARBY = np.array([1, 2, 3, 4, 0, 4, 3, 2, 1]) / 10
_GROUPS_HELD = 8


class Lexicon:
    """The words and texts that a set of examples share."""

    def __init__(self, tokens: Tokens) -> None:
        words = tokens.words.to_pydict()
        self.forms = np.array(words["form"], dtype=object)
        self.vector_ids: list[list[int]] = words["vector_ids"]
        self.characters = np.zeros((len(self.forms), WORD_CHARACTERS), np.int64)
        for row, characters in zip(self.characters, words["character_ids"], strict=True):
            row[: len(characters)] = characters
        numbers = {"": 0}  # 0 marks a word without content, which matches nothing
        self.stems = np.array([numbers.setdefault(stem(form), len(numbers)) for form in self.forms])
        self._texts = tokens.texts["text"]
        self.words, self.starts, self.ends = (
            Ragged(tokens.texts[column]) for column in ("words", "starts", "ends")
        )

    def text(self, number: int) -> str:
        return self._texts[number].as_py()

    def capitals(self, number: int) -> list[bool]:
        """For each word of a text, whether it is capitalised. A first word may be so anyway."""
        text = self.text(number)
        return [start > 0 and text[start].isupper() for start in self.starts[number].tolist()]

    def among(self, words: np.ndarray, others: np.ndarray) -> np.ndarray:
        """For each word, whether the others have one with its stem."""
        stems = self.stems[words]
        return (stems[:, None] == self.stems[others]).any(axis=1) & (stems > 0)


@dataclass
class Passage:
    words: np.ndarray  # rows of the lexicon
    flags: np.ndarray  # (words, FLAGS)


class Example:
    """A question with its context. Position 0 of the context is the null word."""

    def __init__(self, row: dict, lexicon: Lexicon) -> None:
        self.lexicon = lexicon
        self._row = row
        self.question_id: str = row["question_id"]
        self.image: str = row["image"]
        self.sentences: list[int] = row["sentences"]
        self._question: int = row["question"]
        self._choices: list[int] = row["choices"]
        self._lengths = [1, *lexicon.words.lengths[self.sentences].tolist()]
        self.length = sum(self._lengths)

    @property
    def question_text(self) -> str:
        return self.lexicon.text(self._question)

    @property
    def choice_texts(self) -> list[str]:
        return [self.lexicon.text(text) for text in self._choices]

    @cached_property
    def sentence_of(self) -> np.ndarray:
        """Each context word's sentence; -1 for the null word."""
        return np.repeat(np.arange(-1, len(self.sentences), dtype=np.int16), self._lengths)

    @cached_property
    def context(self) -> Passage:
        lexicon = self.lexicon
        words = np.concatenate([[NULL_WORD], *(lexicon.words[text] for text in self.sentences)])
        kinds = np.repeat([-1, *self._row["kinds"]], self._lengths)
        flags = [
            np.diff(self.sentence_of, prepend=-1) > 0,
            lexicon.among(words, lexicon.words[self._question]),
            (kinds == _FACT) & lexicon.among(words, words[kinds != _FACT]),
            kinds == _FACT,
            kinds == _FOCUS,
        ]
        return Passage(words, np.column_stack(flags))

    @cached_property
    def clues(self) -> np.ndarray:
        """(context words, CLUES)"""
        lexicon, words, sentence = self.lexicon, self.context.words, self.sentence_of + 1
        matched = self.context.flags[:, 1]
        found = set(zip(sentence[matched], lexicon.stems[words[matched]], strict=True))
        asked = len(set(lexicon.stems[self.question.words].tolist()) - {0})
        shares = np.bincount([s for s, _ in found], minlength=len(self._lengths)) / max(asked, 1)
        scores = np.clip([0, *self._row["scores"]], 1e-3, 1)  # some captioners score past 1
        columns = [
            [False, *(flag for text in self.sentences for flag in lexicon.capitals(text))],
            (words[:, None] == self.question.words).any(axis=1),
            shares[sentence],
            ((shares == shares.max()) & (shares > 0))[sentence],
            np.convolve(matched, _NEARBY)[len(_NEARBY) // 2 :][: self.length],
            scores[sentence],
            np.log10(scores[sentence]) / 3,
        ]
        return np.column_stack(columns).astype(np.float16)

    @cached_property
    def question(self) -> Passage:
        return self._query(self._question)

    @cached_property
    def choices(self) -> list[Passage]:
        return [self._query(text) for text in self._choices]

    def shared_with(self, passage: Passage) -> np.ndarray:
        """For each context word, whether the passage has it too."""
        return self.lexicon.among(self.context.words, passage.words)

    def _query(self, text: int) -> Passage:
        words = self.lexicon.words[text] if len(self.lexicon.words[text]) else np.array([NULL_WORD])
        flags = np.zeros((len(words), len(FLAGS)), bool)
        flags[:, 1] = self.lexicon.among(words, self.context.words)
        flags[:, 4] = self.lexicon.among(words, self.context.words[self.context.flags[:, 4]])
        return Passage(words, flags)

    @cached_property
    def content(self) -> tuple[list[str], list[int]]:
        """The base forms of the context, without articles and punctuation, and their positions."""
        forms = self.lexicon.forms[self.context.words]
        positions = np.flatnonzero(forms != "")
        return forms[positions].tolist(), positions.tolist()

    def find(self, phrase: list[str]) -> list[tuple[int, int]]:
        """The first and last position of each mention of some base forms within one sentence."""
        forms, positions = self.content
        spans = [
            (positions[start], positions[start + len(phrase) - 1])
            for start, form in enumerate(forms if phrase else [])
            if form == phrase[0] and forms[start : start + len(phrase)] == phrase
        ]
        return [span for span in spans if self.sentence_of[span[0]] == self.sentence_of[span[1]]]

    def quote(self, first: int, last: int) -> str:
        """The original text between two positions of one sentence."""
        sentence = self.sentence_of[first]
        text, opening = self.sentences[sentence], sum(self._lengths[: sentence + 1])
        starts, ends = self.lexicon.starts[text], self.lexicon.ends[text]
        return self.lexicon.text(text)[starts[first - opening] : ends[last - opening]]

    def by_sentence(self, weights: np.ndarray) -> np.ndarray:
        """Weights of context words, added up for each sentence."""
        return np.bincount(self.sentence_of + 1, weights[: self.length], len(self._lengths))[1:]

    def windows(self, size: int) -> list[Example]:
        """The context as runs of whole sentences, each of up to `size` words."""
        firsts, room = [0], size
        for sentence, length in enumerate(self._lengths[1:]):
            if length > room and sentence > firsts[-1]:
                firsts, room = [*firsts, sentence], size
            room -= length
        columns = ("sentences", "kinds", "scores")
        return [
            Example(self._row | {key: self._row[key][first:end] for key in columns}, self.lexicon)
            for first, end in zip(firsts, [*firsts[1:], None], strict=True)
        ]


class Examples(Sequence[Example]):
    """Some of a file's examples. Only a few groups of its rows are in memory at a time."""

    def __init__(
        self, question_ids: Sequence[str], group: Callable[[int], list[Example]], rows: np.ndarray
    ) -> None:
        self._question_ids, self._group, self._rows = question_ids, group, rows

    def __len__(self) -> int:
        return len(self._rows)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return Examples(self._question_ids, self._group, self._rows[index])
        number, row = divmod(int(self._rows[index]), GROUP_ROWS)
        return self._group(number)[row]

    @property
    def question_ids(self) -> list[str]:
        return [self._question_ids[row] for row in self._rows.tolist()]

    def in_split(self, splits: Mapping[str, str], split: str) -> Examples:
        kept = np.array([splits[name] == split for name in self.question_ids], bool)
        return Examples(self._question_ids, self._group, self._rows[kept])


def load_examples(tokens: Tokens) -> Examples:
    lexicon, read_group = Lexicon(tokens), tokens.group

    @lru_cache(_GROUPS_HELD)
    def group(number: int) -> list[Example]:
        return [Example(row, lexicon) for row in read_group(number).to_pylist()]

    return Examples(tokens.question_ids, group, np.arange(len(tokens.question_ids)))
