"""Captioners and readers behind an OpenAI-compatible server: a mock on the loopback."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

import vqarc
from helpers import COLORS, PHOTOS, copy_project, run_stages, set_params, write_folder
from vqarc.app.evaluate import evaluate
from vqarc.captioning.captioner import Prompt, Reply, load_captioner
from vqarc.captioning.sources import describe_images
from vqarc.config.params import DatasetParams, DescribeParams, load_params
from vqarc.io import store
from vqarc.readers.language_model import LanguageModelReader
from vqarc.records.question import Asked

KEY = "sk-very-secret"
CAT = vqarc.Picture(PHOTOS / "cat.jpg")


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server, request = (
            self.server,
            json.loads(self.rfile.read(int(self.headers["Content-Length"]))),
        )
        content = request["messages"][0]["content"]
        text = content if isinstance(content, str) else content[-1]["text"]
        server.asked.append((text, self.headers["Authorization"]))
        status = server.statuses.pop(0) if server.statuses else 200
        status = 400 if request.get("logprobs") and not server.logprobs else status
        reply = server.reply(text)
        choice = {"message": {"content": reply}, "finish_reason": server.finish}
        if request.get("logprobs"):
            choice["logprobs"] = {"content": [{"token": "x", "logprob": -0.1}] * 5}
        body = {"choices": [choice]} if status == 200 else {"error": {"message": f"no, {KEY}"}}
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Retry-After-Ms", "1")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_): ...


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    with (
        ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server,
        store.elsewhere(tmp_path / "store"),
    ):
        server.asked, server.statuses, server.logprobs, server.finish = [], [], True, "stop"
        server.url, server.reply = f"http://127.0.0.1:{server.server_port}/v1", lambda _: "Cat."
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def replies(server, *prompts):
    return load_captioner("mine", server.url, "auto").reply_many([(CAT, prompts)])[0]


def test_busy_servers_are_asked_again_and_nothing_is_paid_for_twice(server):
    server.statuses = [429, 503]
    for _ in range(2):
        assert replies(server, Prompt("What?")) == [[Reply("Cat", 0.9048, True, -0.2)]]
    assert server.asked == [("What?", f"Bearer {KEY}")] * 3


def test_requests_run_together(server):
    meeting = threading.Barrier(4, timeout=20)
    server.reply = lambda text: str(meeting.wait())
    found = replies(server, *(Prompt(f"{n}?") for n in range(4)))
    assert sorted(reply.text for (reply,) in found) == ["0", "1", "2", "3"]


def test_replies_without_probabilities_empty_cut_off_or_with_their_opening(server):
    said = {"a": None, "b": "a cat on a", "c": "**The cat is** asleep. It", "d": "Sorry."}
    server.logprobs, server.finish, server.reply = False, "length", lambda text: said[text[0]]
    prompts = [Prompt("a"), Prompt("b"), Prompt("c", "The cat is"), Prompt("d", "The cat is")]
    assert replies(server, *prompts) == [
        [],
        [Reply("a cat on a", 1, False, 0)],
        [Reply("asleep", 1, True, 0)],
        [],
    ]


def test_a_readers_sentence_is_cut_to_its_yes_or_its_count(server):
    server.reply = lambda text: "There are 3 cats." if "How many" in text else "Yes, there is."
    cases = [(Asked("", "", question, [], ""), []) for question in ("How many?", "Is there one?")]
    readings = LanguageModelReader("mine", server.url).read(cases)
    assert [list(reading.answers) for reading in readings] == [["3"], ["Yes"]]


def test_the_key_is_in_no_message_provenance_or_store(server, tmp_path):
    params = DescribeParams(captioner="mine", captioner_url=server.url)
    made_by = describe_images({"cat.jpg": CAT.path}, params).made_by
    assert made_by["dense"]["captioner"]["model"] == "mine"
    server.statuses = [403]
    with pytest.raises(vqarc.UserError, match=r"403.*\*\*\*") as refusal:
        replies(server, Prompt("New?"))
    stored = [file.read_bytes() for file in tmp_path.glob("store/*/*")]
    assert (
        stored and KEY not in f"{made_by} {refusal.value} {stored}" and "127.0" not in str(made_by)
    )
    with pytest.raises(vqarc.UserError, match="OPENAI_API_KEY") as refusal:
        vqarc.Answerer(captioner="mine", captioner_url=f"http://me:{KEY}@127.0.0.1/v1")
    assert KEY not in str(refusal.value)


def test_the_llm_head_reads_with_similar_examples_and_keeps_its_url_to_itself(
    server, finished_project, tmp_path, monkeypatch
):
    def read(prompt):
        return next((color for color in COLORS if color in prompt.split("Context")[-1]), "")

    project, server.reply = copy_project(finished_project, tmp_path), read
    llm = {"head": "llm", "model": "mine", "url": server.url, "shots": 2}
    set_params(project, {"readers.span": ..., "readers.llm": llm})
    monkeypatch.chdir(project)
    assert "report" in run_stages(load_params())
    metrics = json.loads((project / "results/llm/metrics.json").read_text())
    assert metrics["top1"] == metrics["validation"]["top1"] == 50
    assert {prompt.count("What color is it?") for prompt, _ in server.asked} == {0, 3}

    assert server.url not in (project / "models/llm/fold0/model.json").read_text()
    with pytest.raises(vqarc.UserError, match="--reader mine --reader-url"):
        vqarc.Answerer(run="llm")
    answerer = vqarc.Answerer("llm", source="painted:Painted", reader="mine", reader_url=server.url)
    answer = answerer.ask("data/input/images/0.png", "What color is it?")
    assert answer.answer in answer.evidence[0].text and answer.evidence[0].box


@pytest.mark.parametrize("direct", [False, True])
def test_evaluate_scores_a_folder_and_resumes(server, tmp_path, direct):
    data = write_folder(tmp_path / "data", 8)
    (data / "images/4.png").write_text("broken")
    (data / "questions.csv").write_text(
        "image,question,answer,choices\n0,Which?,red,blue|red\n1,Which?,blue,blue|red\n"
        "2,Which one?,red,blue|red\n4,Which?,red,blue|red"
    )
    server.reply, role = lambda _: "Answer: B.", "captioner" if direct else "reader"
    options = {"run": None, role: "mine", f"{role}_url": server.url}
    options |= {} if direct else {"source": "objects", "focus": False}
    params, counts = DatasetParams(name="folder", path=str(data), images=str(data)), []
    for limit in (2, None, None):
        evaluate(params, "test", limit, tmp_path / "out", direct, options)
        counts.append(len(server.asked))
    assert counts[0] <= 2 and counts[1] == counts[2] <= 3
    metrics = json.loads((tmp_path / "out/metrics.json").read_text())
    assert (metrics["questions"], metrics["top1"], metrics["unanswered"]) == (4, 50, 25)
    assert "Which one?" in (tmp_path / "out/report.html").read_text()
