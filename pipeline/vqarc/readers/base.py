"""What our own readers share: examples are collated, go through a model, and are decoded."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, partial
from itertools import islice
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from vqarc.config.readers import QANetParams, TrainingParams
from vqarc.context.collate import Queries, collate
from vqarc.context.examples import Example
from vqarc.context.padding import Contexts
from vqarc.errors import UserError
from vqarc.hardware.devices import send
from vqarc.io import hub
from vqarc.models.qanet import SIZES, QANet, WordEmbedding
from vqarc.models.transformer import TransformerEmbedding
from vqarc.readers.reader import Reader, Reading, Setup
from vqarc.records.batch import ClassTargets, Tensors
from vqarc.records.question import Targets

_MOST_ANSWERS = 10  # to one question


class ModelReader[Params: TrainingParams, Input: Tensors](Reader[Params]):
    def __init__(self, setup: Setup[Params], model: nn.Module) -> None:
        super().__init__(setup)
        self.model: Any = model
        # In files, weights have their names within the model.
        self.register_state_dict_post_hook(partial(_rename, "model.", ""))
        self.register_load_state_dict_pre_hook(partial(_rename, "", "model."))

    @abstractmethod
    def collate(self, contexts: Contexts, targets: Sequence[Targets] = ()) -> Input:
        """A batch on the host. With targets, it can be learnt from."""

    @abstractmethod
    def decode(self, contexts: Contexts, batch: Input, count: int) -> list[Reading]: ...

    def loss(self, examples: Sequence[Example], answers: Sequence[str]) -> Tensor:
        targets = [{answer: 1.0} for answer in answers]
        return self.model.loss(self.collate(Contexts(examples), targets).map(self.send))

    def read(self, examples: Sequence[Example], count: int) -> list[Reading]:
        contexts = Contexts(examples)
        return self.decode(contexts, self.collate(contexts).map(self.send), count)

    def send(self, tensor: Tensor) -> Tensor:
        return send(tensor, next(self.parameters()).device)

    def class_targets(self, targets: Sequence[Targets]) -> ClassTargets:
        shape = (len(targets), _MOST_ANSWERS)
        classes, shares = np.zeros(shape, np.int64), np.zeros(shape, np.float32)
        for row, target in enumerate(targets):
            for at, (answer, share) in enumerate(islice(target.items(), _MOST_ANSWERS)):
                if (index := self._classes.get(self.setup.answer_key(answer))) is not None:
                    classes[row, at], shares[row, at] = index, share
        return ClassTargets(torch.from_numpy(classes), torch.from_numpy(shares))

    def likeliest_classes(self, logits: Tensor, count: int) -> list[dict[str, float]]:
        chances, classes = logits.softmax(1).topk(min(count, logits.shape[1]))
        return [
            {self.setup.answers[index]: chance for index, chance in zip(*row, strict=True)}
            for row in zip(classes.tolist(), chances.tolist(), strict=True)
        ]

    @cached_property
    def _classes(self) -> dict[str, int]:
        return {self.setup.answer_key(text): at for at, text in enumerate(self.setup.answers)}


def _rename(old: str, new: str, _: nn.Module, weights: dict, prefix: str, *unused: Any) -> None:
    own = {name: weights.pop(name) for name in list(weights) if name.startswith(prefix + old)}
    weights |= {name.replace(prefix + old, prefix + new, 1): tensor for name, tensor in own.items()}


def new_qanet(setup: Setup[Any]) -> QANet:
    params: QANetParams = setup.params
    config = replace(
        SIZES[params.size],
        heads=params.attention_heads or SIZES[params.size].heads,
        dropout=params.dropout,
        word_match=params.word_match,
        match_features=params.clues,
    )
    if not params.transformer:
        return QANet(WordEmbedding(torch.from_numpy(setup.vectors), config), config)
    if (setup.vector_model.get("config") or {}).get("model_type") != "bert":
        raise UserError("a reader with `transformer` needs a BERT model as words.model")
    return QANet(TransformerEmbedding(setup.vector_model["config"], config.width), config)


class QANetReader[Params: QANetParams, Input: Tensors](ModelReader[Params, Input]):
    def inputs(self, contexts: Contexts, choices: Queries | None = None) -> dict[str, Any]:
        """The fields of a `Batch`, which every head's has."""
        positions = self._bert and self._bert.config.max_position_embeddings
        return vars(collate(contexts, choices, self.setup.params.clues, positions))

    def prepare(self, training: Sequence[Example]) -> None:
        if bert := self._bert:
            weights = hub.find(self.setup.vector_model["name"])
            bert.load_state_dict(weights.load(type(bert), add_pooling_layer=False).state_dict())

    def tuned_weights(self) -> list[nn.Parameter]:
        return list(self._bert.parameters()) if self._bert else []

    @property
    def _bert(self) -> Any:
        return self.model.qanet.embedding.bert.model if self.setup.params.transformer else None
