#!/usr/bin/python3
"""How often wick's verdict is wrong, and how long it takes, beside two common rules.

Real comparisons of real commits, idle and beside a neighbour. wick's defaults were chosen on the
`tuning` workloads; figures are reported on the others. The full run takes 2 to 6 hours.
"""

import argparse
import json
import os
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
from calibration.cases import CASES  # noqa: E402
from calibration.project import Project  # noqa: E402
from calibration.table import table  # noqa: E402


def parse_arguments():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="a few trials of each case")
    parser.add_argument("--workloads", choices=["reported", "tuning"], default="reported")
    parser.add_argument("--cases", nargs="+", choices=CASES, default=list(CASES))
    parser.add_argument("--keep", type=Path, metavar="DIR",
                        help="keep the records there, and go on from those it holds")
    parser.add_argument("--minutes", type=float, default=float("inf"),
                        help="start no new trial after this long")
    return parser.parse_args()


def planned_trials(arguments):
    """Cases take turns, so that each meets the machine in all its moods."""
    counts = {name: CASES[name]["quick" if arguments.quick else "full"] for name in arguments.cases}
    return [(name, index) for _, name, index in sorted(
        ((index + 0.5) / count, name, index)
        for name, count in counts.items() for index in range(count))]


def calibrate(arguments, folder):
    os.environ["WICK_CACHE"] = str(folder / "cache")
    project = Project(folder, arguments.workloads)
    log = folder / "records.jsonl"
    records = [json.loads(line) for line in log.read_text().splitlines()] if log.exists() else []
    done = {(record["case"], record["index"]) for record in records}
    trials = [trial for trial in planned_trials(arguments) if trial not in done]
    deadline = time.monotonic() + arguments.minutes * 60
    while trials and time.monotonic() < deadline:
        name, index = trials.pop(0)
        fresh = [{**record, "case": name, "index": index}
                 for record in CASES[name]["run"](project, index)]
        with log.open("a") as file:
            file.writelines(json.dumps(record) + "\n" for record in fresh)
        records += fresh
        print(f"{name} {index + 1}: {len(trials)} trials left", file=sys.stderr)
    print(table(records, len(project.names)))
    if trials:
        print(f"\n{len(trials)} trials were not run.")


def main():
    arguments = parse_arguments()
    with tempfile.TemporaryDirectory() as scratch:
        calibrate(arguments, (arguments.keep or Path(scratch)).resolve())


if __name__ == "__main__":
    main()
