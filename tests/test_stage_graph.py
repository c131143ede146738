"""dvc.yaml must list all that a stage reads, or DVC would serve stale results."""

import ast

import pytest
from dvc.repo import Repo
from ruamel.yaml import YAML

from helpers import ROOT, copy_project, run_stages, set_params
from vqarc.app.project import pipeline_for
from vqarc.config.params import load_params
from vqarc.config.section import Section

STAGES = YAML(typ="safe").load(ROOT / "dvc.yaml")["stages"]
STAGES = {name: stage.get("do", stage) for name, stage in STAGES.items()}
UNLABELLED = YAML(typ="safe").load(pipeline_for("unlabelled"))["stages"]


def imported_files(path, found):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("vqarc."):
            for name in [node.module, *(f"{node.module}.{alias.name}" for alias in node.names)]:
                file = ROOT / "pipeline" / f"{name.replace('.', '/')}.py"
                if file.exists() and file not in found:
                    found.add(file)
                    imported_files(file, found)
    return found


@pytest.mark.parametrize("name", sorted({*STAGES, *UNLABELLED} - {"check"}))
def test_a_stage_depends_on_the_code_it_imports(name):
    deps = [ROOT / dep for dep in (STAGES | UNLABELLED)[name]["deps"]]
    script = ROOT / f"stages/{name}.py"
    files = imported_files(script, {script})
    files -= {ROOT / "pipeline/vqarc" / name for name in ("console.py", "errors.py")}  # messages
    assert [file for file in files if not any(file.is_relative_to(dep) for dep in deps)] == []


def test_only_the_report_depends_on_the_app():
    users = [name for name, stage in STAGES.items() if any("/app" in d for d in stage["deps"])]
    assert users == ["report"]


def leaves(values, prefix=""):
    for key, value in values.items():
        yield from leaves(value, f"{prefix}{key}.") if isinstance(value, dict) else [prefix + key]


def test_every_param_reruns_some_stage_and_each_stage_lists_those_that_it_reads(
    finished_project, tmp_path, monkeypatch
):
    project = copy_project(finished_project, tmp_path)
    set_params(project, {"readers.span.epochs": 1})
    monkeypatch.chdir(project)
    params, read = load_params(), set()
    sections = {id(value): name for name, value in params if isinstance(value, Section)}
    sections |= {
        id(params.readers["span"]): "readers.span",
        id(params.pretrain.reader): "pretrain.reader",
    }

    def recording(section, key):
        if name := sections.get(id(section)):
            fields = type(section).model_fields
            read.update(f"{name}.{field}" for field in fields if key in (field, "model_dump"))
        return object.__getattribute__(section, key)

    monkeypatch.setattr(Section, "__getattribute__", recording)
    with Repo(project) as repo:
        listed = {
            stage.name.partition("@")[0]: tuple(f"{key}." for d in stage.params for key in d.params)
            for stage in repo.index.stages
        }
    everywhere = tuple(prefix for prefixes in listed.values() for prefix in prefixes)
    assert [
        key for key in leaves(params.model_dump()) if not f"{key}.".startswith(everywhere)
    ] == []
    for name in run_stages(params, before=read.clear):
        unlisted = {key for key in read if not f"{key}.".startswith(listed[name])}
        assert name == "check" or unlisted == set(), name


def test_only_evaluate_and_report_touch_the_test_labels():
    for name in set(STAGES) - {"ingest", "evaluate", "report"}:
        assert not {"data/ingest", "data/ingest/test_labels.parquet"} & set(STAGES[name]["deps"])
        script = ROOT / f"stages/{name}.py"
        users = [f.name for f in imported_files(script, {script}) if "TEST_LABELS" in f.read_text()]
        assert users in ([], ["layout.py"])
