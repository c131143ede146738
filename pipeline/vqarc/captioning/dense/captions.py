"""Free text from the captioner, about the whole picture and about regions, checked by the matcher."""

import math
from collections.abc import Collection, Sequence

import numpy as np

from vqarc.captioning.captioner import Prompt, Reply
from vqarc.captioning.claims import Claim, chance_by
from vqarc.captioning.dense.look import Look
from vqarc.captioning.dense.things import Thing
from vqarc.captioning.phrases import sentence_of, some, whole_clause
from vqarc.records.boxes import area
from vqarc.text.coco_classes import classes_named

SCENE = Prompt("Describe the image.", "A photo of", 16)
REGION = Prompt("Describe the image.", "A photo of", 12)
DOING = Prompt("What is the person doing?", "The person is", 10)
WEARING = Prompt("What is the person wearing?", "The person is wearing", 8, r"[.,\n]")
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
            self._of_person(person, is_alone=fills_picture)
        for thing in [t for t in large if not t.is_person and area(t.box) < _LARGEST * whole][
            :others
        ]:
            (replies,) = self._look.ask([REGION], self._look.crop(thing.box))
            for text, evidence in self._checked(replies, thing.vector, "{}"):
                if classes_named(text, self._classes)[:1] == [thing.label]:
                    self._look.claims.append(
                        Claim(
                            sentence_of(text), "caption", thing.box, "scene", evidence, thing.chance
                        )
                    )

    def _of_person(self, person: Thing, is_alone: bool) -> None:
        look, subject, given = self._look, some(person.name), person.chance
        doing, wearing = look.ask([DOING, WEARING], None if is_alone else look.crop(person.box))
        actions = self._checked(doing, person.vector, "a person {}")
        for text, evidence in self._checked(wearing, person.vector, "a person wearing {}"):
            claim = Claim(
                sentence_of(person.subject, "is wearing", text),
                "caption",
                person.box,
                "wearing",
                evidence,
                given,
            )
            chance = chance_by("wearing", evidence)
            if chance > _SURE and any(chance_by("doing", own) > _SURE for _, own in actions):
                subject, given, claim = f"{subject} in {text}", given * chance, claim.untold()
            look.claims.append(claim)
        for text, evidence in actions:
            look.claims.append(
                Claim(
                    sentence_of(subject, "is", text), "action", person.box, "doing", evidence, given
                )
            )

    def _checked(
        self, replies: list[Reply], region: np.ndarray, phrase: str
    ) -> list[tuple[str, dict[str, float]]]:
        """The reply's text with the evidence for it, unless it is empty."""
        if not replies or not (text := whole_clause(replies[0].text, replies[0].finished)):
            return []
        look, labels = self._look, {thing.label for thing in self._things}
        names = [look.numbers[name] for name in classes_named(text, look.names)]
        evidence = {
            "fluency": max(replies[0].log_probability / (len(replies[0].text.split()) + 1), -3),
            "fit": look.text_fits([phrase.format(text)], region)[0],
            "weakest": float(look.peaks[names].min(initial=0)),
            "undetected": float(not labels.issuperset(classes_named(text, self._classes))),
        }
        return [(text, evidence)]
