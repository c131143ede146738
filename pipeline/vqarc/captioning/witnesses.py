"""Focus by several witnesses: each gives its probability for each candidate answer."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import batched
from typing import Any

import numpy as np
from inflection import singularize
from scipy.special import logsumexp, softmax

from vqarc.captioning.captioner import LETTERED, SHORT, Prompt, Reply, load_captioner
from vqarc.captioning.dense import lexicon
from vqarc.captioning.dense.counts import spread_of
from vqarc.captioning.dense.look import SHARPNESS, Look, Models
from vqarc.captioning.dense.medium import blank
from vqarc.captioning.detector import Detection, Detector
from vqarc.captioning.matcher import matcher_of
from vqarc.captioning.phrases import is_plural, sentence_of
from vqarc.captioning.statements import statement
from vqarc.config.params import DETECTOR, FocusParams
from vqarc.io.focus import Focus, with_choices
from vqarc.io.images import Picture
from vqarc.records.boxes import area, around
from vqarc.records.question import Asked
from vqarc.records.sentence import Box, Sentence
from vqarc.text.answers import plainly
from vqarc.text.choices import choice_in_reply, lettered
from vqarc.text.subjects import Subject, class_of, subject_of

_BRIEF = "{}\nGive a very brief answer."
_LISTED = "{}\nPick the correct option to answer the question.\nOptions: {}."
_MOST_LISTED, _MOST_CHOICE_WORDS, _MOST_CANDIDATES = 26, 12, 8
_QUESTIONS_AT_ONCE = 8  # attention over one tree grows with the square of its size
_LEAST_DETECTION, _SEEN = 0.1, 0.7
_LEAST_FIT = -1.0  # of the patches, for a thing that the detector lacks to count as seen
_STANDS_OUT = 2  # "the plane" is one that is this much larger than any other
_LARGEST_REGION = 0.3  # of the picture; a larger thing is plain enough in the whole

type Chances = dict[str, float]  # by answer


class Witnesses:
    pictures_at_once = 1

    def __init__(self, params: FocusParams) -> None:
        captioner = load_captioner(params.captioner, params.captioner_url, params.precision)
        self._models = Models(captioner, matcher_of(params.precision))
        self._detector = Detector(DETECTOR, params.precision)
        self.provenance: dict[str, Any] = {
            "captioner": captioner.provenance,
            "witnesses": [self._models.matcher.provenance, self._detector.provenance],
        }

    def focus_on(
        self, requests: Sequence[tuple[Picture, Sequence[Asked]]]
    ) -> list[dict[str, Focus]]:
        return [
            dict(zip(map(with_choices, questions), self._hear(picture, questions), strict=True))
            for picture, questions in requests
        ]

    def _hear(self, picture: Picture, questions: Sequence[Asked]) -> list[Focus]:
        if blank(picture):
            return [Focus([], None, picture.sha256) for _ in questions]
        subjects = [subject_of(asked.question) for asked in questions]
        look = Look(picture, self._models, filter(None, (subject.name for subject in subjects)))
        (detections,) = self._detector.detect([picture], _LEAST_DETECTION)
        groups = batched(questions, _QUESTIONS_AT_ONCE, strict=False)
        replies = [votes for group in groups for votes in _ask(look, group)]
        return [
            self._focus(look, detections, *own)
            for own in zip(questions, subjects, replies, strict=True)
        ]

    def _focus(
        self,
        look: Look,
        detections: Sequence[Detection],
        asked: Asked,
        subject: Subject,
        votes: dict[str, Chances],
    ) -> Focus:
        label = class_of(subject.name)
        own = [detection for detection in detections if detection.label == label]
        box = locate(look, subject, own)
        is_small = box is not None and area(box) < _LARGEST_REGION * math.prod(look.size)
        if box and is_small and subject.kind in ("yes or no", "other") and not asked.choices:
            (replies,) = look.ask([_open(SHORT, asked)], look.crop(box))
            votes["region"] = _chances(replies)
        candidates = _candidates(asked, subject, votes)
        if subject.kind == "presence" and subject.is_all:
            votes |= _presence(look, subject.name, own, label)
        elif subject.kind == "count" and label:
            spread = spread_of([detection.score**2 for detection in own])
            votes["detector"] = {str(count): chance for count, chance in enumerate([*spread, 0, 0])}
            candidates = _candidates(asked, subject, votes)
        elif subject.kind == "other" and candidates:
            votes |= self._sightings(look, detections, candidates)
        sentences = [
            Sentence(
                statement(asked.question, plainly(answer))
                or f"{asked.question} {sentence_of(answer)}",
                "focus",
                round(votes["captioner"].get(answer, 0), 4),
                None if (subject.kind, plainly(answer)) == ("presence", "no") else box,
                answer=answer,
                votes={
                    w: round(float(own[answer]), 5) for w, own in votes.items() if answer in own
                },
            )
            for answer in candidates
            if any(answer in own for own in votes.values())  # or it would be read as something seen
        ]
        direct = max(votes["captioner"], key=votes["captioner"].__getitem__, default="")
        return Focus(sentences, direct, look.picture.sha256)

    def _sightings(
        self, look: Look, detections: Sequence[Detection], candidates: list[str]
    ) -> dict[str, Chances]:
        """How well each candidate fits the picture, and whether the detector saw it."""
        vectors = lexicon.embed(self._models.matcher, "names", [c.lower() for c in candidates])
        views = SHARPNESS * (look.scan.views @ vectors.T).max(0)
        cells = SHARPNESS * look.scan.cells @ vectors.T
        others = logsumexp(SHARPNESS * look.scan.cells @ look.vectors.T, axis=2, keepdims=True)
        peaks = np.exp(cells - np.logaddexp(cells, others)).max((0, 1))
        surest = {detection.label: detection.score for detection in reversed(detections)}
        labels = {answer: label for answer in candidates if (label := class_of(answer))}
        return {
            "matcher": dict(zip(candidates, softmax(views / 2), strict=True)),
            "patches": dict(zip(candidates, peaks, strict=True)),
            "detector": {answer: surest.get(label, 0) for answer, label in labels.items()},
        }


def _open(template: str, asked: Asked) -> Prompt:
    return Prompt(template.format(asked.question), "", 8, r"\n", 6, 0.02)


def _prompts(asked: Asked) -> dict[str, Prompt]:
    """By witness."""
    if not asked.choices:
        return {"captioner": _open(SHORT, asked), "rephrased": _open(_BRIEF, asked)}
    choices = [" ".join(choice.split()[:_MOST_CHOICE_WORDS]) for choice in asked.choices]
    options = tuple(choice[0].upper() + choice[1:] for choice in choices)
    prompts = {"unprompted": Prompt(SHORT.format(asked.question), "", 8, options=options)}
    if len(choices) <= _MOST_LISTED:
        letters, listed = lettered(choices), ", ".join(choices)
        # The opening is the reply's usual one, so that the first token is the letter.
        prompts["captioner"] = Prompt(
            LETTERED.format(asked.question, letters), "Answer:", 1, branches=8
        )
        prompts["rephrased"] = Prompt(
            _LISTED.format(asked.question, listed), "", 8, options=options
        )
    return prompts


def _ask(look: Look, questions: Sequence[Asked]) -> list[dict[str, Chances]]:
    """For each question, by witness."""
    prompts = list(map(_prompts, questions))
    answered = iter(look.ask([prompt for own in prompts for prompt in own.values()]))
    found: list[dict[str, Chances]] = []
    for asked, own in zip(questions, prompts, strict=True):
        found.append({"captioner": {}})
        for (witness, prompt), replies in zip(own.items(), answered, strict=False):
            if prompt.options and replies:
                shares = softmax([reply.log_probability for reply in replies])
                found[-1][witness] = dict(zip(asked.choices, shares, strict=True))
            else:
                found[-1][witness] = _chances(replies, asked.choices)
    return found


def _chances(replies: Iterable[Reply], choices: Sequence[str] = ()) -> Chances:
    chances: Chances = defaultdict(float)
    for reply in replies:
        answer = choice_in_reply(reply.text, choices) if choices else plainly(reply.text)
        if answer and (choices or reply.finished) and any(map(str.isalnum, reply.text)):
            chances[answer] += math.exp(reply.log_probability)
    return {answer: min(chance, 1) for answer, chance in chances.items()}  # despite rounding


def _candidates(asked: Asked, subject: Subject, votes: dict[str, Chances]) -> list[str]:
    """Those with the most votes."""
    is_closed = subject.kind in ("presence", "yes or no")
    totals = dict.fromkeys(asked.choices or (["yes", "no"] if is_closed else []), 1.0)
    for chances in votes.values():
        for answer, chance in chances.items():
            if answer in totals or (not asked.choices and chance >= 0.01):
                totals[answer] = totals.get(answer, 0) + chance
    return sorted(totals, key=lambda answer: -totals[answer])[:_MOST_CANDIDATES]


def locate(look: Look, subject: Subject, detections: Sequence[Detection]) -> Box | None:
    if seen := [detection.box for detection in detections if detection.score >= _SEEN]:
        # One is enough to show that there is any, and a box around several may show none.
        if subject.kind == "presence":
            return seen[0]
        largest, *others = sorted(seen, key=area, reverse=True)
        stands_out = all(area(largest) > _STANDS_OUT * area(other) for other in others)
        return largest if stands_out and not is_plural(subject.name) else around(seen)
    name = subject.name
    spellings = (
        own for whole in (name, singularize(name)) for own in (whole, whole.rpartition(" ")[2])
    )
    is_thing = any(lexicon.is_among(own, "names") for own in spellings)
    return look.locate(name) if is_thing and look.peaks[look.numbers[name]] >= _LEAST_FIT else None


def _presence(
    look: Look, name: str, detections: Sequence[Detection], label: str | None
) -> dict[str, Chances]:
    """The patches propose where the thing might be, and the matcher looks there again."""
    number = look.numbers[name]
    family = [
        at
        for other, at in look.numbers.items()
        if at == number or (label and label == class_of(other))
    ]
    (region,) = look.regions([detections[0].box if detections else look.locate(name)])
    chances = {
        "patches": np.exp(logsumexp(look.cells[..., family], axis=2).max()),
        "matcher": np.exp(logsumexp(look.fits(region)[family])),
    }
    if label:
        chances["detector"] = detections[0].score if detections else 0.0
    return {
        witness: {"yes": min(yes, 1), "no": max(1 - yes, 0)} for witness, yes in chances.items()
    }
