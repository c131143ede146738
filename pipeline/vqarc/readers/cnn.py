"""The CNN reader, which looks at the picture's features instead of its paragraph."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import nn

from vqarc.config.readers import CnnParams
from vqarc.context.examples import Example
from vqarc.context.padding import Contexts
from vqarc.models.cnn import QUESTION_WORDS, CnnModel
from vqarc.models.skip_gram import skip_gram
from vqarc.readers.base import ModelReader
from vqarc.readers.reader import Reading, Setup
from vqarc.records.batch import CnnBatch
from vqarc.records.question import Targets

_MOST_SKIP_GRAM_QUESTIONS = 100_000


class CnnReader(ModelReader[CnnParams, CnnBatch]):
    def __init__(self, setup: Setup[CnnParams]) -> None:
        params, pictures = setup.params, setup.pictures
        sizes = (len(setup.vectors) + 1, pictures.about["width"], len(setup.answers))
        image_model = pictures.new_network() if params.tune_image_model else None
        super().__init__(setup, CnnModel(*sizes, params.fusion, params.dropout, image_model))

    def prepare(self, training: Sequence[Example]) -> None:
        if self.model.image_model:
            self.setup.pictures.fetch_weights(self.model.image_model["network"])
        questions = list(map(_word_numbers, training[:_MOST_SKIP_GRAM_QUESTIONS]))
        self.model.words.weight.data = skip_gram(questions, *self.model.words.weight.shape)

    def tuned_weights(self) -> list[nn.Parameter]:
        return list(self.model.image_model.parameters()) if self.model.image_model else []

    def collate(self, contexts: Contexts, targets: Sequence[Targets] = ()) -> CnnBatch:
        question = np.zeros((len(contexts.examples), QUESTION_WORDS), np.int64)
        for row, words in zip(question, map(_word_numbers, contexts.examples), strict=True):
            row[: len(words)] = words
        names, pictures = [example.image for example in contexts.examples], self.setup.pictures
        seen = (
            list(map(pictures.pixels, names))
            if self.model.image_model
            else pictures.features(names)
        )
        image = torch.from_numpy(np.stack(seen))
        return CnnBatch(torch.from_numpy(question), image, self.class_targets(targets))

    def decode(self, contexts: Contexts, batch: CnnBatch, count: int) -> list[Reading]:
        return list(map(Reading, self.likeliest_classes(self.model(batch), count)))


def _word_numbers(example: Example) -> list[int]:
    """Each word of the question by its first piece in the frozen vocabulary; 0 pads."""
    corpus, pieces = example.corpus, example.corpus.vector_ids
    words = corpus.words[corpus.questions[example.row]]
    firsts = pieces.values[pieces.offsets[words[pieces.lengths[words] > 0]]]
    return (firsts[:QUESTION_WORDS] + 1).tolist()
