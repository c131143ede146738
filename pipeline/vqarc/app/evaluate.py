"""Scoring what `vqarc ask` would answer, on a folder of questions and without a project."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory
from typing import Any

from vqarc.answering.answerer import Answerer
from vqarc.answering.direct import ask_directly
from vqarc.app.report.build import render_report
from vqarc.captioning.captioner import load_captioner
from vqarc.config.params import DatasetParams, EvaluateParams, FocusParams, ReportParams
from vqarc.config.section import validate
from vqarc.console import say, track
from vqarc.datasets.coco_boxes import load_boxes
from vqarc.datasets.ingest import find_images, load_dataset
from vqarc.datasets.records import Dataset, Question
from vqarc.datasets.splits import complete_splits
from vqarc.errors import UserError
from vqarc.evaluation.baseline import guess_answers
from vqarc.evaluation.grounding import grounding
from vqarc.evaluation.metrics import score
from vqarc.evaluation.outcomes import Outcome
from vqarc.evaluation.recall import net_recall
from vqarc.evaluation.results import write_results
from vqarc.io.files import hash_value, write_text
from vqarc.io.images import BrokenImageError, Picture
from vqarc.readers.reader import Reading
from vqarc.records.question import Asked, Label
from vqarc.records.sentence import Sentence
from vqarc.text.answers import key_function
from vqarc.text.questions import question_word

SPLITS = ("train", "validation", "test", "all")

type Answered = tuple[Sequence[Sentence], Sequence[Sentence], Reading]  # paragraph and context too


def evaluate(
    params: DatasetParams,
    split: str,
    limit: int | None,
    output: Path,
    direct: bool,
    options: Mapping[str, Any],
) -> None:
    """`options` are `Answerer`'s. Model calls go through the store, so a second try resumes."""
    if split not in SPLITS:
        raise UserError(f"there is no split {split}; choose from {', '.join(SPLITS)}")
    look, answer = _captioner(options) if direct else _answerer(options)
    with TemporaryDirectory() as scratch:
        dataset = load_dataset(params, Path(scratch))
        whole = _in_split(dataset, params, split, is_trained=bool(options["run"]))
        # Whole pictures in an arbitrary order, so that a longer run reuses a shorter one.
        kept = {q.id for q in sorted(whole, key=lambda q: hash_value(q.image))[:limit]}
        images = {question.image for question in whole if question.id in kept}
        others = [
            q for q in dataset.questions if q.splits[0] in SPLITS[:2] and q.image not in images
        ]
        chosen = replace(dataset, questions=[question for question in whole if question.id in kept])
        names, files = find_images(chosen, params)
        if not files:
            raise UserError(f"{params.images} has no pictures; name their folder with --images")
        questions = [_asked(question, names[question.image]) for question in chosen.questions]
        answered = _answer_all(questions, files, look, answer)

        labels = {q.id: _label(q, dataset) for q in [*others, *chosen.questions]}
        key = key_function(dataset.exact_answers)
        guesses = guess_answers([_asked(q, q.image) for q in others], labels, questions, key)
        outcomes = [
            Outcome(
                *(0, asked, labels[asked.question_id], key, context),
                *(list(reading.answers), list(reading.answers.values()), list(reading.attention)),
                guesses=list(guess),
                paragraph=paragraph,
            )
            for asked, (paragraph, context, reading), guess in zip(
                questions, answered, guesses, strict=True
            )
        ]
        comparable = dataset.comparable and split == "test" and len(questions) == len(whole)
        metrics = score(outcomes, EvaluateParams())
        withheld = [o.credit(o.answers[1:2]) for o in outcomes if not any(o.answers[:1])]
        metrics["unanswered"] = round(100 * len(withheld) / len(outcomes), 2)
        metrics["top1_of_withheld_guesses"] = round(100 * fmean(withheld), 2) if withheld else None
        metrics["dataset"] = {
            "dataset": params.name,
            "split": split,
            "folds": 1,
            "comparable": comparable,
        }
        metrics["options"] = {"direct": direct} | {
            name: Path(value).name if name in ("run", "kb") else value
            for name, value in options.items()
            if value is not None and not name.endswith("_url")
        }
        if not direct:
            metrics["paragraphs"] = _measure_paragraphs(outcomes, Path(params.path))
        name = "The captioner, asked directly" if direct else "vqarc ask"
        write_results(output, name, outcomes, metrics)
        run = {"name": name, "outcomes": outcomes, "metrics": metrics, "curves": []}
        write_text(
            output / "report.html", render_report([run], files, [0], ReportParams().examples)
        )
    say(
        f"Wrote {output}"
        + (
            ""
            if comparable or params.name == "folder"
            else "; not comparable with published scores"
        )
    )


def _measure_paragraphs(outcomes: Sequence[Outcome], folder: Path) -> dict[str, float]:
    paragraphs = {outcome.asked.image: list(outcome.paragraph) for outcome in outcomes}
    answers = [(outcome.asked.image, outcome.label.answer) for outcome in outcomes]
    measures = {"net_recall": net_recall(answers, paragraphs)["net"]}
    measures |= grounding(paragraphs, load_boxes(folder, paragraphs))
    shares = [f"{name.replace('_', ' ')} {share}%" for name, share in measures.items()]
    say(f"Paragraphs: {', '.join(shares)}")
    return measures


def _in_split(
    dataset: Dataset, params: DatasetParams, split: str, is_trained: bool
) -> list[Question]:
    """A split that the dataset lacks is carved as a project would. Untrained, all is test."""
    given = {question.splits[0] for question in dataset.questions}
    everything = split == "all" or (split == "test" and split not in given and not is_trained)
    if not everything and split not in given:
        complete_splits(dataset.questions, 0, {}, params)
    questions = [q for q in dataset.questions if everything or q.splits[0] == split]
    if not questions:
        raise UserError(f"{params.path} has no {split} questions")
    return questions


def _asked(question: Question, image: str) -> Asked:
    return Asked(question.id, image, question.text, sorted(set(question.choices)), "")


def _label(question: Question, dataset: Dataset) -> Label:
    kind = question.type or question_word(question.text)
    return Label(question.answer, kind, votes=question.votes, scoring=dataset.scoring)


type Look = Callable[[Path], Sequence[Sentence]]
type Reply = Callable[[list[Asked]], list[tuple[Sequence[Sentence], Reading]]]


def _answer_all(
    questions: list[Asked], files: Mapping[str, Path], look: Look, answer: Reply
) -> list[Answered]:
    """A question about a broken picture stays, unanswered."""
    paragraphs = {}
    for image in track(files, "Describing"):
        try:
            paragraphs[image] = look(files[image])
        except BrokenImageError as error:
            say(f"{error}; its questions count as unanswered")
    if not paragraphs:
        raise UserError("no picture could be described")
    whole = [replace(q, image=str(files[q.image])) for q in questions if q.image in paragraphs]
    found = iter(answer(whole))
    return [
        (paragraphs[q.image], *next(found)) if q.image in paragraphs else ([], [], Reading({}))
        for q in questions
    ]


def _answerer(options: Mapping[str, Any]) -> tuple[Look, Reply]:
    answerer = Answerer(**options)

    def answer(questions: list[Asked]) -> list[tuple[Sequence[Sentence], Reading]]:
        found: list[tuple[Sequence[Sentence], Reading]] = []
        for context, reading, said in answerer.answer(questions):
            guesses = {other.answer: other.confidence for other in said.alternatives}
            found.append(
                (
                    context,
                    Reading({said.answer or "": said.confidence} | guesses, reading.attention),
                )
            )
        return found

    return answerer.paragraph_to_read, answer


def _captioner(options: Mapping[str, Any]) -> tuple[Look, Reply]:
    given = {name: value for name, value in options.items() if value is not None}
    if idle := [name for name in given if not name.startswith("captioner")]:
        raise UserError(
            f"--direct asks the captioner alone, so it takes no --{idle[0].replace('_', '-')}"
        )
    if "captioner_url" in given and "captioner" not in given:
        raise UserError("a URL needs the served model's name too: give --captioner")
    params = validate(FocusParams, given, "the captioner")
    captioner = load_captioner(params.captioner, params.captioner_url, params.precision)

    def look(file: Path) -> list[Sentence]:
        _ = Picture(file).preview
        return []

    return look, lambda questions: [([], reading) for reading in ask_directly(captioner, questions)]
