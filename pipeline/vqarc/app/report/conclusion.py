"""What a report found, in a few sentences."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from vqarc.config.params import EvaluateParams
from vqarc.evaluation.metrics import FEWEST_IMAGES, judge
from vqarc.evaluation.statistics import interval, p_value, resampled_means

_ADVICE = {
    "missed": "the answer was in the context, and was misread. A better reader would help most",
    "cut": "the answer was cut from the context. A larger select limit would help most",
    "unretrieved": "the supporting fact was not retrieved. Better retrieval would help most",
    "absent": "the answer was not in the paragraph. A better caption source would help most",
}


def conclusion(runs: Sequence[Mapping[str, Any]]) -> list[str]:
    """The runs come best first. Each lead is tested on the same questions."""
    best, metrics = runs[0], runs[0]["metrics"]
    rows = judge(best["outcomes"])
    rivals = {"the question-only baseline": rows["only_top1"]}
    if "captioner_asked_directly" in metrics:
        rivals["the captioner asked directly"] = rows["direct"]
    if len(runs) > 1:
        rivals[f"the next reader, {runs[1]['name']}"] = judge(runs[1]["outcomes"])["top1"]
    opening = f"The best reader is {best['name']}, with" if runs[1:] else f"{best['name']} gets"
    told = [f"{opening} {metrics['top1']:.1f}% right."]
    told += [_lead(rows.assign(lead=rows["top1"] - own), name) for name, own in rivals.items()]
    if "captioner_asked_directly" not in metrics and not metrics.get("options", {}).get("direct"):
        told.append("The captioner was not asked directly: that takes focus, or evaluate --direct.")
    lost = max(_ADVICE, key=best["shares"].get)
    if best["shares"][lost] and any(outcome.context for outcome in best["outcomes"]):
        share = best["shares"][lost]
        told.append(f"Where most is lost: for {share:.0f}% of the questions, {_ADVICE[lost]}.")
    return told


def _lead(rows: pd.DataFrame, rival: str) -> str:
    lead = 100 * rows.groupby("fold")["lead"].mean().mean()
    gap = f"That is {abs(lead):.1f} points {'behind' if lead < 0 else 'ahead of'} {rival}"
    if rows["image"].nunique() < FEWEST_IMAGES:
        return f"{gap}: on too few pictures to call significant."
    leads = resampled_means(rows, "lead", EvaluateParams())
    verdict = "significant" if p_value(leads) < 0.05 else "not significant"
    return "{}: {} (95% interval {low:+.1f} to {high:+.1f}).".format(
        gap, verdict, **interval(leads)
    )
