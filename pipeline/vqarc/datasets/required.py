"""Whether a run has its data, known before any work starts."""

from pathlib import Path

from vqarc.core.errors import UserError
from vqarc.core.image_names import SUFFIXES
from vqarc.core.params import Params
from vqarc.datasets.folder import question_tables

_FILES = {
    "daquar": ["qa.894.raw.train.txt", "qa.894.raw.test.txt"],
    "daquar-reduced": ["qa.37.raw.train.txt", "qa.37.raw.reduced.test.txt"],
    "fvqa": ["Name_Lists", "new_dataset_release/all_qs_dict_release.json"],
    "visual7w": ["dataset_v7w_telling.json"],
    "visual-genome": ["question_answers.json"],
    "cocoqa": ["train/questions.txt", "test/questions.txt"],
}


def check_data(params: Params, folder: Path, images: Path) -> None:
    name = params.dataset.name
    if name == "folder":
        question_tables(folder)
    if lacking := [file for file in _FILES.get(name, []) if not (folder / file).exists()]:
        raise UserError(f"the {name} dataset needs {' and '.join(lacking)} in {folder}")
    lookers = {
        f"the source {params.describe.source}": bool(params.describe.models),
        "focus by the captioner": params.focus.source == "captioner",
        "features.model": bool(params.features.model),
    }
    looking = [looker for looker, looks in lookers.items() if looks and name in _FILES]
    if looking and not any(file.suffix.lower() in SUFFIXES for file in images.rglob("*")):
        raise UserError(f"{looking[0]} needs the pictures, and {images} has none")
