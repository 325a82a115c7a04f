#!/usr/bin/python3
"""What a `command:` suite adds to each run of a command, beside `hyperfine -N`.

Both time `true` on the same CPU, taking turns. "Reported" is the median time that each gives for
it. "Elapsed" is what one more run costs in all: the difference between a long and a short sitting.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
from support import Repo, rows  # noqa: E402

SHORT, LONG = 5, 55  # processes of wick's


def sit_wick(repo, processes):
    """Gives the runs made, the reported ns, and the elapsed ns."""
    repo.commit({"wick.yml": f"measure: {{processes: {processes}, samples: 5000, "
                             "instructions: false}\n"
                             "suites:\n  s: {command: /bin/true}\n"})
    start = time.monotonic_ns()
    row = rows(repo.json("run"))["s/command"]
    return row["samples"], row["value"], time.monotonic_ns() - start


def sit_hyperfine(folder, runs):
    start = time.monotonic_ns()
    subprocess.run(["hyperfine", "-N", "--style=none", "--warmup=1", f"--runs={runs}",
                    "--export-json", folder / "out.json", "/bin/true"],
                   check=True, capture_output=True)
    elapsed = time.monotonic_ns() - start
    (result,) = json.loads((folder / "out.json").read_text())["results"]
    return runs, result["median"] * 1e9, elapsed


def per_run(short, long):
    return {"reported": long[1], "elapsed": (long[2] - short[2]) / (long[0] - short[0])}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--turns", type=int, default=15)
    turns = parser.parse_args().turns
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})

    ours, theirs = [], []
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        os.environ["WICK_CACHE"] = str(folder / "cache")
        repo = Repo(folder / "repo")
        for _ in range(turns):
            short, long = sit_wick(repo, SHORT), sit_wick(repo, LONG)
            ours.append(per_run(short, long))
            theirs.append(per_run(sit_hyperfine(folder, short[0]), sit_hyperfine(folder, long[0])))

    print(f"| Per run | wick | hyperfine -N | Ratio, median (range) of {turns} turns |\n|-|-|-|-|")
    for figure in ("reported", "elapsed"):
        ratios = [one[figure] / other[figure] for one, other in zip(ours, theirs)]
        wick, peer = [statistics.median(turn[figure] for turn in side) for side in (ours, theirs)]
        print(f"| {figure} | {wick / 1e3:.0f} µs | {peer / 1e3:.0f} µs | "
              f"{statistics.median(ratios):.2f} ({min(ratios):.2f} to {max(ratios):.2f}) |")


if __name__ == "__main__":
    main()
