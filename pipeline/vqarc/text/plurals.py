"""The singular of an English noun."""

import re

from vqarc.text import wordnet

# Without their "s", these would be other things.
ALWAYS_PLURAL = frozenset(
    {"glasses", "shorts", "clothes", "jeans", "tights", "spectacles", "goods", "woods", "greens"}
    | {"customs", "odds", "sweets"}
)
_NO_PLURALS = {"news", "gas", "lens", "has", "his", "its", "was", "yes", "does", "ramen", "omen"}
# WordNet lacks these, or would lead to another noun.
_IRREGULAR = {"people": "person", "men": "man", "lenses": "lens", "teeth": "tooth", "oxen": "ox"}
_ENDINGS = (
    (r"(?<=ss)es$", ""),
    (r"(?<!s)s$", ""),
    (r"ies$", "y"),
    (r"(?:(?<=[sxzo])|(?<=[cs]h))es$", ""),
    (r"men$", "man"),
    (r"children$", "child"),
)


def singular(word: str) -> str:
    """For a word in lower case. One that is no plural stays as it is."""
    if word in _IRREGULAR or word in ALWAYS_PLURAL or word in _NO_PLURALS or len(word) < 3:
        return _IRREGULAR.get(word, word)
    irregular = wordnet.irregular_plurals().get(word, [])
    regular = [re.sub(old, new, word) for old, new in _ENDINGS if re.search(old, word)]
    if not irregular and not regular:
        return word
    nouns = wordnet.nouns()
    # "leaves" is of "leaf" before "leave", but "bases" of "base" before "basis".
    forms = [*irregular, *regular] if word.endswith("ves") else [*regular, *irregular]
    known = [form for form in forms if form in nouns]
    if word in nouns and not (known and regular):  # "data", "tennis"
        return word
    if known or not word.endswith("s") or word.endswith(("us", "is", "ss")):
        return known[0] if known else word
    return word[:-2] if word.endswith(("sses", "shes", "ches", "xes", "zzes")) else word[:-1]


def are_vessels(before: str, after: str) -> bool:
    """Whether "glasses" between these words are for drinking, and so the plural of "glass"."""
    compounds = {f"{before}glass", f"{before}_glass"} if before else set()
    return after == "of" or not compounds.isdisjoint(wordnet.nouns())
