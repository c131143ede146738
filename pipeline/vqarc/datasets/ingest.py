"""Loading a dataset, checking it, and writing it as tables."""

from collections.abc import Container, Iterator
from pathlib import Path
from typing import Any

from vqarc.config.params import DatasetParams
from vqarc.config.plugins import resolve
from vqarc.config.registry import LOADERS
from vqarc.console import say, track
from vqarc.datasets.records import Dataset, Loader, Question
from vqarc.datasets.splits import complete_splits
from vqarc.errors import UserError, some_of
from vqarc.io import schemas
from vqarc.io.facts import write_facts
from vqarc.io.files import hash_file, hash_value
from vqarc.io.image_names import list_images, match_names, why_unmatched
from vqarc.text.choices import choice_meant
from vqarc.text.questions import question_word


def ingest(params: DatasetParams, folder: Path) -> None:
    dataset = load_dataset(params, folder)
    asked = len(dataset.questions)
    real_names, files = find_images(dataset, params)
    hashes = {name: hash_file(path) for name, path in track(files.items(), "Hashing images")}
    questions = dataset.questions
    by_written_name = {written: hashes[real] for written, real in real_names.items()}
    for fold in range(len(questions[0].splits)):
        complete_splits(questions, fold, by_written_name, params)
    for question in questions:
        question.image = real_names.get(question.image, question.image)
    if params.swap_images:
        _swap_images(questions, params.seed)
    if params.plain_facts:
        dataset.facts = [fact.plainly() for fact in dataset.facts]

    made_by = {
        "dataset": params.name,
        "folds": len(questions[0].splits),
        "exact_answers": dataset.exact_answers,
        "comparable": dataset.comparable and len(questions) == asked and not params.swap_images,
        "questions_left_out": asked - len(questions),
    }
    manifest = [
        {"image": name, "file": files[name].as_posix(), "sha256": hashes[name]}
        if name in files
        else {"image": name}
        for name in sorted({question.image for question in questions})
    ]
    # Sorted choices cannot tell where the loader put the answer.
    texts = (
        {
            "question_id": q.id,
            "image": q.image,
            "question": q.text,
            "choices": sorted(set(q.choices)),
        }
        for q in questions
    )
    schemas.write_rows(folder / "images.parquet", schemas.IMAGES, manifest, {})
    schemas.write_rows(folder / "questions.parquet", schemas.QUESTIONS, texts, {})
    schemas.write_rows(folder / "splits.parquet", schemas.SPLITS, _labels(dataset), {})
    learnable = _labels(dataset, ("train", "validation"))
    held_out = _labels(dataset, ("test",))
    schemas.write_rows(folder / "labels.parquet", schemas.LABELS, learnable, made_by)
    schemas.write_rows(folder / "test_labels.parquet", schemas.LABELS, held_out, made_by)
    write_facts(folder / "facts.parquet", dataset.facts)
    say(f"{len(questions):,} questions, {len(manifest):,} images, {len(dataset.facts):,} facts")


def ingest_unlabelled(params: DatasetParams, folder: Path) -> None:
    """Every picture is listed, whether or not a question names it."""
    files = list_images(Path(params.images))
    manifest = (
        {"image": name, "file": path.as_posix(), "sha256": hash_file(path)}
        for name, path in track(files.items(), "Hashing images")
    )
    schemas.write_rows(folder / "images.parquet", schemas.IMAGES, manifest, {})
    say(f"{len(files):,} images")


def load_dataset(params: DatasetParams, scratch: Path) -> Dataset:
    loader: Loader = resolve(params.name, LOADERS)
    try:
        dataset = loader(params, scratch)
    except FileNotFoundError as error:
        raise UserError(f"the {params.name} dataset needs the file {error.filename}") from None
    except KeyError as error:
        raise UserError(f"{params.path} is not in {params.name}'s format: no {error}") from error
    if not dataset.questions:
        raise UserError(f"{params.path} has no questions")
    for question in dataset.questions:  # a choice is scored as it is spelt
        question.answer = choice_meant(question.answer, question.choices) or question.answer
    return dataset


def find_images(dataset: Dataset, params: DatasetParams) -> tuple[dict[str, str], dict[str, Path]]:
    """The real name for each name in the questions, and its file. There may be no pictures."""
    available = list_images(Path(params.images)) | dataset.images
    if not available:
        return {}, {}
    real_names = match_names((question.image for question in dataset.questions), available)
    lacking = [question for question in dataset.questions if question.image not in real_names]
    if lacking:
        first = sorted({question.image for question in lacking})
        names = [*(why_unmatched(name, available) for name in first[:5]), *first[5:]]
        problem = (
            f"{len(lacking):,} of {len(dataset.questions):,} questions name a picture that is"
            f" missing from {params.images}: {some_of(names)}"
        )
        if not params.subset or not real_names:
            raise UserError(
                f"{problem}. To go on without them, set dataset.subset, or give evaluate --subset."
            )
        say(f"{problem}. Those questions are left out.")
    dataset.questions = [question for question in dataset.questions if question.image in real_names]
    return real_names, {name: available[name] for name in sorted(set(real_names.values()))}


def _swap_images(questions: list[Question], seed: int) -> None:
    """A control: all of a picture's questions are asked about another picture instead."""
    images = sorted({q.image for q in questions}, key=lambda image: hash_value([seed, image]))
    following = dict(zip(images, [*images[1:], images[0]], strict=True))
    for question in questions:
        question.image = following[question.image]


def _labels(
    dataset: Dataset, splits: Container[str] = ("train", "validation", "test")
) -> Iterator[dict[str, Any]]:
    return (
        {
            "fold": fold,
            "question_id": question.id,
            "split": split,
            "answer": question.answer,
            "type": question.type or question_word(question.text),
            "fact_id": question.fact_id,
            "query_type": question.query_type,
            "votes": question.votes,
            "scoring": dataset.scoring,
        }
        for question in dataset.questions
        for fold, split in enumerate(question.splits)
        if split and split in splits
    )
