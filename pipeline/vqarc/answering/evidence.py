"""The sentences that an answer rests on."""

from collections.abc import Mapping, Sequence

from vqarc.answering.answer import Evidence
from vqarc.captioning.phrases import COLORS, some
from vqarc.records.question import Asked
from vqarc.records.sentence import WITNESSES, Sentence
from vqarc.text.answers import mentions, plainly
from vqarc.text.subjects import naming, subject_of
from vqarc.text.synonyms import stems_with_synonyms
from vqarc.text.words import content_stems

_MOST_SENTENCES = 3
_LEAST_SHARE_OF_TOP_WEIGHT = 0.2
_LIKELY = 0.5
_SAID_OF_ANYTHING = COLORS | {"on", "in", "left", "right", "middle", "top", "bottom", "front"}

type Weighed = list[tuple[float, Sentence]]


def cite(
    asked: Asked, answer: str, context: Sequence[Sentence], weights: Sequence[float]
) -> list[Evidence]:
    """The witnesses' reply, then the fitting sentences that the reader weighed most."""
    pairs = [pair for pair in zip(weights, context, strict=False) if not pair[1].votes]
    weighed = sorted((pair for pair in pairs if pair[0] > 0), key=lambda pair: -pair[0])
    fitting = [pair for pair in weighed if _supports(pair[1], asked, answer)]
    reply = _reply(answer, context)
    if reply and answer in _SAID_OF_ANYTHING:  # said of another thing, it shows nothing
        fitting = [pair for pair in fitting if is_on_subject(asked, pair[1].text)]
    least = fitting[0][0] * _LEAST_SHARE_OF_TOP_WEIGHT if fitting else 0
    shown = [pair for pair in fitting[:_MOST_SENTENCES] if pair[0] >= least]
    if shown and not any(sentence.box for _, sentence in shown):
        boxed = [pair for pair in fitting if pair[1].box]
        shown += (_where_seen(shown[0][1], answer, weighed) or boxed)[:1]
    read = [Evidence(s.text, s.kind, s.box, s.fact_id, round(w, 4)) for w, s in shown]
    return reply + read or _absence(asked, answer, context)


def is_on_subject(asked: Asked, text: str) -> bool:
    return bool(stems_with_synonyms(asked.question) & content_stems(text))


def _supports(sentence: Sentence, asked: Asked, answer: str) -> bool:
    subject, plain = subject_of(asked.question), plainly(answer)
    if subject.is_all and sentence.kind == "fact":
        return False
    if subject.kind in ("presence", "count") and subject.name and sentence.kind != "fact":
        if not naming(subject.name, [sentence.text])[0]:
            return sentence.kind == "focus" and mentions(sentence.text, answer)
        if plain in ("yes", "1"):
            return sentence.score is None or sentence.score >= _LIKELY
        return mentions(sentence.text, answer)
    if mentions(sentence.text, answer):
        return True
    if plain in ("yes", "no", "1"):  # seldom spelt out, so a sentence on the subject has to do
        return is_on_subject(asked, sentence.text)
    stems = content_stems(sentence.text)
    return bool(asked.choices or "," in answer) and bool(stems & content_stems(answer))


def _where_seen(top: Sentence, answer: str, weighed: Weighed) -> Weighed:
    """The detected object that is the answer, or that the top fact is about, to show its box."""
    wanted = content_stems(top.text if top.kind == "fact" else answer)
    objects = [pair for pair in weighed if pair[1].kind == "object" and pair[1].box]
    return [pair for pair in objects if wanted & content_stems(pair[1].text)]


def _reply(answer: str, context: Sequence[Sentence]) -> list[Evidence]:
    rivals = [sentence.votes for sentence in context if sentence.votes]
    return [
        Evidence(s.text, s.kind, s.box, None, round(max(s.votes.values()), 4), backers)
        for s in context
        if s.votes and s.answer == answer and (backers := _backers(s.votes, rivals))
    ]


def _backers(votes: Mapping[str, float], rivals: Sequence[Mapping[str, float]]) -> list[str]:
    """The captioner backs its likelier replies. The others must find it likely, given a choice."""
    backers = {}
    for witness, vote in votes.items():
        model, best = WITNESSES[witness], max(other.get(witness, 0) for other in rivals)
        if vote > best / 2 and (model == "captioner" or (vote >= _LIKELY and len(rivals) > 1)):
            backers[model] = True
    return list(backers)


def _absence(asked: Asked, answer: str, context: Sequence[Sentence]) -> list[Evidence]:
    subject = subject_of(asked.question)
    texts = [s.text for s in context if not s.votes and s.kind != "fact"]
    is_denial = (subject.kind, plainly(answer)) in (("presence", "no"), ("count", "0"))
    if not (is_denial and subject.name) or any(naming(subject.name, texts)):
        return []
    return [
        Evidence(f"Nothing that was read names {some(subject.name)}.", "absence", None, None, 1)
    ]
