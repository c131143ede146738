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
from vqarc.evaluation.outcomes import VERDICTS, Outcome, load_outcomes
from vqarc.io import layout
from vqarc.io.files import hash_value, read_json
from vqarc.io.images import BrokenImageError, Picture
from vqarc.io.ingested import ImageFiles, load_manifest


def build_report(params: Params) -> str:
    runs = [
        {
            "name": reader,
            "outcomes": load_outcomes(reader, params.folds),
            "metrics": read_json(layout.results(reader) / "metrics.json"),
            "curves": [_curve(layout.curve(reader, fold)) for fold in params.folds],
        }
        for reader in params.readers
    ]
    return render_report(runs, load_manifest(layout.IMAGES), params.folds, params.report.examples)


def render_report(
    runs: list[dict[str, Any]], files: ImageFiles, folds: Sequence[int], examples: int
) -> str:
    """Each run has its `name`, `outcomes`, `metrics` and `curves`."""
    for run in runs:
        judged = [(outcome.verdict, outcome) for outcome in run["outcomes"]]
        counts = Counter(verdict for verdict, _ in judged)
        run["shares"] = {verdict: 100 * counts[verdict] / len(judged) for verdict in VERDICTS}
        run["examples"] = _spread(judged, examples)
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
        folds=folds,
        published=PUBLISHED.get(dataset["dataset"], {}),
        pictures=pictures,
        verdicts={verdict: name.capitalize() for verdict, name in VERDICTS.items()},
    )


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
