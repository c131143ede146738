"""Claims about a picture, and the chance that each is true.

Each kind of claim has a rule: a logistic regression on what the models said. tools/fit_claims.py
fits the rules to labelled claims.
"""

import json
import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Self

from vqarc.records.sentence import Box, Sentence

RULES = Path(__file__).with_name("claims.json")
LIKELY = 0.7  # a claim with a smaller chance is not written
# That a thing is there is written sooner: a reader can use nothing about a thing that is not named.
THING_RULES = {"tagged": 0.55, "detected": 0.6, "present": 0.65}


@dataclass(frozen=True)
class Claim:
    text: str
    kind: str
    box: Box | None
    rule: str
    evidence: Mapping[str, float]
    given: float = 1.0  # the chance of what it takes for granted, such as that its subject is there
    is_told: bool = True  # others only decide what else is looked at or said

    @property
    def chance(self) -> float:
        return self.given * chance_by(self.rule, self.evidence)

    @property
    def is_likely(self) -> bool:
        return self.chance >= THING_RULES.get(self.rule, LIKELY)

    def untold(self) -> Self:
        return replace(self, is_told=False)

    def sentence(self) -> Sentence:
        return Sentence(self.text, self.kind, round(self.chance, 3), self.box)


@cache
def _rules() -> dict[str, dict[str, float]]:
    return json.loads(RULES.read_text())


def chance_by(rule: str, evidence: Mapping[str, float]) -> float:
    weights = _rules()[rule]
    total = weights["bias"] + sum(weights.get(name, 0) * value for name, value in evidence.items())
    return 1 / (1 + math.exp(-total))


def log_odds(probability: float) -> float:
    return math.log((probability + 1e-3) / (1 - probability + 1e-3))
