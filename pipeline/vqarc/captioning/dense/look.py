"""What the captioner and the matcher can be asked about one picture."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import ndimage
from scipy.special import log_softmax, softmax

from vqarc.captioning.captioner import Captioner, Prompt, Reply
from vqarc.captioning.claims import Claim
from vqarc.captioning.dense import lexicon
from vqarc.captioning.matcher import GRID, Matcher, unit
from vqarc.io.images import Crop, Picture
from vqarc.records.boxes import with_margin
from vqarc.records.sentence import Box

SHARPNESS = 100  # about SigLIP's own scale from fits to logits
_FLOOR = -10.0  # of a log probability; how far below hardly matters


@dataclass
class Models:
    captioner: Captioner
    matcher: Matcher


class Look:
    """Fits are log probabilities among all names: the lexicon's, and the further ones given."""

    def __init__(self, picture: Picture, models: Models, further: Iterable[str] = ()) -> None:
        self.picture, self.size, self._models = picture, picture.size, models
        self.claims: list[Claim] = []
        (self.scan,) = models.matcher.scan([picture])
        self.names, self.vectors = lexicon.extended(models.matcher, "names", further)
        self.numbers = {name: number for number, name in enumerate(self.names)}
        self.cells = self.fits(self.scan.cells)  # (GRID, GRID, names)
        self.peaks, self.winners = self.cells.max((0, 1)), self.cells.argmax(2)

    def weigh(self, claim: Claim) -> float:
        """The chance of a claim that is no sentence. It is kept, so that its rule can be fitted."""
        self.claims.append(claim.untold())
        return claim.chance

    def fits(self, vectors: np.ndarray) -> np.ndarray:
        return log_softmax(SHARPNESS * vectors @ self.vectors.T, axis=-1).clip(_FLOOR)

    def choose(
        self, group: str, vector: np.ndarray, further: Iterable[str] = ()
    ) -> dict[str, float]:
        """The log probability of each of a group's words, likeliest first."""
        words, vectors = lexicon.extended(self._models.matcher, group, further)
        logs = log_softmax(SHARPNESS * vectors @ vector).clip(_FLOOR)
        return {words[at]: float(logs[at]) for at in (-logs).argsort()}

    def text_fits(self, texts: Sequence[str], region: np.ndarray) -> list[float]:
        """How much better each text fits a region than any one name does."""
        fits = self._models.matcher.texts(texts) @ region - (self.vectors @ region).max()
        return (SHARPNESS * fits).tolist()

    def crop(self, box: Box) -> Picture:
        return Crop(self.picture, with_margin(box, self.size))

    def regions(self, boxes: Sequence[Box]) -> np.ndarray:
        """The second look: each box's own vector, from a crop."""
        return self._models.matcher.regions(list(map(self.crop, boxes)))

    def cells_of(self, box: Box) -> tuple[slice, slice]:
        x0, y0, x1, y1 = (np.array(box) * GRID / np.tile(self.size, 2)).clip(0, GRID - 1e-3)
        return slice(int(y0), int(y1) + 1), slice(int(x0), int(x1) + 1)

    def own_cells(self, name: str, box: Box) -> np.ndarray:
        """The mean of a box's cells, as far as each shows the thing and not what is behind it."""
        where = self.cells_of(box)
        weights = np.exp(self.cells[where][..., self.numbers[name]])
        return unit(np.tensordot(weights, self.scan.cells[where], 2))

    def locate(self, name: str) -> Box:
        """The box of the largest blob of cells that favour the name over the others in sight."""
        in_sight = self.peaks > -3
        in_sight[self.numbers[name]] = True
        logits = self.scan.cells @ self.vectors[in_sight].T * SHARPNESS / 2
        heat = softmax(logits, axis=2)[..., in_sight[: self.numbers[name]].sum()]
        blobs, count = ndimage.label(
            heat >= (0.15 if lexicon.is_among(name, "backdrops") else 0.3) * heat.max(),
            np.ones((3, 3)),
        )
        largest = ndimage.sum_labels(heat, blobs, range(1, count + 1)).argmax()
        rows, columns = ndimage.find_objects(blobs)[largest]
        corners = np.array([columns.start, rows.start, columns.stop, rows.stop])
        x0, y0, x1, y1 = (corners * np.tile(self.size, 2) / GRID).round().tolist()
        return x0, y0, x1, y1

    def ask(self, prompts: Sequence[Prompt], region: Picture | None = None) -> list[list[Reply]]:
        return self._models.captioner.reply_many([(region or self.picture, prompts)])[0]

    def odds_of_yes(self, questions: Sequence[str]) -> list[float]:
        """The captioner's log odds. The instruction comes first, so that all share its tokens."""
        prompts = [Prompt(f"Answer yes or no. {q}", max_tokens=1, branches=3) for q in questions]
        return list(map(_odds_of_yes, self.ask(prompts)))


def _odds_of_yes(replies: list[Reply]) -> float:
    """A word that is not among the replies has at most the probability that they leave over."""
    left = 1 - sum(reply.probability for reply in replies)
    yes, no = (
        sum(r.probability for r in replies if r.text.lower().split(",")[0] == word) or max(left, 0)
        for word in ("yes", "no")
    )
    return math.log((yes + 1e-3) / (no + 1e-3))
