"""Pages that stand alone. Templates escape all text, and load nothing."""

import base64
import io
import math
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, TypedDict

from jinja2 import Environment, FileSystemLoader

from vqarc.io.images import BrokenImageError, Picture, for_each

_PIXELS_IN_ALL, _MOST_PIXELS = 36_000_000, 110_000  # of a page's thumbnails, and of one

_templates = Environment(
    loader=FileSystemLoader(Path(__file__).parent),
    autoescape=True,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}


class Thumbnail(TypedDict):
    address: str  # a data: URL
    width: int  # of the original, to which boxes refer
    height: int


def thumbnail(picture: Picture, pixels: float, quality: int = 50) -> Thumbnail:
    whole, encoded = picture.preview, io.BytesIO()
    scale = min(math.sqrt(pixels / math.prod(whole.size)), 1)
    small = whole.resize((math.ceil(whole.width * scale), math.ceil(whole.height * scale)))
    small.save(encoded, "WEBP", quality=quality)
    address = f"data:image/webp;base64,{base64.b64encode(encoded.getvalue()).decode()}"
    return Thumbnail(address=address, width=picture.size[0], height=picture.size[1])


def thumbnails(files: Mapping[str, Path | None]) -> dict[str, Thumbnail]:
    """The more there are, the smaller each is. A broken picture gets none."""
    there = {image: file for image, file in files.items() if file}
    pixels = min(_PIXELS_IN_ALL / max(len(there), 1), _MOST_PIXELS)

    def small(picture: Picture) -> Thumbnail | None:
        with suppress(BrokenImageError):
            return thumbnail(Picture(picture.path), pixels)  # a copy, whose pixels are then freed
        return None

    found = zip(there, for_each(small, list(map(Picture, there.values()))), strict=True)
    return {image: own for image, own in found if own}


def render(template: str, **values: Any) -> str:
    return _templates.get_template(template).render(values)
