"""Numbering words and characters. Each distinct word and each distinct text is stored once."""

import math
import random
import zlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import starmap
from pathlib import Path
from typing import Any, Self

import pyarrow as pa

from vqarc.core import schemas
from vqarc.core.folds import Asked
from vqarc.core.sentence import KINDS, Sentence
from vqarc.text.vectors import WordVectors
from vqarc.text.words import base_form, lower_words, word_spans

CHARACTERS = 256  # ids; 0 pads
WORD_CHARACTERS = 16
NULL_WORD = 0  # opens every context; a span reader points at it when the answer is not there
GROUP_ROWS = 4096
_KIND_NUMBERS = {kind: number for number, kind in enumerate(KINDS)}


@dataclass
class Tokens:
    words: pa.Table
    texts: pa.Table
    question_ids: Sequence[str]
    group: Callable[[int], pa.Table]  # GROUP_ROWS examples at a time, from memory or from disk

    def groups(self) -> Iterable[pa.Table]:
        return map(self.group, range(math.ceil(len(self.question_ids) / GROUP_ROWS)))

    def save(self, folder: Path, made_by: Mapping[str, Any]) -> None:
        schemas.write(folder / "words.parquet", self.words, made_by)
        schemas.write(folder / "texts.parquet", self.texts, made_by)
        schemas.write_groups(folder / "examples.parquet", schemas.EXAMPLES, self.groups(), made_by)

    @classmethod
    def load(cls, folder: Path) -> Self:
        examples = folder / "examples.parquet"

        def group(number: int) -> pa.Table:
            with schemas.opened(examples) as file:
                return file.read_row_group(number)

        return cls(
            schemas.read(folder / "words.parquet"),
            schemas.read(folder / "texts.parquet"),
            [name for (name,) in schemas.stream(examples, ["question_id"])],
            group,
        )


def tokenize(contexts: Iterable[tuple[Asked, Sequence[Sentence]]], vectors: WordVectors) -> Tokens:
    texts: dict[str, int] = {}
    words = {"": NULL_WORD}

    def example(asked: Asked, context: Sequence[Sentence]) -> dict[str, Any]:
        return {
            "question_id": asked.question_id,
            "image": asked.image,
            "question": texts.setdefault(asked.question, len(texts)),
            "sentences": [texts.setdefault(sentence.text, len(texts)) for sentence in context],
            "kinds": [_KIND_NUMBERS[sentence.kind] for sentence in context],
            "scores": [1 if sentence.score is None else sentence.score for sentence in context],
            "choices": [texts.setdefault(choice, len(texts)) for choice in asked.choices],
        }

    def numbered(text: str) -> dict[str, Any]:
        spans = word_spans(text)
        numbers = [words.setdefault(word, len(words)) for word in lower_words(text)]
        starts, ends = [span[0] for span in spans], [span[1] for span in spans]
        return {"text": text, "words": numbers, "starts": starts, "ends": ends}

    groups = list(schemas.in_groups(starmap(example, contexts), schemas.EXAMPLES, GROUP_ROWS))
    text_groups = list(schemas.in_groups(map(numbered, texts), schemas.TEXTS))
    word_rows = [
        {
            "word": word,
            "form": base_form(word),
            "vector_ids": rows,
            "character_ids": _characters(word),
        }
        for word, rows in zip(words, vectors.rows(list(words)), strict=True)
    ]
    return Tokens(
        pa.Table.from_pylist(word_rows, schemas.WORDS),
        pa.concat_tables(text_groups or [schemas.TEXTS.empty_table()]),
        [name for group in groups for name in group["question_id"].to_pylist()],
        groups.__getitem__,
    )


def shuffle_questions(tokens: Tokens, seed: int) -> Tokens:
    """The same examples, with each question's words in a random order."""
    chance, words = random.Random(seed), tokens.texts["words"].to_pylist()
    texts = {text for group in tokens.groups() for text in group["question"].to_pylist()}
    for text in sorted(texts):
        chance.shuffle(words[text])
    shuffled = pa.array(words, schemas.TEXTS.field("words").type)
    return replace(
        tokens, texts=tokens.texts.drop_columns("words").append_column("words", shuffled)
    )


def _characters(word: str) -> list[int]:
    """ASCII keeps its codes; other scripts share the upper half."""
    return [
        ord(letter) if letter.isascii() else 128 + zlib.crc32(letter.encode()) % 128
        for letter in word.lower()[:WORD_CHARACTERS]
    ]
