"""The pipeline under DVC: with nothing to do, and on generated data of Visual Genome's size."""

import json
import os
import random
import subprocess
import sys
import time
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import accumulate
from pathlib import Path

from timing import ROOT, Row, seconds
from vqarc.app import project

IMAGES, REGIONS_AN_IMAGE, QUESTIONS_AN_IMAGE = 108_000, 50, 13
STAGES = [
    "ingest",
    "describe",
    "focus",
    "vectors",
    "fit_retriever",
    "retrieve",
    "select",
    "tokenize",
]
_PER_FOLD = STAGES[4:]


def run(folder: Path, *module: str) -> int:
    """Run a module in a project, and return the most bytes of memory that it held."""
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    process = subprocess.Popen(
        [sys.executable, "-m", *module],
        cwd=folder,
        env=os.environ | {"PATH": path, "PYTHONPATH": str(ROOT / "benchmarks")},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
    )
    messages = process.stderr.read()
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(f"{' '.join(module)} failed: {messages}")
    return usage.ru_maxrss * 1024


def start(scratch: Path) -> Iterator[Row]:
    """A whole `vqarc ask --no-focus` about a described picture, against importing torch."""
    picture = str(ROOT / "data/sample/images/cat.jpg")
    ask = partial(run, scratch, "vqarc", "ask", picture, "What animal is this?", "--no-focus")
    bare = partial(subprocess.run, [sys.executable, "-c", "import torch"], check=True)
    yield Row("no_focus_command_time", seconds(ask, 5), seconds(bare, 5), "s")


def idle_repro(scratch: Path) -> Iterator[Row]:
    folder = scratch / "sample"
    quick = ["describe.source=objects", "readers.span.epochs=0", "readers.open-ended.epochs=0"]
    project.init(folder, None, None, settings=quick)
    idle = seconds(partial(run, folder, "dvc", "repro"))
    yield Row("idle_repro_time", idle, seconds(partial(run, folder, "dvc", "stage", "list")), "s")


def generate(folder: Path, images: int) -> None:
    """Random words with Zipf's frequencies. More of these texts are distinct than of real ones."""
    chance = random.Random(0)
    words = [f"w{number}" for number in range(50_000)]
    weights = list(accumulate(1 / rank for rank in range(1, len(words) + 1)))

    def text(length: int) -> str:
        return " ".join(chance.choices(words, cum_weights=weights, k=length))

    def write(name: str, entries: Iterable[dict]) -> None:
        with (folder / name).open("w") as file:
            file.writelines(("," if n else "[") + json.dumps(e) for n, e in enumerate(entries))
            file.write("]")

    def region() -> dict:
        box = {side: chance.randrange(400) for side in ("x", "y", "width", "height")}
        return box | {"phrase": text(chance.randint(3, 7))}

    def pair(number: int) -> dict:
        return {"qa_id": number, "question": f"What {text(5)}?", "answer": text(1)}

    folder.mkdir(parents=True)
    regions, pairs = range(REGIONS_AN_IMAGE), range(QUESTIONS_AN_IMAGE)
    write(
        "region_descriptions.json",
        ({"id": n, "regions": [region() for _ in regions]} for n in range(images)),
    )
    write(
        "question_answers.json",
        ({"id": n, "qas": [pair(100 * n + k) for k in pairs]} for n in range(images)),
    )


def scale(scratch: Path) -> Iterator[Row]:
    """Every stage from ingest to tokenize, in the `visual-genome-paper` preset."""
    measured = []
    for images in (IMAGES // 10, IMAGES):
        folder = scratch / f"genome-{images}"
        generate(folder / "data", images)
        project.init(folder / "project", "visual-genome-paper", folder / "data")
        start, peaks = time.perf_counter(), []
        for stage in STAGES:
            fold = ["--fold", "0"] if stage in _PER_FOLD else []
            peaks.append(run(folder / "project", f"stages.{stage}", *fold))
            print(
                f"{stage}: {time.perf_counter() - start:.0f} s, {peaks[-1] / 1e9:.1f} GB",
                file=sys.stderr,
            )
        measured.append((time.perf_counter() - start, max(peaks) / 1e9))
    (tenth_time, tenth_memory), (full_time, full_memory) = measured
    yield Row("tenfold_data_time", full_time, tenth_time, "s")
    yield Row("tenfold_data_memory", full_memory, tenth_memory, "GB")
    yield Row(
        "training_memory_of_limit", run(folder / "project", "timing.streaming") / 1e9, 6, "GB"
    )
