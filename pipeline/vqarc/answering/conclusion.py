"""From a reading to an answer, and the rules for when there is none."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from vqarc.answering.answer import Alternative, Answer, Evidence
from vqarc.answering.evidence import cite, is_on_subject
from vqarc.answering.stated import if_stated
from vqarc.captioning.phrases import COLORS
from vqarc.records.question import Asked
from vqarc.records.sentence import YOURS, Sentence
from vqarc.text.subjects import subject_of
from vqarc.text.words import content_stems

if TYPE_CHECKING:
    from vqarc.readers.reader import Reading

_LEAST_CONFIDENCE = 0.1
_YES_OR_NO = {"yes", "no"}
_UNSUPPORTED = "Nothing in the picture's paragraph or the facts supports an answer."


def _ranked(reading: Reading) -> list[Alternative]:
    return [Alternative(text, round(chance, 4)) for text, chance in reading.answers.items()]


def if_supported(asked: Asked, context: Sequence[Sentence], reading: Reading) -> Answer:
    """For a reader whose confidence is not calibrated: an answer needs a sentence behind it."""
    ranked = _ranked(reading)
    best = ranked[0] if ranked else Alternative("", 0.0)
    evidence = cite(asked, best.answer, context, reading.attention)
    if evidence and best.confidence >= _LEAST_CONFIDENCE:
        return Answer(best.answer, best.confidence, ranked[1:], evidence)
    if asked.choices:
        chance = round(1 / len(asked.choices), 4)
        others = [Alternative(other.answer, chance) for other in ranked[1:]]
        return Answer(best.answer, chance, others, [], _UNSUPPORTED)
    return Answer(None, 0.0, ranked, [], _UNSUPPORTED)


def if_likely(asked: Asked, context: Sequence[Sentence], reading: Reading) -> Answer:
    """For the candidate reader, whose confidence says how often such an answer is right."""
    return if_stated(asked, context, _likeliest(asked, context, reading))


def _likeliest(asked: Asked, context: Sequence[Sentence], reading: Reading) -> Answer:
    best, *others = ranked = _ranked(reading)
    if best.confidence < _LEAST_CONFIDENCE and not asked.choices:
        return Answer(None, 0.0, ranked, [], "No answer is likely enough.")
    evidence, note = cite(asked, best.answer, context, reading.attention), None
    if not evidence:
        note = "This is a guess: no sentence supports it."
    elif [sentence.witnesses for sentence in evidence] == [["captioner"]]:
        note = "There is only the captioner's word for this."
    elif _is_borrowed_color(asked, best.answer, evidence):
        note = "This is a guess: the sentence with that colour names another thing."
    once = [
        own for at, own in enumerate(evidence) if own.text not in [e.text for e in evidence[:at]]
    ]
    return Answer(best.answer, best.confidence, _rivals(best, others), once, note)


def _is_borrowed_color(asked: Asked, answer: str, evidence: Sequence[Evidence]) -> bool:
    if answer not in COLORS or not subject_of(asked.question).name:
        return False
    return not any(is_on_subject(asked, sentence.text) for sentence in evidence)


def _rivals(best: Alternative, others: list[Alternative]) -> list[Alternative]:
    """Each confidence is calibrated alone, so the others are scaled to what the best leaves."""
    if best.answer in _YES_OR_NO and _YES_OR_NO & {other.answer for other in others}:
        others = [
            other for other in others if other.answer in _YES_OR_NO or other.confidence > 0.01
        ]
    scale = min((1 - best.confidence) / (sum(other.confidence for other in others) or 1), 1)
    return [Alternative(other.answer, round(scale * other.confidence, 4)) for other in others]


def unless_guessed(asked: Asked, answer: Answer) -> Answer:
    """Choices must be answered, and a paragraph's silence does say what is there."""
    is_guess = answer.answer and not answer.evidence
    if is_guess and not asked.choices and not subject_of(asked.question).is_all:
        return answer.withheld(_UNSUPPORTED)
    return answer


def without_evidence(asked: Asked, context: Sequence[Sentence], reading: Reading) -> Answer:
    """For a reader that looks at the picture itself, and so has no sentence to show."""
    best, *others = _ranked(reading)
    return Answer(best.answer, best.confidence, others, [])


def rests_on_a_fact(asked: Asked, context: Sequence[Sentence], answer: Answer) -> bool:
    """A fact counts if it is about something in the picture, or plainly fits the question."""
    if not any(own.kind == "fact" or own.fact_id == YOURS for own in answer.evidence[:1]):
        return False
    seen = content_stems(" ".join(s.text for s in context if s.kind != "fact" and not s.votes))
    stems = content_stems(answer.evidence[0].text)
    return bool(stems & seen) or len(stems & content_stems(asked.question)) > 1
