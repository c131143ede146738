"""Write a paragraph for each image."""

from vqarc.core import layout, stage
from vqarc.core.folds import load_manifest
from vqarc.core.params import Params
from vqarc.describe.paragraphs import read_paragraphs, write_paragraphs
from vqarc.describe.sources import describe_images


def main(params: Params) -> None:
    drawn = read_paragraphs(layout.DRAWN)
    images = {
        name: file for name, file in load_manifest(layout.IMAGES).items() if name not in drawn
    }
    described = describe_images(images, params.describe)
    described.report_failures(params.describe.allow_missing, "describe.allow_missing")
    write_paragraphs(layout.PARAGRAPHS, described.paragraphs | drawn, described.made_by)


if __name__ == "__main__":
    stage.run(main)
