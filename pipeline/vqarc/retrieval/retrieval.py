"""Facts for questions about pictures. The stages and `vqarc ask` both retrieve through here."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Self

from vqarc.config.params import RetrieveParams
from vqarc.io.files import naming_damage
from vqarc.records.fact import Fact
from vqarc.records.query_type import QueryType, QueryTypes
from vqarc.records.question import Asked
from vqarc.records.sentence import Paragraphs
from vqarc.retrieval.index import KnowledgeBase, Sighting
from vqarc.retrieval.retriever import ALL_TYPES, Retriever, likeliest_facts

if TYPE_CHECKING:  # these need torch, which the linear ranker does without
    from vqarc.retrieval.dense_search import DenseSearch, Query
    from vqarc.retrieval.reranker import Reranker

_FROM_FIRST_PASS = 15


@dataclass
class Retrieved:
    types: list[str]  # likeliest first
    facts: dict[int, float]  # positions in the knowledge base, with their probabilities


@dataclass
class Retrieval:
    base: KnowledgeBase
    retriever: Retriever
    params: RetrieveParams
    reranker: Reranker | None = None

    @classmethod
    def load(cls, folder: Path, facts: Sequence[Fact], params: RetrieveParams) -> Self:
        retrieval = cls(KnowledgeBase(facts), Retriever(), params)
        with naming_damage(folder):
            retrieval.retriever = Retriever.load(folder)
            if (folder / "reranker.json").exists():
                from vqarc.retrieval.reranker import Reranker

                retrieval.reranker = Reranker.load(folder)
        return retrieval

    def retrieve(
        self,
        questions: Sequence[Asked],
        paragraphs: Paragraphs,
        held_out: Mapping[str, QueryTypes] | None = None,
    ) -> Iterator[Retrieved]:
        """`held_out` has the query types of training questions, which the classifier has seen."""
        count = self.params.candidates
        if self.reranker is None:
            ranked = self.params.ranker != "none"
            find = self.retriever.rank if ranked else self.retriever.unranked
            for asked, types, seen in self._prepare(questions, paragraphs, held_out or {}):
                top = self._top(types)
                yield Retrieved(list(top), find(self.base, asked.question, top, seen, count))
            return
        queries = self.queries(questions, paragraphs, held_out or {})
        for links, features, types in self.search.search(queries):
            facts = likeliest_facts(links, self.reranker.scores(features), count)
            yield Retrieved(list(self._top(self._revised(types, facts))), facts)

    def queries(
        self, questions: Sequence[Asked], paragraphs: Paragraphs, held_out: Mapping[str, QueryTypes]
    ) -> list[Query]:
        from vqarc.retrieval.dense_search import Query

        queries = []
        for asked, types, seen in self._prepare(questions, paragraphs, held_out):
            first = self.retriever.rank(
                self.base, asked.question, self._top(types), seen, _FROM_FIRST_PASS
            )
            paragraph = paragraphs.get(asked.image, [])
            queries.append(Query(asked.image, asked.question, paragraph, seen, types, first))
        return queries

    @cached_property
    def search(self) -> DenseSearch:
        from vqarc.retrieval.dense_search import DenseSearch
        from vqarc.retrieval.sentence_encoder import SentenceEncoder

        assert self.reranker
        encoder = SentenceEncoder(self.reranker.encoder)
        return DenseSearch(self.base, self.reranker.precedents, encoder)

    def _prepare(
        self, questions: Sequence[Asked], paragraphs: Paragraphs, held_out: Mapping[str, QueryTypes]
    ) -> Iterator[tuple[Asked, QueryTypes, Mapping[str, Sighting]]]:
        seen = lru_cache(4096)(lambda image: self.base.sightings(paragraphs.get(image, [])))
        count = ALL_TYPES if self.reranker else self.params.query_types
        predicted = self.retriever.query_types(self.base, [q.question for q in questions], count)
        for asked, types in zip(questions, predicted, strict=True):
            yield asked, held_out.get(asked.question_id, types), seen(asked.image)

    def _top(self, types: QueryTypes) -> QueryTypes:
        best = sorted(types, key=lambda name: -types[name])[: self.params.query_types]
        return {name: types[name] for name in best}

    def _revised(self, types: QueryTypes, facts: Mapping[int, float]) -> QueryTypes:
        """The ranked facts say more about the relation than the question does alone."""
        before: dict[str, float] = defaultdict(float)
        after: dict[str, float] = defaultdict(float)
        relation_of = {name: QueryType.parse(name).relation for name in types}
        for name, relation in relation_of.items():
            before[relation] += types[name]
        for position, chance in facts.items():
            after[self.base.facts[position].relation] += chance
        return {
            name: types[name] * (after[relation] + 0.01) / (before[relation] + 1e-9) ** 0.7
            for name, relation in relation_of.items()
        }
