"""HTML for the report and the web page. Templates escape all text and load nothing."""

import base64
import io
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader

from vqarc.io.images import Picture

_templates = Environment(
    loader=FileSystemLoader(Path(__file__).parent),
    autoescape=True,
    trim_blocks=True,
    lstrip_blocks=True,
)


@dataclass(frozen=True)
class Thumbnail:
    address: str  # a data: URL
    width: int  # of the original, to which boxes refer
    height: int


def thumbnail(picture: Picture, side: int) -> Thumbnail:
    pixels = picture.preview
    scale = min(side / max(pixels.size), 1)
    small = pixels.resize(
        (max(round(pixels.width * scale), 1), max(round(pixels.height * scale), 1))
    )
    encoded = io.BytesIO()
    small.save(encoded, "JPEG", quality=75)
    return Thumbnail(
        f"data:image/jpeg;base64,{base64.b64encode(encoded.getvalue()).decode()}", *picture.size
    )


def render(template: str, **values: Any) -> str:
    return _templates.get_template(template).render(values)
