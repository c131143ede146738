"""The captioner's free text about the picture and its regions, checked by the matcher."""

import math
from collections.abc import Collection, Sequence

import numpy as np

from vqarc.captioning.captioner import Prompt, Reply
from vqarc.captioning.claims import Claim, chance_by
from vqarc.captioning.dense import lexicon
from vqarc.captioning.dense.look import Look
from vqarc.captioning.dense.things import Thing
from vqarc.captioning.phrases import sentence_of, some, whole_clause
from vqarc.records.boxes import area
from vqarc.text.coco_classes import classes_named

CAPTION = Prompt("Write a short caption.", "", 16)
_DOING = Prompt("What is the person doing?", "The person is", 10)
_WEARING = Prompt("What is the person wearing?", "The person is wearing", 8, r"[.,\n]")
_LEAST_FIT_OF_DRESS = -1.5  # the captioner calls any outfit one
_SURE = 0.85  # of what someone wears and does, to tell both in one sentence
_SMALLEST, _LARGEST = 0.02, 0.5  # of the picture: a region that is worth a crop of its own


class Captions:
    def __init__(self, look: Look, things: Sequence[Thing], classes: Collection[str]) -> None:
        self._look, self._things, self._classes = look, things, classes

    def of_scene(self, replies: list[Reply]) -> None:
        for text, evidence in self._checked(replies, self._look.scan.views[0], "{}"):
            self._look.claims.append(Claim(sentence_of(text), "caption", None, "scene", evidence))

    def of_regions(self, people: int, others: int) -> None:
        """Of so many of the largest. Each costs another pass of the captioner's vision encoder."""
        whole = math.prod(self._look.size)
        large = [t for t in self._things if t.label and area(t.box) >= _SMALLEST * whole]
        large.sort(key=lambda thing: -area(thing.box))
        for person in [thing for thing in large if thing.is_person][:people]:
            fills_picture = area(person.box) > _LARGEST * whole / 2 and not person.has_namesakes
            self._of_person(person, fills_picture)
        parts = [t for t in large if not t.is_person and area(t.box) < _LARGEST * whole]
        for thing in parts[:others]:
            (replies,) = self._look.ask([CAPTION], self._look.crop(thing.box))
            for text, evidence in self._checked(replies, thing.vector, "{}"):
                if classes_named(text, self._classes)[:1] == [thing.label]:
                    self._look.claims.append(
                        thing.claim(sentence_of(text), "scene", evidence, "caption")
                    )

    def _of_person(self, person: Thing, fills_picture: bool) -> None:
        look, subject, given = self._look, some(person.name), person.chance
        crop = None if fills_picture else look.crop(person.box)
        doing, wearing = look.ask([_DOING, _WEARING], crop)
        actions = self._checked(doing, person.vector, "a person {}")
        actions = [(action, own) for action, own in actions if not own["undetected"]]
        for clothes, evidence in self._checked(wearing, person.vector, "a person wearing {}"):
            if "dress" in clothes and look.peaks[look.numbers["dress"]] < _LEAST_FIT_OF_DRESS:
                continue
            text = sentence_of(person.subject, "is wearing", clothes)
            claim = person.claim(text, "wearing", evidence, "caption")
            chance = chance_by("wearing", evidence)
            is_sure = min(chance, *(chance_by("doing", own) for _, own in actions), 1) > _SURE
            if actions and is_sure and classes_named(clothes, lexicon.words("worn")):
                subject, given, claim = f"{subject} in {clothes}", claim.chance, claim.untold()
            look.claims.append(claim)
        for action, evidence in actions:
            text = sentence_of(subject, "is", action)
            look.claims.append(Claim(text, "action", person.box, "doing", evidence, given))

    def _checked(
        self, replies: list[Reply], region: np.ndarray, phrase: str
    ) -> list[tuple[str, dict[str, float]]]:
        """The reply's text with the evidence for it, unless it is empty."""
        text = whole_clause(replies[0].text, replies[0].finished) if replies else ""
        if not text or "can see" in text:  # so begins a list that goes round in circles
            return []
        text = text.replace(" color ", " ")
        look, labels = self._look, {thing.label for thing in self._things}
        names = [look.numbers[name] for name in classes_named(text, look.names)]
        evidence = {
            "fluency": max(replies[0].log_probability / (len(replies[0].text.split()) + 1), -3),
            "fit": look.text_fits([phrase.format(text)], region)[0],
            "weakest": float(look.peaks[names].min(initial=0)),
            "undetected": float(not labels.issuperset(classes_named(text, self._classes))),
        }
        return [(text, evidence)]
