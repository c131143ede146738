"""A knowledge base, indexed by the concepts that a picture can show."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache

import numpy as np
from scipy.sparse import csr_array

from vqarc.records.fact import Fact, relation_key
from vqarc.records.query_type import CONCEPT_KINDS
from vqarc.records.sentence import Sentence
from vqarc.text.words import FUNCTION_WORDS, base_forms, stem

_LONGEST_CONCEPT = 4  # words
# Paragraphs use these to place and hedge; they name nothing in the picture.
_NOT_CONCEPTS = FUNCTION_WORDS | {
    *("may", "place", "left", "right", "middle", "top", "bottom", "next", "above"),
    *("surely", "probably", "perhaps", "just", "possibly"),
}


@dataclass
class Sighting:
    """How a concept turns up in one paragraph."""

    kinds: set[str] = field(default_factory=set)
    mentions: int = 0
    named: bool = False  # whether some sentence is just this concept, as a detector's label is
    score: float = 0.0


class KnowledgeBase:
    """A link leads from a concept to the far end of a fact that involves it.

    Link `2 * i` starts at fact `i`'s subject, and `2 * i + 1` at its object. A fact without a
    triple has the first link only, from each of its words to all of them.
    """

    def __init__(self, facts: Sequence[Fact]) -> None:
        self.facts = facts
        self.links: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
        self._columns: dict[str, int] = {}
        concept_of, columns_of = cache(_concept), cache(self._add_columns)
        key_of = cache(relation_key)
        far_ends: list[list[int]] = []
        for index, fact in enumerate(facts):
            if fact.relation:
                subjects = {concept_of(fact.subject), concept_of(fact.subject_alias)}
                objects = {concept_of(fact.object), concept_of(fact.object_alias)}
                far_ends += [columns_of(fact.object), columns_of(fact.subject)]
            else:
                subjects, objects = set(base_forms(fact.text)), set()
                far_ends += [columns_of(fact.text), []]
            for link, concepts in enumerate((subjects, objects), 2 * index):
                for concept in concepts:
                    if concept and concept not in _NOT_CONCEPTS:
                        self.links[concept][key_of(fact.relation)].append(link)

        columns = np.fromiter((column for end in far_ends for column in end), np.int64)
        counts = np.bincount(columns, minlength=len(self._columns))
        self._weights = np.log((len(far_ends) + 2) / (counts + 1))  # rare words say more
        starts = np.cumsum([0, *map(len, far_ends)])
        shape = (len(far_ends), len(self._columns))
        self._far_ends = csr_array((self._weights[columns], columns, starts), shape)
        self._ones = np.ones(len(self._columns))
        self._far_end_weights = self._far_ends @ self._ones

    def _add_columns(self, text: str) -> list[int]:
        stems = sorted({stem(form) for form in base_forms(text)} - {""})
        return [self._columns.setdefault(word, len(self._columns)) for word in stems]

    def sightings(self, paragraph: Iterable[Sentence]) -> dict[str, Sighting]:
        """The known concepts among a paragraph's words. One in a caption may be of any kind."""
        found: dict[str, Sighting] = defaultdict(Sighting)
        for sentence in paragraph:
            words = base_forms(sentence.text)
            typed = sentence.kind in CONCEPT_KINDS
            for start in range(len(words)):
                for end in range(start + 1, min(start + _LONGEST_CONCEPT, len(words)) + 1):
                    if (concept := " ".join(words[start:end])) in self.links:
                        sighting = found[concept]
                        sighting.kinds.update([sentence.kind] if typed else CONCEPT_KINDS)
                        sighting.mentions += 1
                        sighting.named |= end - start == len(words)
                        if typed:  # captioners score captions on scales of their own
                            score = 1.0 if sentence.score is None else min(sentence.score, 1.0)
                            sighting.score = max(sighting.score, score)
        return found

    def overlap(self, links: np.ndarray, stems: set[str]) -> tuple[np.ndarray, np.ndarray]:
        """How much of each link's far end the words cover, and how much of the words it covers."""
        columns = sorted(self._columns[word] for word in stems if word in self._columns)
        ends = self._far_ends[links]  # so the work does not grow with the vocabulary
        ends.data = ends.data * np.isin(ends.indices, columns, kind="sort")
        shared = ends @ self._ones
        return (
            shared / np.maximum(self._far_end_weights[links], 1e-9),
            shared / max(self._weights[columns].sum(), 1e-9),
        )


def _concept(name: str) -> str:
    return " ".join(base_forms(name))
