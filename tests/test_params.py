import shutil
from contextlib import chdir

import pytest

from helpers import ROOT, run, set_params
from vqarc.app import presets, project
from vqarc.app.checks import check_pretrained
from vqarc.config.params import load_params
from vqarc.config.readers import CustomParams, LlmParams
from vqarc.config.section import Section
from vqarc.errors import UserError


@pytest.mark.parametrize(
    ("key", "value", "message"),
    [
        ("readers.span.epocs", 3, "readers.span: unknown key epocs; did you mean epochs"),
        ("selct", {}, "unknown key selct; did you mean select"),
        ("readers.span.dropout", 1.5, "readers.span.dropout: .*less than 1"),
        ("readers.span.epochs", True, "readers.span.epochs: should be a number"),
        ("describe.source", "dens", "'dens' is none of dense"),
        ("describe.source", "file", "needs `file`"),
        ("describe.file", "gone.csv", "describe.file: gone.csv does not exist"),
        ("readers.span", {"head": "cnn"}, "the cnn head needs features.model"),
        ("readers.span.fusion", "no-image", "readers.span: the span head does not use fusion"),
        ("select.max_words", 6000, "needs a window"),
        ("folds", [0, 1], r"sample has only the folds \[0\]"),
    ],
)
def test_a_fault_is_named(tmp_path, key, value, message):
    project.init(tmp_path, None, None)
    set_params(tmp_path, {key: value})
    with pytest.raises(UserError, match=message):
        load_params(tmp_path / "params.yaml")


def test_the_shipped_params_list_every_key_and_the_manual_explains_each():
    params, manual = load_params(ROOT / "params.yaml"), (ROOT / "docs/params.md").read_text()
    sections = [value for _, value in params if isinstance(value, Section)]
    assert all(section.model_fields_set == set(type(section).model_fields) for section in sections)
    assert (ROOT / "params.yaml").read_text() == presets.as_yaml(
        presets.preset_params("sample", None, "fast", False, ())
    )
    keys = [key for section in [*sections, CustomParams(), LlmParams()] for key, _ in section]
    assert [key for key in keys if f"`{key}`" not in manual] == []


def test_the_manual_names_every_preset():
    manual = (ROOT / "docs/papers.md").read_text() + (ROOT / "docs/projects.md").read_text()
    assert [name for name in presets.preset_names() if f"`{name}`" not in manual] == []


def test_init_takes_a_profile_and_single_params(tmp_path):
    run("vqarc", "init", tmp_path, "--profile", "best", "--set", "select.max_words=250")
    params = load_params(tmp_path / "params.yaml")
    assert (params.select.max_words, params.retrieve.ranker) == (250, "neural")
    for setting, message in (("select.max_word=9", "did you mean"), ("readers.x.seed=1", "span")):
        with pytest.raises(UserError, match=message):
            project.init(tmp_path / "other", None, None, settings=[setting])
    assert not (tmp_path / "other").exists()


def test_init_refuses_choices_that_would_waste_a_run(tmp_path):
    for name in ("train.json", "dev.json"):
        (tmp_path / "data").mkdir(exist_ok=True)
        (tmp_path / "data" / name).touch()
    data, folder = tmp_path / "data", tmp_path / "p"
    with pytest.raises(UserError, match="no reader would start from --squad"):
        project.init(folder, None, None, "best", data)
    with pytest.raises(UserError, match="has the CNN"):
        project.init(folder, "daquar-cnn", data, "best")
    project.init(folder, None, None, settings=["readers.open-ended=null"])
    assert list(load_params(folder / "params.yaml").readers) == ["span"]
    set_params(folder, {"readers.span.pretrained": True, "readers.span.size": "paper"})
    with pytest.raises(UserError, match="the pretrained reader has size: small"), chdir(folder):
        check_pretrained(load_params())


def test_upgrade_renews_the_stages_and_keeps_the_projects_choices(tmp_path):
    project.init(tmp_path, None, None)
    older = {"pretrain": ..., "features": ..., "retrieve.ranker": ..., "readers.span.clues": ...}
    set_params(tmp_path, older | {"select.max_words": 77})
    (tmp_path / "stages/train.py").write_text("mine")
    (tmp_path / "stages/pretrain.py").unlink()
    before = load_params(tmp_path / "params.yaml").model_dump()
    run("vqarc", "upgrade", tmp_path)
    assert load_params(tmp_path / "params.yaml").model_dump() == before
    assert "pretrain" in run("dvc", "stage", "list", cwd=tmp_path).stdout
    assert (tmp_path / "stages/train.py").read_text() == (ROOT / "stages/train.py").read_text()
    assert [f.read_text() for f in tmp_path.glob("before-upgrade-*/stages/*")] == ["mine"]


def test_upgrade_migrates_the_params_and_modules_of_format_1(tmp_path):
    project.init(tmp_path, None, None)
    shutil.copy(ROOT / "tests/stored/format1/params.yaml", tmp_path)
    (tmp_path / "plugins/mine.py").write_text("from vqarc.core.store import remember_json\n")
    run("vqarc", "upgrade", tmp_path)
    readers = load_params(tmp_path / "params.yaml").readers
    assert readers["span"].clues and readers["open-ended"].max_answers == 5000
    assert "# small or paper" in (tmp_path / "params.yaml").read_text()
    run("python", tmp_path / "plugins/mine.py")


def test_init_leaves_other_folders_alone(tmp_path):
    (tmp_path / "params.yaml").write_text("mine")
    done = run("vqarc", "init", tmp_path, check=False)
    assert (done.returncode, done.stderr) == (1, f"error: {tmp_path} is not empty\n")
    assert (tmp_path / "params.yaml").read_text() == "mine"
