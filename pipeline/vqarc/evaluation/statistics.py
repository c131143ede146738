"""Uncertainty by resampling images. Questions about one image are not independent."""

import numpy as np
import pandas as pd

from vqarc.config.params import EvaluateParams


def resampled_means(rows: pd.DataFrame, column: str, params: EvaluateParams) -> np.ndarray:
    """The mean over folds of each fold's mean, for each resample of the images."""
    table = rows.groupby(["image", "fold"])[column].agg(["sum", "count"]).unstack(fill_value=0)
    totals, counts = (table[name].to_numpy(float) for name in ("sum", "count"))
    chance = np.random.default_rng(params.seed)
    means = []
    for _ in range(params.resamples):
        times = np.bincount(chance.integers(len(table), size=len(table)), minlength=len(table))
        asked = times @ counts
        means.append(((times @ totals)[asked > 0] / asked[asked > 0]).mean())
    return np.array(means)


def interval(means: np.ndarray) -> dict[str, float]:
    """The 95% interval, in percent."""
    low, high = np.percentile(100 * means, [2.5, 97.5]).round(2).tolist()
    return {"low": low, "high": high}


def p_value(differences: np.ndarray) -> float:
    """Two-sided, for resampled differences between two systems on the same questions."""
    rarer_side = min((differences <= 0).sum(), (differences >= 0).sum())
    return min(2 * (int(rarer_side) + 1) / (len(differences) + 1), 1.0)


def calibration_error(confidences: pd.Series, credits: pd.Series) -> float:
    """The expected calibration error, over ten bins of equal width."""
    gaps = (confidences - credits).groupby((10 * confidences).clip(upper=9).astype(int)).sum()
    return round(float(gaps.abs().sum()) / max(len(credits), 1), 4)
