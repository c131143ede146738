"""COCO-QA (Ren, Kiros and Zemel): four line-aligned files for each split."""

from pathlib import Path

from vqarc.core.errors import UserError
from vqarc.core.params import DatasetParams
from vqarc.core.tables import read_lines
from vqarc.datasets.records import Dataset, Question

_TYPES = {"0": "object", "1": "number", "2": "color", "3": "location"}
_OFFICIAL_QUESTION_COUNT = 78_736 + 38_948


def load(params: DatasetParams, scratch: Path) -> Dataset:
    folder = Path(params.path)
    # A folder without training pictures or their captions is a re-split of the official test set.
    resplit = (folder / "captions_val2014.json").exists() and not any(folder.glob("*train2014*"))
    questions = [
        *_read(folder / "train", "train", "val2014" if resplit else "train2014"),
        *_read(folder / "test", "test", "val2014"),
    ]
    complete = len(questions) == _OFFICIAL_QUESTION_COUNT
    return Dataset(questions, exact_answers=True, comparable=complete)


def _read(folder: Path, split: str, coco_part: str) -> list[Question]:
    columns = [
        read_lines(folder / f"{name}.txt") for name in ("img_ids", "questions", "answers", "types")
    ]
    if len(set(map(len, columns))) > 1:
        raise UserError(f"{folder}: its four files should have the same number of lines")
    return [
        Question(
            str(position) if split == "test" else f"train-{position}",
            f"COCO_{coco_part}_{int(image):012d}.jpg",
            text,
            answer,
            [split],
            type=_TYPES[kind],
        )
        for position, (image, text, answer, kind) in enumerate(zip(*columns, strict=True))
    ]
