"""A pretrained reader's weights, and starting another reader from them."""

from pathlib import Path
from typing import Any

import numpy as np
import safetensors.torch

from vqarc.config.readers import ReaderParams
from vqarc.console import say
from vqarc.errors import UserError
from vqarc.io import schemas
from vqarc.io.checkpoint import SETTINGS, SHIPPED, WEIGHTS, read_checkpoint
from vqarc.io.files import write_json
from vqarc.readers.base import QANetReader
from vqarc.readers.ensemble import members_of
from vqarc.readers.reader import Reader, weights_of
from vqarc.text.answers import plainly


def _fingerprint(vectors: np.ndarray) -> list[float]:
    """Unlike a hash, this survives another machine's rounding."""
    return [*vectors.shape, *vectors[np.linspace(0, len(vectors) - 1, 8, dtype=int), 0].tolist()]


def save_checkpoint(folder: Path, reader: Reader, made_by: dict[str, Any]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / WEIGHTS).write_bytes(safetensors.torch.save(weights_of(reader)))
    settings = {
        "format_version": schemas.FORMAT_VERSION,
        "reader": reader.setup.params.model_dump(),
        "vectors": _fingerprint(reader.setup.vectors),
        "made_by": made_by,
        "answers": list(reader.setup.answers),
    }
    write_json(folder / SETTINGS, settings)


def _origin(folder: Path, params: ReaderParams) -> Path:
    """A candidate reader starts from the shipped one, unless the project has one of its kind."""
    if params.head != "candidates" or getattr(params, "pretrained", None) is True:
        return folder
    is_own = (folder / SETTINGS).exists() and read_checkpoint(folder).reader.head == params.head
    return folder if is_own else SHIPPED


def known_answers(folder: Path, params: ReaderParams, own: list[str]) -> list[str]:
    """A candidate reader's weights go with its answers' places, so the checkpoint's come first."""
    if params.head != "candidates":
        return own
    origin = _origin(folder, params)
    is_inherited = getattr(params, "pretrained", False) and (origin / SETTINGS).exists()
    known = read_checkpoint(origin).answers if is_inherited else []
    spelt = {plainly(answer): answer for answer in known}
    for answer in own:
        spelt.setdefault(plainly(answer), answer)
    return list(spelt.values())


def start_from(folder: Path, reader: Reader) -> None:
    """Take the weights that the reader shares with the checkpoint, if its params ask for that."""
    wanted = getattr(reader.setup.params, "pretrained", False)
    if not wanted:
        return
    members, folder = members_of(reader), _origin(folder, reader.setup.params)
    if misfit := _misfit(folder, members[0]):
        if wanted is True:
            raise UserError(f"this reader cannot start pretrained: {misfit}")
        say(f"Starting from random weights: {misfit}")
    else:
        for member in members:
            member.load_state_dict(safetensors.torch.load_file(folder / WEIGHTS), strict=False)


def _misfit(folder: Path, reader: Reader) -> str | None:
    if not (folder / WEIGHTS).exists():
        return "pretrain.source is none"
    pretrained, fingerprint, *_ = read_checkpoint(folder)
    if misfit := reader.setup.params.misfit(pretrained):
        return misfit
    if not isinstance(reader, QANetReader):
        return "this reader has no QANet"
    if not np.allclose(fingerprint, _fingerprint(reader.setup.vectors), 0, 0.01):
        return "the checkpoint was trained with other word vectors"
    return None
