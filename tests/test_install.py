"""vqarc installed as a user installs it, away from the checkout."""

import json
import shutil
import sys
import sysconfig
from pathlib import Path

import pytest

from helpers import PHOTOS, ROOT, make_project, repro, run

GIT = ["git", "-c", "user.name=a", "-c", "user.email=a@example.com"]


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree as a fresh repository, so that uncommitted changes are tested too."""
    folder = tmp_path_factory.mktemp("repository")
    for name in run("git", "ls-files", "-co", "--exclude-standard", cwd=ROOT).stdout.splitlines():
        if (ROOT / name).exists():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name, follow_symlinks=False)
    for command in (["init"], ["add", "."], ["commit", "-m", "All"]):
        run(*GIT, *command, cwd=folder)
    return folder


def install(folder, requirement):
    """A new environment with vqarc in it. It borrows the dependencies, which are gigabytes."""
    run(sys.executable, "-m", "venv", "--without-pip", folder)
    python = folder / "bin/python"
    (packages,) = folder.glob("lib/*/site-packages")
    run(sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", requirement)
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    home = run(python, "-c", "import vqarc; print(vqarc.__file__)").stdout.strip()
    assert Path(home).is_relative_to(packages)
    return python


def test_a_wheel_makes_a_project_that_runs(repository, tmp_path):
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", "-w", tmp_path, repository)
    python = install(tmp_path / "env", next(tmp_path.glob("*.whl")))
    project = make_project(tmp_path, python=python)
    assert (project / "pipeline/vqarc").resolve().is_relative_to(tmp_path / "env")
    assert "describe" in repro(project, "describe", python=python)
    sources = [path for path in (repository / "pipeline").rglob("*") if path.is_file()]
    wanted = [path.relative_to(repository) for path in sources if ".egg-info" not in str(path)]
    assert [path for path in wanted if not (project / path).exists()] == []


def test_an_install_from_git_answers_and_has_the_sample(repository, tmp_path):
    python = install(tmp_path / "env", f"git+{repository.as_uri()}")
    done = run("vqarc", "ask", PHOTOS / "cat.jpg", "What animal is this?", "--json", python=python)
    assert json.loads(done.stdout)["answer"].lower().endswith(("cat", "feline"))
    run("vqarc", "init", tmp_path / "sample", python=python)
    assert repro(tmp_path / "sample", "ingest", python=python) == {"check", "ingest"}
