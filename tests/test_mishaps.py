"""Kills at random points, a full disk, and input past the limits."""

import resource
import struct
import subprocess
import sys
import zipfile
import zlib
from pathlib import Path

import pytest
import torch
from safetensors.torch import save_file

from helpers import PLUGIN, ROOT, kill_at_random, run, write_folder
from vqarc.console import reporting_errors
from vqarc.errors import UserError
from vqarc.io import hub

DESCRIBE = ["describe", "data/images", "--source", "painted:Painted", "-o"]


def command_script(*arguments):
    return f"""
import sys, vqarc.app.cli, vqarc.captioning.sources
print(flush=True)
sys.argv[1:] = {list(arguments)!r}
vqarc.app.cli.main()
"""


@pytest.fixture
def folder(tmp_path):
    write_folder(tmp_path / "data")
    slow = PLUGIN.replace("def look():", "def look():\n            import time; time.sleep(0.02)")
    (tmp_path / "painted.py").write_text(slow)
    return tmp_path


def test_describe_repeats_at_most_one_picture_for_each_kill(folder):
    def check():
        assert not (folder / "out.parquet").exists()

    script = command_script(*DESCRIBE, "out.parquet")
    kill_at_random(script, folder, 0.3, after_each=check, VQARC_STORE=str(folder / "store"))
    assert 60 <= len((folder / "looked.log").read_text().split()) <= 63
    run("vqarc", *DESCRIBE, "whole.parquet", cwd=folder, VQARC_STORE=str(folder / "other"))
    assert (folder / "out.parquet").read_bytes() == (folder / "whole.parquet").read_bytes()


def test_training_ends_with_the_same_weights_however_it_is_killed(tmp_path):
    script = """
from pathlib import Path
from helpers import color_cases, examples_of, labelled, tiny_reader, tiny_vectors
from vqarc.training import trainer
import torch._dynamo
trainer.CHECKPOINT_SECONDS = 0.05
vectors, (cases, answers) = tiny_vectors(Path()), color_cases(200)
reader, examples = tiny_reader(vectors, epochs=3, batch_size=8), examples_of(cases, vectors)
print(flush=True)
trainer.train(reader, examples[:180], examples[180:], labelled(answers), "run")
print([weight.sum().item() for weight in reader.parameters()])
"""
    path = {"PYTHONPATH": str(ROOT / "tests")}
    killed = kill_at_random(script, tmp_path, 1.2, kills=2, VQARC_STORE=str(tmp_path / "a"), **path)
    whole = run(sys.executable, "-c", script, cwd=tmp_path, VQARC_STORE=str(tmp_path / "b"), **path)
    assert "Resuming at step" in killed.stderr and killed.stdout == whole.stdout


def capped(limit, size, script, cwd):
    return subprocess.run(
        [sys.executable, "-c", script],
        cwd=cwd,
        capture_output=True,
        text=True,
        preexec_fn=lambda: [
            resource.setrlimit(limit, (size, size)),
            resource.setrlimit(resource.RLIMIT_CPU, (30, 30)),
        ],
    )


@pytest.mark.parametrize("name", ["out.parquet", "out.csv"])
def test_a_full_disk_leaves_the_earlier_file_and_nothing_half_written(folder, name):
    (folder / name).write_text("earlier")
    done = capped(resource.RLIMIT_FSIZE, 2000, command_script(*DESCRIBE, name), folder)
    assert done.returncode == 1 and "File too large" in done.stderr and "Trace" not in done.stderr
    assert (folder / name).read_text() == "earlier" and not list(folder.glob(".*.part"))


def huge_picture(folder):
    def chunk(kind, body):
        return (
            struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))
        )

    header = chunk(b"IHDR", struct.pack(">IIBBBBB", 60_000, 60_000, 8, 2, 0, 0, 0))
    Path(folder / "data/images/0.png").write_bytes(
        b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", b"")
    )
    return command_script(*DESCRIBE, "out.csv"), "0.png: over 150,000,000 pixels"


def long_sentence(folder):
    (folder / "p.jsonl").write_text(f'{{"image": "0.png", "text": "{"a " * 10**7}"}}')
    arguments = ["describe", "data/images", "--source", "file", "--file", "p.jsonl", "-o", "o.csv"]
    return command_script(*arguments), "p.jsonl, line 1: text is over the limit of 5,000"


def long_question(folder):
    (folder / "data/questions.csv").write_text(f"image,question,answer\n0.png,{'why ' * 900},red")
    script = """
from pathlib import Path
from vqarc.config.params import DatasetParams
from vqarc.datasets.ingest import ingest
ingest(DatasetParams(name="folder", path="data", images="data"), Path("out"))
"""
    return script, "line 2: the question is over the limit of 2,000 characters"


def huge_archive(folder):
    with zipfile.ZipFile(folder / "set.zip", "w") as archive:
        archive.writestr("zeros", "")
        archive.getinfo("zeros").file_size = 10**12
    script = """
from pathlib import Path
from vqarc.datasets.download import _unpack
_unpack(Path("set.zip"), Path("set"))
"""
    return script, "set.zip unpacks to more than 100,000,000,000 bytes"


@pytest.mark.parametrize("make", [huge_picture, long_sentence, long_question, huge_archive])
def test_input_past_a_limit_is_refused_within_two_gigabytes(folder, make):
    script, message = make(folder)
    done = capped(resource.RLIMIT_DATA, 2 << 30, script, folder)
    assert done.returncode == 1 and message in done.stderr


def test_running_out_of_gpu_memory_ends_in_one_line(capsys):
    with pytest.raises(SystemExit), reporting_errors():
        raise torch.OutOfMemoryError
    assert capsys.readouterr().err.startswith("error: out of memory")


def test_a_model_with_missing_or_damaged_weights_is_refused(tmp_path):
    from transformers import BertConfig, BertModel

    BertModel(BertConfig(hidden_size=12, num_hidden_layers=1)).save_pretrained(tmp_path)
    file, model = tmp_path / "model.safetensors", hub.find(str(tmp_path))
    assert model.load(BertModel).config.hidden_size == 12
    save_file({"other": torch.zeros(1)}, file)
    with pytest.raises(UserError, match="lacks weights"):
        model.load(BertModel)
    file.write_bytes(file.read_bytes()[:20])
    with pytest.raises(UserError, match="does not suit"):
        model.load(BertModel)
