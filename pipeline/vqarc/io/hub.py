"""Pretrained models: found by hub name or folder, identified by the hash of their files."""

import io
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any

from vqarc.console import waiting
from vqarc.errors import UserError
from vqarc.io import store
from vqarc.io.files import hash_file, hash_value

# No pickles and no code: only these are ever downloaded.
MODEL_FILES = ["*.json", "*.txt", "*.jinja", "*.model", "*.safetensors"]


@dataclass(frozen=True)
class Pretrained:
    name: str
    folder: Path
    sha256: str

    @property
    def files(self) -> list[Path]:
        """Those that change when the name comes to mean other weights."""
        if Path(self.name).is_dir():
            return _files_in(self.folder)
        pointer = self.folder.parent.parent / "refs" / (self.name.partition("@")[2] or "main")
        return [pointer] if pointer.is_file() else []

    def provenance(self) -> dict[str, str]:
        # A folder's full path would leak into files that get shared.
        name = Path(self.name).name if Path(self.name).is_dir() else self.name
        return {"model": name, "sha256": self.sha256}

    def load(self, model_class: Any, **options: Any) -> Any:
        """The model as an instance of a transformers class, ready for inference."""
        from safetensors import SafetensorError
        from transformers.utils import logging

        logging.set_verbosity_error()
        logging.disable_progress_bar()
        try:
            model, loading = model_class.from_pretrained(
                self.folder,
                use_safetensors=True,
                trust_remote_code=False,
                output_loading_info=True,
                **options,
            )
        except (ValueError, SafetensorError) as error:
            cause = str(error).splitlines()[0]
            raise UserError(f"the model {self.name} does not suit this job: {cause}") from error
        # transformers fills in random weights for those that a file lacks. No job here pools.
        if lacking := sorted(key for key in loading["missing_keys"] if "pooler" not in key):
            raise UserError(f"the model {self.name} lacks weights, such as {lacking[0]}")
        return model.eval().requires_grad_(False)


@cache
def find(name: str) -> Pretrained:
    folder = Path(name) if Path(name).is_dir() else _download(name)
    if not any(folder.glob("*.safetensors")):
        raise UserError(f"the model {name} has no weights in safetensors format")
    return Pretrained(name, folder, hash_value({f.name: _hash(f) for f in _files_in(folder)}))


def _files_in(folder: Path) -> list[Path]:
    return sorted(path for pattern in MODEL_FILES for path in folder.glob(pattern))


def _download(name: str) -> Path:
    from huggingface_hub import snapshot_download
    from huggingface_hub.utils import tqdm

    class Meter(tqdm):
        """Draws no bar, but tells the wait, which the terminal and the page show."""

        def __init__(self, *args: Any, **options: Any) -> None:
            super().__init__(*args, **{**options, "disable": False, "file": io.StringIO()})

        def update(self, n: float | None = 1) -> Any:
            if not self.disable and self.unit == "B" and self.total:
                wait.text = (
                    f"Downloading {name}, once: {self.n // 10**6} of {self.total // 10**6} MB"
                )
            return super().update(n)

    repository, _, revision = name.partition("@")
    fetch = partial(
        snapshot_download,
        repository,
        revision=revision or None,
        allow_patterns=MODEL_FILES,
        ignore_patterns="*/*",
    )
    # Once a model is whole, the hub is not asked again: it changes only by `hf download`.
    with suppress(OSError, ValueError):
        folder = Path(fetch(local_files_only=True))
        if store.load(_whole(folder)):
            return folder
    try:
        with waiting(f"Downloading {name}, once") as wait:
            folder = Path(fetch(tqdm_class=Meter))
    except Exception as error:  # the hub's client raises many unrelated types
        raise UserError(f"cannot get the model {name}: {_advice(error, repository)}") from error
    store.save(_whole(folder), b"yes")
    return folder


def _advice(error: Exception, repository: str) -> str:
    from huggingface_hub import errors

    replies = (getattr(fault, "response", None) for fault in (error, error.__cause__))
    statuses = {reply.status_code for reply in replies if reply is not None}
    if isinstance(error, errors.GatedRepoError):
        return f"it is gated. Get access at huggingface.co/{repository}, then run: hf auth login"
    if isinstance(error, errors.RevisionNotFoundError):
        return "it has no such revision. After the @ comes a branch, a tag or a commit."
    if isinstance(error, errors.HFValidationError) or statuses & {401, 403, 404}:
        return (
            "it is neither a folder here nor a public model on the hub. Check its spelling"
            " (OWNER/NAME); for a private or gated one, run: hf auth login"
        )
    return f"check its name and the network ({str(error).strip().partition('\n')[0]})"


def _whole(folder: Path) -> list[str]:
    return ["whole download", str(folder), *sorted(path.name for path in folder.iterdir())]


def _hash(path: Path) -> str:
    """Weights take seconds to hash, so do that once for each state of the file."""
    status = path.stat()
    key = ["file hash", str(path.resolve()), status.st_size, status.st_ctime_ns]
    return store.remember_json(key, lambda: hash_file(path))
