"""Two real processes: for describing on Ray, and for training."""

import json
import sys
import time
from contextlib import suppress

import psutil
import pytest

from helpers import PLUGIN, copy_project, run, set_params, write_folder
from vqarc.io.tables import read_table

KILL_ONCE = """import os
        with Path("workers.log").open("a") as log:
            print(os.getpid(), file=log)
        if picture.path.name == "30.png" and not Path("killed").exists():
            Path("killed").touch()
            os.kill(os.getpid(), 9)
        def look"""


def test_ray_writes_the_same_paragraphs_even_when_a_worker_is_killed(tmp_path):
    write_folder(tmp_path / "data")
    (tmp_path / "data/images/broken.png").write_text("no picture")
    command = ["vqarc", "describe", "data/images", "--source", "painted:Painted", "--allow-missing"]
    (tmp_path / "painted.py").write_text(PLUGIN.replace("def look", KILL_ONCE))
    store = {"VQARC_STORE": str(tmp_path / "store")}
    done = run(*command, "-o", "ray.parquet", "--ray", "local", cwd=tmp_path, **store)
    assert "broken.png: not a picture" in done.stderr and (tmp_path / "killed").exists()
    assert len(set((tmp_path / "workers.log").read_text().split())) >= 2
    assert len((tmp_path / "looked.log").read_text().split()) <= 62  # the store was shared

    run(*command, "-o", "one.parquet", cwd=tmp_path, VQARC_STORE=str(tmp_path / "other"))
    assert (tmp_path / "ray.parquet").read_bytes() == (tmp_path / "one.parquet").read_bytes()


def listening(process):
    """The addresses on which a process and its children listen, until it ends."""
    addresses = set()
    while process.poll() is None:
        with suppress(psutil.Error):
            for member in [process, *process.children(recursive=True)]:
                addresses |= {c.laddr.ip for c in member.net_connections() if c.status == "LISTEN"}
        time.sleep(0.1)
    return addresses


def test_two_processes_train_as_one_and_count_each_question_once(finished_project, tmp_path):
    project, curves = copy_project(finished_project, tmp_path), []
    # 80 training questions, so the last batch has one, and one process gets nothing.
    settings = {"dropout": 0, "epochs": 3, "batch_size": 79}
    for processes in (1, 2):
        changes = settings | {"processes": processes}
        set_params(project, {f"readers.span.{key}": value for key, value in changes.items()})
        command = [sys.executable, "-m", "stages.train", "--reader", "span", "--fold", "0"]
        with psutil.Popen(command, cwd=project) as training:
            addresses = listening(training)
        assert (training.returncode, addresses) == (0, {"127.0.0.1"} if processes > 1 else set())
        files = sorted(project.glob("data/curves/span/fold0/plots/metrics/*.tsv"))
        curves.append([row.number(f.stem) for f in files for row in read_table(f, [f.stem])])
    assert curves[1] == pytest.approx(curves[0], abs=0.01) and len(curves[0]) == 6
    assert (
        json.loads((project / "models/span/fold0/model.json").read_text())["reader"]["processes"]
        == 2
    )
