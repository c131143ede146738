"""Naming a training run, so that it resumes only with the data, settings and code that began it."""

import inspect
from collections.abc import Iterable
from pathlib import Path

from vqarc.config.plugins import resolve
from vqarc.config.registry import HEADS
from vqarc.hardware import devices
from vqarc.io.files import hash_file
from vqarc.readers.reader import Reader

_LIBRARY = Path(__file__).parents[1]


def resume_key(reader: Reader, inputs: Iterable[Path], *more: object) -> list[object]:
    """`inputs` are files, or folders of them."""
    code = [
        f
        for part in ("context", "models", "readers", "text", "training")
        for f in (_LIBRARY / part).glob("*.py")
    ]
    paths = [*inputs, *code, Path(inspect.getfile(resolve(reader.setup.params.head, HEADS)))]
    files = [file for path in paths for file in (path.iterdir() if path.is_dir() else [path])]
    hashes = sorted(hash_file(file) for file in files if file.is_file())
    return ["train", reader.setup.params.model_dump(), hashes, devices.device().type, *more]
