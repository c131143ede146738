"""The captioner names a thing's colour, and the matcher checks it in the thing's own region."""

import math
from collections.abc import Sequence

from vqarc.captioning.captioner import Prompt
from vqarc.captioning.dense import lexicon
from vqarc.captioning.dense.look import Look
from vqarc.captioning.dense.things import Thing
from vqarc.captioning.phrases import be, sentence_of, thing_key
from vqarc.records.boxes import area


def describe_colors(look: Look, things: Sequence[Thing], most: int) -> None:
    colored = [
        thing
        for thing in things
        if lexicon.is_among(thing.name, "things", "worn", "backdrops")
        and not lexicon.is_among(thing.name, "of no telling color", "parts")
    ]
    colored = sorted(colored, key=lambda thing: -thing.chance * area(thing.box) ** 0.2)[:most]
    questions = [f"What color {be(t.name)} {t.definite(look.size)}?" for t in colored]
    prompts = [Prompt(f"Answer in one word. {q}", max_tokens=1, branches=6) for q in questions]
    for thing, replies in zip(colored, look.ask(prompts), strict=True):
        said = dict.fromkeys(lexicon.words("colors"), 1e-3)
        for reply in replies:
            word = reply.text.lower().replace("grey", "gray").replace("silver", "gray")
            if word in said:
                said[word] += reply.probability
        crop = look.choose("colors", thing.vector)
        cells = look.choose("colors", look.own_cells(thing.name, thing.box))
        color = max(said, key=lambda word: math.log(said[word]) + (crop[word] + cells[word]) / 2)
        evidence = {"said": math.log(said[color]), "crop": crop[color], "cells": cells[color]}
        evidence["white"] = float(color == "white")  # the captioner's habit
        if color != thing_key(thing.name):
            text = sentence_of(thing.definite(look.size), be(thing.name), color)
            look.claims.append(thing.claim(text, "color", evidence))
