"""Chat models, here or behind a URL. Every completion goes through the store."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import batched
from typing import Any, NamedTuple, Protocol

import torch

from vqarc.hardware import devices
from vqarc.io import hub, store
from vqarc.io.images import Picture
from vqarc.io.runner import Runner

_AT_ONCE = 8


@dataclass(frozen=True)
class Message:
    text: str
    max_tokens: int
    picture: Picture | None = None

    @property
    def key(self) -> list[object]:
        return [self.text, self.max_tokens, self.picture and self.picture.key]


class Completion(NamedTuple):
    text: str
    log_probabilities: list[float]  # of its tokens; empty if a server gives none
    finished: bool  # False if cut off at `max_tokens`


class Chat(Protocol):
    provenance: dict[str, Any]

    def complete(self, messages: Sequence[Message]) -> list[Completion]:
        """The greedy reply to each."""


class LocalChat:
    """Plain batched generation, with any model that transformers can load."""

    def __init__(self, model: str, precision: str, sees: bool) -> None:
        self._runner, self._sees = Runner(hub.find(model), precision), sees
        self.provenance: dict[str, Any] = self._runner.provenance

    def complete(self, messages: Sequence[Message]) -> list[Completion]:
        generate, entries = partial(devices.within_memory, self._generate), []
        for batch in batched(messages, _AT_ONCE, strict=False):
            keys = [["chat", self.provenance, message.key] for message in batch]
            entries += store.remember_many(keys, batch, generate)
        return [Completion(*json.loads(entry)) for entry in entries]

    @cached_property
    def network(self) -> Any:
        from transformers import AutoModelForCausalLM, AutoModelForImageTextToText

        return self._runner.load(
            AutoModelForImageTextToText if self._sees else AutoModelForCausalLM
        )

    @cached_property
    def _processor(self) -> Any:
        from transformers import AutoProcessor

        processor = AutoProcessor.from_pretrained(
            self._runner.weights.folder, trust_remote_code=False
        )
        tokenizer = getattr(processor, "tokenizer", processor)
        tokenizer.padding_side, tokenizer.pad_token = (
            "left",
            tokenizer.pad_token or tokenizer.eos_token,
        )
        return processor

    def _prompt(self, text: str) -> str:
        if not self._processor.chat_template:
            return text
        content = [{"type": "image"}, {"type": "text", "text": text}] if self._sees else text
        turns = [{"role": "user", "content": content}]
        return self._processor.apply_chat_template(
            turns, add_generation_prompt=True, tokenize=False
        )

    @torch.inference_mode()
    def _generate(self, messages: Sequence[Message]) -> list[bytes]:
        model, processor = self.network, self._processor
        tokenizer = getattr(processor, "tokenizer", processor)
        prompts = [self._prompt(message.text) for message in messages]
        pictures = [[message.picture.preview] for message in messages if message.picture]
        inputs = processor(
            text=prompts,
            padding=True,
            return_tensors="pt",
            add_special_tokens=not prompts[0].startswith(tokenizer.bos_token or "\0"),
            **({"images": pictures} if pictures else {}),
        )
        output = model.generate(
            **{
                name: tensor.to(model.device, model.dtype if tensor.is_floating_point() else None)
                for name, tensor in inputs.items()
            },
            do_sample=False,
            num_beams=1,
            max_new_tokens=max(message.max_tokens for message in messages),
            pad_token_id=tokenizer.pad_token_id,
            output_logits=True,
            return_dict_in_generate=True,
        )
        tokens = output.sequences[:, -len(output.logits) :]
        logs = torch.stack(output.logits, 1).float().log_softmax(-1).gather(2, tokens[..., None])
        ends = torch.tensor(model.generation_config.eos_token_id or -1).flatten().tolist()
        completions = []
        for message, own, chances in zip(
            messages, tokens.tolist(), logs[..., 0].tolist(), strict=True
        ):
            end = next((at for at, token in enumerate(own) if token in ends), None)
            kept = min(len(own) if end is None else end, message.max_tokens)
            text = tokenizer.decode(own[:kept], skip_special_tokens=True)
            completions.append(Completion(text, chances[:kept], kept == end))
        return [json.dumps(completion).encode() for completion in completions]
