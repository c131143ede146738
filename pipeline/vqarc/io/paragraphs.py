"""The paragraphs file: one row a sentence, in Parquet, JSON Lines or CSV."""

import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from vqarc.errors import UserError
from vqarc.io import schemas
from vqarc.io.rows import Row
from vqarc.io.tables import SUFFIXES, read_table, write_table
from vqarc.records.sentence import KINDS, Box, Paragraphs, Sentence

CORNERS = ("x0", "y0", "x1", "y1")
FRACTIONS = (1, 1)  # as a size: the boxes are shares of a picture whose size is not known
_MOST_FRACTION = 1.1  # a detector's boxes may reach a little past the edge
_PARAGRAPH_KINDS = KINDS[: KINDS.index("focus")]


@dataclass
class Paragraph:
    """An image's sentences, and which picture exactly they were written about."""

    sentences: list[Sentence] = field(default_factory=list)
    sha256: str | None = None
    size: tuple[int, int] | None = None


def write_paragraphs(
    path: Path, paragraphs: Mapping[str, Paragraph], made_by: Mapping[str, Any]
) -> None:
    rows = (row for image in sorted(paragraphs) for row in _rows(image, paragraphs[image]))
    write_table(path, schemas.table_of(rows, schemas.PARAGRAPHS), made_by)


def _rows(image: str, paragraph: Paragraph) -> Iterator[dict[str, Any]]:
    width, height = paragraph.size or (None, None)
    identity = {"image": image, "sha256": paragraph.sha256, "width": width, "height": height}
    # An empty text records that the image was described, and that there was nothing to say.
    for sentence in paragraph.sentences or [Sentence("")]:
        box = dict(zip(CORNERS, sentence.box or (), strict=False))
        yield (
            identity | box | {"text": sentence.text, "kind": sentence.kind, "score": sentence.score}
        )


def parts(path: Path, stem: str) -> list[Path]:
    """The file itself or, in a folder, its parts: the tables whose names begin with `stem`."""
    if not path.is_dir():
        return [path]
    found = [part for part in sorted(path.glob(f"{stem}*")) if part.suffix.lower() in SUFFIXES]
    if not found:
        raise UserError(f"{path} has no file named like {stem}.parquet")
    return found


def holds_paragraphs(path: Path) -> bool:
    """By its name, or by those of the files in it."""
    files = path.glob("paragraphs*") if path.is_dir() else [path]
    return any(file.suffix.lower() in SUFFIXES for file in files)


def read_paragraphs(path: Path) -> dict[str, Paragraph]:
    paragraphs: dict[str, Paragraph] = {}
    for part in parts(path, "paragraphs"):
        for row in read_table(part, ["image", "text"]):
            paragraph = paragraphs.setdefault(row.image(), Paragraph())
            sha256 = row.text("sha256").lower() or paragraph.sha256
            if paragraph.sha256 not in (None, sha256):
                raise row.fault(f"{row.image()} has another sha256 in an earlier row")
            paragraph.sha256 = sha256
            if (width := row.number("width")) and (height := row.number("height")):
                paragraph.size = (round(width), round(height))
            if text := row.text("text"):
                paragraph.sentences.append(
                    Sentence(text, _kind(row), row.number("score"), box_in(row))
                )
    for paragraph in paragraphs.values():
        if 0 < max((max(s.box) for s in paragraph.sentences if s.box), default=0) <= _MOST_FRACTION:
            paragraph.sentences = scale_boxes(paragraph.sentences, *(paragraph.size or (1, 1)))
            paragraph.size = paragraph.size or FRACTIONS
    if paragraphs and not any(p.sentences or p.sha256 for p in paragraphs.values()):
        raise UserError(f"{path}: its text column is empty")
    return paragraphs


def scale_boxes(sentences: list[Sentence], across: float, down: float) -> list[Sentence]:
    return [
        replace(s, box=(s.box[0] * across, s.box[1] * down, s.box[2] * across, s.box[3] * down))
        if s.box
        else s
        for s in sentences
    ]


def load_paragraphs(path: Path) -> Paragraphs:
    """The describe stage's own output, which needs no checking."""
    paragraphs: Paragraphs = {}
    columns = ["image", "text", "kind", "score", *CORNERS]
    for image, text, kind, score, x0, y0, x1, y1 in schemas.stream(path, columns):
        sentences = paragraphs.setdefault(image, [])
        if text:
            box = None if x0 is None else (x0, y0, x1, y1)
            sentences.append(Sentence(text, sys.intern(kind), score, box))
    return paragraphs


def _kind(row: Row) -> str:
    kind = row.text("kind").lower() or "caption"
    if kind not in _PARAGRAPH_KINDS:
        raise row.fault(f"kind should be one of {', '.join(_PARAGRAPH_KINDS)}, not {kind!r}")
    return kind


def box_in(row: Row) -> Box | None:
    corners = [number for name in CORNERS if (number := row.number(name)) is not None]
    if not corners:
        return None
    if len(corners) < 4:
        raise row.fault("a box needs all of x0, y0, x1 and y1")
    x0, y0, x1, y1 = corners
    if x1 < x0 or y1 < y0:
        raise row.fault("x1, y1 is a box's lower right corner, not its width and height")
    return (x0, y0, x1, y1)
