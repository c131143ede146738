"""The dense and text sources, with their real weights."""

import shutil

import pytest
import torch
from PIL import Image, ImageDraw, ImageFont
from transformers import SiglipVisionConfig, SiglipVisionModel

from helpers import PHOTOS
from vqarc.captioning import ocr
from vqarc.captioning.dense import lexicon
from vqarc.captioning.dense.source import MAX_WORDS, Dense
from vqarc.captioning.matcher import Matcher
from vqarc.captioning.matcher_parts import RegionTower, ScanTower
from vqarc.captioning.text import Text
from vqarc.config.params import DescribeParams
from vqarc.io import store
from vqarc.io.images import Picture
from vqarc.io.parts import Parts
from vqarc.records.boxes import iou
from vqarc.text.answers import mentions

COFFEE = PHOTOS / "coffee.jpg"


@pytest.fixture(scope="module")
def dense():
    return Dense(DescribeParams())


def write(path, lines, size=(800, 1000), height=28):
    page = Image.new("RGB", size, "white")
    for number, line in enumerate(lines):
        place = (60, 60 + 2.2 * height * number)
        ImageDraw.Draw(page).text(place, line, "black", ImageFont.load_default(height))
    page.save(path)
    return Picture(path)


def test_a_photo_gets_true_sentences_with_boxes_whatever_came_before(dense, tmp_path, monkeypatch):
    picture = Picture(COFFEE)
    paragraph = dense.describe(picture)
    texts = [sentence.text for sentence in paragraph]
    assert all(mentions(" ".join(texts), thing) for thing in ("cup", "spoon", "coffee"))
    assert not any(mentions(" ".join(texts), thing) for thing in ("person", "may"))
    assert len(set(texts)) == len(texts) and len(" ".join(texts).split()) <= MAX_WORDS
    assert all(0.5 < sentence.score <= 1 for sentence in paragraph)
    (spoon,) = (s.box for s in paragraph if s.text.startswith("There is a spoon"))
    assert iou(spoon, (278, 55, 362, 278)) > 0.7
    boxes, (width, height) = [s.box for s in paragraph if s.box], picture.size
    assert len(boxes) > len(paragraph) / 2
    assert all(0 <= x0 < x1 <= width and 0 <= y0 < y1 <= height for x0, y0, x1, y1 in boxes)

    dense.describe(Picture(PHOTOS / "cat.jpg"))
    with store.elsewhere(tmp_path / "empty"):
        assert dense.describe(Picture(COFFEE)) == paragraph

    monkeypatch.delattr(Parts, "run")  # a described picture needs no model, under any name
    monkeypatch.delattr(ocr, "_engine")
    assert dense.describe(Picture(shutil.copy(COFFEE, tmp_path / "renamed.jpg"))) == paragraph


@pytest.mark.parametrize("size", [(1, 1), (640, 480), (4000, 3)])
def test_a_blank_picture_is_called_blank(dense, tmp_path, size):
    Image.new("RGB", size, "white").save(tmp_path / "blank.png")
    (sentence,) = dense.describe(Picture(tmp_path / "blank.png"))
    assert sentence.text == "The picture is blank, and all white."


def test_a_document_is_read_and_no_room_is_invented(dense, tmp_path):
    lines = ["Invoice 2041", "Two chairs and a kitchen table", "Total: 380 euros", "Pay by March"]
    medium, *read = dense.describe(write(tmp_path / "page.png", lines))
    assert medium.text.startswith("The picture is a")
    assert [(s.kind, s.text.split('"')[1]) for s in read] == [("text", line) for line in lines]


def test_no_line_of_a_clear_page_is_lost(tmp_path):
    lines = [
        "The water will be turned off on Monday 14 March from 9 am",
        "until 3 pm while the main pipe is replaced. Please fill a kettle",
        "the night before and keep your dog away from the trench.",
        "Thank you for your patience.",
    ]
    read = Text(DescribeParams()).describe(write(tmp_path / "page.png", lines, height=18))
    assert [sentence.text.split('"')[1] for sentence in read] == lines


def test_the_text_source_gives_each_sign_its_box(tmp_path):
    source = Text(DescribeParams())
    (sign,) = source.describe(write(tmp_path / "sign.png", ["NO PARKING"], (900, 600), 50))
    assert sign.text == 'The text at the top left reads "NO PARKING".'
    assert iou(sign.box, (60, 65, 365, 115)) > 0.6
    assert source.describe(Picture(PHOTOS / "cat.jpg")) == []


def test_the_shipped_vectors_are_those_of_the_lexicon(monkeypatch):
    matcher = Matcher("auto")
    (fresh,) = matcher.texts(["a photo of a guitar."])
    monkeypatch.delattr(Matcher, "texts")
    shipped = {group: lexicon.vectors.__wrapped__(matcher, group) for group in lexicon.GROUPS}
    assert lexicon.words("names")[(shipped["names"] @ fresh).argmax()] == "guitar"
    assert lexicon.embed(matcher, "names", ["tennis", "beach", "guitar"])[2] @ fresh > 0.98


@pytest.mark.parametrize("tower", [RegionTower, ScanTower])
def test_the_matchers_pooling_is_that_of_transformers(tower):
    sizes = {"hidden_size": 32, "intermediate_size": 48, "num_attention_heads": 4}
    config = SiglipVisionConfig(**sizes, num_hidden_layers=1, image_size=tower.side, patch_size=16)
    model, pixels = SiglipVisionModel(config).eval(), torch.randn(2, 3, tower.side, tower.side)
    (vectors,) = tower(model)(pixels)
    expected = torch.nn.functional.normalize(model(pixels).pooler_output)
    torch.testing.assert_close(vectors.reshape(2, -1, 32)[:, 0], expected)
