"""Visual question answering as reading comprehension.

>>> answerer = vqarc.Answerer(kb="facts.csv")
>>> answerer.ask("cat.jpg", "Which animal can catch mice?").answer
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from vqarc.answering.answer import Alternative, Answer, Evidence
    from vqarc.answering.answerer import Answerer, Query
    from vqarc.collection.collection import Collection
    from vqarc.errors import UserError
    from vqarc.io.images import Picture
    from vqarc.records.sentence import Sentence

__all__ = [
    "Alternative",
    "Answer",
    "Answerer",
    "Collection",
    "Evidence",
    "Picture",
    "Query",
    "Sentence",
    "UserError",
]

# Imported on first use, so that the command line and light stages start without torch.
_HOMES = {
    **dict.fromkeys(("Alternative", "Answer", "Evidence"), "answering.answer"),
    **dict.fromkeys(("Answerer", "Query"), "answering.answerer"),
    "Collection": "collection.collection",
    "Picture": "io.images",
    "Sentence": "records.sentence",
    "UserError": "errors",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'vqarc' has no attribute {name!r}")
    return getattr(import_module(f"vqarc.{_HOMES[name]}"), name)
