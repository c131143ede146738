"""The pipeline's steps, from picture to answer, run in memory."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import zip_longest
from os import PathLike
from pathlib import Path

from vqarc.ask.answer import Answer, conclude, without_evidence
from vqarc.ask.pretrained import PretrainedReader
from vqarc.ask.trained import TrainedReader
from vqarc.core.console import track
from vqarc.core.errors import UserError
from vqarc.core.folds import Asked
from vqarc.core.images import Picture, blaming
from vqarc.core.params import DescribeParams, FocusParams, RetrieveParams, SelectParams, validate
from vqarc.core.plugins import resolve
from vqarc.core.sentence import Sentence
from vqarc.describe import FILE_SOURCES, SOURCES
from vqarc.describe.captioner import Captioner
from vqarc.describe.focus import focus_on
from vqarc.describe.sources import CaptionSource, unite
from vqarc.knowledge.facts import read_facts
from vqarc.knowledge.index import KnowledgeBase
from vqarc.knowledge.retrieval import Retrieval
from vqarc.knowledge.retriever import Retriever
from vqarc.text.questions import language_fault, question_fault
from vqarc.text.select import select
from vqarc.text.words import content_stems

type FilePath = str | PathLike[str]
_PRETRAINED_SELECT = SelectParams(max_words=200, max_facts=4)


@dataclass(frozen=True)
class Query:
    image: FilePath
    question: str
    choices: Sequence[str] = ()


class Answerer:
    """Keeps its models loaded, so a further question costs only the reading.

    `run` names a trained reader or its model folder; without it, a pretrained text model reads.
    `kb` is a file of facts, added to the run's own. `source`, `profile` and `focus` default to
    what the run was trained with.
    """

    def __init__(
        self,
        run: FilePath | None = None,
        kb: FilePath | None = None,
        source: str | None = None,
        profile: str | None = None,
        focus: bool | None = None,
    ) -> None:
        own_facts = read_facts(Path(kb)) if kb else []
        self._trained = trained = TrainedReader(Path(run)) if run else None
        self.reads_text = not trained or trained.reads_text
        if not self.reads_text and (kb or source or profile or focus):
            raise UserError("a cnn run looks at the picture only: it takes no facts or captions")
        describe = (trained.describe if trained else DescribeParams()).model_dump()
        changes = {
            name: value for name, value in (("source", source), ("profile", profile)) if value
        }
        if source and FILE_SOURCES & set(source.split("+")):
            raise UserError(f"the source {source} reads a file; ask needs one that reads pictures")
        if changes:
            describe |= changes | {"captioner": None}
        self._describe = validate(DescribeParams, describe, "the caption source")
        self._select = trained.select if trained else _PRETRAINED_SELECT
        self._focus = bool(trained and trained.uses_focus) if focus is None else focus

        run_facts = trained.facts if trained else []
        taken = {fact.fact_id for fact in run_facts}
        own_facts = [
            f._replace(fact_id=f"kb:{f.fact_id}") if f.fact_id in taken else f for f in own_facts
        ]
        # The run's ranker has learnt to prefer its own facts, so the user's are ranked apart.
        self._own = Retrieval(KnowledgeBase(own_facts), Retriever(), RetrieveParams())
        self._of_run = (
            Retrieval.load(trained.retriever, KnowledgeBase(run_facts), trained.retrieve)
            if trained and run_facts
            else None
        )
        self._paragraphs: dict[str, list[Sentence]] = {}  # by the picture's hash

    def describe(self, image: FilePath) -> list[Sentence]:
        """The picture's paragraph."""
        return list(self._paragraph(Picture(Path(image))))

    def ask(self, image: FilePath, question: str, choices: Sequence[str] = ()) -> Answer:
        return self.ask_many([Query(image, question, choices)])[0]

    def ask_many(self, queries: Iterable[Query]) -> list[Answer]:
        """Answers in the order asked. Each picture is described once, and reading is batched."""
        questions = [_checked(number, query) for number, query in enumerate(queries)]
        by_image = defaultdict(list)
        for asked in questions:
            by_image[asked.image].append(asked)
        for image in by_image:
            _ = Picture(Path(image)).size  # a wrong name should not surface after an hour

        contexts: dict[str, list[Sentence]] = {}
        for image in track(by_image, "Describing") if len(by_image) > 1 else by_image:
            contexts |= self._contexts(Picture(Path(image)), by_image[image])
        cases = [(asked, contexts[asked.question_id]) for asked in questions]
        readings = self._reader.read(cases) if cases else []
        if not self.reads_text:
            return list(map(without_evidence, readings))
        return [
            conclude(asked.question, asked.choices, context, reading)
            for (asked, context), reading in zip(cases, readings, strict=True)
        ]

    def _contexts(self, picture: Picture, questions: list[Asked]) -> dict[str, list[Sentence]]:
        paragraph, texts = self._paragraph(picture), [asked.question for asked in questions]
        focuses = focus_on(self._focus_captioner, picture, texts) if self._focus else None
        contexts = {}
        for index, (asked, facts) in enumerate(
            zip(questions, self._facts(questions, paragraph), strict=True)
        ):
            focus = focuses[index].sentences if focuses else []
            contexts[asked.question_id] = select(
                asked.question, paragraph, focus, facts, self._select
            )
        return contexts

    def _facts(self, questions: list[Asked], paragraph: list[Sentence]) -> list[list[Sentence]]:
        """The user's facts that share a word with the question take turns with the run's."""

        def ranked(retrieval: Retrieval) -> Iterator[list[Sentence]]:
            for found in retrieval.retrieve(questions, {questions[0].image: paragraph}):
                yield [retrieval.base.facts[at].sentence(p) for at, p in found.facts.items()]

        if not self._of_run:
            return list(ranked(self._own))
        merged = []
        for asked, own, theirs in zip(
            questions, ranked(self._own), ranked(self._of_run), strict=True
        ):
            apt = [fact for fact in own if content_stems(fact.text) & content_stems(asked.question)]
            turns = [fact for turn in zip_longest(apt, theirs) for fact in turn if fact]
            merged.append(turns + [fact for fact in own if fact not in apt])
        return merged

    def _paragraph(self, picture: Picture) -> list[Sentence]:
        if picture.sha256 not in self._paragraphs:
            sources = self._sources
            with blaming(picture.path):
                self._paragraphs[picture.sha256] = unite(s.describe(picture) for s in sources)
        return self._paragraphs[picture.sha256]

    @cached_property
    def _sources(self) -> list[CaptionSource]:
        return [resolve(name, SOURCES)(self._describe) for name in self._describe.sources]

    @cached_property
    def _reader(self) -> TrainedReader | PretrainedReader:
        return self._trained or PretrainedReader()

    @cached_property
    def _focus_captioner(self) -> Captioner:
        params = FocusParams()
        name = self._trained and self._trained.focus_captioner
        return Captioner(name or params.captioner, params.precision)


def _checked(number: int, query: Query) -> Asked:
    texts = [query.question, *query.choices]
    if isinstance(query.choices, str) or not all(isinstance(text, str) for text in texts):
        raise UserError("a question should be text, and its choices a list of texts")
    choices = sorted({choice.strip() for choice in query.choices} - {""})
    if fault := question_fault(query.question, choices) or language_fault(query.question):
        raise UserError(fault)
    return Asked(str(number), str(query.image), query.question.strip(), choices, "test")
