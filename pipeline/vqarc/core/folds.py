"""An ingested dataset and its folds, as the later stages see them."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import pyarrow.compute as pc

from vqarc.core import layout, schemas
from vqarc.core.errors import UserError

ImageFiles = Mapping[str, Path | None]  # by name; None for an image whose pixels are not here


@dataclass(frozen=True, slots=True)
class Asked:
    question_id: str
    image: str
    question: str
    choices: list[str]
    split: str


@dataclass(frozen=True, slots=True)
class Label:
    answer: str
    type: str = ""
    fact_id: str | None = None
    query_type: str | None = None


def load_manifest(path: Path) -> ImageFiles:
    return {row["image"]: row["file"] and Path(row["file"]) for row in schemas.read_rows(path)}


def load_splits(fold: int, project: Path = Path()) -> dict[str, str]:
    rows = schemas.read(project / layout.SPLITS).filter(pc.field("fold") == fold).to_pydict()
    if not rows["split"]:
        raise UserError(f"the dataset has no fold {fold}")
    return dict(zip(rows["question_id"], rows["split"], strict=True))


def load_questions(fold: int, project: Path = Path()) -> list[Asked]:
    splits = load_splits(fold, project)
    rows = schemas.read_rows(project / layout.QUESTIONS)
    return [
        Asked(**row, split=splits[row["question_id"]])
        for row in rows
        if row["question_id"] in splits
    ]


def load_labels(path: Path, fold: int) -> dict[str, Label]:
    table = schemas.read(path).filter(pc.field("fold") == fold).drop_columns("fold")
    return {row.pop("question_id"): Label(**row) for row in table.to_pylist()}


def has_exact_answers(labels: Path) -> bool:
    return schemas.made_by(labels)["exact_answers"]
