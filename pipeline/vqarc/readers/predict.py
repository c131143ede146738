"""Running a reader over examples. The stages and `vqarc ask` both answer through here."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import chain

import torch

from vqarc.console import track
from vqarc.context.examples import Example, Examples
from vqarc.hardware.devices import mixed_precision, on_gpu, within_memory
from vqarc.readers.base import ModelReader
from vqarc.readers.batching import compile_if_it_pays, cut_to_size
from vqarc.readers.ensemble import members_of
from vqarc.readers.reader import Reader, Reading
from vqarc.readers.windows import merge
from vqarc.text.answers import key_among
from vqarc.text.choices import restrict

ANSWERS_KEPT = 5
_ANSWERS_TO_MATCH_CHOICES = 1000
_SORTED_AT_ONCE, _WINDOWED_AT_ONCE = 16_384, 256  # examples; one may have hundreds of windows
_THREADS_FOR_A_GPU = 2  # one prepares and decodes while the other waits


def predict(reader: Reader, examples: Examples) -> list[Reading]:
    compile_if_it_pays(reader, examples, passes=1)
    if reader.training:
        reader.eval()
    window = getattr(reader.setup.params, "window", None)
    count = _WINDOWED_AT_ONCE if window else _SORTED_AT_ONCE
    starts = range(0, len(examples), count)
    return [
        reading
        for start in (track(starts, "Reading") if len(starts) > 1 else starts)
        for reading in _read(reader, list(examples[start : start + count]), window)
    ]


def _read(reader: Reader, examples: list[Example], window: int | None) -> list[Reading]:
    windows = [example.windows(window) if window else [example] for example in examples]
    ordered = sorted(chain(*windows), key=lambda example: example.length)
    found = dict(zip(ordered, _read_batches(reader, cut_to_size(reader, ordered)), strict=True))
    readings = []
    for example, own in zip(examples, windows, strict=True):
        choices = example.choice_texts
        reading = merge([found[part] for part in own], key_among(choices, reader.setup.answer_key))
        if choices:
            reading.answers = restrict(reading.answers, choices, example.question_text)
        else:
            reading.answers = dict(list(reading.answers.items())[:ANSWERS_KEPT])
        readings.append(reading)
    return readings


def _read_batches(reader: Reader, batches: list[Sequence[Example]]) -> list[Reading]:
    def read(batch: Sequence[Example]) -> list[Reading]:
        # The span reader scores choices itself; others' answers are matched with them.
        matched = reader.setup.params.head != "span" and any(e.choice_texts for e in batch)
        with torch.inference_mode(), mixed_precision():
            return reader.read(batch, _ANSWERS_TO_MATCH_CHOICES if matched else ANSWERS_KEPT)

    # These layers are too thin to share among cores, so each core takes batches of its own.
    cores = torch.get_num_threads()
    threads = _THREADS_FOR_A_GPU if on_gpu() else cores
    # Other readers may not be safe to call from several threads.
    if not isinstance(members_of(reader)[0], ModelReader) or not 1 < threads <= len(batches):
        return [reading for batch in batches for reading in within_memory(read, batch)]
    try:
        with ThreadPoolExecutor(threads, initializer=torch.set_num_threads, initargs=(1,)) as pool:
            return list(chain(*pool.map(partial(within_memory, read), batches)))
    finally:
        torch.set_num_threads(cores)
