"""What a dataset loader returns."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from vqarc.config.params import DatasetParams
from vqarc.records.fact import Fact


@dataclass(slots=True)
class Question:
    id: str
    image: str
    text: str
    answer: str
    splits: list[str | None]  # for each fold: train, validation, test, or None if it is left out
    choices: list[str] = field(default_factory=list)
    type: str | None = None  # for scores by type; by default, the question word
    fact_id: str | None = None  # the supporting fact
    query_type: str | None = None
    votes: list[str] = field(default_factory=list)  # where there are several answers, all of them


@dataclass
class Dataset:
    questions: list[Question]
    facts: list[Fact] = field(default_factory=list)
    exact_answers: bool = False  # whether "book" and "books" are different answers
    scoring: str | None = None  # vqa, aokvqa or pope, for their official rules
    comparable: bool = False  # whether scores can be set against published ones
    images: dict[str, Path] = field(default_factory=dict)  # those that the loader saved itself


class Loader(Protocol):
    def __call__(self, params: DatasetParams, scratch: Path) -> Dataset:
        """Read `params.path`. A loader that makes pictures saves them below `scratch`."""
