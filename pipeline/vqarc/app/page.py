"""The local web page: drop a picture, ask, see the evidence."""

import os
import signal
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import gradio as gr

from vqarc.answering.answerer import Answerer
from vqarc.app.report.render import render, thumbnail
from vqarc.console import say
from vqarc.errors import UserError
from vqarc.io.images import Picture

_UPLOAD_SECONDS = 3600


def serve(answerer: Answerer, port: int) -> None:
    """Uploads go to a private folder, which is deleted when the server stops."""
    for stop in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(stop, signal.default_int_handler)
    with TemporaryDirectory(prefix="vqarc-") as uploads:
        os.environ["GRADIO_TEMP_DIR"] = uploads
        _serve(answerer, port, Path(uploads).resolve())


def _serve(answerer: Answerer, port: int, uploads: Path) -> None:
    def respond(upload: dict[str, Any] | None, question: str | None, choices: str | None) -> str:
        try:
            image = Path(upload["path"]).resolve() if upload else Path()
            if not image.is_relative_to(uploads):
                raise UserError("drop a picture first")
            answer = answerer.ask(image, question or "", (choices or "").split("|"))
            picture = thumbnail(Picture(image), 640)
            return render(
                "answer.html", answer=answer, picture=picture, paragraph=answerer.describe(image)
            )
        except UserError as error:
            return render("answer.html", error=str(error))

    with gr.Blocks(
        title="vqarc", analytics_enabled=False, delete_cache=(600, _UPLOAD_SECONDS)
    ) as page:
        gr.Markdown("# vqarc\nAsk about a picture, and see what the answer rests on.")
        with gr.Row():
            with gr.Column():
                image = gr.Image(
                    label="Picture",
                    type="filepath",
                    image_mode=None,
                    sources=["upload"],
                    height=340,
                )
                question = gr.Textbox(label="Question")
                choices = gr.Textbox(label="Choices (optional)", placeholder="cat | dog")
                button = gr.Button("Ask", variant="primary")
            with gr.Column():
                result = gr.HTML()
        # Gradio would decode the picture its own way, and fail on files that we read.
        inputs = [image, question, choices]
        gr.on([button.click, question.submit], respond, inputs, result, preprocess=False)
    page.launch(
        server_name="127.0.0.1",
        server_port=port,
        share=False,
        quiet=True,
        prevent_thread_lock=True,
        ssr_mode=False,
        max_file_size="200mb",
        footer_links=[],
        theme=gr.themes.Soft(
            font=["system-ui", "sans-serif"], font_mono=["monospace"]
        ),  # no web fonts
    )
    say(f"Serving on http://127.0.0.1:{port}; press Ctrl+C to stop.")
    page.block_thread()
