"""A question and its answer as one statement."""

import re
from collections.abc import Mapping

from inflection import singularize

from vqarc.captioning.dense import lexicon
from vqarc.captioning.phrases import COLORS, be, counted, sentence_of, some, thing_name
from vqarc.text.subjects import Subject, subject_of

_BE, _IT = r"(?P<be>is|are)", r"(?:this|that|it|shown|being played)"
_PRONOUN, _ARTICLE = r"he|she|it|they", r"(?:the|this|that|these|those|his|her|their)"
_THE = rf"(?P<who>{_ARTICLE} (?!an? )(?:(?! is | are ).)+?|{_PRONOUN})"
_SHORT = rf"(?P<who>(?:the|his|her|their) \w+|{_PRONOUN}|this|that|these|those)"
_WHERE = r"(?:on|in|at|under|behind|above|below|near|next to|in front of)"
_NOUN = r"(?:what|which) (?:(?:kind|type|sort|style) of )?(?!colou?r)(?P<noun>\w+)"
_WHAT = rf"(?:what|{_NOUN})"
_DOING = r"(?<!the )(?<!for )(?!\w*thing|happening)\w+ing"
_DONE = r"(?<!the )(?:\w\w+ed|shown|taken|made|visible|all)"
# {a} is the answer, {an} the same with an article if it takes one, and {verb} its "is" or "are".
# {thing} takes the article without the lexicon's word for it.
_OPEN = {
    rf"what colou?rs? {_BE} {_THE} wearing": "{who} {be} wearing {a}",
    rf"{_WHAT} {_BE} {_THE} playing": "{who} {be} playing {a}",
    rf"(?:what colou?rs?|how (?:big|old|tall)) {_BE} {_THE}": "{who} {be} {a}",
    rf"what {_BE} {_THE} doing": "{who} {be} {a}",
    rf"what (?:material )?{_BE} {_THE} (?P<rest>(?:made|used) (?:of|from|for))": (
        "{who} {be} {rest} {a}"
    ),
    rf"{_WHAT} {_BE} {_THE} (?P<rest>holding|riding|carrying)": "{who} {be} {rest} {thing}",
    rf"{_WHAT} {_BE} {_THE} (?P<rest>{_DOING}(?: at| on| in| with| for)?)": (
        "{who} {be} {rest} {an}"
    ),
    rf"(?:what|who) is (?P<rest>{_WHERE} .+)": "there {verb} {thing} {rest}",
    rf"(?:what|who) is (?P<rest>{_DOING} .+)": "{an} {verb} {rest}",
    rf"what does {_THE} (?:say|read)": '{who} says "{a}"',
    r"what time (?:of day )?is it": "it is {a}",
    rf"(?:what|which) (?:\w+ of )?(?P<noun>sport|game) is {_IT}(?: here)?": "the {noun} is {a}",
    rf"{_NOUN} is {_IT}": "the {noun} is {an}",
    rf"{_NOUN} {_BE} (?P<rest>(?:{_WHERE}|{_DOING}) .+)": "the {noun} {rest} {be} {an}",
    rf"what (?:kind|type|sort) of \w+ {_BE} {_THE}": "{who} {be} {a}",
    r"what is (?P<who>the (?:colou?r|name|number|shape|brand) (?:of|on) .+)": "{who} is {a}",
    r"what is (?:this|that|it)": "it is {an}",
    rf"{_BE} {_SHORT} \w+ or \w+": "{who} {be} {a}",
}
_CLOSED = (
    rf"{_BE} (?P<who>this|that|it|these) (?P<rest>(?:the|{_WHERE}) .+)",
    rf"{_BE} {_THE} (?P<rest>(?:{_DOING}|{_DONE}|an?|{_WHERE})\b.*)",
    rf"{_BE} {_THE} (?P<rest>{'|'.join(sorted(COLORS))})",
    rf"(?P<be>is|are|was|could|can) {_SHORT} (?P<rest>\w+|(?:an?|be|taken) .+)",
    rf"{_BE} (?P<who>(?:this|that|these|those) \w+) (?P<rest>\w+)",
    rf"(?P<be>do|does) {_THE} (?P<rest>(?:have|look|seem|appear|need) .+)",
)
_THERE = rf"{_BE} there (?:(?P<article>an? )|any |some )?(?P<rest>(?!any|some|more|enough|only).+)"
_COUNTED = {
    rf"(?:(?:are|is) (?:there )?)?(?P<rest>{_WHERE} .+)": "there {verb} {things} {rest}",
    rf"are (?P<rest>{_DOING}\b.*)": "{things} {verb} {rest}",
    rf"does {_THE} have": "{who} has {things}",
}
_SIDES = {"left": "on the left", "right": "on the right", "middle": "in the middle"}


def statement(question: str, answer: str) -> str | None:
    """None where no plain wording fits."""
    subject, text = subject_of(question), " ".join(question.lower().strip(" ?.").split())
    text = re.sub(r" in th\w+ (?:picture|photo|image)(?= \w)", "", text)
    if subject.kind == "count":
        return _count(text, subject, int(answer)) if answer.isdecimal() and subject.name else None
    if answer in ("yes", "no"):
        is_so = answer == "yes"
        return (
            _presence(text, subject, is_so) if subject.kind == "presence" else _claim(text, is_so)
        )
    if subject.kind != "other" or answer in ("nothing", "nobody", "no one", "none"):
        return None
    if text.startswith("where "):
        return _place(text, answer)
    return _worded(
        _OPEN,
        text,
        a=answer,
        an=some(answer) if _is_a_thing(answer) else answer,
        thing=some(answer) if thing_name(answer) == answer else answer,
        verb=be(answer),
    )


def _worded(wordings: Mapping[str, str], text: str, **forms: str) -> str | None:
    for pattern, wording in wordings.items():
        if found := re.fullmatch(pattern, text):
            return sentence_of(wording.format(**found.groupdict(), **forms))
    return None


def _presence(text: str, subject: Subject, is_so: bool) -> str | None:
    if subject.is_all:
        name = subject.name
        if name in ("anyone", "anybody", "anything"):
            return sentence_of("there is", "some" + name[3:] if is_so else f"not {name}")
        return sentence_of("there", be(name), some(name) if is_so else f"no {name}")
    if found := re.fullmatch(_THERE, text):
        article = (found["article"] or "") if is_so else "no "
        return sentence_of("there", found["be"], article + found["rest"])
    return None


def _count(text: str, subject: Subject, count: int) -> str | None:
    name = singularize(subject.name)
    things = {0: f"no {subject.name}", 1: f"one {name}"}.get(count) or counted(name, count)
    verb = "is" if count == 1 else "are"
    if subject.is_all:
        return sentence_of("there", verb, things)
    return _worded(
        _COUNTED, text.removeprefix(f"how many {subject.name} "), things=things, verb=verb
    )


def _claim(text: str, is_so: bool) -> str | None:
    for pattern in () if " or " in text else _CLOSED:
        if found := re.fullmatch(pattern, text):
            return sentence_of(found["who"], found["be"], "" if is_so else "not", found["rest"])
    return None


def _place(text: str, answer: str) -> str | None:
    """A bare thing does not say whether it is in, on or under that."""
    if lexicon.is_among(answer, "places"):
        return sentence_of("the place is", some(answer))
    where = _SIDES.get(answer, answer)
    if re.fullmatch(rf"{_WHERE} .+|(?:in|out)(?:side|doors)", where):
        return _worded(
            {rf"where {_BE} {_THE}(?P<rest> {_DOING}| {_DONE}|)": "{who} {be}{rest} {where}"},
            text,
            where=where,
        )
    return None


def _is_a_thing(answer: str) -> bool:
    """Only these get an article: a cat, but tennis and winter."""
    names = answer, answer.rpartition(" ")[2]
    return any(lexicon.is_among(name, "names", "places") for name in names)
