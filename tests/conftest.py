import gc
import os
import shutil

import pytest
from filelock import FileLock
from hypothesis import settings

from helpers import make_project, repro
from vqarc.captioning.smolvlm import smolvlm_of
from vqarc.io.parts import parts_of

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def own_store(tmp_path_factory):
    """Tests never see the user's store."""
    os.environ["VQARC_STORE"] = str(tmp_path_factory.mktemp("store"))


@pytest.fixture(scope="module", autouse=True)
def free_the_models():
    """They take gigabytes, and Ray stops its workers when memory runs low."""
    yield
    smolvlm_of.cache_clear()
    parts_of.cache_clear()
    gc.collect()


@pytest.fixture(scope="session")
def finished_project(tmp_path_factory, own_store):
    """A small project on a user's own folder, after `dvc repro`. Copy it before changing it."""
    own = tmp_path_factory.getbasetemp()
    folder = (own.parent if "PYTEST_XDIST_WORKER" in os.environ else own) / "finished"
    with FileLock(folder.with_suffix(".lock")):  # the workers make it once between them
        if not folder.exists():
            repro(make_project(folder), VQARC_STORE=str(folder / "store"))
    shutil.copytree(folder / "store", os.environ["VQARC_STORE"], dirs_exist_ok=True)
    return folder / "project"
