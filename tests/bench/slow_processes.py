#!/usr/bin/python3
"""How often a head blocks that is five times slower in a random share of its processes.

The same C function is measured as a worker, through Google Benchmark, and as a command.
"""

import argparse
import os
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
from support import Repo  # noqa: E402

WORK = """#include <sys/random.h>
static unsigned long work(long steps) {
    static int factor;
    unsigned char dice = 255;
    if (!factor)
        factor = getrandom(&dice, 1, 0) == 1 && dice < SLOW_SIDES ? 5 : 1;
    unsigned long x = 1;
    for (long i = 0; i < steps * factor; i++) {
        x = x * 6364136223846793005u + 1;
        __asm__ volatile("" : "+r"(x));
    }
    return x;
}
"""
SUITES = {
    "worker": ("cc -O2 $WICK_CFLAGS -x c main -x none $WICK_LIBS -o bench", "./bench", """
        #include <wick.h>
        static void a(wick_timer *t) { while (wick_loop(t)) wick_keep(work(10000)); }
        int main(int argc, char **argv) { wick_add("a", a); return wick_main(argc, argv); }"""),
    "harness": ("c++ -O2 -x c++ main -lbenchmark -o bench",
                "./bench --benchmark_format=json --benchmark_min_time=0.005", """
        #include <benchmark/benchmark.h>
        static void a(benchmark::State &state) { for (auto _ : state) work(10000); }
        BENCHMARK(a);
        BENCHMARK_MAIN();"""),
    "command": ("cc -O2 -x c main -o bench", "./bench",
                "int main(void) { return !work(15000000); }"),
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=10)
    parser.add_argument("--one-in", type=int, default=4)
    options = parser.parse_args()
    trials = options.trials
    with tempfile.TemporaryDirectory() as folder:
        os.environ["WICK_CACHE"] = str(Path(folder, "cache"))
        for kind, (build, line, source) in SUITES.items():
            repo = Repo(Path(folder, kind))
            config = (f"build: {build}\nsuites:\n  s: {{{kind}: {line}}}\n"
                      "measure: {instructions: false}\n")
            for sides in 0, round(256 / options.one_in):
                repo.commit({"wick.yml": config,
                             "main": f"#define SLOW_SIDES {sides}\n{WORK}{source}"})
            statuses = [repo.wick("compare", "HEAD~1", "HEAD", status=None).returncode
                        for _ in range(trials)]
            assert 2 not in statuses
            print(f"| {kind} | {statuses.count(1)} of {trials} blocked "
                  f"| {statuses.count(3)} need a look |", flush=True)


if __name__ == "__main__":
    main()
