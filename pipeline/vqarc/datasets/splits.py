"""Splitting by image, so that no picture is both learnt from and scored."""

from collections import defaultdict
from collections.abc import Mapping

from vqarc.core.console import say
from vqarc.core.errors import UserError, some_of
from vqarc.core.files import hash_value
from vqarc.core.params import DatasetParams
from vqarc.datasets.records import Question


def complete_splits(
    questions: list[Question], fold: int, contents: Mapping[str, str], params: DatasetParams
) -> None:
    """Carve the splits that a fold lacks from its training images.

    `contents` has each image's hash, where it is known: copies of a picture stay together.
    """
    splits_of: dict[str, set[str]] = defaultdict(set)
    named_in: dict[str, set[str]] = defaultdict(set)
    for question in questions:
        if split := question.splits[fold]:
            splits_of[contents.get(question.image, question.image)].add(split)
            named_in[question.image].add(split)
    if leaking := sorted(name for name in named_in if len(splits_of[contents.get(name, name)]) > 1):
        problem = f"these pictures, or copies, are in more than one split: {some_of(leaking)}"
        # Nobody can mend a benchmark's official split.
        if params.name == "folder" or any(len(named_in[name]) > 1 for name in leaking):
            raise UserError(problem)
        say(problem)

    present = set().union(*splits_of.values())
    if "train" not in present:
        raise UserError("no question is in the train split")
    training = [content for content, splits in splits_of.items() if "train" in splits]
    training.sort(key=lambda content: hash_value([params.seed, content]))
    moved: dict[str, str] = {}
    for split, share in (("test", params.test_share), ("validation", params.validation_share)):
        if split not in present and share > 0:
            count = min(max(round(len(training) * share), 1), len(training) - 1)
            moved |= dict.fromkeys(training[:count], split)
            training = training[count:]
    if "test" not in present and "test" not in moved.values():
        raise UserError("no question is left to test on: add pictures, or raise dataset.test_share")
    for question in questions:
        if question.splits[fold] == "train":
            question.splits[fold] = moved.get(contents.get(question.image, question.image), "train")
