"""Work on many pictures: here, or on Ray Data with one set of models in each worker."""

import logging
import math
import os
import pickle
import site
import time
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from vqarc.config.params import DescribeParams
from vqarc.errors import UserError
from vqarc.io import store
from vqarc.io.files import write_text

_PICTURES_A_TASK = 8
_MOST_CORES = 4
_RETRIES = 5  # without progress, as when one picture kills every worker
_SECONDS_TO_MISS_A_NODE = 10

type Work[Models, Item, Result] = Callable[[Models, Sequence[Item]], Iterable[Result]]


class _Worker:
    def __init__(
        self, load: Callable[[], Any], work: Work, project: str, environment: dict[str, str]
    ) -> None:
        os.chdir(project)
        os.environ.update(environment)
        self._models, self._work = load(), work

    def __call__(self, batch: Mapping[str, Any]) -> dict[str, Any]:
        results = self._work(self._models, list(map(pickle.loads, batch["item"])))
        return {"number": batch["number"], "result": list(map(pickle.dumps, results))}


def work_through[Models, Item, Result](
    params: DescribeParams,
    models: Models,
    load: Callable[[], Models],
    work: Work[Models, Item, Result],
    items: Sequence[Item],
) -> Iterable[Result]:
    """`work` gives a result for each item. On Ray they come in any order, from `load`'s models."""
    return _on_ray(params, load, work, items) if params.ray else work(models, items)


def _on_ray(params: DescribeParams, load: Callable, work: Work, items: Sequence) -> Iterator:
    """Workers see the project and the store at our paths."""
    if not items:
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
        worker = (load, work, str(Path.cwd()), environment)
        left, failures = dict(enumerate(map(pickle.dumps, items))), 0
        while left:
            try:
                for row in _start(worker, left, params.workers).iter_rows():
                    del left[row["number"]]
                    failures = 0
                    yield pickle.loads(row["result"])
            except ray.exceptions.RayActorError:
                if (failures := failures + 1) > _RETRIES:
                    raise
                time.sleep(0 if local else _SECONDS_TO_MISS_A_NODE)
    except (ConnectionError, ray.exceptions.RayError) as error:
        cause = str(error).strip().splitlines()[-1]
        raise UserError(f"the work on Ray failed; finished work is kept: {cause}") from error
    finally:
        ray.shutdown()


def _start(worker: tuple, items: Mapping[int, bytes], workers: int) -> Any:
    """Ray would restart a lost worker, and wait for ever if its node is gone and the rest are full.

    So the caller starts them all again, with shares of the cluster that is left.
    """
    import ray.data

    tasks = math.ceil(len(items) / _PICTURES_A_TASK)
    rows = [{"number": number, "item": item} for number, item in items.items()]
    return ray.data.from_items(rows, override_num_blocks=tasks).map_batches(
        _Worker,
        fn_constructor_args=worker,
        batch_size=None,
        compute=ray.data.ActorPoolStrategy(size=min(workers, tasks)),
        max_restarts=0,
        max_task_retries=0,
        **_share_of(ray.cluster_resources(), workers),
    )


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
