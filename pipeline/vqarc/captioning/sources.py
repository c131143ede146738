"""Running caption sources over a set of images."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any, Protocol

from vqarc.captioning.cluster import work_through
from vqarc.config.params import DescribeParams
from vqarc.config.plugins import resolve
from vqarc.config.registry import FILE_SOURCES, SOURCES
from vqarc.console import say, track
from vqarc.errors import UserError, some_of
from vqarc.io.images import BrokenImageError, Picture, blaming
from vqarc.io.ingested import ImageFiles
from vqarc.io.paragraphs import Paragraph
from vqarc.records.sentence import Sentence


class CaptionSource(Protocol):
    """Made from the `describe` params. An optional `provenance` dict goes into its output.

    One with `pictures_at_once` first gets so many in `prepare`, to store its model calls.
    """

    def describe(self, picture: Picture) -> list[Sentence]: ...


class Nothing:
    """For readers that need no paragraph, such as the CNN."""

    def __init__(self, params: DescribeParams) -> None: ...

    def describe(self, picture: Picture) -> list[Sentence]:
        return []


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
    described, parts = Described(), dict[str, list[Paragraph]]()
    for name in params.sources:
        source = _load(name, params)
        if name in FILE_SOURCES:
            paragraphs, failures = source.look_up(images)
        else:
            paragraphs, failures = _run(name, source, images, params)
        described.failures |= failures
        described.made_by[name] = getattr(source, "provenance", {})
        for image, paragraph in paragraphs.items():
            parts.setdefault(image, []).append(paragraph)
    for image, own in parts.items():
        joined = join_paragraphs([part.sentences for part in own], params)
        described.paragraphs[image] = replace(own[0], sentences=joined)
    return described


def join_paragraphs(
    paragraphs: Iterable[Iterable[Sentence]], params: DescribeParams
) -> list[Sentence]:
    """Several sources' sentences, less those that an earlier source has said."""
    joined: list[Sentence] = []
    for paragraph in paragraphs:
        said = {sentence.text.casefold() for sentence in joined}
        joined += [sentence for sentence in paragraph if sentence.text.casefold() not in said]
    return [s for s in joined if s.kind == "caption" or not params.captions_only]


def _run(
    name: str, source: CaptionSource, images: ImageFiles, params: DescribeParams
) -> tuple[dict[str, Paragraph], dict[str, str]]:
    if isinstance(source, Nothing):
        return {image: Paragraph() for image in images}, {}
    files = {image: file for image, file in images.items() if file}
    if len(files) < len(images):
        raise UserError(
            f"the source {name} needs the pictures: point dataset.images at them, or read"
            " paragraphs with the source file"
        )
    load = partial(_load, name, params)
    results = work_through(params, source, load, _describe_pairs, [*files.items()])
    found = dict(track(results, f"Describing with {name}", len(files)))
    paragraphs = {image: p for image in files if isinstance(p := found[image], Paragraph)}
    return paragraphs, {image: str(found[image]) for image in files if image not in paragraphs}


def _load(name: str, params: DescribeParams) -> Any:
    return resolve(name, SOURCES)(params)


def _describe_pairs(
    source: CaptionSource, files: Iterable[tuple[str, Path]]
) -> Iterator[tuple[str, Paragraph | str]]:
    return describe_files(source, dict(files))


def describe_files(
    source: CaptionSource, files: Mapping[str, Path]
) -> Iterator[tuple[str, Paragraph | str]]:
    """Each image with its paragraph or, if it is broken, the cause."""
    names, size = list(files), getattr(source, "pictures_at_once", 1)
    for start in range(0, len(names), size):
        pictures = {image: Picture(files[image]) for image in names[start : start + size]}
        if len(pictures) > 1:
            # This fills the store. If it fails, going one by one shows which picture is at fault.
            with suppress(Exception):
                source.prepare(list(pictures.values()))  # type: ignore[attr-defined]
        for image, picture in pictures.items():
            try:
                with blaming(picture.path):
                    sentences = list(source.describe(picture))
                if not all(isinstance(sentence, Sentence) for sentence in sentences):
                    name = type(source).__name__
                    raise UserError(f"{name}'s describe should return a list of vqarc.Sentence")
                yield image, Paragraph(sentences, picture.sha256, picture.size)
            except BrokenImageError as error:
                yield image, str(error)
