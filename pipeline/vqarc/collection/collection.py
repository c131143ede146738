"""A folder of pictures, or paragraphs with no pictures, described and indexed once."""

from collections.abc import Sequence
from itertools import batched
from pathlib import Path

from vqarc.answering.answerer import Answerer, FilePath, Query
from vqarc.captioning.matcher import matcher_of
from vqarc.collection.index import Index
from vqarc.collection.indexing import Indexer
from vqarc.collection.results import Results, Row
from vqarc.collection.search import Hit, Search
from vqarc.config.params import RetrieveParams
from vqarc.console import track
from vqarc.errors import UserError
from vqarc.io.image_names import list_images
from vqarc.io.paragraphs import Paragraph, holds_paragraphs
from vqarc.retrieval.sentence_encoder import SentenceEncoder
from vqarc.text.questions import search_fault

_READ_AT_ONCE = 1024


class Collection:
    """`answerer` gives the caption source, the reader and the facts; by default, those of `ask`.

    Opening it describes and indexes what is new. Nothing is written into `path`.
    """

    def __init__(self, path: FilePath, answerer: Answerer | None = None) -> None:
        self.path = Path(path)
        if not self.path.exists():
            raise UserError(f"{path} does not exist")
        if not (files := list_images(self.path)) and not holds_paragraphs(self.path):
            raise UserError(f"{path} is neither a folder with pictures nor a file of paragraphs")
        self.answerer = answerer or Answerer()
        self._encoder = SentenceEncoder(RetrieveParams().encoder)
        describing = self.answerer.builder.params.describe.model_dump()
        self._index = Index([str(self.path.resolve()), describing])
        self._take_in(files)

    def refresh(self) -> None:
        """Take in the pictures or paragraphs that were added, changed or removed."""
        self._take_in(list_images(self.path))

    def _take_in(self, files: dict[str, Path]) -> None:
        indexer, self.files = Indexer(self._index, self._encoder), files
        self.broken: dict[str, str] = {}  # by image, the cause
        if self.files or not holds_paragraphs(self.path):
            self.broken = indexer.add_pictures(
                self.files, self.answerer.builder, matcher_of("auto")
            )
        else:
            indexer.add_paragraphs(self.path)
        self.images = list(self._index.ids())
        self._search: Search | None = None
        if not self.images:
            raise UserError(f"{self.path} has no picture that could be described")

    def paragraph(self, image: str) -> Paragraph:
        return self._index.paragraph(image)

    def find(self, query: str, top: int = 10) -> Results[Hit]:
        """The pictures that fit, the best first. There may be none."""
        if fault := search_fault(query, top):
            raise UserError(fault)
        self._search = self._search or Search(self._index, self._encoder, self.answerer.facts)
        return Results(self._search.find(query, top), query, self.files)

    def ask(self, question: str, choices: Sequence[str] = (), focus: bool = False) -> Results[Row]:
        """Each picture's answer, from its paragraph alone unless `focus` is set."""
        if focus and not self.files:
            raise UserError(f"focus needs the pictures, and {self.path} has only paragraphs")
        rows: list[Row] = []
        groups = list(batched(self.images, 1 if focus else _READ_AT_ONCE, strict=False))
        for images in track(groups, "Asking") if len(groups) > 1 else groups:
            given = {str(self.files.get(i, i)): self.paragraph(i).sentences for i in images}
            queries = [Query(path, question, choices) for path in given]
            answers = self.answerer.ask_many(queries, given, focus, guess=False)
            rows += [Row(i, **vars(answer)) for i, answer in zip(images, answers, strict=True)]
        return Results(rows, question, self.files)
