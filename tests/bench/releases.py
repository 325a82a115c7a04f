#!/usr/bin/python3
"""A scripted history of 40 releases: which of its steps `wick run --tags` finds, and how fast.

The library has four functions, each with a benchmark. Every release edits one of them: most edits
change a constant and no cost, and some change the amount of work by a known factor. Each run starts
with an empty database. The first also has an empty build cache, and with --released its time is
compared with another wick's.
"""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
from support import WICK, Repo, environment, rows  # noqa: E402

RELEASES = 40
NAMES = ["parse", "print", "copy", "free"]
# Release: the function whose work changes, and the factor.
STEPS = {5: ("parse", 1.05), 11: ("print", 1 / 1.3), 17: ("copy", 1.06), 18: ("copy", 1 / 1.06),
         24: ("free", 2), 29: ("parse", 0.95), 33: ("print", 1.1), 39: ("free", 1.05)}

# A chain of dependent operations, whose time is in proportion to its length.
FUNCTION = """unsigned long lib_%s(unsigned long x) {
    for (int i = 0; i < %d; i++) x = (x ^ x >> 7) * %d;
    return x;
}
"""
BENCH = "#include <wick.h>\n" + "".join(
    f"unsigned long lib_{name}(unsigned long);\n"
    f"static void time_{name}(wick_timer *t) {{\n"
    f"    unsigned long x = 1;\n    while (wick_loop(t)) wick_keep(x = lib_{name}(x));\n}}\n"
    for name in NAMES) + "int main(int argc, char **argv) {\n" + "".join(
    f'    wick_add("{name}", time_{name});\n' for name in NAMES
) + "    return wick_main(argc, argv);\n}\n"
CONFIG = """build: cc -O2 $WICK_CFLAGS bench.c lib.c $WICK_LIBS -o bench
suites:
  s: {worker: ./bench}
"""


def make_history(path):
    """Gives the repository, and each benchmark's work at each release."""
    repo, work, truth = Repo(path), dict.fromkeys(NAMES, 2000), []
    constants = dict.fromkeys(NAMES, 1000003)
    for number in range(RELEASES):
        name, factor = STEPS.get(number, (NAMES[number % len(NAMES)], 1))
        work[name] = round(work[name] * factor)
        constants[name] += 2
        library = "".join(FUNCTION % (name, work[name], constants[name]) for name in NAMES)
        repo.commit({"wick.yml": CONFIG, "bench.c": BENCH, "lib.c": library})
        repo.git("tag", f"v1.{number}")
        truth.append(dict(work))
    return repo, truth


def backfill(program, repo, truth, cache):
    shutil.rmtree(repo.path / ".wick", ignore_errors=True)
    options = {"cwd": repo.path, "env": environment({"WICK_CACHE": cache}), "check": True,
               "capture_output": True}
    started = time.monotonic()
    subprocess.run([program, "run", "--tags", "v*"], **options)
    seconds = time.monotonic() - started
    history = subprocess.run([program, "history", "--format=json"], **options)
    trends = rows(json.loads(history.stdout))
    shas = repo.git("rev-list", "--reverse", "HEAD").split()
    expected = {(number, name, factor > 1) for number, (name, factor) in STEPS.items()}
    found, worst = set(), 0
    for name in NAMES:
        trend = trends[f"s/{name}"]
        found |= {(shas.index(change["commit"]), name, change["change"] > 0)
                  for change in trend["changes"] + trend["drifts"]}
        costs = [point["value"] / work[name] for point, work in zip(trend["points"], truth)]
        worst = max(worst, max(costs) / min(costs) - 1)
    print(f"{program}: {seconds:.1f} s, {len(found & expected)} of {len(expected)} steps, "
          f"{len(found - expected)} false, values within {worst:.1%} of the work; "
          f"missed {sorted(expected - found)}, false {sorted(found - expected)}", flush=True)
    return seconds, found == expected


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=10)
    parser.add_argument("--released", help="the path of an earlier wick, which is run once")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        repo, truth = make_history(Path(folder, "repo"))
        runs = [backfill(WICK, repo, truth, Path(folder, "cache")) for _ in range(arguments.runs)]
        print(f"{sum(is_right for _, is_right in runs)} of {len(runs)} runs found every step and "
              "no other change")
        if arguments.released:
            seconds, _ = backfill(arguments.released, repo, truth, Path(folder, "other cache"))
            print(f"time, over the earlier wick's: {runs[0][0] / seconds:.2f}")


if __name__ == "__main__":
    main()
