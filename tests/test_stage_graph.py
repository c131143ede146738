"""dvc.yaml must list all that a stage reads, or DVC would serve stale results."""

import ast
import re

import pytest
from ruamel.yaml import YAML

from helpers import ROOT
from vqarc.core.params import load_params

STAGES = YAML(typ="safe").load(ROOT / "dvc.yaml")["stages"]
STAGES = {name: stage.get("do", stage) for name, stage in STAGES.items()}


def imported_files(path, found):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("vqarc."):
            for name in [node.module, *(f"{node.module}.{alias.name}" for alias in node.names)]:
                file = ROOT / "pipeline" / f"{name.replace('.', '/')}.py"
                if file.exists() and file not in found:
                    found.add(file)
                    imported_files(file, found)
    return found


@pytest.mark.parametrize("name", STAGES)
def test_a_stage_depends_on_the_code_it_imports(name):
    deps = [ROOT / dep for dep in STAGES[name]["deps"]]
    script = ROOT / f"stages/{name}.py"
    files = imported_files(script, {script})
    assert [file for file in files if not any(file.is_relative_to(dep) for dep in deps)] == []


@pytest.mark.parametrize("name", sorted(set(STAGES) - {"check"}))
def test_a_stage_depends_on_the_params_it_reads(name):
    listed = [key.partition(".$")[0] for key in STAGES[name].get("params", [])]
    script = (ROOT / f"stages/{name}.py").read_text()
    for key in re.findall(r"(?<![.\w])params\.(\w+(?:\.\w+)?)", script):
        assert key in listed or key.partition(".")[0] in listed


def test_every_section_of_the_params_reruns_some_stage():
    listed = {
        key.partition(".$")[0] for stage in STAGES.values() for key in stage.get("params", [])
    }
    assert set(load_params(ROOT / "params.yaml").model_dump()) <= listed


def test_only_evaluate_and_report_touch_the_test_labels():
    for name in set(STAGES) - {"ingest", "evaluate", "report"}:
        assert not {"data/ingest", "data/ingest/test_labels.parquet"} & set(STAGES[name]["deps"])
        script = ROOT / f"stages/{name}.py"
        users = [f.name for f in imported_files(script, {script}) if "TEST_LABELS" in f.read_text()]
        assert users in ([], ["layout.py"])
