"""What a question wants from the knowledge base."""

from collections.abc import Mapping
from typing import NamedTuple, Self

CONCEPT_KINDS = ("object", "scene", "action")
type QueryTypes = Mapping[str, float]  # the likeliest types, with their probabilities


class QueryType(NamedTuple):
    relation: str
    concept_kind: str
    answer_source: str  # image: the answer is the concept seen; kb: it is the fact's other end

    def __str__(self) -> str:
        return "|".join(self)

    @classmethod
    def parse(cls, text: str) -> Self:
        return cls(*text.rsplit("|", 2))
