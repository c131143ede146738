"""The select stage's output: each question's sentences."""

import math
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import starmap
from pathlib import Path
from typing import Any

from vqarc.io import schemas
from vqarc.io.ragged import Ragged
from vqarc.records.sentence import WITNESSES, Sentence


def write_contexts(
    folder: Path,
    contexts: Iterable[tuple[str, Sequence[Sentence]]],
    made_by: Mapping[str, Any],
) -> None:
    numbers: dict[Sentence, int] = {}
    rows = (
        {"question_id": name, "sentences": [numbers.setdefault(s, len(numbers)) for s in context]}
        for name, context in contexts
    )
    schemas.write_rows(folder / "contexts.parquet", schemas.CONTEXTS, rows, made_by)
    sentences = (
        {"text": s.text, "kind": s.kind, "score": s.score, "box": s.box, "fact_id": s.fact_id}
        | {"answer": s.answer, "votes": s.vote_row()}
        for s in numbers
    )
    schemas.write_rows(folder / "sentences.parquet", schemas.SENTENCES, sentences, {})


def _sentence(
    text: str,
    kind: str,
    score: float | None,
    fact_id: str | None,
    answer: str | None,
    row: list[float],
    box: list[float] | None = None,
) -> Sentence:
    votes = {name: vote for name, vote in zip(WITNESSES, row, strict=False) if not math.isnan(vote)}
    corners: Any = tuple(box) if box else None
    return Sentence(text, sys.intern(kind), score, corners, fact_id, answer, votes or None)


class StoredContexts(Mapping[str, Sequence[Sentence]]):
    """By question id. They stay numbers in Arrow until they are asked for."""

    def __init__(self, folder: Path, with_boxes: bool = True) -> None:
        columns = ["text", "kind", "score", "fact_id", "answer", "votes"]
        rows = schemas.stream(folder / "sentences.parquet", columns + ["box"] * with_boxes)
        self._sentences = list(starmap(_sentence, rows))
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
