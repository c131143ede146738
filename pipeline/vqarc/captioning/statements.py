"""A question and its answer as one statement."""

import re

from inflection import singularize

from vqarc.captioning.dense import lexicon
from vqarc.captioning.phrases import be, counted, sentence_of, some, there_is, thing_name
from vqarc.text.subjects import subject_of

_BE, _THE = r"(?P<be>is|are)", r"(?P<who>(?:the|this|that|these|those) .+?|he|she|it|they)"
_IT = r"(?:this|that|it|shown)"
_WHERE = r"(?:on|in|under|behind|above|below|near|next to|in front of)"
# {a} is the answer, and {an} the same with an article if it takes one. {thing} needs no lexicon.
_OPEN = {
    rf"what colou?rs? {_BE} {_THE}": "{who} {be} {a}",
    rf"what {_BE} {_THE} doing": "{who} {be} {a}",
    rf"what {_BE} {_THE} (?P<rest>(?:made|used) (?:of|from|for))": "{who} {be} {rest} {a}",
    rf"what {_BE} {_THE} (?P<rest>holding|riding|carrying)": "{who} {be} {rest} {thing}",
    rf"what {_BE} {_THE} (?P<rest>\w+ing(?: at| on| in| with| for)?)": "{who} {be} {rest} {an}",
    rf"what is (?P<rest>{_WHERE} .+)": "there is {an} {rest}",
    rf"(?:what|which) (?P<who>sport|game) is {_IT}": "the {who} is {a}",
    rf"(?:what|which) (?P<who>\w+) is {_IT}": "the {who} is {an}",
    rf"(?:what|which) (?:kind|type|sort) of (?P<who>\w+) is {_IT}": "the {who} is {a}",
    rf"what (?:kind|type|sort) of \w+ {_BE} {_THE}": "{who} {be} {a}",
    r"what is (?:this|that|it)": "it is {an}",
}
_CLOSED = (
    rf"{_BE} {_THE} (?P<rest>(?:\w+ing|an?|{_WHERE})\b.*)",
    rf"{_BE} (?P<who>this|that|these|those|it|he|she|they|the \w+) (?P<rest>\w+|an? .+)",
)


def statement(question: str, answer: str) -> str | None:
    """None where no plain wording fits."""
    subject, text = subject_of(question), question.lower().strip(" ?.")
    if subject.kind == "presence" and subject.is_all and answer in ("yes", "no"):
        name = subject.name
        return there_is(name) if answer == "yes" else f"There {be(name)} no {name}."
    if subject.kind == "count" and subject.is_all and answer.isdecimal():
        name, count = singularize(subject.name), int(answer)
        return f"There is one {name}." if count == 1 else f"There are {counted(name, count)}."
    if subject.kind == "yes or no" and answer in ("yes", "no"):
        for pattern in _CLOSED:
            if found := re.fullmatch(pattern, text):
                denial = "not" if answer == "no" else ""
                return sentence_of(found["who"], found["be"], denial, found["rest"])
    if subject.kind == "other" and answer not in ("yes", "no", "nothing"):
        thing = some(answer) if thing_name(answer) == answer else answer
        forms = {"a": answer, "an": some(answer) if _is_a_thing(answer) else answer, "thing": thing}
        for pattern, wording in _OPEN.items():
            if found := re.fullmatch(pattern, text):
                return sentence_of(wording.format(**found.groupdict(), **forms))
    return None


def _is_a_thing(answer: str) -> bool:
    """Only these get an article: a cat, but tennis and winter."""
    return lexicon.is_among(answer.rpartition(" ")[2], "names", "places")
