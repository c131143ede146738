"""SigLIP, which says how well a text fits a picture, a region or a patch."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property, partial
from itertools import batched, product

import numpy as np
import safetensors.numpy
import torch
from PIL import Image
from tokenizers import Tokenizer
from torch.nn.functional import interpolate

from vqarc.captioning.matcher_parts import RegionTower, ScanTower, TextTower
from vqarc.config.params import MATCHER
from vqarc.hardware import devices
from vqarc.io import store
from vqarc.io.images import Crop, Picture, as_squares
from vqarc.io.parts import parts_of

WIDTH = 768  # of a vector
GRID = 20  # cells along each side of a scan
_TEXT_TOKENS = 64
_TILES = [(x, y, x + 12, y + 12) for y, x in product((0, 8), repeat=2)]  # in cells


@dataclass(frozen=True)
class Scan:
    views: np.ndarray  # (views, width): the whole picture, then overlapping tiles
    cells: np.ndarray  # (GRID, GRID, width)


class Matcher:
    """Every vector has length 1, and the product of a text's and a picture's is their fit."""

    def __init__(self, precision: str) -> None:
        self._parts = parts_of(MATCHER, precision, ScanTower, RegionTower, TextTower)
        self.provenance = self._parts.provenance

    def texts(self, texts: Sequence[str]) -> np.ndarray:
        keys = [["text vector", self.provenance, text] for text in texts]
        return _stacked(store.remember_many(keys, texts, self._embed_texts))

    def regions(self, pictures: Sequence[Picture]) -> np.ndarray:
        keys = [
            ["picture vector", self.provenance, picture.key, RegionTower.side]
            for picture in pictures
        ]
        return _stacked(
            store.remember_many(keys, pictures, partial(devices.within_memory, self._embed))
        )

    def scan(self, pictures: Sequence[Picture]) -> list[Scan]:
        keys = [["scan", self.provenance, picture.key, GRID, _TILES] for picture in pictures]
        stored = store.remember_many(keys, pictures, lambda own: list(map(self._scan, own)))
        return [
            Scan(arrays["views"].astype(np.float32), unit(arrays["cells"] * arrays["steps"]))
            for arrays in map(safetensors.numpy.load, stored)
        ]

    @cached_property
    def _tokenizer(self) -> Tokenizer:
        tokenizer = Tokenizer.from_file(str(self._parts.weights.folder / "tokenizer.json"))
        tokenizer.enable_truncation(_TEXT_TOKENS)
        tokenizer.enable_padding(length=_TEXT_TOKENS)  # it was trained so, and depends on it
        return tokenizer

    def _embed_texts(self, texts: Sequence[str]) -> list[bytes]:
        tokens = torch.tensor([self._tokenizer.encode(text.lower()).ids for text in texts])
        vectors = torch.cat([self._parts.run(TextTower, part)[0] for part in tokens.split(32)])
        return [own.tobytes() for own in vectors.cpu().half().numpy()]

    def _look(self, pictures: Sequence[Picture], tower: type[RegionTower]) -> torch.Tensor:
        pixels = torch.from_numpy(as_squares(pictures, tower.side, Image.Resampling.BILINEAR))
        return self._parts.run(tower, pixels)[0].float()

    def _embed(self, pictures: Sequence[Picture]) -> list[bytes]:
        groups = batched(pictures, 8 * devices.pictures_at_once(), strict=False)
        return [
            own.tobytes()
            for group in groups
            for own in self._look(group, RegionTower).cpu().half().numpy()
        ]

    def _scan(self, picture: Picture) -> bytes:
        """A cell's vector is the sum of the patches that cover it, in all views."""
        scale = np.tile(picture.size, 2) / GRID
        vectors = self._look(
            [picture, *(Crop(picture, tuple(tile * scale)) for tile in _TILES)], ScanTower
        )
        squares = vectors[:, 1:].mT.unflatten(2, (ScanTower.side // 16, -1))
        cells = squares.new_zeros(squares.shape[1], GRID, GRID)
        for square, (x0, y0, x1, y1) in zip(squares, [(0, 0, GRID, GRID), *_TILES], strict=True):
            cells[:, y0:y1, x0:x1] += interpolate(
                square[None], (y1 - y0, x1 - x0), mode="bilinear"
            )[0]
        steps = cells.abs().amax((1, 2)) / 127  # a byte a value keeps the store small
        arrays = {
            "views": vectors[:, 0].half(),
            "cells": (cells.permute(1, 2, 0) / steps).round().char(),
            "steps": steps,
        }
        return safetensors.numpy.save(
            {name: a.contiguous().cpu().numpy() for name, a in arrays.items()}
        )


@cache
def matcher_of(precision: str) -> Matcher:
    """Describing, focus and search share one, as its tokenizer takes a second to load."""
    return Matcher(precision)


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def _stacked(entries: list[bytes]) -> np.ndarray:
    return np.frombuffer(b"".join(entries), np.float16).reshape(-1, WIDTH).astype(np.float32)
