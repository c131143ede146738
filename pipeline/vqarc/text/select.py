"""Choosing the sentences that a reader sees. Nothing is cut anywhere else."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from vqarc.core import schemas
from vqarc.core.params import SelectParams
from vqarc.core.sentence import Sentence
from vqarc.text.words import content_stems, word_spans

Contexts = Mapping[str, Sequence[Sentence]]  # by question id


def select(
    question: str,
    paragraph: Sequence[Sentence],
    focus: Sequence[Sentence],
    facts: Sequence[Sentence],
    params: SelectParams,
) -> list[Sentence]:
    """Focus sentences, the best facts, then the paragraph, as far as whole sentences fit."""
    ordered = [*focus, *facts[: params.max_facts], *paragraph]
    distinct: dict[str, Sentence] = {}
    for sentence in ordered:
        for piece in _pieces(sentence, params.max_words):
            distinct.setdefault(piece.text, piece)
    sentences = list(distinct.values())

    wanted = sentences
    if params.by_question:
        stems = content_stems(question)
        wanted = sorted(
            sentences,
            key=lambda s: (
                (0, 0) if s.kind in ("focus", "fact") else (1, -len(stems & _stems(s.text)))
            ),
        )
    room, kept = params.max_words, set()
    for sentence in wanted:
        if _length(sentence.text) <= room:
            room -= _length(sentence.text)
            kept.add(sentence.text)
    return [sentence for sentence in sentences if sentence.text in kept]


_stems = lru_cache(maxsize=1 << 16)(content_stems)


@lru_cache(maxsize=1 << 16)
def _length(text: str) -> int:
    return len(word_spans(text))


def _pieces(sentence: Sentence, max_words: int) -> Iterable[Sentence]:
    """A row too long for any context is a paragraph in itself: split it rather than lose it."""
    if _length(sentence.text) <= max_words:
        return [sentence] if _length(sentence.text) else []
    pieces = []
    for text in re.split(r"(?<=[.!?])\s+", sentence.text):
        spans = word_spans(text)
        for first in range(0, len(spans), max_words):
            part = spans[first : first + max_words]
            pieces.append(replace(sentence, text=text[part[0][0] : part[-1][1]]))
    return pieces


def write_contexts(folder: Path, contexts: Contexts, made_by: Mapping[str, Any]) -> None:
    numbers: dict[Sentence, int] = {}
    rows = [
        {
            "question_id": question_id,
            "sentences": [numbers.setdefault(s, len(numbers)) for s in context],
        }
        for question_id, context in contexts.items()
    ]
    schemas.write_rows(folder / "sentences.parquet", schemas.SENTENCES, map(asdict, numbers), {})
    schemas.write_rows(folder / "contexts.parquet", schemas.CONTEXTS, rows, made_by)


def load_contexts(folder: Path) -> Contexts:
    sentences = [
        Sentence(
            row["text"], row["kind"], row["score"], row["box"] and tuple(row["box"]), row["fact_id"]
        )
        for row in schemas.read_rows(folder / "sentences.parquet")
    ]
    return {
        row["question_id"]: [sentences[number] for number in row["sentences"]]
        for row in schemas.read_rows(folder / "contexts.parquet")
    }
