"""Caption sources side by side on one project's dataset."""

import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

from vqarc.app import fingerprints, project
from vqarc.app.presets import as_yaml
from vqarc.config.params import DescribeParams, Params, load_params
from vqarc.config.plugins import resolve
from vqarc.config.registry import FILE_SOURCES, SOURCES
from vqarc.config.section import validate
from vqarc.console import say
from vqarc.datasets.coco_boxes import load_boxes
from vqarc.errors import UserError
from vqarc.evaluation.grounding import grounding
from vqarc.evaluation.metrics import judge
from vqarc.evaluation.outcomes import load_outcomes
from vqarc.evaluation.recall import net_recall
from vqarc.evaluation.statistics import p_value, resampled_means
from vqarc.io import layout, store
from vqarc.io.files import hash_value, read_json, write_text
from vqarc.io.images import Picture
from vqarc.io.ingested import load_labels, load_manifest, load_questions
from vqarc.io.paragraphs import load_paragraphs

_FOLDER = Path("comparisons")
_TIMED_IMAGES = 5


def compare(sources: Sequence[str], reader: str | None) -> list[dict[str, Any]]:
    """A row for each source, such as `objects` or `dense,profile=best`, tested against the first.

    Each runs in a project of its own below comparisons/, so the user's outputs stay as they are.
    """
    params = load_params()
    reader = reader or next(iter(params.readers))
    if reader not in params.readers:
        raise UserError(f"params.yaml has no reader {reader}")
    variants = [_parse(source, params) for source in sources]
    rows, first = [], None
    for source, variant in zip(sources, variants, strict=True):
        say(f"Running {source}")
        folder = (
            _FOLDER / f"{re.sub(r'[^a-z]+', '-', variant.describe.source)}-{hash_value(source)[:6]}"
        )
        _reproduce(folder, variant, reader)
        judged = judge(load_outcomes(reader, params.folds, folder))
        first = judged if first is None else first
        gains = judged.assign(gain=judged["top1"] - first["top1"])
        differences = resampled_means(gains, "gain", params.evaluate)
        metrics = read_json(folder / layout.results(reader) / "metrics.json")
        rows.append(
            {
                "source": source,
                **_measure_paragraphs(folder, params),
                "seconds_an_image": _seconds_an_image(folder, variant.describe),
                "top1": metrics["top1"],
                "question_only": metrics["question_only"]["top1"],
                "asked_directly": metrics.get("captioner_asked_directly"),
                "p_against_first": None if judged is first else round(p_value(differences), 3),
            }
        )
    return rows


def _parse(source: str, base: Params) -> Params:
    name, *settings = source.split(",")
    changes = dict(setting.partition("=")[::2] for setting in settings)
    values = base.model_dump()
    values["focus"]["source"] = (focus := changes.pop("focus", None)) or base.focus.source
    # A captioner of its own is not sent to the project's server.
    own = {"captioner_url": None} if "captioner" in changes else {}
    values["describe"] |= {"source": name} | own | changes
    if focus and "captioner" in changes:
        values["focus"] |= {key: values["describe"][key] for key in ("captioner", "captioner_url")}
    return validate(Params, values, source)


def _reproduce(folder: Path, params: Params, reader: str) -> None:
    """Run the project's pipeline on other params. A shared cache restores what is unchanged."""
    folder.mkdir(parents=True, exist_ok=True)
    inputs = [params.dataset.path, params.dataset.images, params.describe.file, params.focus.file]
    inputs += [params.pretrain.file, params.features.model or "", params.retrieve.encoder]
    inputs += [params.words.file, params.words.model, params.describe.detector]
    inputs += [params.describe.captioner or "", params.focus.captioner]
    for path in map(Path, ["stages", "plugins", "pipeline/vqarc", *sorted(filter(None, inputs))]):
        if path.exists() and not (folder / path).exists():
            project.link(folder / path, path)
    for name in ("dvc.yaml", ".dvcignore"):
        write_text(folder / name, Path(name).read_text())
    cache = f"    no_scm = true\n[cache]\n    dir = {Path('.dvc/cache').resolve()}\n"
    write_text(folder / ".dvc/config", project.DVC_CONFIG + cache)
    write_text(folder / "params.yaml", as_yaml(params))
    fingerprints.make_folder(folder)
    environment = os.environ | {
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]),
        "PYTHONPATH": os.pathsep.join([str(Path.cwd()), os.environ.get("PYTHONPATH", "")]),
    }
    command = [sys.executable, "-m", "dvc", "repro", f"evaluate@{reader}"]
    if subprocess.run(command, cwd=folder, env=environment, stdout=subprocess.DEVNULL).returncode:
        raise UserError(f"the pipeline failed in {folder}")


def _measure_paragraphs(folder: Path, params: Params) -> dict[str, float]:
    paragraphs, fold = load_paragraphs(folder / layout.PARAGRAPHS), params.folds[0]
    image_of = {asked.question_id: asked.image for asked in load_questions(fold, folder)}
    lengths = [sum(len(s.text.split()) for s in sentences) for sentences in paragraphs.values()]
    measures = {"words": round(fmean(lengths or [0]), 1)}
    for split, path in (("train", layout.LABELS), ("test", layout.TEST_LABELS)):
        labels = load_labels(folder / path, fold)
        answers = [(image_of[name], label.answer) for name, label in labels.items()]
        measures[f"net_recall_{split}"] = net_recall(answers, paragraphs)["net"]
    return measures | grounding(paragraphs, load_boxes(Path(params.dataset.path), paragraphs))


def _seconds_an_image(folder: Path, params: DescribeParams) -> float | None:
    """On a few images, with an empty store and the models loaded."""
    described = load_paragraphs(folder / layout.PARAGRAPHS)
    manifest = load_manifest(folder / layout.IMAGES)
    files = [file for name, file in manifest.items() if file and name in described]
    names = [name for name in params.sources if name not in FILE_SOURCES]
    if not names or len(files) < 2:
        return None
    say(f"Timing {params.source} on a few pictures")
    sources = [resolve(name, SOURCES)(params) for name in names]
    seconds = []
    with tempfile.TemporaryDirectory() as empty, store.elsewhere(Path(empty)):
        for file in files[: _TIMED_IMAGES + 1]:
            start = time.perf_counter()
            for source in sources:
                source.describe(Picture(folder / file))
            seconds.append(time.perf_counter() - start)
    return round(fmean(seconds[1:]), 2)
