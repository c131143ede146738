"""Learning-rate schedules."""

from vqarc.config.readers import TrainingParams

_LONGEST_WARM_UP = 1000  # steps, as in QANet


def share_of_peak(params: TrainingParams, step: int, steps_per_epoch: int) -> float:
    total, epoch = params.epochs * steps_per_epoch, step // steps_per_epoch
    factors = {
        "linear": 1 - step / total,
        "fvqa": 1.0 if epoch < params.epochs / 2 else 0.1,
        "visual-genome": max(0.8 ** (epoch // 3), 0.1),
    }
    warm_up = min((step + 1) / min(max(total // 20, 1), _LONGEST_WARM_UP), 1)
    return factors[params.schedule] * warm_up
