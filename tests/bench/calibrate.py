#!/usr/bin/python3
"""How often wick's verdict is wrong, and how long it takes, beside two common rules.

Real comparisons of real commits, idle and beside a neighbour. wick's defaults were chosen on the
`tuning` workloads; figures are reported on the others. The full run takes 1 to 3 hours.
"""

import argparse
import itertools
import json
import os
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
from calibration.cases import CASES  # noqa: E402
from calibration.lanes import run_in_lanes  # noqa: E402
from calibration.neighbour import neighbour  # noqa: E402
from calibration.project import Project  # noqa: E402
from calibration.table import table  # noqa: E402

SPELLS = 4


def parse_arguments():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="a few trials of each case")
    parser.add_argument("--workloads", choices=["reported", "tuning"], default="reported")
    parser.add_argument("--cases", nargs="+", choices=CASES, default=list(CASES))
    parser.add_argument("--trials", type=int, metavar="N", help="this many of each case")
    parser.add_argument("--without", nargs="+", default=[], metavar="NAME",
                        help="leave these workloads out")
    parser.add_argument("--keep", type=Path, metavar="DIR",
                        help="keep the records there, and go on from those it holds")
    parser.add_argument("--minutes", type=float, default=float("inf"),
                        help="start no new trial after this long")
    return parser.parse_args()


def planned_trials(arguments):
    """Each case is spread over the spells, so that it meets the machine in several moods."""
    counts = {name: arguments.trials or (case.quick if arguments.quick else case.full)
              for name, case in CASES.items() if name in arguments.cases}
    spells = 1 if arguments.quick or arguments.trials else SPELLS
    return [(name, index) for spell in range(spells) for name, count in counts.items()
            for index in range(count) if index * spells // count == spell]


def conditions(trial):
    case = CASES[trial[0]]
    return {"busy": case.busy, "alone": case.alone}


def calibrate(arguments, folder):
    os.environ["WICK_CACHE"] = str(folder / "cache")
    project = Project(folder, arguments.workloads, arguments.without)
    log = folder / "records.jsonl"
    records = [json.loads(line) for line in log.read_text().splitlines()] if log.exists() else []
    done = {(record["case"], record["index"]) for record in records}
    trials = [trial for trial in planned_trials(arguments) if trial not in done]
    left = len(trials)
    deadline = time.monotonic() + arguments.minutes * 60
    for setting, group in itertools.groupby(trials, conditions):
        if time.monotonic() >= deadline:
            break
        jobs = {(name, index): CASES[name].prepare(project, index) for name, index in group}
        with neighbour(folder, setting["busy"]):
            for (name, index), found in run_in_lanes(jobs, setting["alone"], deadline):
                fresh = [{**record, **setting, "case": name, "index": index} for record in found]
                with log.open("a") as file:
                    file.writelines(json.dumps(record) + "\n" for record in fresh)
                records += fresh
                left -= 1
                print(f"{name} {index + 1}: {left} trials left", file=sys.stderr)
    print(table(records, len(project.names)))
    if left:
        print(f"\n{left} trials were not run.")


def main():
    arguments = parse_arguments()
    with tempfile.TemporaryDirectory() as scratch:
        calibrate(arguments, (arguments.keep or Path(scratch)).resolve())


if __name__ == "__main__":
    main()
