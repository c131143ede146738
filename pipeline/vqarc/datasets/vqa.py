"""The benchmarks on COCO's photos. Their validation sets, with public answers, are the test."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from vqarc.config.params import DatasetParams
from vqarc.datasets.records import Dataset, Question
from vqarc.errors import UserError
from vqarc.io.files import read_json
from vqarc.io.tables import read_table

_PARTS = {"train": "train", "val": "test"}
POPE_SAMPLINGS = ("random", "popular", "adversarial")


def find_file(folder: Path, name: str) -> Path | None:
    """People keep these files at the top, or in a folder for each benchmark."""
    return next((f for up in ("", "*/", "*/*/") for f in sorted(folder.glob(up + name))), None)


def _parts(params: DatasetParams, *patterns: str) -> Iterator[tuple[str, list[Path]]]:
    """Each split with its files. Scoring alone needs no training files."""
    for part, split in _PARTS.items():
        names = [pattern.format(part) for pattern in patterns]
        files = [file for name in names if (file := find_file(Path(params.path), name))]
        if len(files) == len(names):
            yield split, files
        elif split == "test":
            raise UserError(
                f"the {params.name} dataset needs {' and '.join(names)} in {params.path}"
            )


def _tested(questions: list[Question]) -> int:
    return sum(question.splits == ["test"] for question in questions)


def _commonest(votes: list[str]) -> str:
    return Counter(votes).most_common(1)[0][0]


def _load_vqa(params: DatasetParams, prefix: str, official_count: int) -> Dataset:
    """VQA (Goyal et al.) and OK-VQA (Marino et al.) share a format."""
    questions = []
    names = ("OpenEnded_mscoco_{}2014_questions.json", "mscoco_{}2014_annotations.json")
    for split, (asked, answered) in _parts(params, *(prefix + name for name in names)):
        texts = {q["question_id"]: q["question"] for q in read_json(asked)["questions"]}
        for entry in read_json(answered)["annotations"]:
            number, votes = entry["question_id"], [vote["answer"] for vote in entry["answers"]]
            name = str(number) if split == "test" else f"train-{number}"
            question = Question(
                name, str(entry["image_id"]), texts[number], _commonest(votes), [split]
            )
            question.type, question.votes = entry.get("answer_type"), votes
            questions.append(question)
    return Dataset(questions, scoring="vqa", comparable=_tested(questions) == official_count)


def load_vqav2(params: DatasetParams, scratch: Path) -> Dataset:
    return _load_vqa(params, "v2_", 214_354)


def load_okvqa(params: DatasetParams, scratch: Path) -> Dataset:
    return _load_vqa(params, "", 5_046)


def _load_aokvqa(params: DatasetParams, direct: bool) -> Dataset:
    """A-OKVQA (Schwenk et al.). Its direct score leaves out the questions marked as difficult."""
    questions, tested = [], 0
    for split, (file,) in _parts(params, "aokvqa_v1p0_{}.json"):
        for entry in read_json(file):
            tested += split == "test"
            choices, votes = entry["choices"], entry["direct_answers"]
            answer = _commonest(votes) if direct else choices[entry["correct_choice_idx"]]
            question = Question(
                entry["question_id"], str(entry["image_id"]), entry["question"], answer, [split]
            )
            question.choices, question.votes = ([], votes) if direct else (choices, [])
            if not (direct and entry["difficult_direct_answer"]):
                questions.append(question)
    return Dataset(questions, scoring="aokvqa", comparable=tested == 1_145)


def load_aokvqa(params: DatasetParams, scratch: Path) -> Dataset:
    return _load_aokvqa(params, direct=False)


def load_aokvqa_direct(params: DatasetParams, scratch: Path) -> Dataset:
    return _load_aokvqa(params, direct=True)


def load_pope(params: DatasetParams, scratch: Path) -> Dataset:
    """POPE (Li et al.): is a thing there? Absent things are sampled in three ways."""
    questions = []
    for sampling in POPE_SAMPLINGS:
        if not (file := find_file(Path(params.path), f"coco_pope_{sampling}.json")):
            raise UserError(f"the pope dataset needs coco_pope_{sampling}.json in {params.path}")
        for row in read_table(file, ["question_id", "image", "text", "label"]):
            number = str(int(Path(row.image()).stem.rpartition("_")[2]))
            name, text = f"{sampling}-{row.text('question_id')}", row.required("text")
            questions.append(
                Question(name, number, text, row.text("label"), ["test"], type=sampling)
            )
    return Dataset(questions, scoring="pope", comparable=len(questions) in (8_910, 9_000))
