"""Making a DVC project for a benchmark, or for a user's own data."""

import copy
import shutil
import subprocess
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

from vqarc.core.console import say
from vqarc.core.errors import UserError
from vqarc.core.files import write_text
from vqarc.core.params import NO_FILE, Params, validate

_PACKAGE = Path(__file__).resolve().parent
_TEMPLATE, _PRESETS = _PACKAGE / "template", _PACKAGE / "presets"
_INPUT = "data/input"  # a link, so that params.yaml and dvc.lock hold no path of one machine
DVC_CONFIG = "[core]\n    analytics = false\n    check_update = false\n"


def preset_names() -> list[str]:
    return sorted(path.stem for path in _PRESETS.glob("*.yaml"))


def init(folder: Path, preset: str | None, data: Path | None) -> None:
    """Make a project. In one that exists, such as a fresh clone, only renew the two links."""
    if data and not data.is_dir():
        raise UserError(f"{data} is not a folder")
    if data and data.resolve() in (folder.resolve(), *folder.resolve().parents):
        raise UserError(f"the project cannot lie inside its own data, {data}")
    if (folder / "dvc.yaml").exists() and (folder / "stages/ingest.py").exists():
        if preset:
            raise UserError(f"{folder} is a project already: edit its params.yaml")
        link(folder / "pipeline/vqarc", _PACKAGE)
        say(f"{folder} is a project already, so only its links are renewed.")
    else:
        if folder.exists() and any(path.name != ".git" for path in folder.iterdir()):
            raise UserError(f"{folder} is not empty")
        create(folder, _preset_params(preset or ("folder" if data else "sample"), data))
    if data:
        link(folder / _INPUT, data)


def create(folder: Path, params: Any) -> None:
    ignore = shutil.ignore_patterns("__pycache__")
    for name in ("stages", "plugins"):
        shutil.copytree(_TEMPLATE / name, folder / name, ignore=ignore, dirs_exist_ok=True)
    write_text(folder / NO_FILE, (_TEMPLATE / NO_FILE).read_text())
    for path in (params["dataset"]["path"], params["describe"]["file"], params["focus"]["file"]):
        if path.startswith(("data/sample", "data/published/")) and (_TEMPLATE / path).is_dir():
            shutil.copytree(_TEMPLATE / path, folder / path, dirs_exist_ok=True)
    write_text(folder / ".dvcignore", (_TEMPLATE / "dvcignore").read_text())
    write_text(folder / ".gitignore", (_TEMPLATE / "gitignore").read_text() + "/pipeline\n")
    write_text(folder / ".dvc/config", DVC_CONFIG)
    write_text(folder / ".dvc/.gitignore", "/config.local\n/tmp\n/cache\n")
    YAML().dump(params, folder / "params.yaml")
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


def _preset_params(name: str, data: Path | None) -> Any:
    """The template's params, comments and all, with the preset's values in place."""
    if name not in preset_names():
        raise UserError(f"there is no preset {name}; choose from {', '.join(preset_names())}")
    if (name == "sample") == bool(data):
        raise UserError(f"the preset {name} {'takes no' if data else 'needs'} --data FOLDER")
    if name == "folder" and data and not any(f.stem.lower() == "questions" for f in data.iterdir()):
        raise UserError(f"{data} has no questions.csv; for a benchmark, name its --preset")
    params = YAML().load(_TEMPLATE / "params.yaml")
    preset = YAML(typ="safe").load(_PRESETS / f"{name}.yaml")
    if readers := preset.pop("readers", None):
        default = params["readers"]["span"]
        params["readers"] = {reader: copy.deepcopy(default) for reader in readers}
        for reader, values in readers.items():
            params["readers"][reader].update(values)
    if data:
        params["dataset"].update({"path": _INPUT, "images": _INPUT})
    params["folds"][:] = preset.pop("folds", [0])
    for section, values in preset.items():
        params[section].update(values)

    if data and not (data / Path(params["dataset"]["images"]).relative_to(_INPUT)).is_dir():
        params["dataset"]["images"] = _INPUT
    file = Path(params["describe"]["file"])
    if data and file.is_relative_to(_INPUT) and not (data / file.relative_to(_INPUT)).exists():
        say(f"{data} has no {file.name}, so the dense source will describe its pictures.")
        params["describe"].update({"source": "dense", "file": NO_FILE})
    validate(Params, params, f"the preset {name}")
    return params
