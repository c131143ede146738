"""Write a collection that needs no pictures: the paragraphs, and each picture's vector."""

import shutil
from contextlib import suppress
from pathlib import Path

from vqarc.captioning.matcher import Matcher
from vqarc.collection import looks
from vqarc.collection.collection import Collection
from vqarc.config import stage
from vqarc.config.params import Params
from vqarc.console import say, track
from vqarc.io import layout
from vqarc.io.images import BrokenImageError, Picture
from vqarc.io.ingested import load_manifest


def main(params: Params) -> None:
    matcher, vectors = Matcher("auto"), {}
    for image, file in track(load_manifest(layout.IMAGES).items(), "Looking"):
        with suppress(BrokenImageError):  # describe has named it
            vectors[image] = looks.look_of(matcher, Picture(Path(file or "")))
    looks.write_looks(layout.COLLECTION / looks.FILE, vectors, matcher)
    shutil.copy(layout.PARAGRAPHS, layout.COLLECTION)
    count = len(Collection(layout.COLLECTION).images)
    say(f'{count:,} pictures are indexed. Try: vqarc find {layout.COLLECTION} "a dog"')


if __name__ == "__main__":
    stage.run(main)
