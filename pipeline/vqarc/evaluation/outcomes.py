"""Everything known about each test question once it has been answered."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from vqarc.io import layout, schemas
from vqarc.io.contexts import StoredContexts
from vqarc.io.focus import with_choices
from vqarc.io.ingested import has_exact_answers, load_labels, load_questions
from vqarc.io.paragraphs import load_paragraphs
from vqarc.records.question import Asked, Label
from vqarc.records.sentence import Sentence
from vqarc.text.answers import key_function, mentions
from vqarc.text.official import credit

# What became of a question, and so which stage to improve.
VERDICTS = {
    "right": "right",
    "missed": "misread",
    "cut": "cut by selection",
    "unretrieved": "fact not retrieved",
    "absent": "not in the paragraph",
}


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
    direct_answer: str | None = None  # the captioner's, where focus ran
    query_types: Sequence[str] = ()
    fact_ids: Sequence[str] = ()
    fact_was_seen: bool = False  # whether a training or validation question rests on it too
    paragraph: Sequence[Sentence] = ()

    def credit(self, answers: Sequence[str]) -> float:
        """That of the best of the answers."""
        own = (credit(a, self.label, self.asked.choices, self.key) for a in answers or [""])
        return max(own)

    @property
    def verdict(self) -> str:
        """One of VERDICTS. An answer that earns at least half the credit counts as right."""
        if self.credit(self.answers[:1]) >= 0.5:
            return "right"
        if self.is_in(self.context):
            return "missed"
        if self.label.fact_id in self.fact_ids or self.is_in(self.paragraph):
            return "cut"
        return "unretrieved" if self.label.fact_id else "absent"

    def is_in(self, sentences: Sequence[Sentence]) -> bool:
        text = " ".join(sentence.text for sentence in sentences)
        return any(mentions(text, answer) for answer in self.label.accepted)


def load_outcomes(
    reader: str, folds: Sequence[int], project: Path = Path(), split: str = "test", repeat: int = 0
) -> list[Outcome]:
    """For the questions of the split that the reader answered with the seed of that number."""

    def table(path: Path) -> pd.DataFrame:
        columns = schemas.read(project / path).to_pydict()
        return pd.DataFrame(columns, dtype=object)

    key = key_function(has_exact_answers(project / layout.TEST_LABELS))
    direct = table(layout.FOCUS).groupby(["image", "question"])["answer"].first().dropna().to_dict()
    paragraphs, outcomes = load_paragraphs(project / layout.PARAGRAPHS), []
    for fold in folds:
        learnt = load_labels(project / layout.LABELS, fold)
        labels = load_labels(project / layout.TEST_LABELS, fold) if split == "test" else learnt
        seen_facts = {label.fact_id for label in learnt.values()}
        contexts = StoredContexts(project / layout.contexts(fold))
        questions = {q.question_id: q for q in load_questions(fold, project) if q.split == split}
        rows = table(layout.predictions(reader, fold))
        rows = rows[rows["seed"].isin(rows["seed"].unique()[repeat:][:1])]
        guesses = table(layout.baseline(fold))[["question_id", "answers"]]
        rows = (
            rows[rows["question_id"].isin(questions)]
            .merge(guesses.rename(columns={"answers": "guesses"}), "left")
            .merge(table(layout.candidates(fold)), "left")
        )
        for row in rows.where(rows.notna(), None).itertuples():
            asked, label = questions[row.question_id], labels[row.question_id]
            outcomes.append(
                Outcome(
                    fold,
                    asked,
                    label,
                    key,
                    contexts[row.question_id],
                    row.answers,
                    row.probabilities,
                    row.attention,
                    row.guesses or [],
                    direct.get(
                        (asked.image, with_choices(asked)),
                        direct.get((asked.image, asked.question)),
                    ),
                    row.query_types or [],
                    row.fact_ids or [],
                    label.fact_id in seen_facts,
                    paragraphs.get(asked.image, []),
                )
            )
    return outcomes
