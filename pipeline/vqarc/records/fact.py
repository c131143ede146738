"""A fact of a knowledge base."""

import re
from typing import NamedTuple
from unicodedata import normalize

from vqarc.records.sentence import Sentence

_PHRASES = {
    "atlocation": "can be found in",
    "capableof": "can",
    "category": "belongs to the category of",
    "createdby": "is created by",
    "desires": "wants",
    "hasa": "has",
    "hasproperty": "is",
    "isa": "is a kind of",
    "madeof": "is made of",
    "partof": "is part of",
    "receivesaction": "can be",
    "relatedto": "is related to",
    "usedfor": "is used for",
}


class Fact(NamedTuple):
    """A triple and its sentence. A fact from a text file has only the sentence."""

    fact_id: str
    subject: str
    relation: str
    object: str
    text: str
    subject_alias: str = ""
    object_alias: str = ""

    def plainly(self) -> Fact:
        """In its relation's one pattern, so that its wording says nothing of its source."""
        if not self.relation:
            return self
        return self._replace(text=render(self.subject, self.relation, self.object))

    def sentence(self, score: float) -> Sentence:
        return Sentence(self.text, "fact", round(score, 4), fact_id=self.fact_id)


def relation_key(relation: str) -> str:
    """UsedFor, used_for, "used for" and /r/UsedFor are one relation."""
    return re.sub(r"[\W_]", "", normalize("NFKC", relation).removeprefix("/r/").casefold())


def render(subject: str, relation: str, target: str) -> str:
    spelt_out = re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", relation.removeprefix("/r/")).lower()
    return f"{subject} {_PHRASES.get(relation_key(relation), spelt_out)} {target}"
