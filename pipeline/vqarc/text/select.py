"""Choosing the sentences that a reader sees. Nothing is cut anywhere else."""

import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from vqarc.core import schemas
from vqarc.core.params import SelectParams
from vqarc.core.ragged import Ragged
from vqarc.core.sentence import Sentence
from vqarc.text.words import content_stems, split_sentences, split_words, word_spans

type Contexts = Mapping[str, Sequence[Sentence]]  # by question id


def select(
    question: str,
    paragraph: Sequence[Sentence],
    focus: Sequence[Sentence],
    facts: Sequence[Sentence],
    params: SelectParams,
) -> list[Sentence]:
    """Focus sentences, the best facts, then the paragraph, as far as whole sentences fit."""
    first = _measure((*focus, *facts[: params.max_facts]), params.max_words)
    rest = _measure(tuple(paragraph), params.max_words)
    offered = {**first, **{text: piece for text, piece in rest.items() if text not in first}}
    wanted = list(offered)
    if params.by_question and sum(piece.length for piece in offered.values()) > params.max_words:
        stems = content_stems(question)
        wanted[len(first) :] = sorted(
            wanted[len(first) :], key=lambda text: -len(stems & offered[text].stems)
        )
    room, kept = params.max_words, set()
    for text in wanted:
        if (length := offered[text].length) <= room:
            room -= length
            kept.add(text)
    return [piece.sentence for text, piece in offered.items() if text in kept]


class _Piece(NamedTuple):
    sentence: Sentence
    length: int
    stems: set[str]


@lru_cache(maxsize=256)  # a paragraph serves many questions
def _measure(sentences: tuple[Sentence, ...], max_words: int) -> dict[str, _Piece]:
    """The different sentences, by their text."""
    measured = {}
    for sentence in sentences:
        for piece in _pieces(sentence, max_words):
            if piece.text not in measured:
                measured[piece.text] = _Piece(piece, _length(piece.text), _stems(piece.text))
    return measured


_stems = lru_cache(maxsize=1 << 16)(content_stems)


@lru_cache(maxsize=1 << 16)
def _length(text: str) -> int:
    return len(split_words(text))


def _pieces(sentence: Sentence, max_words: int) -> Iterable[Sentence]:
    """A row too long for any context is a paragraph in itself: split it rather than lose it."""
    if _length(sentence.text) <= max_words:
        return [sentence] if _length(sentence.text) else []
    pieces = []
    for text in split_sentences(sentence.text):
        spans = word_spans(text)
        for first in range(0, len(spans), max_words):
            part = spans[first : first + max_words]
            pieces.append(replace(sentence, text=text[part[0][0] : part[-1][1]]))
    return pieces


def write_contexts(
    folder: Path,
    contexts: Contexts | Iterable[tuple[str, Sequence[Sentence]]],
    made_by: Mapping[str, Any],
) -> None:
    numbers: dict[Sentence, int] = {}
    rows = (
        {"question_id": name, "sentences": [numbers.setdefault(s, len(numbers)) for s in context]}
        for name, context in (contexts.items() if isinstance(contexts, Mapping) else contexts)
    )
    schemas.write_rows(folder / "contexts.parquet", schemas.CONTEXTS, rows, made_by)
    sentences = (
        {"text": s.text, "kind": s.kind, "score": s.score, "box": s.box, "fact_id": s.fact_id}
        for s in numbers
    )
    schemas.write_rows(folder / "sentences.parquet", schemas.SENTENCES, sentences, {})


class _StoredContexts(Mapping[str, Sequence[Sentence]]):
    """Contexts stay numbers in Arrow until they are asked for."""

    def __init__(self, folder: Path, with_boxes: bool) -> None:
        columns = ["text", "kind", "score", "fact_id", *(["box"] if with_boxes else [])]
        self._sentences = [
            Sentence(text, sys.intern(kind), score, tuple(box[0]) if any(box) else None, fact_id)
            for text, kind, score, fact_id, *box in schemas.stream(
                folder / "sentences.parquet", columns
            )
        ]
        table = schemas.read(folder / "contexts.parquet")
        self._rows = {name: row for row, name in enumerate(table["question_id"].to_pylist())}
        self._numbers = Ragged(table["sentences"])

    def __getitem__(self, question_id: str) -> list[Sentence]:
        numbers = self._numbers[self._rows[question_id]].tolist()
        return [self._sentences[number] for number in numbers]

    def __iter__(self) -> Iterator[str]:
        return iter(self._rows)

    def __len__(self) -> int:
        return len(self._rows)


def load_contexts(folder: Path, with_boxes: bool = True) -> Contexts:
    return _StoredContexts(folder, with_boxes)
