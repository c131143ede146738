"""Answers that a sentence gives in so many words. The reader, alone, may prefer its prior."""

import re
from collections.abc import Sequence
from functools import partial

from vqarc.answering.answer import Alternative, Answer, Evidence
from vqarc.captioning.phrases import COLORS
from vqarc.records.question import Asked
from vqarc.records.sentence import Sentence
from vqarc.text.subjects import subject_of
from vqarc.text.synonyms import SYNONYMS
from vqarc.text.words import base_forms, stem

_UNSCORED = 0.85  # about how often a paragraph's sentence is true
_COLOR_QUESTION = re.compile(
    r"(?:what|which) colou?rs? (?:is|are) (.+)|what is the colou?r of (.+)"
)
_TEXT_QUESTION = re.compile(
    r"what (?:(number)s?|words?|text|name) (?:is|are) (?:written |printed |shown )?[oi]n .+"
    r"|what is (?:the (number) (?:of|on)|written|printed)\b.*"
    r"|what do(?:es)? the (?:\w+ )*(?:sign|text|label|writing)s? (?:.* )?(?:say|read)"
)
_OPPOSITES = {"indoors": "outdoors", "outdoors": "indoors", "daytime": "night", "night": "daytime"}
_DENIALS = {"no", "not", "without", "t"}


def if_stated(asked: Asked, context: Sequence[Sentence], answer: Answer) -> Answer:
    """Only where no witness was heard, and the sentences that speak do not disagree."""
    if asked.choices or any(sentence.votes for sentence in context):
        return answer
    seen = [s for s in context if s.kind != "fact" and (s.score is None or s.score >= 0.5)]
    said = _said(asked.question, seen)
    if len(said) != 1 or (answer.answer in said and answer.evidence):
        return answer
    ((text, sentence),) = said.items()
    chance = min(sentence.score or _UNSCORED, _UNSCORED)
    others = [other for other in answer.withheld("").alternatives if other.answer != text][:1]
    return Answer(
        text,
        chance,
        [
            Alternative(other.answer, round(min(other.confidence, 1 - chance), 4))
            for other in others
        ],
        [Evidence(sentence.text, sentence.kind, sentence.box, sentence.fact_id, 1.0)],
    )


def _said(question: str, sentences: Sequence[Sentence]) -> dict[str, Sentence]:
    """Each answer, with the first sentence that gives it."""
    if found := _TEXT_QUESTION.fullmatch(question.lower().strip(" ?")):
        return _read(sentences, r"\b\d+(?:[.,:-]\d+)*\b" if found[1] or found[2] else r".+")
    if found := _COLOR_QUESTION.fullmatch(question.lower().strip()):
        answers_in = partial(_colors, _outline(found[1] or found[2]).strip())
    elif subject_of(question).kind == "yes or no" and (claim := _outline(question)).strip():
        opposite = next((_outline(b) for a, b in _OPPOSITES.items() if _outline(a) == claim), None)
        answers_in = partial(_yes_or_no, claim, opposite)
    else:
        return {}
    outlines = ((sentence, _outline(sentence.text)) for sentence in reversed(sentences))
    affirmed = (pair for pair in outlines if not _DENIALS & set(pair[1].split()))
    return {answer: sentence for sentence, told in affirmed for answer in answers_in(told)}


def _read(sentences: Sequence[Sentence], wanted: str) -> dict[str, Sentence]:
    quotes = ((s, re.search(r'"(.+)"', s.text)) for s in reversed(sentences) if s.kind == "text")
    return {answer: s for s, quote in quotes if quote for answer in re.findall(wanted, quote[1])}


def _colors(thing: str, told: str) -> list[str]:
    return [c for c in COLORS if f" {stem(c)} {thing} " in told or told == f" {thing} {stem(c)} "]


def _yes_or_no(claim: str, opposite: str | None, told: str) -> list[str]:
    return ["yes"] if claim in told else ["no"] if told == opposite else []


def _outline(text: str) -> str:
    """Its content words in order, between spaces."""
    return f" {' '.join(filter(None, (stem(SYNONYMS.get(f, f)) for f in base_forms(text))))} "
