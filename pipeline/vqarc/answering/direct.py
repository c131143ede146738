"""The captioner asked directly, which is what reading has to beat."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import batched
from pathlib import Path

from vqarc.captioning.captioner import LETTERED, SHORT, Captioner, Prompt
from vqarc.console import track
from vqarc.io.images import Picture
from vqarc.readers.reader import Reading
from vqarc.records.question import Asked
from vqarc.text.choices import choice_in_reply, lettered

_MAX_TOKENS, _PROMPTS_AT_ONCE = 16, 32


def ask_directly(captioner: Captioner, questions: Sequence[Asked]) -> list[Reading]:
    """`image` is a path."""
    by_image = defaultdict(list)
    for asked in questions:
        by_image[asked.image].append(asked)
    parts = [p for own in by_image.values() for p in batched(own, _PROMPTS_AT_ONCE, strict=False)]
    found = {}
    for group in track(list(batched(parts, captioner.pictures_at_once, strict=False)), "Asking"):
        requests = [(Picture(Path(part[0].image)), list(map(_prompt, part))) for part in group]
        for part, answered in zip(group, captioner.reply_many(requests), strict=True):
            for asked, replies in zip(part, answered, strict=True):
                text = replies[0].text if replies else ""
                answer = choice_in_reply(text, asked.choices) if asked.choices else text.rstrip(".")
                found[asked.question_id] = Reading(
                    {answer: replies[0].probability} if answer else {}
                )
    return [found[asked.question_id] for asked in questions]


def _prompt(asked: Asked) -> Prompt:
    text = (LETTERED if asked.choices else SHORT).format(asked.question, lettered(asked.choices))
    return Prompt(text, max_tokens=_MAX_TOKENS, stop=r"\n")
