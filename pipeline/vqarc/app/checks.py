"""Faults that would otherwise show only after hours of work."""

from functools import partial
from itertools import islice
from pathlib import Path

from vqarc.config.params import Params
from vqarc.config.readers import QANetParams
from vqarc.config.registry import UNLABELLED
from vqarc.console import say
from vqarc.datasets.folder import has_answers, question_tables, tables_in
from vqarc.datasets.vqa import find_file
from vqarc.errors import UserError
from vqarc.io.checkpoint import read_checkpoint
from vqarc.io.files import read_text
from vqarc.io.image_names import SUFFIXES
from vqarc.io.tables import read_table

_FILES = {
    "daquar": ["qa.894.raw.train.txt", "qa.894.raw.test.txt"],
    "daquar-reduced": ["qa.37.raw.train.txt", "qa.37.raw.reduced.test.txt"],
    "fvqa": ["Name_Lists", "new_dataset_release/all_qs_dict_release.json"],
    "visual7w": ["dataset_v7w_telling.json"],
    "visual-genome": ["question_answers.json"],
    "cocoqa": ["train/questions.txt", "test/questions.txt"],
}
_ON_COCO = {
    "vqav2": ["v2_mscoco_train2014_annotations.json", "v2_mscoco_val2014_annotations.json"],
    "okvqa": ["mscoco_train2014_annotations.json", "mscoco_val2014_annotations.json"],
    "aokvqa": ["aokvqa_v1p0_train.json", "aokvqa_v1p0_val.json"],
    "aokvqa-direct": ["aokvqa_v1p0_train.json", "aokvqa_v1p0_val.json"],
    "pope": ["coco_pope_random.json"],
}


def check_data(params: Params, folder: Path, images: Path) -> None:
    """For a new project. One on a user's folder may yet be given shared paragraphs."""
    name = params.dataset.name
    if name == "folder":
        question_tables(folder)
    if name == UNLABELLED and not has_pictures(images):
        raise UserError(f"{images} has no pictures")
    exists = partial(find_file, folder) if name in _ON_COCO else lambda f: (folder / f).exists()
    if lacking := [file for file in (_FILES | _ON_COCO).get(name, []) if not exists(file)]:
        raise UserError(f"the {name} dataset needs {' and '.join(lacking)} in {folder}")
    if name in _FILES | _ON_COCO:
        _check_pictures(params, images)


def lacks_answers(folder: Path) -> bool:
    """Whether it is a user's pictures and nothing to learn from, rather than a benchmark."""
    files = (file for needed in (_FILES | _ON_COCO).values() for file in needed)
    is_benchmark = not tables_in(folder) and any((folder / file).exists() for file in files)
    return not is_benchmark and not has_answers(folder) and has_pictures(folder)


def check_pipeline(params: Params) -> None:
    is_unlabelled = params.dataset.name == UNLABELLED
    if is_unlabelled != ("stages/index.py" in read_text(Path("dvc.yaml"))):
        raise UserError(f"the dataset {params.dataset.name} needs other stages: run vqarc upgrade")
    if is_unlabelled and has_answers(Path(params.dataset.path)):
        say("To learn from your answers, set dataset.name to folder and run vqarc upgrade.")


def check_own_pictures(params: Params) -> None:
    """Before DVC deletes paragraphs that were pulled, and that cannot be made again here."""
    if params.dataset.name == "folder" and not embeds_pictures(Path(params.dataset.path)):
        _check_pictures(params, Path(params.dataset.images))


def embeds_pictures(folder: Path) -> bool:
    rows = read_table(question_tables(folder)[0], ["image", "question"])
    return any(row.embedded_image() for row in islice(rows, 1))


def _check_pictures(params: Params, images: Path) -> None:
    lookers = {
        f"the source {params.describe.source}": bool(params.describe.models),
        "focus": bool(params.focus.models),
        "features.model": bool(params.features.model),
    }
    looking = [looker for looker, looks in lookers.items() if looks]
    if looking and not has_pictures(images):
        raise UserError(
            f"{looking[0]} needs the pictures, and {images} has none. To read paragraphs made"
            " elsewhere, set describe.source to file."
        )


def has_pictures(folder: Path) -> bool:
    return any(file.suffix.lower() in SUFFIXES for file in folder.rglob("*"))


def check_pretrained(params: Params) -> None:
    strict = {name: reader for name, reader in params.qanets.items() if reader.pretrained is True}
    pretrained: QANetParams = params.pretrain.reader
    if strict and params.pretrain.source == "file":
        pretrained = read_checkpoint(Path(params.pretrain.file)).reader
    for name, reader in strict.items():
        if misfit := reader.misfit(pretrained):
            raise UserError(
                f"params.yaml: readers.{name} cannot start pretrained: {misfit}. Set pretrained to"
                " false, or pretrain a reader like it on SQuAD."
            )
