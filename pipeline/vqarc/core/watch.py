"""Letting DVC watch model folders and modules that params.yaml names, wherever they lie.

dvc.yaml cannot depend on a param that may be a hub name or a `module:Class`. So each such stage
depends on a folder below watched/, which holds a link to every file behind those names.
"""

import re
from collections.abc import Sequence
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from vqarc.core.files import hash_value, write_text
from vqarc.core.hub import MODEL_FILES
from vqarc.core.params import Params
from vqarc.core.plugins import extend_path

FOLDER = Path("watched")
_KEEP = ".gitignore"  # git keeps no empty folder, and must not keep the links


def link_named_files(params: Params, project: Path = Path()) -> None:
    describe = params.describe
    named: dict[str, Sequence[str | None]] = {
        "ingest": [params.dataset.name],
        "describe": [*describe.sources, describe.detector, describe.captioner],
        "focus": [params.focus.captioner],
        "features": [params.features.model],
        "vectors": [params.words.model],
        "retrieve": [params.retrieve.encoder],
        "train": [reader.head for reader in params.readers.values()],
    }
    for stage, names in named.items():
        folder = project / FOLDER / stage
        if not (folder / _KEEP).exists():
            write_text(folder / _KEEP, f"*\n!{_KEEP}\n")
        wanted = {
            f"{hash_value([name, number])[:8]}-{file.name}": file.absolute()
            for name in filter(None, names)
            for number, file in enumerate(_files_behind(name, project))
        }
        for link in folder.iterdir():
            if link.is_symlink() and link.readlink() != wanted.get(link.name):
                link.unlink(missing_ok=True)
        for name, file in wanted.items():
            with suppress(FileExistsError):
                (folder / name).symlink_to(file)


def _files_behind(name: str, project: Path) -> list[Path]:
    if ":" in name:
        extend_path()
        spec = find_spec(re.split(r"[.:]", name)[0] or "?")
        folders = spec and spec.submodule_search_locations
        files = [file for folder in folders or () for file in Path(folder).rglob("*.py")]
        files += [Path(spec.origin)] if spec and spec.origin and spec.has_location else []
        return sorted({f for f in files if not f.is_relative_to(Path("plugins").resolve())})
    return sorted(file for pattern in MODEL_FILES for file in (project / name).glob(pattern))
