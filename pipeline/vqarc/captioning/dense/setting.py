"""The place, the time of day, what is being done, and what things are made of.

The matcher ranks the lexicon's words and the captioner's own, and the captioner must agree.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from vqarc.captioning.claims import Claim
from vqarc.captioning.dense.lexicon import is_among
from vqarc.captioning.dense.look import Look
from vqarc.captioning.dense.survey import Said, Survey
from vqarc.captioning.dense.things import Thing
from vqarc.captioning.matcher import unit
from vqarc.captioning.phrases import be, sentence_of, some
from vqarc.records.boxes import area

_MOST_MATERIALS, _LEAST_MATERIAL_FIT = 4, -1.0

type Guess = tuple[str, Claim]  # with the question that checks it


def describe_setting(look: Look, things: Sequence[Thing], survey: Survey) -> None:
    guesses = [
        *_surroundings(look, survey.places),
        *_activities(look, things, survey.activities),
        *_materials(look, things),
    ]
    said = look.odds_of_yes([question for question, _ in guesses])
    for (_, claim), odds in zip(guesses, said, strict=True):
        look.claims.append(replace(claim, evidence={**claim.evidence, "yes": odds}))


def _best(look: Look, group: str, vector: np.ndarray) -> tuple[str, dict[str, float]]:
    word, fit = next(iter(look.choose(group, vector).items()))
    return word, {"fit": fit}


def _proposed(
    look: Look, group: str, vector: np.ndarray, said: Said
) -> dict[str, dict[str, float]]:
    """The word that both models favour and the captioner's first, with the evidence for each."""
    fits = look.choose(group, vector, said)
    agreed = max(fits, key=lambda word: fits[word] + math.log(said.get(word, 0) + 0.05))
    return {
        word: {"fit": fits[word], "named": said.get(word, 0.0) ** 0.5}
        for word in (agreed, *list(said)[:1])
    }


def _surroundings(look: Look, places: Said) -> Iterator[Guess]:
    whole = look.scan.views[0]
    for place, evidence in _proposed(look, "places", whole, places).items():
        text = f"The place is {some(place)}."
        yield f"Is this {some(place)}?", Claim(text, "scene", None, "place", evidence)
    setting, evidence = _best(look, "settings", look.scan.cells.mean((0, 1)))
    yield f"Is this {setting}?", Claim(f"It is {setting}.", "scene", None, "setting", evidence)
    if setting == "outdoors":
        time, evidence = _best(look, "times", whole)
        yield f"Is it {time}?", Claim(f"It is {time}.", "scene", None, "time", evidence)


def _activities(look: Look, things: Sequence[Thing], said: Said) -> Iterator[Guess]:
    """The picture says what is being done, and each one's crop says who is doing it."""
    if people := [thing for thing in things if thing.is_person]:
        largest = max(people, key=lambda thing: area(thing.box))
        vector = unit(largest.vector + look.scan.views[0])
        for activity, evidence in _proposed(look, "activities", vector, said).items():
            fits = [look.choose("activities", own.vector, said)[activity] for own in people]
            person = people[np.argmax(fits + np.log([area(own.box) for own in people]))]
            text = sentence_of(person.subject, "is", activity)
            yield f"Is someone {activity}?", person.claim(text, "activity", evidence, "action")


def _materials(look: Look, things: Sequence[Thing]) -> Iterator[Guess]:
    for thing in [t for t in things if is_among(t.name, "of any material")][:_MOST_MATERIALS]:
        material, evidence = _best(look, "materials", look.own_cells(thing.name, thing.box))
        if evidence["fit"] > _LEAST_MATERIAL_FIT:
            text = sentence_of(thing.definite(look.size), be(thing.name), "made of", material)
            question = f"Is the {thing.name} made of {material}?"
            yield question, thing.claim(text, "material", evidence)
