import os

import pytest
from hypothesis import settings

from helpers import make_project, repro

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def own_store(tmp_path_factory):
    """Tests never see the user's store."""
    os.environ["VQARC_STORE"] = str(tmp_path_factory.mktemp("store"))


@pytest.fixture(scope="session")
def finished_project(tmp_path_factory, own_store):
    """A small project on a user's own folder, after `dvc repro`. Copy it before changing it."""
    project = make_project(tmp_path_factory.mktemp("finished"))
    repro(project)
    return project
