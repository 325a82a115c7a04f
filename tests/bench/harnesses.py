#!/usr/bin/python3
"""Verdicts on other tools' benchmarks, with the `harness:` lines that their users would write.

Every trial compares one base with a different harmless edit. "harmless" should pass, and "10%"
should be blocked for the benchmark that it slows, both within a budget of two minutes. In
"150 cases" one of that many Google Benchmark cases is ten times slower, and the budget is a minute.
That one is no rate, and gets at most three trials. Seconds are those of the whole command, with
its builds.

Each tool is left out unless it is installed: libbenchmark-dev; go; cargo and librust-criterion-dev;
python3-pytest-benchmark; node, and `npm ci` in this repository.

Each result is appended to --results as it comes, and trials that are there are not run again.
"""

import argparse
import json
import statistics
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
from calibration.neighbour import neighbour  # noqa: E402
from harness_projects import LARGE, TOOLS  # noqa: E402
from support import Repo, rows  # noqa: E402

# How often the first benchmark repeats its work, where the base does ten times; and the budget.
CASES = {"harmless": (10, "2m"), "10%": (11, "2m"), "150 cases": (100, "1m")}


def run_trial(repo, tool, case, number):
    repeats, budget = CASES[case]
    base = repo.commit(tool.files(0, 10))
    head = repo.commit(tool.files(1 + number, repeats))
    start = time.monotonic()
    result = repo.wick("compare", base, head, "--budget", budget, "--format", "json", status=None,
                       timeout=900)
    seconds = time.monotonic() - start
    if result.returncode == 2:
        sys.exit(result.stdout + result.stderr)
    report = json.loads(result.stdout)
    found = rows(report)
    if case == "harmless":
        is_right = result.returncode == 0 and report["verdict"] == "pass"
    else:
        is_right = result.returncode == 1 and any(
            tool.slowed in name and row["verdict"] == "regressed" for name, row in found.items())
    return {"is_right": is_right, "status": result.returncode, "seconds": round(seconds, 1),
            "causes": [cause["function"] for row in found.values()
                       for cause in row.get("causes") or []],
            "benchmarks": {name: [row["verdict"], row.get("change"), row.get("rounds")]
                           for name, row in found.items()}}


def summarise(results):
    print("| Tool | Edit | Neighbour | Right | Exit 1 or 3 | With a cause | Median s | Longest s |")
    print("|---|---|---|--:|--:|--:|--:|--:|")
    groups = {}
    for result in results:
        groups.setdefault((result["tool"], result["case"], result["neighbour"]), []).append(result)
    for (tool, case, is_busy), group in groups.items():
        seconds = [result["seconds"] for result in group]
        print(f"| {tool} | {case} | {'yes' if is_busy else 'no'} "
              f"| {sum(result['is_right'] for result in group)} of {len(group)} "
              f"| {sum(result['status'] != 0 for result in group)} "
              f"| {sum(bool(result['causes']) for result in group)} "
              f"| {statistics.median(seconds):.0f} | {max(seconds):.0f} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tools", nargs="+", choices=TOOLS, default=list(TOOLS))
    parser.add_argument("--cases", nargs="+", choices=CASES, default=list(CASES))
    parser.add_argument("--trials", type=int, default=10)
    parser.add_argument("--neighbour", action="store_true", help="run a bursty one on every core")
    parser.add_argument("--results", type=Path, default=Path("harnesses.jsonl"))
    options = parser.parse_args()
    options.results.touch()
    results = [json.loads(line) for line in options.results.read_text().splitlines()]

    with tempfile.TemporaryDirectory() as folder, neighbour(folder, options.neighbour):
        for name, case in ((name, case) for name in options.tools for case in options.cases):
            if case == "150 cases" and name != "google-benchmark":
                continue
            tool = LARGE if case == "150 cases" else TOOLS[name]
            if not tool.is_installed():
                print(f"{name} is not installed", file=sys.stderr)
                continue
            tool.prepare()
            repo = Repo(Path(folder) / name)
            for number in range(min(options.trials, 3) if tool is LARGE else options.trials):
                key = {"tool": name, "case": case, "trial": number, "neighbour": options.neighbour}
                if any(key.items() <= result.items() for result in results):
                    continue
                results.append({**key, **run_trial(repo, tool, case, number)})
                with options.results.open("a") as file:
                    print(json.dumps(results[-1]), file=file)
    summarise(results)


if __name__ == "__main__":
    main()
