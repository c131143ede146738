"""The local web page: drop a picture, ask, see the evidence."""

from pathlib import Path

import gradio as gr

from vqarc.ask.answerer import Answerer
from vqarc.core.console import say
from vqarc.core.errors import UserError
from vqarc.core.images import Picture
from vqarc.report.render import render, thumbnail


def serve(answerer: Answerer, port: int) -> None:
    def respond(image: str | None, question: str, choices: str) -> str:
        try:
            if not image:
                raise UserError("drop a picture first")
            answer = answerer.ask(image, question, [c for c in choices.split("|") if c.strip()])
            picture = thumbnail(Picture(Path(image)), 640)
            return render(
                "answer.html", answer=answer, picture=picture, paragraph=answerer.describe(image)
            )
        except UserError as error:
            return render("answer.html", error=str(error))

    with gr.Blocks(title="vqarc", analytics_enabled=False) as page:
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
        gr.on([button.click, question.submit], respond, [image, question, choices], result)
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
