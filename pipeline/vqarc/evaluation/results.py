"""The files of one reader's results."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from vqarc.console import say
from vqarc.evaluation.outcomes import VERDICTS, Outcome
from vqarc.io.files import write_json, write_text
from vqarc.io.tables import write_table
from vqarc.text.official import as_submitted


def write_results(
    folder: Path, name: str, outcomes: Sequence[Outcome], metrics: Mapping[str, Any]
) -> None:
    rows = pd.DataFrame(map(_row, outcomes))
    ranked = ["answer_1", "answer_2", "answer_3", *["fold"] * (metrics["dataset"]["folds"] > 1)]
    wrong = rows[rows["lost"] != "right"].drop(columns=["answer_2", "answer_3"])
    for file, table in (
        ("predictions.csv", rows[["question_id", *ranked]]),
        ("errors.parquet", wrong),
    ):
        write_table(folder / file, pa.Table.from_pandas(table, preserve_index=False), {})
    _write_submission(folder / "submission", outcomes)
    write_json(folder / "metrics.json", metrics)

    summary = {key: metrics[key] for key in ("top1", "top3")}
    summary |= {f"question_only_{key}": metrics["question_only"][key] for key in summary}
    told = (
        "top-1 {top1}%, top-3 {top3}%; question only {question_only_top1}%, {question_only_top3}%"
    )
    if "single_word" in metrics:
        summary["single_word_top1"] = metrics["single_word"]["top1"]
        told += "; single-word top-1 {single_word_top1}%"
    if "validation" in metrics:
        summary["validation_top1"] = metrics["validation"]["top1"]
        told += "; validation top-1 {validation_top1}%"
    if "seeds" in metrics:
        summary |= {f"top1_{key}": metrics["seeds"]["top1"][key] for key in ("mean", "std")}
        told += "; top-1 over the seeds {top1_mean} ± {top1_std}"
    write_json(folder / "summary.json", summary)
    say(f"{name}: {told.format(**summary)}")
    if "caution" in metrics:
        say(metrics["caution"])


def _row(outcome: Outcome) -> dict[str, Any]:
    asked, answers = outcome.asked, [*outcome.answers, "", "", ""]
    return {
        "question_id": asked.question_id,
        "fold": outcome.fold,
        "image": asked.image,
        "question": asked.question,
        "answer": outcome.label.answer,
        **{f"answer_{rank}": answer for rank, answer in enumerate(answers[:3], 1)},
        "lost": VERDICTS[outcome.verdict],
    }


def _write_submission(folder: Path, outcomes: Sequence[Outcome]) -> None:
    """In the form that the benchmark's own scorer reads; VQA's serves for all others."""
    scoring, said = outcomes[0].label.scoring, []
    for outcome in outcomes:
        answer = [*outcome.answers, ""][0]
        said.append((outcome, answer if outcome.asked.choices else as_submitted(answer, scoring)))
    if scoring == "pope":  # matched with the questions line by line
        for sampling in {outcome.label.type for outcome in outcomes}:
            own = [
                {"question": o.asked.question, "answer": a}
                for o, a in said
                if o.label.type == sampling
            ]
            write_text(
                folder / f"{sampling}.jsonl", "".join(json.dumps(line) + "\n" for line in own)
            )
    elif scoring == "aokvqa":
        task = "multiple_choice" if outcomes[0].asked.choices else "direct_answer"
        write_json(folder / "answers.json", {o.asked.question_id: {task: a} for o, a in said})
    else:
        names = [outcome.asked.question_id for outcome in outcomes]
        ids = map(int, names) if scoring == "vqa" and all(map(str.isdigit, names)) else names
        answers = [{"question_id": i, "answer": a} for i, (_, a) in zip(ids, said, strict=True)]
        write_json(folder / "answers.json", answers)
