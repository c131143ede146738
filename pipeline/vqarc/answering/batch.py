"""Files of many questions, and of their answers."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa

from vqarc.answering.answer import Answer
from vqarc.answering.answerer import Answerer, Given, Query
from vqarc.console import track
from vqarc.datasets.embedded import unpack_image
from vqarc.errors import UserError
from vqarc.io.image_names import match_names, why_unmatched
from vqarc.io.images import BrokenImageError
from vqarc.io.tables import CSV_SUFFIXES, column_name, read_table, write_table
from vqarc.text.questions import asking_fault

type Record = dict[str, Any]
_ADDED = {"answer", "confidence", "alternatives", "evidence", "note", "error"}


@dataclass
class Job:
    query: Query
    image: str  # the picture's name in its folder
    cells: Record  # the table's row


def read_jobs(path: Path, folder: Path, files: dict[str, Path], scratch: Path) -> list[Job]:
    """`files` are the folder's pictures. `scratch` takes those that the table holds itself."""
    rows = [
        (row, unpack_image(row, scratch, files)) for row in read_table(path, ["image", "question"])
    ]
    if not rows:
        raise UserError(f"{path} has no questions")
    names = match_names((image for _, image in rows), files)
    jobs = []
    for row, image in rows:
        if image not in names:
            raise row.fault(f"{folder} has no picture {why_unmatched(image, files)}")
        query = Query(files[names[image]], row.text("question"), list(filter(None, row.choices())))
        if fault := asking_fault(query.question, query.choices):
            raise row.fault(fault)
        embedded = {row.columns["image"]: image} if row.embedded_image() else {}
        jobs.append(Job(query, names[image], {**row.cells, **embedded}))
    return jobs


def answer_all(
    answerer: Answerer, jobs: Sequence[Job], paragraphs: Given | None = None, focus: bool = True
) -> list[Record]:
    """A record for each job. One about a broken picture has an `error` and no answer."""
    errors, images = {}, dict.fromkeys(job.query.image for job in jobs)
    for image in track([i for i in images if str(i) not in (paragraphs or ())], "Describing"):
        try:
            answerer.paragraph_to_read(image)
        except BrokenImageError as error:
            errors[image] = str(error)
    queries = (job.query for job in jobs if job.query.image not in errors)
    answers = iter(answerer.ask_many(queries, paragraphs, focus))
    return [
        {"image": job.image, "question": job.query.question}
        | own
        | (Answer(None, 0.0, [], []) if job.query.image in errors else next(answers)).to_dict()
        | {"error": errors.get(job.query.image)}
        for job, own in zip(jobs, _own_columns(jobs), strict=True)
    ]


def _own_columns(jobs: Sequence[Job]) -> list[Record]:
    """The table's cells. A column whose name the output needs gets `given_` before it."""
    repeated = {
        "image": [job.image for job in jobs],
        "question": [job.query.question for job in jobs],
    }
    columns = list(dict.fromkeys(column for job in jobs for column in job.cells))
    taken, names = {*_ADDED, *repeated, *map(column_name, columns)}, {}
    for column in columns:
        name = column_name(column)
        if repeated.get(name) != [job.cells.get(column) for job in jobs]:
            names[column] = column
            while name in {*_ADDED, *repeated} and column_name(names[column]) in taken:
                names[column] = f"given_{names[column]}"
    return [{name: job.cells.get(column) for column, name in names.items()} for job in jobs]


def write_answers(path: Path, records: Sequence[Record]) -> None:
    flat = path.suffix.lower() in CSV_SUFFIXES  # a cell cannot hold a list
    names = records[0] if records else ["image"]
    columns = {name: [record[name] for record in records] for name in names}
    for name, part in (("alternatives", "answer"), ("evidence", "text")):
        if flat and name in columns:
            columns[name] = [" | ".join(item[part] for item in items) for items in columns[name]]
    write_table(path, pa.table({name: _array(cells) for name, cells in columns.items()}), {})


def _array(cells: list[Any]) -> pa.Array:
    try:
        return pa.array(cells)
    except pa.ArrowException, OverflowError:  # a spreadsheet's column may mix numbers and text
        return pa.array(
            [c if isinstance(c, str | None) else json.dumps(c, default=str) for c in cells]
        )
