"""A question as readers see it, and its label, which they never see at test time."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Asked:
    question_id: str
    image: str
    question: str
    choices: list[str]
    split: str


@dataclass(frozen=True, slots=True)
class Label:
    answer: str
    type: str = ""
    fact_id: str | None = None
    query_type: str | None = None
    other_answers: Sequence[str] = ()

    @property
    def accepted(self) -> list[str]:
        return [self.answer, *self.other_answers]
