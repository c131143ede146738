"""Answers that a sentence gives in so many words. The reader, alone, may prefer its prior."""

import re
from collections.abc import Sequence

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
_OPPOSITES = {"indoors": "outdoors", "outdoors": "indoors", "daytime": "night", "night": "daytime"}
_DENIALS = {"no", "not", "without", "t"}


def if_stated(asked: Asked, context: Sequence[Sentence], answer: Answer) -> Answer:
    """Only where no witness was heard, and the sentences that speak do not disagree."""
    if asked.choices or any(sentence.votes for sentence in context):
        return answer
    seen = [s for s in context if s.kind != "fact" and (s.score is None or s.score >= 0.5)]
    said = {own: s for s in reversed(seen) for own in _said(asked.question, s.text)}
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


def _said(question: str, sentence: str) -> list[str]:
    told = _outline(sentence)
    if _DENIALS & set(told.split()):
        return []
    if found := _COLOR_QUESTION.fullmatch(question.lower().strip()):
        thing = _outline(found[1] or found[2]).strip()
        return [
            c for c in COLORS if f" {stem(c)} {thing} " in told or told == f" {thing} {stem(c)} "
        ]
    if subject_of(question).kind != "yes or no" or not (claim := _outline(question)).strip():
        return []
    denial = _outline(next((b for a, b in _OPPOSITES.items() if _outline(a) == claim), ""))
    return ["yes"] if claim in told else ["no"] if denial == told != "  " else []


def _outline(text: str) -> str:
    """Its content words in order, between spaces."""
    return f" {' '.join(filter(None, (stem(SYNONYMS.get(f, f)) for f in base_forms(text))))} "
