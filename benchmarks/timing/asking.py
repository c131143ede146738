"""`vqarc ask` with no options, against asking its captioner with stock `generate`.

Both sides start with their models loaded, and no picture or question is asked twice.
"""

import os
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from statistics import fmean

import torch
from transformers import AutoModelForImageTextToText, AutoProcessor

from timing import ROOT, Row, seconds
from vqarc import Answerer, Picture
from vqarc.captioning.captioner import SHORT
from vqarc.config.params import CAPTIONER
from vqarc.hardware import devices
from vqarc.io import hub
from vqarc.io.chat import Message
from vqarc.io.image_names import list_images
from vqarc.io.server import ServerChat

FIRST, *FURTHER = (
    "What is in the picture?",
    "Is there a person?",
    "Where was this taken?",
    "How many animals are there?",
    "What color is the background?",
)
PICTURES = 3
# The weights are stored in bfloat16, which is slow where it is not built in.
BEST_DTYPE = torch.bfloat16 if devices.has_native_bfloat16() else torch.float32

type Ask = Callable[[Path, str], object]


def stock() -> tuple[Ask, Ask]:
    """With the processor's default tiling, and without."""
    found = hub.find(CAPTIONER)
    model = found.load(AutoModelForImageTextToText, dtype=BEST_DTYPE).to(devices.device())
    processor = AutoProcessor.from_pretrained(found.folder)

    @torch.inference_mode()
    def ask(tiling: bool, file: Path, question: str) -> object:
        text = SHORT.format(question)
        turn = {"role": "user", "content": [{"type": "image"}, {"type": "text", "text": text}]}
        prompt = processor.apply_chat_template([turn], add_generation_prompt=True)
        inputs = processor(
            text=prompt,
            images=[Picture(file).pixels],
            do_image_splitting=tiling,
            return_tensors="pt",
        )
        return model.generate(**inputs.to(devices.device(), BEST_DTYPE), max_new_tokens=8)

    return partial(ask, True), partial(ask, False)


def served(url: str) -> Ask:
    """The captioner on a server such as llama.cpp's, which keeps a picture between questions."""
    chat = ServerChat(CAPTIONER, url)
    return lambda file, question: chat.complete([Message(SHORT.format(question), 8, Picture(file))])


def each(ask: Ask, files: Sequence[Path], questions: Sequence[str]) -> float:
    """Seconds a question."""
    cases = [(file, question) for file in files for question in questions]
    return seconds(lambda: [ask(*case) for case in cases], 1, warm_up=False) / len(cases)


def answers(scratch: Path) -> Iterator[Row]:
    warm_up, *files = list(list_images(ROOT / "data/sample/images").values())[-PICTURES - 1 :]
    ours, (tiled, plain) = Answerer().ask, stock()
    for ask in (ours, plain):
        each(ask, [warm_up], [FIRST, *FURTHER])
    first, further = first_and_further(ours, files)
    theirs = each(plain, files, [FIRST, *FURTHER])
    rows = [
        ("first_answer", first, each(tiled, files, [FIRST])),
        ("first_answer_tiling_off", first, theirs),
        ("five_answers", first + 4 * further, 5 * theirs),
        ("further_answer", further, theirs),
        ("further_answer_no_focus", each_without_focus(warm_up, files), theirs),
    ]
    if url := os.environ.get("PEER_URL"):
        first_and_further(peer := served(url), [warm_up])
        their_first, their_further = first_and_further(peer, files)
        rows += [("first_of_peer", first, their_first), ("further_of_peer", further, their_further)]
    for name, own, baseline in rows:
        yield Row(name, 60 / own, 60 / baseline, "a minute")


def first_and_further(ask: Ask, files: Sequence[Path]) -> tuple[float, float]:
    """Seconds a question. A picture's questions follow one another, as a person's do."""
    firsts, furthers = zip(
        *((each(ask, [file], [FIRST]), each(ask, [file], FURTHER)) for file in files), strict=True
    )
    return fmean(firsts), fmean(furthers)


def each_without_focus(warm_up: Path, files: Sequence[Path]) -> float:
    ask = Answerer(focus=False).ask
    each(ask, [warm_up, *files], [FIRST])
    return each(ask, files, FURTHER)
