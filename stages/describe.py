"""Write a paragraph for each image."""

from vqarc.captioning.sources import describe_images
from vqarc.config import stage
from vqarc.config.params import Params
from vqarc.io import layout
from vqarc.io.ingested import load_manifest
from vqarc.io.paragraphs import write_paragraphs


def main(params: Params) -> None:
    described = describe_images(load_manifest(layout.IMAGES), params.describe)
    described.report_failures(params.describe.allow_missing, "describe.allow_missing")
    write_paragraphs(layout.PARAGRAPHS, described.paragraphs, described.made_by)


if __name__ == "__main__":
    stage.run(main)
