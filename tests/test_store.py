import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from helpers import PHOTOS, run
from vqarc.errors import UserError
from vqarc.io import hub, store
from vqarc.io.files import replacing


def test_a_damaged_entry_is_computed_again(tmp_path):
    with store.elsewhere(tmp_path):
        assert store.remember_json(["key"], lambda: [1, 2]) == [1, 2]
        assert store.remember_json(["key"], lambda: "not called") == [1, 2]
        (entry,) = tmp_path.glob("*/*")
        entry.write_bytes(entry.read_bytes().replace(b"[1, 2]", b"[1, 3]"))
        assert store.remember_json(["key"], lambda: "again") == "again"


def test_a_failed_write_leaves_the_old_file(tmp_path):
    (tmp_path / "out").write_text("old")
    with pytest.raises(OSError, match="full"), replacing(tmp_path / "out") as scratch:
        scratch.write_text("half")
        raise OSError("the disk is full")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_a_model_is_known_by_its_files_and_pickles_are_refused(tmp_path):
    (tmp_path / "pytorch_model.bin").touch()
    with pytest.raises(UserError, match="no weights in safetensors"):
        hub.find(str(tmp_path))
    hashes = set()
    for weights in (b"one", b"other"):
        (tmp_path / "model.safetensors").write_bytes(weights)
        hub.find.cache_clear()
        hashes.add(hub.find(str(tmp_path)).sha256)
    assert len(hashes) == 2


def test_two_processes_share_a_store(tmp_path):
    script = (
        "from vqarc.io import store\n"
        "for i in range(300):\n"
        "    value = bytes([i % 256]) * 50000\n"
        "    assert store.remember([i], lambda: value) == value"
    )
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda _: run(sys.executable, "-c", script, VQARC_STORE=str(tmp_path)), "ab"))
    assert len(list(tmp_path.glob("*/*"))) == 300


def test_without_the_network_a_missing_model_is_one_line(tmp_path):
    offline = {"HF_HUB_OFFLINE": "1", "HF_HOME": str(tmp_path)}
    done = run("vqarc", "describe", PHOTOS, "-o", tmp_path / "p.csv", check=False, **offline)
    (line,) = done.stderr.splitlines()
    assert done.returncode == 1 and line.startswith("error: cannot get the model facebook/detr")


def test_a_store_that_cannot_be_written_only_costs_time(tmp_path, capsys):
    (tmp_path / "file").touch()
    with store.elsewhere(tmp_path / "file"):
        assert [store.remember_json([n], lambda: "new") for n in (1, 2)] == ["new", "new"]
        store.forget([1])
    assert capsys.readouterr().err.count("without saving") == 1


def test_a_name_that_no_model_can_have_gets_advice():
    with pytest.raises(UserError, match="Check its spelling"):
        hub.find("no/such/folder")
