"""The record that carries meaning through the whole pipeline."""

from dataclasses import dataclass

type Box = tuple[float, float, float, float]  # x0, y0, x1, y1 in pixels of the upright original
KINDS = ("caption", "object", "scene", "action", "text", "focus", "fact")


@dataclass(frozen=True, slots=True)
class Sentence:
    """A statement and where it came from: a box in the picture, or a fact."""

    text: str
    kind: str = "caption"
    score: float | None = None
    box: Box | None = None
    fact_id: str | None = None

    def __hash__(self) -> int:
        return hash(self.text)  # strings remember their hash, and `select` asks millions of times


type Paragraphs = dict[str, list[Sentence]]  # by image name
