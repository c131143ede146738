"""What a captioner is asked and replies, and which kind a model's name calls for."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import Any, Protocol

from vqarc.hardware import devices
from vqarc.io import hub
from vqarc.io.chat import Chat, Completion, LocalChat, Message
from vqarc.io.images import Picture

# As SmolVLM was trained to be asked: a question, and a question with its lettered choices.
SHORT = "{}\nAnswer the question using a single word or phrase."
LETTERED = "Question: {}\nChoices:\n{}\nAnswer with the letter."
_SMOLVLM_TURN = ("<|im_start|>", "<end_of_utterance>")
_SPARE_TOKENS = 8  # a chat model cannot be given its first words, and may wander before it answers


@dataclass(frozen=True)
class Prompt:
    question: str
    start: str = ""  # the reply's first words; giving them keeps a small model on the subject
    max_tokens: int = 12
    stop: str = r"[.\n]"  # a token that matches this ends the reply
    branches: int = 1  # how many of the likeliest first tokens are each followed up
    min_probability: float = 0.0  # of a first token
    options: tuple[str, ...] = ()  # if given, these are the replies, in this order


@dataclass(frozen=True)
class Reply:
    text: str
    probability: float  # of its first token
    finished: bool  # False if cut off at `max_tokens`
    log_probability: float  # of all its tokens, and of its ending there


type Request = tuple[Picture, Sequence[Prompt]]


class Captioner(Protocol):
    provenance: dict[str, Any]
    pictures_at_once: int

    def reply_many(self, requests: Sequence[Request]) -> list[list[list[Reply]]]:
        """For each picture and each of its prompts, greedy replies, likeliest first."""


def load_captioner(model: str, url: str | None, precision: str) -> Captioner:
    if url:
        from vqarc.io.server import AT_ONCE, ServerChat

        return ChatCaptioner(ServerChat(model, url), AT_ONCE)
    templates = [file.read_text() for file in hub.find(model).folder.glob("chat_template.*")]
    if templates and all(mark in templates[0] for mark in _SMOLVLM_TURN):
        from vqarc.captioning.smolvlm import smolvlm_of

        return smolvlm_of(model, precision)
    return ChatCaptioner(LocalChat(model, precision, sees=True), devices.pictures_at_once())


class ChatCaptioner:
    """Any vision model. Unlike the fast path, it gives one reply, and cannot weigh options."""

    def __init__(self, chat: Chat, pictures_at_once: int) -> None:
        self._chat, self.pictures_at_once, self.provenance = chat, pictures_at_once, chat.provenance

    def reply_many(self, requests: Sequence[Request]) -> list[list[list[Reply]]]:
        messages = [_message(picture, p) for picture, own in requests for p in own if not p.options]
        completions = iter(self._chat.complete(messages))
        return [
            [[] if p.options else _replies(next(completions), p) for p in prompts]
            for _, prompts in requests
        ]


def _message(picture: Picture, prompt: Prompt) -> Message:
    text = prompt.question
    if prompt.start:
        text += f' Reply with one short sentence that begins "{prompt.start}".'
    return Message(text, prompt.max_tokens + 2 * len(prompt.start.split()) + _SPARE_TOKENS, picture)


def _replies(completion: Completion, prompt: Prompt) -> list[Reply]:
    """The completion without the opening that was asked for, up to the prompt's stop."""
    text = re.sub(r'[*"`]', "", completion.text).strip()
    if prompt.start:
        opening = re.sub(r"\\ a$", "(?: an?)?", re.escape(prompt.start))
        if not (found := re.match(rf"{opening}\b", text, re.IGNORECASE)):
            return []  # the rest would not fit the sentence that it is put in
        text = text[found.end() :].strip()
    words = re.findall(r" ?\w+| ?[^\w ]", text)
    kept = list(takewhile(lambda word: not re.search(prompt.stop, word), words))
    # After an opening, the first token is that opening's, and says nothing.
    logs = completion.log_probabilities[len(prompt.start.split()) :]
    whole = round(sum(logs[: len(kept) + 1]), 4)
    finished = completion.finished or len(kept) < len(words)
    return (
        [Reply("".join(kept), round(math.exp(sum(logs[:1])), 4), finished, whole)] if kept else []
    )
