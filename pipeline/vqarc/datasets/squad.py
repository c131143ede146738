"""SQuAD 1.1 (Rajpurkar et al.): questions about paragraphs of Wikipedia, with no pictures."""

from dataclasses import dataclass
from pathlib import Path

from vqarc.errors import UserError
from vqarc.io.files import read_json
from vqarc.records.question import Asked
from vqarc.records.sentence import Sentence
from vqarc.text.words import split_sentences

_PARAGRAPHS_PER_VALIDATION_ONE = 25


@dataclass
class Squad:
    questions: list[Asked]  # a question's `image` names its paragraph; the dev set is the test
    paragraphs: dict[str, list[Sentence]]
    answers: dict[str, list[str]]  # by question id


def load(folder: Path) -> Squad:
    """Read train*.json and dev*.json."""
    squad = Squad([], {}, {})
    for stem in ("train", "dev"):
        if not (files := sorted(folder.glob(f"{stem}*.json"))):
            raise UserError(f"{folder} has no {stem}*.json, such as {stem}-v1.1.json")
        for file in files:
            try:
                for article in read_json(file)["data"]:
                    for paragraph in article["paragraphs"]:
                        _add(squad, paragraph, stem)
            except (KeyError, TypeError) as error:
                raise UserError(f"{file} is not in SQuAD's format: {error!r}") from error
    return squad


def _add(squad: Squad, paragraph: dict, stem: str) -> None:
    number = len(squad.paragraphs)
    squad.paragraphs[str(number)] = list(map(Sentence, split_sentences(paragraph["context"])))
    split = "validation" if (number + 1) % _PARAGRAPHS_PER_VALIDATION_ONE == 0 else "train"
    for entry in paragraph["qas"]:
        if not entry["answers"]:
            raise UserError(f"the question {entry['id']} has no answer: this needs SQuAD 1.1")
        name = entry["id"] if stem == "dev" else f"train-{len(squad.questions)}"
        squad.answers[name] = [answer["text"] for answer in entry["answers"]]
        squad.questions.append(
            Asked(name, str(number), entry["question"], [], "test" if stem == "dev" else split)
        )
