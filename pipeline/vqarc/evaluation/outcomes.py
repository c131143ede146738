"""Everything known about each test question once it has been answered."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from vqarc.io import layout, schemas
from vqarc.io.contexts import StoredContexts
from vqarc.io.ingested import has_exact_answers, load_labels, load_questions
from vqarc.records.question import Asked, Label
from vqarc.records.sentence import Sentence
from vqarc.text.answers import key_among, key_function, mentions


@dataclass
class Outcome:
    fold: int
    asked: Asked
    label: Label
    key: Callable[[str], str]
    context: Sequence[Sentence]
    answers: list[str]
    probabilities: list[float]
    attention: list[float]
    guesses: list[str]  # the question-only baseline's
    direct_answer: str | None  # the captioner's, where focus ran
    query_types: list[str]
    fact_ids: list[str]
    fact_was_seen: bool = False  # whether a training or validation question rests on it too

    def right(self, answers: Sequence[str]) -> bool:
        key = key_among(self.asked.choices, self.key)
        return not set(map(key, self.label.accepted)).isdisjoint(map(key, answers))

    @property
    def answer_in_context(self) -> bool:
        text = " ".join(sentence.text for sentence in self.context)
        return any(mentions(text, answer) for answer in self.label.accepted)


def load_outcomes(reader: str, folds: Sequence[int], project: Path = Path()) -> list[Outcome]:
    def by_question(path: Path) -> dict[str, dict]:
        return {row["question_id"]: row for row in schemas.read_rows(project / path)}

    key = key_function(has_exact_answers(project / layout.TEST_LABELS))
    focus = schemas.read_rows(project / layout.FOCUS)
    direct = {(row["image"], row["question"]): row["answer"] for row in focus}
    outcomes = []
    for fold in folds:
        labels = load_labels(project / layout.TEST_LABELS, fold)
        seen_facts = {
            label.fact_id for label in load_labels(project / layout.LABELS, fold).values()
        }
        contexts = StoredContexts(project / layout.contexts(fold))
        predictions = by_question(layout.predictions(reader, fold))
        guesses, candidates = (
            by_question(layout.baseline(fold)),
            by_question(layout.candidates(fold)),
        )
        for asked in load_questions(fold, project):
            if asked.split == "test":
                name = asked.question_id
                prediction, retrieved = predictions[name], candidates.get(name, {})
                outcomes.append(
                    Outcome(
                        fold,
                        asked,
                        labels[name],
                        key,
                        contexts[name],
                        prediction["answers"],
                        prediction["probabilities"],
                        prediction["attention"],
                        guesses[name]["answers"],
                        direct.get((asked.image, asked.question)),
                        retrieved.get("query_types", []),
                        retrieved.get("fact_ids", []),
                        labels[name].fact_id in seen_facts,
                    )
                )
    return outcomes
