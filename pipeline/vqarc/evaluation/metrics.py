"""Scores in percent. Over several folds, each is the mean of the folds' scores."""

import math
from collections.abc import Sequence
from typing import Any

import pandas as pd

from vqarc.config.params import EvaluateParams
from vqarc.evaluation.outcomes import Outcome
from vqarc.evaluation.statistics import calibration_error, interval, resampled_means
from vqarc.evaluation.wups import THRESHOLDS, wups
from vqarc.text.answers import answer_key, exact_answer_key
from vqarc.text.choices import restrict
from vqarc.text.official import as_submitted, credit
from vqarc.text.questions import question_word
from vqarc.text.words import base_forms

FEWEST_IMAGES = 30
_POPE = ("accuracy", "precision", "recall", "f1", "yes_share")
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
        "direct": _captioner_credit(outcome),
        "confidence": next(
            iter(outcome.probabilities if any(outcome.answers[:1]) else ()), math.nan
        ),
    }
    for prefix, answers in (("", outcome.answers), ("only_", outcome.guesses)):
        row |= {f"{prefix}top{count}": outcome.credit(answers[:count]) for count in (1, 3)}
        for name, threshold in THRESHOLDS.items() if with_wups else ():
            row[prefix + name] = max(wups([*answers, ""][0], t, threshold) for t in label.accepted)
    missed = (1 - row["top1"]) * outcome.is_in(outcome.context)
    row |= dict(zip(_ERRORS, (1 - row["top1"] - missed, missed), strict=True))
    if label.scoring == "pope":
        row["is_yes"] = label.answer == "yes"
        row["said_yes"] = as_submitted([*outcome.answers, ""][0], "pope") == "yes"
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


def _captioner_credit(outcome: Outcome) -> float:
    """It knows neither a benchmark's spelling nor the choices, so it is read leniently."""
    reply, asked = outcome.direct_answer or "", outcome.asked
    if asked.choices:
        words = set(base_forms(reply))
        shared = {choice: float(len(words & set(base_forms(choice)))) for choice in asked.choices}
        return outcome.credit(list(restrict(shared, asked.choices, asked.question))[:1])
    return credit(reply, outcome.label, [], answer_key)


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
    if "said_yes" in rows:
        hits, said, true = (
            c.mean() for c in (rows["said_yes"] & rows["is_yes"], rows["said_yes"], rows["is_yes"])
        )
        ratios = [hits / (said or 1), hits / (true or 1), 2 * hits / ((said + true) or 1)]
        shares = zip(_POPE, [rows["top1"].mean(), *ratios, said], strict=True)
        scores |= {name: round(100 * float(share), 2) for name, share in shares}
    if "direct" in rows:
        scores["captioner_asked_directly"] = _percent(rows, ["direct"])["direct"]
    return scores


def score(outcomes: Sequence[Outcome], params: EvaluateParams) -> dict[str, Any]:
    rows = judge(outcomes, params.wups)
    if not any(outcome.direct_answer for outcome in outcomes):
        del rows["direct"]
    metrics = _scores(rows, params)
    if (images := rows["image"].nunique()) < FEWEST_IMAGES:
        metrics["caution"] = (
            f"Too few test pictures ({images}) for these scores and intervals to mean much."
        )
    if _has_sets(outcomes, rows):
        metrics["single_word"] = _scores(rows[rows["is_single"]], params)
    answered = rows.dropna(subset="confidence")
    metrics["calibration_error"] = calibration_error(answered["confidence"], answered["top1"])
    metrics["errors"] = _percent(rows, _ERRORS)
    if "fact" in rows:
        metrics["retrieval"] = _percent(rows, ["qq_top1", "qq_top3", *_RETRIEVAL])
    for column in ("fact", "fold", "type", "question_word"):
        if column in rows and (column != "fold" or rows["fold"].nunique() > 1):
            groups = rows.groupby(column)
            metrics[f"by_{column}"] = {str(name): _scores(group) for name, group in groups}
    return metrics


def _has_sets(outcomes: Sequence[Outcome], rows: pd.DataFrame) -> bool:
    """As in DAQUAR, whose single-word answers are scored apart too."""
    return outcomes[0].key is exact_answer_key and rows["is_single"].nunique() > 1


def headline(outcomes: Sequence[Outcome]) -> dict[str, float]:
    rows = judge(outcomes)
    scores = _percent(rows, ["top1", "top3"])
    if _has_sets(outcomes, rows):
        scores["single_word_top1"] = _percent(rows[rows["is_single"]], ["top1"])["top1"]
    return scores


def spread(runs: Sequence[Sequence[Outcome]]) -> dict[str, Any]:
    """Over the runs with different seeds; `std` is the sample's standard deviation."""
    scores = pd.DataFrame(map(headline, runs))
    summary = scores.agg(["mean", "std"]).round(2).to_dict()
    return {name: summary[name] | {"each": scores[name].tolist()} for name in scores}
