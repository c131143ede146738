"""Scores in percent. Over several folds, each is the mean of the folds' scores."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
import pyarrow as pa

from vqarc.core.params import EvaluateParams
from vqarc.core.tables import write_table
from vqarc.evaluation.outcomes import Outcome
from vqarc.evaluation.statistics import interval, resampled_means
from vqarc.evaluation.wups import THRESHOLDS, wups
from vqarc.text.answers import answer_key, exact_answer_key
from vqarc.text.choices import restrict
from vqarc.text.questions import question_word
from vqarc.text.words import base_forms

_FEWEST_IMAGES = 30


def grouped(outcomes: Sequence[Outcome], key: Callable[[Outcome], str]) -> dict[str, list[Outcome]]:
    groups = defaultdict(list)
    for outcome in outcomes:
        groups[key(outcome)].append(outcome)
    return dict(sorted(groups.items()))


def percent(outcomes: Sequence[Outcome], holds: Callable[[Outcome], float]) -> float:
    folds = grouped(outcomes, lambda outcome: str(outcome.fold)).values()
    return round(100 * fmean(fmean(map(holds, fold)) for fold in folds), 2)


def resample(
    outcomes: Sequence[Outcome], values: Sequence[float], params: EvaluateParams
) -> np.ndarray:
    return resampled_means(
        values, [o.asked.image for o in outcomes], [o.fold for o in outcomes], params
    )


def _top(
    outcomes: Sequence[Outcome],
    answers_of: Callable[[Outcome], list[str]],
    count: int,
    params: EvaluateParams | None,
) -> dict[str, Any]:
    def right(outcome: Outcome) -> bool:
        return outcome.right(answers_of(outcome)[:count])

    scores: dict[str, Any] = {f"top{count}": percent(outcomes, right)}
    if params:
        means = resample(outcomes, [right(outcome) for outcome in outcomes], params)
        scores[f"top{count}_interval"] = interval(means)
    return scores


def _scores(
    outcomes: Sequence[Outcome], params: EvaluateParams | None = None, with_wups: bool = False
) -> dict[str, Any]:
    """With `params`, intervals too."""

    def both(answers_of: Callable[[Outcome], list[str]]) -> dict[str, Any]:
        def similarity(threshold: float, outcome: Outcome) -> float:
            given = [*answers_of(outcome), ""][0]
            return max(wups(given, true, threshold) for true in outcome.label.accepted)

        scores = _top(outcomes, answers_of, 1, params) | _top(outcomes, answers_of, 3, params)
        return scores | {
            name: percent(outcomes, partial(similarity, threshold))
            for name, threshold in (THRESHOLDS if with_wups else {}).items()
        }

    scores = {"questions": len(outcomes), **both(lambda o: o.answers)}
    scores["question_only"] = both(lambda o: o.guesses)
    if any(outcome.direct_answer for outcome in outcomes):
        scores["captioner_asked_directly"] = percent(outcomes, _captioner_is_right)
    return scores


def _captioner_is_right(outcome: Outcome) -> bool:
    """It knows neither a benchmark's spelling nor the choices, so it is read leniently."""
    reply, asked = outcome.direct_answer or "", outcome.asked
    if asked.choices:
        words = set(base_forms(reply))
        shared = {choice: float(len(words & set(base_forms(choice)))) for choice in asked.choices}
        return outcome.right(list(restrict(shared, asked.choices, asked.question))[:1])
    return answer_key(reply) in map(answer_key, outcome.label.accepted)


def score(outcomes: Sequence[Outcome], params: EvaluateParams) -> dict[str, Any]:
    metrics = _scores(outcomes, params, params.wups)
    if (images := len({outcome.asked.image for outcome in outcomes})) < _FEWEST_IMAGES:
        metrics["caution"] = (
            f"Too few test pictures ({images}) for these scores and intervals to mean much."
        )
    single = [outcome for outcome in outcomes if "," not in outcome.key(outcome.label.answer)]
    if outcomes[0].key is exact_answer_key and 0 < len(single) < len(outcomes):  # as in DAQUAR
        metrics["single_word"] = _scores(single, params, params.wups)
    metrics["errors"] = {
        "answer_not_in_context": percent(
            outcomes, lambda o: not o.right(o.answers[:1]) and not o.answer_in_context
        ),
        "missed_by_reader": percent(
            outcomes, lambda o: not o.right(o.answers[:1]) and o.answer_in_context
        ),
    }
    if supported := [outcome for outcome in outcomes if outcome.label.fact_id]:
        metrics["retrieval"] = _retrieval(supported)
        by_fact = grouped(supported, lambda outcome: "seen" if outcome.fact_was_seen else "unseen")
        metrics["by_fact"] = {name: _scores(group) for name, group in by_fact.items()}
    if len(folds := grouped(outcomes, lambda outcome: str(outcome.fold))) > 1:
        metrics["by_fold"] = {fold: _scores(group) for fold, group in folds.items()}
    types = grouped(outcomes, lambda outcome: outcome.label.type)
    metrics["by_type"] = {name: _scores(group) for name, group in types.items()}
    words = grouped(outcomes, lambda outcome: question_word(outcome.asked.question))
    metrics["by_question_word"] = {word: _scores(group) for word, group in words.items()}
    return metrics


def _retrieval(outcomes: Sequence[Outcome]) -> dict[str, float]:
    def most_attended(outcome: Outcome) -> str | None:
        weighed = zip(outcome.attention, outcome.context, strict=False)
        facts = [(weight, sentence.fact_id) for weight, sentence in weighed if sentence.fact_id]
        return max(facts, key=lambda pair: pair[0])[1] if facts else None

    scores = {}
    if typed := [outcome for outcome in outcomes if outcome.label.query_type]:
        scores["qq_top1"] = percent(typed, lambda o: o.label.query_type in o.query_types[:1])
        scores["qq_top3"] = percent(typed, lambda o: o.label.query_type in o.query_types[:3])
    return scores | {
        "fact_ranked_first": percent(outcomes, lambda o: o.label.fact_id in o.fact_ids[:1]),
        "fact_in_candidates": percent(outcomes, lambda o: o.label.fact_id in o.fact_ids),
        "fact_in_context": percent(
            outcomes, lambda o: any(s.fact_id == o.label.fact_id for s in o.context)
        ),
        "fact_is_top_evidence": percent(outcomes, lambda o: most_attended(o) == o.label.fact_id),
    }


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
