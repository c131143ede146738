"""Write a few more sentences for each question, or an empty table if focus is off."""

from collections import defaultdict

from vqarc.captioning.focus import gather_focus
from vqarc.config import stage
from vqarc.config.params import Params
from vqarc.io import layout, schemas
from vqarc.io.focus import write_focus
from vqarc.io.ingested import load_manifest
from vqarc.records.question import Asked


def main(params: Params) -> None:
    asked = defaultdict(list)
    for row in schemas.read_rows(layout.QUESTIONS):
        asked[row["image"]].append(Asked(**row, split=""))
    images = load_manifest(layout.IMAGES)
    write_focus(layout.FOCUS, *gather_focus(asked, images, params.focus, params.describe))


if __name__ == "__main__":
    stage.run(main)
