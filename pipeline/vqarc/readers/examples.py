"""Tokenized questions as the arrays that batches are made from."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from vqarc.core.sentence import KINDS
from vqarc.text.tokenize import NULL_WORD, WORD_CHARACTERS, Tokens
from vqarc.text.words import stem

# What a reader is told about each word, beside the word itself.
FLAGS = ("opens a sentence", "in the other text", "in the picture", "is a fact", "is focus")
_FACT, _FOCUS = KINDS.index("fact"), KINDS.index("focus")


class Lexicon:
    """The words and texts that a set of examples share."""

    def __init__(self, tokens: Tokens) -> None:
        words, texts = tokens.words.to_pydict(), tokens.texts.to_pydict()
        self.forms = np.array(words["form"], dtype=object)
        self.vector_ids: list[list[int]] = words["vector_ids"]
        self.characters = np.zeros((len(self.forms), WORD_CHARACTERS), np.int64)
        for row, characters in zip(self.characters, words["character_ids"], strict=True):
            row[: len(characters)] = characters
        numbers = {"": 0}  # 0 marks a word without content, which matches nothing
        self.stems = np.array([numbers.setdefault(stem(form), len(numbers)) for form in self.forms])
        self.texts: list[str] = texts["text"]
        self.words = [np.array(numbers, np.int32) for numbers in texts["words"]]
        self.starts: list[list[int]] = texts["starts"]
        self.ends: list[list[int]] = texts["ends"]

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
        self.question_id: str = row["question_id"]
        self.sentences: list[int] = row["sentences"]
        self._kinds: list[int] = row["kinds"]
        self._question: int = row["question"]
        self._choices: list[int] = row["choices"]
        self._lengths = [1, *(len(lexicon.words[text]) for text in self.sentences)]
        self.length = sum(self._lengths)

    @property
    def question_text(self) -> str:
        return self.lexicon.texts[self._question]

    @property
    def choice_texts(self) -> list[str]:
        return [self.lexicon.texts[text] for text in self._choices]

    @cached_property
    def sentence_of(self) -> np.ndarray:
        """Each context word's sentence; -1 for the null word."""
        return np.repeat(np.arange(-1, len(self.sentences), dtype=np.int16), self._lengths)

    @cached_property
    def context(self) -> Passage:
        lexicon = self.lexicon
        words = np.concatenate([[NULL_WORD], *(lexicon.words[text] for text in self.sentences)])
        kinds = np.repeat([-1, *self._kinds], self._lengths)
        flags = [
            np.diff(self.sentence_of, prepend=-1) > 0,
            lexicon.among(words, lexicon.words[self._question]),
            (kinds == _FACT) & lexicon.among(words, words[kinds != _FACT]),
            kinds == _FACT,
            kinds == _FOCUS,
        ]
        return Passage(words, np.column_stack(flags))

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
        return self.lexicon.texts[text][starts[first - opening] : ends[last - opening]]

    def by_sentence(self, weights: np.ndarray) -> np.ndarray:
        """Weights of context words, added up for each sentence."""
        return np.bincount(self.sentence_of + 1, weights[: self.length], len(self._lengths))[1:]


def load_examples(tokens: Tokens) -> Sequence[Example]:
    lexicon = Lexicon(tokens)
    return [Example(row, lexicon) for row in tokens.examples.to_pylist()]
