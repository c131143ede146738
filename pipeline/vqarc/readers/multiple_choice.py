"""The multiple-choice reader: each choice is judged on its own."""

from collections.abc import Sequence

import numpy as np
import torch

from vqarc.config.readers import QANetParams
from vqarc.context.collate import Queries, among
from vqarc.context.padding import Contexts
from vqarc.errors import UserError
from vqarc.models.heads import MultipleChoiceModel
from vqarc.readers.base import QANetReader, new_qanet
from vqarc.readers.reader import Reading, Setup
from vqarc.records.batch import ChoiceBatch
from vqarc.records.question import Targets

_WRONG_PER_RIGHT = 2


class MultipleChoiceReader(QANetReader[QANetParams, ChoiceBatch]):
    def __init__(self, setup: Setup[QANetParams]) -> None:
        super().__init__(setup, MultipleChoiceModel(new_qanet(setup)))

    def collate(self, contexts: Contexts, targets: Sequence[Targets] = ()) -> ChoiceBatch:
        corpus, picked = contexts.corpus, []
        for row, example in enumerate(contexts.examples):
            if not (texts := corpus.choices[example.row].tolist()):
                raise UserError(
                    f"this reader needs choices, and {example.question_text!r} has none"
                )
            own = [(row, t, bool(targets) and corpus.text(t) in targets[row]) for t in texts]
            if targets:
                shuffled = [own[index] for index in torch.randperm(len(own)).tolist()]
                own = sorted(shuffled, key=lambda choice: not choice[2])[: 1 + _WRONG_PER_RIGHT]
            picked += own
        owners, numbers, is_right = np.array(picked).T
        choices = Queries(corpus, numbers, owners)
        in_choice = among(contexts.words[owners], choices.words, corpus.stems)
        return ChoiceBatch(
            **self.inputs(contexts, choices),
            owners=torch.tensor(owners),
            in_choice=torch.from_numpy(in_choice & self.setup.params.word_match),
            is_right=torch.tensor(is_right),
        )

    def decode(self, contexts: Contexts, batch: ChoiceBatch, count: int) -> list[Reading]:
        logits, attention = self.model(batch)
        # Attention alone can rest anywhere, so the chosen answer's own words come first.
        weights = (attention + batch.in_choice).cpu().numpy()
        sizes = contexts.corpus.choices.lengths[contexts.rows]
        chances = [own.softmax(0) for own in logits.cpu().split(sizes.tolist())]
        chosen = sizes.cumsum() - sizes + [int(own.argmax()) for own in chances]
        ranked = [
            sorted(zip(example.choice_texts, own.tolist(), strict=True), key=lambda pair: -pair[1])
            for example, own in zip(contexts.examples, chances, strict=True)
        ]
        return list(
            map(Reading, map(dict, ranked), contexts.by_sentence(weights[chosen]), strict=True)
        )
