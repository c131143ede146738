"""WUPS (Malinowski and Fritz): partial credit for an answer that is close in WordNet."""

import io
import math
import os
import warnings
from functools import cache
from pathlib import Path
from typing import Any

THRESHOLDS = {"wups_0.9": 0.9, "wups_0.0": 0.0}
NO_WORDNET = (
    "WUPS is left out: WordNet 3.0 is not here and could not be downloaded. Install it (on Debian"
    " and Ubuntu, the package wordnet-base) or set WNSEARCHDIR to its dict folder, then run"
    " `dvc repro --force --downstream evaluate`."
)
_BELOW_THRESHOLD = 0.1
_LEXICOGRAPHER_FILES = 45


class Wups:
    def __init__(self, wordnet: Any) -> None:
        self._wordnet = wordnet
        self._similarity = cache(self._highest_similarity)

    def score(self, given: str, true: str, threshold: float) -> float:
        def match(one: str, other: str) -> float:
            similarity = 1.0 if one == other else self._similarity(one, other)
            return similarity * (_BELOW_THRESHOLD if similarity < threshold else 1)

        ours, theirs = _items(given), _items(true)
        if not ours or not theirs:
            return float(ours == theirs)
        return min(
            math.prod(max(match(one, other) for other in theirs) for one in ours),
            math.prod(max(match(one, other) for one in ours) for other in theirs),
        )

    def _highest_similarity(self, one: str, other: str) -> float:
        pairs = ((a, b) for a in self._senses(one) for b in self._senses(other))
        return max((a.wup_similarity(b) or 0.0 for a, b in pairs), default=0.0)

    def _senses(self, item: str) -> list[Any]:
        return self._wordnet.synsets(item, "n")


def _items(answer: str) -> list[str]:
    return sorted({"_".join(item.lower().split()) for item in answer.split(",")} - {""})


@cache
def load_wups() -> Wups | None:
    """From the system's WordNet 3.0, or else NLTK's, which is downloaded if need be."""
    import nltk
    from nltk.corpus.reader import WordNetCorpusReader

    class PlainWordNet(WordNetCorpusReader):
        """English only, and without the list of file names, which Debian's copy lacks."""

        def open(self, file: str) -> Any:
            if file == "lexnames":
                return io.StringIO("".join(f"{n} - -\n" for n in range(_LEXICOGRAPHER_FILES)))
            return super().open(file)

        def map_wn(self, version: str = "") -> None:
            return None

    def found() -> Any:
        folder = Path(os.environ.get("WNSEARCHDIR", "/usr/share/wordnet"))
        if (folder / "data.noun").exists():
            nltk.data.path.append(str(folder))  # NLTK opens files only below these
            return str(folder)
        try:
            return nltk.data.find("corpora/wordnet.zip/wordnet/")
        except LookupError:
            return None

    if not (root := found() or (nltk.download("wordnet", quiet=True) and found())):
        return None
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about the other languages
        wordnet = PlainWordNet(root, None)
    wordnet.get_version = cache(wordnet.get_version)  # it rereads a file for each pair of senses
    return Wups(wordnet) if wordnet.get_version() == "3.0" else None
