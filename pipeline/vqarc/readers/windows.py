"""Reading a long context a window at a time, as the paper does with all candidate facts."""

from collections.abc import Mapping, Sequence

import torch

from vqarc.context.examples import Example
from vqarc.context.mentions import MentionFinder
from vqarc.context.padding import Contexts
from vqarc.readers.reader import Reading
from vqarc.records.question import Label
from vqarc.text.answers import AnswerKey


class TrainingWindows:
    """For each example, a random window with the answer and one without, where there are such."""

    def __init__(self, labels: Mapping[str, Label], size: int) -> None:
        self._labels, self._size = labels, size
        self._sorted: dict[int, list[list[Example]]] = {}  # by the example's row

    def __call__(self, examples: Sequence[Example]) -> list[Example]:
        groups = [group for example in examples for group in self._groups(example) if group]
        draws = zip(groups, torch.rand(len(groups)).tolist(), strict=True)
        chosen = [group[int(draw * len(group))] for group, draw in draws]
        return sorted(chosen, key=lambda window: window.length)

    def _groups(self, example: Example) -> list[list[Example]]:
        if example.row not in self._sorted:
            windows, label = example.windows(self._size), self._labels[example.question_id]
            holding = set(MentionFinder(label.accepted).find(Contexts(windows))[0].tolist())
            self._sorted[example.row] = [
                [window for at, window in enumerate(windows) if (at in holding) == holds]
                for holds in (True, False)
            ]
        return self._sorted[example.row]


def merge(readings: Sequence[Reading], key: AnswerKey) -> Reading:
    """Each answer with its highest probability in any window; the evidence of the best window."""
    if len(readings) == 1:
        return readings[0]
    offered = [
        (chance, answer, window)
        for window, reading in enumerate(readings)
        for answer, chance in reading.answers.items()
    ]
    offered.sort(key=lambda offer: -offer[0])
    best: dict[str, tuple[str, float]] = {}
    for chance, answer, _ in offered:
        best.setdefault(key(answer), (answer, chance))
    attention = [
        weight if offered and window == offered[0][2] else 0.0
        for window, reading in enumerate(readings)
        for weight in reading.attention
    ]
    return Reading(dict(best.values()), attention)
