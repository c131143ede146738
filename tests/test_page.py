"""The page's server, without a browser."""

import io
import json

import pytest
from fastapi.testclient import TestClient
from PIL import Image
from pillow_heif import from_pillow

import vqarc
from helpers import PHOTOS
from vqarc.app.page.routes import Routes
from vqarc.app.page.server import make_app

CAT = PHOTOS / "cat.jpg"


@pytest.fixture(scope="module")
def answerer():
    return vqarc.Answerer()


@pytest.fixture(scope="module")
def client(answerer):
    return TestClient(make_app(Routes(answerer, None)), "http://127.0.0.1:7860")


def ask(client, question, **fields):
    files = {"picture": ("cat.jpg", CAT.read_bytes())}
    return client.post("/ask", files=files, data={"question": question} | fields).json()


def test_ask_returns_what_the_command_does(client, answerer):
    choices = ["a cat, awake", "a dog"]
    expected = answerer.ask(CAT, "What animal is this?", choices).to_dict()
    assert ask(client, "What animal is this?", choice=choices) == json.loads(json.dumps(expected))
    assert expected["answer"] == "a cat, awake"


def test_a_correction_outranks_the_models_for_its_own_user_only(client):
    seen = client.post("/describe", files={"picture": CAT.read_bytes()}).json()["sentences"]
    struck = json.dumps([sentence for sentence in seen if "cat" not in sentence["text"]])
    assert ask(client, "Is there a cat?", paragraph=struck)["answer"] == "no"
    assert ask(client, "Is there a cat?")["answer"] == "yes"
    added = json.dumps([*seen, {"text": "The cat is called Miso."}])
    answer = ask(client, "What is the cat called?", paragraph=added)
    assert (answer["answer"], answer["evidence"][0]["fact_id"]) == ("Miso", "yours")


def test_a_heic_file_is_shown(client):
    from_pillow(Image.new("RGB", (64, 48))).save(file := io.BytesIO())
    shown = client.post("/thumbnail", files={"picture": ("a.heic", file.getvalue())}).json()
    assert (shown["width"], shown["height"]) == (64, 48)


@pytest.mark.parametrize(
    ("request_", "cause"),
    [
        ({"data": {"question": "Why?"}}, "choose a picture first"),
        ({"data": {"example": "cat.jpg", "question": "Why?"}}, "there is no picture cat.jpg"),
        ({"data": {"image": str(CAT), "question": "Why?"}}, "there is no picture"),
        ({"data": {"example": "bed.jpg"}}, "the question has no words"),
        ({"files": {"picture": ("notes.txt", b"text")}}, "notes.txt: not a picture"),
        ({"headers": {"origin": "http://example.com"}}, "its own page only"),
        ({"headers": {"host": "example.com"}}, "its own page only"),
        ({"headers": {"content-length": "300000000"}}, "over the limit of 200 MB"),
    ],
)
def test_a_refusal_names_its_cause(client, request_, cause):
    reply = client.post("/ask", **request_)
    assert reply.is_client_error and cause in reply.json()["error"]
