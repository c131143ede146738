"""The dense source against stock transformers, on the sample's photographs.

Stock: the detector, then one `generate` per crop for 16 regions, tiling off, in the library's
default precision. Both sides start with their models loaded, and ours with an empty store.
"""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import torch
from transformers import (
    AutoImageProcessor,
    AutoModelForImageTextToText,
    AutoModelForObjectDetection,
    AutoProcessor,
)

from timing import ROOT, Row, seconds
from vqarc.captioning.dense.source import Dense
from vqarc.captioning.sources import describe_files
from vqarc.config.params import CAPTIONER, DescribeParams
from vqarc.hardware import devices
from vqarc.io import hub, store
from vqarc.io.image_names import list_images
from vqarc.io.images import Picture

REGIONS, NEW_TOKENS = 16, 16


def stock() -> Callable[[Picture], object]:
    detecting, captioning = hub.find(DescribeParams().detector), hub.find(CAPTIONER)
    detector = detecting.load(AutoModelForObjectDetection).to(devices.device())
    captioner = captioning.load(AutoModelForImageTextToText).to(devices.device())
    pixels = AutoImageProcessor.from_pretrained(detecting.folder)
    processor = AutoProcessor.from_pretrained(captioning.folder, do_image_splitting=False)
    request = [{"type": "image"}, {"type": "text", "text": "Describe this in a few words."}]
    prompt = processor.apply_chat_template(
        [{"role": "user", "content": request}], add_generation_prompt=True
    )

    @torch.inference_mode()
    def describe(picture: Picture) -> list[str]:
        image = picture.pixels
        output = detector(**pixels(images=image, return_tensors="pt").to(devices.device()))
        (found,) = pixels.post_process_object_detection(output, 0.0, [image.size[::-1]])
        captions = []
        for x0, y0, x1, y1 in found["boxes"][found["scores"].topk(REGIONS).indices].tolist():
            crop = image.crop((x0, y0, x1 + 2, y1 + 2))
            inputs = processor(text=prompt, images=[crop], return_tensors="pt").to(devices.device())
            captions.append(
                processor.decode(captioner.generate(**inputs, max_new_tokens=NEW_TOKENS)[0])
            )
        return captions

    return describe


def captioning(scratch: Path) -> Iterator[Row]:
    (_, warm_up), *others = list_images(ROOT / "data/sample/images").items()
    timed = dict(others if torch.cuda.is_available() else others[:3])
    describe = stock()
    describe(Picture(warm_up))
    baseline = seconds(lambda: [describe(Picture(file)) for file in timed.values()], 1, False)
    for profile in ("fast", "best"):
        dense = Dense(DescribeParams(profile=profile))
        with store.elsewhere(scratch / profile):
            dense.describe(Picture(warm_up))
            ours = seconds(partial(list, describe_files(dense, timed)), 1, warm_up=False)
        rates = (60 * len(timed) / taken for taken in (ours, baseline))
        yield Row(f"captioning_{profile}", *rates, "pictures/min")
