"""A trained reader with all that it needs to answer: vectors, retriever, facts and settings."""

import shutil
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import safetensors.torch
import torch
from safetensors import SafetensorError

from vqarc.captioning.image_features import Pictures
from vqarc.config.params import WordParams
from vqarc.config.plugins import resolve
from vqarc.config.readers import TrainingParams, for_its_head, reader_params
from vqarc.config.registry import HEADS
from vqarc.context.vectors import WordVectors, temporary_vectors
from vqarc.errors import UserError
from vqarc.hardware import devices
from vqarc.io import schemas
from vqarc.io.checkpoint import SHIPPED, read_checkpoint
from vqarc.io.files import read_json, write_json
from vqarc.readers.ensemble import Ensemble
from vqarc.readers.reader import Reader, Setup, weights_of
from vqarc.text.answers import exact_answer_key, key_function
from vqarc.training.checkpoint import save_checkpoint, start_from

SETTINGS = "model.json"
RETRIEVER, FACTS = "retriever", "facts.parquet"
_VECTORS, _EXAMPLES = "vectors", "examples.json"


@dataclass
class Model:
    reader: Reader
    vectors: WordVectors
    made_by: dict[str, Any]  # how its training contexts were described, retrieved and selected


def new_reader(setup: Setup) -> Reader:
    reader_class = resolve(setup.params.head, HEADS)
    if not (isinstance(reader_class, type) and issubclass(reader_class, Reader)):
        raise UserError(f"{setup.params.head} is not a subclass of vqarc.readers.reader.Reader")
    if not isinstance(setup.params, TrainingParams):
        return reader_class(setup)
    torch.manual_seed(setup.params.seed)
    members = [reader_class(setup) for _ in range(setup.params.members)]
    return Ensemble(members) if len(members) > 1 else members[0]


def save_model(folder: Path, model: Model, retriever: Path, facts: Path) -> None:
    setup = model.reader.setup
    shutil.copytree(model.vectors.folder, folder / _VECTORS, dirs_exist_ok=True)
    shutil.copytree(retriever, folder / RETRIEVER, dirs_exist_ok=True)
    shutil.copyfile(facts, folder / FACTS)
    save_weights(folder, model.reader)
    reader = setup.params.model_dump()
    if setup.params.head == "candidates":  # so that another project can start from this folder
        save_checkpoint(folder, model.reader, model.made_by)
    if setup.params.head == "llm":
        write_json(folder / _EXAMPLES, model.reader.examples)
        # Whoever gets this folder must say themselves where their questions are sent.
        reader["url"] = None
    settings = {
        "format_version": schemas.FORMAT_VERSION,
        "reader": reader,
        "served": bool(getattr(setup.params, "url", None)),
        "vectors_sha256": model.vectors.sha256,
        "exact_answers": setup.answer_key is exact_answer_key,
        "image_model": setup.pictures.about,
        "made_by": model.made_by,
        "answers": list(setup.answers),
    }
    write_json(folder / SETTINGS, settings)  # last: a folder that has it is whole


def save_weights(folder: Path, reader: Reader, repeat: int = 0) -> None:
    """With several `seeds`, the folder also holds the weights of each further run."""
    folder.mkdir(parents=True, exist_ok=True)
    _weights_file(folder, repeat).write_bytes(safetensors.torch.save(weights_of(reader)))


def load_weights(folder: Path, reader: Reader, repeat: int = 0) -> None:
    try:
        reader.load_state_dict(safetensors.torch.load_file(_weights_file(folder, repeat)))
    except (SafetensorError, RuntimeError) as error:
        raise UserError(
            f"{_weights_file(folder, repeat)} is damaged, or is another model's"
        ) from error


def _weights_file(folder: Path, repeat: int) -> Path:
    return folder / (f"weights-{repeat}.safetensors" if repeat else "weights.safetensors")


def load_model(
    folder: Path, pictures: Pictures | None = None, llm: Mapping[str, str | None] | None = None
) -> Model:
    """Without `pictures`, a reader that looks at them takes an image's name for its path.

    `llm` changes the `model` and `url` of a reader with that head.
    """
    settings = read_json(folder / SETTINGS)
    schemas.check_version(folder, settings.get("format_version"))
    vectors = WordVectors(folder / _VECTORS)
    if vectors.sha256 != settings["vectors_sha256"]:
        raise UserError(f"{vectors.folder} are not the vectors that this reader was trained with")
    params = reader_params(for_its_head(settings["reader"] | {"url": None} | dict(llm or {})))
    if settings.get("served") and not (llm or {}).get("model"):
        name = settings["reader"]["model"]
        raise UserError(f"this run's reader is on a server: give --reader {name} --reader-url URL")
    key = key_function(settings["exact_answers"])
    pictures = pictures or Pictures(settings.get("image_model"))
    reader = new_reader(
        Setup(
            params, vectors.table, settings["answers"], key, vectors.model, pictures, vectors.rows
        )
    )
    load_weights(folder, reader)
    if params.head == "llm":
        from vqarc.readers.language_model import Shot

        reader.examples = [Shot(*shot) for shot in read_json(folder / _EXAMPLES)]  # type: ignore[assignment]
    return Model(reader.to(devices.device()).eval(), vectors, settings["made_by"])


def load_shipped() -> Model:
    """Its word vectors would double the package's size, so they are taken from the hub."""
    checkpoint = read_checkpoint(SHIPPED)
    vectors = temporary_vectors(WordParams())
    params = checkpoint.reader.model_copy(update={"pretrained": True})
    key = key_function(False)
    reader = new_reader(Setup(params, vectors.table, checkpoint.answers, key, rows=vectors.rows))
    start_from(SHIPPED, reader)
    return Model(reader.to(devices.device()).eval(), vectors, checkpoint.made_by)
