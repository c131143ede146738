"""Bringing an index up to date with a folder of pictures, or with files of paragraphs."""

from collections.abc import Mapping, Sequence
from itertools import batched
from pathlib import Path

import numpy as np

from vqarc.captioning.matcher import Matcher
from vqarc.captioning.sources import describe_files
from vqarc.collection import looks
from vqarc.collection.index import Entry, Index
from vqarc.collection.terms import words_of
from vqarc.console import say, track
from vqarc.context.builder import ContextBuilder
from vqarc.io.files import hash_code, hash_file, hash_value
from vqarc.io.images import BrokenImageError, Picture, blaming
from vqarc.io.paragraphs import Paragraph, parts, read_paragraphs
from vqarc.retrieval.sentence_encoder import SentenceEncoder

_PARAGRAPHS_AT_ONCE = 256
_WORDS_OF_A_GIST = 36  # more take longer, and rank no better


class Indexer:
    def __init__(self, index: Index, encoder: SentenceEncoder) -> None:
        self._index, self._encoder = index, encoder
        self._recipe = [encoder.provenance, hash_code("vqarc.collection", "vqarc.text")]

    def add_pictures(
        self, files: Mapping[str, Path], builder: ContextBuilder, matcher: Matcher
    ) -> dict[str, str]:
        """Returns the broken pictures, each with the cause."""
        sources, broken, stamps = builder.sources, {}, {}
        code = hash_code("vqarc.captioning", *(type(source).__module__ for source in sources))
        models = [getattr(source, "provenance", {}) for source in sources]
        recipe = hash_value([self._recipe, code, models, matcher.provenance])
        for image, file in files.items():
            try:
                with blaming(file):
                    status = file.stat()
                stamps[image] = f"{status.st_size} {status.st_ctime_ns} {recipe[:16]}"
            except BrokenImageError as error:
                broken[image] = str(error)
        stale = {image: files[image] for image in self._stale(stamps)}
        if stale:
            say(f"Describing {len(stale):,} of {len(files):,} pictures. If stopped, this resumes.")
        for image, paragraph in track(describe_files(builder, stale), "Describing", len(stale)):
            if isinstance(paragraph, str):
                broken[image] = paragraph
                continue
            try:
                look = looks.look_of(matcher, Picture(files[image]))
                self._add([image], stamps, {image: paragraph}, {image: look})
            except BrokenImageError as error:  # a source need not have opened it
                broken[image] = str(error)
        for cause in list(broken.values())[:20]:
            say(f"Left out: {cause}")
        return broken

    def add_paragraphs(self, path: Path) -> None:
        files = [*parts(path, "paragraphs"), *(path.glob(looks.FILE) if path.is_dir() else ())]
        whole = hash_value([self._recipe, *map(hash_file, files)])
        if self._index.stamp == whole:
            return
        paragraphs, vectors = read_paragraphs(path), looks.read_looks(path / looks.FILE)
        stamps = {
            image: hash_value([self._recipe, repr(own), vectors.get(image, np.zeros(0)).tolist()])
            for image, own in paragraphs.items()
        }
        self._index.stamp = None
        groups = list(batched(self._stale(stamps), _PARAGRAPHS_AT_ONCE, strict=False))
        for group in track(groups, "Indexing"):
            self._add(group, stamps, paragraphs, vectors)
        self._index.stamp = whole

    def _stale(self, stamps: Mapping[str, str]) -> list[str]:
        """The images to index. Entries that are no longer true are removed."""
        known = self._index.stamps()
        self._index.remove(image for image in known if known[image] != stamps.get(image))
        return [image for image in stamps if stamps[image] != known.get(image)]

    def _add(
        self,
        images: Sequence[str],
        stamps: Mapping[str, str],
        paragraphs: Mapping[str, Paragraph],
        vectors: Mapping[str, np.ndarray],
    ) -> None:
        told = [paragraphs[image].sentences for image in images]
        openings = (" ".join(s.text for s in own).split()[:_WORDS_OF_A_GIST] for own in told)
        gists = self._encoder.encode(list(map(" ".join, openings)), keep=False)
        seen = {sentence.text for own in told for sentence in own if sentence.kind != "text"}
        words = self._index.unknown({w for text in seen for w in words_of(text) if w.isalpha()})
        meanings = self._encoder.encode(words, keep=False) if words else gists[:0]
        entries = (
            Entry(image, stamps[image], paragraphs[image], gist, vectors.get(image))
            for image, gist in zip(images, gists, strict=True)
        )
        self._index.add(entries, dict(zip(words, meanings, strict=True)))
