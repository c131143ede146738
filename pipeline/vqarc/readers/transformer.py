"""A pretrained transformer in the place of QANet's word embedding.

The question, the context and the choices go through it as one sequence. Nothing sees a choice but
that choice itself, and all choices start at one position, so their order cannot matter.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from vqarc.core import hardware, hub
from vqarc.core.errors import UserError
from vqarc.readers.batches import stack
from vqarc.readers.examples import Example, Passage
from vqarc.readers.layers import Dropout, Linear
from vqarc.readers.reader import Borrowed

_OPENING, _SEPARATOR = 101, 102  # [CLS] and [SEP] in BERT's vocabulary
_FASTER: dict[type, type] = {nn.Linear: Linear, nn.Dropout: Dropout}
_MOST_PIECES = 4  # of one word
_QUESTION, _CONTEXT = 1, 2  # parts of the sequence: 0 pads, and each choice has a higher number


def _attention(
    module: Any, query: Tensor, key: Tensor, value: Tensor, mask: Tensor, **_: Any
) -> tuple[Tensor, None]:
    """On a CPU, the fused kernel is slow in bfloat16, and dropout would turn it off."""
    with torch.autocast("cpu", enabled=False):
        inputs = [x.float() if x.is_cpu else x for x in (query, key, value)]
        mixed = functional.scaled_dot_product_attention(inputs[0], inputs[1], inputs[2], mask)
    return mixed.transpose(1, 2), None


class _Bert(Borrowed):
    def __init__(self, about: Mapping[str, Any]) -> None:
        from transformers import AttentionInterface, BertConfig, BertModel

        super().__init__()
        if (about.get("config") or {}).get("model_type") != "bert":
            raise UserError("a reader with `transformer` needs a BERT model as words.model")
        self._name = about["name"]
        AttentionInterface.register("qanet", _attention)
        config = BertConfig(**about["config"], attn_implementation="qanet")
        self.model = BertModel(config, add_pooling_layer=False)
        self.model.embeddings.word_embeddings.requires_grad_(False)
        for module in self.model.modules():
            module.__class__ = _FASTER.get(type(module), type(module))

    def fetch_weights(self) -> None:
        pretrained = hub.find(self._name).load(type(self.model), add_pooling_layer=False)
        self.model.load_state_dict(pretrained.state_dict())


class TransformerEmbedding(nn.Module):
    def __init__(self, about: Mapping[str, Any], width: int) -> None:
        super().__init__()
        self.bert = _Bert(about)
        self.projection = nn.Linear(self.bert.model.config.hidden_size, width)

    def forward(
        self, examples: Sequence[Example], choices: Sequence[Sequence[Passage]]
    ) -> list[Tensor]:
        """The state of each word's first piece, for the groups that `QANet.encode` makes."""
        model, device = self.bert.model, self.projection.weight.device
        own_choices = choices or [()] * len(examples)
        laid_out = list(map(_lay_out, examples, own_choices))
        pieces, positions, parts = stack([rows for rows, _ in laid_out], np.int64, device).unbind(2)
        embedded = model.embeddings(
            input_ids=pieces,
            position_ids=positions.clamp(max=model.config.max_position_embeddings - 1),
            token_type_ids=(parts == _CONTEXT).long(),
        )
        keys = parts[:, None, None]
        visible = (keys == _QUESTION) | (keys == _CONTEXT)
        if choices:
            visible = visible | (keys == keys.mT)
        # Its layers, unlike QANet's, are wide enough for bfloat16 to pay on a CPU too.
        halved = self.training and embedded.is_cpu and hardware.has_native_bfloat16()
        with torch.autocast("cpu", torch.bfloat16, halved):
            states = model.encoder(embedded, visible).last_hidden_state
        table = self.projection(states.float()).flatten(0, 1).float()

        rows = [
            [words + row * pieces.shape[1] for words in passages]
            for row, (_, passages) in enumerate(laid_out)
        ]
        groups = [[own[1] for own in rows], [own[0] for own in rows]]
        groups += [[words for own in rows for words in own[2:]]] if choices else []
        return [functional.embedding(stack(group, np.int64, device), table) for group in groups]


def _lay_out(example: Example, choices: Sequence[Passage]) -> tuple[np.ndarray, list[np.ndarray]]:
    """A row of id, position and part for each piece; and where each passage's words begin."""
    vector_ids = example.lexicon.vector_ids
    rows, beginnings = [(_OPENING, 0, _QUESTION)], []
    shared = 0
    for part, passage in enumerate([example.question, example.context, *choices], _QUESTION):
        if part <= _CONTEXT + 1:
            shared = len(rows)
        words = [vector_ids[word][:_MOST_PIECES] or [_SEPARATOR] for word in passage.words.tolist()]
        beginnings.append(len(rows) + np.cumsum([0, *map(len, words[:-1])]))
        flat = [piece for word in words for piece in word]
        # The context's null word is the separator that closes the question.
        flat += [_SEPARATOR] if part != _QUESTION else []
        rows += [(piece, position, part) for position, piece in enumerate(flat, shared)]
    return np.array(rows), beginnings
