"""Ranking the choices of a multiple-choice question."""

from collections.abc import Mapping, Sequence
from hashlib import sha256

from vqarc.text.answers import answer_key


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
