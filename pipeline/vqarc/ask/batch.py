"""Files of many questions, and of their answers."""

from collections.abc import Sequence
from pathlib import Path

import pyarrow as pa

from vqarc.ask.answer import Answer
from vqarc.ask.answerer import Query
from vqarc.core.errors import UserError
from vqarc.core.images import list_images, match_names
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
            raise row.fault(f"the picture {row.image()} is missing from {folder}, or there twice")
        if fault := question_fault(row.text("question")):
            raise row.fault(fault)
    return [
        Query(files[names[row.image()]], row.text("question"), row.texts("choices")) for row in rows
    ]


def answer_records(queries: Sequence[Query], answers: Sequence[Answer], folder: Path) -> list[dict]:
    return [
        {"image": Path(query.image).relative_to(folder).as_posix(), "question": query.question}
        | answer.to_dict()
        for query, answer in zip(queries, answers, strict=True)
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
