"""Score the captioner asked directly, with its processor's default tiling.

    python benchmarks/tiling.py FOLDER --dataset NAME --limit N -o DIR

The options are those of `vqarc evaluate`. It runs on the same int8 networks as `--direct` does.
"""

import sys
from functools import cached_property
from unittest.mock import patch

import safetensors.torch
import torch
from transformers import AutoProcessor

from vqarc.app.cli import app
from vqarc.captioning.smolvlm import SmolVLM
from vqarc.captioning.smolvlm_parts import VisionEncoder
from vqarc.io.images import Picture


class Tiled(SmolVLM):
    @cached_property
    def _processor(self):
        return AutoProcessor.from_pretrained(self._parts.weights.folder)

    def _inputs(self, picture: Picture):
        text = "<|im_start|>User:<image>"
        return self._processor(text=text, images=[picture.pixels], return_tensors="pt")

    def _seen(self, picture: Picture) -> list[object]:
        return [*super()._seen(picture), "tiled"]

    def _encode_pictures(self, pictures):
        (picture,) = pictures
        tiles = self._inputs(picture).pixel_values[0].split(1)
        cells = torch.cat([self._parts.run(VisionEncoder, tile)[0][0] for tile in tiles])
        return [safetensors.torch.save({"features": cells.cpu().half()})]

    def _opening(self, picture: Picture, cells: int) -> list[int]:
        tokens = self._inputs(picture).input_ids[0, :-1]  # each prompt closes the picture itself
        tokens[tokens == self._config["image_token_id"]] = -1 - torch.arange(cells)
        return tokens.tolist()


def load(model: str, url: None, precision: str) -> Tiled:
    captioner = Tiled(model, precision)
    captioner.pictures_at_once = 1  # they differ in their number of tiles
    return captioner


if __name__ == "__main__":
    with patch("vqarc.app.evaluate.load_captioner", load):
        app(["evaluate", "--direct", *sys.argv[1:]])
