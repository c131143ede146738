"""Letting DVC see the models and modules that params.yaml names, wherever they lie.

dvc.yaml cannot depend on a param that may be a hub name or a `module:Class`. So the check stage
depends on watched/, which has links to what lies behind those names, and writes their hashes for
the other stages to depend on. The links are one machine's; the hashes are the same for every team.
"""

import os
import re
import shutil
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

from vqarc.config.params import NO_FILE, Params
from vqarc.config.plugins import extend_path
from vqarc.config.readers import LlmParams
from vqarc.io import hub, layout
from vqarc.io.files import hash_file, write_json, write_text

_FOLDER = Path("watched")
_LINKS = ("pipeline/vqarc", "data/input", "data/squad")


def make_folder(project: Path) -> None:
    """git keeps no empty folder, and must not keep the links."""
    write_text(project / _FOLDER / ".gitignore", "*\n!.gitignore\n")


def restore_links() -> None:
    """`dvc exp run --temp` works in a copy of what git tracks, which lacks the project's links."""
    for name in _LINKS:
        original = Path(os.environ.get("DVC_ROOT", "")) / name
        if original.exists() and not Path(name).exists():
            Path(name).parent.mkdir(exist_ok=True)
            Path(name).symlink_to(original.resolve())


def write_fingerprints(params: Params) -> None:
    """This downloads the models that the run needs, so a wrong name shows at once."""
    watched = []
    for stage, (models, modules) in _named(params).items():
        found = [hub.find(name) for name in models]
        code = [file for name in modules if ":" in name for file in _module_files(name)]
        hashes = [*(model.sha256 for model in found), *sorted(map(hash_file, code))]
        write_json(layout.fingerprint(stage), hashes)
        watched += [*code, *(file for model in found for file in model.files)]
    _link(watched)


def _named(params: Params) -> dict[str, tuple[Sequence[str], Sequence[str]]]:
    """Each stage's models, and the names that may be a user's modules."""
    focus, retrieve, words = params.focus, params.retrieve, params.words
    return {
        "ingest": ([], [params.dataset.name]),
        "describe": (params.describe.models, params.describe.sources),
        "focus": (focus.models, []),
        "features": ([params.features.model] if params.features.model else [], []),
        "vectors": ([words.model] if words.file == NO_FILE else [], []),
        "retrieve": ([retrieve.encoder] if retrieve.ranker == "neural" else [], []),
        "train": (
            [r.model for r in params.readers.values() if isinstance(r, LlmParams) and not r.url],
            sorted({reader.head for reader in params.readers.values()}),
        ),
    }


def _link(files: Sequence[Path]) -> None:
    shutil.rmtree(_FOLDER, ignore_errors=True)
    make_folder(Path())
    (_FOLDER / "linked").touch()  # a copy made by git lacks this, so the check stage reruns there
    for number, file in enumerate(files):
        # DVC stops at a broken link, as after the hub's cache is cleared, and shows only its name.
        (_FOLDER / f"{number}-delete-this-link-if-it-is-broken").symlink_to(file.absolute())


def _module_files(name: str) -> list[Path]:
    """Those below plugins/ are left out: the stages depend on that folder."""
    extend_path()
    spec = find_spec(re.split(r"[.:]", name)[0] or "?")
    folders = spec and spec.submodule_search_locations
    files = [file for folder in folders or () for file in Path(folder).rglob("*.py")]
    files += [Path(spec.origin)] if spec and spec.origin and spec.has_location else []
    return sorted({f for f in files if not f.is_relative_to(Path("plugins").resolve())})
