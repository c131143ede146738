"""A further question about a described picture, against asking SmolVLM with stock `generate`."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import torch
from transformers import AutoModelForImageTextToText, AutoProcessor

from timing import ROOT, Row, seconds
from vqarc import Answerer, Picture
from vqarc.config.params import LARGE_CAPTIONER, SMALL_CAPTIONER, load_params
from vqarc.context.vectors import WordVectors, write_vectors
from vqarc.hardware import devices
from vqarc.io import hub
from vqarc.io.facts import read_facts, write_facts
from vqarc.readers.reader import Setup
from vqarc.retrieval.retriever import Retriever
from vqarc.text.answers import answer_key
from vqarc.training.checkpoint import start_from
from vqarc.training.model_folder import Model, new_reader, save_model

PHOTO = ROOT / "data/sample/images/coffee.jpg"
QUESTIONS = [
    f"{opening} the {thing}?"
    for opening in ("What color is", "What is next to", "Where is")
    for thing in ("cup", "spoon", "table", "saucer")
]


def squad_model(scratch: Path) -> Path:
    """A model folder with the published checkpoint and the sample's facts."""
    params = load_params(ROOT / "params.yaml")
    write_vectors(scratch / "words", params.words)
    vectors = WordVectors(scratch / "words")
    reader = new_reader(Setup(params.readers["span"], vectors.table, [], answer_key))
    start_from(ROOT / params.pretrain.file, reader)
    Retriever().save(scratch / "retriever")
    write_facts(scratch / "facts.parquet", read_facts(ROOT / "data/sample/facts.csv"))
    model = Model(reader, vectors, {"describe": {}, "focus": {}, "retrieve": {}, "select": {}})
    save_model(scratch / "model", model, scratch / "retriever", scratch / "facts.parquet")
    return scratch / "model"


def stock(name: str) -> Callable[[str], object]:
    found = hub.find(name)
    model = found.load(AutoModelForImageTextToText).to(devices.device())
    processor = AutoProcessor.from_pretrained(found.folder, do_image_splitting=False)
    pixels = Picture(PHOTO).pixels

    @torch.inference_mode()
    def ask(question: str) -> object:
        content = [{"type": "image"}, {"type": "text", "text": f"{question} Answer in one word."}]
        prompt = processor.apply_chat_template(
            [{"role": "user", "content": content}], add_generation_prompt=True
        )
        inputs = processor(text=prompt, images=[pixels], return_tensors="pt")
        return model.generate(**inputs.to(devices.device()), max_new_tokens=5)

    return ask


def rate(ask: Callable[[str], object], count: int) -> float:
    """Each question is new, so none is answered from the store."""
    questions = iter(QUESTIONS)
    return 1 / seconds(lambda: ask(next(questions)), count)


def further_question(scratch: Path) -> Iterator[Row]:
    model = squad_model(scratch)
    for name, focus, captioner in (
        ("further_question", False, SMALL_CAPTIONER),
        ("further_question_with_focus", True, LARGE_CAPTIONER),
    ):
        ours = rate(partial(Answerer(run=model, focus=focus).ask, PHOTO), len(QUESTIONS) - 1)
        yield Row(name, ours, rate(stock(captioner), 3), "questions/s")
