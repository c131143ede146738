"""The open-ended reader: the answer is one of the commonest training answers."""

from collections.abc import Sequence

import numpy as np
import torch

from vqarc.config.readers import OpenEndedParams
from vqarc.context.mentions import MentionFinder
from vqarc.context.padding import Contexts, padded_count
from vqarc.models.heads import OpenEndedModel
from vqarc.readers.base import QANetReader, new_qanet
from vqarc.readers.reader import Reading, Setup
from vqarc.records.batch import OpenEndedBatch
from vqarc.records.question import Targets


class OpenEndedReader(QANetReader[OpenEndedParams, OpenEndedBatch]):
    def __init__(self, setup: Setup[OpenEndedParams]) -> None:
        super().__init__(setup, OpenEndedModel(new_qanet(setup), len(setup.answers)))
        self._finder = MentionFinder(setup.answers if setup.params.use_mentions else [])

    def collate(self, contexts: Contexts, targets: Sequence[Targets] = ()) -> OpenEndedBatch:
        found = self._finder.find(contexts)[[0, 1, 3]].T
        mentions = np.pad(found, ((0, padded_count(len(found)) - len(found)), (0, 0)))
        return OpenEndedBatch(
            **self.inputs(contexts),
            mentions=torch.from_numpy(mentions),
            targets=self.class_targets(targets),
        )

    def decode(self, contexts: Contexts, batch: OpenEndedBatch, count: int) -> list[Reading]:
        (logits, attention), bonuses = self.model(batch)
        # Mentions of the answer come first; the attention orders the other sentences.
        rows, positions, classes = batch.mentions.unbind(1)
        own = bonuses * (classes == logits.argmax(1)[rows])
        weights = attention.index_put((rows, positions), own, accumulate=True).cpu().numpy()
        answers = self.likeliest_classes(logits, count)
        return list(map(Reading, answers, contexts.by_sentence(weights), strict=True))
