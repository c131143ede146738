"""What makes a question acceptable, and its plainest type."""

import re
from collections.abc import Sequence

from vqarc.text.words import split_words

MAX_CHOICES = 100
MAX_QUESTION_WORDS = 200
MAX_QUESTION_CHARACTERS = 2000
_QUESTION_WORDS = ("what", "where", "when", "who", "why", "how", "which")
_ENGLISH = {*_QUESTION_WORDS, "the", "this", "that", "there", "these", "they", "does", "any", "you"}
_PLAIN_LEAD = 12  # of another language's log likelihood


def question_fault(question: str, choices: Sequence[str] = ()) -> str | None:
    if len(choices) > MAX_CHOICES:
        return f"a question may have at most {MAX_CHOICES} choices"
    for name, text in (("the question", question), *(("a choice", choice) for choice in choices)):
        if len(text) > MAX_QUESTION_CHARACTERS:
            return f"{name} is over the limit of {MAX_QUESTION_CHARACTERS:,} characters"
        if len(split_words(text)) > MAX_QUESTION_WORDS:
            return f"{name} is over the limit of {MAX_QUESTION_WORDS} words"
    return None if any(map(str.isalnum, question)) else "the question has no words"


def asking_fault(question: str, choices: Sequence[str] = ()) -> str | None:
    """A question that a user asks must also be in English."""
    return question_fault(question, choices) or _language_fault(question)


def search_fault(query: str, top: int) -> str | None:
    if fault := question_fault(query):
        return fault.replace("the question", "the query")
    return None if top >= 1 else "top should be at least 1"


def _language_fault(question: str) -> str | None:
    """Only where it is plain: a few words say little about their language."""
    unquoted = re.sub(r'["“«].*?["”»]', "", question)
    if not _ENGLISH.isdisjoint(split_words(unquoted.lower())):
        return None
    import py3langid  # loading takes most of a second

    likelihoods = dict(py3langid.rank(unquoted))
    if max(likelihoods.values()) - likelihoods["en"] < _PLAIN_LEAD:
        return None
    return "the question does not seem to be in English, and vqarc reads English only"


def question_word(question: str) -> str:
    words = split_words(question.lower())
    return next((word for word in words if word in _QUESTION_WORDS), "other")
