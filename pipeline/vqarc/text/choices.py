"""Ranking the choices of a multiple-choice question."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from hashlib import sha256
from string import ascii_uppercase

from vqarc.text.answers import answer_key
from vqarc.text.words import content_stems

_LABELS = [first + second for first in ("", "A", "B", "C") for second in ascii_uppercase]


def restrict(
    answers: Mapping[str, float], choices: Sequence[str], question: str
) -> dict[str, float]:
    """The choices, likeliest first. Ties fall in an arbitrary order that ignores the given one."""
    by_key: dict[str, float] = {}
    for answer, probability in answers.items():
        by_key.setdefault(answer_key(answer), probability)
    chances = {
        choice: answers.get(choice, by_key.get(answer_key(choice), 0.0)) for choice in choices
    }
    order = sorted(
        chances,
        key=lambda choice: (-chances[choice], sha256(f"{question} {choice}".encode()).digest()),
    )
    return {choice: chances[choice] for choice in order}


def choice_meant(answer: str, choices: Sequence[str]) -> str | None:
    """The choice that an answer spells, if it is one alone."""
    for key in (str.strip, str.casefold, answer_key):
        if same := {choice for choice in choices if key(choice) == key(answer)}:
            return same.pop() if len(same) == 1 else None
    return None


def lettered(choices: Sequence[str]) -> str:
    """For a prompt. Past Z, the labels go on as AA, AB and so on."""
    return "\n".join(f"{label}. {choice}" for label, choice in zip(_LABELS, choices, strict=False))


def choice_in_reply(reply: str, choices: Sequence[str]) -> str | None:
    """The choice that a model names by its letter, or else the one that it says most words of."""
    by_label = dict(zip(_LABELS, choices, strict=False))
    label = re.match(r"(?i:.*answer(?: is|:))?\W*([A-Z]{1,2})(?:[.):,]|\s*$)", reply)
    if label and label[1] in by_label:
        return by_label[label[1]]
    if meant := choice_meant(reply, choices):
        return meant
    shared = Counter({c: len(content_stems(reply) & content_stems(c)) for c in sorted(choices)})
    return next(iter(dict((+shared).most_common(1))), None)
