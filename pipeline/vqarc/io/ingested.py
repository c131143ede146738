"""An ingested dataset and its folds, as the later stages see them."""

import sys
from collections.abc import Mapping
from pathlib import Path

from vqarc.errors import UserError
from vqarc.io import layout, schemas
from vqarc.records.question import Asked, Label

type ImageFiles = Mapping[str, Path | None]  # by name; None for an image whose pixels are not here


def load_manifest(path: Path) -> ImageFiles:
    return {row["image"]: row["file"] and Path(row["file"]) for row in schemas.read_rows(path)}


def load_splits(fold: int, project: Path = Path()) -> dict[str, str]:
    rows = schemas.stream(project / layout.SPLITS, schemas.SPLITS.names)
    splits = {name: sys.intern(split) for in_fold, name, split in rows if in_fold == fold}
    if not splits:
        raise UserError(f"the dataset has no fold {fold}")
    return splits


def load_questions(fold: int, project: Path = Path()) -> list[Asked]:
    splits = load_splits(fold, project)
    rows = schemas.stream(project / layout.QUESTIONS, schemas.QUESTIONS.names)
    return [
        Asked(name, image, question, choices, splits[name])
        for name, image, question, choices in rows
        if name in splits
    ]


def load_labels(path: Path, fold: int) -> dict[str, Label]:
    rows = schemas.stream(path, schemas.LABELS.names)
    return {name: Label(*label) for in_fold, name, *label in rows if in_fold == fold}


def has_exact_answers(labels: Path) -> bool:
    return schemas.made_by(labels)["exact_answers"]
