"""A user's own folder: a questions table, pictures, and optionally facts."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from vqarc.config.params import DatasetParams
from vqarc.datasets.answer_column import read_answers
from vqarc.datasets.embedded import unpack_image
from vqarc.datasets.records import Dataset, Question
from vqarc.errors import UserError
from vqarc.io.facts import read_facts
from vqarc.io.image_names import list_images, match_names
from vqarc.io.rows import Row
from vqarc.io.tables import SUFFIXES, read_table
from vqarc.records.query_type import CONCEPT_KINDS, QueryType
from vqarc.text.answers import answer_key
from vqarc.text.questions import question_fault

_SPLITS = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("validation", "valid", "val", "dev"), "validation"),
    **dict.fromkeys(("test", "testing"), "test"),
}


def load(params: DatasetParams, scratch: Path) -> Dataset:
    folder = Path(params.path)
    pictures: dict[str, Path] = {}
    rows, images = [], []
    for table in question_tables(folder):
        for row in read_table(table, ["image", "question", "answer"]):
            image = unpack_image(row, scratch, pictures)
            # Hugging Face names a picture from its table's own folder.
            beside = table.stem.lower() == "metadata" and image not in pictures
            images.append(
                (table.parent.relative_to(folder) / image).as_posix() if beside else image
            )
            rows.append(replace(row, cells={**row.cells, row.columns["image"]: None}))
    known = facts_file(folder)
    facts = {fact.fact_id: fact for fact in read_facts(known)} if known else {}
    questions: dict[str, Question] = {}
    labelled = zip(rows, images, read_answers(rows), _splits(rows, images, params), strict=True)
    for position, (row, image, answers, split) in enumerate(labelled):
        question = Question(
            row.text("question_id") or row.text("id") or str(position),
            image,
            row.required("question"),
            answers[0],
            [split],
            list(filter(None, row.choices())),
            type=row.text("type") or None,
            votes=answers if len(answers) > 1 else [],
        )
        if fault := question_fault(question.text, question.choices):
            raise row.fault(fault)
        if questions.setdefault(question.id, question) is not question:
            raise row.fault(f"the id {question.id} is used twice")
        if fact_id := row.text("fact_id"):
            kind = row.text("concept_kind").lower() or "object"
            if fact_id not in facts:
                raise row.fault(f"no fact has the id {fact_id}")
            if kind not in CONCEPT_KINDS:
                raise row.fault(f"concept_kind should be one of {', '.join(CONCEPT_KINDS)}")
            question.fact_id, fact = fact_id, facts[fact_id]
            if fact.relation:  # its subject is taken to be what is seen
                source = "image" if answer_key(answers[0]) == answer_key(fact.subject) else "kb"
                question.query_type = str(QueryType(fact.relation, kind, source))
    return Dataset(list(questions.values()), list(facts.values()), images=pictures)


def facts_file(folder: Path) -> Path | None:
    return _find(folder, "facts", (*SUFFIXES, ".txt"))


def tables_in(folder: Path) -> list[Path]:
    """Our questions table, or else Hugging Face's: metadata.csv, or files named for their split."""
    if found := _find(folder, "questions", SUFFIXES) or _find(folder, "metadata", SUFFIXES):
        return [found]
    return [
        path
        for path in sorted([*folder.glob("*"), *folder.glob("*/*")])
        if path.suffix.lower() in SUFFIXES and _named_split(path.relative_to(folder).parts)
    ]


def question_tables(folder: Path) -> list[Path]:
    if not (tables := tables_in(folder)):
        raise UserError(f"{folder} has no questions.csv; for a benchmark, name its --preset")
    return tables


def has_answers(folder: Path) -> bool:
    rows = (row for table in tables_in(folder) for row in read_table(table, ["image", "question"]))
    return any(row.text("answer") for row in rows)


def _named_split(parts: Sequence[str], pattern: str = r"(\w+?)(?:-\d.*|\.\w+)?") -> str | None:
    """The split that a path names, as in test/metadata.csv or data/test-00000-of-00002.parquet."""
    names = (re.fullmatch(pattern, part.lower()) for part in parts)
    return next((_SPLITS[name[1]] for name in names if name and name[1] in _SPLITS), None)


def _splits(rows: Sequence[Row], images: Sequence[str], params: DatasetParams) -> list[str]:
    """By the split column, or else by the names of the table or the pictures' folders."""
    if any(row.text("split") for row in rows):
        for row in rows:
            if (split := row.text("split")).lower() not in _SPLITS:
                raise row.fault(f"split should be train, validation or test, not {split!r}")
        return [_SPLITS[row.text("split").lower()] for row in rows]
    real = match_names(images, list_images(Path(params.images)))
    splits = [
        _named_split(row.path.relative_to(params.path).parts)
        or _named_split(real.get(image, image).split("/")[-2::-1], r"(\w+)")
        or "train"
        for row, image in zip(rows, images, strict=True)
    ]
    return splits if "train" in splits else ["train"] * len(rows)


def _find(folder: Path, stem: str, suffixes: tuple[str, ...]) -> Path | None:
    named = [path for path in sorted(folder.iterdir()) if path.stem.lower() == stem]
    found = [path for path in named if path.suffix.lower() in suffixes]
    if len(found) > 1:
        raise UserError(f"{folder} has both {found[0].name} and {found[1].name}: keep one")
    if not found and (unread := [path for path in named if path.is_file()]):
        raise UserError(f"{unread[0]}: save it as one of {', '.join(suffixes)}")
    return found[0] if found else None
