"""The default paragraph, against the same model calls through stock transformers.

The calls of `dense` are noted while it is timed. The baseline makes them in batches, encodes each
picture or crop once, and generates as many replies, of at most as many tokens. Both sides start
with their models loaded, and read the picture's text with the same library.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import Any
from unittest.mock import patch

import torch
from transformers import (
    AutoImageProcessor,
    AutoModel,
    AutoModelForImageTextToText,
    AutoModelForObjectDetection,
    AutoProcessor,
)
from transformers.modeling_outputs import BaseModelOutputWithPooling as Pooled

from timing import ROOT, Row, seconds
from timing.asking import BEST_DTYPE
from vqarc.captioning import ocr
from vqarc.captioning.captioner import Request
from vqarc.captioning.dense.source import Dense
from vqarc.captioning.matcher import Matcher
from vqarc.captioning.smolvlm import SmolVLM
from vqarc.captioning.sources import describe_files
from vqarc.config.params import CAPTIONER, DETECTOR, MATCHER, DescribeParams
from vqarc.hardware import devices
from vqarc.io import hub, store
from vqarc.io.image_names import list_images
from vqarc.io.images import Picture

type Calls = dict[str, list[tuple[tuple, Any]]]  # by method: its arguments, and its result


@contextmanager
def noting_calls() -> Iterator[Calls]:
    calls: Calls = defaultdict(list)
    with ExitStack() as patches:
        for owner, name in ((SmolVLM, "reply_many"), (Matcher, "_look"), (Matcher, "_embed_texts")):
            original = vars(owner)[name]

            def noted(self, *arguments, name=name, original=original):
                calls[name].append((arguments, result := original(self, *arguments)))
                return result

            patches.enter_context(patch.object(owner, name, noted))
        yield calls


class Stock:
    def __init__(self) -> None:
        def load(name: str, kind: Any) -> Any:
            return hub.find(name).load(kind, dtype=BEST_DTYPE).to(devices.device())

        self.detector = load(DETECTOR, AutoModelForObjectDetection)
        self.matcher = load(MATCHER, AutoModel)
        self.captioner = load(CAPTIONER, AutoModelForImageTextToText)
        size = {"shortest_edge": 480, "longest_edge": 800}
        self.for_detector = AutoImageProcessor.from_pretrained(hub.find(DETECTOR).folder, size=size)
        self.for_matcher = AutoProcessor.from_pretrained(hub.find(MATCHER).folder)
        self.for_captioner = AutoProcessor.from_pretrained(hub.find(CAPTIONER).folder)
        self.for_captioner.tokenizer.padding_side = "left"

    @torch.inference_mode()
    def repeat(self, files: Sequence[Path], calls: Calls) -> None:
        for picture in map(Picture, files):
            self.detector(**_sent(self.for_detector(images=picture.preview, return_tensors="pt")))
            ocr.read_lines(picture)
        for (crops, tower), _ in calls["_look"]:
            images = [crop.preview for crop in crops]
            size = {"height": tower.side, "width": tower.side}
            pixels = self.for_matcher.image_processor(images, size=size, return_tensors="pt")
            self.matcher.get_image_features(**_sent(pixels), interpolate_pos_encoding=True)
        for (texts,), _ in calls["_embed_texts"]:
            tokens = self.for_matcher.tokenizer(
                list(texts), padding="max_length", max_length=64, return_tensors="pt"
            )
            self.matcher.get_text_features(**tokens.to(devices.device()))
        seen: dict[str, Any] = {}
        for (requests,), answered in calls["reply_many"]:
            for request, replies in zip(requests, answered, strict=True):
                self._reply(request, replies, seen)

    def _reply(self, request: Request, replies: Sequence[Sequence], seen: dict[str, Any]) -> None:
        (picture, prompts), processor = request, self.for_captioner
        if not prompts:
            return
        if (key := str(picture.key)) not in seen:
            pixels = processor.image_processor(
                [picture.preview], do_image_splitting=False, return_tensors="pt"
            )
            (seen[key],) = self.captioner.get_image_features(**_sent(pixels)).pooler_output
        image = f"<fake_token_around_image><global-img>{'<image>' * len(seen[key])}"
        by_length = defaultdict(list)
        for prompt, own in zip(prompts, replies, strict=True):
            text = f"<|im_start|>User:{image}<fake_token_around_image>{prompt.question}"
            text += f"<end_of_utterance>\nAssistant: {prompt.start}".rstrip()
            longest = max((len(processor.tokenizer.tokenize(r.text)) for r in own), default=0)
            length = min(longest + 1, prompt.max_tokens)
            by_length[length] += [text] * (len(own) if length > 1 else 1)
        for length, texts in by_length.items():
            inputs = processor.tokenizer(texts, padding=True, return_tensors="pt")
            self.captioner.generate(
                **inputs.to(devices.device()),
                mm_encoder_outputs={"image": Pooled(pooler_output=[seen[key]] * len(texts))},
                max_new_tokens=length,
            )


def _sent(inputs: Any) -> Any:
    return inputs.to(devices.device(), BEST_DTYPE)


def captioning(scratch: Path) -> Iterator[Row]:
    (_, warm_up), *others = list_images(ROOT / "data/sample/images").items()
    timed = dict(others if torch.cuda.is_available() else others[:3])
    dense, stock = Dense(DescribeParams()), Stock()
    with noting_calls() as calls:
        dense.describe(Picture(warm_up))
    stock.repeat([warm_up], calls)
    with noting_calls() as calls:
        ours = seconds(partial(list, describe_files(dense, timed)), 1, warm_up=False)
    with store.elsewhere(scratch / "stock"):
        theirs = seconds(partial(stock.repeat, list(timed.values()), calls), 1, warm_up=False)
    yield Row("captioning", 60 * len(timed) / ours, 60 * len(timed) / theirs, "pictures/min")
