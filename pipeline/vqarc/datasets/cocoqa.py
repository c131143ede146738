"""COCO-QA (Ren, Kiros and Zemel): four line-aligned files for each split."""

from pathlib import Path

from vqarc.config.params import DatasetParams
from vqarc.datasets.records import Dataset, Question
from vqarc.errors import UserError
from vqarc.io.files import read_lines

_TYPES = {"0": "object", "1": "number", "2": "color", "3": "location"}
_OFFICIAL_QUESTION_COUNT = 78_736 + 38_948


def load(params: DatasetParams, scratch: Path) -> Dataset:
    folder = Path(params.path)
    questions = [*_read(folder / "train", "train"), *_read(folder / "test", "test")]
    complete = len(questions) == _OFFICIAL_QUESTION_COUNT
    return Dataset(questions, exact_answers=True, comparable=complete)


def _read(folder: Path, split: str) -> list[Question]:
    columns = [
        read_lines(folder / f"{name}.txt") for name in ("img_ids", "questions", "answers", "types")
    ]
    if len(set(map(len, columns))) > 1:
        raise UserError(f"{folder}: its four files should have the same number of lines")
    return [
        Question(
            str(position) if split == "test" else f"train-{position}",
            str(int(image)),  # which of COCO's parts holds it, only its file can tell
            text,
            answer,
            [split],
            type=_TYPES[kind],
        )
        for position, (image, text, answer, kind) in enumerate(zip(*columns, strict=True))
    ]
