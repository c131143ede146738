"""The pipeline's steps, from picture to answer, run in memory."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from vqarc.answering.answer import Answer, conclude, without_evidence
from vqarc.answering.trained import TrainedReader
from vqarc.config.params import (
    ContextParams,
    SelectParams,
)
from vqarc.config.readers import LlmParams
from vqarc.config.registry import FILE_SOURCES
from vqarc.config.section import validate
from vqarc.console import track
from vqarc.context.builder import ContextBuilder
from vqarc.errors import UserError
from vqarc.io.facts import read_facts
from vqarc.io.images import Picture
from vqarc.readers.language_model import LanguageModelReader
from vqarc.readers.reader import Reading
from vqarc.records.question import Asked
from vqarc.records.sentence import Sentence
from vqarc.text.questions import language_fault, question_fault

type FilePath = str | PathLike[str]
_DEFAULT_CONTEXT = ContextParams(select=SelectParams(max_words=200, max_facts=4))


@dataclass(frozen=True)
class Query:
    image: FilePath
    question: str
    choices: Sequence[str] = ()


class Answerer:
    """Keeps its models loaded, so a further question costs only the reading.

    `run` names a trained reader or its model folder; without it, a pretrained text model reads.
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
        own_facts = read_facts(Path(kb)) if kb else []
        if (captioner_url and not captioner) or (reader_url and not reader):
            raise UserError("a URL needs the served model's name too: give --captioner or --reader")
        llm = {"model": reader, "url": reader_url} if reader else {}
        language_model = validate(LlmParams, llm, "the reader")
        trained = TrainedReader(Path(run), llm) if run else None
        self.reads_text = not trained or trained.head != "cnn"
        if not self.reads_text and (kb or source or profile or focus or captioner or reader):
            raise UserError("a cnn run looks at the picture only: it takes no facts or captions")
        self._reader = (
            trained
            if trained and (not reader or trained.head == "llm")
            else LanguageModelReader(language_model.model, language_model.url)
        )
        if source and FILE_SOURCES & set(source.split("+")):
            raise UserError(f"the source {source} reads a file; ask needs one that reads pictures")
        params = (trained.context if trained else _DEFAULT_CONTEXT).model_dump()
        changes = {"source": source if self.reads_text else "none", "profile": profile}
        if any(changes.values()):
            params["describe"] |= {key: new for key, new in changes.items() if new} | {
                "captioner": None
            }
        for step in ("describe", "focus"):  # never a URL that came with a model folder
            params[step] |= {"captioner_url": captioner_url} | (
                {"captioner": captioner} if captioner else {}
            )
        if focus is not None:
            params["focus"]["source"] = "captioner" if focus else "none"
        context = validate(ContextParams, params, "the caption source")
        self._builder = ContextBuilder(context, trained.knowledge if trained else None, own_facts)

    def describe(self, image: FilePath) -> list[Sentence]:
        """The picture's paragraph."""
        return list(self._builder.describe(Picture(Path(image))))

    def load_reader(self) -> None:
        """Loading takes more memory than reading, so it is best done before the sources load."""
        if isinstance(self._reader, LanguageModelReader):
            self._reader.load()

    def unload_sources(self) -> None:
        """Free the caption sources' memory for the reader. A new picture loads them again."""
        self._builder.unload_sources()

    def ask(self, image: FilePath, question: str, choices: Sequence[str] = ()) -> Answer:
        return self.ask_many([Query(image, question, choices)])[0]

    def ask_many(self, queries: Iterable[Query]) -> list[Answer]:
        """Answers in the order asked. Each picture is described once, and reading is batched."""
        questions = [_checked(number, query) for number, query in enumerate(queries)]
        for image in {asked.image for asked in questions}:
            _ = Picture(Path(image)).size  # a wrong name should not surface after an hour
        return list(map(self.conclude, questions, self.read(questions), strict=True))

    def read(self, questions: Sequence[Asked]) -> list[tuple[list[Sentence], Reading]]:
        """Each question's context, and what the reader makes of it. `image` is a path."""
        by_image = defaultdict(list)
        for asked in questions:
            by_image[asked.image].append(asked)
        contexts: dict[str, list[Sentence]] = {}
        for image in track(by_image, "Describing") if len(by_image) > 1 else by_image:
            built = self._builder.build(Picture(Path(image)), by_image[image])
            contexts.update(zip((q.question_id for q in by_image[image]), built, strict=True))
        cases = [(asked, contexts[asked.question_id]) for asked in questions]
        readings = self._reader.read(cases) if cases else []
        return [(context, reading) for (_, context), reading in zip(cases, readings, strict=True)]

    def conclude(self, asked: Asked, read: tuple[list[Sentence], Reading]) -> Answer:
        if not self.reads_text:
            return without_evidence(read[1])
        return conclude(asked.question, asked.choices, *read)


def _checked(number: int, query: Query) -> Asked:
    texts = [query.question, *query.choices]
    if isinstance(query.choices, str) or not all(isinstance(text, str) for text in texts):
        raise UserError("a question should be text, and its choices a list of texts")
    choices = sorted({choice.strip() for choice in query.choices} - {""})
    if fault := question_fault(query.question, choices) or language_fault(query.question):
        raise UserError(fault)
    return Asked(str(number), str(query.image), query.question.strip(), choices, "test")
