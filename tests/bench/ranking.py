#!/usr/bin/env python3
"""Whether the codec ranking repeats, and what it costs.

  ranking.py repeat FILTER...       five runs of each, two of them beside a neighbour
  ranking.py time OLD_WICK FILTER   `wick run` by another wick, in its own checkout, and by this one
"""

import argparse
import itertools
import json
import math
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
from calibration.neighbour import neighbour  # noqa: E402
from support import ROOT, WICK, environment  # noqa: E402

BESIDE_NEIGHBOUR = [False, True, False, True, False]
AGREEMENT = 0.05


def measure(wick, repository, pattern):
    """With a database of its own, so that no earlier run becomes its reference."""
    with tempfile.TemporaryDirectory() as folder:
        return subprocess.run(
            [wick, "-C", repository, "--db", f"{folder}/wick.db", "run", "--filter", pattern,
             "--format", "json"], env=environment(), capture_output=True, text=True, check=True)


def pairs_of(report):
    """Each pair's ratio, and its order by rank (0 in a tie). The baseline and codecs that change
    the data rank apart from the rest, so they have no order against those."""
    for ranking, score in itertools.product(report["rankings"], ("encode", "decode", "round_trip")):
        codecs = sorted((codec for codec in ranking["codecs"] if score in codec),
                        key=lambda codec: codec["label"])
        for one, other in itertools.combinations(codecs, 2):
            gap = one[score]["rank"] - other[score]["rank"]
            yield ((ranking["fixture"], score, one["label"], other["label"]),
                   one[score]["value"] / other[score]["value"], (gap > 0) - (gap < 0))


def repeat(arguments):
    ratios, orders = defaultdict(list), defaultdict(list)
    with tempfile.TemporaryDirectory() as folder:
        for is_beside, pattern in itertools.product(BESIDE_NEIGHBOUR, arguments.filters):
            with neighbour(folder, is_beside):
                report = json.loads(measure(WICK, arguments.repository, pattern).stdout)
            for pair, ratio, order in pairs_of(report):
                ratios[pair].append(ratio)
                orders[pair].append(order)

    print("| Fixture | Pairs | In opposite orders | Tied | Always within 5% of their median "
          "| Furthest | Highest within 5% of lowest | Widest |\n|---|" + "--:|" * 7)
    for fixture in dict.fromkeys(pair[0] for pair in ratios):
        pairs = [pair for pair in ratios if pair[0] == fixture]
        opposed = sum(min(orders[pair]) < 0 < max(orders[pair]) for pair in pairs)
        tied = statistics.mean(order == 0 for pair in pairs for order in orders[pair])
        strays = [math.expm1(max(abs(math.log(ratio / statistics.median(ratios[pair])))
                                 for ratio in ratios[pair])) for pair in pairs]
        widths = [max(ratios[pair]) / min(ratios[pair]) - 1 for pair in pairs]
        print(f"| `{fixture}` | {len(pairs)} | {opposed} | {tied:.0%} |", *(
            f"{sum(gap <= AGREEMENT for gap in gaps)} | {max(gaps):.1%} |"
            for gaps in (strays, widths)))
        for gap, pair in sorted(zip(widths, pairs), reverse=True)[:3]:
            print(f"{gap:.1%}", *pair, *(f"{ratio:.3g}" for ratio in ratios[pair]), file=sys.stderr)


def time_both(arguments):
    seconds, names = [], []
    for wick, repository in [(arguments.old, arguments.old.parent.parent),
                             (WICK, arguments.repository)]:
        measure(wick, repository, "codecs/raw/simple/encode")  # fills the build cache
        started = time.monotonic()
        report = json.loads(measure(wick, repository, arguments.filter).stdout)
        seconds.append(time.monotonic() - started)
        names.append({row["name"] for row in report["benchmarks"]})
        print(f"{wick}: {len(names[-1])} benchmarks in {seconds[-1]:.1f} s")
    assert names[0] <= names[1], f"not measured now: {names[0] - names[1]}"
    print(f"{seconds[1] / seconds[0]:.2f} of the time")


def main():
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--repository", type=Path, default=ROOT)
    commands = parser.add_subparsers(required=True)
    command = commands.add_parser("repeat")
    command.add_argument("filters", nargs="+")
    command.set_defaults(run=repeat)
    command = commands.add_parser("time")
    command.add_argument("old", type=lambda path: Path(path).resolve())
    command.add_argument("filter")
    command.set_defaults(run=time_both)
    arguments = parser.parse_args()
    arguments.run(arguments)


if __name__ == "__main__":
    main()
