"""Image features for the CNN: the last hidden layer of a timm model, such as VGG-16."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property, partial
from itertools import batched, chain
from pathlib import Path
from typing import Any, Self

import numpy as np
import safetensors.torch
import torch
from PIL import Image, ImageOps

from vqarc.captioning.cluster import work_through
from vqarc.config.params import DescribeParams
from vqarc.console import say, track
from vqarc.errors import UserError
from vqarc.hardware import devices
from vqarc.io import hub, schemas, store
from vqarc.io.files import read_json
from vqarc.io.images import BrokenImageError, Picture
from vqarc.io.ingested import ImageFiles, load_manifest
from vqarc.io.ragged import Ragged

_PICTURES_AT_ONCE = 16
_RESAMPLING = Image.Resampling.BILINEAR


class _FullyConnected(torch.nn.Module):
    """timm has VGG's last layers as convolutions, which take ten times as long on a CPU."""

    def __init__(self, layer: torch.nn.Conv2d) -> None:
        super().__init__()
        self.weight, self.bias = layer.weight, layer.bias

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        x = torch.nn.functional.adaptive_avg_pool2d(x, self.weight.shape[-1]).flatten(1)
        return torch.nn.functional.linear(x, self.weight.flatten(1), self.bias)[..., None, None]


class Pictures:
    """What a reader may know of each picture. `about` names the model and holds its configuration.

    An image that is not among `files` is taken to be named by its path.
    """

    def __init__(
        self,
        about: Mapping[str, Any] | None = None,
        files: ImageFiles | None = None,
        stored: Mapping[str, np.ndarray] | None = None,
    ) -> None:
        self.about, self._files, self._stored = dict(about or {}), files or {}, stored or {}

    @classmethod
    def load(cls, features: Path, manifest: Path) -> Self:
        if not (about := schemas.made_by(features)):
            return cls()
        table = schemas.read(features)
        values = Ragged(table["values"])
        stored = {image: values[row] for row, image in enumerate(table["image"].to_pylist())}
        return cls(about, load_manifest(manifest), stored)

    def features(self, images: Sequence[str]) -> list[np.ndarray]:
        new = [image for image in dict.fromkeys(images) if image not in self._stored]
        key = ["image features", self.about["sha256"], devices.device().type, str(_dtype())]
        keys = [[*key, _RESAMPLING, self._picture(image).key] for image in new]
        entries = store.remember_many(keys, new, partial(devices.within_memory, self._compute))
        found = {image: np.frombuffer(e, np.float16) for image, e in zip(new, entries, strict=True)}
        return [found[image] if image in found else self._stored[image] for image in images]

    @torch.inference_mode()
    def _compute(self, images: Sequence[str]) -> list[bytes]:
        pixels = torch.from_numpy(np.stack(list(map(self.pixels, images))))
        features = self._network(pixels.to(devices.device(), _dtype())).half().cpu().numpy()
        return [row.tobytes() for row in features]

    def pixels(self, image: str) -> np.ndarray:
        """The picture's middle as the model was trained to see it, (3, height, width)."""
        settings = self.about["config"]["pretrained_cfg"]
        size, border = settings["input_size"][:0:-1], (1 - settings.get("crop_pct", 1)) / 2
        middle = ImageOps.fit(self._picture(image).preview, size, _RESAMPLING, border)
        levels = (np.asarray(middle) / 255 - settings["mean"]) / settings["std"]
        return levels.astype(np.float32).transpose(2, 0, 1)

    def new_network(self) -> torch.nn.Module:
        """The model without its classifier, with random weights."""
        import timm

        config = self.about["config"]
        network: Any = timm.create_model(config["architecture"], **config.get("model_args", {}))
        network.reset_classifier(0)
        if isinstance(network, timm.models.VGG):  # the paper takes this layer before its ReLU
            top: Any = network.pre_logits
            top.fc1, top.fc2 = _FullyConnected(top.fc1), _FullyConnected(top.fc2)
            top.act2 = torch.nn.Identity()
        return network

    def fetch_weights(self, network: torch.nn.Module) -> None:
        model = hub.find(self.about["name"])
        if model.sha256 != self.about["sha256"]:
            raise UserError(f"{model.name} has other weights than this reader's features came from")
        weights = safetensors.torch.load_file(next(model.folder.glob("*.safetensors")))
        network.load_state_dict({name: weights[name] for name in network.state_dict()})

    @cached_property
    def _network(self) -> torch.nn.Module:
        network = self.new_network()
        self.fetch_weights(network)
        return network.to(devices.device(), _dtype()).eval().requires_grad_(False)

    def _picture(self, image: str) -> Picture:
        if not (file := self._files.get(image, Path(image))):
            raise UserError("image features need the pictures: point dataset.images at them")
        return Picture(file)


def _dtype() -> torch.dtype:
    return torch.bfloat16 if devices.has_native_bfloat16() else torch.float32


def write_features(path: Path, files: ImageFiles, model: str, describe: DescribeParams) -> None:
    found = hub.find(model)
    config = read_json(found.folder / "config.json")
    if not {"architecture", "pretrained_cfg"} <= set(config):
        raise UserError(f"features.model: {model} is not a timm model")
    about = {"name": model, "sha256": found.sha256, "config": config}
    pictures = Pictures(about, files)
    with torch.device("meta"):  # only the shape is wanted
        blank = torch.zeros(1, *config["pretrained_cfg"]["input_size"])
        about["width"] = width = pictures.new_network().eval()(blank).shape[1]

    def rows() -> Iterator[dict[str, Any]]:
        load = partial(Pictures, about, files)
        results = work_through(describe, pictures, load, _features_of, list(files))
        for image, own in track(results, "Computing image features", len(files)):
            if isinstance(own, BrokenImageError):
                if not describe.allow_missing:
                    raise own
                say(str(own))
                own = np.zeros(width, np.float16)
            yield {"image": image, "values": own}

    groups = schemas.in_groups(rows(), schemas.FEATURES, 1024)
    schemas.write_groups(path, schemas.FEATURES, groups, about)


def _features_of(
    pictures: Pictures, images: Sequence[str]
) -> Iterator[tuple[str, np.ndarray | BrokenImageError]]:
    for group in batched(images, _PICTURES_AT_ONCE, strict=False):
        try:
            yield from zip(group, pictures.features(group), strict=True)
        except BrokenImageError as error:
            if len(group) == 1:
                yield group[0], error
            else:  # going one by one shows which picture is at fault
                yield from chain.from_iterable(_features_of(pictures, [own]) for own in group)
