"""Databases of earlier releases, and what tests ask of any database."""

import json
import shutil
import sqlite3
from contextlib import closing

from support import ROOT, wick

FORMAT_1 = ROOT / "tests/e2e/released/format-1"
FORMAT_1_RUNS = {run["id"]: run
                 for run in json.loads((FORMAT_1 / "export.json").read_text())["runs"]}
LATEST_SCHEMA = len(list((ROOT / "store/migrations").glob("*.sql")))


def query(path, statement):
    with closing(sqlite3.connect(path, isolation_level=None)) as database:
        return database.execute(statement).fetchall()


def write_old_database(path, schema):
    """FORMAT_1_RUNS and one comparison, in schema 1 or 2."""
    shutil.copyfile(FORMAT_1 / "wick.db", path)
    if schema == 1:
        for statement in "DROP TABLE outbox", "DROP TABLE announcements", "PRAGMA user_version = 1":
            query(path, statement)


def holds(new, old):
    """Whether `new` has everything that `old` has; it may have more fields."""
    if isinstance(old, dict):
        return all(key in new and holds(new[key], value) for key, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old))
    return new == old


def stored_runs(path):
    """By id, from a database that must be whole. wick is the first to open it."""
    runs = json.loads(wick("export", "--db", path, cwd=path.parent).stdout)["runs"]
    assert query(path, "PRAGMA integrity_check") == [("ok",)]
    assert query(path, "PRAGMA foreign_key_check") == []
    assert query(path, "PRAGMA user_version") == [(LATEST_SCHEMA,)]
    assert query(path, "SELECT count(*) FROM runs") == [(len(runs),)]
    return {run["id"]: run for run in runs}


def write_export(path, runs):
    path.write_text(json.dumps({"schema": 1, "runs": runs}))
    return {run["id"]: run for run in runs}
