"""Data written by earlier releases opens whole. The files under released/ are never regenerated;
a new format version adds a folder."""

import json
import shutil

import pytest

from support import ROOT

RELEASES = sorted((ROOT / "tests/e2e/released").iterdir())
pytestmark = pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)


def holds(new, old):
    """Whether `new` has everything that `old` has; it may have more fields."""
    if isinstance(old, dict):
        return all(key in new and holds(new[key], value) for key, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old))
    return new == old


def by_id(runs):
    return {run["id"]: run for run in runs}


def test_the_database(repo, release):
    shutil.copy(release / "wick.db", repo.path)
    assert holds(repo.json("export", "--db", "wick.db"),
                 json.loads((release / "export.json").read_text()))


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
