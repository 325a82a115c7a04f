#!/usr/bin/python3
"""A trend measured on a machine whose speed keeps changing: ratios beside raw times.

A real C benchmark is measured at a row of commits, of which the later half do 5% more work. Every
other commit is measured beside a neighbour that keeps every core and the memory busy. The raw
medians of the same runs are what a tool without a reference would draw.
"""

import argparse
import contextlib
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
from series import find_shifts, steps_of  # noqa: E402
from support import Repo, rows  # noqa: E402

STEP = 1.05
CONFIG = """build: cc -O2 $WICK_CFLAGS bench.c $WICK_LIBS -o bench
measure: {instructions: false}
suites:
  s: {worker: ./bench}
"""
BENCHMARK = """/* commit %d */
#include <wick.h>
static unsigned table[1 << 18];
static volatile int rounds = %d;
static void walk(wick_timer *t) {
    while (wick_loop(t)) {
        unsigned x = 1, sum = 0;
        for (int i = rounds; i > 0; i--) {
            x = x * 1664525 + 1013904223;
            sum += table[x >> 14]++;
        }
        wick_keep(sum);
    }
}
int main(int argc, char **argv) { wick_add("walk", walk); return wick_main(argc, argv); }
"""
# It takes the priority that wick asks for, where it may, so that it really competes.
NEIGHBOUR = """import contextlib, os, sys
os.sched_setaffinity(0, {int(sys.argv[1])})
with contextlib.suppress(PermissionError):
    os.setpriority(os.PRIO_PROCESS, 0, -10)
block = bytearray(64 << 20)
while True:
    bytes(block)
"""


@contextlib.contextmanager
def neighbour():
    processes = [subprocess.Popen([sys.executable, "-c", NEIGHBOUR, str(cpu)])
                 for cpu in os.sched_getaffinity(0)]
    try:
        yield
    finally:
        for process in processes:
            process.kill()
            process.wait()


def describe(title, values, truth, steps):
    """Errors are taken from the series' own usual level, as raw times have no other."""
    levels = [value / true for value, true in zip(values, truth)]
    errors = [abs(level / statistics.median(levels) - 1) for level in levels]
    print(f"| {title} | {statistics.median(errors):.1%} | {max(errors):.1%} "
          f"| {sum(error <= 0.02 for error in errors)} of {len(errors)} | {steps or 'none'} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--commits", type=int, default=20)
    count = parser.parse_args().commits
    truth = [STEP if index >= count // 2 else 1 for index in range(count)]
    with tempfile.TemporaryDirectory() as folder:
        os.environ["WICK_CACHE"] = f"{folder}/cache"
        repo = Repo(f"{folder}/repository")
        shas = []
        for index, work in enumerate(truth):
            shas.append(repo.commit({"wick.yml": CONFIG,
                                     "bench.c": BENCHMARK % (index, round(100_000 * work))}))
            with neighbour() if index % 2 else contextlib.nullcontext():
                repo.wick("run")
        series = rows(repo.json("history"))["s/walk"]

    raw = [point["raw"] for point in series["points"]]
    print(f"The true step is +5% at commit {count // 2}.\n")
    print("| trend | median error | worst error | within 2% | steps found at |")
    print("|---|--:|--:|--:|---|")
    describe("ratios", [point["value"] for point in series["points"]], truth,
             ", ".join(f"{shas.index(change['commit'])} ({change['change']:+.1%})"
                       for change in series["changes"]))
    describe("raw times", raw, truth, steps_of(find_shifts([raw])[0]))


if __name__ == "__main__":
    main()
