"""People's boxes and captions in COCO's format, wherever a dataset's folder has them."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from vqarc.errors import UserError
from vqarc.io.files import read_json
from vqarc.io.image_names import image_name, match_names
from vqarc.records.sentence import Box


@dataclass
class Annotated:
    size: tuple[int, int]
    classes: Collection[str]  # all that were looked for
    boxes: dict[str, list[Box]] = field(default_factory=dict)  # by class
    captions: list[str] = field(default_factory=list)


def load_boxes(folder: Path, images: Collection[str]) -> dict[str, Annotated]:
    """From instances*.json and captions*.json, in the folder or in its `annotations`."""
    found: dict[str, Annotated] = {}
    for path in _files(folder, "instances") + _files(folder, "captions"):
        try:
            content = read_json(path)
            if path.name.lower().startswith("instances"):
                _add_boxes(found, content, images)
            elif found:
                _add_captions(found, content)
        except (KeyError, TypeError, ValueError) as error:
            raise UserError(f"{path} is not in COCO's format: {error!r}") from error
    return found


def _files(folder: Path, stem: str) -> list[Path]:
    patterns = (f"{stem}*.json", f"annotations/{stem}*.json")
    return sorted(
        path for pattern in patterns for path in folder.glob(pattern, case_sensitive=False)
    )


def _add_boxes(found: dict[str, Annotated], content: Any, images: Collection[str]) -> None:
    classes = {category["id"]: category["name"] for category in content["categories"]}
    own = {}
    for image, listed in _listed(content, images):
        own[listed["id"]] = found[image] = Annotated(
            (listed["width"], listed["height"]), classes.values()
        )
    for annotation in content["annotations"]:
        if annotated := own.get(annotation["image_id"]):
            x, y, width, height = annotation["bbox"]
            annotated.boxes.setdefault(classes[annotation["category_id"]], []).append(
                (x, y, x + width, y + height)
            )


def _add_captions(found: dict[str, Annotated], content: Any) -> None:
    own = {listed["id"]: found[image] for image, listed in _listed(content, found)}
    for annotation in content["annotations"]:
        if annotated := own.get(annotation["image_id"]):
            annotated.captions.append(annotation["caption"])


def _listed(content: Any, images: Collection[str]) -> Iterator[tuple[str, Any]]:
    listed = {image_name(image["file_name"]): image for image in content["images"]}
    return ((image, listed[name]) for image, name in match_names(images, listed).items())
