"""A user's own folder: a questions table, pictures, and optionally facts."""

from pathlib import Path

from vqarc.core.errors import UserError
from vqarc.core.params import DatasetParams
from vqarc.core.tables import SUFFIXES, Row, read_table
from vqarc.datasets.records import Dataset, Question
from vqarc.knowledge.facts import Fact, read_facts
from vqarc.knowledge.query_types import CONCEPT_KINDS, QueryType
from vqarc.text.questions import question_fault
from vqarc.text.words import answer_key

_SPLITS = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("validation", "valid", "val", "dev"), "validation"),
    **dict.fromkeys(("test", "testing"), "test"),
}


def load(params: DatasetParams, scratch: Path) -> Dataset:
    folder = Path(params.path)
    if not (questions_file := _find(folder, "questions", SUFFIXES)):
        raise UserError(f"{folder} has no questions.csv, questions.jsonl or questions.parquet")
    rows = list(read_table(questions_file, ["image", "question", "answer"]))
    has_splits = any(row.text("split") for row in rows)
    facts_file = _find(folder, "facts", (*SUFFIXES, ".txt"))
    facts = {fact.fact_id: fact for fact in read_facts(facts_file)} if facts_file else {}
    questions: dict[str, Question] = {}
    for position, row in enumerate(rows):
        question = _question(row, position, has_splits)
        if questions.setdefault(question.id, question) is not question:
            raise row.fault(f"the id {question.id} is used twice")
        if fact_id := row.text("fact_id"):
            kind = row.text("concept_kind").lower() or "object"
            if fact_id not in facts:
                raise row.fault(f"no fact has the id {fact_id}")
            if kind not in CONCEPT_KINDS:
                raise row.fault(f"concept_kind should be one of {', '.join(CONCEPT_KINDS)}")
            rest_on(question, facts[fact_id], kind)
    return Dataset(list(questions.values()), list(facts.values()))


def rest_on(question: Question, fact: Fact, concept_kind: str = "object") -> None:
    """Label a question with its supporting fact, whose subject is taken to be what is seen."""
    question.fact_id = fact.fact_id
    if fact.relation:
        source = "image" if answer_key(question.answer) == answer_key(fact.subject) else "kb"
        question.query_type = str(QueryType(fact.relation, concept_kind, source))


def _find(folder: Path, stem: str, suffixes: tuple[str, ...]) -> Path | None:
    named = [path for path in sorted(folder.iterdir()) if path.stem.lower() == stem]
    found = [path for path in named if path.suffix.lower() in suffixes]
    if len(found) > 1:
        raise UserError(f"{folder} has both {found[0].name} and {found[1].name}: keep one")
    if not found and (unread := [path for path in named if path.is_file()]):
        raise UserError(f"{unread[0]}: save it as one of {', '.join(suffixes)}")
    return found[0] if found else None


def _question(row: Row, position: int, has_splits: bool) -> Question:
    text, answer, choices = row.required("question"), row.required("answer"), row.texts("choices")
    if fault := question_fault(text):
        raise row.fault(fault)
    if choices and answer_key(answer) not in map(answer_key, choices):
        raise row.fault(f"the answer {answer!r} is not among the choices; separate them with |")
    split = _SPLITS.get(row.text("split").lower()) if has_splits else "train"
    if split is None:
        raise row.fault(f"split should be train, validation or test, not {row.text('split')!r}")
    return Question(
        row.text("question_id") or row.text("id") or str(position),
        row.image(),
        text,
        answer,
        [split],
        choices,
        type=row.text("type") or None,
    )
