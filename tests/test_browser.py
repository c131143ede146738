"""The report and the web page, in headless Chromium."""

import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from itertools import combinations
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from helpers import PLUGIN, paint
from vqarc.io.paragraphs import read_paragraphs

CHROMIUM = (
    shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
)
CROWDED = """
from vqarc import Sentence

class Crowded:
    def __init__(self, params): ...

    def describe(self, picture):
        return [Sentence(f"There is a cup in row {n}.", box=(0, 0, 9 + n, 9)) for n in range(6)]
"""
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs Chromium on PATH")


@pytest.fixture
def page():
    """A page that may load local things only, and must not try for others or fail."""
    outside = []

    def route(attempt):
        if attempt.request.url.startswith(("file:", "http://127.0.0.1:")):
            attempt.continue_()
        else:
            outside.append(attempt.request.url)
            attempt.abort()

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM)
        page = browser.new_page()
        page.on("pageerror", outside.append)
        page.route("**/*", route)
        yield page
        browser.close()
    assert outside == []


def fits_a_phone(page):
    page.set_viewport_size({"width": 390, "height": 800})
    return page.evaluate("document.documentElement.scrollWidth") <= 390


def test_the_report_concludes_filters_and_keeps_captions_as_text(finished_project, page):
    page.goto((finished_project / "report.html").as_uri())
    expect(page.locator("#conclusion")).to_contain_text("ahead of the question-only baseline")
    expect(page.locator(".card").first).to_contain_text("<b>bold</b>")
    assert page.title() == "vqarc: folder" and page.locator(".card .box").count() > 0
    page.get_by_role("button", name="Next").click()
    expect(page.locator("#count")).to_have_text("13 to 24 of 30")
    page.get_by_label("Search").fill("what COLOR")
    expect(page.locator("#count")).to_have_text("1 to 12 of 15")
    page.get_by_label("Outcome").select_option("wrong")
    expect(page.locator(".card .right")).to_have_count(0)
    assert fits_a_phone(page)


@contextmanager
def serving(folder, *arguments):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    command = [Path(sys.executable).with_name("vqarc"), "serve", *arguments, "--port", str(port)]
    (temporary := folder / "temporary").mkdir()
    server = subprocess.Popen(command, cwd=folder, env=os.environ | {"TMPDIR": temporary})
    try:
        for _ in range(240):
            with socket.socket() as probe:
                if server.poll() is not None or probe.connect_ex(("127.0.0.1", port)) == 0:
                    break
            time.sleep(0.5)
        expect.set_options(timeout=60_000)
        yield f"http://127.0.0.1:{port}"
    finally:
        server.terminate()
        server.wait()
    assert not [file for file in temporary.glob("vqarc-*") if file.is_file()]


def ask(page, question):
    page.get_by_label("Question", exact=True).fill(question)
    page.keyboard.press("Enter")
    return page.locator(".turn").last


def test_a_conversation_with_a_no_a_null_an_error_and_a_correction(page, tmp_path):
    (tmp_path / "painted.py").write_text(PLUGIN)
    (tmp_path / "notes.txt").write_text("text")
    paint(tmp_path / "new.png", "green", "cup", 252)
    with serving(tmp_path, "--source", "painted:Painted", "--no-focus") as address:
        page.goto(address)
        expect(ask(page, "Why?")).to_contain_text("choose a picture first")
        page.locator("#upload").set_input_files(tmp_path / "notes.txt")
        expect(page.locator("#error")).to_contain_text("notes.txt: not a picture")

        page.locator("#upload").set_input_files(tmp_path / "new.png")
        for question in ("Is there a giraffe?", "Who made it?", "Is there a cup?"):
            ask(page, question)  # without waiting for the answer
        expect(page.locator(".answer")).to_contain_text(["no", "No answer", "yes"])
        page.locator(".frame .number").hover()
        expect(page.locator(".paragraph li.lit textarea")).to_have_value("The cup is green.")
        expect(ask(page, "Welche Farbe hat die Katze?")).to_contain_text("English")
        expect(page.locator(".box")).to_be_hidden()

        ask(page, "Is there a cup?")
        page.get_by_role("button", name="Strike").first.press("Enter")
        expect(page.locator(".turn.current .answer")).to_contain_text("no")
        with page.expect_download() as saved:
            page.get_by_role("button", name="Download paragraph").click()
        saved.value.save_as(file := tmp_path / saved.value.suggested_filename)
        assert [s.text[-11:] for s in read_paragraphs(file)["new.png"].sentences] == ["<b>bold</b>"]
        assert page.title() == "vqarc" and fits_a_phone(page)


def test_a_collection_is_searched_and_a_hit_is_opened(page, tmp_path):
    (tmp_path / "crowded.py").write_text(CROWDED)
    (tmp_path / "photos").mkdir()
    paint(tmp_path / "photos/a.png", "red", "cup", 201)
    with serving(tmp_path, "photos", "--source", "crowded:Crowded", "--no-focus") as address:
        page.goto(address)
        page.locator("#query").fill("cup")
        page.keyboard.press("Enter")
        page.get_by_role("button", name="Open a.png").click()
        expect(ask(page, "Is there a cup?").locator(".answer")).to_contain_text("yes")
        page.get_by_label("Show every box").check()
        labels = [label.bounding_box() for label in page.locator("main .frame .number").all()]
        gaps = [max(abs(a[at] - b[at]) for at in "xy") for a, b in combinations(labels, 2)]
        assert len(labels) == 6 and min(gaps) >= labels[0]["width"]

        page.get_by_role("button", name="Back to the collection").click()
        page.locator("#query").fill("Is there a dog?")
        page.get_by_role("button", name="Ask each picture").click()
        expect(page.locator("#summary")).to_have_text("no: 1")
        assert fits_a_phone(page)
