"""What makes a question acceptable, and its plainest type."""

from vqarc.text.words import split_words

MAX_QUESTION_WORDS = 200
MAX_QUESTION_CHARACTERS = 2000
_QUESTION_WORDS = ("what", "where", "when", "who", "why", "how", "which")


def question_fault(question: str) -> str | None:
    if len(question) > MAX_QUESTION_CHARACTERS:
        return f"the question is over the limit of {MAX_QUESTION_CHARACTERS:,} characters"
    words = split_words(question)
    if not any(word[0].isalnum() for word in words):
        return "the question has no words"
    if len(words) > MAX_QUESTION_WORDS:
        return f"the question is over the limit of {MAX_QUESTION_WORDS} words"
    return None


def question_word(question: str) -> str:
    words = split_words(question.lower())
    return next((word for word in words if word in _QUESTION_WORDS), "other")


def asks_for_presence(question: str) -> bool:
    return split_words(question.lower())[:2] in (["is", "there"], ["are", "there"])
