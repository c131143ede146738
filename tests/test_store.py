import pytest

from vqarc.core import hub, store
from vqarc.core.errors import UserError
from vqarc.core.files import replacing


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
