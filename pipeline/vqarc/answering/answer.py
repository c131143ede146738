"""An answer with its evidence, and the rule for when there is none."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any

from vqarc.records.sentence import Box, Sentence
from vqarc.text.answers import mentions
from vqarc.text.questions import asks_for_presence
from vqarc.text.synonyms import stems_with_synonyms
from vqarc.text.words import base_form, content_stems

if TYPE_CHECKING:
    from vqarc.readers.reader import Reading

_LEAST_CONFIDENCE = 0.1
_MOST_EVIDENCE = 3
_LEAST_SHARE_OF_TOP_WEIGHT = 0.2


@dataclass(frozen=True)
class Evidence:
    text: str
    kind: str
    box: Box | None
    fact_id: str | None
    weight: float


@dataclass(frozen=True)
class Alternative:
    answer: str
    confidence: float


@dataclass(frozen=True)
class Answer:
    """Where nothing supports an answer, `evidence` is empty and `answer` is None.

    A question with choices always gets one of them, but then with the confidence of chance.
    """

    answer: str | None
    confidence: float
    alternatives: list[Alternative]
    evidence: list[Evidence]

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def conclude(
    question: str, choices: Sequence[str], context: Sequence[Sentence], reading: Reading
) -> Answer:
    ranked = [Alternative(text, round(chance, 4)) for text, chance in reading.answers.items()]
    best = ranked[0] if ranked else Alternative("", 0.0)
    weighed = sorted(zip(reading.attention, context, strict=False), key=lambda pair: -pair[0])
    supporting = [
        pair
        for pair in weighed
        if pair[0] > 0 and _supports(pair[1], question, best.answer, choices)
    ]
    if not supporting and base_form(best.answer) == "no" and asks_for_presence(question):
        supporting = [pair for pair in weighed if pair[1].kind == "caption"][:1]  # what is there
    if supporting and best.confidence >= _LEAST_CONFIDENCE:
        least = supporting[0][0] * _LEAST_SHARE_OF_TOP_WEIGHT
        shown = [pair for pair in supporting[:_MOST_EVIDENCE] if pair[0] >= least]
        if not any(sentence.box for _, sentence in shown):
            shown += _where_seen(shown[0][1], best.answer, weighed)
        evidence = [Evidence(s.text, s.kind, s.box, s.fact_id, round(w, 4)) for w, s in shown]
        return Answer(best.answer, best.confidence, ranked[1:], evidence)
    if choices:
        chance = round(1 / len(choices), 4)
        return Answer(best.answer, chance, [Alternative(a.answer, chance) for a in ranked[1:]], [])
    return Answer(None, 0.0, ranked, [])


def without_evidence(reading: Reading) -> Answer:
    """The answer of a reader that looks at the picture itself, and so has no sentence to show."""
    best, *others = (Alternative(text, round(p, 4)) for text, p in reading.answers.items())
    return Answer(best.answer, best.confidence, others, [])


def _where_seen(
    top: Sentence, answer: str, weighed: list[tuple[float, Sentence]]
) -> list[tuple[float, Sentence]]:
    """The detected object that is the answer, or that the top fact is about, to show its box."""
    wanted = content_stems(top.text if top.kind == "fact" else answer)
    objects = [pair for pair in weighed if pair[1].kind == "object" and pair[1].box]
    return [pair for pair in objects if wanted & content_stems(pair[1].text)][:1]


def _supports(sentence: Sentence, question: str, answer: str, choices: Sequence[str]) -> bool:
    if mentions(sentence.text, answer):
        return True
    # These answers are seldom spelt out: a sentence about the subject is the best there is.
    if base_form(answer) in ("yes", "no", "1"):
        return bool(content_stems(sentence.text) & stems_with_synonyms(question))
    items = len(choices) > 0 or "," in answer
    return items and bool(content_stems(sentence.text) & content_stems(answer))
