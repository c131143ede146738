"""SigLIP's towers, as functions of tensors alone. Their outputs are unit vectors."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import interpolate, linear, normalize

from vqarc.io.parts import Part


class RegionTower(Part):
    model_class = "SiglipVisionModel"
    turn = 4
    free_axes = ((0,),)
    side = 160  # it verifies as well as 224 does, in half the time

    def __init__(self, model: Any) -> None:
        super().__init__(model)
        self.tower = getattr(model, "vision_model", model)
        config, head = self.tower.config, self.tower.head
        learnt = self.tower.embeddings.position_embedding.weight.detach()
        square = learnt.t().unflatten(1, (config.image_size // config.patch_size, -1))
        fitted = interpolate(square[None].float(), self.side // config.patch_size, mode="bilinear")
        self.positions = nn.Buffer(fitted.to(learnt))
        query = linear(head.probe, head.attention.in_proj_weight, head.attention.in_proj_bias)
        self.query = nn.Buffer(query.detach().chunk(3, -1)[0])

    def examples(self) -> tuple[Tensor, ...]:
        return (torch.zeros(2, 3, self.side, self.side),)

    def forward(self, pixels: Tensor) -> tuple[Tensor]:
        pooled, _ = self._pool(pixels)
        return (self._vectors(pooled)[:, 0],)

    def _pool(self, pixels: Tensor) -> tuple[Tensor, Tensor]:
        """The attention head's output, and its values. OpenVINO cannot fix torch's to one shape."""
        tower, attention = self.tower, self.tower.head.attention
        x = tower.embeddings.patch_embedding(pixels) + self.positions
        states = tower.post_layernorm(tower.encoder(x.flatten(2).transpose(1, 2))[0])
        weights, biases = attention.in_proj_weight.chunk(3), attention.in_proj_bias.chunk(3)
        keys, values = (linear(states, weights[at], biases[at]) for at in (1, 2))
        by_head = (attention.num_heads, attention.head_dim)
        scores = (keys * self.query).unflatten(2, by_head).sum(3, keepdim=True)
        shares = (scores / attention.head_dim**0.5).softmax(1)
        return (shares * values.unflatten(2, by_head)).sum(1, keepdim=True).flatten(2), values

    def _vectors(self, values: Tensor) -> Tensor:
        head = self.tower.head
        x = head.attention.out_proj(values)
        return normalize(x + head.mlp(head.layernorm(x)), dim=-1)


class ScanTower(RegionTower):
    turn = 2
    side = 224

    def forward(self, pixels: Tensor) -> tuple[Tensor]:
        """Each picture's vector, then each patch's: what pooling gives if it heeds that alone."""
        return (self._vectors(torch.cat(self._pool(pixels), dim=1)),)


class TextTower(Part):
    model_class = "SiglipTextModel"
    turn = 5
    free_axes = ((0, 1),)

    def __init__(self, model: Any) -> None:
        super().__init__(model)
        self.tower = getattr(model, "text_model", model)

    def examples(self) -> tuple[Tensor, ...]:
        return (torch.zeros(2, self.tower.config.max_position_embeddings, dtype=torch.int64),)

    def forward(self, tokens: Tensor) -> tuple[Tensor]:
        return (normalize(self.tower(tokens).pooler_output, dim=-1),)
