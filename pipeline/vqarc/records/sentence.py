"""The record that carries meaning through the whole pipeline."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

type Box = tuple[float, float, float, float]  # x0, y0, x1, y1 in pixels of the upright original
KINDS = ("caption", "object", "scene", "action", "text", "focus", "fact")
YOURS = "yours"  # the `fact_id` of a sentence that the user wrote while asking
# Who may vote for an answer, and the model behind each.
WITNESSES = {
    **dict.fromkeys(("captioner", "rephrased", "unprompted", "region"), "captioner"),
    **dict.fromkeys(("matcher", "patches"), "matcher"),
    "detector": "detector",
}


@dataclass(frozen=True, slots=True)
class Sentence:
    """A statement and where it came from: a box in the picture, or a fact."""

    text: str
    kind: str = "caption"
    score: float | None = None
    box: Box | None = None
    fact_id: str | None = None
    # Of a focus sentence: the answer that it states, and each witness's probability for that.
    answer: str | None = None
    votes: Mapping[str, float] | None = None

    def vote_row(self) -> list[float]:
        """In the order of WITNESSES, with NaN for none. Empty if nobody was asked."""
        return [self.votes.get(name, math.nan) for name in WITNESSES] if self.votes else []

    def __hash__(self) -> int:
        return hash(self.text)  # strings remember their hash, and `select` asks millions of times


type Paragraphs = dict[str, list[Sentence]]  # by image name
