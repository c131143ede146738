"""A chat model behind an OpenAI-compatible server, such as vLLM, Ollama or llama.cpp."""

import base64
import io
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from contextvars import copy_context
from functools import cached_property, lru_cache, partial
from typing import Any

import openai
from PIL import ImageOps

from vqarc.errors import UserError
from vqarc.io import store
from vqarc.io.chat import Completion, Message
from vqarc.io.images import BrokenImageError, Picture

AT_ONCE = 8
_TIMEOUT = openai.Timeout(600, connect=10)  # a server on a CPU takes its queue one by one
_RETRIES = 5  # of time-outs, 429 and 5xx; the client waits longer each time
_SIDE, _QUALITY = 1024, 90
_REFUSALS = (openai.BadRequestError, openai.UnprocessableEntityError)


class ServerChat:
    def __init__(self, model: str, url: str) -> None:
        self._model, self._url = model, url
        self._key = os.environ.get("OPENAI_API_KEY", "").strip()
        self._takes_options = True
        self.provenance: dict[str, Any] = {"model": model, "served": True}  # an address is private

    def complete(self, messages: Sequence[Message]) -> list[Completion]:
        def remembered(message: Message) -> Completion:
            key = ["server", self._url, self._model, _SIDE, _QUALITY, message.key]
            return Completion(*store.remember_json(key, lambda: self._ask(message)))

        with ThreadPoolExecutor(AT_ONCE) as pool:
            calls = [pool.submit(copy_context().run, remembered, message) for message in messages]
            try:
                return [call.result() for call in calls]
            finally:
                pool.shutdown(cancel_futures=True)

    @cached_property
    def _client(self) -> openai.OpenAI:
        key = self._key or "none"  # the client wants one even where the server does not
        return openai.OpenAI(
            base_url=self._url, api_key=key, timeout=_TIMEOUT, max_retries=_RETRIES
        )

    def _ask(self, message: Message) -> Completion:
        try:
            choice = self._request(message).choices[0]
            tokens = (choice.logprobs and choice.logprobs.content) or []
            text = choice.message.content or ""
            return Completion(text, [t.logprob for t in tokens], choice.finish_reason != "length")
        except (openai.OpenAIError, AttributeError, LookupError, TypeError, ValueError) as error:
            raise self._fault(error, message) from None  # its cause may quote the key

    def _request(self, message: Message) -> Any:
        content: Any = message.text
        if message.picture:
            picture = {"type": "image_url", "image_url": {"url": _data_url(message.picture)}}
            content = [picture, {"type": "text", "text": message.text}]
        create = partial(
            self._client.chat.completions.create,
            model=self._model,
            messages=[{"role": "user", "content": content}],
        )
        if self._takes_options:
            with suppress(*_REFUSALS):
                return create(max_tokens=message.max_tokens, temperature=0, logprobs=True)
        # Some servers refuse log-probabilities; some hosted models, the other two options too.
        try:
            reply = create(max_tokens=message.max_tokens, temperature=0)
        except _REFUSALS:
            reply = create(max_completion_tokens=message.max_tokens)
        self._takes_options = False
        return reply

    def _fault(self, error: Exception, message: Message) -> UserError:
        cause = str(error).replace(self._key, "***") if self._key else str(error)
        if not isinstance(error, openai.OpenAIError):
            cause = "its reply is no chat completion"
        if isinstance(error, openai.AuthenticationError):
            cause = "it wants a valid key in OPENAI_API_KEY"
        if type(error) is openai.APIConnectionError:
            cause = "nothing answers there; check that the server is running"
        if isinstance(error, openai.InternalServerError):
            cause += "; check the model's name, and the server's log"
        if isinstance(error, openai.NotFoundError) and not self._url.rstrip("/").endswith("/v1"):
            cause += "; such a URL usually ends in /v1"
        told = f"{self._model} at {self._url}: {cause[:300]}"
        if message.picture and isinstance(error, _REFUSALS):
            return BrokenImageError(f"{message.picture.path}: refused by {told}")
        return UserError(f"cannot ask {told.rstrip('.')}. Finished work is kept.")


@lru_cache(maxsize=2 * AT_ONCE)
def _data_url(picture: Picture) -> str:
    """Only pixels are sent: no file name, and no EXIF with its place and time."""
    pixels, file = picture.preview, io.BytesIO()
    small = ImageOps.contain(pixels, (_SIDE, _SIDE)) if max(pixels.size) > _SIDE else pixels
    small.save(file, "JPEG", quality=_QUALITY, exif=b"", xmp=b"", comment=b"")
    return f"data:image/jpeg;base64,{base64.b64encode(file.getvalue()).decode()}"
