"""Which examples run together."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from vqarc.context.examples import Example, Examples
from vqarc.hardware.devices import device, on_gpu
from vqarc.models.encoder import compile_encoders
from vqarc.models.qanet import SIZES
from vqarc.readers.reader import Reader

_BATCHES_PER_BUCKET = 20
# In one layer's output. A CPU is fastest on what fits in its cache.
_VALUES_ON_A_CPU, _VALUES_ON_A_GPU = 260_000, 32_000_000
_MOST_EXAMPLES_ON_A_CPU, _MOST_EXAMPLES_ON_A_GPU = 128, 1024
_WORDS_THAT_EARN_A_COMPILE = 200_000_000  # an estimate: about two minutes of eager work on a GPU


def shuffled_batches(lengths: np.ndarray, batch_size: int, seed: Sequence[int]) -> list[list[int]]:
    """A batch sampler: random batches, each of examples of about one length."""
    chance = np.random.default_rng(seed)
    order = chance.permutation(len(lengths))
    buckets = np.arange(len(order)) // (batch_size * _BATCHES_PER_BUCKET)
    order = order[np.lexsort((lengths[order], buckets))]
    starts = chance.permutation(np.arange(0, len(order), batch_size))
    return [order[start : start + batch_size].tolist() for start in starts]


def cut_to_size(reader: Reader, examples: Sequence[Example]) -> list[Sequence[Example]]:
    """Runs of the examples, of about equal work, each of a size that suits the device."""
    width = SIZES[getattr(reader.setup.params, "size", "small")].width
    values = _VALUES_ON_A_GPU if on_gpu() else _VALUES_ON_A_CPU
    most = _MOST_EXAMPLES_ON_A_GPU if on_gpu() else _MOST_EXAMPLES_ON_A_CPU
    # The multiple-choice head reads a context again for each choice; four are allowed for.
    copies = [max(example.corpus.choices.lengths[example.row] / 4, 1) for example in examples]
    shares = np.array([example.length * width / values for example in examples]) * copies
    work = shares.clip(1 / most).cumsum()
    count = max(round(work[-1]), 1)
    ends = work.searchsorted(np.linspace(0, work[-1], count + 1), "right").tolist()
    return [examples[start:end] for start, end in pairwise(ends) if start < end]


def compile_if_it_pays(reader: Reader, examples: Examples, passes: int) -> None:
    if device().type == "cuda" and passes * examples.lengths.sum() > _WORDS_THAT_EARN_A_COMPILE:
        compile_encoders(reader)
