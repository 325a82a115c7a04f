"""Data written by earlier releases opens whole. The files under released/ are never regenerated;
a new format version adds a folder."""

import json
import shutil

import pytest

from store_support import holds, query
from support import ROOT

RELEASES = sorted((ROOT / "tests/e2e/released").iterdir())
pytestmark = pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)


def by_id(runs):
    return {run["id"]: run for run in runs}


def test_the_database(repo, release):
    shutil.copy(release / "wick.db", repo.path)
    assert holds(repo.json("export", "--db", "wick.db"),
                 json.loads((release / "export.json").read_text()))


def test_every_cell_survives_the_migrations(repo, release):
    """Also those that no export shows, such as the summaries behind a history."""
    old, new = (shutil.copy(release / "wick.db", repo.path / name) for name in ("old", "new"))
    repo.wick("export", "--db", new)
    for table, in query(old, "SELECT name FROM sqlite_master WHERE type = 'table'"):
        columns = ", ".join(column[1] for column in query(old, f"PRAGMA table_info({table})"))
        everything = f"SELECT {columns} FROM {table} ORDER BY {columns}"
        assert query(new, everything) == query(old, everything), table


def test_the_history_is_that_of_the_export(repo, release):
    shutil.copy(release / "wick.db", repo.path)
    repo.wick("import", release / "export.json")
    history = repo.json("history", "--db", "wick.db")
    assert history["benchmarks"] and history == repo.json("history")


def test_the_run_files(repo, release):
    shutil.copytree(release / "runs", repo.path / "runs")
    repo.git("switch", "-q", "-c", "wick-data")
    repo.commit()
    repo.wick("sync", "--fetch-only", "--remote", repo.path)
    expected = json.loads((release / "export.json").read_text())["runs"]
    assert len(expected) == 4 and holds(by_id(repo.json("export")["runs"]), by_id(expected))


def test_the_export(repo, release):
    repo.wick("import", release / "export.json")
    assert holds(repo.json("export"), json.loads((release / "export.json").read_text()))
