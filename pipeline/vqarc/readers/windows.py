"""Reading a long context a window at a time, as the paper does with all candidate facts."""

import random
from collections.abc import Mapping, Sequence

from vqarc.readers.examples import Example
from vqarc.readers.reader import Reading
from vqarc.text.answers import AnswerKey
from vqarc.text.words import base_forms


def windows_to_learn(
    batch: Sequence[Example], answers: Mapping[str, str], size: int, seed: int
) -> list[Example]:
    """For each example, one window with the answer and one without, where there are such."""
    chance = random.Random(seed)
    chosen: list[Example] = []
    for example in batch:
        windows, answer = example.windows(size), base_forms(answers[example.question_id])
        chance.shuffle(windows)
        chosen += {bool(window.find(answer)): window for window in windows}.values()
    return sorted(chosen, key=lambda window: window.length)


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
