"""DAQUAR (Malinowski and Fritz): question and answer lines alternate."""

import re
from pathlib import Path

from vqarc.config.params import DatasetParams
from vqarc.datasets.records import Dataset, Question
from vqarc.errors import UserError
from vqarc.io.files import read_lines

_IMAGE = re.compile(r"image\d+")
_USUAL_ENDING = re.compile(r"\s*\bin (?:the|this) image\d+\s*\?$")


def load_all(params: DatasetParams, scratch: Path) -> Dataset:
    return _load(Path(params.path), "qa.894.raw.train.txt", "qa.894.raw.test.txt")


def load_reduced(params: DatasetParams, scratch: Path) -> Dataset:
    return _load(Path(params.path), "qa.37.raw.train.txt", "qa.37.raw.reduced.test.txt")


def _load(folder: Path, train: str, test: str) -> Dataset:
    questions = _read(folder / train, "train") + _read(folder / test, "test")
    return Dataset(questions, exact_answers=True, comparable=True)


def _read(path: Path, split: str) -> list[Question]:
    lines = read_lines(path)
    if len(lines) % 2:
        raise UserError(f"{path}: questions and answers should alternate, but a line is left over")
    questions = []
    for position, (line, answer) in enumerate(zip(lines[::2], lines[1::2], strict=True)):
        if not (images := _IMAGE.findall(line)):
            raise UserError(f"{path}: the question {line!r} names no image")
        # The image's number is no part of the question, and a reader could memorise it.
        text = _IMAGE.sub("image", _USUAL_ENDING.sub(" ?", line))
        name = str(position) if split == "test" else f"train-{position}"
        questions.append(
            Question(name, f"{images[-1]}.png", text, answer, [split], type=_type(text))
        )
    return questions


def _type(question: str) -> str:
    if question.startswith("how many"):
        return "number"
    return "color" if re.match(r"what (is |are )?(the )?colou?r", question) else "object"
