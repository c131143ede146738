import io
import random
import tarfile
import threading
import time
import zipfile
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from helpers import kill_at_random
from vqarc.datasets import download as module
from vqarc.datasets.download import download
from vqarc.errors import UserError

TEXT = bytes(range(256)) * 100


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server, content = self.server, self.server.content
        start = int(self.headers["Range"][6:-1]) if server.ranges else 0
        server.starts.append(start)
        self.send_response(206 if server.ranges else 200)
        self.send_header("Content-Length", str(len(content) - start))
        self.end_headers()
        self.wfile.write(content[start : server.breaks_at])


@pytest.fixture
def server():
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.starts, server.ranges, server.breaks_at = [], True, None
        server.url = f"http://127.0.0.1:{server.server_port}/"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def zipped():
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as writer:
        writer.writestr("set/a.txt", TEXT)
    return archive.getvalue()


@pytest.mark.parametrize("ranges", [True, False])
def test_a_broken_download_resumes_and_a_finished_one_is_not_repeated(server, tmp_path, ranges):
    server.content, server.ranges, server.breaks_at = zipped(), ranges, 8192
    with pytest.raises(UserError, match="again to resume"):
        download([server.url + "set.zip?dl=1"], tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == [".download"]
    server.breaks_at = None
    for _ in range(2):
        download([server.url + "set.zip?dl=1"], tmp_path)
    assert (tmp_path / "set/a.txt").read_bytes() == TEXT
    assert server.starts == [0, 8192 if ranges else 0]


def test_an_archive_cannot_write_outside_or_grow_past_the_limit(server, tmp_path, monkeypatch):
    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w") as writer:
        writer.addfile(tarfile.TarInfo("../../../out.txt"), io.BytesIO())
    server.content = archive.getvalue()
    with pytest.raises(UserError, match="unsafe"):
        download([server.url + "set.tar"], tmp_path / "data")
    assert not list(tmp_path.rglob("out.txt"))

    server.content = zipped()
    monkeypatch.setattr(module, "MAX_UNPACKED_BYTES", 1000)
    with pytest.raises(UserError, match="more than 1,000 bytes"):
        download([server.url + "set.zip"], tmp_path / "data")


def test_a_users_file_is_never_replaced(server, tmp_path):
    server.content = TEXT
    (tmp_path / "a.txt").write_text("mine")
    with pytest.raises(UserError, match="exists already"):
        download([server.url + "a.txt"], tmp_path)
    assert (tmp_path / "a.txt").read_text() == "mine"


def test_a_download_killed_at_random_points_goes_on_where_it_was(server, tmp_path, monkeypatch):
    content = random.Random(0).randbytes(8 << 20)

    def slowly(handler):
        start = int(handler.headers["Range"][6:-1])
        server.starts.append(start)
        handler.send_response(206)
        handler.send_header("Content-Length", str(len(content) - start))
        handler.end_headers()
        with suppress(ConnectionError):
            for position in range(start, len(content), 1 << 18):
                handler.wfile.write(content[position : position + (1 << 18)])
                time.sleep(0.02)

    monkeypatch.setattr(Handler, "do_GET", slowly)
    script = f"""
from pathlib import Path
from vqarc.datasets.download import download
print(flush=True)
download([{server.url + "set.bin"!r}], Path())
"""

    def check():
        assert not (tmp_path / "set.bin").exists() or (tmp_path / "set.bin").read_bytes() == content

    kill_at_random(script, tmp_path, longest=0.3, after_each=check)
    assert (tmp_path / "set.bin").read_bytes() == content
    assert server.starts == sorted(server.starts) and server.starts[-1] > 0
