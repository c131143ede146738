"""Run in a project: prepare some pools of training batches as `train` does, for its memory."""

from itertools import islice

from vqarc.core import layout
from vqarc.core.folds import load_labels, load_splits
from vqarc.readers.batches import shuffled_batches
from vqarc.readers.examples import load_examples
from vqarc.text.tokenize import Tokens

if __name__ == "__main__":
    training = load_examples(Tokens.load(layout.tokens(0))).in_split(load_splits(0), "train")
    labels = load_labels(layout.LABELS, 0)
    for batch in islice(shuffled_batches(training, 32, [0]), 1500):
        prepared = [(example.context, labels[example.question_id]) for example in batch]
