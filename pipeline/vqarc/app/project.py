"""Making a DVC project for a benchmark, or for a user's own data."""

import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path

from vqarc.app import fingerprints
from vqarc.app.checks import lacks_answers
from vqarc.app.presets import INPUT, SQUAD, as_yaml, preset_params
from vqarc.config.params import NO_FILE, Params
from vqarc.config.registry import UNLABELLED
from vqarc.console import say
from vqarc.errors import UserError
from vqarc.io.files import write_text

PACKAGE = Path(__file__).resolve().parents[1]
TEMPLATE = PACKAGE / "template"
DVC_CONFIG = "[core]\n    analytics = false\n    check_update = false\n"


def init(
    folder: Path,
    preset: str | None,
    data: Path | None,
    profile: str = "fast",
    squad: Path | None = None,
    settings: Sequence[str] = (),
) -> None:
    """Make a project. In one that exists, such as a fresh clone, only renew the links."""
    links = {name: target for name, target in ((INPUT, data), (SQUAD, squad)) if target}
    for target in links.values():
        if not target.is_dir():
            raise UserError(f"{target} is not a folder")
        if target.resolve() in (folder.resolve(), *folder.resolve().parents):
            raise UserError(f"the project cannot lie inside its own data, {target}")
    if squad and not (any(squad.glob("train*.json")) and any(squad.glob("dev*.json"))):
        raise UserError(f"{squad} should have SQuAD's train*.json and dev*.json")
    if is_project(folder):
        if preset or settings or profile != "fast":
            raise UserError(f"{folder} is a project already: edit its params.yaml")
        link(folder / "pipeline/vqarc", PACKAGE)
        say(f"{folder} is a project already, so only its links are renewed.")
    else:
        if folder.exists() and any(path.name != ".git" for path in folder.iterdir()):
            raise UserError(f"{folder} is not empty")
        name = preset or ("sample" if not data else UNLABELLED if lacks_answers(data) else "folder")
        create(folder, preset_params(name, data, profile, squad is not None, settings))
    for path, target in links.items():
        link(folder / path, target)


def create(folder: Path, params: Params) -> None:
    ignore = shutil.ignore_patterns("__pycache__")
    for name in ("stages", "plugins"):
        shutil.copytree(TEMPLATE / name, folder / name, ignore=ignore, dirs_exist_ok=True)
    write_text(folder / NO_FILE, (TEMPLATE / NO_FILE).read_text())
    for path in (
        params.dataset.path,
        params.describe.file,
        params.focus.file,
        params.pretrain.file,
    ):
        if path.startswith(("data/sample", "data/published/")) and (TEMPLATE / path).is_dir():
            shutil.copytree(TEMPLATE / path, folder / path, dirs_exist_ok=True)
    write_text(folder / ".dvcignore", (TEMPLATE / "dvcignore").read_text())
    write_text(folder / ".gitignore", (TEMPLATE / "gitignore").read_text() + "/pipeline\n")
    write_text(folder / ".dvc/config", DVC_CONFIG)
    write_text(folder / ".dvc/.gitignore", "/config.local\n/tmp\n/cache\n")
    write_text(folder / "params.yaml", as_yaml(params))
    fingerprints.make_folder(folder)
    link(folder / "pipeline/vqarc", PACKAGE)
    subprocess.run(["git", "init", "--quiet", str(folder)], check=True)
    write_text(folder / "dvc.yaml", pipeline_for(params.dataset.name))


def pipeline_for(dataset: str) -> str:
    """The text of dvc.yaml. Without answers, other stages follow `describe`."""
    whole = (TEMPLATE / "dvc.yaml").read_text()
    if dataset != UNLABELLED:
        return whole
    return whole[: whole.index("  focus:\n")] + (TEMPLATE / "unlabelled.yaml").read_text()


def link(path: Path, target: Path) -> None:
    if path.is_symlink():
        path.unlink()
    elif path.exists():
        if path.samefile(target):
            return
        raise UserError(f"{path} should be a link to {target}; move it away first")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.symlink_to(target.resolve(), target_is_directory=target.is_dir())


def is_project(folder: Path) -> bool:
    return (folder / "dvc.yaml").exists() and (folder / "stages/ingest.py").exists()
