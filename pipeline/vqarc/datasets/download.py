"""Fetching a dataset from its official addresses, resumably, and unpacking it safely."""

import shutil
import sys
import tarfile
import zipfile
from collections.abc import Sequence
from http import HTTPStatus
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import pooch

from vqarc.console import say
from vqarc.datasets.vqa import POPE_SAMPLINGS
from vqarc.errors import UserError

MAX_UNPACKED_BYTES = 100 * 10**9
_DAQUAR = "http://datasets.d2.mpi-inf.mpg.de/mateusz14visual-turing/"
_GENOME = "https://homes.cs.washington.edu/~ranjay/visualgenome/data/dataset/"
_SQUAD = "https://rajpurkar.github.io/SQuAD-explorer/dataset/"
_COCO = "http://images.cocodataset.org/zips/"
_VQA = "https://s3.amazonaws.com/cvmlp/vqa/mscoco/vqa/"
_OKVQA = "https://okvqa.allenai.org/static/data/"
_POPE = "https://raw.githubusercontent.com/RUCAIBox/POPE/main/output/coco/"
ADDRESSES = {
    "daquar": [
        _DAQUAR + name
        for name in ("qa.894.raw.train.txt", "qa.894.raw.test.txt", "nyu_depth_images.tar")
    ],
    "daquar-reduced": [
        _DAQUAR + name
        for name in ("qa.37.raw.train.txt", "qa.37.raw.reduced.test.txt", "nyu_depth_images.tar")
    ],
    "fvqa": ["https://www.dropbox.com/s/iyz6l7jhbt6jb7q/new_dataset_release.zip?dl=1"],
    "visual7w": [
        "https://ai.stanford.edu/~yukez/papers/resources/dataset_v7w_telling.zip",
        "http://vision.stanford.edu/yukezhu/visual7w_images.zip",
    ],
    "squad": [_SQUAD + "train-v1.1.json", _SQUAD + "dev-v1.1.json"],
    "cocoqa": ["http://www.cs.toronto.edu/~mren/imageqa/data/cocoqa/cocoqa-2015-05-17.zip"],
    "vqav2": [
        *(
            f"{_VQA}v2_{kind}_{part}_mscoco.zip"
            for kind in ("Questions", "Annotations")
            for part in ("Train", "Val")
        ),
        *(f"{_COCO}{part}2014.zip" for part in ("train", "val")),
    ],
    "okvqa": [
        *(f"{_OKVQA}OpenEnded_mscoco_{part}2014_questions.json.zip" for part in ("train", "val")),
        *(f"{_OKVQA}mscoco_{part}2014_annotations.json.zip" for part in ("train", "val")),
        *(f"{_COCO}{part}2014.zip" for part in ("train", "val")),
    ],
    "aokvqa": [
        "https://prior-datasets.s3.us-east-2.amazonaws.com/aokvqa/aokvqa_v1p0.tar.gz",
        *(f"{_COCO}{part}2017.zip" for part in ("train", "val")),
    ],
    "pope": [*(f"{_POPE}coco_pope_{name}.json" for name in POPE_SAMPLINGS), f"{_COCO}val2014.zip"],
    "visual-genome": [
        _GENOME + "question_answers.json.zip",
        _GENOME + "region_descriptions.json.zip",
    ],
}


def download(addresses: Sequence[str], folder: Path) -> None:
    """Unfinished work stays below .download/, so whatever is in the folder itself is whole."""
    work = folder / ".download"
    work.mkdir(parents=True, exist_ok=True)
    for address in addresses:
        name = Path(urlsplit(address).path).name
        file, staging, done = work / name, work / f"{name}.unpacked", work / f"{name}.done"
        if done.exists():
            continue
        if not staging.exists():
            _fetch(address, file)
            _unpack(file, staging)
        for entry in sorted(staging.iterdir()):
            if (folder / entry.name).exists():
                raise UserError(f"{folder / entry.name} exists already: move it away first")
            entry.rename(folder / entry.name)
        done.touch()
        staging.rmdir()
        file.unlink(missing_ok=True)
        say(f"Fetched {name}")


def _fetch(address: str, file: Path) -> None:
    with file.open("ab") as output:

        def check(reply: Any, **_: Any) -> None:
            if reply.status_code == HTTPStatus.OK:  # the server sends all of it again
                if reply.headers.get("Content-Type", "").startswith("text/html"):
                    raise UserError(f"{address} gives a web page, not the file; it may have moved")
                output.truncate(0)

        rest = {"Range": f"bytes={output.tell()}-", "Accept-Encoding": "identity"}
        options = {"headers": rest, "hooks": {"response": check}, "timeout": 60}
        try:
            pooch.HTTPDownloader(sys.stderr.isatty(), **options)(address, output, None)
        except OSError as error:
            status = getattr(getattr(error, "response", None), "status_code", None)
            if status != HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE:  # or it was whole already
                raise UserError(
                    f"cannot fetch {address}: {error}. Run this again to resume."
                ) from error


def _unpack(file: Path, target: Path) -> None:
    scratch = target.with_suffix(".part")
    shutil.rmtree(scratch, ignore_errors=True)
    scratch.mkdir()
    try:
        if file.suffix == ".zip":
            with zipfile.ZipFile(file) as zipped:
                _check_size(file, sum(member.file_size for member in zipped.infolist()))
                zipped.extractall(scratch)  # it drops ".." and roots, and makes no links
        elif file.suffix in (".tar", ".gz"):
            with tarfile.open(file) as tarred:
                _check_size(file, sum(member.size for member in tarred))
                tarred.extractall(scratch, filter="data")
        else:
            shutil.copy(file, scratch)
    except (zipfile.BadZipFile, tarfile.TarError, EOFError) as error:
        file.unlink()
        raise UserError(f"{file.name} is damaged or unsafe, and was discarded: {error}") from error
    scratch.rename(target)


def _check_size(file: Path, size: int) -> None:
    if size > MAX_UNPACKED_BYTES:
        raise UserError(f"{file.name} unpacks to more than {MAX_UNPACKED_BYTES:,} bytes")
