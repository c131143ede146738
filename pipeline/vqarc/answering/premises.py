"""Questions about a thing that is not there, such as "What color is the dog?" with no dog."""

from collections.abc import Sequence
from dataclasses import replace

from vqarc.answering.answer import Answer
from vqarc.captioning.dense import lexicon
from vqarc.captioning.phrases import be, some
from vqarc.records.question import Asked
from vqarc.records.sentence import Sentence
from vqarc.text.subjects import class_of, last_noun, names_presumed, naming
from vqarc.text.words import base_form

_SURELY = 0.9  # people seldom ask about what is not there


def doubt(asked: Asked, context: Sequence[Sentence]) -> Asked | None:
    """A question that tests the premise, unless the context bears it out."""
    texts = [
        sentence.text for sentence in context if not sentence.votes and sentence.kind != "fact"
    ]
    for name in [] if asked.choices else names_presumed(asked.question):
        thing = last_noun(name)
        is_thing = class_of(thing) or lexicon.is_among(base_form(thing), "things")
        if is_thing and not any(naming(class_of(thing) or thing, texts)):
            return replace(asked, question=f"{be(thing).title()} there {some(thing)}?")
    return None


def unless_refuted(answer: Answer, test: Answer, is_presumed: bool) -> Answer:
    """`test` answers the question that `doubt` gave. `is_presumed` gives the asker the benefit."""
    if test.answer != "no" or not test.evidence:
        return answer
    denial = test.evidence[0].text
    if is_presumed and test.confidence < _SURELY:
        # The odds are weighted so that they are even at _SURELY.
        there = _SURELY * (1 - test.confidence)
        there /= there + (1 - _SURELY) * test.confidence
        return replace(
            answer,
            confidence=round(there * answer.confidence, 4),
            alternatives=[
                replace(other, confidence=round(there * other.confidence, 4))
                for other in answer.alternatives
            ],
            note=f"What the question is about may be absent ({test.confidence:.0%}): {denial}",
        )
    return answer.withheld(f"The question is about something that is not in the picture. {denial}")
