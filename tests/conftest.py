import os

import pytest
from filelock import FileLock
from hypothesis import settings

from helpers import make_project, repro

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared_folder(tmp_path_factory):
    """One for all the workers of a run."""
    own = tmp_path_factory.getbasetemp()
    return own.parent if "PYTEST_XDIST_WORKER" in os.environ else own


@pytest.fixture(scope="session", autouse=True)
def own_store(shared_folder):
    """Tests never see the user's store."""
    os.environ["VQARC_STORE"] = str(shared_folder / "store")


@pytest.fixture(scope="session")
def finished_project(shared_folder, own_store):
    """A small project on a user's own folder, after `dvc repro`. Copy it before changing it."""
    with FileLock(shared_folder / "finished.lock"):  # the workers make it once between them
        if not (shared_folder / "finished").exists():
            repro(make_project(shared_folder / "finished"))
    return shared_folder / "finished/project"
