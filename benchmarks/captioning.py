"""Time the dense source against stock transformers, in one run.

    python benchmarks/captioning.py FOLDER [--json]

Stock: the detector, then one `generate` per crop for 16 regions, tiling off, in the library's
default precision. Both sides start with their models loaded, and ours with an empty store.
"""

import json
import random
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import fmean
from typing import Annotated

import torch
import typer
from transformers import (
    AutoImageProcessor,
    AutoModelForImageTextToText,
    AutoModelForObjectDetection,
    AutoProcessor,
)

from vqarc.core import hardware, hub, store
from vqarc.core.images import Picture, list_images
from vqarc.core.params import SMALL_CAPTIONER, DescribeParams
from vqarc.describe.dense import Dense

REGIONS, NEW_TOKENS = 16, 16


def stock() -> Callable[[Picture], object]:
    detecting, captioning = hub.find(DescribeParams().detector), hub.find(SMALL_CAPTIONER)
    detector = detecting.load(AutoModelForObjectDetection).to(hardware.device())
    captioner = captioning.load(AutoModelForImageTextToText).to(hardware.device())
    pixels = AutoImageProcessor.from_pretrained(detecting.folder)
    processor = AutoProcessor.from_pretrained(captioning.folder, do_image_splitting=False)
    request = [{"type": "image"}, {"type": "text", "text": "Describe this in a few words."}]
    prompt = processor.apply_chat_template(
        [{"role": "user", "content": request}], add_generation_prompt=True
    )

    @torch.inference_mode()
    def describe(picture: Picture) -> list[str]:
        image = picture.pixels
        output = detector(**pixels(images=image, return_tensors="pt").to(hardware.device()))
        (found,) = pixels.post_process_object_detection(output, 0.0, [image.size[::-1]])
        captions = []
        for x0, y0, x1, y1 in found["boxes"][found["scores"].topk(REGIONS).indices].tolist():
            crop = image.crop((x0, y0, x1 + 2, y1 + 2))
            inputs = processor(text=prompt, images=[crop], return_tensors="pt").to(
                hardware.device()
            )
            captions.append(
                processor.decode(captioner.generate(**inputs, max_new_tokens=NEW_TOKENS)[0])
            )
        return captions

    return describe


def seconds_an_image(describe: Callable[[Picture], object], files: list[Path]) -> float:
    seconds = []
    for file in files:
        start = time.perf_counter()
        describe(Picture(file))
        seconds.append(time.perf_counter() - start)
    return fmean(seconds)


def main(
    folder: Path, images: int = 3, as_json: Annotated[bool, typer.Option("--json")] = False
) -> None:
    warm_up, *files = random.Random(0).sample(list(list_images(folder).values()), images + 1)
    seconds = {"stock": seconds_an_image(stock(), files)}
    for profile in ("fast", "best"):
        for precision in ("auto", "float32"):
            dense = Dense(DescribeParams(profile=profile, precision=precision))
            with tempfile.TemporaryDirectory() as empty, store.elsewhere(Path(empty)):
                dense.describe(Picture(warm_up))
                seconds[f"{profile}, {precision}"] = seconds_an_image(dense.describe, files)
    rows = {
        name: {"seconds": round(s, 2), "speed_up": round(seconds["stock"] / s, 1)}
        for name, s in seconds.items()
    }
    if as_json:
        print(json.dumps(rows))
    else:
        for name, row in rows.items():
            print(f"{name:16} {row['seconds']:6.2f} s an image {row['speed_up']:5.1f}x")


if __name__ == "__main__":
    typer.run(main)
