"""Scores laid out as in the papers, in Markdown."""

from collections.abc import Callable, Iterable, Mapping
from functools import reduce
from operator import getitem, itemgetter
from typing import Any

from vqarc.evaluation.wups import THRESHOLDS

type Scores = Mapping[str, Any]
_QUESTION_WORDS = ("what", "where", "when", "who", "why", "how")


def paper_tables(metrics: Mapping[str, Scores]) -> str:
    """`metrics` has each reader's metrics.json."""
    first = next(iter(metrics.values()))
    tables = []
    if "by_fold" in first:
        folds = {f"fold {fold}": ("by_fold", fold) for fold in first["by_fold"]}
        tables.append(_table("top-1 / top-3", metrics, folds | {"mean": ()}, ("top1", "top3")))
    if "wups_0.9" in first or "single_word" in first:
        views: dict[str, tuple[str, ...]] = {"all answers": ()}
        views |= {"single-word answers": ("single_word",)} if "single_word" in first else {}
        names = ["top1", *(name for name in THRESHOLDS if name in first)]
        title = " / ".join(["accuracy", "WUPS@0.9", "WUPS@0.0"][: len(names)])
        tables.append(_table(title, metrics, views, names))
    words = {
        f"{word} ({own['questions']:,})": ("by_question_word", word)
        for word in _QUESTION_WORDS
        if (own := first["by_question_word"].get(word))
    }
    tables.append(_table("top-1 (questions)", metrics, words | {"all": ()}, ["top1"]))
    if not first["dataset"]["comparable"]:
        tables.append("These scores are not comparable with published ones.\n")
    return "\n".join(tables)


def _table(
    title: str,
    metrics: Mapping[str, Scores],
    columns: Mapping[str, tuple[str, ...]],
    names: Iterable[str],
) -> str:
    """Each column names the place of its scores within a reader's metrics."""

    def row(label: str, own: Scores, pick: Callable[[Scores], Scores]) -> list[str]:
        cells = (pick(reduce(getitem, place, own)) for place in columns.values())
        return [label, *(" / ".join(f"{cell[name]:.2f}" for name in names) for cell in cells)]

    rows = [[title, *columns], *(row(name, own, dict) for name, own in metrics.items())]
    rows.append(row("question only", next(iter(metrics.values())), itemgetter("question_only")))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    rows.insert(1, ["-" * width for width in widths])
    return "".join(
        f"| {' | '.join(map(str.ljust, cells, widths, strict=False))} |\n" for cells in rows
    )
