"""How many there are of a kind, from the chance of each merged detection."""

import math
from collections.abc import Sequence
from functools import reduce

import numpy as np

from vqarc.captioning.claims import Claim, log_odds
from vqarc.captioning.phrases import counted

_SURE_OF_NUMBER, _SURE_OF_BOUND = 0.65, 0.9


def spread_of(chances: Sequence[float]) -> np.ndarray:
    """The chance of each number, from that of each detection."""
    return reduce(np.convolve, ([1 - chance, chance] for chance in chances), np.ones(1))


def count_claims(name: str, chances: Sequence[float], given: float) -> list[Claim]:
    """The likeliest number or, where that is doubtful, how many there are at least."""
    spread = spread_of(chances)
    if (count := int(spread.argmax())) < 2:
        return []
    evidence = {"detections": math.log(spread[count]), "count": math.log(count)}
    exact = Claim(f"There are {counted(name, count)}.", "object", None, "count", evidence, given)
    if exact.chance >= _SURE_OF_NUMBER:
        return [exact]
    claims, tails = [exact.untold()], spread[::-1].cumsum()[::-1].clip(0, 1)
    if (least := int((tails >= _SURE_OF_BOUND).sum()) - 1) > 1:
        text = f"There are at least {counted(name, least)}."
        evidence = {"detections": log_odds(tails[least]), "count": math.log(least)}
        claims.append(Claim(text, "object", None, "at least", evidence, given))
    return claims
