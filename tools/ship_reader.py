"""Ship the reader that the everyday preset made. Run it in that project's folder.

A reading of a training question is too good. So the trust in it and its confidence are fitted
again, on what other readers, trained without that question's photo, make of it.
"""

import shutil
from collections.abc import Callable, Iterator
from itertools import batched

import numpy as np
import safetensors.torch
import torch
from torch import Tensor, nn

from vqarc.context.examples import Examples, load_examples
from vqarc.context.padding import Contexts
from vqarc.context.tokenize import Tokens
from vqarc.io import layout, store
from vqarc.io.checkpoint import SETTINGS, SHIPPED, WEIGHTS
from vqarc.io.ingested import load_labels, load_splits
from vqarc.models.weighing import Logs, Weighing
from vqarc.readers.candidates import CandidateReader
from vqarc.readers.reader import Setup, weights_of
from vqarc.records.batch import CandidateBatch
from vqarc.training.checkpoint import start_from
from vqarc.training.model_folder import load_model
from vqarc.training.resume import resume_key
from vqarc.training.trainer import Labels, train

_FOLDS, _BATCH_SIZE = 3, 64
_PENALTY = 0.02  # on the squares of the trust's weights, for each question
_RATING_PENALTY = 0.0003

type Read = list[tuple[CandidateBatch, Logs]]


def held_out(
    setup: Setup, examples: Examples, labels: Labels
) -> Iterator[tuple[CandidateBatch, Logs]]:
    folds = np.unique([example.image for example in examples], return_inverse=True)[1] % _FOLDS
    for fold in range(_FOLDS):
        torch.manual_seed(fold)
        reader = CandidateReader(setup)
        start_from(layout.PRETRAINED, reader)
        key = resume_key(reader, [layout.tokens(0), layout.PRETRAINED], fold)
        train(reader, examples[folds != fold], examples[:0], labels, key)
        store.forget(key)
        for own in batched(examples[folds == fold], _BATCH_SIZE, strict=False):
            batch = reader.collate(Contexts(own), [labels[e.question_id].targets for e in own])
            with torch.no_grad():
                logs, _ = reader.cpu().eval().model(batch)
            yield batch, logs


def minimize(weights: list[nn.Parameter], loss: Callable[[], Tensor], penalty: float) -> None:
    optimizer = torch.optim.LBFGS(weights, max_iter=60, line_search_fn="strong_wolfe")

    def closure() -> Tensor:
        optimizer.zero_grad()
        value = loss() + penalty * sum(weight.square().sum() for weight in weights)
        value.backward()
        return value

    optimizer.step(closure)


def fit(model: Weighing, read: Read) -> None:
    def mean_loss(which: int) -> Tensor:
        return torch.cat([model.losses(*own)[which] for own in read]).mean()

    trust = [model.trust, model.trust_by_kind, model.trust_in_prior]
    minimize(trust, lambda: mean_loss(0), _PENALTY)
    minimize([model.rating], lambda: mean_loss(1), _RATING_PENALTY)


def main() -> None:
    folder = layout.model("everyday", 0)
    reader = load_model(folder).reader.cpu()
    examples = load_examples(Tokens.load(layout.tokens(0))).in_split(load_splits(0), "train")
    fit(reader.model, list(held_out(reader.setup, examples, load_labels(layout.LABELS, 0))))
    halved = {name: weight.half() for name, weight in weights_of(reader).items()}
    (SHIPPED / WEIGHTS).write_bytes(safetensors.torch.save(halved))
    shutil.copyfile(folder / SETTINGS, SHIPPED / SETTINGS)


if __name__ == "__main__":
    main()
