"""A pretrained reader's weights, and starting another reader from them."""

from pathlib import Path
from typing import Any

import numpy as np
import safetensors.torch

from vqarc.core import schemas
from vqarc.core.console import say
from vqarc.core.errors import UserError
from vqarc.core.files import write_json
from vqarc.core.params import CHECKPOINT_SETTINGS, read_checkpoint
from vqarc.readers.ensemble import Ensemble
from vqarc.readers.reader import Reader
from vqarc.training.state import weights_of

WEIGHTS = "weights.safetensors"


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
    write_json(folder / CHECKPOINT_SETTINGS, settings)


def start_from(folder: Path, reader: Reader) -> None:
    """Take the weights that the reader shares with the checkpoint, if its params ask for that."""
    wanted = reader.setup.params.pretrained
    if not wanted:
        return
    members = reader.members if isinstance(reader, Ensemble) else [reader]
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
    if not hasattr(reader, "qanet"):
        return "this reader has no QANet"
    if not np.allclose(fingerprint, _fingerprint(reader.setup.vectors), 0, 0.01):
        return "the checkpoint was trained with other word vectors"
    return None
