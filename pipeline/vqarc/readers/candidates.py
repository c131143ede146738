"""The candidate reader: known answers, choices, read text and witnesses' answers compete."""

import re
from collections.abc import Sequence
from functools import cached_property
from itertools import chain, compress

import numpy as np
import torch
from scipy.special import expit
from torch import nn
from torch.nn import functional

from vqarc.config.readers import CandidateParams
from vqarc.context.collate import Queries, among
from vqarc.context.examples import Example
from vqarc.context.mentions import MentionFinder
from vqarc.context.padding import Contexts
from vqarc.context.subject_clues import subject_clues
from vqarc.models.candidates import MOST_ANSWERS, CandidateModel
from vqarc.models.qanet import MASKED
from vqarc.readers.base import QANetReader, new_qanet
from vqarc.readers.reader import Reading, Setup
from vqarc.records.batch import QUESTION_KINDS, SUBJECT_CLUES, CandidateBatch
from vqarc.records.question import Targets
from vqarc.records.sentence import WITNESSES
from vqarc.text.answers import key_among, plainly
from vqarc.text.subjects import class_of, subject_of
from vqarc.text.words import lower_words


class CandidateReader(QANetReader[CandidateParams, CandidateBatch]):
    def __init__(self, setup: Setup[CandidateParams]) -> None:
        self._known = list(setup.answers[:MOST_ANSWERS])
        super().__init__(setup, CandidateModel(new_qanet(setup), _vectors_of(self._known, setup)))
        self._columns = {plainly(answer): at for at, answer in enumerate(self._known)}

    def tuned_weights(self) -> list[nn.Parameter]:
        return list(self.model.prior.parameters())

    @cached_property
    def _finder(self) -> MentionFinder:
        return MentionFinder(self._known)

    def _own(self, example: Example) -> list[str]:
        if choices := example.choice_texts:
            return choices
        read = [found for text in example.texts for found in re.findall(r'reads "(.+)"', text)]
        return [text for text in dict.fromkeys(read) if plainly(text) not in self._columns]

    def collate(self, contexts: Contexts, targets: Sequence[Targets] = ()) -> CandidateBatch:
        examples, corpus, known = contexts.examples, contexts.corpus, len(self._known)
        own, voted = list(map(self._own, examples)), [example.voted_texts for example in examples]
        count, width, most = len(own), max(1, *map(len, own)), max(1, *map(len, voted))
        arrays = {
            "kinds": np.zeros(count, int),
            "allowed": np.zeros((count, known + width), bool),
            "own_answers": np.full((count, width), -1),
            "hints": np.full(count, -1),
            "clues": np.zeros((count, len(SUBJECT_CLUES)), np.float32),
            "voted": np.full((count, most), -1),
            "votes": np.full((count, most, len(WITNESSES)), np.nan, np.float32),
            "credits": np.zeros((count, known + width + most), np.float32),
        }
        for row, example in enumerate(examples):
            views = {name: array[row : row + 1] for name, array in arrays.items()}
            self._fill(views, example, own[row], voted[row], targets[row] if targets else {})

        mentions = self._finder.find(contexts)[[0, 1, 3]]
        places = np.array(
            [(row, at) for row in range(count) for at in range(len(own[row]))], int
        ).reshape(-1, 2)
        phrases = [text for texts in own for text in texts]
        rows, positions, _, found = MentionFinder(phrases, places[:, 0].tolist()).find(contexts)
        mentions = np.hstack([mentions, [rows, positions, known + places[found, 1]]]).T

        places = places[corpus.choices.lengths[contexts.rows][places[:, 0]] > 0]
        choices, in_choice = None, np.zeros((0, 0), bool)
        if len(places):
            numbers = corpus.choices.values[corpus.choices.places(contexts.rows)]
            choices = Queries(corpus, numbers, places[:, 0])
            in_choice = among(contexts.words[places[:, 0]], choices.words, corpus.stems)
        arrays |= {"mentions": mentions, "choice_places": places, "in_choice": in_choice}
        inputs = self.inputs(contexts, choices)
        inputs.update((name, torch.from_numpy(array)) for name, array in arrays.items())
        return CandidateBatch(**inputs)

    def _fill(
        self,
        row: dict[str, np.ndarray],
        example: Example,
        own: list[str],
        voted: list[str],
        targets: Targets,
    ) -> None:
        """Write one example into its row of each array."""
        known, question = len(self._known), example.question_text
        has_choices = bool(example.choice_texts)
        spelling = str if has_choices else plainly
        own_columns = {spelling(text): known + at for at, text in enumerate(own)}

        def column(answer: str) -> int:
            fallback = -1 if has_choices else self._columns.get(plainly(answer), -1)
            return own_columns.get(spelling(answer), fallback)

        subject = subject_of(question)
        # A fact that names a thing does not put it in the picture.
        kept = [not (subject.is_all and kind == "fact") for kind in example.kinds]
        texts, scores = list(compress(example.texts, kept)), list(compress(example.scores, kept))
        hint, clues = subject_clues(question, subject, texts, scores)
        row["kinds"][0] = QUESTION_KINDS.index("choices" if has_choices else _kind(question))
        row["allowed"][0, known * has_choices : known + len(own)] = True
        row["own_answers"][0, : len(own)] = [self._columns.get(plainly(text), -1) for text in own]
        row["hints"][0], row["clues"][0, : len(clues)] = column(hint) if hint else -1, clues
        row["voted"][0, : len(voted)] = list(map(column, voted))
        row["votes"][0, : len(voted)].flat = example.corpus.votes[example.row]
        first_voted, spelt = row["allowed"].shape[1], list(map(spelling, voted))
        for answer, share in targets.items():
            same = [first_voted + at for at, text in enumerate(spelt) if text == spelling(answer)]
            places = [place for place in (column(answer), *same) if place >= 0]
            row["credits"][0, places] += share / max(targets.values())
        row["credits"].clip(max=1, out=row["credits"])

    def decode(self, contexts: Contexts, batch: CandidateBatch, count: int) -> list[Reading]:
        logs, worth = self.model(batch)
        read, weighed = self.model.rank(batch, logs)
        rankings = [[tensor.tolist() for tensor in ranking] for ranking in (read, weighed)]
        width, answers = batch.own_answers.shape[1], []
        for row, example in enumerate(contexts.examples):
            own, voted = self._own(example), example.voted_texts
            texts = [*self._known, *own, *[""] * (width - len(own)), *voted]  # by place
            key = key_among(example.choice_texts, self.setup.answer_key)
            candidates = zip(*(values[row] for values in rankings[bool(voted)]), strict=True)
            ranked: dict[str, tuple[str, float]] = {}
            for place, logit, confidence in sorted(candidates, key=lambda own: -own[1]):
                if logit > MASKED / 2:
                    ranked.setdefault(key(texts[place]), (texts[place], float(expit(confidence))))
            answers.append(dict(list(ranked.values())[:count]))
        shares = worth / worth.sum(1, keepdim=True).clamp(min=1e-6)
        readings = zip(
            answers, contexts.by_sentence(shares.cpu().numpy()), contexts.examples, strict=True
        )
        return [  # the voted sentences come last, and an answer rests on its own
            Reading(own, [*weights, *(float([text] == [*own][:1]) for text in example.voted_texts)])
            for own, weights, example in readings
        ]


def _vectors_of(answers: Sequence[str], setup: Setup[CandidateParams]) -> torch.Tensor:
    rows = [[*chain(*setup.rows(lower_words(answer)))] for answer in answers]
    sums = np.array([setup.vectors[own].sum(0) for own in rows], np.float32)
    return functional.normalize(torch.from_numpy(sums).view(len(rows), setup.vectors.shape[1]))


def _kind(question: str) -> str:
    subject = subject_of(question)
    if subject.kind == "presence" and not subject.is_all:
        return "yes or no"
    if subject.kind == "count" and subject.is_all and class_of(subject.name):
        return "count of a class"  # the detector's count is then the very answer
    return "color" if subject.kind == "other" and re.search("colou?r", question) else subject.kind
