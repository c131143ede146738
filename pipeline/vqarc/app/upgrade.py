"""Bringing a project from an earlier release up to this one."""

import io
import re
import time
from pathlib import Path

from ruamel.yaml import YAML, SafeRepresenter, YAMLError

from vqarc.app import fingerprints
from vqarc.app.project import PACKAGE, TEMPLATE, is_project, link, pipeline_for
from vqarc.config.params import Params
from vqarc.config.readers import for_its_head
from vqarc.config.section import validate
from vqarc.console import say
from vqarc.errors import UserError
from vqarc.io.files import read_text, write_text


def upgrade(folder: Path) -> None:
    """In a folder that is no project, only the user's own modules are renewed."""
    if (folder / "dvc.yaml").exists() and (folder / "dvc.yaml").samefile(TEMPLATE / "dvc.yaml"):
        raise UserError("this is the vqarc checkout itself: upgrade it with git")
    renewed = _modules(folder)
    if is_project(folder):
        renewed |= _project_files(folder)
        link(folder / "pipeline/vqarc", PACKAGE)
        fingerprints.make_folder(folder)
    elif not renewed:
        raise UserError(f"{folder} is not a project, and has no module that needs upgrading")
    backup = folder / f"before-upgrade-{time.strftime('%Y%m%d-%H%M%S')}"
    for name, content in renewed.items():
        if (folder / name).exists() and (old := read_text(folder / name)) != content:
            write_text(backup / name, old)
        write_text(folder / name, content)
    if backup.exists():
        write_text(backup / ".gitignore", "*\n")
    say(f"Upgraded. The replaced files are in {backup}." if backup.exists() else "Up to date.")


def _modules(folder: Path) -> dict[str, str]:
    """The store has moved from `vqarc.core` to `vqarc.io`."""
    files = [*folder.glob("*.py"), *folder.glob("plugins/**/*.py")]
    old = re.compile(r"\bvqarc\.core\b(?=\.store| import store)")
    texts = {str(file.relative_to(folder)): read_text(file) for file in files}
    return {name: old.sub("vqarc.io", text) for name, text in texts.items() if old.search(text)}


def _project_files(folder: Path) -> dict[str, str]:
    renewed = {f"stages/{f.name}": f.read_text() for f in (TEMPLATE / "stages").glob("*.py")}
    renewed["params.yaml"] = upgraded_params(folder / "params.yaml")
    renewed["dvc.yaml"] = pipeline_for(YAML().load(renewed["params.yaml"])["dataset"]["name"])
    ignored = read_text(folder / ".gitignore") if (folder / ".gitignore").exists() else ""
    wanted = (TEMPLATE / "gitignore").read_text().splitlines()
    if lacking := [line for line in wanted if line[:1] == "/" and line not in ignored.split()]:
        renewed[".gitignore"] = "\n".join([ignored, *lacking, ""])
    return renewed


def upgraded_params(path: Path) -> str:
    """The file with its comments, new keys at their old behaviour, and no key that does nothing."""
    try:
        params = YAML().load(path)
        for reader in [*params["readers"].values(), params.get("pretrain", {}).get("reader", {})]:
            for key in reader.keys() - for_its_head(reader).keys():
                del reader[key]
    except (YAMLError, KeyError, TypeError, AttributeError) as error:
        raise UserError(f"{path} is not a project's params: {error}") from None
    whole = validate(Params, params, str(path)).model_dump(exclude={"folds", "seeds", "readers"})
    params.setdefault("seeds", [0])
    for section, values in whole.items():
        for key, value in values.items():
            params.setdefault(section, {}).setdefault(key, value)
    text, yaml = io.StringIO(), YAML()
    yaml.representer.add_representer(type(None), SafeRepresenter.represent_none)  # null, not blank
    yaml.dump(params, text)
    return text.getvalue()
