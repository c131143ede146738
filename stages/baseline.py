"""Guess one fold's test answers from the questions alone."""

from vqarc.config import stage
from vqarc.config.params import Params
from vqarc.evaluation.baseline import guess_answers
from vqarc.io import layout, schemas
from vqarc.io.ingested import has_exact_answers, load_labels, load_questions
from vqarc.text.answers import key_function


def main(params: Params, fold: int) -> None:
    questions = load_questions(fold)
    test = [asked for asked in questions if asked.split == "test"]
    # It selects nothing on validation, so it learns from those questions too.
    learnable = [asked for asked in questions if asked.split != "test"]
    key = key_function(has_exact_answers(layout.LABELS))
    guesses = guess_answers(learnable, load_labels(layout.LABELS, fold), test, key)
    rows = (
        {"question_id": asked.question_id, "answers": list(guess)}
        for asked, guess in zip(test, guesses, strict=True)
    )
    schemas.write_rows(layout.baseline(fold), schemas.PREDICTIONS, rows, {})


if __name__ == "__main__":
    stage.run(main)
