"""Scores in percent. Over several folds, each is the mean of the folds' scores."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from vqarc.config.params import EvaluateParams
from vqarc.evaluation.outcomes import Outcome
from vqarc.evaluation.statistics import interval, resampled_means
from vqarc.evaluation.wups import THRESHOLDS, wups
from vqarc.io.tables import write_table
from vqarc.text.answers import answer_key, exact_answer_key
from vqarc.text.choices import restrict
from vqarc.text.questions import question_word
from vqarc.text.words import base_forms

_FEWEST_IMAGES = 30
_ERRORS = ["answer_not_in_context", "missed_by_reader"]
_RETRIEVAL = ["fact_ranked_first", "fact_in_candidates", "fact_in_context", "fact_is_top_evidence"]


def judge(outcomes: Sequence[Outcome], with_wups: bool = False) -> pd.DataFrame:
    """A row for each test question. The question-only baseline's columns begin with `only_`."""
    return pd.DataFrame([_row(outcome, with_wups) for outcome in outcomes])


def _row(outcome: Outcome, with_wups: bool) -> dict[str, Any]:
    label = outcome.label
    row: dict[str, Any] = {
        "fold": outcome.fold,
        "image": outcome.asked.image,
        "type": label.type,
        "question_word": question_word(outcome.asked.question),
        "is_single": "," not in outcome.key(label.answer),
        "direct": _captioner_is_right(outcome),
    }
    for prefix, answers in (("", outcome.answers), ("only_", outcome.guesses)):
        row |= {f"{prefix}top{count}": outcome.right(answers[:count]) for count in (1, 3)}
        for name, threshold in THRESHOLDS.items() if with_wups else ():
            row[prefix + name] = max(wups([*answers, ""][0], t, threshold) for t in label.accepted)
    missed = not row["top1"] and outcome.answer_in_context
    row |= dict(zip(_ERRORS, (not row["top1"] and not missed, missed), strict=True))
    if label.fact_id:
        weighed = zip(outcome.attention, outcome.context, strict=False)
        facts = [sentence.fact_id for _, sentence in sorted(weighed, key=lambda pair: -pair[0])]
        cited = list(filter(None, facts))[:1]
        places: tuple[Sequence[str | None], ...] = (
            outcome.fact_ids[:1],
            outcome.fact_ids,
            [s.fact_id for s in outcome.context],
            cited,
        )
        row |= {
            name: float(label.fact_id in ids) for name, ids in zip(_RETRIEVAL, places, strict=True)
        }
        row["fact"] = "seen" if outcome.fact_was_seen else "unseen"
    if label.fact_id and label.query_type:
        row |= {f"qq_top{n}": float(label.query_type in outcome.query_types[:n]) for n in (1, 3)}
    return row


def _captioner_is_right(outcome: Outcome) -> bool:
    """It knows neither a benchmark's spelling nor the choices, so it is read leniently."""
    reply, asked = outcome.direct_answer or "", outcome.asked
    if asked.choices:
        words = set(base_forms(reply))
        shared = {choice: float(len(words & set(base_forms(choice)))) for choice in asked.choices}
        return outcome.right(list(restrict(shared, asked.choices, asked.question))[:1])
    return answer_key(reply) in map(answer_key, outcome.label.accepted)


def _percent(rows: pd.DataFrame, columns: Sequence[str], prefix: str = "") -> dict[str, Any]:
    """Of those of the columns that there are. A blank cell is not counted."""
    present = {prefix + name: name for name in columns if prefix + name in rows}
    means = rows.groupby("fold")[list(present)].mean().mean()
    return (100 * means).round(2).rename(present).to_dict()


def _scores(rows: pd.DataFrame, params: EvaluateParams | None = None) -> dict[str, Any]:
    """With `params`, WUPS and intervals too."""

    def of(prefix: str) -> dict[str, Any]:
        scores = _percent(rows, ["top1", "top3", *(THRESHOLDS if params else ())], prefix)
        for name in ("top1", "top3"):
            if params:
                scores[f"{name}_interval"] = interval(resampled_means(rows, prefix + name, params))
        return scores

    scores = {"questions": len(rows), **of(""), "question_only": of("only_")}
    if "direct" in rows:
        scores["captioner_asked_directly"] = _percent(rows, ["direct"])["direct"]
    return scores


def score(outcomes: Sequence[Outcome], params: EvaluateParams) -> dict[str, Any]:
    rows = judge(outcomes, params.wups)
    if not any(outcome.direct_answer for outcome in outcomes):
        del rows["direct"]
    metrics = _scores(rows, params)
    if (images := rows["image"].nunique()) < _FEWEST_IMAGES:
        metrics["caution"] = (
            f"Too few test pictures ({images}) for these scores and intervals to mean much."
        )
    if outcomes[0].key is exact_answer_key and rows["is_single"].nunique() > 1:  # as in DAQUAR
        metrics["single_word"] = _scores(rows[rows["is_single"]], params)
    metrics["errors"] = _percent(rows, _ERRORS)
    if "fact" in rows:
        metrics["retrieval"] = _percent(rows, ["qq_top1", "qq_top3", *_RETRIEVAL])
    for column in ("fact", "fold", "type", "question_word"):
        if column in rows and (column != "fold" or rows["fold"].nunique() > 1):
            groups = rows.groupby(column)
            metrics[f"by_{column}"] = {str(name): _scores(group) for name, group in groups}
    return metrics


def write_predictions(path: Path, outcomes: Sequence[Outcome], with_fold: bool) -> None:
    rows = [
        {"question_id": outcome.asked.question_id}
        | {
            f"answer_{rank}": answer
            for rank, answer in enumerate([*outcome.answers, "", "", ""][:3], 1)
        }
        | ({"fold": outcome.fold} if with_fold else {})
        for outcome in outcomes
    ]
    write_table(path, pa.Table.from_pylist(rows), {})
