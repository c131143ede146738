"""Candidate facts by meaning, and what the neural ranker is told about each.

Here a link's near end is the concept that the picture may show, and its far end the fact's other
end. Nothing looks at a fact's wording.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from vqarc.records.fact import relation_key
from vqarc.records.query_type import QueryType, QueryTypes
from vqarc.records.sentence import Sentence
from vqarc.retrieval.index import KnowledgeBase, Sighting
from vqarc.retrieval.sentence_encoder import SentenceEncoder
from vqarc.text.answers import normalise
from vqarc.text.words import content_stems

FEATURE_COUNT = 40  # new ones go last, so that a saved scorer can ignore them
# Candidates from each search
_LIKELY_CONCEPTS, _ANY_CONCEPT, _KB_ANSWERS, _PRECEDENTS = 70, 20, 100, 10
_QUESTIONS_AT_ONCE = 128


class Precedent(NamedTuple):
    """A training question, with its supporting fact and which end of it was seen."""

    image: str
    question: str
    paragraph: list[str]
    query_type: str
    fact_id: str
    object_is_seen: bool


@dataclass
class Query:
    image: str
    question: str
    paragraph: Sequence[Sentence]
    seen: Mapping[str, Sighting]
    types: QueryTypes  # all of them, not only the likeliest
    first_pass: Mapping[int, float]  # facts by position, as the linear ranker found them


class Found(NamedTuple):
    links: np.ndarray
    features: np.ndarray  # (links, FEATURE_COUNT)
    types: QueryTypes


class _Past(NamedTuple):
    """The precedents, as one query sees them."""

    votes: np.ndarray  # shares, by how alike the pictures are
    links: np.ndarray
    types: np.ndarray
    in_kb: np.ndarray  # whether the answer was the far end
    asked_alike: np.ndarray
    looks_alike: np.ndarray


class DenseSearch:
    def __init__(
        self, base: KnowledgeBase, precedents: Sequence[Precedent], encoder: SentenceEncoder
    ) -> None:
        self._base, self._encoder = base, encoder
        ends = [end or f.text for f in base.facts for end in (f.subject, f.object)]
        keys = {end: normalise(end) for end in dict.fromkeys(ends)}
        spellings = {key: end for end, key in reversed(keys.items())}
        self._concepts = list(dict.fromkeys(keys.values()))
        self._numbers = {key: number for number, key in enumerate(self._concepts)}
        self._vectors = encoder.encode([spellings[key] for key in self._concepts])
        self._near = np.array([self._numbers[keys[end]] for end in ends])
        self._far = self._near.reshape(-1, 2)[:, ::-1].ravel()
        self._degree = np.bincount(self._near)
        self._relation_keys, relations = base.relations
        self._relations = relations.repeat(2)

        positions = {fact.fact_id: position for position, fact in enumerate(base.facts)}
        self._past_links = np.array(
            [2 * positions[past.fact_id] + past.object_is_seen for past in precedents]
        )
        self._types, self._past_types = np.unique(
            [past.query_type for past in precedents], return_inverse=True
        )
        in_kb = np.array([QueryType.parse(name).answer_source != "image" for name in self._types])
        self._past_in_kb = in_kb[self._past_types]
        self._words = np.array([concept.count(" ") + 1 for concept in self._concepts])
        self._past_images = np.array([past.image for past in precedents])
        self._past_questions = encoder.encode([past.question for past in precedents])
        self._sentences: dict[str, np.ndarray] = {}
        self._learn_sentences([text for past in precedents for text in past.paragraph])
        gists = np.stack([self._gist(past.paragraph) for past in precedents])
        self._usual_gist = gists.mean(axis=0)
        self._past_gists = _unit(gists - self._usual_gist)

    def search(self, queries: Sequence[Query]) -> Iterator[Found]:
        self._learn_sentences([s.text for query in queries for s in query.paragraph])
        vectors = self._encoder.encode([query.question for query in queries])
        for start in range(0, len(queries), _QUESTIONS_AT_ONCE):
            batch = vectors[start : start + _QUESTIONS_AT_ONCE]
            for row, likeness in enumerate(batch @ self._vectors.T):
                yield self._search(queries[start + row], batch[row], likeness)

    def end_in(self, links: np.ndarray, name: str) -> np.ndarray:
        """Whether the name is either end of each link."""
        number = self._numbers.get(normalise(name), -1)
        return (self._near[links] == number) | (self._far[links] == number)

    def _learn_sentences(self, texts: Sequence[str]) -> None:
        if new := sorted(set(texts) - set(self._sentences)):
            self._sentences.update(zip(new, self._encoder.encode(new), strict=True))

    def _paragraph(self, texts: Sequence[str]) -> np.ndarray:
        return np.stack([self._sentences[text] for text in texts] or [0 * self._vectors[0]])

    def _gist(self, texts: Sequence[str]) -> np.ndarray:
        return _unit(self._paragraph(texts).mean(axis=0))

    def _search(self, query: Query, question: np.ndarray, likeness: np.ndarray) -> Found:
        """`likeness` is the question's to each concept."""
        past = self._recall(query, question)
        types = self._blend(query.types, past)
        chances = self._relation_chances(types)
        sighted = [self._numbers[name] for name in query.seen if name in self._numbers]
        belief = np.bincount(self._near[past.links], past.votes, len(self._concepts))
        belief = belief.astype(np.float32)  # roughly, that the picture shows each concept
        belief[sighted] = 4 * belief[sighted] + 0.002
        grounded = np.flatnonzero((belief > 0)[self._near])

        image, kb = chances
        fit = likeness[self._far] + (0.03 * np.log(image + kb))[self._relations]
        # Where the answer is the far end, the question says little about it.
        about = np.log(belief[self._near[grounded]] * kb[self._relations[grounded]])
        about += 5 * (likeness[self._near[grounded]] + likeness[self._far[grounded]] / 2)
        found = [
            grounded[_largest(about, round(_KB_ANSWERS * min(2 * kb.sum(), 1)))],
            grounded[_largest(fit[grounded], _LIKELY_CONCEPTS)],
            _largest(fit, _ANY_CONCEPT),
            past.links[_largest(past.asked_alike + past.looks_alike / 2, _PRECEDENTS)],
            [link for fact in query.first_pass for link in (2 * fact, 2 * fact + 1)],
        ]
        links = np.unique(np.concatenate(found)).astype(np.int64)
        best_likeness = likeness[self._far[grounded]].max(initial=0)
        columns = [
            *self._question_features(links, query, chances, likeness, best_likeness),
            *self._picture_features(links, query),
            *self._precedent_features(links, past),
            np.log(self._degree[self._near[links]]),
            links % 2,
            np.log([query.first_pass.get(link // 2, 0) + 1e-4 for link in links.tolist()]),
            *self._answer_features(links, past),
        ]
        return Found(links, np.column_stack(columns).astype(np.float32), types)

    def _recall(self, query: Query, question: np.ndarray) -> _Past:
        # A training question must not find itself, or another about its picture.
        usable = self._past_images != query.image
        gist = _unit(self._gist([s.text for s in query.paragraph]) - self._usual_gist)
        asked_alike, looks_alike = self._past_questions @ question, self._past_gists @ gist
        votes = np.exp(10 * looks_alike[usable])
        votes /= max(votes.sum(), 1e-9)
        known = (self._past_links, self._past_types, self._past_in_kb, asked_alike, looks_alike)
        return _Past(votes, *(values[usable] for values in known))

    def _question_features(
        self,
        links: np.ndarray,
        query: Query,
        chances: np.ndarray,
        likeness: np.ndarray,
        best: float,
    ) -> Iterator[np.ndarray]:
        stems = content_stems(query.question)
        yield from np.log(chances[:, self._relations[links]])
        yield np.full(len(links), chances[1].sum())  # that the answer is in the knowledge base
        yield from self._base.overlap(links, stems)
        yield from self._base.overlap(links ^ 1, stems)  # with the near end
        yield from (likeness[self._far[links]], likeness[self._near[links]])
        yield likeness[self._far[links]] - best

    def _picture_features(self, links: np.ndarray, query: Query) -> Iterator[np.ndarray]:
        near, far = self._near[links], self._far[links]
        yield from self._sightings(near, query.seen)
        yield from self._sightings(far, query.seen)
        paragraph = self._paragraph([sentence.text for sentence in query.paragraph])
        closeness = np.sort(self._vectors[near] @ paragraph.T, axis=1)
        yield from (closeness[:, -1], closeness[:, -3:].mean(axis=1), closeness.mean(axis=1))
        yield (self._vectors[far] @ paragraph.T).max(axis=1)

    def _precedent_features(self, links: np.ndarray, past: _Past) -> Iterator[np.ndarray]:
        same_concept = self._near[links][:, None] == self._near[past.links]
        same_fact = links[:, None] // 2 == past.links // 2
        yield from (np.log1p(same_concept.sum(axis=1)), np.log1p(same_fact.sum(axis=1)))
        yield np.log(same_concept @ past.votes + 1e-4)
        yield (same_concept * past.looks_alike).max(axis=1, initial=0)
        yield (same_concept * past.asked_alike).max(axis=1, initial=0)
        yield (same_fact * past.asked_alike).max(axis=1, initial=0)

    def _answer_features(self, links: np.ndarray, past: _Past) -> Iterator[np.ndarray]:
        """How much each end looks like the answers that people gave."""
        answers = np.where(past.in_kb, self._far[past.links], self._near[past.links])
        votes = _shares(past.asked_alike)
        for ends in (self._near[links], self._far[links]):
            same = ends[:, None] == answers
            yield from (np.log1p(same.sum(axis=1)), np.log(same @ votes + 1e-4))
            yield np.log(self._words[ends])
        yield np.log1p((self._far[links][:, None] == self._far[past.links]).sum(axis=1))
        yield np.log(self._degree[self._far[links]])
        yield np.full(len(links), votes @ past.in_kb)

    def _blend(self, types: QueryTypes, past: _Past) -> QueryTypes:
        """The classifier's chances, mixed with a vote of the training questions that mean alike."""
        votes = np.bincount(past.types, _shares(past.asked_alike), len(self._types))
        shares = dict(zip(self._types.tolist(), votes, strict=True))
        return {name: 0.7 * types.get(name, 0) + 0.3 * share for name, share in shares.items()}

    def _relation_chances(self, types: QueryTypes) -> np.ndarray:
        """For an image answer and for a kb answer, the chance of each relation."""
        chances: dict[str, list[float]] = {}
        for name, probability in types.items():
            query = QueryType.parse(name)
            both = chances.setdefault(relation_key(query.relation), [1e-4, 1e-4])
            both[query.answer_source != "image"] += probability
        unknown = [0.02, 0.02]  # a relation that no training question had
        return np.array([chances.get(key, unknown) for key in self._relation_keys], np.float32).T

    def _sightings(self, ends: np.ndarray, seen: Mapping[str, Sighting]) -> np.ndarray:
        unseen = Sighting()
        found = [seen.get(self._concepts[end], unseen) for end in ends.tolist()]
        return np.array(
            [(s.mentions > 0, math.log1p(s.mentions), s.named, s.score) for s in found]
        ).T


def _shares(asked_alike: np.ndarray) -> np.ndarray:
    votes = np.exp(20 * asked_alike)
    return votes / max(votes.sum(), 1e-9)


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)


def _largest(values: np.ndarray, count: int) -> np.ndarray:
    return (
        np.argpartition(-values, count)[:count] if count < len(values) else np.arange(len(values))
    )
