"""Visual question answering as reading comprehension.

>>> answerer = vqarc.Answerer(kb="facts.csv")
>>> answerer.ask("cat.jpg", "Which animal can catch mice?").answer
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from vqarc.ask.answer import Alternative, Answer, Evidence
    from vqarc.ask.answerer import Answerer, Query
    from vqarc.core.errors import UserError
    from vqarc.core.images import Picture
    from vqarc.core.sentence import Sentence

__all__ = [
    "Alternative",
    "Answer",
    "Answerer",
    "Evidence",
    "Picture",
    "Query",
    "Sentence",
    "UserError",
]

# Imported on first use, so that the command line and light stages start without torch.
_HOMES = {
    **dict.fromkeys(("Alternative", "Answer", "Evidence"), "ask.answer"),
    **dict.fromkeys(("Answerer", "Query"), "ask.answerer"),
    "Picture": "core.images",
    "Sentence": "core.sentence",
    "UserError": "core.errors",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'vqarc' has no attribute {name!r}")
    return getattr(import_module(f"vqarc.{_HOMES[name]}"), name)
