"""What a question is about, and which sentences say that it is there."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import takewhile
from typing import Literal, NamedTuple

from vqarc.text.categories import members_of
from vqarc.text.coco_classes import CLASSES, classes_named
from vqarc.text.synonyms import SYNONYMS
from vqarc.text.words import FUNCTION_WORDS, base_forms

type Kind = Literal["presence", "count", "yes or no", "other"]

_PRESENCE = re.compile(
    r"(?:(?:is|are) there|(?:can|do) you see|does (?:the|this) \w+ (?:show|contain))"
    r"(?: an?| any| some)? (.+)"
)
_THE = r"\b(?:the|this|that|these|those) "
_YES_OR_NO = re.compile(r"(is|are|was|were|do|does|did|has|have|can|could|will|would|should)\b")
_IN_PICTURE = re.compile(
    r"\b(?:(?:in|on) (?:the|this) (?:image|picture|photo|photograph|scene)"
    r"|(?:do|can) you see|can be seen|are|is|there|here|visible|shown|pictured|present|seen)\b"
)
_ENDS_NAME = (FUNCTION_WORDS - {"picture", "photo"}) | {
    *("a", "an", "the", "near", "next", "under", "behind", "above", "below", "over", "beside"),
    *("here", "visible", "shown", "pictured", "present", "seen", "made", "used", "called", "most"),
}
_NOUNS_IN_ING = re.compile(r"(build|ceil|paint|rail|park|din|liv|cutt|wedd|sw|str|r|w|k|awn)ing")
_DENIED = re.compile(
    r"\b(?:no|not an?|without(?: an?| any)?)(?: (?!(?:in|on|at|but|and|is|are)\b)\w+){1,3}",
    re.IGNORECASE,
)
_MOST_WORDS = 3


class Subject(NamedTuple):
    kind: Kind
    name: str  # empty if the question names no thing
    is_all: bool = False  # whether the question asks nothing more of it


@lru_cache(maxsize=1 << 12)
def subject_of(question: str) -> Subject:
    text = " ".join(re.findall(r"[\w-]+", question.lower()))
    kind: Kind
    if (found := _PRESENCE.match(text)) and " or " not in text:
        kind = "presence"
    elif found := re.search(r"\bhow many (.+)", text):
        kind = "count"
    else:
        found = re.search(rf"{_THE}(.+)", text)
        kind = "yes or no" if _YES_OR_NO.match(text) and " or " not in text else "other"
    words = found[1].split() if found else []
    name = " ".join(takewhile(_is_in_name, words[:_MOST_WORDS]))
    rest = _IN_PICTURE.sub("", " ".join(words).removeprefix(name))
    return Subject(kind, name, bool(name) and kind in ("presence", "count") and not rest.strip())


def names_presumed(question: str) -> list[str]:
    """What a question takes to be in the picture: "the dog", "this train"."""
    kind, text = subject_of(question).kind, " ".join(re.findall(r"[\w-]+", question.lower()))
    names = []
    for found in [] if kind in ("presence", "count") else re.finditer(rf"{_THE}(?=(.+))", text):
        words = found[1].split()
        name = list(takewhile(_is_in_name, words[:_MOST_WORDS]))
        is_predicate = kind == "yes or no" and name == words  # "Is the dog brown?"
        names.append(" ".join(name[:-1] if is_predicate else name))
    return [name for name in names if name and last_noun(name) not in ("picture", "photo")]


def last_noun(name: str) -> str:
    """A name without its adjectives. That of a class, such as "hot dog", stays whole."""
    words = name.split()
    pair = " ".join(words[-2:])
    return pair if class_of(pair) != class_of(words[-1]) else words[-1]


def _is_in_name(word: str) -> bool:
    return word not in _ENDS_NAME and (
        not word.endswith("ing") or bool(_NOUNS_IN_ING.fullmatch(word))
    )


@lru_cache(maxsize=1 << 12)
def class_of(name: str) -> str | None:
    """The one of COCO's classes that a name ends in."""
    classes = classes_named(name, CLASSES)
    return (
        classes[-1]
        if classes and classes != classes_named(name.rpartition(" ")[0], CLASSES)
        else None
    )


def naming(name: str, texts: Sequence[str]) -> list[bool]:
    """Whether each text names the thing. A puppy is a dog, and a hot dog or "no dog" is not."""
    texts = list(map(_affirmed, texts))
    if members_of(name) and _forms(name) != _forms(class_of(name) or ""):
        each = (_naming(member, texts) for member in (name, *members_of(name)))
        return list(map(any, zip(*each, strict=True)))
    return _naming(name, texts)


def _naming(name: str, texts: Sequence[str]) -> list[bool]:
    forms, kind = _forms(name), class_of(name)
    is_class = kind is not None and forms == _forms(kind)
    return [
        bool(forms.strip())
        and (not kind or kind in _classes(text))
        and (is_class or forms in _forms(text))
        for text in texts
    ]


@lru_cache(maxsize=1 << 16)
def _affirmed(text: str) -> str:
    return _DENIED.sub(" ", text)


@lru_cache(maxsize=1 << 16)
def _forms(text: str) -> str:
    whole = " ".join(base_forms(text))
    return f" {' '.join(SYNONYMS.get(form, form) for form in SYNONYMS.get(whole, whole).split())} "


@lru_cache(maxsize=1 << 16)
def _classes(text: str) -> list[str]:
    return classes_named(text, CLASSES)
