import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from PIL import Image

from vqarc.captioning.focus import gather_focus
from vqarc.captioning.sources import describe_images
from vqarc.config.params import DescribeParams, FocusParams
from vqarc.errors import UserError
from vqarc.io.focus import Focus, write_focus
from vqarc.io.paragraphs import Paragraph, read_paragraphs, write_paragraphs
from vqarc.records.question import Asked
from vqarc.records.sentence import Sentence


@pytest.fixture
def picture(tmp_path):
    Image.new("RGB", (1440, 720)).save(tmp_path / "v7w_7.jpg")
    return {"v7w_7.jpg": tmp_path / "v7w_7.jpg"}


def imported(path, images, source="file", **params):
    return describe_images(images, DescribeParams(source=source, file=str(path), **params))


def test_a_footer_is_no_picture_but_one_with_nothing_to_say_is(tmp_path):
    (tmp_path / "p.csv").write_text("image,text\na.jpg,A cat.\nb.jpg,\nc,\nTotal,\n")
    assert list(read_paragraphs(tmp_path / "p.csv")) == ["a.jpg", "b.jpg", "c"]


@pytest.mark.parametrize("suffix", ["parquet", "jsonl", "csv"])
def test_paragraphs_come_back_whole(tmp_path, suffix):
    sentences = [Sentence('=A "cat", é', "object", 0.5, (1, 2.5, 3, 4)), Sentence("None")]
    paragraphs = {"a b/é.jpg": Paragraph(sentences, "ab12", (30, 20)), "empty.jpg": Paragraph()}
    write_paragraphs(tmp_path / f"p.{suffix}", paragraphs, {"source": "test"})
    assert read_paragraphs(tmp_path / f"p.{suffix}") == paragraphs


def test_image_and_text_are_enough_and_missing_images_are_reported(tmp_path):
    (tmp_path / "p.csv").write_text("Text;Image\na cat;a.png\n")
    described = imported(tmp_path / "p.csv", {"a.jpg": None, "b.jpg": None})
    assert described.paragraphs["a.jpg"].sentences == [Sentence("a cat", "caption")]
    with pytest.raises(UserError, match=r"no paragraph for b\.jpg"):
        described.report_failures(False, "the switch")


def test_paragraphs_about_other_pixels_need_consent(tmp_path, picture):
    written = Paragraph([Sentence("a cat", box=(0, 0, 50, 25))], "0" * 64, (100, 50))
    write_paragraphs(tmp_path / "p.parquet", {"v7w_7.jpg": written}, {})
    with pytest.raises(UserError, match="other files than v7w_7"):
        imported(tmp_path / "p.parquet", picture)
    described = imported(tmp_path / "p.parquet", picture, allow_changed=True)
    assert described.paragraphs["v7w_7.jpg"].sentences[0].box == (0, 0, 720, 360)


def test_a_newer_format_is_refused(tmp_path):
    table = pa.table({"image": ["a.jpg"], "text": ["x"]})
    pq.write_table(
        table.replace_schema_metadata({"vqarc": '{"format_version": 99}'}), tmp_path / "p.parquet"
    )
    with pytest.raises(UserError, match=r"format version 99.*upgrade"):
        read_paragraphs(tmp_path / "p.parquet")


@pytest.mark.parametrize(
    ("source", "content", "expected"),
    [
        (
            "densecap",
            {
                "results": [
                    {
                        "img_name": "v7w_7.jpg",
                        "captions": ["a cat"],
                        "scores": [2.5],
                        "boxes": [[10, 20, 30, 40]],
                    }
                ]
            },
            Sentence("a cat", score=2.5, box=(20, 40, 80, 120)),
        ),
        (
            "visual-genome",
            [
                {
                    "id": 7,
                    "regions": [{"phrase": "a cat ", "x": 10, "y": 20, "width": 30, "height": 40}],
                }
            ],
            Sentence("a cat", box=(10, 20, 40, 60)),
        ),
        (
            "coco",
            {
                "images": [{"id": 3, "file_name": "v7w_7.jpg"}],
                "annotations": [{"image_id": 3, "caption": "a cat\n"}],
            },
            Sentence("a cat"),
        ),
    ],
)
def test_other_formats(tmp_path, picture, source, content, expected):
    (tmp_path / "in.json").write_text(json.dumps(content))
    assert imported(tmp_path / "in.json", picture, source).paragraphs["v7w_7.jpg"].sentences == [
        expected
    ]
    (tmp_path / "in.json").write_text('[{"other": 1}]')
    with pytest.raises(UserError, match="not in the format"):
        imported(tmp_path / "in.json", picture, source)


class Fixed:
    def __init__(self, params):
        pass

    def describe(self, picture):
        return [Sentence("A Cat"), Sentence(f"{picture.size[0]} wide")]


def test_a_union_with_a_users_source_drops_repeats(tmp_path, picture):
    (tmp_path / "p.csv").write_text("image,text\nv7w_7.jpg,a cat\n")
    described = imported(tmp_path / "p.csv", picture, f"file+{__name__}:Fixed")
    assert [s.text for s in described.paragraphs["v7w_7.jpg"].sentences] == ["a cat", "1440 wide"]


def test_focus_is_exported_and_imported(tmp_path):
    focus = Focus([Sentence("It is surely red.", "focus", 0.9)], "Red")
    write_focus(tmp_path / "focus.csv", {("a.jpg", "What color?"): focus}, {})
    params = FocusParams(source="file", file=str(tmp_path / "focus.csv"))
    asked, other = (Asked("0", "a.jpg", text, [], "") for text in ("what  color?", "Why?"))
    found, _ = gather_focus({"a.jpg": [asked]}, {"a.jpg": None}, params, DescribeParams())
    assert found == {("a.jpg", "what  color?"): focus}
    with pytest.raises(UserError, match=r"no focus for a\.jpg: 'Why"):
        gather_focus({"a.jpg": [other]}, {"a.jpg": None}, params, DescribeParams())


def test_boxes_as_fractions_and_at_densecaps_own_size(tmp_path, picture):
    (tmp_path / "p.csv").write_text("image,text,x0,y0,x1,y1\nv7w_7.jpg,a cat,0.5,0,1,0")
    result = {
        "img_name": "v7w_7.jpg",
        "captions": ["a"],
        "scores": [1],
        "boxes": [[180, 0, 180, 0]],
    }
    (tmp_path / "d.json").write_text(json.dumps({"opt": {"image_size": 360}, "results": [result]}))
    for name, source in (("p.csv", "file"), ("d.json", "densecap")):
        (sentence,) = imported(tmp_path / name, picture, source).paragraphs["v7w_7.jpg"].sentences
        assert sentence.box == (720, 0, 1440, 0)


class Fussy(Fixed):
    def describe(self, picture):
        return super().describe(picture) if picture.path.exists() else 1 / 0


def test_any_failure_costs_one_picture_only(tmp_path, picture):
    images = {"other.jpg": tmp_path / "other.jpg", **picture}
    described = describe_images(images, DescribeParams(source=f"{__name__}:Fussy"))
    assert list(described.paragraphs) == ["v7w_7.jpg"]
    assert "ZeroDivisionError" in described.failures["other.jpg"]
