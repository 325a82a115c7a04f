import os

import pytest

from support import SHARED, Repo

# A file's tests run in one process, so a long file that started last would end alone.
LONGEST_FILES = ["test_node_worker", "test_explain", "test_kills", "test_libwick", "test_libwick_build",
                 "test_init_projects", "test_pages", "test_use", "test_own_codec", "test_webhooks"]


def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: item.path.stem not in LONGEST_FILES)


@pytest.fixture(scope="session", autouse=True)
def build_cache(tmp_path_factory):
    """Keeps the tests out of the user's own build cache."""
    os.environ["WICK_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture
def repo(tmp_path):
    return Repo(tmp_path / "a repository")


@pytest.fixture
def shared():
    """Real-world data that is kept beside the repository, not in it."""
    if not SHARED.is_dir():
        pytest.skip(f"{SHARED} is absent")
    return SHARED
