"""Running a reader over examples. The stages and `vqarc ask` both answer through here."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from typing import TypeVar

import torch

from vqarc.core import hardware
from vqarc.core.console import track
from vqarc.core.errors import UserError
from vqarc.readers.batches import by_length
from vqarc.readers.examples import Example
from vqarc.readers.reader import Reader, Reading
from vqarc.text.choices import restrict

ANSWERS_KEPT = 5
_ANSWERS_TO_MATCH_CHOICES = 1000
Result = TypeVar("Result")


def mixed_precision() -> AbstractContextManager:
    """Half precision on a GPU; on a CPU, nothing changes."""
    if not torch.cuda.is_available():
        return torch.autocast("cpu", enabled=False)
    return torch.autocast(
        "cuda", torch.bfloat16 if hardware.has_native_bfloat16() else torch.float16
    )


def within_memory(
    batch: Sequence[Example], run: Callable[[list[Sequence[Example]]], Result]
) -> Result:
    """Call `run` on the batch cut into pieces, smaller ones each time the GPU's memory runs out."""
    size = len(batch)
    while size:
        try:
            return run([batch[start : start + size] for start in range(0, len(batch), size)])
        except torch.OutOfMemoryError:
            size //= 2
    raise UserError("one example does not fit in the GPU's memory: lower select.max_words")


def predict(reader: Reader, examples: Sequence[Example]) -> list[Reading]:
    def read(pieces: list[Sequence[Example]]) -> list[Reading]:
        has_choices = any(example.choice_texts for piece in pieces for example in piece)
        count = _ANSWERS_TO_MATCH_CHOICES if has_choices else ANSWERS_KEPT
        return [reading for piece in pieces for reading in reader.read(piece, count)]

    reader.eval()
    readings: dict[Example, Reading] = {}
    batches = by_length(examples, 256 if torch.cuda.is_available() else 32)
    with torch.inference_mode(), mixed_precision():
        for batch in track(batches, "Reading") if len(batches) > 50 else batches:
            readings.update(zip(batch, within_memory(batch, read), strict=True))
    for example, reading in readings.items():
        if example.choice_texts:
            reading.answers = restrict(reading.answers, example.choice_texts, example.question_text)
        else:
            reading.answers = dict(list(reading.answers.items())[:ANSWERS_KEPT])
    return [readings[example] for example in examples]
