"""The one way from a question to its context: paragraph, focus, retrieve, select.

The stages run these steps one at a time and save each; `vqarc ask` runs them in memory. The steps
import their code late, because torch and scikit-learn take seconds to load.
"""

from collections.abc import Iterator, Sequence
from copy import copy
from functools import cached_property
from itertools import zip_longest
from pathlib import Path
from typing import TYPE_CHECKING

from vqarc.captioning.focus import FocusSource, load_focus_source
from vqarc.captioning.sources import CaptionSource, join_paragraphs
from vqarc.config.params import ContextParams, RetrieveParams
from vqarc.config.plugins import resolve
from vqarc.config.registry import SOURCES
from vqarc.context.select import select
from vqarc.io.facts import load_facts
from vqarc.io.focus import with_choices
from vqarc.io.images import Picture, blaming
from vqarc.records.question import Asked
from vqarc.records.sentence import Sentence
from vqarc.text.words import content_stems

if TYPE_CHECKING:
    from vqarc.retrieval.index import KnowledgeBase
    from vqarc.retrieval.retrieval import Retrieval


class ContextBuilder:
    def __init__(
        self,
        params: ContextParams,
        knowledge: tuple[Path, Path] | None = None,
        own_facts: KnowledgeBase | None = None,
    ) -> None:
        """`knowledge` is a fitted retriever's folder and the file of its facts."""
        self.params, self._knowledge, self._own_facts = params, knowledge, own_facts
        self._paragraphs: dict[str, list[Sentence]] = {}  # by the picture's hash

    def build(
        self,
        picture: Picture,
        questions: Sequence[Asked],
        paragraph: Sequence[Sentence] | None = None,
        look_again: bool = True,
    ) -> list[list[Sentence]]:
        """Given a paragraph, and without looking again, the picture is not opened."""
        paragraph = self.describe(picture) if paragraph is None else list(paragraph)
        heard = self.focus(picture, questions) if look_again else [[] for _ in questions]
        steps = zip(questions, heard, self.facts(questions, paragraph), strict=True)
        return [self.select(asked, paragraph, focus, facts) for asked, focus, facts in steps]

    def describe(self, picture: Picture) -> list[Sentence]:
        if picture.sha256 not in self._paragraphs:
            sources = self.sources
            with blaming(picture.path):
                found = [source.describe(picture) for source in sources]
            self._paragraphs[picture.sha256] = join_paragraphs(found, self.params.describe)
        return self._paragraphs[picture.sha256]

    @property
    def pictures_at_once(self) -> int:
        return max(getattr(source, "pictures_at_once", 1) for source in self.sources)

    def prepare(self, pictures: Sequence[Picture]) -> None:
        """With this and `describe`, the builder is a caption source: the union of its own."""
        for source in self.sources:
            if hasattr(source, "prepare"):
                source.prepare(pictures)

    def focus(self, picture: Picture, questions: Sequence[Asked]) -> list[list[Sentence]]:
        if self.params.focus.source == "none":
            return [[] for _ in questions]
        (found,) = self._focus_source.focus_on([(picture, questions)])
        return [(found.get(with_choices(q)) or found[q.question]).sentences for q in questions]

    def facts(self, questions: Sequence[Asked], paragraph: list[Sentence]) -> list[list[Sentence]]:
        """The user's facts that share a word with the question take turns with the run's."""

        def ranked(retrieval: Retrieval | None) -> Iterator[list[Sentence]]:
            if retrieval is None:
                return ([] for _ in questions)
            found = retrieval.retrieve(questions, {questions[0].image: paragraph})
            facts = retrieval.base.facts
            return ([facts[at].sentence(p) for at, p in own.facts.items()] for own in found)

        if not self.retrieval:
            return list(ranked(self._own_retrieval))
        merged = []
        for asked, own, theirs in zip(
            questions, ranked(self._own_retrieval), ranked(self.retrieval), strict=True
        ):
            apt = [fact for fact in own if content_stems(fact.text) & content_stems(asked.question)]
            turns = [fact for turn in zip_longest(apt, theirs) for fact in turn if fact]
            merged.append(turns + [fact for fact in own if fact not in apt])
        return merged

    def select(
        self,
        asked: Asked,
        paragraph: Sequence[Sentence],
        focus: Sequence[Sentence],
        facts: Sequence[Sentence],
    ) -> list[Sentence]:
        return select(asked.question, paragraph, focus, facts, self.params.select)

    @cached_property
    def retrieval(self) -> Retrieval | None:
        if not (self._knowledge and (facts := load_facts(self._knowledge[1]))):
            return None
        from vqarc.retrieval.retrieval import Retrieval

        return Retrieval.load(self._knowledge[0], facts, self.params.retrieve)

    @cached_property
    def _own_retrieval(self) -> Retrieval | None:
        """The run's ranker has learnt to prefer its own facts, so the user's are ranked apart."""
        if not self._own_facts:
            return None
        from vqarc.retrieval.retrieval import Retrieval
        from vqarc.retrieval.retriever import Retriever

        base = copy(self._own_facts)
        if self.retrieval:
            taken = {fact.fact_id for fact in self.retrieval.base.facts}
            base.facts = [
                fact._replace(fact_id=f"kb:{fact.fact_id}") if fact.fact_id in taken else fact
                for fact in base.facts
            ]
        return Retrieval(base, Retriever(), RetrieveParams())

    @cached_property
    def sources(self) -> list[CaptionSource]:
        describe = self.params.describe
        return [resolve(name, SOURCES)(describe) for name in describe.sources]

    @cached_property
    def _focus_source(self) -> FocusSource:
        return load_focus_source(self.params.focus)
