"""Uncertainty by resampling images. Questions about one image are not independent."""

from collections.abc import Sequence

import numpy as np

from vqarc.core.params import EvaluateParams


def resampled_means(
    values: Sequence[float], images: Sequence[str], folds: Sequence[int], params: EvaluateParams
) -> np.ndarray:
    """The mean over folds of each fold's mean, for each resample of the images."""
    names, image_of = np.unique(images, return_inverse=True)
    fold_names, fold_of = np.unique(folds, return_inverse=True)
    totals, counts = np.zeros((2, len(names), len(fold_names)))
    np.add.at(totals, (image_of, fold_of), values)
    np.add.at(counts, (image_of, fold_of), 1)
    chance = np.random.default_rng(params.seed)
    means = []
    for _ in range(params.resamples):
        times = np.bincount(chance.integers(len(names), size=len(names)), minlength=len(names))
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
