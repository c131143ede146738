"""Visual Genome's questions (Krishna et al.), split by image in the paper's proportions."""

from pathlib import Path

from vqarc.core.files import hash_value
from vqarc.core.params import DatasetParams
from vqarc.core.tables import read_json
from vqarc.datasets.records import Dataset, Question

_IMAGES_IN_SPLIT = {"train": 54_039, "validation": 4_038, "test": 50_000}


def load(params: DatasetParams, scratch: Path) -> Dataset:
    """The paper's own random split is not public, so scores are never quite comparable."""
    images = read_json(Path(params.path) / "question_answers.json")
    images.sort(key=lambda image: hash_value([params.seed, image["id"]]))
    splits = [split for split, count in _IMAGES_IN_SPLIT.items() for _ in range(count)]
    return Dataset(
        [
            Question(
                str(pair["qa_id"]),
                f"{image['id']}.jpg",
                pair["question"],
                pair["answer"],
                [splits[position * len(splits) // len(images)]],
            )
            for position, image in enumerate(images)
            for pair in image["qas"]
        ]
    )
