import pytest

from helpers import ROOT, run, set_params
from vqarc import project
from vqarc.core.errors import UserError
from vqarc.core.params import Section, load_params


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
        ("folds", [0, 1], r"sample has only the folds \[0\]"),
    ],
)
def test_a_fault_is_named(tmp_path, key, value, message):
    project.init(tmp_path, None, None)
    set_params(tmp_path, {key: value})
    with pytest.raises(UserError, match=message):
        load_params(tmp_path / "params.yaml")


def test_the_shipped_params_are_the_defaults_and_the_manual_explains_each():
    params, manual = load_params(ROOT / "params.yaml"), (ROOT / "docs/params.md").read_text()
    sections = [value for _, value in params if isinstance(value, Section)]
    for section in [*sections, params.readers["span"]]:
        keys = type(section).model_fields
        assert section.model_fields_set == set(keys)
        assert section.model_dump() == type(section)().model_dump()
        assert [key for key in keys if f"`{key}`" not in manual] == []


@pytest.mark.parametrize("preset", project.preset_names())
def test_each_preset_makes_a_project_without_paths_of_this_machine(tmp_path, preset):
    (tmp_path / "data").mkdir()
    (tmp_path / "data/questions.csv").touch()
    project.init(tmp_path / "p", preset, None if preset == "sample" else tmp_path / "data")
    assert load_params(tmp_path / "p/params.yaml").readers
    assert str(tmp_path) not in (tmp_path / "p/params.yaml").read_text()


def test_init_leaves_other_folders_alone(tmp_path):
    (tmp_path / "params.yaml").write_text("mine")
    done = run("vqarc", "init", tmp_path, check=False)
    assert (done.returncode, done.stderr) == (1, f"error: {tmp_path} is not empty\n")
    assert (tmp_path / "params.yaml").read_text() == "mine"
