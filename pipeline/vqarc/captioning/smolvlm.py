"""The fast path: asking a SmolVLM model many short prompts about one picture."""

import json
import math
import re
from collections.abc import Sequence
from dataclasses import astuple, dataclass
from functools import cache, cached_property, partial
from itertools import islice
from typing import Any

import safetensors.torch
import torch
from PIL import Image
from tokenizers import Tokenizer

from vqarc.captioning.captioner import Prompt, Reply, Request
from vqarc.captioning.smolvlm_parts import Decoder, VisionEncoder
from vqarc.captioning.token_tree import Node, TokenTrees
from vqarc.hardware import devices
from vqarc.hardware.devices import within_memory
from vqarc.io import store
from vqarc.io.files import read_json
from vqarc.io.images import Picture, as_squares
from vqarc.io.parts import parts_of

_RESAMPLING = Image.Resampling.LANCZOS
_BEFORE_PICTURE = "<|im_start|>User:<fake_token_around_image><global-img>"
_AFTER_PICTURE = "<fake_token_around_image>{}<end_of_utterance>\nAssistant: {}"


@dataclass
class _Branch:
    prompt_index: int
    node: Node
    probability: float
    tokens: list[int]
    log_probability: float
    finished: bool = False
    forced: list[int] | None = None  # the tokens still to come, of an option


class SmolVLM:
    def __init__(self, model: str, precision: str) -> None:
        self._parts = parts_of(model, precision, VisionEncoder, Decoder)
        self._last_shown: tuple[list, TokenTrees] | None = None
        self.provenance: dict[str, Any] = self._parts.provenance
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
    def _config(self) -> dict[str, Any]:
        return read_json(self._parts.weights.folder / "config.json")

    @cached_property
    def _tokenizer(self) -> Tokenizer:
        return Tokenizer.from_file(str(self._parts.weights.folder / "tokenizer.json"))

    def _encode(self, text: str) -> list[int]:
        return self._tokenizer.encode(text, add_special_tokens=False).ids

    def _seen(self, picture: Picture) -> list[object]:
        """The store's key for the picture's features."""
        return ["captioner", self.provenance, picture.key, _RESAMPLING]

    def _encode_pictures(self, pictures: Sequence[Picture]) -> list[bytes]:
        """The vision encoder's output for each, (cells of a square grid, width)."""
        pixels = as_squares(pictures, self._config["vision_config"]["image_size"], _RESAMPLING)
        (cells,) = self._parts.run(VisionEncoder, torch.from_numpy(pixels))
        return [safetensors.torch.save({"features": own}) for own in cells.cpu().half()]

    def _opening(self, picture: Picture, cells: int) -> list[int]:
        """The tokens up to the picture's last cell."""
        return [*self._encode(_BEFORE_PICTURE), *range(-1, -1 - cells, -1)]

    def _shown(self, pictures: list[Picture]) -> TokenTrees:
        """Trees that have read the pictures. The last are kept, as more prompts often follow."""
        keys, last = list(map(self._seen, pictures)), self._last_shown
        if not last or last[0] != keys:
            stored = store.remember_many(keys, pictures, self._encode_pictures)
            cells = torch.stack([safetensors.torch.load(entry)["features"] for entry in stored])
            text = self._config["text_config"]
            layers, heads = text["num_hidden_layers"], text["num_key_value_heads"]
            empty = torch.zeros(len(cells), 2 * layers, heads, 0, text["head_dim"])
            cells = cells.to(devices.device()).float()
            trees = TokenTrees(partial(self._parts.run, Decoder), cells, empty)
            opening = self._opening(pictures[0], cells.shape[1])
            trees.logits([trees.extend(root, opening) for root in trees.roots])
            last = self._last_shown = keys, trees
        return last[1].fork()

    def _generate(self, requests: Sequence[Request]) -> list[bytes]:
        tree, ends = self._shown([picture for picture, _ in requests]), []
        for root, (_, own) in zip(tree.roots, requests, strict=True):
            texts = [_AFTER_PICTURE.format(prompt.question, prompt.start) for prompt in own]
            ends += [tree.extend(root, self._encode(text.rstrip())) for text in texts]
        prompts = [prompt for _, own in requests for prompt in own]
        branches = self._branch(tree, ends, prompts)
        self._grow(tree, branches, prompts)

        replies: list[list[tuple]] = [[] for _ in prompts]
        for branch in branches:
            text = self._tokenizer.decode(branch.tokens).strip()
            whole = round(branch.log_probability, 4)
            replies[branch.prompt_index].append((text, branch.probability, branch.finished, whole))
        remaining = iter(replies)
        return [json.dumps(list(islice(remaining, len(own)))).encode() for _, own in requests]

    def _branch(
        self, tree: TokenTrees, ends: list[Node], prompts: Sequence[Prompt]
    ) -> list[_Branch]:
        """Open a branch for each option, or else for each likely first token."""
        logs, branches = tree.logits(ends).log_softmax(-1).cpu(), []
        for index, (prompt, end, own) in enumerate(zip(prompts, ends, logs, strict=True)):
            starts: list[tuple[int, list[int] | None]] = [
                (token, rest[: prompt.max_tokens - 1])
                for token, *rest in (self._encode(f" {option}") for option in prompt.options)
            ] or [
                (token, None)
                for token in own.topk(prompt.branches).indices.tolist()
                if own[token].exp() >= prompt.min_probability and not self._stops(token, prompt)
            ]
            for token, forced in starts:
                log = float(own[token])
                probability, finished = round(math.exp(log), 4), forced == []
                branches.append(_Branch(index, end, probability, [token], log, finished, forced))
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
            logs = tree.logits([branch.node for branch in live]).log_softmax(-1).cpu()
            for branch, own in zip(live, logs, strict=True):
                token = branch.forced.pop(0) if branch.forced else int(own.argmax())
                branch.log_probability += float(own[token])
                ends = branch.forced is None and self._stops(token, prompts[branch.prompt_index])
                branch.tokens += [] if ends else [token]
                branch.finished = ends or branch.forced == []

    def _stops(self, token: int, prompt: Prompt) -> bool:
        text = self._tokenizer.decode([token])  # empty for special tokens, such as the turn's end
        return not text or re.search(prompt.stop, text) is not None


@cache
def smolvlm_of(model: str, precision: str) -> SmolVLM:
    """Describing and focus share one, so a picture's tokens are read once."""
    return SmolVLM(model, precision)
