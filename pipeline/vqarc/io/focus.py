"""The focus file: one row a sentence, for each image and question."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa

from vqarc.io import schemas
from vqarc.io.paragraphs import CORNERS, box_in, parts
from vqarc.io.rows import Row
from vqarc.io.tables import read_table, write_table
from vqarc.records.question import Asked
from vqarc.records.sentence import WITNESSES, Sentence


@dataclass
class Focus:
    sentences: list[Sentence]
    direct_answer: str | None = None  # the captioner's own reply, for comparison
    sha256: str | None = None


type Focuses = dict[tuple[str, str], Focus]  # by image and question


def question_key(question: str) -> str:
    return " ".join(question.casefold().split())


def with_choices(asked: Asked) -> str:
    """How the file names a question whose choices the witnesses were shown."""
    return (
        f"{asked.question} ({' | '.join(sorted(asked.choices))})"
        if asked.choices
        else asked.question
    )


def find_focus(focuses: Focuses, image: str, asked: Asked) -> Focus | None:
    keys = ((image, question_key(text)) for text in (with_choices(asked), asked.question))
    return next((focuses[key] for key in keys if key in focuses), None)


def read_focus(path: Path) -> Focuses:
    """A focus file or a folder of parts, by image and `question_key`."""
    focuses: Focuses = {}
    for part in parts(path, "focus"):
        for row in read_table(part, ["image", "question", "text"]):
            key = (row.image(), question_key(row.required("question")))
            blank = Focus([], row.text("answer") or None, row.text("sha256").lower() or None)
            focus = focuses.setdefault(key, blank)
            text = row.required("text") if row.text("candidate") else row.text("text")
            if text and all(text != sentence.text for sentence in focus.sentences):
                focus.sentences.append(_sentence(row))
    return focuses


def _sentence(row: Row) -> Sentence:
    votes = {name: vote for name in WITNESSES if (vote := row.number(name)) is not None}
    if not all(0 <= vote <= 1 for vote in votes.values()):
        raise row.fault("a witness's vote should be from 0 to 1")
    answer = row.required("candidate") if votes else None
    text, score = row.text("text"), row.number("score")
    return Sentence(text, "focus", score, box_in(row), None, answer, votes or None)


def write_focus(path: Path, focuses: Focuses, made_by: Mapping[str, Any]) -> None:
    rows = [
        {"image": image, "question": question, "text": sentence.text, "score": sentence.score}
        | {"answer": focus.direct_answer, "sha256": focus.sha256, "candidate": sentence.answer}
        | dict(zip(CORNERS, sentence.box or (), strict=False))
        | dict(sentence.votes or {})
        for (image, question), focus in sorted(focuses.items())
        for sentence in focus.sentences or [Sentence("")]
    ]
    write_table(path, pa.Table.from_pylist(rows, schemas.FOCUS), made_by)
