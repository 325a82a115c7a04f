"""Histories for the tests: measured through the scripted worker, or imported."""

import hashlib
import json

from support import ROOT, SCRIPTED_CONFIG, rows, wick

QUICK_CONFIG = SCRIPTED_CONFIG + "measure: {samples: 4, processes: 2, instructions: false}\n"
BUILT_CONFIG = QUICK_CONFIG + "build: test ! -e broken\n"
# $SLOWNESS stands for the machine: it multiplies every time.
WORKER = (ROOT / "tests/e2e/scripted_worker.sh").read_text().replace(
    "sample $value", "sample $((value * ${SLOWNESS:-1}))")
assert "SLOWNESS" in WORKER


def commit_series(repo, values, config=BUILT_CONFIG):
    """A commit for each value: s/a's time, a dict of times, or None for one that cannot build."""
    shas = []
    for value in values:
        files = {"wick.yml": config, "worker.sh": WORKER}
        if value is None or (repo.path / "broken").exists():
            files["broken"] = "" if value is None else None
        times = value if isinstance(value, dict) else {"a": value or 1}
        shas.append(repo.commit_times(times, files, f"make it {value}"))
    return shas


def made_up_sha(number):
    return hashlib.sha1(str(number).encode()).hexdigest()


def recorded_run(sha, value, name="s/a", parent=None, date=0, cpu=None, source="run", tags=()):
    return {
        "id": hashlib.md5(repr((sha, value, name, cpu, source)).encode()).hexdigest(),
        "commit": {"sha": sha, "parents": [parent] if parent else [], "date": date,
                   "tags": list(tags)},
        "schema": 1, "measured_at": 1, "source": source, "testbed": {"cpu": cpu},
        "measurements": [{"name": name, "metric": "time", "unit": "ns", "samples": [value]}],
    }


def import_runs(folder, runs, path):
    path.write_text(json.dumps({"schema": 1, "runs": runs}))
    wick("import", path, cwd=folder)


def import_values(folder, shas, values, path, name="s/a"):
    path.write_text("commit,benchmark,value,unit\n" + "".join(
        f"{sha},{name},{value},ns\n" for sha, value in zip(shas, values)))
    wick("import", path, cwd=folder)


def trend(folder, *arguments, name="s/a"):
    return rows(json.loads(wick("history", "--format=json", *arguments, cwd=folder).stdout))[name]


def commits_of(entries):
    return [entry["commit"] for entry in entries]
