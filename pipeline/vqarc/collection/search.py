"""Ranking a collection's pictures for a query, by their looks, meaning, words and facts."""

from collections import ChainMap
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from vqarc.answering.answer import Evidence
from vqarc.captioning.matcher import matcher_of
from vqarc.captioning.phrases import COLORS
from vqarc.collection.index import Index
from vqarc.collection.terms import stems_of, words_of
from vqarc.records.fact import Fact
from vqarc.records.sentence import Sentence
from vqarc.retrieval.index import KnowledgeBase
from vqarc.retrieval.sentence_encoder import SentenceEncoder
from vqarc.text.categories import members_of
from vqarc.text.coco_classes import other_names
from vqarc.text.synonyms import stems_with_synonyms
from vqarc.text.words import content_stems, stem

# Weights of the picture's vector, the paragraph's, BM25 and 1. They were fitted to rank training
# photos by their captions; the last puts what does not fit below 0.
_WITH_LOOK, _WITHOUT_LOOK = (85, 3.3, 0.07, -8.2), (0, 13.3, 0.27, -7.5)
_FOR_ALL_WORDS, _FOR_A_FACT, _FOR_READ_TEXT = 4, 3, 0.5
_SAME_MEANING = 0.75  # of two words' vectors
_FILLERS = content_stems("something thing anything object show say read text word written use")
_LEAST_COVER, _MOST_FACTS, _MOST_EVIDENCE = 0.3, 50, 3


@dataclass(frozen=True)
class Hit:
    image: str
    score: float  # from 0.5, where a picture begins to fit, to 1
    evidence: list[Evidence]


class Search:
    """Arrays have a place for each of the index's ids.

    A matrix product would wake BLAS's threads, which then spin and slow the models: hence vecdot.
    """

    def __init__(self, index: Index, encoder: SentenceEncoder, facts: KnowledgeBase | None) -> None:
        self._index, self._encoder, self._facts = index, encoder, facts
        self._images = {number: image for image, number in index.ids().items()}
        self._gists, self._looks = (index.vectors("id", c, "pictures") for c in ("gist", "look"))
        self._words, self._meanings = index.vectors("word", "vector", "words")
        self._by_word = dict(zip(self._words, self._meanings, strict=False))
        self._size = 1 + max(self._gists[0], default=0)
        self._matcher = matcher_of("auto") if self._looks[0] else None

    def find(self, query: str, top: int) -> list[Hit]:
        words = list(dict.fromkeys(words_of(query)))
        words = [word for word in words if stem(word) not in _FILLERS] or words
        new = [word for word in words if word not in self._by_word]
        gist, *meanings = self._encoder.encode([query, *new])
        meaning_of = ChainMap(dict(zip(new, meanings, strict=True)), self._by_word)
        groups = [self._same(word, meaning_of[word]) for word in words]
        stems = set[str]().union(*groups)
        logits = self._fits(query, gist, stems)
        logits += _FOR_READ_TEXT * self._spread(self._index.with_any([*map(stem, words)], "read"))

        bonuses, reasons = np.zeros(self._size), {}
        for cover, fact, concept in self._fitting_facts(set(map(stem, words))):
            for number in self._naming(concept):
                bonuses[number], reasons[number] = _FOR_A_FACT * cover, (fact, concept)
        for number in self._naming(groups):
            bonuses[number] = _FOR_ALL_WORDS
            reasons.pop(number, None)
        # What a paragraph names does fit, however small it is in the picture.
        logits = np.where(bonuses > 0, np.logaddexp(logits, 0) + bonuses, logits)

        hits = []
        for number in (-logits).argsort(kind="stable")[:top].tolist():
            if logits[number] > 0 and (image := self._images.get(number)):
                why, named = reasons.get(number, (None, groups))
                evidence = [Evidence(why.text, "fact", None, why.fact_id, 1.0)] if why else []
                evidence += _evidence(self._index.paragraph(image).sentences, named)
                hits.append(Hit(image, round(float(expit(logits[number] / 2)), 4), evidence))
        return hits

    def _same(self, word: str, meaning: np.ndarray) -> set[str]:
        """The stems that mean what a word does. Colours and numbers lie close, and differ."""
        stems = stems_with_synonyms(word) | {stem(word)}
        names = {name for own in members_of(word) for name in (own, *other_names(own))}
        stems |= {own[0] for name in names if len(own := stems_of(name)) == 1}
        if self._words and word.isalpha() and word not in COLORS:
            close = np.flatnonzero(np.vecdot(self._meanings, meaning) >= _SAME_MEANING)
            stems |= {stem(self._words[at]) for at in close}
        return stems - {""}

    def _fits(self, query: str, gist: np.ndarray, stems: set[str]) -> np.ndarray:
        features, weights = np.zeros((self._size, 4)), np.zeros((self._size, 4))
        ids, gists = self._gists
        features[ids, 1], weights[ids] = np.vecdot(gists, gist), _WITHOUT_LOOK
        features[:, 2], features[:, 3] = self._spread(self._index.with_any(stems, "seen")), 1
        if self._matcher:
            ids, looks = self._looks
            features[ids, 0] = np.vecdot(looks, self._matcher.texts([query]))
            weights[ids] = _WITH_LOOK
        return (features * weights).sum(1)

    def _naming(self, groups: list[set[str]]) -> list[int]:
        return [number for number in self._index.with_all(groups) if number < self._size]

    def _spread(self, scores: Iterable[tuple[int, float]]) -> np.ndarray:
        spread = np.zeros(self._size)
        for number, score in scores:
            if number < self._size:  # another process may be adding pictures
                spread[number] = score
        return spread

    def _fitting_facts(self, stems: set[str]) -> Iterator[tuple[float, Fact, list[set[str]]]]:
        """Facts with an end that says what the query does, the best last, and their other ends."""
        if not self._facts:
            return
        facts = self._facts.facts
        of_end, of_query = self._facts.overlap(np.arange(2 * len(facts)), stems)
        covers = np.sqrt(of_end) * of_query
        for link in covers.argsort(kind="stable")[-_MOST_FACTS:].tolist():
            if covers[link] >= _LEAST_COVER:
                fact = facts[link // 2]
                if fact.relation:
                    end = stems_of(fact.object if link % 2 else fact.subject)
                    yield covers[link], fact, [{own} for own in end]
                elif rest := {*stems_of(fact.text)} - stems - _FILLERS:
                    yield covers[link], fact, [rest]


def _evidence(sentences: list[Sentence], groups: list[set[str]]) -> list[Evidence]:
    """Those with most of the query's words, or else the opening one. Each says something new."""
    has = {s: {at for at, own in enumerate(groups) if own & {*stems_of(s.text)}} for s in sentences}

    def is_about(sentence: Sentence) -> bool:
        return any(group & {*stems_of(sentence.text)[:1]} for group in groups)

    chosen, told, boxed = list[Sentence](), set[int](), set[int]()
    for sentence in sorted(has, key=lambda own: (-len(has[own]), not is_about(own))):
        if has[sentence] - (boxed if sentence.box else told):
            chosen.append(sentence)
            told |= has[sentence]
            boxed |= has[sentence] if sentence.box else set()
    return [
        Evidence(s.text, s.kind, s.box, None, round(len(has[s]) / max(len(groups), 1), 4))
        for s in chosen[:_MOST_EVIDENCE] or sentences[:1]
    ]
