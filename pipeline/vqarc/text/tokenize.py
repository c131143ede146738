"""Numbering words and characters. Each distinct word and each distinct text is stored once."""

import zlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import pyarrow as pa

from vqarc.core import schemas
from vqarc.core.folds import Asked
from vqarc.core.sentence import KINDS, Sentence
from vqarc.text.vectors import WordVectors
from vqarc.text.words import base_form, word_spans

CHARACTERS = 256  # ids; 0 pads
WORD_CHARACTERS = 16
NULL_WORD = 0  # opens every context; a span reader points at it when the answer is not there


@dataclass
class Tokens:
    words: pa.Table
    texts: pa.Table
    examples: pa.Table

    def save(self, folder: Path, made_by: Mapping[str, Any]) -> None:
        for name, table in vars(self).items():
            schemas.write(folder / f"{name}.parquet", table, made_by)

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(
            *(schemas.read(folder / f"{name}.parquet") for name in ("words", "texts", "examples"))
        )


def tokenize(contexts: Iterable[tuple[Asked, Sequence[Sentence]]], vectors: WordVectors) -> Tokens:
    texts: dict[str, int] = {}
    examples = [
        {
            "question_id": asked.question_id,
            "question": texts.setdefault(asked.question, len(texts)),
            "sentences": [texts.setdefault(sentence.text, len(texts)) for sentence in context],
            "kinds": [KINDS.index(sentence.kind) for sentence in context],
            "choices": [texts.setdefault(choice, len(texts)) for choice in asked.choices],
        }
        for asked, context in contexts
    ]
    words = {"": NULL_WORD}
    text_rows = []
    for text in texts:
        spans = word_spans(text)
        numbers = [words.setdefault(text[start:end].lower(), len(words)) for start, end in spans]
        starts, ends = [span[0] for span in spans], [span[1] for span in spans]
        text_rows.append({"text": text, "words": numbers, "starts": starts, "ends": ends})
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
        pa.Table.from_pylist(text_rows, schemas.TEXTS),
        pa.Table.from_pylist(examples, schemas.EXAMPLES),
    )


def _characters(word: str) -> list[int]:
    """ASCII keeps its codes; other scripts share the upper half."""
    return [
        ord(letter) if letter.isascii() else 128 + zlib.crc32(letter.encode()) % 128
        for letter in word[:WORD_CHARACTERS]
    ]
