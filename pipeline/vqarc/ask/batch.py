"""Files of many questions, and of their answers."""

from collections.abc import Sequence
from pathlib import Path

import pyarrow as pa

from vqarc.ask.answer import Answer
from vqarc.ask.answerer import Answerer, Query
from vqarc.core.console import track
from vqarc.core.errors import UserError
from vqarc.core.images import BrokenImageError, list_images, match_names, why_unmatched
from vqarc.core.tables import CSV_SUFFIXES, read_table, write_table
from vqarc.text.questions import question_fault


def read_queries(path: Path, folder: Path) -> list[Query]:
    rows = list(read_table(path, ["image", "question"]))
    if not rows:
        raise UserError(f"{path} has no questions")
    files = list_images(folder)
    names = match_names((row.image() for row in rows), files)
    for row in rows:
        if row.image() not in names:
            raise row.fault(f"{folder} has no picture {why_unmatched(row.image(), files)}")
        if fault := question_fault(row.text("question")):
            raise row.fault(fault)
    return [
        Query(files[names[row.image()]], row.text("question"), row.texts("choices")) for row in rows
    ]


def answer_all(answerer: Answerer, queries: Sequence[Query], folder: Path) -> list[dict]:
    """A record for each query. One about a broken picture has an `error` and no answer."""
    errors = {}
    for image in track(dict.fromkeys(query.image for query in queries), "Describing"):
        try:
            answerer.describe(image)
        except BrokenImageError as error:
            errors[image] = str(error)
    answers = iter(answerer.ask_many(query for query in queries if query.image not in errors))
    return [
        {"image": Path(query.image).relative_to(folder).as_posix(), "question": query.question}
        | (Answer(None, 0.0, [], []) if query.image in errors else next(answers)).to_dict()
        | {"error": errors.get(query.image)}
        for query in queries
    ]


def write_answers(path: Path, records: Sequence[dict]) -> None:
    if path.suffix.lower() in CSV_SUFFIXES:  # a cell cannot hold a list
        records = [
            record
            | {"alternatives": " | ".join(other["answer"] for other in record["alternatives"])}
            | {"evidence": " | ".join(sentence["text"] for sentence in record["evidence"])}
            for record in records
        ]
    write_table(path, pa.Table.from_pylist(records), {})
