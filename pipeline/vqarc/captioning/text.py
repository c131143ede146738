"""The `text` source: what is written in the picture."""

import math
from typing import Any

from vqarc.captioning import ocr
from vqarc.captioning.claims import Claim, log_odds
from vqarc.captioning.phrases import place_of
from vqarc.config.params import DescribeParams
from vqarc.io.images import Picture
from vqarc.records.boxes import around
from vqarc.records.sentence import Sentence

_MOST_WORDS = 12  # lines are joined up to this length
_WORDS_OF_PROSE, _CLEAR_PROSE = 4, 0.97


class Text:
    def __init__(self, params: DescribeParams) -> None:
        self.provenance: dict[str, Any] = {"ocr": ocr.provenance()}

    def describe(self, picture: Picture) -> list[Sentence]:
        return [claim.sentence() for claim in text_claims(picture) if claim.is_likely]


def text_claims(picture: Picture) -> list[Claim]:
    """One for each sign, label or few lines of a page."""
    blocks: list[list[ocr.Line]] = []
    for line in ocr.read_lines(picture):
        if sum(map(str.isalnum, line.text)) > 1:  # any edge or ring can pass for one character
            if block := next((block for block in blocks if _goes_on(block, line)), None):
                block.append(line)
            else:
                blocks.append([line])
    claims = []
    for block in blocks:
        text, box = (
            " ".join(line.text.strip() for line in block),
            around(line.box for line in block),
        )
        lowest = min(line.box[3] - line.box[1] for line in block)
        evidence = {
            "read": log_odds(min(line.score for line in block)),
            "height": math.log(min(max(lowest, 4), 40)),
        }
        told = f'The text {place_of(box, picture.size)} reads "{text}".'
        claims.append(Claim(told, "text", box, "prose" if _is_prose(block) else "text", evidence))
    return claims


def _is_prose(block: list[ocr.Line]) -> bool:
    """Spaces lower a line's score, so a sentence would be doubted by the rule for signs."""
    longest = max(len(line.text.split()) for line in block)
    return longest >= _WORDS_OF_PROSE and min(line.score for line in block) >= _CLEAR_PROSE


def _goes_on(block: list[ocr.Line], line: ocr.Line) -> bool:
    """Whether the line stands right below the block, as large and as clear."""
    (x0, y0, x1, y1), (left, top, right, bottom) = block[-1].box, line.box
    lower, higher = sorted((y1 - y0, bottom - top))
    return (
        sum(len(own.text.split()) for own in (*block, line)) <= _MOST_WORDS
        and min(x1, right) - max(x0, left) > min(x1 - x0, right - left) / 2
        and -0.6 * lower < top - y1 < 0.4 * lower
        and higher < 1.6 * lower
        and abs(line.score - block[-1].score) < 0.05
    )
