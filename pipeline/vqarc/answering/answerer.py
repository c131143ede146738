"""The pipeline's steps, from picture to answer, run in memory."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from vqarc.answering import conclusion, premises
from vqarc.answering.answer import Answer
from vqarc.answering.trained import TrainedReader
from vqarc.config.params import ContextParams, FocusParams, SelectParams
from vqarc.config.readers import LlmParams
from vqarc.config.registry import FILE_SOURCES
from vqarc.config.section import validate
from vqarc.console import track
from vqarc.context.builder import ContextBuilder
from vqarc.errors import UserError
from vqarc.io.images import Picture
from vqarc.readers.language_model import LanguageModelReader
from vqarc.readers.reader import Reading
from vqarc.records.question import Asked
from vqarc.records.sentence import YOURS, Sentence
from vqarc.text.questions import asking_fault
from vqarc.text.subjects import subject_of

type FilePath = str | PathLike[str]
type Given = Mapping[str, Sequence[Sentence]]  # paragraphs, by the picture's path
_DEFAULT_CONTEXT = ContextParams(
    focus=FocusParams(source="witnesses"), select=SelectParams(max_words=256, max_facts=4)
)


@dataclass(frozen=True)
class Query:
    image: FilePath
    question: str
    choices: Sequence[str] = ()


class Answered(NamedTuple):
    context: list[Sentence]
    reading: Reading
    answer: Answer


class Answerer:
    """Keeps its models loaded, so a further question costs only the reading.

    `run` names a trained reader or its model folder; without it, the shipped one reads.
    `kb` is a file of facts, added to the run's own. `source`, `profile` and `focus` default to
    what the run was trained with. `captioner` and `reader` name other models, which are on the
    OpenAI-compatible servers at `captioner_url` and `reader_url` if those are given.
    """

    def __init__(
        self,
        run: FilePath | None = None,
        kb: FilePath | None = None,
        source: str | None = None,
        profile: str | None = None,
        focus: bool | None = None,
        captioner: str | None = None,
        captioner_url: str | None = None,
        reader: str | None = None,
        reader_url: str | None = None,
    ) -> None:
        self.facts = None
        if kb:
            from vqarc.retrieval.index import KnowledgeBase  # SciPy's sparse arrays load slowly

            self.facts = KnowledgeBase.read(Path(kb))
        if (captioner_url and not captioner) or (reader_url and not reader):
            raise UserError("a URL needs the served model's name too: give --captioner or --reader")
        llm = {"model": reader, "url": reader_url} if reader else {}
        language_model = validate(LlmParams, llm, "the reader")
        trained = TrainedReader(Path(run), llm) if run else None
        reads_text = not trained or trained.head != "cnn"
        if not reads_text and (kb or source or profile or focus or captioner or reader):
            raise UserError("a cnn run looks at the picture only: it takes no facts or captions")
        text_reader = LanguageModelReader(language_model.model, language_model.url)
        is_replaced = reader and not (trained and trained.head == "llm")
        self._reader = text_reader if is_replaced else trained or TrainedReader()
        self._weighs_votes = (
            isinstance(self._reader, TrainedReader) and self._reader.head == "candidates"
        )
        # The candidate reader has learnt from no facts, and cannot copy an answer out of one.
        self._fact_reader = text_reader if self._weighs_votes else None
        self._conclude = conclusion.if_likely if self._weighs_votes else conclusion.if_supported
        if not reads_text:
            self._conclude = conclusion.without_evidence
        if source and FILE_SOURCES & set(source.split("+")):
            raise UserError(f"the source {source} reads a file; ask needs one that reads pictures")
        params = (trained.context if trained else _DEFAULT_CONTEXT).model_dump()
        changes = {"source": source if reads_text else "none", "profile": profile}
        if any(changes.values()):
            params["describe"] |= {key: new for key, new in changes.items() if new} | {
                "captioner": None
            }
        for step in ("describe", "focus"):  # never a URL that came with a model folder
            params[step] |= {"captioner_url": captioner_url} | (
                {"captioner": captioner} if captioner else {}
            )
        looks_again = params["focus"]["source"] != "none" if focus is None else focus
        in_words = "matcher" if params["focus"]["source"] == "matcher" else "captioner"
        heard = "witnesses" if self._weighs_votes else in_words
        params["focus"]["source"] = heard if looks_again else "none"
        context = validate(ContextParams, params, "the caption source")
        self.builder = ContextBuilder(context, trained.knowledge if trained else None, self.facts)
        self._with_focus = self.builder
        # Witnesses look for themselves, so beside them a short paragraph does as well.
        if looks_again and not (run or kb or reader or source or profile):
            quick = context.describe.model_copy(update={"profile": "quick"})
            self._with_focus = ContextBuilder(context.model_copy(update={"describe": quick}))

    def describe(self, image: FilePath) -> list[Sentence]:
        """The picture's paragraph."""
        return list(self.builder.describe(Picture(Path(image))))

    def paragraph_to_read(self, image: FilePath) -> list[Sentence]:
        """The one that `ask` reads, which may be shorter."""
        return list(self._with_focus.describe(Picture(Path(image))))

    def ask(self, image: FilePath, question: str, choices: Sequence[str] = ()) -> Answer:
        return self.ask_many([Query(image, question, choices)])[0]

    def ask_many(
        self,
        queries: Iterable[Query],
        paragraphs: Given | None = None,
        focus: bool = True,
        guess: bool = True,
    ) -> list[Answer]:
        """Answers in the order asked. Each picture is described once, and reading is batched.

        `paragraphs` are read in the place of the pictures' own. With `focus` false too, those
        pictures need not exist. With `guess` false, a question may not suit its picture, and is
        answered only on evidence.
        """
        questions = [_checked(number, query) for number, query in enumerate(queries)]
        for image in {asked.image for asked in questions} - set(paragraphs or ()):
            _ = Picture(Path(image)).size  # a wrong name should not surface after an hour
        return [answered.answer for answered in self.answer(questions, paragraphs, focus, guess)]

    def answer(
        self,
        questions: Sequence[Asked],
        paragraphs: Given | None = None,
        focus: bool = True,
        guess: bool = True,
    ) -> list[Answered]:
        """With each question's context, and what the reader made of it. `image` is a path."""
        read = partial(self._read, paragraphs or {}, focus)
        found = dict(enumerate(read(questions)))
        if self._weighs_votes:
            doubts = {
                at: q for at in found if (q := premises.doubt(questions[at], found[at].context))
            }
            for at, test in zip(doubts, read(list(doubts.values())), strict=True):
                answer = premises.unless_refuted(found[at].answer, test.answer, guess)
                found[at] = found[at]._replace(answer=answer)
            for at, own in [] if guess else found.items():
                found[at] = own._replace(
                    answer=conclusion.unless_guessed(questions[at], own.answer)
                )
        return [*(found | self._from_facts(questions, found)).values()]

    def _read(self, paragraphs: Given, focus: bool, questions: Sequence[Asked]) -> list[Answered]:
        by_image = defaultdict(list)
        for asked in questions:
            by_image[asked.image].append(asked)
        contexts: dict[str, list[Sentence]] = {}
        builder = self._with_focus if focus else self.builder
        for image in track(by_image, "Looking") if focus and len(by_image) > 1 else by_image:
            picture = Picture(Path(image))
            built = builder.build(picture, by_image[image], paragraphs.get(image), focus)
            contexts.update(zip((q.question_id for q in by_image[image]), built, strict=True))
        cases = [(asked, contexts[asked.question_id]) for asked in questions]
        readings = self._reader.read(cases) if cases else []
        return [
            Answered(context, reading, self._conclude(asked, context, reading))
            for (asked, context), reading in zip(cases, readings, strict=True)
        ]

    def _from_facts(
        self, questions: Sequence[Asked], found: dict[int, Answered]
    ) -> dict[int, Answered]:
        """The answers that rest on the user's facts or sentences, which outrank the others."""
        if not self._fact_reader:
            return {}
        cases = {
            at: (asked, [sentence for sentence in found[at].context if not sentence.votes])
            for at, asked in enumerate(questions)
            if not subject_of(asked.question).is_all  # what is there, and how many, is seen
            and any(s.fact_id == YOURS or (s.fact_id and self.facts) for s in found[at].context)
        }
        answered = {}
        for at, reading in zip(cases, self._fact_reader.read([*cases.values()]), strict=True):
            answer = conclusion.if_supported(*cases[at], reading)
            if conclusion.rests_on_a_fact(*cases[at], answer):
                answered[at] = Answered(cases[at][1], reading, answer)
        return answered


def _checked(number: int, query: Query) -> Asked:
    texts = [query.question, *query.choices]
    if isinstance(query.choices, str) or not all(isinstance(text, str) for text in texts):
        raise UserError("a question should be text, and its choices a list of texts")
    choices = sorted({choice.strip() for choice in query.choices} - {""})
    if fault := asking_fault(query.question, choices):
        raise UserError(fault)
    return Asked(str(number), str(query.image), query.question.strip(), choices, "test")
