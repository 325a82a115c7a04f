#!/usr/bin/python3
"""The cost of `wick history` on a long history in a real repository, and on a tenth of it.

The yardstick for this machine is `git log` over the same commits. The store has known steps, so
the change points are checked too.
"""

import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
from long_history import long_history, parse_options  # noqa: E402
from support import WICK, environment  # noqa: E402


def cost(folder, command, repeats):
    """The median seconds, and the peak resident megabytes. The output is left in a file."""
    times = []
    for _ in range(repeats):
        with open(folder / "output", "w") as output:
            start = time.monotonic()
            process = subprocess.Popen(command, cwd=folder, stdout=output, env=environment())
            _, status, usage = os.wait4(process.pid, 0)
            times.append(time.monotonic() - start)
        assert status == 0, command
    return statistics.median(times), usage.ru_maxrss / 1000


def check_changes(text, shas, benchmarks):
    """See tests/drivers/fill_store.c for where the steps are."""
    truth = {(f"suite{number % 5}/benchmark{number:03}", shas[index][:10])
             for number in range(benchmarks)
             for index in range(-37 * number % 500, len(shas), 500) if index > 0}
    lines = [line.split() for line in text.splitlines() if " worse " in line or " better " in line]
    found = {(words[0], words[8]) for words in lines}
    return f"{len(found & truth):,} of {len(truth):,} steps found, {len(found - truth)} false"


def measure(commits, benchmarks, keep):
    with long_history(commits, benchmarks, keep) as folder:
        shas = (folder / "shas").read_text().split()
        log, _ = cost(folder, ["git", "log", "main"], 9)
        one, _ = cost(folder, [WICK, "history", "--filter=suite0/benchmark000", "--format=json"], 9)
        every, memory = cost(folder, [WICK, "history"], 3)
        print(f"{commits:,} commits:",
              check_changes((folder / "output").read_text(), shas, benchmarks))
        as_json, json_memory = cost(folder, [WICK, "history", "--format=json"], 1)
        return {"one benchmark as JSON, ms": one * 1000, "over `git log`": one / log,
                "all change points, s": every, "their peak memory, MB": memory,
                "every point as JSON, s": as_json, "its peak memory, MB": json_memory,
                "database, MB": (folder / ".wick/wick.db").stat().st_size / 1e6}


def main():
    options = parse_options(__doc__)
    small = measure(options.commits // 10, options.benchmarks, options.keep)
    large = measure(options.commits, options.benchmarks, options.keep)
    print(f"\n| | {options.commits // 10:,} commits | {options.commits:,} | growth |")
    print("|---|--:|--:|--:|")
    for title, value in large.items():
        print(f"| {title} | {small[title]:.2f} | {value:.2f} | {value / small[title]:.1f} |")


if __name__ == "__main__":
    main()
