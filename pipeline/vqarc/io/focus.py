"""The focus file: one row a sentence, for each image and question."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa

from vqarc.io import schemas
from vqarc.io.paragraphs import parts
from vqarc.io.tables import read_table, write_table
from vqarc.records.sentence import Sentence


@dataclass
class Focus:
    sentences: list[Sentence]
    direct_answer: str | None = None  # the captioner's own reply, for comparison
    sha256: str | None = None


type Focuses = dict[tuple[str, str], Focus]  # by image and question


def question_key(question: str) -> str:
    return " ".join(question.casefold().split())


def read_focus(path: Path) -> Focuses:
    """A focus file or a folder of parts, by image and `question_key`."""
    focuses: Focuses = {}
    for part in parts(path, "focus"):
        for row in read_table(part, ["image", "question", "text"]):
            key = (row.image(), question_key(row.required("question")))
            blank = Focus([], row.text("answer") or None, row.text("sha256").lower() or None)
            focus = focuses.setdefault(key, blank)
            text = row.text("text")
            if text and all(text != sentence.text for sentence in focus.sentences):
                focus.sentences.append(Sentence(text, "focus", row.number("score")))
    return focuses


def write_focus(path: Path, focuses: Focuses, made_by: Mapping[str, Any]) -> None:
    rows = [
        {"image": image, "question": question, "text": sentence.text, "score": sentence.score}
        | {"answer": focus.direct_answer, "sha256": focus.sha256}
        for (image, question), focus in sorted(focuses.items())
        for sentence in focus.sentences or [Sentence("")]
    ]
    write_table(path, pa.Table.from_pylist(rows, schemas.FOCUS), made_by)
