"""Training curves, written by DVCLive as the epochs end."""

from collections.abc import Iterator
from contextlib import chdir, contextmanager
from pathlib import Path

from dvclive import Live

from vqarc.training.parallel import is_leader
from vqarc.training.trainer import Log


@contextmanager
def live_curves(folder: Path) -> Iterator[Log | None]:
    """dvc.yaml lists the folder itself, and `dvc exp` saves the experiment."""
    if not is_leader():
        yield None
        return
    folder = folder.resolve()
    with chdir(folder.anchor):  # within a repository that has no commit yet, DVCLive fails
        live = Live(str(folder), save_dvc_exp=False, dvcyaml=None)
    with live:
        (folder / "plots").mkdir(exist_ok=True)  # a reader may train for no epoch
        live.step = 1

        def log(metrics: dict[str, float]) -> None:
            for name, value in metrics.items():
                live.log_metric(name, value)
            live.next_step()

        yield log
