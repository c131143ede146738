"""A pretrained reader's weights, and starting another reader from them."""

from pathlib import Path
from typing import Any

import numpy as np
import safetensors.torch

from vqarc.console import say
from vqarc.errors import UserError
from vqarc.io import schemas
from vqarc.io.checkpoint import SETTINGS, WEIGHTS, read_checkpoint
from vqarc.io.files import write_json
from vqarc.readers.base import QANetReader
from vqarc.readers.ensemble import members_of
from vqarc.readers.reader import Reader, weights_of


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
    }
    write_json(folder / SETTINGS, settings)


def start_from(folder: Path, reader: Reader) -> None:
    """Take the weights that the reader shares with the checkpoint, if its params ask for that."""
    wanted = getattr(reader.setup.params, "pretrained", False)
    if not wanted:
        return
    members = members_of(reader)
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
    pretrained, fingerprint = read_checkpoint(folder)
    if misfit := reader.setup.params.misfit(pretrained):
        return misfit
    if not isinstance(reader, QANetReader):
        return "this reader has no QANet"
    if not np.allclose(fingerprint, _fingerprint(reader.setup.vectors), 0, 0.01):
        return "the checkpoint was trained with other word vectors"
    return None
