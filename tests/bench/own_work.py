#!/usr/bin/python3
"""What wick itself costs in a comparison, and how that grows with the job.

Its own work is the CPU time of its process: starting, checking out, starting workers, statistics,
storing and rendering, without the builds and benchmarks that it waits for.
"""

import argparse
import fcntl
import itertools
import json
import os
import re
import select
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
from long_history import add_commits  # noqa: E402
from support import ROOT, WICK, Repo, environment  # noqa: E402

FOUR_CODECS = """build: sh codecs/matrix/build.sh --only cjson,protobuf-c,msgpack-c,libxml2
suites:
  codecs: {worker: ./matrix}
"""
# Each of these files gets an instruction that does nothing, after every such line.
EDITS = {
    "every codec": ("codecs/matrix/matrix_call.h", r"wick_pool_clear\(.*;"),
    "one codec": ("codecs/cjson.c", r"static bool (en|de)code\w*\(.*\{"),
}
# Under the second, noise has no say: each benchmark gets the fewest rounds that any verdict needs.
GATES = {"default": "", "floor": "gate: {threshold: 50%}\n"}
USUAL = {"benchmarks": 300, "files": 2000, "commits": 1000}


def compare(repo, wick=WICK, pattern="*"):
    """Compares the last two commits, with an empty cache. Gives the report, and the CPU seconds and
    peak megabytes of wick without its children."""
    reading, writing = os.pipe()
    fcntl.fcntl(writing, fcntl.F_SETPIPE_SZ, 4096)
    with tempfile.TemporaryDirectory() as cache, open(reading) as output:
        process = subprocess.Popen(
            [wick, "compare", "HEAD~1", "HEAD", "--format=json", "--filter", pattern],
            cwd=repo.path, stdout=writing, stderr=subprocess.DEVNULL,
            env=environment({"WICK_CACHE": cache}))
        os.close(writing)
        # The report is more than the pipe holds, so wick waits there with its work done.
        select.select([output], [], [])
        status = Path(f"/proc/{process.pid}/status").read_text()
        report = json.load(output)
        os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT)
        user, system = Path(f"/proc/{process.pid}/stat").read_text().split()[13:15]
        assert process.wait() != 2, report["errors"]
    seconds = (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")
    return report, seconds, int(re.search(r"VmHWM:\s*(\d+)", status)[1]) / 1000


def matrix_project(folder, edit, gate):
    """The four codecs, and a commit that changes their code but not its cost."""
    repo = Repo(folder)
    for part in "codecs", "fixtures":
        shutil.copytree(ROOT / part, folder / part)
    repo.commit({"wick.yml": FOUR_CODECS + GATES[gate]})
    name, line = EDITS[edit]
    text, count = re.subn(line, r'\g<0> __asm__ volatile("nop");', (folder / name).read_text())
    assert count
    repo.commit({name: text})
    return repo


def summarise_matrix(results):
    """A ratio is to the older wick in the same repeat, since the host's load comes and goes."""
    def spread(values, form):
        return (f"{statistics.median(values):{form}} ({min(values):{form}} to {max(values):{form}})"
                if values else "")

    older = {result["repeat"]: result["seconds"] for result in results if result["wick"] == "older"}
    print("| wick | Edit | Gate | Passed | Rounds | Seconds | Of the older's | Own work | MB |")
    for key in dict.fromkeys((run["wick"], run["edit"], run["gate"]) for run in results):
        runs = [run for run in results if (run["wick"], run["edit"], run["gate"]) == key]
        ratios = [run["seconds"] / older[run["repeat"]] for run in runs if run["repeat"] in older]
        cells = [*key, f"{sum(run['verdict'] == 'pass' for run in runs)} of {len(runs)}",
                 spread([run["rounds"] for run in runs], ",.0f"),
                 spread([run["seconds"] for run in runs], ".0f"), spread(ratios, ".2f"),
                 spread([run["own"] / run["seconds"] for run in runs], ".1%"),
                 f"{max(run['megabytes'] for run in runs):.0f}"]
        print(f"| {' | '.join(cells)} |")


def matrix(folder, options):
    """An older wick, which measures every benchmark alike, is run once for both edits."""
    runs = [("older", "every codec", "default")] * bool(options.older)
    runs += [("this", edit, gate) for gate in GATES for edit in EDITS]
    options.results.touch()
    results = [json.loads(line) for line in options.results.read_text().splitlines()]
    for number, (repeat, run) in enumerate(itertools.product(range(options.repeats), runs)):
        key = {"repeat": repeat, "filter": options.filter,
               **dict(zip(["wick", "edit", "gate"], run))}
        if any(key.items() <= old.items() for old in results):
            continue
        repo = matrix_project(folder / str(number), key["edit"], key["gate"])
        report, own, megabytes = compare(repo, WICK if key["wick"] == "this" else options.older,
                                         options.filter)
        rounds = sum(row["rounds"] for row in report["benchmarks"] if row["metric"] == "time")
        results.append({**key, "verdict": report["verdict"], "seconds": report["seconds"],
                        "rounds": rounds, "own": own, "megabytes": megabytes})
        with options.results.open("a") as file:
            print(json.dumps(results[-1]), file=file)
    summarise_matrix([result for result in results if result["filter"] == options.filter])


def project(folder, benchmarks, files, commits):
    repo = Repo(folder)
    add_commits(repo, commits)
    repo.commit({
        **{f"source/{i % 100}/{i}.c": f"int value{i};\n" * 100 for i in range(files)},
        "worker.c": Path(__file__).with_name("instant_worker.c").read_text(),
        "wick.yml": f"build: cc -static -DBENCHMARKS={benchmarks} worker.c -o worker\n"
                    "suites:\n  s: {worker: ./worker}\n"})
    repo.commit({"source/0/0.c": ""})
    return repo


def growth(folder):
    print("| | CPU seconds | growth | MB | growth |\n|---|--:|--:|--:|--:|")
    _, usual_seconds, usual_megabytes = compare(project(folder / "usual", **USUAL))
    title = ", ".join(f"{count:,} {kind}" for kind, count in USUAL.items())
    print(f"| {title} | {usual_seconds:.2f} | | {usual_megabytes:.0f} | |")
    for kind, count in USUAL.items():
        _, seconds, megabytes = compare(project(folder / kind, **{**USUAL, kind: 10 * count}))
        print(f"| {10 * count:,} {kind} | {seconds:.2f} | {seconds / usual_seconds:.1f} | "
              f"{megabytes:.0f} | {megabytes / usual_megabytes:.1f} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["matrix", "growth"])
    parser.add_argument("--older", type=Path, metavar="WICK", help="another build, for the matrix")
    parser.add_argument("--filter", default="*", help="a part of the matrix")
    parser.add_argument("--repeats", type=int, default=3, help="of the matrix")
    parser.add_argument("--results", type=Path, default=Path("own_work.jsonl"),
                        help="each run of the matrix is appended there, and not made again")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if options.part == "matrix":
            matrix(Path(folder), options)
        else:
            growth(Path(folder))


if __name__ == "__main__":
    main()
