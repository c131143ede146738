"""The whole pipeline, under real DVC."""

import json
import random
import re
import shutil
import subprocess
import sys

import pytest

from helpers import COLORS, copy_project, paint, repro, run, run_stages, set_params
from vqarc.config.params import load_params
from vqarc.io import hub, schemas
from vqarc.io.paragraphs import load_paragraphs
from vqarc.records.sentence import Sentence

PARAGRAPHS = "data/describe/paragraphs.parquet"


@pytest.fixture
def project(finished_project, tmp_path):
    return copy_project(finished_project, tmp_path)


def metrics(project):
    return json.loads((project / "results/span/metrics.json").read_text())


def test_the_reader_beats_the_baseline_and_a_second_repro_runs_nothing(finished_project):
    scores = metrics(finished_project)
    assert scores["top1"] > 90 > 60 > scores["question_only"]["top1"]
    assert scores["top1_interval"]["low"] <= scores["top1"] <= scores["top1_interval"]["high"]
    assert repro(finished_project) == set()
    assert "question_only_top1" in run("dvc", "metrics", "show", cwd=finished_project).stdout
    assert "validation_top1" in run("dvc", "plots", "show", "--json", cwd=finished_project).stdout
    assert str(finished_project.parent) not in (finished_project / "dvc.lock").read_text()


def test_a_reader_param_reruns_only_the_reader(project):
    set_params(project, {"readers.span.epochs": 1})
    assert repro(project) == {"check", "train@span-0", "predict@span-0", "evaluate@span", "report"}


def test_a_misspelt_param_stops_everything(project):
    set_params(project, {"readers.span.epocs": 1, "dataset.seed": 1})
    done = run("dvc", "repro", cwd=project, check=False)
    assert done.returncode and "unknown key epocs" in done.stderr and "Traceback" not in done.stderr
    assert done.stdout.count("Running stage") == 1


def test_switching_the_source_and_back_restores_from_the_cache(project):
    before = (project / "results/span/predictions.csv").read_text()
    rows = [f"{number}.png,nothing to see" for number in range(60)]
    (project / "plain.csv").write_text("\n".join(["image,text", *rows]))
    set_params(project, {"describe.source": "file", "describe.file": "plain.csv"})
    assert {"describe", "train@span-0"} <= repro(project)
    assert (
        metrics(project)["top1"] == 0 and metrics(project)["errors"]["answer_not_in_context"] == 100
    )

    set_params(project, {"describe.source": "painted:Painted", "describe.file": "data/none"})
    assert repro(project) <= {"check"}
    assert (project / "results/span/predictions.csv").read_text() == before


def test_scrambled_test_labels_change_no_prediction(project, finished_project, monkeypatch):
    file = project / "data/input/questions.csv"
    rows = [line.split(",") for line in file.read_text().splitlines()]
    tested = [row for row in rows if row[3] == "test"]
    for row, answer in zip(
        tested, random.Random(0).sample([r[2] for r in tested], len(tested)), strict=True
    ):
        row[2] = answer
    file.write_text("\n".join(map(",".join, rows)))
    monkeypatch.chdir(project)
    assert "report" in run_stages(load_params())  # so this is also a second run from scratch
    for output in ("data/predictions/span/fold0.parquet", "models/span/fold0/weights.safetensors"):
        assert (project / output).read_bytes() == (finished_project / output).read_bytes()
    assert metrics(project)["top1"] < 50


def test_adding_or_changing_an_image_describes_that_image(project):
    (project / "looked.log").unlink()
    paint(project / "data/input/images/new.png", "red", "cup", 200)
    paint(project / "data/input/images/1.png", "blue", "key", 201)
    with (project / "data/input/questions.csv").open("a") as file:
        print("new.png,What color is it?,red,train", file=file)
    repro(project, "describe")
    assert sorted((project / "looked.log").read_text().split()) == ["1.png", "new.png"]
    expected = Sentence("The key is blue.", "object", 1.0, (2, 2, 30, 20))
    assert load_paragraphs(project / PARAGRAPHS)["1.png"][0] == expected


def test_a_module_and_a_model_outside_the_project_are_watched(project, tmp_path):
    outside = tmp_path / "outside"
    (outside / "model").mkdir(parents=True)
    (outside / "model/model.safetensors").write_text("weights")
    shutil.move(project / "plugins/painted.py", outside)
    set_params(project, {"describe.captioner": str(outside / "model")})
    repro(project, "describe", PYTHONPATH=str(outside))
    assert repro(project, "describe", PYTHONPATH=str(outside)) == set()
    for file in ("model/model.safetensors", "painted.py"):
        (outside / file).write_text((outside / file).read_text() + "\n")
        assert repro(project, "describe", PYTHONPATH=str(outside)) == {"check", "describe"}


def test_new_weights_behind_a_hub_name_are_noticed(project, tmp_path):
    cached = tmp_path / "hub/models--me--model"
    (cached / "refs").mkdir(parents=True)
    for commit in ("a" * 40, "b" * 40):
        (cached / "snapshots" / commit).mkdir(parents=True)
        (cached / "snapshots" / commit / "model.safetensors").write_text(commit)
    set_params(project, {"focus.source": "captioner", "focus.captioner": "me/model@v1"})
    offline, fingerprints = {"HF_HUB_CACHE": str(tmp_path / "hub"), "HF_HUB_OFFLINE": "1"}, set()
    for commit in ("a" * 40, "b" * 40):
        (cached / "refs/v1").write_text(commit)
        assert repro(project, "check", **offline) == {"check"}
        fingerprints.add((project / "data/fingerprints/focus.json").read_text())
    assert len(fingerprints) == 2
    shutil.rmtree(cached)  # people clear that cache
    assert "delete-this-link" in run("dvc", "repro", cwd=project, check=False, **offline).stderr


def test_an_experiment_runs_in_a_temporary_copy(project):
    author = {
        f"GIT_{who}_{what}": "a@example.com"
        for who in ("AUTHOR", "COMMITTER")
        for what in ("NAME", "EMAIL")
    }
    run("git", "add", ".", cwd=project)
    run("git", "commit", "-m", "All", cwd=project, **author)
    experiment = ["dvc", "exp", "run", "--temp", "-S", "readers.span.epochs=1", "train@span-0"]
    output = run(*experiment, cwd=project, **author).stdout
    assert re.findall(r"Running stage '([^']+)'", output) == ["check", "train@span-0"]


def test_seeds_give_a_mean_and_a_spread_beside_the_validation_score(project, monkeypatch):
    set_params(project, {"seeds": [0, 1, 2], "readers.span.epochs": 1})
    monkeypatch.chdir(project)
    assert "report" in run_stages(load_params())
    scores = metrics(project)
    top1 = scores["seeds"]["top1"]
    assert top1["each"][0] == scores["top1"] and len(top1["each"]) == 3
    assert top1["mean"] == pytest.approx(sum(top1["each"]) / 3, abs=0.01) and top1["std"] > 0
    assert scores["validation"]["questions"] == 8


def test_swapped_pictures_leave_only_what_the_question_tells(project, monkeypatch):
    set_params(project, {"dataset.swap_images": True})
    monkeypatch.chdir(project)
    assert "report" in run_stages(load_params())
    assert metrics(project)["top1"] < 50


def test_finished_images_survive_a_kill(project, tmp_path):
    (project / "looked.log").unlink()
    plugin = project / "plugins/painted.py"
    whole = plugin.read_text()
    kill = "if picture.path.name == '30.png': import os; os.kill(os.getpid(), 9)\n        def look"
    plugin.write_text(whole.replace("def look", kill))
    store = {"VQARC_STORE": str(tmp_path / "store")}
    assert run("dvc", "repro", "describe", cwd=project, check=False, **store).returncode
    assert not (project / PARAGRAPHS).exists()
    assert 0 < len((project / "looked.log").read_text().split()) < 60

    plugin.write_text(whole + "\n")
    repro(project, "describe", **store)
    assert len((project / "looked.log").read_text().split()) == 60


def test_killed_training_resumes_to_the_same_weights(project, finished_project):
    shutil.rmtree(project / "models")
    command = [sys.executable, "-m", "stages.train", "--reader", "span", "--fold", "0"]
    with subprocess.Popen(command, cwd=project, stderr=subprocess.PIPE, text=True) as training:
        next(line for line in training.stderr if line.startswith("epoch 3"))
        training.kill()
    assert not (project / "models").exists()
    assert "Resuming at step" in run(*command, cwd=project).stderr
    weights = "models/span/fold0/weights.safetensors"
    assert (project / weights).read_bytes() == (finished_project / weights).read_bytes()


def test_a_team_without_pictures_trains_on_imported_paragraphs(project, tmp_path, monkeypatch):
    run("dvc", "remote", "add", "--default", "shared", tmp_path / "remote", cwd=project)
    run("git", "add", ".", cwd=project)
    run(
        "git",
        "-c",
        "user.name=a",
        "-c",
        "user.email=a@example.com",
        "commit",
        "-m",
        "Describe",
        cwd=project,
    )
    run("dvc", "push", cwd=project)
    shutil.rmtree(project / ".dvc/cache")
    (project / PARAGRAPHS).unlink()

    data = shutil.copytree(
        tmp_path / "data", tmp_path / "text", ignore=shutil.ignore_patterns("images")
    )
    team_b = tmp_path / "b"
    run("vqarc", "init", team_b, "--data", data)
    run("dvc", "import", project, PARAGRAPHS, "-o", "paragraphs.parquet", cwd=team_b)
    refusal = run("dvc", "repro", cwd=team_b, check=False)
    assert "needs the pictures" in refusal.stderr and refusal.stdout.count("Running stage") == 1
    shutil.copy(project / "glove.txt", team_b)
    changes = {
        "describe.source": "file",
        "describe.file": "paragraphs.parquet",
        "words.file": "glove.txt",
    }
    set_params(team_b, changes | {"readers.span": ...})
    monkeypatch.delattr(hub, "find")  # no model can be loaded
    monkeypatch.chdir(team_b)
    assert "report" in run_stages(load_params())
    scores = json.loads((team_b / "results/open-ended/metrics.json").read_text())
    assert scores["top1"] > scores["question_only"]["top1"] + 30
    assert all(color in (team_b / "report.html").read_text() for color in COLORS)
    origin = schemas.made_by(team_b / PARAGRAPHS)["file"]["paragraphs.parquet"]["made_by"]
    assert origin == {"painted:Painted": {"version": 1}}


def test_compare_puts_sources_side_by_side(project):
    (project / "plain.csv").write_text(
        "image,text\n" + "".join(f"{n}.png,red cup\n" for n in range(60))
    )
    before = (project / "dvc.lock").read_text()
    done = run("vqarc", "compare", "painted:Painted", "file,file=plain.csv", "--json", cwd=project)
    painted, plain = json.loads(done.stdout)
    assert painted["net_recall_test"] > 20 and plain["net_recall_test"] == 0
    assert painted["top1"] == metrics(project)["top1"] > plain["top1"]
    assert plain["p_against_first"] < 0.05 and plain["words"] == 2
    assert painted["seconds_an_image"] is not None
    assert (project / "dvc.lock").read_text() == before


def test_help_starts_without_the_heavy_libraries():
    script = "import sys, vqarc.app.cli; print({'torch', 'pyarrow', 'pydantic'} & {*sys.modules})"
    assert run(sys.executable, "-c", script).stdout == "set()\n"
