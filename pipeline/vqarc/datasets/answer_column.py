"""The answers of a questions table: text, a list, or a choice's letter or index."""

import re
from collections import Counter
from collections.abc import Sequence

from vqarc.io.rows import Row
from vqarc.text.choices import choice_meant


def read_answers(rows: Sequence[Row]) -> list[list[str]]:
    """Each row's acceptable answers with their repeats, the commonest first."""
    indexed = [row for row in rows if _is_index(row)]
    first = _first_index(indexed) if indexed else 0
    return [_answers(row, first) for row in rows]


def _is_index(row: Row) -> bool:
    if not any(row.choices()) or row.items("answer") or not row.text("answer").isdecimal():
        return False
    return _is_named_index(row) or not choice_meant(row.text("answer"), row.choices())


def _is_named_index(row: Row) -> bool:
    return row.columns["answer"].lower().endswith(("idx", "index"))


def _first_index(rows: Sequence[Row]) -> int:
    """Whether the table counts its choices from 0 or from 1."""
    if any(int(row.text("answer")) == 0 for row in rows):
        return 0
    if any(int(row.text("answer")) >= len(row.choices()) for row in rows):
        return 1
    if _is_named_index(rows[0]):
        return 0
    raise rows[0].fault(
        f"the answer {rows[0].text('answer')} may count the choices from 0 or from 1: write letters"
    )


def _answers(row: Row, first_index: int) -> list[str]:
    listed = row.items("answer")
    given = Counter(filter(None, [row.text("answer")] if listed is None else listed))
    if not given:
        raise row.fault("answer is empty")
    answers = [answer for answer, count in given.most_common() for _ in range(count)]
    if not any(choices := row.choices()):
        return answers
    index = int(answers[0]) - first_index if _is_index(row) else None
    return [_choice(row, answer, choices, index) for answer in answers]


def _choice(row: Row, answer: str, choices: list[str], index: int | None) -> str:
    if index is None:
        if meant := choice_meant(answer, choices):
            return meant
        if letter := re.fullmatch(r"\(?([a-z])(?:[.):] ?(.*))?", answer, re.IGNORECASE):
            if letter[2] and (meant := choice_meant(letter[2], choices)):  # "B. bed"
                return meant
            index = None if letter[2] else ord(letter[1].lower()) - ord("a")
    if index is not None and any(choices[index : index + 1]):
        return choices[index]
    raise row.fault(f"the answer {answer!r} is not one of the choices; separate them with |")
