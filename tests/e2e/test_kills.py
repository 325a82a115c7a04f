"""200 kills with SIGKILL. Each falls on a system call, drawn from those with which the command and
its children change anything, or from SQLite's writes. Half hit wick alone, and half everything, as
when a container is stopped. WICK_KILL_SEED draws other moments."""

import os
import random
import shutil
import subprocess
from collections import Counter

import pytest

from report_support import measurement, run
from store_support import (FORMAT_1_RUNS, holds, query, stored_runs, write_export,
                           write_old_database)
from support import BUILD, SCRIPTED_CONFIG, WICK, Repo, environment, wick

# LeakSanitizer cannot run under a tracer.
pytestmark = pytest.mark.slow

KILLED = 9


class Trial:
    """A command in a fresh copy of a prepared folder, which has the subfolder `work`."""

    def __init__(self, prepared, arguments):
        self.folder = prepared.with_name("trial")
        shutil.rmtree(self.folder, ignore_errors=True)
        shutil.copytree(prepared, self.folder)
        self.database = self.folder / "wick.db"
        self.arguments = [*arguments, "--db", self.database]
        # Without a compiler, the fresh cache costs no build of libwick.
        self.env = {"WICK_CACHE": self.folder / "cache", "CC": "no-compiler"}

    def trace(self, kind, moment=0, victim="program"):
        result = subprocess.run(
            [BUILD / "tests/kill_at", kind, str(moment), victim, WICK, *self.arguments],
            cwd=self.folder / "work", env=environment(self.env), capture_output=True, text=True,
            timeout=300)
        assert result.returncode in (0, KILLED), result.stderr
        self.said = result.stdout + result.stderr
        return result.returncode == KILLED

    def repeat(self):
        wick(*self.arguments, cwd=self.folder / "work", env=self.env)
        return stored_runs(self.database)


def moments(prepared, arguments, count):
    """One just before the exit. The rest fall one in each equal part of each kind's calls."""
    generator = random.Random(os.environ.get("WICK_KILL_SEED", "1"))
    yield "exit", 1
    for kind, parts in Counter((["change", "change", "database"] * count)[:count - 1]).items():
        trial = Trial(prepared, arguments)
        assert not trial.trace(kind)
        calls = int(trial.said.split()[-1])
        print(f"{calls} calls of the kind {kind}")
        for part in range(parts):
            yield kind, 1 + int((part + generator.random()) / parts * calls)


def killed_trials(prepared, arguments, count):
    journals = 0
    for number, (kind, moment) in enumerate(moments(prepared, arguments, count)):
        victim = ["program", "all"][number % 2]
        # The number of calls varies a little, so a late moment may never come.
        while not (trial := Trial(prepared, arguments)).trace(kind, moment, victim):
            assert moment > 1
            moment = moment * 19 // 20
        print(f"killed {victim} at {kind} {moment}")
        journals += (trial.folder / "wick.db-journal").exists()
        yield trial
    assert journals >= count // 4, "too few kills fell inside a transaction"


@pytest.fixture
def prepared(tmp_path):
    (tmp_path / "prepared/work").mkdir(parents=True)
    return tmp_path / "prepared"


def some_runs(numbers, size=3):
    return [run([measurement(f"s/{index}", [number + sample / 7 for sample in range(50)])
                 for index in range(size)], number) for number in numbers]


def test_run(prepared):
    repo = Repo(prepared / "work")
    first = repo.commit()
    # Half of this build gives half of the benchmarks.
    config = ("build: head -n 1 all >times; tail -n 1 all >>times\nhistory: {reference: none}\n"
              "measure: {samples: 3, processes: 1}\n" + SCRIPTED_CONFIG)
    expected = [
        (repo.commit_times({}, {"wick.yml": config, "all": f"{time}\ta\n7\tb\n"}),
         [[time] * 3, [7] * 3]) for time in (100, 200)]

    def results(runs):
        return [(each["commit"]["sha"], [entry["samples"] for entry in each["measurements"]])
                for each in runs.values()]

    counts = set()
    for trial in killed_trials(prepared, ["run", f"{first}..HEAD"], 22):
        stored = results(stored_runs(trial.database))
        assert stored == expected[:len(stored)]
        assert len(stored) >= ("[2/2]" in trial.said) + ("2 measured" in trial.said)
        assert results(trial.repeat()) == expected
        counts.add(len(stored))
    assert counts == {0, 1, 2}


def test_import(prepared):
    write_old_database(prepared / "wick.db", 2)
    before = stored_runs(prepared / "wick.db")
    after = {**before, **write_export(prepared / "work/one.json", some_runs([1, 2], 30)),
             **write_export(prepared / "work/two.json", some_runs([3, 4], 30))}
    counts = set()
    for trial in killed_trials(prepared, ["import", "one.json", "two.json"], 56):
        stored = stored_runs(trial.database)
        assert holds(stored, after) or (stored == before and "results" not in trial.said)
        stored_again = trial.repeat()
        assert holds(stored_again, after) and len(stored_again) == len(after)
        counts.add(len(stored))
    assert counts == {len(before), len(after)}


def test_sync(prepared):
    repo = Repo(prepared / "work")
    repo.git("init", "-q", "--bare", "--template=", "../remote.git")
    repo.git("remote", "add", "origin", "../remote.git")
    theirs = write_export(prepared / "theirs.json", some_runs([1, 2]))
    ours = write_export(prepared / "ours.json", some_runs([3, 4]))
    other = Repo(prepared.with_name("other"))
    other.wick("import", prepared / "theirs.json")
    other.wick("sync", "--remote", prepared / "remote.git")
    repo.wick("import", "../ours.json", "--db", "../wick.db")

    def count_shared(trial):
        return len(repo.git("--git-dir", trial.folder / "remote.git", "ls-tree", "-r",
                            "wick-data", "runs").splitlines())

    states = set()
    for trial in killed_trials(prepared, ["sync"], 22):
        stored = stored_runs(trial.database)
        state = len(stored), count_shared(trial)
        assert holds(stored, ours) and (state == (4, 4) or "Received" not in trial.said)
        for lock in trial.folder.glob("remote.git/**/*.lock"):
            lock.unlink()  # a real remote is not killed with its client
        for lock in trial.folder.glob("work/**/*.lock"):
            os.utime(lock, (0, 0))  # saves waiting for it to grow stale
        assert holds(trial.repeat(), {**ours, **theirs}) and count_shared(trial) == 4
        states.add(state)
    assert states == {(2, 2), (4, 2), (4, 4)}


@pytest.mark.parametrize("schema", [1, 2])
def test_migration(prepared, schema):
    write_old_database(prepared / "wick.db", schema)
    shutil.copy(prepared / "wick.db", prepared / "migrated.db")
    expected = stored_runs(prepared / "migrated.db")
    tables = query(prepared / "migrated.db", "SELECT sql FROM sqlite_master")
    assert holds(expected, FORMAT_1_RUNS)
    for trial in killed_trials(prepared, ["export"], 50):
        assert stored_runs(trial.database) == expected
        assert query(trial.database, "SELECT sql FROM sqlite_master") == tables
        assert query(trial.database, "SELECT count(*) FROM comparisons") == [(1,)]
