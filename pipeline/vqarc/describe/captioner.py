"""Asking a SmolVLM-style model many short prompts about one picture."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import astuple, dataclass
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np
import safetensors.torch
import torch
from PIL import Image
from tokenizers import Tokenizer
from torch import Tensor

from vqarc.core import hardware, hub, store
from vqarc.core.errors import UserError
from vqarc.core.images import Picture
from vqarc.describe.token_tree import ROOT, TokenTree, grouped_attention

_RESAMPLING, _MEAN, _DEVIATION = Image.Resampling.LANCZOS, 127.5, 127.5
_BEFORE_PICTURE = "<|im_start|>User:<fake_token_around_image><global-img>"
_AFTER_PICTURE = "<fake_token_around_image>{}<end_of_utterance>\nAssistant: {}"


@dataclass(frozen=True)
class Prompt:
    question: str
    start: str = ""  # the reply's first words; giving them keeps a small model on the subject
    max_tokens: int = 12
    stop: str = r"[.\n]"  # a token that matches this ends the reply
    branches: int = 1  # how many of the likeliest first tokens are each followed up
    min_probability: float = 0.0  # of a first token


@dataclass(frozen=True)
class Reply:
    text: str
    probability: float  # of its first token
    finished: bool  # False if cut off at `max_tokens`


type Request = tuple[Picture, Sequence[Prompt]]


@dataclass
class _Branch:
    prompt_index: int
    node: int
    probability: float
    tokens: list[int]
    finished: bool = False


class Captioner:
    def __init__(self, model: str, precision: str) -> None:
        self._runner = hardware.Runner(hub.find(model), precision)
        self.provenance = self._runner.provenance

    def reply(self, picture: Picture, prompts: Sequence[Prompt]) -> list[list[Reply]]:
        """Greedy replies to each prompt, likeliest first."""
        return self.reply_many([(picture, prompts)])[0]

    def reply_many(self, requests: Sequence[Request]) -> list[list[list[Reply]]]:
        """The same for several pictures, which run together unless they are in the store."""
        # Rounding depends on which prompts run together, so they are remembered together.
        keys = [
            [*self._seen(picture), _BEFORE_PICTURE, _AFTER_PICTURE, list(map(astuple, prompts))]
            if prompts
            else None
            for picture, prompts in requests
        ]
        stored = [store.load(key) if key else b"[]" for key in keys]
        lacking = [index for index, entry in enumerate(stored) if entry is None]
        generated = self._generate_within_memory([requests[index] for index in lacking])
        for index, replies in zip(lacking, generated, strict=True):
            stored[index] = entry = json.dumps(replies).encode()
            store.save(keys[index], entry)
        return [
            [[Reply(*reply) for reply in replies] for replies in json.loads(entry or "")]
            for entry in stored
        ]

    def _generate_within_memory(self, requests: Sequence[Request]) -> list[list[list[tuple]]]:
        with suppress(torch.OutOfMemoryError):
            return self._generate(requests) if requests else []
        if not (half := len(requests) // 2):
            raise UserError("the captioner does not fit in the GPU's memory: use a smaller one")
        halves = (requests[:half], requests[half:])
        return [replies for part in halves for replies in self._generate_within_memory(part)]

    @cached_property
    def _model(self) -> Any:
        from transformers import AttentionInterface, AutoModelForImageTextToText

        AttentionInterface.register("grouped", grouped_attention)
        model = self._runner.load(AutoModelForImageTextToText)
        if model.config.model_type not in ("idefics3", "smolvlm"):
            raise UserError(
                f"the captioner {self._runner.weights.name} is not of the SmolVLM family"
            )
        model.model.text_model.set_attn_implementation("grouped")
        hardware.pack_linear_layers(model)
        return model

    @cached_property
    def _tokenizer(self) -> Tokenizer:
        return Tokenizer.from_file(str(self._runner.weights.folder / "tokenizer.json"))

    def _encode(self, text: str) -> list[int]:
        return self._tokenizer.encode(text, add_special_tokens=False).ids

    def _seen(self, picture: Picture) -> list[object]:
        """The store's key for the picture's features."""
        return ["captioner", self.provenance, picture.key, _RESAMPLING, _MEAN, _DEVIATION]

    def _features(self, pictures: Sequence[Picture]) -> Tensor:
        """The vision encoder's output, (pictures, cells of a square grid, width)."""
        keys = list(map(self._seen, pictures))
        stored = list(map(store.load, keys))
        if lacking := [index for index, entry in enumerate(stored) if entry is None]:
            size = (self._model.config.vision_config.image_size,) * 2
            squares = [pictures[i].preview.resize(size, _RESAMPLING) for i in lacking]
            pixels = torch.from_numpy(
                (np.stack(list(map(np.asarray, squares))) - _MEAN) / _DEVIATION
            )
            patches = self._model.model.vision_model(
                pixels.permute(0, 3, 1, 2).to(hardware.device(), self._runner.dtype)
            )
            computed = self._model.model.connector(patches.last_hidden_state).cpu()
            for index, features in zip(lacking, computed, strict=True):
                stored[index] = entry = safetensors.torch.save({"features": features})
                store.save(keys[index], entry)
        loaded = [safetensors.torch.load(entry or b"")["features"] for entry in stored]
        return torch.stack(loaded).to(hardware.device())

    @torch.inference_mode()
    def _generate(self, requests: Sequence[Request]) -> list[list[list[tuple]]]:
        features = self._features([picture for picture, _ in requests])
        tree = TokenTree(self._model.model.text_model, features.flatten(0, 1))
        cells = -1 - np.arange(features.shape[:2].numel()).reshape(features.shape[:2])
        ends = []
        for own_cells, (_, own) in zip(cells.tolist(), requests, strict=True):
            shown = tree.extend(ROOT, [*self._encode(_BEFORE_PICTURE), *own_cells])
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
        return [list(islice(remaining, len(own))) for _, own in requests]

    def _branch(self, tree: TokenTree, ends: list[int], prompts: Sequence[Prompt]) -> list[_Branch]:
        """Open a branch for each likely first token."""
        probabilities = self._model.lm_head(tree.states(ends)).float().softmax(-1)
        best = probabilities.topk(max(prompt.branches for prompt in prompts))
        branches = []
        for index, prompt in enumerate(prompts):
            likeliest = zip(best.values[index].tolist(), best.indices[index].tolist(), strict=True)
            for probability, token in list(likeliest)[: prompt.branches]:
                if probability >= prompt.min_probability and not self._stops(token, prompt):
                    branches.append(_Branch(index, ends[index], round(probability, 4), [token]))
        return branches

    def _grow(self, tree: TokenTree, branches: list[_Branch], prompts: Sequence[Prompt]) -> None:
        """Add a token to every live branch at once, until all have stopped."""
        while live := [
            branch
            for branch in branches
            if not branch.finished and len(branch.tokens) < prompts[branch.prompt_index].max_tokens
        ]:
            for branch in live:
                branch.node = tree.extend(branch.node, branch.tokens[-1:])
            logits = self._model.lm_head(tree.states([branch.node for branch in live]))
            for branch, token in zip(
                live, logits.float().cpu().numpy().argmax(-1).tolist(), strict=True
            ):
                branch.finished = self._stops(token, prompts[branch.prompt_index])
                if not branch.finished:
                    branch.tokens.append(token)

    def _stops(self, token: int, prompt: Prompt) -> bool:
        text = self._tokenizer.decode([token])  # empty for special tokens, such as the turn's end
        return not text or re.search(prompt.stop, text) is not None
