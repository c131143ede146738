"""A knowledge base, indexed by the concepts that a picture can show."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from itertools import chain
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from scipy.sparse import csc_array, csr_array

from vqarc.io import store
from vqarc.io.facts import read_facts
from vqarc.io.files import hash_code, hash_file
from vqarc.records.fact import Fact, relation_key
from vqarc.records.query_type import CONCEPT_KINDS
from vqarc.records.sentence import Sentence
from vqarc.text.words import FUNCTION_WORDS, base_forms, content_stems

_LONGEST_CONCEPT = 4  # words
# Paragraphs use these to place and hedge; they name nothing in the picture.
_NOT_CONCEPTS = FUNCTION_WORDS | {
    *("may", "place", "left", "right", "middle", "top", "bottom", "next", "above"),
    *("surely", "probably", "perhaps", "just", "possibly"),
}

type Matches = dict[str, tuple[np.ndarray, np.ndarray]]  # links, and their fits, of which 1 is best


@dataclass
class Sighting:
    """How a concept turns up in one paragraph."""

    kinds: set[str] = field(default_factory=set)
    mentions: int = 0
    named: bool = False  # whether some sentence is just this concept, as a detector's label is
    score: float = 0.0


class Index(NamedTuple):
    """All of it fits in JSON."""

    links: dict[str, dict[str, list[int]]]  # by concept and relation
    words: list[str]
    far_ends: list[int]  # the words of each link's far end, one link after another
    sizes: list[int]  # how many each link has


class KnowledgeBase:
    """A link leads from a concept to the far end of a fact that involves it.

    Link `2 * i` starts at fact `i`'s subject, and `2 * i + 1` at its object. A fact without a
    triple has the first link only, from each of its words to all of them.
    """

    def __init__(self, facts: Sequence[Fact], index: Index | None = None) -> None:
        self.facts = facts
        self.links, words, ends, sizes = index or _index(facts)
        self._columns = {word: column for column, word in enumerate(words)}
        columns = np.array(ends, np.int64)
        counts = np.bincount(columns, minlength=len(words))
        self._weights = np.log((len(sizes) + 2) / (counts + 1))  # rare words say more
        starts, shape = np.cumsum([0, *sizes]), (len(sizes), len(words))
        self._far_ends = csr_array((self._weights[columns], columns, starts), shape)
        self._ones = np.ones(len(words))
        self._far_end_weights = self._far_ends @ self._ones

    @classmethod
    def read(cls, path: Path) -> Self:
        """A user's file of facts. The store keeps its index."""

        def build() -> object:
            facts = read_facts(path)
            return [list(zip(*facts, strict=True)), _index(facts)]

        code = hash_code(__name__, "vqarc.io", "vqarc.records", "vqarc.text")
        key = ["knowledge base", hash_file(path), path.suffix.lower(), code]
        columns, index = store.remember_json(key, build)
        return cls(list(map(Fact, *columns, strict=True)), Index(*index))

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

    def leads_to(self, position: int, concepts: Iterable[str]) -> bool:
        """Whether a link from one of the concepts reaches this fact."""
        relation = relation_key(self.facts[position].relation)
        links = chain.from_iterable(self.links[own].get(relation, ()) for own in concepts)
        return not {2 * position, 2 * position + 1}.isdisjoint(links)

    def overlap(self, links: np.ndarray, stems: set[str]) -> tuple[np.ndarray, np.ndarray]:
        """How much of each link's far end the words cover, and how much of the words it covers."""
        columns = self._columns_of(stems)
        ends = self._far_ends[links]  # so the work does not grow with the vocabulary
        ends.data = ends.data * np.isin(ends.indices, columns, kind="sort")
        shared = ends @ self._ones
        return (
            shared / np.maximum(self._far_end_weights[links], 1e-9),
            shared / max(self._weights[columns].sum(), 1e-9),
        )

    def matches(self, stems: set[str]) -> Matches:
        """By relation, the links whose far end has some of the words, seen or not."""
        found = self._by_word[:, self._columns_of(stems)]
        links, places = np.unique(found.indices, return_inverse=True)
        fits = np.bincount(places, found.data) ** 2 / self._far_end_weights[links]
        names, numbers = self.relations
        relations = numbers[links // 2]
        return {
            names[own]: (links[relations == own], fits[relations == own] / fits.max())
            for own in np.flatnonzero(np.bincount(relations))
        }

    def _columns_of(self, stems: set[str]) -> list[int]:
        return sorted(self._columns[word] for word in stems if word in self._columns)

    @cached_property
    def _by_word(self) -> csc_array:
        return self._far_ends.tocsc()

    @cached_property
    def relations(self) -> tuple[list[str], np.ndarray]:
        """Their keys, and each fact's number among them."""
        keys = map(cache(relation_key), (fact.relation for fact in self.facts))
        names, numbers = np.unique(list(keys), return_inverse=True)
        return names.tolist(), numbers


def _index(facts: Sequence[Fact]) -> Index:
    links: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    words: dict[str, int] = {}

    @cache
    def columns_of(text: str) -> list[int]:
        return [words.setdefault(word, len(words)) for word in sorted(content_stems(text))]

    concept_of, key_of = cache(_concept), cache(relation_key)
    far_ends: list[list[int]] = []
    for position, fact in enumerate(facts):
        if fact.relation:
            subjects = {concept_of(fact.subject), concept_of(fact.subject_alias)}
            objects = {concept_of(fact.object), concept_of(fact.object_alias)}
            far_ends += [columns_of(fact.object), columns_of(fact.subject)]
        else:
            subjects, objects = set(base_forms(fact.text)), set()
            far_ends += [columns_of(fact.text), []]
        for link, concepts in enumerate((subjects, objects), 2 * position):
            for concept in concepts:
                if concept and concept not in _NOT_CONCEPTS:
                    links[concept][key_of(fact.relation)].append(link)
    return Index(links, list(words), list(chain(*far_ends)), list(map(len, far_ends)))


def _concept(name: str) -> str:
    return " ".join(base_forms(name))
