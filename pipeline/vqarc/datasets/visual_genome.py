"""Visual Genome's questions (Krishna et al.), split by image in the paper's proportions."""

from pathlib import Path

from vqarc.config.params import DatasetParams
from vqarc.datasets.records import Dataset, Question
from vqarc.io.files import hash_value, read_json_items

_IMAGES_IN_SPLIT = {"train": 54_039, "validation": 4_038, "test": 50_000}


def load(params: DatasetParams, scratch: Path) -> Dataset:
    """The paper's own random split is not public, so scores are never quite comparable."""
    by_image = {
        image["id"]: [
            Question(str(pair["qa_id"]), f"{image['id']}.jpg", pair["question"], pair["answer"], [])
            for pair in image["qas"]
        ]
        for image in read_json_items(Path(params.path) / "question_answers.json")
    }
    images = sorted(by_image, key=lambda image: hash_value([params.seed, image]))
    splits = [split for split, count in _IMAGES_IN_SPLIT.items() for _ in range(count)]
    for position, image in enumerate(images):
        for question in by_image[image]:
            question.splits.append(splits[position * len(splits) // len(images)])
    return Dataset([question for image in images for question in by_image[image]])
