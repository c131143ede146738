"""Running caption sources over a set of images."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Protocol

from vqarc.core.console import say, track
from vqarc.core.errors import UserError, some_of
from vqarc.core.folds import ImageFiles
from vqarc.core.images import BrokenImageError, Picture
from vqarc.core.params import DescribeParams
from vqarc.core.plugins import resolve
from vqarc.core.sentence import Sentence
from vqarc.describe import FILE_SOURCES, SOURCES
from vqarc.describe.paragraphs import Paragraph


class CaptionSource(Protocol):
    """Made from the `describe` params. An optional `provenance` dict goes into its output."""

    def describe(self, picture: Picture) -> list[Sentence]: ...


@dataclass
class Described:
    paragraphs: dict[str, Paragraph] = field(default_factory=dict)
    failures: dict[str, str] = field(default_factory=dict)  # by image, the cause
    made_by: dict[str, Any] = field(default_factory=dict)

    def report_failures(self, allowed: bool, switch: str) -> None:
        if not self.failures:
            return
        for cause in list(self.failures.values())[:20]:
            say(cause)
        problem = f"no paragraph for {some_of(self.failures)}"
        if not allowed:
            raise UserError(f"{problem}. Finished work is kept; {switch} goes on without them.")
        say(f"{problem}; going on without them.")


def describe_images(images: ImageFiles, params: DescribeParams) -> Described:
    """The union of the sources' sentences for each image, and what went wrong."""
    described = Described()
    for name in params.sources:
        source = resolve(name, SOURCES)(params)
        if name in FILE_SOURCES:
            paragraphs, failures = source.look_up(images)
        else:
            paragraphs, failures = _run(name, source, images)
        described.failures |= failures
        described.made_by[name] = getattr(source, "provenance", {})
        for image, paragraph in paragraphs.items():
            earlier = described.paragraphs.setdefault(image, paragraph)
            if earlier is not paragraph:
                earlier.sentences = unite([earlier.sentences, paragraph.sentences])
    return described


def unite(paragraphs: Iterable[Iterable[Sentence]]) -> list[Sentence]:
    """Several sources' sentences, less those that an earlier source has said."""
    united: list[Sentence] = []
    for paragraph in paragraphs:
        said = {sentence.text.casefold() for sentence in united}
        united += [sentence for sentence in paragraph if sentence.text.casefold() not in said]
    return united


def _run(
    name: str, source: CaptionSource, images: ImageFiles
) -> tuple[dict[str, Paragraph], dict[str, str]]:
    files = {image: file for image, file in images.items() if file}
    if len(files) < len(images):
        raise UserError(
            f"the source {name} needs the pictures: point dataset.images at them, or read"
            " paragraphs with the source file"
        )
    paragraphs, failures = {}, {}
    for image, file in track(files.items(), f"Describing with {name}"):
        picture = Picture(file)
        try:
            sentences = list(source.describe(picture))
            if not all(isinstance(sentence, Sentence) for sentence in sentences):
                raise UserError(f"{name}'s describe should return a list of vqarc.Sentence")
            paragraphs[image] = Paragraph(sentences, picture.sha256, picture.size)
        except BrokenImageError as error:
            failures[image] = str(error)
    return paragraphs, failures
