"""Numbering words and characters. Each distinct word and each distinct text is stored once."""

import random
import zlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from itertools import starmap
from pathlib import Path
from typing import Any, Self

import pyarrow as pa

from vqarc.context.vectors import WordVectors
from vqarc.io import schemas
from vqarc.records.question import Asked
from vqarc.records.sentence import KINDS, Sentence
from vqarc.text.words import base_form, lower_words, word_spans

WORD_CHARACTERS = 16
NULL_WORD = 0  # opens every context; a span reader points at it when the answer is not there
_KIND_NUMBERS = {kind: number for number, kind in enumerate(KINDS)}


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
        return cls(*(schemas.read(folder / f"{field.name}.parquet") for field in fields(cls)))


def tokenize(contexts: Iterable[tuple[Asked, Sequence[Sentence]]], vectors: WordVectors) -> Tokens:
    texts: dict[str, int] = {}
    words = {"": NULL_WORD}

    def example(asked: Asked, context: Sequence[Sentence]) -> dict[str, Any]:
        voted, context = [s for s in context if s.votes], [s for s in context if not s.votes]
        return {
            "question_id": asked.question_id,
            "image": asked.image,
            "question": texts.setdefault(asked.question, len(texts)),
            "sentences": [texts.setdefault(sentence.text, len(texts)) for sentence in context],
            "kinds": [_KIND_NUMBERS[sentence.kind] for sentence in context],
            "scores": [1 if sentence.score is None else sentence.score for sentence in context],
            "choices": [texts.setdefault(choice, len(texts)) for choice in asked.choices],
            "voted": [texts.setdefault(sentence.answer or "", len(texts)) for sentence in voted],
            "votes": [vote for sentence in voted for vote in sentence.vote_row()],
        }

    def numbered(text: str) -> dict[str, Any]:
        spans = word_spans(text)
        numbers = [words.setdefault(word, len(words)) for word in lower_words(text)]
        starts, ends = [span[0] for span in spans], [span[1] for span in spans]
        capitals = [start > 0 and text[start].isupper() for start in starts]  # not a first word
        return dict(zip(schemas.TEXTS.names, (text, numbers, starts, ends, capitals), strict=True))

    examples = schemas.table_of(starmap(example, contexts), schemas.EXAMPLES)
    text_table = schemas.table_of(map(numbered, texts), schemas.TEXTS)
    word_rows = [
        {
            "word": word,
            "form": base_form(word),
            "vector_ids": rows,
            "character_ids": _characters(word),
        }
        for word, rows in zip(words, vectors.rows(list(words)), strict=True)
    ]
    return Tokens(pa.Table.from_pylist(word_rows, schemas.WORDS), text_table, examples)


def shuffle_questions(tokens: Tokens, seed: int) -> Tokens:
    """The same examples, with each question's words in a random order."""
    chance, words = random.Random(seed), tokens.texts["words"].to_pylist()
    for text in sorted(set(tokens.examples["question"].to_pylist())):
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
