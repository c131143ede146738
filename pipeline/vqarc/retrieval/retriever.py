"""From a question and a paragraph to ranked facts."""

import json
import math
import zlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

import numpy as np

from vqarc.io.files import write_json
from vqarc.records.fact import relation_key
from vqarc.records.query_type import QueryType, QueryTypes
from vqarc.retrieval.index import KnowledgeBase, Matches, Sighting
from vqarc.text.classifier import Classifier, terms_of
from vqarc.text.words import content_stems

# A fact's score is a weighted sum of these; the weights here serve until some are fitted. None
# looks at a fact's wording, which in a stand-in knowledge base gives the real facts away.
FEATURES = {
    "log probability of the query type": 0.5,
    "log number of facts like it": -0.3,
    "log mentions of the concept": 0.5,
    "the concept is a label": 0.5,
    "score of the concept": 0.5,
    "image answer: the question names the concept": -1.0,
    "kb answer: the question names the concept": 6.0,
    "image answer: the concept is the subject": 0.5,
    "kb answer: the concept is the subject": 0.5,
    "image answer: far end covered by the question": 5.0,
    "image answer: question covered by the far end": 7.0,
    "kb answer: far end covered by the question": 0.0,
    "kb answer: question covered by the far end": 3.0,
    "the paragraph lacks the concept": -5.0,
}
_MOST_UNSEEN = 20  # links of each relation
_CLOSE_FITS = (0.6, 0.99)
_UNKNOWN_RELATION = (0.15, 0.15)  # stands in for the chances of an image and a kb answer
ALL_TYPES = 200  # as a count of query types

type _Wanted = dict[str, list[tuple[QueryType, float]]]  # by relation, with probabilities


@dataclass
class Retriever:
    classifier: Classifier | None = None
    weights: np.ndarray = field(default_factory=lambda: np.array(list(FEATURES.values())))
    looks_further: bool = False  # at facts whose concept the paragraph lacks

    def __post_init__(self) -> None:
        labels = self.classifier.labels if self.classifier else []
        self._relations = {relation_key(QueryType.parse(label).relation) for label in labels}

    def query_types(
        self, base: KnowledgeBase, questions: Sequence[str], count: int
    ) -> Sequence[QueryTypes]:
        if self.classifier is None:
            return [{} for _ in questions]
        return self.classifier.likeliest([query_terms(base, own) for own in questions], count)

    def candidates(
        self, base: KnowledgeBase, question: str, types: QueryTypes, seen: Mapping[str, Sighting]
    ) -> tuple[np.ndarray, np.ndarray]:
        """The links that the query types allow, and a row of FEATURES for each.

        A relation that the classifier never saw cannot be predicted, so it is always allowed.
        """
        wanted: _Wanted = {}
        for name, probability in types.items():
            query = QueryType.parse(name)
            wanted.setdefault(relation_key(query.relation), []).append((query, probability))
        stems = content_stems(question)
        found: list[int] = []
        groups, sizes = [], []
        for concept, sighting in seen.items():
            named = bool(stems) and stems >= content_stems(concept)
            for relation, links in base.links[concept].items():
                if relation not in self._relations:
                    image, kb = _UNKNOWN_RELATION
                elif relation in wanted:
                    fitting = [
                        (q, p) for q, p in wanted[relation] if q.concept_kind in sighting.kinds
                    ]
                    image = sum(p for q, p in fitting if q.answer_source == "image")
                    kb = sum(p for q, p in fitting if q.answer_source != "image")
                else:
                    continue
                if image + kb > 0:
                    found += links
                    sizes.append(len(links))
                    logs = map(math.log, (image + kb, len(links), sighting.mentions))
                    groups.append(
                        (image / (image + kb), named, 0, *logs, sighting.named, sighting.score)
                    )
        if self.looks_further:
            for unseen, image in _unseen(base.matches(stems), wanted, set(found)):
                found += unseen
                sizes.append(len(unseen))
                groups.append((1, 0, 1, math.log(image), 0, 0, 0, 0))
        if not found:
            return np.zeros(0, np.int64), np.zeros((0, len(FEATURES)))

        chosen = np.array(found)
        image, named, is_unseen, *shared = np.repeat(groups, sizes, axis=0).T
        kb, subject = 1 - image, chosen % 2 == 0
        end_covered, question_covered = base.overlap(chosen, stems)
        columns = [
            *shared,
            *(image * named, kb * named, image * subject, kb * subject),
            *(image * end_covered, image * question_covered),
            *(kb * end_covered, kb * question_covered),
            is_unseen,
        ]
        return chosen, np.column_stack(columns)

    def rank(
        self,
        base: KnowledgeBase,
        question: str,
        types: QueryTypes,
        seen: Mapping[str, Sighting],
        count: int,
    ) -> dict[int, float]:
        """The best facts' positions in the knowledge base, with their probabilities."""
        links, features = self.candidates(base, question, types, seen)
        return likeliest_facts(links, features @ self.weights, count)

    def unranked(
        self,
        base: KnowledgeBase,
        question: str,
        types: QueryTypes,
        seen: Mapping[str, Sighting],
        count: int,
    ) -> dict[int, float]:
        """The candidates in an arbitrary order, all equally likely."""
        links, _ = self.candidates(base, question, types, seen)
        chance = np.random.default_rng(zlib.crc32(question.encode()))
        facts = chance.permutation(np.unique(links // 2))[:count].tolist()
        return dict.fromkeys(facts, 1 / max(len(facts), 1))

    def save(self, folder: Path) -> None:
        weights = dict(zip(FEATURES, self.weights.tolist(), strict=True))
        write_json(folder / "ranker.json", weights | {"looks further": self.looks_further})
        if self.classifier:
            self.classifier.save(folder)

    @classmethod
    def load(cls, folder: Path) -> Self:
        saved = FEATURES | json.loads((folder / "ranker.json").read_bytes())
        classifier = Classifier.load(folder) if (folder / "classifier.json").exists() else None
        weights = np.array([saved[name] for name in FEATURES])
        return cls(classifier, weights, bool(saved.get("looks further")))


def _unseen(matches: Matches, wanted: _Wanted, seen: set[int]) -> Iterator[tuple[list[int], float]]:
    """For each relation, the further links that fit best, and the chance of an image answer."""
    for relation, (links, fits) in matches.items():
        if image := sum(p for q, p in wanted.get(relation, ()) if q.answer_source == "image"):
            best = links[np.argsort(-fits, kind="stable")[:_MOST_UNSEEN]]
            yield [link for link in best.tolist() if link not in seen], image


def query_terms(base: KnowledgeBase, question: str) -> list[str]:
    """Its words, and the relations of the facts that they fit: a knife is for, or can, "cut"."""
    matches = base.matches(content_stems(question))
    return terms_of(question) + [
        f"fits {relation} {least}"
        for relation, (_, fits) in matches.items()
        for least in _CLOSE_FITS
        if fits.max() > least
    ]


def likeliest_facts(links: np.ndarray, scores: np.ndarray, count: int) -> dict[int, float]:
    if not len(links):
        return {}
    chances = np.exp(scores - scores.max())
    facts, position = np.unique(links // 2, return_inverse=True)
    chances = np.bincount(position, chances) / chances.sum()
    best = np.argsort(-chances, kind="stable")[:count]
    return dict(zip(facts[best].tolist(), chances[best].tolist(), strict=True))
