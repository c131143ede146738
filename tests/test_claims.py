"""From boxes and chances to sentences, and how true paragraphs are. No model runs here."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from vqarc.captioning.claims import Claim
from vqarc.captioning.dense.counts import count_claims
from vqarc.captioning.dense.relations import relation_of
from vqarc.captioning.dense.source import MAX_WORDS, paragraph_of
from vqarc.captioning.dense.things import Thing
from vqarc.datasets.coco_boxes import load_boxes
from vqarc.errors import UserError
from vqarc.evaluation.grounding import grounding
from vqarc.records.sentence import Sentence
from vqarc.text.coco_classes import classes_named

SIZE = (100, 100)


def related(name, box, other, other_box):
    things = [Thing(n, b, 1, None, n) for n, b in ((name, box), (other, other_box))]
    return (relation := relation_of(*things, SIZE)) and relation.word


@pytest.mark.parametrize(
    ("name", "box", "word", "other", "other_box"),
    [
        ("book", (30, 40, 45, 55), "on", "bed", (10, 45, 90, 90)),
        ("picture", (30, 10, 60, 35), "above", "sofa", (10, 45, 90, 90)),
        ("person", (40, 10, 60, 60), "riding", "horse", (20, 35, 80, 90)),
        ("person", (40, 10, 60, 90), "holding", "cup", (55, 40, 65, 50)),
        ("chair", (30, 50, 60, 98), "in front of", "desk", (10, 40, 90, 80)),
    ],
)
def test_a_relation_is_never_stated_backwards(name, box, word, other, other_box):
    assert related(name, box, other, other_box) == word
    assert related(other, other_box, name, box) != word


boxes = st.tuples(*[st.integers(0, 60)] * 2, *[st.integers(1, 40)] * 2).map(
    lambda b: (b[0], b[1], b[0] + b[2], b[1] + b[3])
)


@given(boxes, boxes)
def test_left_and_right_are_as_in_the_picture(one, other):
    word = related("lamp", one, "vase", other)
    assert word != (
        "to the right of" if one[0] + one[2] < other[0] + other[2] else "to the left of"
    )


def test_a_doubtful_count_becomes_a_lower_bound():
    def told(chances):
        return [sentence.text for sentence in paragraph_of(count_claims("sheep", chances, 1))]

    assert told([0.99, 0.99, 0.98, 0.02]) == ["There are three sheep."]
    assert told([0.99, 0.99, 0.5, 0.5, 0.5]) == ["There are at least two sheep."]
    assert told([0.99, 0.05]) == []


def test_a_paragraph_has_the_likeliest_claims_that_fit_and_says_nothing_twice():
    def claim(text, given=1.0):
        return Claim(text, "object", (0, 0, 9, 9), "measured", {}, given)

    said = [claim("A man is skiing."), claim("The man is skiing."), claim("It is a yeti.", 0.4)]
    assert [s.text for s in paragraph_of(said)] == ["A man is skiing."]
    fuller = claim("A man is skiing downhill.", 0.9)
    assert [(s.text, s.score) for s in paragraph_of([*said, fuller])] == [(fuller.text, 0.891)]
    many = [claim(f"Sign w{number} hangs here.", 0.8 + number / 1000) for number in range(100)]
    assert paragraph_of(many) == [own.sentence() for own in many[-(MAX_WORDS // 4) :]]


@pytest.mark.parametrize(
    ("text", "classes"),
    [
        ("Two women eat hot dogs.", ["person", "hot dog"]),
        ("An orange cat is next to an orange.", ["cat", "orange"]),
        ("The cup is orange.", []),
        ("There is toilet paper on the sofa.", ["couch"]),
    ],
)
def test_the_classes_that_a_text_names(text, classes):
    assert (
        classes_named(text, ["person", "dog", "hot dog", "cat", "orange", "toilet", "couch"])
        == classes
    )


def test_paragraphs_against_peoples_boxes_and_captions(tmp_path):
    images = [{"id": 7, "file_name": "a.jpg", "width": 100, "height": 100}]
    names = ["dog", "cat", "bench", "kite", "person"]
    instances = {
        "images": images,
        "categories": [{"id": number, "name": name} for number, name in enumerate(names)],
        "annotations": [
            {"image_id": 7, "category_id": n, "bbox": [10, 10, 40, 40]} for n in (0, 1)
        ],
    }
    captions = {"images": images, "annotations": [{"image_id": 7, "caption": "A dog on a bench."}]}
    (tmp_path / "instances_val.json").write_text(json.dumps(instances))
    (tmp_path / "captions_val.json").write_text(json.dumps(captions))
    paragraph = [
        Sentence("A puppy is on a bench.", box=(12, 10, 50, 52)),
        Sentence("There is a kite.", box=(60, 0, 70, 10)),
        Sentence("There is grass.", box=(0, 60, 100, 100)),
        Sentence("A man is walking.", box=(0, 0, 100, 100)),
    ]
    measured = grounding(
        {"a.jpg": paragraph, "b.jpg": []}, load_boxes(tmp_path, ["a.jpg", "b.jpg"])
    )
    assert measured == {"invented": 50, "found": 50, "boxed": 75, "placed": 50}

    (tmp_path / "instances_val.json").write_text('{"images": []}')
    with pytest.raises(UserError, match="not in COCO's format"):
        load_boxes(tmp_path, ["a.jpg"])
