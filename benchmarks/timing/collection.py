"""Searching and questioning many pictures, whose paragraphs and vectors are generated."""

import random
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

import numpy as np

from timing import ROOT, Row, seconds
from timing.asking import each, stock
from timing.pipeline import run
from vqarc import Collection
from vqarc.captioning.matcher import WIDTH, Matcher, unit
from vqarc.collection import looks
from vqarc.io.image_names import list_images
from vqarc.io.paragraphs import Paragraph, load_paragraphs, write_paragraphs

PICTURES, SENTENCES = 10_000, 20  # about as many as `dense` writes
QUESTION = "Is there any chair?"
QUERIES = (
    "a lamp",
    "a child sleeping on a sofa in the living room",
    "kitchen with a white fridge",
    "books on a shelf next to a window",
    "television",
    "a man working at a desk with two computers",
    "pillows on a bed",
)


def generate(folder: Path, count: int, sentences: int) -> Path:
    """Each paragraph is a draw from the published sentences."""
    published = load_paragraphs(ROOT / "data/published/daquar/paragraphs.parquet")
    pool, chance = [s for own in published.values() for s in own], random.Random(0)
    paragraphs = {f"{n}.jpg": Paragraph(chance.sample(pool, sentences)) for n in range(count)}
    write_paragraphs(folder / "paragraphs.parquet", paragraphs, {})
    vectors = unit(np.random.default_rng(0).normal(size=(count, WIDTH)))
    looks.write_looks(
        folder / looks.FILE, dict(zip(paragraphs, vectors, strict=True)), Matcher("auto")
    )
    return folder


def collection(scratch: Path) -> Iterator[Row]:
    """`find` against its budget, and `ask` against the captioner with tiling off."""
    pictures = Collection(generate(scratch / "collection", PICTURES, SENTENCES))
    pictures.find("a warm-up")
    taken = median(seconds(lambda q=q: pictures.find(q), 1, warm_up=False) for q in QUERIES)
    yield Row("find_time_of_budget", taken, 0.2, "s")
    ours = seconds(lambda: pictures.ask(QUESTION), 1, warm_up=False) / PICTURES
    warm_up, *files = list(list_images(ROOT / "data/sample/images").values())[:6]
    _, plain = stock()
    plain(warm_up, QUESTION)
    yield Row("collection_ask", 1 / ours, 1 / each(plain, files, [QUESTION]), "pictures/s")


def collection_scale(scratch: Path) -> Iterator[Row]:
    """Whole commands on short paragraphs: the first `find`, which indexes, another, and `ask`."""
    commands = {"index": ("find", "sofa"), "find": ("find", "lamp"), "ask": ("ask", QUESTION)}
    measured = {}
    for count in (PICTURES, 10 * PICTURES):
        folder = generate(scratch / f"collection-{count}", count, 3)
        for name, (command, words) in commands.items():
            start = time.perf_counter()
            peak = run(scratch, "vqarc", command, str(folder), words)
            measured[name, count] = time.perf_counter() - start, peak / 1e9
            print(name, count, measured[name, count], file=sys.stderr)
    for name in commands:
        small, large = (measured[name, count] for count in (PICTURES, 10 * PICTURES))
        yield Row(f"tenfold_{name}_time", large[0], small[0], "s")
        yield Row(f"tenfold_{name}_memory", large[1], small[1], "GB")
