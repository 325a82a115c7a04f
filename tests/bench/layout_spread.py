#!/usr/bin/python3
"""How far harmless edits move a program's time: as it was linked, and over its code layouts.

Each edit puts unused functions of another length around the measured ones. Every program is run
in shuffled turns. Its time in a turn is taken relative to that turn's median, so that the
machine's drift cancels. The spread is the slowest edit over the fastest. As a floor, the spread of
one program measured under several names is shown too.
"""

import argparse
import os
import random
import statistics
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
from support import Repo  # noqa: E402

EDITS = 8
WORKLOADS = ["scan", "calls", "branches"]

SOURCE = r"""
#include <stdio.h>
#include <time.h>
#define APART __attribute__((noinline))
static char text[4096];
FILLER(one)
APART int scan(void) { int n = 0; for (char *c = text; *c; c++) n += *c == ' '; return n; }
FILLER(two)
APART int mix(int x) { __asm__ volatile(""); return x * 5 + 1; }
FILLER(three)
APART int calls(void) { int x = 0; for (char *c = text; *c; c++) x = mix(x) ^ *c; return x; }
FILLER(four)
APART int branches(void) {
    int depth = 0, sum = 0;
    for (char *c = text; *c; c++) {
        if (*c == '[') depth++;
        else if (*c == ']') depth--;
        else if (*c >= '0' && *c <= '9') sum = sum * 10 + *c;
        else if (*c == ' ') sum ^= depth;
    }
    return sum;
}
static double now(void) {
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return t.tv_sec * 1e9 + t.tv_nsec;
}
int main(void) {
    int (*volatile workloads[])(void) = {scan, calls, branches};
    for (int i = 0; i < 4095; i++) text[i] = "[12 [abc] 345] x"[i % 16];
    for (int w = 0; w < 3; w++) {
        double least = 1e18;
        for (int i = 0; i < 60; i++) {
            double start = now();
            workloads[w]();
            double time = now() - start;
            least = time < least ? time : least;
        }
        printf("%f\n", least);
    }
}
"""


def build_edit(repo, edit):
    """Gives the program as it was linked."""
    filler = f'#define FILLER(name) void name(void) {{ __asm__(".skip {16 * edit + 4}"); }}\n'
    where = repo.path.parent / "where"
    repo.commit({"main.c": filler + SOURCE, "wick.yml": f"""
build: cc -O2 $WICK_CFLAGS main.c $WICK_LIBS -o main; pwd > {where}
measure: {{processes: 1, instructions: false}}
suites:
  s: {{command: ./main}}
"""})
    repo.wick("run")
    return f"{where.read_text().strip()}/main"


def measure(programs, turns):
    """{name: path} to {name: [relative time of each workload]}."""
    relative = defaultdict(list)
    for _ in range(turns):
        times = {name: [float(word) for word in subprocess.check_output([programs[name]]).split()]
                 for name in random.sample(list(programs), len(programs))}
        medians = [statistics.median(column) for column in zip(*times.values())]
        for name, row in times.items():
            relative[name].append([time / median for time, median in zip(row, medians)])
    return {name: [statistics.median(column) for column in zip(*rows)]
            for name, rows in relative.items()}


def spread(values):
    return f"{max(values) / min(values) - 1:.1%}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--turns", type=int, default=100)
    turns = parser.parse_args().turns
    edits, layouts = range(EDITS), range(8)
    with tempfile.TemporaryDirectory() as folder:
        os.environ["WICK_CACHE"] = f"{folder}/cache"
        repo = Repo(Path(folder) / "repo")
        programs = {}
        for edit in edits:
            linked = programs[edit, "linked"] = build_edit(repo, edit)
            programs[edit, "floor"] = programs[0, "linked"]
            programs.update({(edit, layout): f"{linked}.wick-{layout}" for layout in layouts})
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
        times = measure(programs, turns)

    print(f"| Spread over {EDITS} edits | As linked | Mean of the layouts | Floor |\n|-|-|-|-|")
    for index, workload in enumerate(WORKLOADS):
        time = {name: row[index] for name, row in times.items()}
        linked, floor = [[time[edit, kind] for edit in edits] for kind in ("linked", "floor")]
        means = [statistics.mean(time[edit, layout] for layout in layouts) for edit in edits]
        print(f"| {workload} | {spread(linked)} | {spread(means)} | {spread(floor)} |")


if __name__ == "__main__":
    main()
