"""A pretrained BERT in the place of QANet's word embedding.

Nothing sees a choice but that choice itself, so the order of the choices cannot matter. The
segments of an overlong part do not see each other.
"""

from collections.abc import Mapping
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from vqarc.hardware.devices import has_native_bfloat16
from vqarc.hardware.layers import use_fast_layers
from vqarc.records.batch import CONTEXT_PART, QUESTION_PART, Pieces


def _attention(
    module: Any, query: Tensor, key: Tensor, value: Tensor, mask: Tensor, **_: Any
) -> tuple[Tensor, None]:
    """On a CPU, the fused kernel is slow in bfloat16, and dropout would turn it off."""
    with torch.autocast("cpu", enabled=False):
        query, key, value = (x.float() if x.is_cpu else x for x in (query, key, value))
        return functional.scaled_dot_product_attention(query, key, value, mask).transpose(
            1, 2
        ), None


class TransformerEmbedding(nn.Module):
    def __init__(self, config: Mapping[str, Any], width: int) -> None:
        from transformers import AttentionInterface, BertConfig, BertModel

        super().__init__()
        AttentionInterface.register("qanet", _attention)
        model = BertModel(
            BertConfig(**config, attn_implementation="qanet"), add_pooling_layer=False
        )
        model.embeddings.word_embeddings.requires_grad_(False)
        use_fast_layers(model)
        self.bert: Any = nn.ModuleDict({"model": model})  # its name in model folders
        self.projection = nn.Linear(model.config.hidden_size, width)

    def forward(self, pieces: Pieces) -> Tensor:
        embedded = self.bert.model.embeddings(
            input_ids=pieces.ids,
            position_ids=pieces.positions,
            token_type_ids=(pieces.parts == CONTEXT_PART).long(),
        )
        parts, segments = pieces.parts[:, None, None], pieces.segments[:, None, None]
        shared = (parts == QUESTION_PART) | (parts == CONTEXT_PART)
        visible = torch.where(parts == parts.mT, segments == segments.mT, shared)
        # Its layers, unlike QANet's, are wide enough for bfloat16 to pay on a CPU too.
        halved = self.training and embedded.is_cpu and has_native_bfloat16()
        with torch.autocast("cpu", torch.bfloat16, halved):
            states = self.bert.model.encoder(embedded, visible).last_hidden_state
        return self.projection(states.float()).flatten(0, 1).float()  # (batch * pieces, width)
