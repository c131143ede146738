"""Focus by the matcher, which scores each of a question's choices against the picture."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.special import softmax

from vqarc.captioning.matcher import matcher_of
from vqarc.captioning.phrases import hedged
from vqarc.config.params import FocusParams
from vqarc.io.focus import Focus, with_choices
from vqarc.io.images import Picture
from vqarc.records.question import Asked

_SHARPNESS = 50  # from fits to logits; the likeliest on Visual7W's training questions
_LEAST_CHANCE = 0.12  # if all were told, a reader would find every choice in its context


class ChoiceFit:
    pictures_at_once = 1

    def __init__(self, params: FocusParams) -> None:
        self._matcher = matcher_of(params.precision)
        self.provenance: dict[str, Any] = {"matcher": self._matcher.provenance}

    def focus_on(
        self, requests: Sequence[tuple[Picture, Sequence[Asked]]]
    ) -> list[dict[str, Focus]]:
        return [self._focus_on_one(picture, questions) for picture, questions in requests]

    def _focus_on_one(self, picture: Picture, questions: Sequence[Asked]) -> dict[str, Focus]:
        found = {with_choices(asked): Focus([], None, picture.sha256) for asked in questions}
        if choosing := [asked for asked in questions if asked.choices]:
            (vector,) = self._matcher.regions([picture])
            found |= {with_choices(q): self._focus(picture, vector, q.choices) for q in choosing}
        return found

    def _focus(self, picture: Picture, vector: np.ndarray, choices: Sequence[str]) -> Focus:
        fits = self._matcher.texts(choices) @ vector
        chances = softmax(_SHARPNESS * fits)
        sentences = [
            hedged(choices[at].lower().rstrip(". "), float(chances[at]))
            for at in np.argsort(-chances)
            if chances[at] >= min(_LEAST_CHANCE, chances.max())
        ]
        return Focus(sentences, None, picture.sha256)
