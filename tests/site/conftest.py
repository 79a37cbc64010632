import multiprocessing

import pytest

from ssg.site import state
from ssg.system import pool
from tests.site.helpers import Site


@pytest.fixture(autouse=True)
def cache(tmp_path_factory, monkeypatch):
    """Each test has its own saved states, and shares the scanner's cache."""
    folder = tmp_path_factory.mktemp("states")
    monkeypatch.setattr(state, "cache_folder", lambda name: folder)
    return folder


@pytest.fixture
def site(tmp_path):
    return Site(tmp_path)


@pytest.fixture
def eager_workers(monkeypatch):
    """Start workers for small jobs too."""
    monkeypatch.setattr(pool, "BYTES_PER_PROCESS", 1)
    others = set(multiprocessing.active_children())
    yield
    assert set(multiprocessing.active_children()) <= others, "a worker was left running"
