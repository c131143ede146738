"""A pretrained transformer in the place of QANet's word embedding.

The question, the context and the choices go through it as one sequence. Nothing sees a choice but
that choice itself, and all choices start at one position, so their order cannot matter. A context
longer than the model's positions is cut into segments that start at one position too, and that do
not see each other.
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
        laid_out = [
            _lay_out(example, own, model.config.max_position_embeddings)
            for example, own in zip(examples, own_choices, strict=True)
        ]
        table = stack([rows for rows, _ in laid_out], np.int64, device)
        pieces, positions, parts, segments = table.unbind(2)
        embedded = model.embeddings(
            input_ids=pieces,
            position_ids=positions,
            token_type_ids=(parts == _CONTEXT).long(),
        )
        keys = parts[:, None, None]
        visible = (keys == _QUESTION) | (keys == _CONTEXT)
        if choices:
            visible = visible | (keys == keys.mT)
        if any(rows[:, 3].any() for rows, _ in laid_out):
            segment = segments[:, None, None]
            visible = visible & ((keys != keys.mT) | (segment == segment.mT))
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


def _lay_out(
    example: Example, choices: Sequence[Passage], limit: int
) -> tuple[np.ndarray, list[np.ndarray]]:
    """Each piece's id, position, part and segment; and where each passage's words begin."""
    vector_ids = example.lexicon.vector_ids
    passages = [
        [vector_ids[word][:_MOST_PIECES] or [_SEPARATOR] for word in passage.words.tolist()]
        for passage in (example.question, example.context, *choices)
    ]
    lengths = [sum(map(len, words)) + 1 for words in passages]  # with [CLS] or [SEP]
    asked, answered = (min(n, limit // 3) for n in (lengths[0], max(lengths[2:], default=0)))
    read = min(lengths[1], limit - asked - answered)
    spans = [(0, asked), (asked, read), *[(asked + read, answered)] * len(choices)]
    rows: list[tuple[int, int, int, int]] = []
    beginnings = []
    for part, (words, (first, room)) in enumerate(zip(passages, spans, strict=True), _QUESTION):
        flat = [piece for word in words for piece in word]
        # The context's null word is the separator that closes the question.
        flat = [_OPENING, *flat] if part == _QUESTION else [*flat, _SEPARATOR]
        beginnings.append(np.cumsum([len(rows) + (part == _QUESTION), *map(len, words[:-1])]))
        rows += [(piece, first + at % room, part, at // room) for at, piece in enumerate(flat)]
    return np.array(rows), beginnings
