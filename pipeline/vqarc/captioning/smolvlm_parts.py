"""SmolVLM's two networks, as functions of tensors alone."""

from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import scaled_dot_product_attention

from vqarc.io.parts import Part


class VisionEncoder(Part):
    model_class = "AutoModelForImageTextToText"
    turn = 1
    free_axes = ((0,),)

    def __init__(self, model: Any) -> None:
        super().__init__(model)
        self.vision, self.connector = model.model.vision_model, model.model.connector

    def examples(self) -> tuple[Tensor, ...]:
        side = self.vision.config.image_size
        return (torch.zeros(2, 3, side, side),)

    def forward(self, pixels: Tensor) -> tuple[Tensor]:
        """(pictures, cells of a square grid, width)."""
        embeddings = self.vision.embeddings
        x = (
            embeddings.patch_embedding(pixels).flatten(2).transpose(1, 2)
            + embeddings.position_embedding.weight
        )
        return (self.connector(self.vision.post_layernorm(self.vision.encoder(x)[0])),)


class Decoder(Part):
    """The language model, given its cache and a mask that may describe any tree."""

    model_class = "AutoModelForImageTextToText"
    turn = 3
    free_axes = ((0, 1), (0, 1), (0, 1), (0, 2, 3), (0, 3), (0,))

    def __init__(self, model: Any) -> None:
        super().__init__(model)
        self.text, self.head = model.model.text_model, model.lm_head

    def examples(self) -> tuple[Tensor, ...]:
        config, tokens = self.text.config, torch.zeros(2, 5, dtype=torch.int64)
        shape = (2 * config.num_hidden_layers, config.num_key_value_heads, 7, config.head_dim)
        cells, mask = torch.zeros(2, 3, config.hidden_size), torch.zeros(2, 1, 5, 12)
        return tokens, tokens.clone(), cells, mask, torch.zeros(2, *shape), torch.arange(4)

    def forward(
        self,
        tokens: Tensor,
        positions: Tensor,
        cells: Tensor,
        mask: Tensor,
        cache: Tensor,
        wanted: Tensor,
    ) -> tuple[Tensor, Tensor]:
        """The logits after the `wanted` tokens, counted through all rows, and the new cache.

        The token `-1 - i` stands for the picture's cell `i`. A cache is (rows, keys and values of
        each layer, heads, tokens, head width).
        """
        words = self.text.embed_tokens(tokens.clamp(min=0))
        places = (-1 - tokens).clamp(min=0)[..., None].expand_as(words)
        x = torch.where(tokens[..., None] < 0, cells.gather(1, places), words)
        cos, sin = (table[:, None] for table in self.text.rotary_emb(x, positions))
        config, added = self.text.config, []
        # The query heads that share a key head are laid end to end, so no key is copied.
        mask = mask.repeat(1, 1, config.num_attention_heads // config.num_key_value_heads, 1)

        def heads(projected: Tensor) -> Tensor:
            return projected.unflatten(-1, (-1, config.head_dim)).transpose(1, 2)

        def rotated(x: Tensor) -> Tensor:
            half = config.head_dim // 2
            return x * cos + torch.cat([-x[..., half:], x[..., :half]], dim=-1) * sin

        for number, layer in enumerate(self.text.layers):
            attention, normed = layer.self_attn, layer.input_layernorm(x)
            query = rotated(heads(attention.q_proj(normed)))
            added += [rotated(heads(attention.k_proj(normed))), heads(attention.v_proj(normed))]
            key, value = (
                torch.cat([cache[:, at], added[at]], dim=2) for at in (2 * number, 2 * number + 1)
            )
            grouped = query.reshape(x.shape[0], config.num_key_value_heads, -1, config.head_dim)
            mixed = scaled_dot_product_attention(grouped, key, value, mask).reshape(query.shape)
            x = x + attention.o_proj(mixed.transpose(1, 2).flatten(2))
            x = x + layer.mlp(layer.post_attention_layernorm(x))
        states = self.text.norm(x.flatten(0, 1).index_select(0, wanted))
        return self.head(states), torch.stack(added, dim=1)
