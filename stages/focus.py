"""Write a few more sentences for each question, or an empty table if focus is off."""

from collections import defaultdict

from vqarc.core import layout, schemas, stage
from vqarc.core.folds import load_manifest
from vqarc.core.params import Params
from vqarc.describe.focus import gather_focus
from vqarc.describe.focus_file import write_focus
from vqarc.describe.paragraphs import load_paragraphs


def main(params: Params) -> None:
    drawn = load_paragraphs(layout.DRAWN)
    asked = defaultdict(list)
    for row in schemas.read_rows(layout.QUESTIONS):
        if row["image"] not in drawn:
            asked[row["image"]].append(row["question"])
    images = load_manifest(layout.IMAGES)
    allowed = params.describe.allow_missing, params.describe.allow_changed
    write_focus(layout.FOCUS, *gather_focus(asked, images, params.focus, *allowed))


if __name__ == "__main__":
    stage.run(main)
