#!/usr/bin/python3
"""The cost of one turn of wick_loop, beside Google Benchmark's two loops.

All three are in one program, aligned alike, and take turns on one CPU.
"""

import json
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
from calibration.peers import HARNESS, as_measured, time_once  # noqa: E402


def google_time(program, name):
    result = subprocess.run(
        [program, f"--benchmark_filter=^{name}$", "--benchmark_min_time=0.02",
         "--benchmark_format=json"], capture_output=True, check=True, preexec_fn=as_measured)
    return json.loads(result.stdout)["benchmarks"][0]["real_time"]


def main():
    print("| Compiler | Loop body | `wick_loop` | `for (auto _ : state)` | `KeepRunning()` |")
    print("|---|---|---|---|---|")
    for compiler in ["gcc", "clang"]:
        with tempfile.TemporaryDirectory() as folder:
            program = Path(folder) / "loops"
            subprocess.run(
                [compiler, "-O2", "-falign-loops=64", "-falign-functions=64", f"-I{HARNESS}",
                 Path(__file__).with_suffix(".cc"), *HARNESS.glob("wick_*.c"), "-lbenchmark",
                 "-lstdc++", "-lm", "-pthread", "-o", program], check=True)
            for name in ["empty", "call"]:
                turns = [(time_once(program, name), google_time(program, name),
                          google_time(program, f"{name}_keep_running")) for _ in range(15)]
                ours, *theirs = (statistics.median(times) for times in zip(*turns))
                cells = " | ".join(f"{ns:.2f} ns (ratio {ours / ns:.2f})" for ns in theirs)
                print(f"| {compiler} | {name} | {ours:.2f} ns | {cells} |")


if __name__ == "__main__":
    main()
