"""The caption sources that look at pixels, with their real weights."""

import json
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
import torch
from PIL import Image

from helpers import PHOTOS, run
from vqarc.captioning.captioner import ChatCaptioner, Prompt, load_captioner
from vqarc.captioning.detector import Detector
from vqarc.captioning.focus import CaptionerFocus, load_focus_source
from vqarc.captioning.objects import Objects, main_color
from vqarc.captioning.phrases import there_is, thing_name, whole_clause
from vqarc.captioning.smolvlm import SmolVLM
from vqarc.config.params import CAPTIONER, DescribeParams, FocusParams
from vqarc.context.provenance import context_params
from vqarc.io import hub, schemas, store
from vqarc.io.images import Picture
from vqarc.io.paragraphs import read_paragraphs
from vqarc.records.question import Asked


def test_the_token_tree_says_what_stock_generation_says(tmp_path):
    from transformers import AutoModelForImageTextToText, AutoProcessor

    square = Image.open(PHOTOS / "coffee.jpg").resize((512, 512))
    square.save(tmp_path / "square.png")
    questions = ["What is in the cup?", "What is in the picture? Name three things."]
    prompts = [Prompt(question, max_tokens=6, stop="$^") for question in questions]
    ours = SmolVLM(CAPTIONER, "float32").reply_many([(Picture(tmp_path / "square.png"), prompts)])[
        0
    ]

    weights = hub.find(CAPTIONER)
    processor = AutoProcessor.from_pretrained(weights.folder, do_image_splitting=False)
    model = weights.load(AutoModelForImageTextToText, dtype=torch.float32)
    for question, (reply,) in zip(questions, ours, strict=True):
        turn = {"role": "user", "content": [{"type": "image"}, {"type": "text", "text": question}]}
        text = processor.apply_chat_template([turn], add_generation_prompt=True)
        inputs = processor(
            text=text, images=[square], return_tensors="pt", size={"longest_edge": 512}
        )
        tokens = model.generate(**inputs, max_new_tokens=6, do_sample=False)[
            0, inputs.input_ids.shape[1] :
        ]
        assert reply.text == processor.decode(tokens, skip_special_tokens=True).strip()


def test_pictures_that_run_together_as_on_a_gpu_get_the_same_replies(tmp_path, monkeypatch):
    captioner, prompts = SmolVLM(CAPTIONER, "float32"), [Prompt("What is this?", "", 4)]
    more = [*prompts, Prompt("Say what color the largest thing is.", "", 2, branches=3)]
    requests = [(Picture(PHOTOS / "cat.jpg"), prompts), (Picture(PHOTOS / "coffee.jpg"), more)]
    with store.elsewhere(tmp_path / "together"):
        together = captioner.reply_many(requests)
    generate = captioner._generate

    def cramped(part):
        if len(part) > 1:
            raise torch.OutOfMemoryError
        return generate(part)

    monkeypatch.setattr(captioner, "_generate", cramped)
    with store.elsewhere(tmp_path / "apart"):
        apart = captioner.reply_many(requests)
    texts = [[replies[0][0].text for replies in found] for found in (together, apart)]
    assert texts[0] == texts[1] and texts[0][0] != texts[0][1]


def test_focus_answers_from_the_stored_features(monkeypatch):
    picture = Picture(PHOTOS / "cat.jpg")
    SmolVLM(CAPTIONER, "auto").reply_many([(picture, [Prompt("Where is it?", "", 1)])])
    monkeypatch.setattr(SmolVLM, "_encode_pictures", None)
    asked = Asked("0", "", "what animal is this ?", [], "")
    (focus,) = CaptionerFocus(FocusParams()).focus_on([(picture, [asked])])[0].values()
    assert focus.direct_answer.lower() == "cat"
    assert focus.sentences[0].text.endswith(" cat.")


def test_the_matcher_tells_the_choices_that_fit_and_a_model_keeps_it_as_its_focus():
    source = load_focus_source(FocusParams(source="matcher"))
    asked = [Asked("0", "", "Who?", own, "") for own in (["A bus.", "A cat.", "A pilot."], [])]
    chosen, open_ended = source.focus_on([(Picture(PHOTOS / "cat.jpg"), asked)])[0].values()
    assert [sentence.text for sentence in chosen.sentences] == ["It is surely a cat."]
    assert open_ended.sentences == []
    made_by = {"describe": {}, "focus": {"file": source.provenance}, "retrieve": {}, "select": {}}
    assert context_params(made_by).focus.source == "matcher"


def test_objects_have_colours_and_places_at_any_size(tmp_path):
    objects = Objects(DescribeParams())
    texts = [sentence.text for sentence in objects.describe(Picture(PHOTOS / "cat.jpg"))]
    assert "There is a brown cat in the middle." in texts
    for size in ((1, 1), (4000, 3)):
        Image.new("RGB", size).save(tmp_path / "odd.png")
        assert objects.describe(Picture(tmp_path / "odd.png")) == []


def test_describe_keeps_the_rest_when_a_picture_is_broken(tmp_path):
    shutil.copy(PHOTOS / "cat.jpg", tmp_path)
    (tmp_path / "broken.jpg").write_text("x")
    command = ["vqarc", "describe", tmp_path, "-o", tmp_path / "p.parquet", "--source", "objects"]
    done = run(*command, check=False)
    assert done.returncode == 1 and "broken.jpg: not a picture" in done.stderr
    assert list(read_paragraphs(tmp_path / "p.parquet")) == ["cat.jpg"]
    assert schemas.made_by(tmp_path / "p.parquet")["objects"]["detector"]["sha256"]
    run(*command, "--allow-missing")


@pytest.mark.parametrize("color", ["red", "green", "blue", "yellow", "black", "white", "gray"])
def test_colour_names(color, tmp_path):
    Image.new("RGB", (20, 20), color).save(tmp_path / "a.png")
    assert main_color(Picture(tmp_path / "a.png"), (0, 0, 20, 20)) == color


def test_wording():
    replies = ["Large wooden Desk", "couches", "Nothing", "flying", "two", "TV"]
    assert [thing_name(reply) for reply in replies] == [
        "desk",
        "couches",
        None,
        None,
        None,
        "tv",
    ]
    assert there_is("apple", "on the left") == "There is an apple on the left."
    assert there_is("person", count=3) == "There are three people."
    assert there_is("grass") == "There is grass."
    assert whole_clause("tall and has a", finished=False) == "tall"
    assert whole_clause("Two men on a field, one with a", finished=False) == "Two men on a field"


@pytest.mark.parametrize(
    "setting",
    [
        "captioning.smolvlm._BEFORE_PICTURE",
        "captioning.smolvlm._AFTER_PICTURE",
        "captioning.smolvlm._RESAMPLING",
        "captioning.detector._MEAN",
        "captioning.detector._SHORT_SIDE",
        "io.images._DECODER_VERSION",
    ],
)
def test_a_change_of_template_or_preprocessing_is_not_served_from_the_store(setting, monkeypatch):
    calls = []
    monkeypatch.setattr(SmolVLM, "_generate", lambda _, asked: calls.append(1) or [b"[[]]"])
    monkeypatch.setattr(Detector, "_run", lambda *_: calls.append(1) or [b"[]"])
    params, picture = DescribeParams(), Picture(PHOTOS / "cat.jpg")

    def look():
        SmolVLM(params.captioner_of("dense"), "auto").reply_many([(picture, [Prompt("What?")])])[0]
        Detector(params.detector, "auto").detect([picture], 0.5)
        return len(calls)

    with TemporaryDirectory() as empty, store.elsewhere(Path(empty)):
        assert look() == look() == 2
        monkeypatch.setattr(f"vqarc.{setting}", "another")
        assert look() > 2


def test_plain_generation_captions_with_a_model_that_the_fast_path_does_not_know(tmp_path):
    folder = shutil.copytree(hub.find(CAPTIONER).folder, tmp_path / "other")
    template, pixels = folder / "chat_template.json", folder / "preprocessor_config.json"
    template.write_text(template.read_text().replace("<|im_start|>", ""))
    pixels.write_text(json.dumps(json.loads(pixels.read_text()) | {"do_image_splitting": False}))
    captioner = load_captioner(str(folder), None, "auto")
    prompts = [Prompt("What animal is this? Answer in one word."), Prompt("Is it asleep?", "", 1)]
    (((animal,), _),) = captioner.reply_many([(Picture(PHOTOS / "cat.jpg"), prompts)])
    assert isinstance(captioner, ChatCaptioner)
    assert animal.text.lower() == "cat" and animal.finished and 0.3 < animal.probability < 1
