"""The report's examples, packed for its script. Each sentence and picture is stored once."""

from collections.abc import Mapping, Sequence
from typing import Any

from vqarc.evaluation.outcomes import Outcome
from vqarc.io.files import hash_value
from vqarc.io.ingested import ImageFiles
from vqarc.views.render import thumbnails

_MOST_PICTURES, _MOST_CITED = 1500, 3


def pack_examples(runs: Sequence[Mapping[str, Any]], files: ImageFiles, most: int) -> dict:
    sentences: dict[tuple, int] = {}
    questions: list[list[Any]] = []
    for own in _sample(list(zip(*(run["outcomes"] for run in runs), strict=True)), most):
        asked, label = own[0].asked, own[0].label
        keys = ((s.text, s.box and tuple(map(round, s.box)), s.fact_id) for s in own[0].context)
        context = [sentences.setdefault(key, len(sentences)) for key in keys]
        facts = [asked.image, asked.question, asked.choices, label.answer, label.type]
        questions.append([*facts, context, list(map(_answer, own))])
    return {
        "readers": [run["name"] for run in runs],
        "questions": questions,
        "sentences": [
            [text, box, fact] if box or fact else [text] for text, box, fact in sentences
        ],
        "pictures": thumbnails({image: files[image] for image, *_ in questions}),
    }


def _sample(questions: list[tuple[Outcome, ...]], most: int) -> list[tuple[Outcome, ...]]:
    """All the questions about some of the pictures, in an arbitrary but repeatable order."""
    order = sorted({own[0].asked.image for own in questions}, key=hash_value)[:_MOST_PICTURES]
    rank = {image: at for at, image in enumerate(order)}
    kept = (own for own in questions if own[0].asked.image in rank)
    sample = sorted(kept, key=lambda own: rank[own[0].asked.image])[:most]
    return sorted(sample, key=lambda own: hash_value(own[0].asked.question_id))


def _answer(outcome: Outcome) -> list[Any]:
    """The answer, its percent, its verdict, and the places of the sentences that it rests on."""
    weights = outcome.attention
    heaviest = sorted(range(len(weights)), key=lambda at: -weights[at])[:_MOST_CITED]
    cited = [at for at in heaviest if weights[at] > weights[heaviest[0]] / 4]
    answer, chance = next(zip(outcome.answers, outcome.probabilities, strict=True), ("", 0))
    return [answer, round(100 * chance), outcome.verdict, cited]
