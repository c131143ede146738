"""The sample: real photographs, and drawn scenes to give the readers enough to learn from."""

import math
import random
from dataclasses import dataclass
from pathlib import Path

from PIL import Image, ImageDraw

from vqarc.core.params import DatasetParams
from vqarc.core.sentence import Box, Sentence
from vqarc.datasets import folder
from vqarc.datasets.records import Dataset, Question
from vqarc.knowledge.facts import Fact
from vqarc.text.words import NUMBER_WORDS

SCENES = 600
_CORNERS = {"triangle": 3, "square": 4, "pentagon": 5, "hexagon": 6, "star": 10, "circle": 48}
_COLORS = ("red", "green", "blue", "yellow", "purple", "orange", "black", "pink")
_PLACES = ("on the left", "in the middle", "on the right")
_CELL = 64


@dataclass(frozen=True)
class _Stack:
    """Equal shapes, one above another."""

    shape: str
    color: str
    count: int
    column: int

    @property
    def box(self) -> Box:
        return (self.column * _CELL, 0, (self.column + 1) * _CELL, self.count * _CELL)

    def sentence(self) -> Sentence:
        verb, ending = ("is", "") if self.count == 1 else ("are", "s")
        things = f"{NUMBER_WORDS[self.count]} {self.color} {self.shape}{ending}"
        return Sentence(f"There {verb} {things} {_PLACES[self.column]}.", "object", 1.0, self.box)


def load(params: DatasetParams, scratch: Path) -> Dataset:
    dataset = folder.load(params, scratch)
    chance = random.Random(params.seed)
    (scratch / "scenes").mkdir(parents=True, exist_ok=True)
    for number in range(SCENES):
        shapes, colors = chance.sample(list(_CORNERS), 3), chance.sample(_COLORS, 3)
        stacks = [_Stack(shapes[i], colors[i], chance.randint(1, 3), i) for i in range(3)]
        name = f"scenes/{number:03d}.png"
        _draw(stacks).save(scratch / name)
        dataset.drawn_images[name] = scratch / name
        dataset.drawn_descriptions[name] = [stack.sentence() for stack in stacks]
        split = "test" if number < SCENES * params.test_share else "train"
        for index, (kind, text, answer, fact) in enumerate(_ask(stacks, dataset.facts, chance)):
            question = Question(f"scene-{number}-{index}", name, text, answer, [split], type=kind)
            if fact:
                folder.rest_on(question, fact)
            dataset.questions.append(question)
    return dataset


def _ask(
    stacks: list[_Stack], facts: list[Fact], chance: random.Random
) -> list[tuple[str, str, str, Fact | None]]:
    first, second, third = chance.sample(stacks, 3)
    asked: list[tuple[str, str, str, Fact | None]] = [
        ("drawn: color", f"What color is the {first.shape}?", first.color, None),
        ("drawn: shape", f"Which shape is {_PLACES[second.column]}?", second.shape, None),
        ("drawn: count", f"How many {third.shape}s are there?", NUMBER_WORDS[third.count], None),
    ]
    # Several shapes share each trait, so the question alone does not give the answer away.
    drawn = {stack.shape for stack in stacks}
    traits = [fact for fact in facts if fact.subject in drawn and fact.relation == "HasA"]
    telling = [fact for fact in traits if sum(f.object == fact.object for f in traits) == 1]
    if telling:
        fact = chance.choice(telling)
        asked.append(("drawn: knowledge", f"Which shape has {fact.object}?", fact.subject, fact))
    return asked


def _draw(stacks: list[_Stack]) -> Image.Image:
    image = Image.new("RGB", (3 * _CELL, 3 * _CELL), "white")
    for stack in stacks:
        corners = _CORNERS[stack.shape]
        for row in range(stack.count):
            outline = []
            for corner in range(corners):
                angle = (2 * corner + 1) * math.pi / corners
                radius = 0.18 if stack.shape == "star" and corner % 2 == 0 else 0.44
                x = stack.column + 0.5 + radius * math.sin(angle)
                y = row + 0.5 + radius * math.cos(angle)
                outline.append((x * _CELL, y * _CELL))
            ImageDraw.Draw(image).polygon(outline, fill=stack.color)
    return image
