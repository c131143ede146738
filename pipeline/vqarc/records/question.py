"""A question as readers see it, and its label, which they never see at test time."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

type Targets = Mapping[str, float]  # answers to learn, with their shares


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
    votes: Sequence[str] = ()  # where there are several answers: each person's, repeats too
    scoring: str | None = None  # the benchmark whose official rule judges an answer

    @property
    def accepted(self) -> list[str]:
        return list(dict.fromkeys([self.answer, *self.votes]))

    @property
    def targets(self) -> Targets:
        """As in VQA's accuracy, three votes make an answer wholly right."""
        weights = {answer: min(max(self.votes.count(answer), 1), 3) for answer in self.accepted}
        return {answer: weight / sum(weights.values()) for answer, weight in weights.items()}
