"""What the page can ask for. Nothing of a user's is kept: each request brings all that it needs."""

import shutil
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import asdict
from pathlib import Path
from tempfile import NamedTemporaryFile
from threading import Thread
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Form, UploadFile
from fastapi.responses import HTMLResponse
from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from vqarc import console
from vqarc.answering.answerer import Answerer, Query
from vqarc.answering.corrections import ask_corrected
from vqarc.app.project import TEMPLATE
from vqarc.collection.collection import Collection
from vqarc.errors import UserError
from vqarc.io.images import BrokenImageError, Picture
from vqarc.io.paragraphs import Paragraph
from vqarc.records.sentence import Box, Sentence
from vqarc.text.questions import MAX_QUESTION_CHARACTERS, asking_fault
from vqarc.views.render import render, thumbnail

_EXAMPLES = {
    "coffee.jpg": "What color is the saucer?",
    "giraffes.jpg": "How many giraffes are there?",
    "bed.jpg": "Is there a giraffe?",
}
_SAMPLE = TEMPLATE / "data/sample/images"
_LARGE, _SMALL = 900_000, 100_000  # pixels
_MOST_HITS, _MOST_SENTENCES = 48, 1000


class Written(BaseModel):
    text: str = Field(min_length=1, max_length=MAX_QUESTION_CHARACTERS)
    kind: Literal["caption", "object", "scene", "action", "text", "fact"] = "caption"
    score: float | None = Field(None, allow_inf_nan=False)
    box: Box | None = None


_PARAGRAPH: TypeAdapter[list[Written]] = TypeAdapter(
    Annotated[list[Written], Field(max_length=_MOST_SENTENCES)]
)


class Subject(BaseModel):
    """A picture: an upload, or one of the collection or the examples by name."""

    picture: UploadFile | None = None
    image: str = ""
    example: str = ""


class Question(Subject):
    question: str = ""
    choice: list[str] = []
    paragraph: str | None = None  # the corrected one: a list of `Written`, in JSON
    whole: bool = False  # read all of the picture's paragraph, as one who is shown it expects

    def corrected(self, original: list[Sentence]) -> list[Sentence]:
        if self.paragraph is None:
            return original
        try:
            return [Sentence(**dict(own)) for own in _PARAGRAPH.validate_json(self.paragraph)]
        except ValidationError as error:
            raise UserError(f"paragraph: {error.errors()[0]['msg']}") from None


class Routes:
    def __init__(self, answerer: Answerer, collection: Collection | None) -> None:
        self._answerer, self._collection = answerer, collection
        self._models = ThreadPoolExecutor(1)  # they serve one request at a time, in turn
        self.router = router = APIRouter()
        router.get("/", response_class=HTMLResponse)(self.page)
        router.get("/status")(self.status)
        for route in (self.describe, self.ask, *((self.find, self.ask_all) if collection else ())):
            router.post(f"/{route.__name__.replace('_', '-')}")(route)
        router.post("/thumbnail")(self.thumbnail)

    def warm_up(self) -> None:
        def answer_examples() -> None:
            with suppress(Exception):  # whoever asks will be told the cause
                for name, question in _EXAMPLES.items():
                    self.ask(Question(example=name, question=question, whole=True))

        if not self._collection:
            Thread(target=answer_examples, daemon=True).start()

    def close(self) -> None:
        self._models.shutdown(cancel_futures=True)

    def page(self) -> str:
        examples = [
            {"name": name, "question": question} | thumbnail(Picture(_SAMPLE / name), _SMALL / 4)
            for name, question in _EXAMPLES.items()
        ]
        return render("page/page.html", examples=examples, collection=self._collection)

    async def status(self) -> dict[str, str | None]:
        return {"waiting": next((wait.text for wait in console.waits), None)}

    def thumbnail(self, subject: Annotated[Subject, Form()], large: bool = False) -> Any:
        with self._file(subject) as file:
            return file and thumbnail(Picture(file), _LARGE if large else _SMALL, quality=80)

    def describe(self, subject: Annotated[Subject, Form()]) -> dict[str, Any]:
        with self._file(subject) as file:
            return asdict(self._in_turn(self._paragraph, subject, file))

    def ask(self, asked: Annotated[Question, Form()]) -> dict[str, Any]:
        with self._file(asked) as file:
            if fault := asking_fault(asked.question, asked.choice):
                raise UserError(fault)
            if file and asked.paragraph is None and not asked.whole:
                return self._in_turn(
                    self._answerer.ask, file, asked.question, asked.choice
                ).to_dict()
            original = self._in_turn(self._paragraph, asked, file).sentences
            query = Query(file or asked.image, asked.question, asked.choice)
            arguments = self._answerer, query, original, asked.corrected(original), bool(file)
            return self._in_turn(ask_corrected, *arguments).to_dict()

    def find(self, text: Annotated[str, Form()] = "") -> dict[str, Any]:
        return self._in_turn(lambda: self._current().find(text, _MOST_HITS)).shown()

    def ask_all(self, text: Annotated[str, Form()] = "") -> dict[str, Any]:
        return self._in_turn(lambda: self._current().ask(text)).shown()

    def _current(self) -> Collection:
        assert self._collection
        return self._collection

    def _in_turn[Result](self, work: Callable[..., Result], *arguments: Any) -> Result:
        return self._models.submit(work, *arguments).result()

    def _paragraph(self, subject: Subject, file: Path | None) -> Paragraph:
        if not file:
            return self._current().paragraph(subject.image)
        picture = Picture(file)
        return Paragraph(self._answerer.describe(file), picture.sha256, picture.size)

    @contextmanager
    def _file(self, subject: Subject) -> Iterator[Path | None]:
        """None for one of a collection that has no pictures. A name is looked up, never opened."""
        if subject.picture:
            with NamedTemporaryFile(prefix="vqarc-") as copy:
                shutil.copyfileobj(subject.picture.file, copy)
                copy.flush()
                try:
                    _ = Picture(Path(copy.name)).size
                    yield Path(copy.name)
                except BrokenImageError as error:
                    name = subject.picture.filename or "the picture"
                    raise UserError(str(error).replace(copy.name, name)) from None
        elif subject.example in _EXAMPLES:
            yield _SAMPLE / subject.example
        elif self._collection and subject.image in self._collection.images:
            yield self._collection.files.get(subject.image)
        elif name := subject.image or subject.example:
            raise UserError(f"there is no picture {name}")
        else:
            raise UserError("choose a picture first")
