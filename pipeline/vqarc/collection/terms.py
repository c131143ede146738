"""The words that a search goes by."""

from functools import lru_cache
from itertools import pairwise

from vqarc.text.subjects import class_of
from vqarc.text.words import base_forms, stem


@lru_cache(maxsize=1 << 16)
def words_of(text: str) -> list[str]:
    """The base forms that have content. A hot dog is one word, or it would be a dog."""
    words: list[str] = []
    for before, word in pairwise(["", *base_forms(text)]):
        if class_of(word) and class_of(f"{before} {word}") not in (None, class_of(word)):
            words[-1:] = [before + word]
        elif stem(word):
            words.append(word)
    return words


def stems_of(text: str) -> list[str]:
    return list(map(stem, words_of(text)))
