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
        vectors = self._matcher.regions([picture for picture, _ in requests])
        return [
            {with_choices(asked): self._focus(picture, vector, asked.choices) for asked in own}
            for (picture, own), vector in zip(requests, vectors, strict=True)
        ]

    def _focus(self, picture: Picture, vector: np.ndarray, choices: Sequence[str]) -> Focus:
        if not choices:
            return Focus([], None, picture.sha256)
        fits = self._matcher.texts(choices) @ vector
        chances = softmax(_SHARPNESS * fits)
        sentences = [
            hedged(choices[at].lower().rstrip(". "), float(chances[at]))
            for at in np.argsort(-chances)
            if chances[at] >= min(_LEAST_CHANCE, chances.max())
        ]
        return Focus(sentences, None, picture.sha256)
