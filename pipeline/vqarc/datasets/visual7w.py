"""Visual7W telling (Zhu et al.): four choices a question, and an official three-way split."""

from pathlib import Path

from vqarc.config.params import DatasetParams
from vqarc.datasets.records import Dataset, Question
from vqarc.io.files import read_json
from vqarc.io.image_names import image_name

_OFFICIAL_QUESTION_COUNT = 139_868


def load(params: DatasetParams, scratch: Path) -> Dataset:
    questions = [
        Question(
            str(pair["qa_id"]),
            image_name(image["filename"]),
            pair["question"],
            pair["answer"],
            ["validation" if image["split"] == "val" else image["split"]],
            choices=[pair["answer"], *pair["multiple_choices"]],
            type=pair["type"],
        )
        for image in read_json(Path(params.path) / "dataset_v7w_telling.json")["images"]
        for pair in image["qa_pairs"]
    ]
    return Dataset(questions, comparable=len(questions) == _OFFICIAL_QUESTION_COUNT)
