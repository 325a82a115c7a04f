import os

import pytest

from support import SHARED, Repo

# A file's tests run in one process, so a long file that started last would end alone.
LONGEST_FILES = ["test_node_worker", "test_init_projects", "test_explain", "test_libwick",
                 "test_kills", "test_own_codec", "test_adapters", "test_pages", "test_use"]
# These take twice as long under the sanitizers, and their tests go much the same way through wick.
# Every fourth is sanitized.
REPETITIVE_FILES = ["test_accept", "test_backfill", "test_bisect", "test_build_cache",
                    "test_compare", "test_completion", "test_docs", "test_explain",
                    "test_github_accept", "test_github_action", "test_github_anchor",
                    "test_github_forks", "test_github_labels", "test_github_pull_request",
                    "test_github_push", "test_github_shards", "test_hidden_failures",
                    "test_leftovers", "test_libwick", "test_metrics", "test_monorepo",
                    "test_releases", "test_report_releases", "test_rounds", "test_scheduling",
                    "test_sides", "test_strays", "test_sync", "test_sync_server", "test_unjudged",
                    "test_watch", "test_workloads"]


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: item.path.stem not in LONGEST_FILES)
    for name in REPETITIVE_FILES:
        for place, item in enumerate(item for item in items if item.path.stem == name):
            if place % 4:
                item.add_marker("slow")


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
