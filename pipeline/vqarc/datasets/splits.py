"""Splitting by image, so that no picture is both learnt from and scored."""

from collections import defaultdict
from collections.abc import Mapping

from vqarc.config.params import DatasetParams
from vqarc.console import say
from vqarc.datasets.records import Question
from vqarc.errors import UserError, some_of
from vqarc.io.files import hash_value
from vqarc.io.image_names import loose_name


def complete_splits(
    questions: list[Question], fold: int, hashes: Mapping[str, str], params: DatasetParams
) -> None:
    """Carve the splits that a fold lacks from its training images.

    The carving goes by the names in the questions, so a team without the pictures gets the same
    splits. Only a copy of a picture, where `hashes` reveals one, moves to join its original.
    """
    placed = [question for question in questions if question.splits[fold]]
    _check_leaks(placed, fold, hashes, params)
    present = {question.splits[fold] for question in placed}
    training = [question for question in placed if question.splits[fold] == "train"]
    names = sorted(
        {loose_name(question.image) for question in training},
        key=lambda name: hash_value([params.seed, name]),
    )
    moved: dict[tuple[str, ...], str] = {}
    for split, share in (("test", params.test_share), ("validation", params.validation_share)):
        if split not in present and share > 0:
            count = min(max(round(len(names) * share), 1), len(names) - 1)
            moved |= dict.fromkeys(names[:count], split)
            names = names[count:]

    split_of: dict[str, str] = {}
    for question in training:
        split = moved.get(loose_name(question.image), "train")
        question.splits[fold] = split_of.setdefault(
            hashes.get(question.image, question.image), split
        )
    for question in placed if params.learn_from_validation else ():
        if question.splits[fold] == "validation":
            question.splits[fold] = "train"
    for split in ("test",) if params.name == "pope" else ("train", "test"):  # POPE is all test
        if not any(question.splits[fold] == split for question in placed):
            raise UserError(
                f"no question is left for the {split} split: add pictures, or a split column"
            )


def _check_leaks(
    questions: list[Question], fold: int, hashes: Mapping[str, str], params: DatasetParams
) -> None:
    def leaking(identity: Mapping[str, object]) -> list[str]:
        splits = defaultdict(set)
        for question in questions:
            if question.image in identity:
                splits[identity[question.image]].add(question.splits[fold])
        return sorted(name for name, picture in identity.items() if len(splits[picture]) > 1)

    # Without their files, a.jpg and a.png are taken for one picture.
    images = {question.image for question in questions}
    if names := leaking({name: name if name in hashes else loose_name(name) for name in images}):
        raise UserError(f"these pictures are in more than one split: {some_of(names)}")
    if names := leaking(hashes):
        problem = f"copies of one picture are in more than one split: {some_of(names)}"
        if params.name == "folder":
            raise UserError(problem)
        say(problem)  # nobody can mend a benchmark's official split
