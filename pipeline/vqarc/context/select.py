"""Choosing the sentences that a reader sees. Nothing is cut anywhere else."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from vqarc.config.params import SelectParams
from vqarc.context.geometry import placements
from vqarc.records.sentence import Sentence
from vqarc.text.words import content_stems, split_sentences, split_words, word_spans


def select(
    question: str,
    paragraph: Sequence[Sentence],
    focus: Sequence[Sentence],
    facts: Sequence[Sentence],
    params: SelectParams,
) -> list[Sentence]:
    """Focus sentences, the best facts, then the paragraph, as far as whole sentences fit.

    Those with witnesses' votes come last and take no room: their words are not read.
    """
    voted, focus = [s for s in focus if s.votes], [s for s in focus if not s.votes]
    if params.geometry:
        focus += placements(question, paragraph)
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
    return [piece.sentence for text, piece in offered.items() if text in kept] + voted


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
