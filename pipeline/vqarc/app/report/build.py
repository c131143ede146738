"""Gathering a project's results into one page."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from vqarc.app.report.conclusion import conclusion
from vqarc.app.report.examples import pack_examples
from vqarc.app.report.published import PUBLISHED
from vqarc.config.params import Params
from vqarc.evaluation.outcomes import VERDICTS, load_outcomes
from vqarc.io import layout
from vqarc.io.files import read_json
from vqarc.io.ingested import ImageFiles, load_manifest
from vqarc.views.render import render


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
    runs = sorted(runs, key=lambda run: -run["metrics"]["top1"])
    for run in runs:
        counts = Counter(outcome.verdict for outcome in run["outcomes"])
        run["shares"] = {verdict: 100 * counts[verdict] / counts.total() for verdict in VERDICTS}
    dataset = runs[0]["metrics"]["dataset"]
    return render(
        "report/report.html",
        title=dataset["dataset"],
        runs=runs,
        dataset=dataset,
        folds=folds,
        conclusion=conclusion(runs),
        published=PUBLISHED.get(dataset["dataset"], {}),
        examples=pack_examples(runs, files, examples),
        verdicts={verdict: name.capitalize() for verdict, name in VERDICTS.items()},
    )


def _curve(folder: Path) -> dict[str, list[float]]:
    files = {name: folder / f"plots/metrics/{name}.tsv" for name in ("loss", "validation_top1")}
    return {
        name: pd.read_table(f)[name].tolist() if f.exists() else [] for name, f in files.items()
    }
