"""Describing on Ray Data, with one model in each worker."""

import json
import logging
import math
import os
import site
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, replace
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from vqarc.captioning.sources import describe_files
from vqarc.config.params import DescribeParams
from vqarc.config.plugins import resolve
from vqarc.config.registry import SOURCES
from vqarc.errors import UserError
from vqarc.io import store
from vqarc.io.files import write_text
from vqarc.io.paragraphs import Paragraph
from vqarc.records.sentence import Sentence

_PICTURES_A_TASK = 8
_MOST_CORES = 4
_RETRIES = 5  # Ray's default is no limit, so a picture that kills every worker would never end


class _Worker:
    def __init__(
        self, name: str, params: DescribeParams, project: str, environment: dict[str, str]
    ) -> None:
        os.chdir(project)
        os.environ.update(environment)
        self._source = resolve(name, SOURCES)(params)

    def __call__(self, batch: Mapping[str, Any]) -> dict[str, list[str]]:
        files = dict(zip(batch["image"], map(Path, batch["file"]), strict=True))
        results = describe_files(self._source, files)
        return {"result": [json.dumps(result, default=asdict) for result in results]}


def describe_on_ray(
    name: str, params: DescribeParams, files: Mapping[str, Path]
) -> Iterator[tuple[str, Paragraph | str]]:
    """As `describe_files`, in any order. Workers see the project and the store at our paths."""
    if not files:
        return
    if not find_spec("ray"):
        raise UserError("describe.ray needs the ray extra: pip install '.[ray]' in the checkout")
    environment = {"VQARC_STORE": str(store.folder().resolve())}
    if local := params.ray == "local":
        environment["HOME"] = str(Path.home())
        os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"  # on any system: use the loopback
    os.environ.setdefault("RAY_BACKEND_LOG_LEVEL", "fatal")
    import ray.data

    warnings.filterwarnings("ignore", "`ray_remote_args` is deprecated")  # see setup.cfg
    try:
        if local:
            with _without_outside_requests():
                ray.init("local", include_dashboard=False, logging_level=logging.ERROR)
        else:
            ray.init(params.ray, logging_level=logging.ERROR)
        logging.getLogger("ray.data").setLevel(logging.CRITICAL)
        ray.data.DataContext.get_current().enable_progress_bars = False
        tasks = math.ceil(len(files) / _PICTURES_A_TASK)
        rows = [{"image": image, "file": str(file)} for image, file in files.items()]
        described = ray.data.from_items(rows, override_num_blocks=tasks).map_batches(
            _Worker,
            fn_constructor_args=(name, params, str(Path.cwd()), environment),
            batch_size=None,
            compute=ray.data.ActorPoolStrategy(size=min(params.workers, tasks)),
            max_restarts=_RETRIES,
            max_task_retries=_RETRIES,
            **_share_of(ray.cluster_resources(), params.workers),
        )
        for row in described.iter_rows():
            image, result = json.loads(row["result"])
            yield image, result if isinstance(result, str) else _paragraph(**result)
    except (ConnectionError, ray.exceptions.RayError) as error:
        cause = str(error).strip().splitlines()[-1]
        raise UserError(f"describing on Ray failed; finished work is kept: {cause}") from error
    finally:
        ray.shutdown()


@contextmanager
def _without_outside_requests() -> Iterator[None]:
    """Start Ray's processes with a home folder of their own.

    Even with usage statistics off, Ray asks the clouds' metadata addresses where it runs, unless
    it finds a cluster's configuration in that folder.
    """
    home = store.folder().resolve() / "ray-home"
    write_text(home / "ray_bootstrap_config.yaml", "{}")
    changes = {"HOME": str(home), "PYTHONUSERBASE": site.getuserbase()}
    before = dict(os.environ)
    os.environ.update(changes, RAY_USAGE_STATS_ENABLED="0")
    try:
        yield
    finally:
        os.environ.clear()
        os.environ.update(before)


def _share_of(cluster: Mapping[str, float], workers: int) -> dict[str, float]:
    """A worker's GPU, or else its cores, up to the number that one picture can keep busy."""
    if gpus := cluster.get("GPU"):
        return {"num_cpus": 0, "num_gpus": 1 / math.ceil(workers / gpus)}
    cores = cluster.get("CPU", 0)
    return {"num_cpus": min(cores // workers, _MOST_CORES)}


def _paragraph(sentences: list[dict[str, Any]], sha256: str, size: list[int]) -> Paragraph:
    restored = [replace(Sentence(**s), box=s["box"] and tuple(s["box"])) for s in sentences]
    return Paragraph(restored, sha256, (size[0], size[1]))
