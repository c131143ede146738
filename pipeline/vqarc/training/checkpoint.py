"""A pretrained reader's weights, and starting another reader from them."""

from pathlib import Path
from typing import Any

import numpy as np
import safetensors.torch

from vqarc.core import schemas
from vqarc.core.console import say
from vqarc.core.errors import UserError
from vqarc.core.files import write_json
from vqarc.core.params import ReaderParams, validate
from vqarc.core.tables import read_json
from vqarc.readers.ensemble import Ensemble
from vqarc.readers.reader import Reader
from vqarc.training.state import weights_of

SETTINGS, WEIGHTS = "checkpoint.json", "weights.safetensors"
_SHAPING_KEYS = ("size", "attention_heads", "transformer", "word_match", "clues")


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
    if not hasattr(reader, "qanet"):
        return "it is no QANet"
    settings = read_json(folder / SETTINGS)
    schemas.check_version(folder, settings.get("format_version"))
    theirs = validate(ReaderParams, settings["reader"], str(folder / SETTINGS))
    for key in _SHAPING_KEYS:
        if getattr(theirs, key) != getattr(reader.setup.params, key):
            return f"the checkpoint has {key}: {getattr(theirs, key)}"
    if not np.allclose(settings["vectors"], _fingerprint(reader.setup.vectors), 0, 0.01):
        return "the checkpoint was trained with other word vectors"
    return None
