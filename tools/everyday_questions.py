"""Write the two folders that the shipped reader is trained on. docs/reader.md has the steps.

    python tools/everyday_questions.py text BENCHMARKS OUTPUT
    python tools/everyday_questions.py photos BENCHMARKS PHOTOS OUTPUT

Both take the training parts of VQAv2, OK-VQA, A-OKVQA and any questions table in BENCHMARKS.
"""

import random
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import pandas as pd
import typer
from inflection import pluralize

from vqarc.captioning.phrases import some
from vqarc.config.params import DatasetParams
from vqarc.datasets.coco_boxes import Annotated, load_boxes
from vqarc.datasets.ingest import load_dataset
from vqarc.datasets.records import Question
from vqarc.io.image_names import list_images
from vqarc.text.coco_classes import plain_name

_BENCHMARKS = ("vqav2", "okvqa", "aokvqa", "aokvqa-direct")
_PRESENCE = (
    "Is there {a}?",
    "Is there {a} in the image?",
    "Are there any {s}?",
    "Can you see {a}?",
)
_COUNT = ("How many {s} are there?", "How many {s} are in the picture?", "How many {s} do you see?")
_MOST_COUNTED = 8  # people stop drawing boxes soon after
app = typer.Typer()


def training_questions(folder: Path) -> list[Question]:
    names = [*_BENCHMARKS, *(["folder"] if (folder / "questions.csv").exists() else [])]
    return [
        question
        for name in names
        for question in load_dataset(
            DatasetParams(name=name, path=str(folder), images=str(folder)), folder
        ).questions
        if question.splits == ["train"]
    ]


def from_boxes(truths: dict[str, Annotated]) -> Iterator[Question]:
    """Two things that are there, a count, and two that are not: a likely one, and any."""
    for image, truth in sorted(truths.items()):
        chance, there = random.Random(image), sorted(truth.boxes)
        others = [other for other in truths.values() if other.boxes.keys() & there]
        company = Counter(name for other in others for name in other.boxes if name not in there)
        absent = chance.sample([name for name, _ in company.most_common(8)], min(len(company), 1))
        absent.append(chance.choice([name for name in truth.classes if name not in there + absent]))
        cases = [(_PRESENCE, name, "yes") for name in chance.sample(there, min(len(there), 2))]
        cases += [(_PRESENCE, name, "no") for name in absent]
        counted = chance.choice(there if there and chance.random() < 0.9 else absent)
        if (count := len(truth.boxes.get(counted, []))) <= _MOST_COUNTED:
            cases.append((_COUNT, counted, str(count)))
        for wordings, label, answer in cases:
            name = chance.choice([label, plain_name(label)])
            text = chance.choice(wordings).format(a=some(name), s=pluralize(name))
            yield Question("", image, text, answer, ["train"])


def _number(image: str) -> str:
    return Path(image).stem.rpartition("_")[2].lstrip("0")


def write(questions: list[Question], output: Path) -> None:
    rows = [
        {
            "image": q.image,
            "question": q.text,
            "answer": q.votes or [q.answer],
            "choices": q.choices,
        }
        for q in questions
    ]
    output.mkdir(parents=True)
    pd.DataFrame(rows).to_parquet(output / "questions.parquet")


@app.command()
def text(benchmarks: Path, output: Path) -> None:
    write(training_questions(benchmarks), output)


@app.command()
def photos(benchmarks: Path, photos: Path, output: Path) -> None:
    """The questions about these photos, and more from people's boxes."""
    files, questions = list_images(photos), training_questions(benchmarks)
    # Each benchmark spells a photo's name in its own way, but all end in its number.
    names = {_number(name): name for name in files}
    own = [replace(q, image=names[n]) for q in questions if (n := _number(q.image)) in names]
    write([*own, *from_boxes(load_boxes(benchmarks, files))], output)
    (output / "images").symlink_to(photos.resolve())


if __name__ == "__main__":
    app()
