"""Caption sources that read descriptions made elsewhere. None of them needs the pictures."""

import re
from abc import ABC, abstractmethod
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import Any

from vqarc.config.params import DescribeParams
from vqarc.errors import UserError, some_of
from vqarc.io import schemas
from vqarc.io.files import hash_file, read_json, read_json_items
from vqarc.io.image_names import image_name, match_names
from vqarc.io.images import BrokenImageError, Picture
from vqarc.io.ingested import ImageFiles
from vqarc.io.paragraphs import FRACTIONS, Paragraph, parts, read_paragraphs, scale_boxes
from vqarc.records.sentence import Sentence

_DENSECAP_LONG_SIDE = 720  # its default


def match_described(wanted: Collection[str], described: Collection[str]) -> dict[str, str]:
    """Pair images with the names in a file. With a.jpg and a.png here, "a.jpg" means a.jpg only."""
    pairs = match_names(wanted, described).items()
    return {image: name for image, name in pairs if image == name or name not in wanted}


def refuse_changed(changed: Collection[str], path: Path) -> None:
    if changed:
        raise UserError(
            f"{path} was written about other files than {some_of(sorted(changed))}. If these are"
            " the same pictures saved another way, set describe.allow_changed."
        )


def file_provenance(path: Path, stem: str) -> dict[str, Any]:
    return {
        part.name: {"sha256": hash_file(part)}
        | ({"made_by": schemas.made_by(part)} if part.suffix.lower() == ".parquet" else {})
        for part in parts(path, stem)
    }


class ImportedSource(ABC):
    def __init__(self, params: DescribeParams) -> None:
        self._path = Path(params.file)
        self._params = params
        self.provenance = file_provenance(self._path, "paragraphs")

    @abstractmethod
    def _read(self) -> dict[str, Paragraph]: ...

    def _match(self, images: ImageFiles, described: Collection[str]) -> dict[str, str]:
        return match_described(images, described)

    def _fit(self, paragraph: Paragraph, picture: Picture | None) -> Paragraph:
        """The paragraph with its boxes in the pixels of the picture that is here."""
        if picture is None:
            return _without_boxes(paragraph) if paragraph.size == FRACTIONS else paragraph
        return _resized(paragraph, paragraph.size or picture.size, picture)

    def look_up(self, images: ImageFiles) -> tuple[dict[str, Paragraph], dict[str, str]]:
        """The images' paragraphs, and for each image without one, the cause."""
        try:
            described = self._read()
        except (KeyError, TypeError, ValueError) as error:
            raise UserError(
                f"{self._path} is not in the format of the source {self._params.source}: {error!r}"
            ) from error
        names = self._match(images, described)
        paragraphs, failures, changed = {}, {}, []
        for image, file in images.items():
            if image not in names:
                failures[image] = f"{self._path} does not describe {image}"
                continue
            written = described[names[image]]
            try:
                paragraphs[image] = self._fit(written, Picture(file) if file else None)
            except BrokenImageError as error:
                failures[image] = str(error)
                continue
            if written.sha256 not in (None, paragraphs[image].sha256):
                changed.append(image)
        if not self._params.allow_changed:
            refuse_changed(changed, self._path)
        return paragraphs, failures


class ParagraphsFile(ImportedSource):
    def _read(self) -> dict[str, Paragraph]:
        return read_paragraphs(self._path)


class CocoCaptions(ImportedSource):
    """COCO's captions_*.json."""

    def _read(self) -> dict[str, Paragraph]:
        content = read_json(self._path)
        names = {image["id"]: image_name(image["file_name"]) for image in content["images"]}
        paragraphs = {name: Paragraph() for name in names.values()}
        for annotation in content["annotations"]:
            if text := " ".join(annotation["caption"].split()):
                paragraphs[names[annotation["image_id"]]].sentences.append(Sentence(text))
        return paragraphs


class VisualGenomeRegions(ImportedSource):
    """Visual Genome's region_descriptions.json. It knows images by number, as in v7w_10.jpg."""

    def _read(self) -> dict[str, Paragraph]:
        return {
            str(image["id"]): Paragraph(
                [
                    _region(
                        region["phrase"], None, *(region[k] for k in ("x", "y", "width", "height"))
                    )
                    for region in image["regions"]
                    if region["phrase"].strip()
                ]
            )
            for image in read_json_items(self._path)
        }

    def _match(self, images: ImageFiles, described: Collection[str]) -> dict[str, str]:
        numbers = {image: re.fullmatch(r"(?:v7w_)?(\d+)", Path(image).stem) for image in images}
        return {image: n[1] for image, n in numbers.items() if n and n[1] in described}


class DenseCapResults(ImportedSource):
    """DenseCap's results.json, whose boxes refer to the image resized to its `image_size`."""

    def _read(self) -> dict[str, Paragraph]:
        content = read_json(self._path)
        self._long_side = float(dict(content).get("opt", {}).get("image_size", _DENSECAP_LONG_SIDE))
        return {
            image_name(result["img_name"]): Paragraph(
                [
                    _region(caption, score, *box)
                    for caption, score, box in zip(
                        result["captions"], result["scores"], result["boxes"], strict=True
                    )
                ]
            )
            for result in content["results"]
        }

    def _fit(self, paragraph: Paragraph, picture: Picture | None) -> Paragraph:
        if picture is None:  # without its size, the boxes cannot be placed
            return _without_boxes(paragraph)
        scale = self._long_side / max(picture.size)
        return _resized(paragraph, (picture.size[0] * scale, picture.size[1] * scale), picture)


def _region(text: str, score: float | None, x: float, y: float, w: float, h: float) -> Sentence:
    return Sentence(" ".join(text.split()), "caption", score, (x, y, x + w, y + h))


def _resized(paragraph: Paragraph, old_size: tuple[float, float], picture: Picture) -> Paragraph:
    across, down = picture.size[0] / old_size[0], picture.size[1] / old_size[1]
    return Paragraph(scale_boxes(paragraph.sentences, across, down), picture.sha256, picture.size)


def _without_boxes(paragraph: Paragraph) -> Paragraph:
    return Paragraph([replace(s, box=None) for s in paragraph.sentences], paragraph.sha256)
