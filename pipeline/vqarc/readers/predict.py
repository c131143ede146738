"""Running a reader over examples. The stages and `vqarc ask` both answer through here."""

import math
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from itertools import chain

import torch

from vqarc.core import hardware
from vqarc.core.console import track
from vqarc.core.errors import UserError
from vqarc.readers import HEADS
from vqarc.readers.batches import by_length
from vqarc.readers.encoder import compile_encoders
from vqarc.readers.examples import Example
from vqarc.readers.qanet import SIZES
from vqarc.readers.reader import Reader, Reading
from vqarc.readers.windows import merge
from vqarc.text.answers import key_among
from vqarc.text.choices import restrict

ANSWERS_KEPT = 5
_ANSWERS_TO_MATCH_CHOICES = 1000
_SORTED_AT_ONCE, _WINDOWED_AT_ONCE = 2048, 64  # examples; one may have hundreds of windows
_VALUES_IN_CPU_CACHE = 260_000  # in one layer's output
_WORDS_THAT_EARN_A_COMPILE = 200_000_000  # an estimate: about two minutes of eager work on a GPU


def mixed_precision() -> AbstractContextManager:
    """Half precision on a GPU; on a CPU, nothing changes."""
    if not torch.cuda.is_available():
        return torch.autocast("cpu", enabled=False)
    return torch.autocast(
        "cuda", torch.bfloat16 if hardware.has_native_bfloat16() else torch.float16
    )


def within_memory[Result](
    reader: Reader, batch: Sequence[Example], run: Callable[[list[Sequence[Example]]], Result]
) -> Result:
    """Call `run` on the batch cut into pieces, smaller ones each time the GPU's memory runs out."""
    size = _piece_size(reader, batch)
    while size:
        try:
            return run(_cut(batch, size))
        except torch.OutOfMemoryError:
            size //= 2
    raise UserError("one example does not fit in the GPU's memory: lower select.max_words")


def _cut(batch: Sequence[Example], size: int) -> list[Sequence[Example]]:
    return [batch[start : start + size] for start in range(0, len(batch), size)]


def _piece_size(reader: Reader, batch: Sequence[Example]) -> int:
    """A CPU is faster on pieces that fit in its cache."""
    if torch.cuda.is_available():
        return len(batch)
    values = sum(example.length for example in batch) * SIZES[reader.setup.params.size].width
    return math.ceil(len(batch) / max(round(values / _VALUES_IN_CPU_CACHE), 1))


def compile_if_it_pays(reader: Reader, examples: Sequence[Example], passes: int) -> None:
    words = passes * len(examples) * (examples[0].length if examples else 0)
    if torch.cuda.is_available() and words > _WORDS_THAT_EARN_A_COMPILE:
        compile_encoders(reader)


def predict(reader: Reader, examples: Sequence[Example]) -> list[Reading]:
    compile_if_it_pays(reader, examples, passes=1)
    reader.eval()
    count = _WINDOWED_AT_ONCE if reader.setup.params.window else _SORTED_AT_ONCE
    starts = range(0, len(examples), count)
    return [
        reading
        for start in (track(starts, "Reading") if len(starts) > 1 else starts)
        for reading in _read(reader, list(examples[start : start + count]))
    ]


def _read_batches(reader: Reader, batches: list[list[Example]]) -> list[Reading]:
    def read(pieces: list[Sequence[Example]]) -> list[Reading]:
        has_choices = any(example.choice_texts for piece in pieces for example in piece)
        count = _ANSWERS_TO_MATCH_CHOICES if has_choices else ANSWERS_KEPT
        with torch.inference_mode(), mixed_precision():
            return [reading for piece in pieces for reading in reader.read(piece, count)]

    pieces = [piece for batch in batches for piece in _cut(batch, _piece_size(reader, batch))]
    threads = torch.get_num_threads()
    # A user's reader may not be safe to call from several threads.
    may_share = reader.setup.params.head in HEADS and not torch.cuda.is_available()
    if not (may_share and 1 < threads <= len(pieces)):
        return [reading for batch in batches for reading in within_memory(reader, batch, read)]
    # These layers are too thin to share among cores, so each core takes pieces of its own.
    try:
        with ThreadPoolExecutor(threads, initializer=torch.set_num_threads, initargs=(1,)) as pool:
            return list(chain(*pool.map(read, ([piece] for piece in pieces))))
    finally:
        torch.set_num_threads(threads)


def _read(reader: Reader, examples: list[Example]) -> list[Reading]:
    size = reader.setup.params.window
    windows = [example.windows(size) if size else [example] for example in examples]
    batches = by_length(chain(*windows), 256 if torch.cuda.is_available() else 32)
    found = dict(zip(chain(*batches), _read_batches(reader, batches), strict=True))
    readings = [
        merge(
            [found[window] for window in own],
            key_among(own[0].choice_texts, reader.setup.answer_key),
        )
        for own in windows
    ]
    for example, reading in zip(examples, readings, strict=True):
        if example.choice_texts:
            reading.answers = restrict(reading.answers, example.choice_texts, example.question_text)
        else:
            reading.answers = dict(list(reading.answers.items())[:ANSWERS_KEPT])
    return readings
