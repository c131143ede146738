"""Gathering a project's results into one page."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from itertools import zip_longest
from pathlib import Path
from typing import Any

import pandas as pd

from vqarc.app.report.published import PUBLISHED
from vqarc.app.report.render import Thumbnail, render, thumbnail
from vqarc.config.params import Params
from vqarc.evaluation.outcomes import Outcome, load_outcomes
from vqarc.io import layout
from vqarc.io.files import hash_value, read_json
from vqarc.io.images import BrokenImageError, Picture
from vqarc.io.ingested import load_manifest
from vqarc.io.paragraphs import load_paragraphs
from vqarc.records.sentence import Paragraphs
from vqarc.text.answers import mentions

# What became of a question, and so which stage to improve.
VERDICTS = {
    "right": "Right",
    "missed": "The reader missed it",
    "cut": "Cut by select",
    "absent": "Not in the paragraph",
}


def build_report(params: Params) -> str:
    paragraphs = load_paragraphs(layout.PARAGRAPHS)
    files = load_manifest(layout.IMAGES)
    runs: list[dict[str, Any]] = []
    for reader in params.readers:
        judged = [(_verdict(o, paragraphs), o) for o in load_outcomes(reader, params.folds)]
        counts = Counter(verdict for verdict, _ in judged)
        runs.append(
            {
                "name": reader,
                "metrics": read_json(layout.results(reader) / "metrics.json"),
                "shares": {verdict: 100 * counts[verdict] / len(judged) for verdict in VERDICTS},
                "curves": [_curve(layout.curve(reader, fold)) for fold in params.folds],
                "examples": _spread(judged, params.report.examples),
            }
        )
    pictures: dict[str, Thumbnail] = {}
    for image in {outcome.asked.image for run in runs for _, outcome in run["examples"]}:
        if file := files[image]:
            with suppress(BrokenImageError):  # describe has named it
                pictures[image] = thumbnail(Picture(file), 320)
    dataset = runs[0]["metrics"]["dataset"]
    return render(
        "report.html",
        runs=runs,
        dataset=dataset,
        folds=params.folds,
        published=PUBLISHED.get(dataset["dataset"], {}),
        pictures=pictures,
        verdicts=VERDICTS,
    )


def _verdict(outcome: Outcome, paragraphs: Paragraphs) -> str:
    if outcome.right(outcome.answers[:1]):
        return "right"
    if outcome.answer_in_context:
        return "missed"
    paragraph = " ".join(sentence.text for sentence in paragraphs.get(outcome.asked.image, []))
    retrieved = outcome.label.fact_id in outcome.fact_ids
    return "cut" if retrieved or mentions(paragraph, outcome.label.answer) else "absent"


def _spread(judged: Sequence[tuple[str, Outcome]], count: int) -> list[tuple[str, Outcome]]:
    """An arbitrary but repeatable sample that takes turns among verdicts and question types."""
    groups = defaultdict(list)
    for verdict, outcome in sorted(judged, key=lambda pair: hash_value(pair[1].asked.question_id)):
        groups[verdict, outcome.label.type].append((verdict, outcome))
    return [pair for turn in zip_longest(*groups.values()) for pair in turn if pair][:count]


def _curve(folder: Path) -> dict[str, list[float]]:
    files = {name: folder / f"plots/metrics/{name}.tsv" for name in ("loss", "validation_top1")}
    return {
        name: pd.read_table(f)[name].tolist() if f.exists() else [] for name, f in files.items()
    }
