"""SigLIP's two towers, as functions of tensors alone. Their outputs are unit vectors."""

from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import interpolate, linear, normalize

from vqarc.io.parts import Part


class PictureTower(Part):
    model_class = "SiglipVisionModel"
    turn = 2
    free_axes = ((0, 2, 3),)

    def __init__(self, model: Any) -> None:
        super().__init__(model)
        self.tower = getattr(model, "vision_model", model)

    def examples(self) -> tuple[Tensor, ...]:
        return (torch.zeros(2, 3, 160, 160),)

    def forward(self, pixels: Tensor) -> tuple[Tensor, Tensor]:
        """Each picture's vector, and each patch's: what pooling gives if it heeds that alone."""
        tower, head = self.tower, self.tower.head
        x, side = (
            tower.embeddings.patch_embedding(pixels),
            tower.config.image_size // tower.config.patch_size,
        )
        positions = tower.embeddings.position_embedding.weight.t().reshape(1, -1, side, side)
        x = x + interpolate(positions, x.shape[2:], mode="bilinear")
        states = tower.post_layernorm(tower.encoder(x.flatten(2).transpose(1, 2))[0])
        weight, bias = head.attention.in_proj_weight, head.attention.in_proj_bias
        patches = head.attention.out_proj(linear(states, weight.chunk(3)[2], bias.chunk(3)[2]))
        patches = patches + head.mlp(head.layernorm(patches))
        return normalize(head(states), dim=-1), normalize(patches, dim=-1)


class TextTower(Part):
    model_class = "SiglipTextModel"
    turn = 4
    free_axes = ((0, 1),)

    def __init__(self, model: Any) -> None:
        super().__init__(model)
        self.tower = getattr(model, "text_model", model)

    def examples(self) -> tuple[Tensor, ...]:
        return (torch.zeros(2, self.tower.config.max_position_embeddings, dtype=torch.int64),)

    def forward(self, tokens: Tensor) -> tuple[Tensor]:
        return (normalize(self.tower(tokens).pooler_output, dim=-1),)
