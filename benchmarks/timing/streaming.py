"""Run in a project: prepare some training batches as `train` does, for its memory."""

from vqarc.context.collate import collate
from vqarc.context.examples import load_examples
from vqarc.context.padding import Contexts
from vqarc.context.tokenize import Tokens
from vqarc.io import layout
from vqarc.io.ingested import load_labels, load_splits
from vqarc.readers.batching import shuffled_batches

if __name__ == "__main__":
    training = load_examples(Tokens.load(layout.tokens(0))).in_split(load_splits(0), "train")
    labels = load_labels(layout.LABELS, 0)
    for batch in shuffled_batches(training.lengths, 32, [0])[:1500]:
        collate(Contexts([training[index] for index in batch]), None, True, None)
