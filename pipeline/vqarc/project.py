"""Making a DVC project for a benchmark, or for a user's own data."""

import io
import shutil
import subprocess
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

from vqarc.core import watch
from vqarc.core.console import say
from vqarc.core.errors import UserError
from vqarc.core.files import read_text, write_text
from vqarc.core.params import NO_FILE, load_params
from vqarc.recipes import INPUT, SQUAD, preset_params

_PACKAGE = Path(__file__).resolve().parent
_TEMPLATE = _PACKAGE / "template"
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
    if _is_project(folder):
        if preset or settings or profile != "fast":
            raise UserError(f"{folder} is a project already: edit its params.yaml")
        link(folder / "pipeline/vqarc", _PACKAGE)
        say(f"{folder} is a project already, so only its links are renewed.")
    else:
        if folder.exists() and any(path.name != ".git" for path in folder.iterdir()):
            raise UserError(f"{folder} is not empty")
        name = preset or ("folder" if data else "sample")
        create(folder, preset_params(name, data, profile, squad is not None, settings))
    for path, target in links.items():
        link(folder / path, target)


def create(folder: Path, params: Any) -> None:
    ignore = shutil.ignore_patterns("__pycache__")
    for name in ("stages", "plugins"):
        shutil.copytree(_TEMPLATE / name, folder / name, ignore=ignore, dirs_exist_ok=True)
    write_text(folder / NO_FILE, (_TEMPLATE / NO_FILE).read_text())
    files = [params[section]["file"] for section in ("describe", "focus", "pretrain")]
    for path in (params["dataset"]["path"], *files):
        if path.startswith(("data/sample", "data/published/")) and (_TEMPLATE / path).is_dir():
            shutil.copytree(_TEMPLATE / path, folder / path, dirs_exist_ok=True)
    write_text(folder / ".dvcignore", (_TEMPLATE / "dvcignore").read_text())
    write_text(folder / ".gitignore", (_TEMPLATE / "gitignore").read_text() + "/pipeline\n")
    write_text(folder / ".dvc/config", DVC_CONFIG)
    write_text(folder / ".dvc/.gitignore", "/config.local\n/tmp\n/cache\n")
    YAML().dump(params, folder / "params.yaml")
    watch.make_folder(folder)
    link(folder / "pipeline/vqarc", _PACKAGE)
    subprocess.run(["git", "init", "--quiet", str(folder)], check=True)
    write_text(folder / "dvc.yaml", (_TEMPLATE / "dvc.yaml").read_text())


def link(path: Path, target: Path) -> None:
    if path.is_symlink():
        path.unlink()
    elif path.exists():
        if path.samefile(target):
            return
        raise UserError(f"{path} should be a link to {target}; move it away first")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.symlink_to(target.resolve(), target_is_directory=target.is_dir())


def upgrade(folder: Path) -> None:
    """Give a project this release's stages, and its new params with their old behaviour."""
    if not _is_project(folder):
        raise UserError(f"{folder} is not a project")
    if (folder / "dvc.yaml").samefile(_TEMPLATE / "dvc.yaml"):
        raise UserError("this is the vqarc checkout itself: upgrade it with git")
    link(folder / "pipeline/vqarc", _PACKAGE)
    current, params = load_params(folder / "params.yaml"), YAML().load(folder / "params.yaml")
    for section, values in current.model_dump(
        exclude={"folds": True, "readers": True, "pretrain": {"reader"}}
    ).items():
        for key, value in values.items():
            params.setdefault(section, {}).setdefault(key, value)
    watch.make_folder(folder)
    text = io.StringIO()
    YAML().dump(params, text)
    renewed = {"params.yaml": text.getvalue(), "dvc.yaml": (_TEMPLATE / "dvc.yaml").read_text()}
    renewed |= {f"stages/{f.name}": f.read_text() for f in (_TEMPLATE / "stages").glob("*.py")}
    ignored = read_text(folder / ".gitignore") if (folder / ".gitignore").exists() else ""
    wanted = (_TEMPLATE / "gitignore").read_text().splitlines()
    if lacking := [line for line in wanted if line[:1] == "/" and line not in ignored.split()]:
        renewed[".gitignore"] = "\n".join([ignored, *lacking, ""])

    backup = folder / f"before-upgrade-{time.strftime('%Y%m%d-%H%M%S')}"
    for name, content in renewed.items():
        if (folder / name).exists() and (old := read_text(folder / name)) != content:
            write_text(backup / name, old)
        write_text(folder / name, content)
    if backup.exists():
        write_text(backup / ".gitignore", "*\n")
    say(f"Upgraded. The replaced files are in {backup}." if backup.exists() else "Up to date.")


def _is_project(folder: Path) -> bool:
    return (folder / "dvc.yaml").exists() and (folder / "stages/ingest.py").exists()
