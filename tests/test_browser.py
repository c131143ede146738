"""The report and the web page, in headless Chromium."""

import os
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from helpers import paint

CHROMIUM = (
    shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
)
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs Chromium on PATH")


@pytest.fixture
def page():
    """A page that may load local things only, and must not try for others."""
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
        page.route("**/*", route)
        yield page
        browser.close()
    assert outside == []


def test_the_report_shows_answers_and_keeps_captions_as_text(finished_project, page):
    page.goto((finished_project / "report.html").as_uri())
    assert page.title() == "vqarc: folder"
    expect(page.get_by_role("row", name="Question only").first).to_be_visible()
    card = page.locator("article.right").first
    expect(card).to_contain_text("<b>bold</b>")
    assert card.locator("image").count() == 1 and page.locator("article rect").count() > 0
    page.get_by_label("Right").uncheck()
    expect(card).to_be_hidden()


def test_the_page_answers_with_a_box(finished_project, page, tmp_path):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    vqarc = Path(sys.executable).with_name("vqarc")
    command = [vqarc, "serve", "--run", "span", "--source", "painted:Painted", "--port", str(port)]
    (temporary := tmp_path / "temporary").mkdir()
    server = subprocess.Popen(command, cwd=finished_project, env=os.environ | {"TMPDIR": temporary})
    try:
        for _ in range(240):
            with socket.socket() as probe:
                if server.poll() is not None or probe.connect_ex(("127.0.0.1", port)) == 0:
                    break
            time.sleep(0.5)
        page.goto(f"http://127.0.0.1:{port}")
        page.get_by_role("button", name="Ask").click()
        expect(page.get_by_text("drop a picture first")).to_be_visible(timeout=60_000)

        paint(tmp_path / "new.png", "green", "hat", 252)
        page.locator("input[type=file]").set_input_files(tmp_path / "new.png")
        expect(page.locator("img[src*='new.png']")).to_be_visible(timeout=60_000)
        page.get_by_label("Question").fill("What color is it?")
        page.get_by_role("button", name="Ask").click()
        expect(page.locator("#answer")).to_contain_text("green", timeout=60_000)
        assert page.locator("svg[aria-label='The picture'] rect").count() == 1
        expect(page.locator("details")).to_contain_text("<b>bold</b>")
    finally:
        server.terminate()
        server.wait()
    assert not list(temporary.rglob("*.png"))
