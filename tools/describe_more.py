"""Add the pictures that a paragraphs file lacks, so that a run of hours can move between machines.

python tools/describe_more.py PICTURES FILE
"""

from itertools import batched
from pathlib import Path

import typer

from vqarc.captioning.sources import describe_images
from vqarc.config.params import DescribeParams
from vqarc.io.image_names import list_images
from vqarc.io.paragraphs import read_paragraphs, write_paragraphs

_BETWEEN_SAVES = 50


def main(pictures: Path, file: Path) -> None:
    paragraphs = read_paragraphs(file) if file.exists() else {}
    left = [pair for pair in list_images(pictures).items() if pair[0] not in paragraphs]
    for group in batched(left, _BETWEEN_SAVES, strict=False):
        described = describe_images(dict(group), DescribeParams())
        paragraphs |= described.paragraphs
        write_paragraphs(file, paragraphs, described.made_by)
        described.report_failures(allowed=True, switch="")


if __name__ == "__main__":
    typer.run(main)
