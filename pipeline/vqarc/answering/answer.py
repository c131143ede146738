"""An answer with its evidence."""

from dataclasses import asdict, dataclass, field
from typing import Any

from vqarc.records.sentence import Box


@dataclass(frozen=True)
class Evidence:
    text: str
    kind: str
    box: Box | None
    fact_id: str | None
    weight: float
    witnesses: list[str] = field(default_factory=list)  # who says so, of a reply to the question


@dataclass(frozen=True)
class Alternative:
    answer: str
    confidence: float


@dataclass(frozen=True)
class Answer:
    answer: str | None
    confidence: float
    alternatives: list[Alternative]
    evidence: list[Evidence]
    note: str | None = None  # why there is no answer, or how little it rests on

    def withheld(self, note: str) -> Answer:
        """Null, with the answer as its first guess."""
        guess = [Alternative(self.answer, self.confidence)] if self.answer else []
        return Answer(None, 0.0, guess + self.alternatives, [], note)

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)
