import pytest

from vqarc.config.params import SelectParams
from vqarc.context.geometry import placements
from vqarc.context.select import select
from vqarc.records.sentence import Sentence

BOXES = {
    "There is a bed in the middle.": (220, 220, 520, 420),
    "There is a nightstand on the left.": (120, 280, 210, 400),
    "There is a lamp on the left.": (140, 200, 190, 285),
    "There is a picture at the top.": (300, 60, 440, 170),
    "There is a television on the right.": (540, 240, 640, 340),
    "There are slippers at the bottom.": (330, 430, 400, 480),
    "There is a speck at the top left.": (5, 5, 5, 5),
}
ROOM = [Sentence(text, "object", 0.9, box) for text, box in BOXES.items()]


@pytest.mark.parametrize(
    ("question", "text"),
    [
        ("What is on the left side of the bed?", "The nightstand is left of the bed."),
        ("What is to the right of the bed?", "The television is right of the bed."),
        ("What is LEFT of the TV?", "The bed is left of the television."),
        ("What is on the night stand?", "The lamp is on the nightstand."),
        ("What is under the lamp?", "The nightstand is below the lamp."),
        ("What hangs on the wall above the bed?", "The picture is above the bed."),
        ("What is in front of the bed?", "The slippers are in front of the bed."),
        ("What is the largest object?", "The bed is large."),
    ],
)
def test_the_thing_that_fits_best_comes_first_with_its_box(question, text):
    best = placements(question, ROOM)[0]
    (box,) = (box for told, box in BOXES.items() if text.split()[1] in told)
    assert (best.text, best.box) == (text, box)


def test_a_relation_is_not_told_backwards():
    assert not any("television" in s.text for s in placements("What is left of the bed?", ROOM))


@pytest.mark.parametrize("question", ["What is left of the sofa?", "What color is the bed?"])
def test_nothing_is_said_without_a_relation_to_a_thing_that_is_there(question):
    assert placements(question, ROOM) == placements(question, [Sentence("A bed.")]) == []


def test_only_a_context_with_geometry_has_them():
    question = "What is on the nightstand?"
    assert select(question, ROOM, [], [], SelectParams()) == ROOM
    assert select(question, ROOM, [], [], SelectParams(geometry=True))[0].kind == "focus"
