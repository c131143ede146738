"""A new project's params: the defaults, with a preset laid over them.

A preset holds the params that it changes. Its `base` lists presets that are applied first, its
`readers` replace the earlier ones, and `every_reader` changes those whose head uses the key. It
spares candidate readers, which must fit the shipped one.
"""

import copy
import io
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML, YAMLError

from vqarc.app.checks import check_data, embeds_pictures, has_pictures
from vqarc.config.params import NO_FILE, Params
from vqarc.config.readers import for_its_head
from vqarc.config.section import validate
from vqarc.console import say
from vqarc.errors import UserError

# Links, so that params.yaml and dvc.lock hold no path of one machine.
INPUT, SQUAD = "data/input", "data/squad"
_PRESETS = Path(__file__).parents[1] / "presets"


def preset_names() -> list[str]:
    return sorted(path.stem for path in _PRESETS.glob("*.yaml"))


def preset_params(
    name: str, data: Path | None, profile: str, has_squad: bool, settings: Sequence[str]
) -> Params:
    if name not in preset_names():
        raise UserError(f"there is no preset {name}; choose from {', '.join(preset_names())}")
    if profile not in ("fast", "best"):
        raise UserError(f"there is no profile {profile}; choose fast or best")
    if (name == "sample") == bool(data):
        raise UserError(f"the preset {name} {'takes no' if data else 'needs'} --data FOLDER")
    params = Params.model_construct(readers={}).model_dump()
    _update(params, _read("recipes/fast"))
    if data:
        params["dataset"].update({"path": INPUT, "images": INPUT})
    blank_readers = copy.deepcopy(params["readers"])
    _apply(name, params, blank_readers)
    if profile == "best":
        if params["features"]["model"]:
            raise UserError(f"the best profile is for readers of text, and {name} has the CNN")
        focus = params["focus"]["source"]
        _apply("profiles/best", params, blank_readers)
        if focus != "none":  # made earlier, or the reader's own kind
            params["focus"]["source"] = focus
    if has_squad:
        params["pretrain"].update({"source": "squad", "file": SQUAD})
    elif params["pretrain"]["file"] == SQUAD:
        raise UserError(f"the preset {name} needs --squad FOLDER; `vqarc download squad` makes one")
    if data:
        _fit_to_folder(params, data)
    for setting in settings:
        _set(params, setting)
    checked = validate(Params, params, "the new project's params")
    if data:
        paths = (checked.dataset.path, checked.dataset.images)
        if all(Path(path).is_relative_to(INPUT) for path in paths):
            check_data(checked, *(data / Path(path).relative_to(INPUT) for path in paths))
    starters = [reader for reader in checked.qanets.values() if reader.pretrained]
    if has_squad and all(reader.misfit(checked.pretrain.reader) for reader in starters):
        raise UserError(
            "no reader would start from --squad: one needs `pretrained`, and the size, transformer"
            " and clues of pretrain.reader"
        )
    return checked


def as_yaml(params: Params) -> str:
    """Every key is written, since DVC can follow and set only those."""
    text, yaml = io.StringIO(), YAML(typ="safe")
    yaml.default_flow_style, yaml.sort_base_mapping_type_on_output = False, False  # type: ignore[assignment]
    yaml.dump(params.model_dump(), text)
    spaced = re.sub(r"\n(?=\w)", "\n\n", text.getvalue())
    return f"# docs/params.md in the vqarc repository explains every key.\n{spaced}"


def _read(name: str) -> Any:
    return YAML(typ="safe").load(_PRESETS / f"{name}.yaml")


def _apply(name: str, params: Any, blank_readers: Mapping[str, Any]) -> None:
    preset = _read(name)
    for base in preset.pop("base", []):
        _apply(base, params, blank_readers)
    if readers := preset.get("readers"):
        earlier = params["readers"]
        params["readers"] = {
            reader: earlier.get(reader)
            or copy.deepcopy(blank_readers["span" if own["head"] == "span" else "open-ended"])
            for reader, own in readers.items()
        }
    shared = preset.pop("every_reader", {})
    tunable = [name for name, own in params["readers"].items() if own["head"] != "candidates"]
    _update(params["readers"], dict.fromkeys(tunable, shared))
    _update(params, preset)
    params["readers"] = {reader: for_its_head(own) for reader, own in params["readers"].items()}


def _update(values: Any, changes: Mapping[str, Any]) -> None:
    for key, change in changes.items():
        if isinstance(change, dict) and isinstance(values.get(key), dict):
            _update(values[key], change)
        else:
            values[key] = change


def _fit_to_folder(params: Any, data: Path) -> None:
    def lacks(path: str) -> bool:
        return (
            Path(path).is_relative_to(INPUT) and not (data / Path(path).relative_to(INPUT)).exists()
        )

    if lacks(params["dataset"]["images"]):
        params["dataset"]["images"] = INPUT
    if params["focus"]["source"] == "witnesses" and not (
        has_pictures(data) or embeds_pictures(data)
    ):
        params["focus"]["source"] = "none"  # their reader also answers from paragraphs alone
    if lacks(file := params["describe"]["file"]):
        say(f"{data} has no {Path(file).name}, so the dense source will describe its pictures.")
        params["describe"].update({"source": "dense", "file": NO_FILE})


def _set(params: Any, setting: str) -> None:
    keys, equals, text = setting.partition("=")
    try:
        change = YAML(typ="safe").load(text)
    except YAMLError:
        equals = ""
    if not equals:
        raise UserError(f"--set {setting}: write it like select.max_words=250")
    path = keys.strip().split(".")
    if path[0] == "readers" and path[2:] == ["head"]:  # a new reader, or a new head for one
        params["readers"][path[1]] = for_its_head(
            params["readers"].get(path[1], {}) | {"head": change}
        )
    if path[0] == "readers" and path[1:2] and path[1] not in params["readers"]:
        raise UserError(f"--set {setting}: the readers are {', '.join(params['readers'])}")
    if path[0] == "readers" and len(path) == 2 and change is None:
        del params["readers"][path[1]]
        return
    for key in reversed(path):
        change = {key: change}
    _update(params, change)
