"""The fast path: asking a SmolVLM model many short prompts about one picture."""

import json
import re
from collections.abc import Sequence
from dataclasses import astuple, dataclass
from functools import cached_property, partial
from itertools import islice
from typing import Any

import numpy as np
import safetensors.torch
import torch
from PIL import Image
from tokenizers import Tokenizer
from torch import Tensor

from vqarc.captioning.captioner import Prompt, Reply, Request
from vqarc.captioning.token_tree import Node, TokenTrees, grouped_attention
from vqarc.hardware import devices
from vqarc.hardware.devices import within_memory
from vqarc.hardware.layers import use_fast_layers
from vqarc.io import hub, store
from vqarc.io.images import Picture, for_each
from vqarc.io.runner import Runner

_RESAMPLING, _MEAN, _DEVIATION = Image.Resampling.LANCZOS, 127.5, 127.5
_BEFORE_PICTURE = "<|im_start|>User:<fake_token_around_image><global-img>"
_AFTER_PICTURE = "<fake_token_around_image>{}<end_of_utterance>\nAssistant: {}"


@dataclass
class _Branch:
    prompt_index: int
    node: Node
    probability: float
    tokens: list[int]
    finished: bool = False


class SmolVLM:
    def __init__(self, model: str, precision: str) -> None:
        self._runner = Runner(hub.find(model), precision)
        self.provenance: dict[str, Any] = self._runner.provenance
        self.pictures_at_once = devices.pictures_at_once()

    def reply_many(self, requests: Sequence[Request]) -> list[list[list[Reply]]]:
        """The pictures run together, unless they are in the store."""
        # Rounding depends on which prompts run together, so they are remembered together.
        asked = [request for request in requests if request[1]]
        keys = [
            [*self._seen(picture), _BEFORE_PICTURE, _AFTER_PICTURE, list(map(astuple, prompts))]
            for picture, prompts in asked
        ]
        entries = iter(store.remember_many(keys, asked, partial(within_memory, self._generate)))
        return [
            [[Reply(*reply) for reply in replies] for replies in json.loads(next(entries))]
            if prompts
            else []
            for _, prompts in requests
        ]

    @cached_property
    def _model(self) -> Any:
        from transformers import AttentionInterface, AutoModelForImageTextToText

        AttentionInterface.register("grouped", grouped_attention)
        model = self._runner.load(AutoModelForImageTextToText)
        model.model.text_model.set_attn_implementation("grouped")
        use_fast_layers(model)
        return model

    @cached_property
    def _tokenizer(self) -> Tokenizer:
        return Tokenizer.from_file(str(self._runner.weights.folder / "tokenizer.json"))

    def _encode(self, text: str) -> list[int]:
        return self._tokenizer.encode(text, add_special_tokens=False).ids

    def _seen(self, picture: Picture) -> list[object]:
        """The store's key for the picture's features."""
        return ["captioner", self.provenance, picture.key, _RESAMPLING, _MEAN, _DEVIATION]

    def _encode_pictures(self, pictures: Sequence[Picture]) -> list[bytes]:
        """The vision encoder's output for each, (cells of a square grid, width)."""
        size = (self._model.config.vision_config.image_size,) * 2
        squares = for_each(lambda p: np.asarray(p.preview.resize(size, _RESAMPLING)), pictures)
        pixels = torch.from_numpy(np.stack(squares)).to(devices.device()).permute(0, 3, 1, 2)
        scaled = ((pixels - _MEAN) / _DEVIATION).to(self._runner.dtype)
        cells = self._model.model.connector(
            self._model.model.vision_model(scaled).last_hidden_state
        )
        return [safetensors.torch.save({"features": own}) for own in cells.cpu()]

    @torch.inference_mode()
    def _generate(self, requests: Sequence[Request]) -> list[bytes]:
        pictures = [picture for picture, _ in requests]
        stored = store.remember_many(
            list(map(self._seen, pictures)), pictures, self._encode_pictures
        )
        features = torch.stack([safetensors.torch.load(entry)["features"] for entry in stored])
        tree = TokenTrees(self._model.model.text_model, features.to(devices.device()))
        opening = [*self._encode(_BEFORE_PICTURE), *range(-1, -1 - features.shape[1], -1)]
        ends = []
        for root, (_, own) in zip(tree.roots, requests, strict=True):
            shown = tree.extend(root, opening)
            texts = [_AFTER_PICTURE.format(prompt.question, prompt.start) for prompt in own]
            ends += [tree.extend(shown, self._encode(text.rstrip())) for text in texts]
        prompts = [prompt for _, own in requests for prompt in own]
        branches = self._branch(tree, ends, prompts)
        self._grow(tree, branches, prompts)

        replies: list[list[tuple]] = [[] for _ in prompts]
        for branch in branches:
            text = self._tokenizer.decode(branch.tokens).strip()
            replies[branch.prompt_index].append((text, branch.probability, branch.finished))
        remaining = iter(replies)
        return [json.dumps(list(islice(remaining, len(own)))).encode() for _, own in requests]

    def _branch(
        self, tree: TokenTrees, ends: list[Node], prompts: Sequence[Prompt]
    ) -> list[_Branch]:
        """Open a branch for each likely first token."""
        probabilities = self._model.lm_head(tree.states(ends)).float().softmax(-1)
        best = probabilities.topk(max(prompt.branches for prompt in prompts))
        branches = []
        chances, tokens = best.values.tolist(), best.indices.tolist()
        for index, prompt in enumerate(prompts):
            likeliest = zip(chances[index], tokens[index], strict=True)
            for probability, token in list(likeliest)[: prompt.branches]:
                if probability >= prompt.min_probability and not self._stops(token, prompt):
                    branches.append(_Branch(index, ends[index], round(probability, 4), [token]))
        return branches

    def _grow(self, tree: TokenTrees, branches: list[_Branch], prompts: Sequence[Prompt]) -> None:
        """Add a token to every live branch at once, until all have stopped."""
        while live := [
            branch
            for branch in branches
            if not branch.finished and len(branch.tokens) < prompts[branch.prompt_index].max_tokens
        ]:
            for branch in live:
                branch.node = tree.extend(branch.node, branch.tokens[-1:])
            logits = self._model.lm_head(tree.states([branch.node for branch in live]))
            for branch, token in zip(live, _likeliest(logits), strict=True):
                branch.finished = self._stops(token, prompts[branch.prompt_index])
                if not branch.finished:
                    branch.tokens.append(token)

    def _stops(self, token: int, prompt: Prompt) -> bool:
        text = self._tokenizer.decode([token])  # empty for special tokens, such as the turn's end
        return not text or re.search(prompt.stop, text) is not None


def _likeliest(logits: Tensor) -> list[int]:
    """On a CPU, NumPy's argmax is several times as fast as torch's."""
    return (logits.float().numpy() if logits.is_cpu else logits).argmax(-1).tolist()
