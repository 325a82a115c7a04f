#!/usr/bin/python3
"""Verdicts on threaded and allocation-heavy benchmarks: idle, beside a bursty neighbour, and with
all CPUs but one held.

threads.c has five benchmarks on two threads and two that only allocate. A harmless edit adds
instructions that do nothing to the code of all seven, and should pass. The lock edit puts the two
threads behind one mutex, and no threaded benchmark should pass. Seconds include the builds.
With `--suites others`, the benchmarks are a command and one of Google Benchmark's instead.

A trial takes minutes, so the rate of false blocks comes from replays of the harmless ones.

Each result is appended to --results as it comes, and trials that are there are not run again.
"""

import argparse
import contextlib
import itertools
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
from calibration.neighbour import neighbour  # noqa: E402
from replay import CYCLE, Pool, replay  # noqa: E402
from support import Repo, rows  # noqa: E402

PROJECTS = {
    "libwick": ("threads.c", """build: cc -O2 $WICK_CFLAGS threads.c $WICK_LIBS -pthread -o bench
suites:
  s: {worker: ./bench}
"""),
    "others": ("threads_others.cc", """\
build: c++ -O2 $WICK_CFLAGS *.cc -lbenchmark -pthread -o bench
suites:
  s: {harness: ./bench --benchmark_format=json}
  threads: {command: ./bench once}
""")}
MACHINES = ["idle", "neighbour", "held"]
EDITS = ["harmless", "lock"]
DEFAULT_BUDGET_SECONDS, MOST_ROUNDS, REPLAYS = 600, 2000, 1000


def files(suites, nops, is_locked):
    name, config = PROJECTS[suites]
    source = Path(__file__).with_name(name).read_text().replace(".rept 0", f".rept {nops}")
    return {"wick.yml": config, name: source.replace("IS_LOCKED 0", f"IS_LOCKED {int(is_locked)}")}


@contextlib.contextmanager
def held_cpus(wanted):
    spinners = []
    try:
        for cpu in sorted(os.sched_getaffinity(0))[1:] if wanted else []:
            spinners.append(subprocess.Popen(["sh", "-c", "while :; do :; done"]))
            os.sched_setaffinity(spinners[-1].pid, {cpu})
        yield
    finally:
        for spinner in spinners:
            spinner.kill()
            spinner.wait()


def run_trial(repo, folder, key):
    base = repo.commit(files(key["suites"], 0, False))
    head = repo.commit(files(key["suites"], 1 + key["trial"] * 7 % 60, key["edit"] == "lock"))
    with neighbour(folder, key["machine"] == "neighbour"), held_cpus(key["machine"] == "held"):
        start = time.monotonic()
        result = repo.wick("compare", base, head, "--budget", key["budget"], "--filter",
                           key["filter"], "--format", "json", status=None, timeout=None)
        seconds = time.monotonic() - start
    if result.returncode == 2:
        sys.exit(result.stdout + result.stderr)
    runs = {run["commit"]["sha"]: run["measurements"] for run in repo.json("export")["runs"]}
    rounds = [{found["name"]: found["rounds"] for found in runs[sha]
               if "rounds" in found and found["metric"] == "time"}
              for sha in (base, head)]
    fields = ["verdict", "doubt", "change", "interval", "rounds"]
    return {"status": result.returncode, "seconds": round(seconds, 1), "rounds": rounds,
            "benchmarks": {name: {field: row.get(field) for field in fields}
                           for name, row in rows(json.loads(result.stdout)).items()}}


def share(found, condition):
    return f"{sum(map(condition, found))} of {len(found)}" if found else ""


def summarise(results):
    print("| Machine | Budget | Harmless: exit 1 or 3 | Threaded: settled | Allocating: settled "
          "| Median s | Locks: blocked | Need a look | Passed | Median s |")
    print("|---|--:|--:|--:|--:|--:|--:|--:|--:|--:|")

    def setting(result):
        return MACHINES.index(result["machine"]), result["budget"]

    def rows_of(trials, kind):
        return [row for trial in trials for name, row in trial["benchmarks"].items()
                if f"{kind}/" in name]

    def seconds(trials):
        return f"{statistics.median(trial['seconds'] for trial in trials):.0f}" if trials else ""

    def is_cleared(row):
        return row["verdict"] in ("unchanged", "improved") and not row["doubt"]

    for (machine, budget), group in itertools.groupby(sorted(results, key=setting), setting):
        trials = list(group)
        harmless, locked = ([trial for trial in trials if trial["edit"] == edit] for edit in EDITS)
        locks = rows_of(locked, "threads")
        cells = [MACHINES[machine], budget, share(harmless, lambda trial: trial["status"] != 0),
                 share(rows_of(harmless, "threads"), is_cleared),
                 share(rows_of(harmless, "heap"), is_cleared), seconds(harmless),
                 share(locks, lambda row: row["verdict"] == "regressed"),
                 share(locks, lambda row: row["verdict"] != "regressed" and bool(row["doubt"])),
                 share(locks, lambda row: row["verdict"] != "regressed" and not row["doubt"]),
                 seconds(locked)]
        print(f"| {' | '.join(cells)} |")


def pool_of(trials, name):
    """The edit costs nothing, so each cycle also counts with its sides exchanged. Otherwise every
    replay would take the recording's own error for a change."""
    base, head = [], []
    for old, new in (trial["rounds"] for trial in trials):
        whole = min(len(old[name]), len(new[name])) // CYCLE * CYCLE
        base += old[name][:whole]
        head += new[name][:whole]
    return Pool(numpy.array(base + head), numpy.array(head + base))


def summarise_replays(results):
    """The last of each machine has the rounds that the default budget has room for, at the pace of
    the least measured benchmark that stayed open."""
    print("\n| Machine | Recorded rounds | Rounds in a replay | Exit 1 or 3 |\n|---|--:|--:|--:|")
    for machine in "idle", "neighbour":
        trials = [result for result in results
                  if (result["machine"], result["edit"]) == (machine, "harmless")]
        if not trials:
            continue
        pools = [pool_of(trials, name) for name in trials[0]["benchmarks"]]
        most = int(min([MOST_ROUNDS] + [
            DEFAULT_BUDGET_SECONDS * row["rounds"] / trial["seconds"] for trial in trials
            for row in trial["benchmarks"].values() if row["verdict"] == "inconclusive"]))
        recorded = sum(len(pool.base) for pool in pools) // 2
        for rounds in 8, 16, 32, 64, 128, most:
            failed = share(replay(pools, REPLAYS, rounds),
                           lambda found: any(row.fails for row in found))
            print(f"| {machine} | {recorded} | {rounds} | {failed} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--suites", choices=PROJECTS, default="libwick")
    parser.add_argument("--machines", nargs="+", choices=MACHINES, default=MACHINES)
    parser.add_argument("--edits", nargs="+", choices=EDITS, default=EDITS)
    parser.add_argument("--trials", type=int, default=10)
    parser.add_argument("--budget", default="2m")
    parser.add_argument("--filter", default="*", help="of benchmarks, such as 's/threads/*short'")
    parser.add_argument("--minutes", type=float, default=float("inf"),
                        help="start no new trial after this long")
    parser.add_argument("--results", type=Path, default=Path("threads.jsonl"))
    options = parser.parse_args()
    options.results.touch()
    results = [json.loads(line) for line in options.results.read_text().splitlines()]
    deadline = time.monotonic() + options.minutes * 60

    with tempfile.TemporaryDirectory() as folder:
        repo = Repo(Path(folder) / "repository")
        for number, machine, edit in itertools.product(range(options.trials), options.machines,
                                                       options.edits):
            key = {"machine": machine, "edit": edit, "trial": number, "budget": options.budget,
                   "filter": options.filter, "suites": options.suites}
            if time.monotonic() > deadline or any(key.items() <= old.items() for old in results):
                continue
            results.append({**key, **run_trial(repo, folder, key)})
            with options.results.open("a") as file:
                print(json.dumps(results[-1]), file=file)
    results = [result for result in results
               if (result["filter"], result["suites"]) == (options.filter, options.suites)]
    summarise(results)
    summarise_replays(results)


if __name__ == "__main__":
    main()
