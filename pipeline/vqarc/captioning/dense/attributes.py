"""Words for a picture or a thing that the matcher picks from a list, and the captioner confirms."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from vqarc.captioning.captioner import Prompt, Reply
from vqarc.captioning.claims import Claim
from vqarc.captioning.dense import lexicon
from vqarc.captioning.dense.look import Look
from vqarc.captioning.dense.things import Thing
from vqarc.captioning.matcher import unit
from vqarc.captioning.objects import color_counts
from vqarc.captioning.phrases import be, place_of, sentence_of, some, thing_key
from vqarc.records.boxes import area
from vqarc.records.sentence import Box


class _Guess(NamedTuple):
    question: str
    text: str
    rule: str
    fit: float
    kind: str = "scene"
    box: Box | None = None
    given: float = 1.0


def describe_setting(look: Look, things: Sequence[Thing], places: list[Reply]) -> None:
    """The place, the weather, what is being done, and what things are made of."""
    whole, guesses = look.scan.views[0], []

    def best(group: str, vector: np.ndarray) -> tuple[str, float]:
        return next(iter(look.choose(group, vector).items()))

    fits, said = look.choose("places", whole), {r.text.lower(): r.probability for r in places}
    place = max(fits, key=lambda name: fits[name] + math.log(said.get(name, 0) + 0.05))
    guesses.append(
        _Guess(f"Is this {some(place)}?", f"The place is {some(place)}.", "place", fits[place])
    )
    setting, fit = best("settings", look.scan.cells.mean((0, 1)))
    guesses.append(_Guess(f"Is this {setting}?", f"It is {setting}.", "setting", fit))
    if setting == "outdoors":
        for group in ("weather", "times"):
            word, fit = best(group, whole)
            guesses.append(_Guess(f"Is it {word}?", f"It is {word}.", group, fit))
    for person in sorted((t for t in things if t.is_person), key=lambda t: -area(t.box))[:1]:
        activity, fit = best("activities", unit(person.vector + whole))
        text = sentence_of(person.subject, "is", activity)
        guesses.append(
            _Guess(
                f"Is someone {activity}?",
                text,
                "activity",
                fit,
                "action",
                person.box,
                person.chance,
            )
        )
    for thing in [t for t in things if lexicon.is_among(t.name, "of any material")][:4]:
        material, fit = best("materials", _own_cells(look, thing))
        text = sentence_of(_definite(look, thing), be(thing.name), "made of", material)
        question = f"Is the {thing.name} made of {material}?"
        if fit > -1:
            guesses.append(
                _Guess(question, text, "material", fit, "object", thing.box, thing.chance)
            )
    for guess, odds in zip(guesses, look.odds_of_yes([g.question for g in guesses]), strict=True):
        evidence = {"fit": guess.fit, "yes": odds}
        if guess.rule == "place":
            evidence["named"] = said.get(place, 0.0) ** 0.5
        look.claims.append(Claim(guess.text, guess.kind, guess.box, guess.rule, evidence, guess.given))


def describe_colors(look: Look, things: Sequence[Thing], most: int) -> None:
    """The captioner names colours, and the matcher checks them in the thing's own region."""
    colored = [t for t in things if not t.is_person and t.name in lexicon.words("names") and not lexicon.is_among(t.name, "of no telling color")]
    colored = sorted(colored, key=lambda thing: -thing.chance * area(thing.box) ** 0.2)[:most]
    questions = [f"What color {be(t.name)} {_definite(look, t)}?" for t in colored]
    prompts = [Prompt(f"Answer in one word. {q}", max_tokens=1, branches=6) for q in questions]
    for thing, replies in zip(colored, look.ask(prompts), strict=True):
        said = dict.fromkeys(lexicon.words("colors"), 1e-3)
        for reply in replies:
            word = reply.text.lower().replace("grey", "gray").replace("silver", "gray")
            if word in said:
                said[word] += reply.probability
        crop, cells = (look.choose("colors", v) for v in (thing.vector, _own_cells(look, thing)))
        color = max(said, key=lambda word: math.log(said[word]) + (crop[word] + cells[word]) / 2)
        evidence = {"said": math.log(said[color]), "crop": crop[color], "cells": cells[color]}
        evidence["pixels"] = (color_counts(look.picture, thing.box)[color] / 256) ** 0.5
        evidence["white"] = float(color == "white")  # the captioner's habit
        text = sentence_of(_definite(look, thing), be(thing.name), color)
        if color != thing_key(thing.name):
            look.claims.append(Claim(text, "object", thing.box, "color", evidence, thing.chance))


def _definite(look: Look, thing: Thing) -> str:
    return (
        f"the {thing.name} {place_of(thing.box, look.size) if thing.has_namesakes else ''}".strip()
    )


def _own_cells(look: Look, thing: Thing) -> np.ndarray:
    """The mean of the cells in its box, as far as each shows the thing and not what is behind."""
    where = look.cells_of(thing.box)
    weights = np.exp(look.cells[where][..., look.numbers[thing.name]])
    return unit(np.tensordot(weights, look.scan.cells[where], 2))
