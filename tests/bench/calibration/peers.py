"""The two rules that wick is compared with, on plain builds of the same commits."""

import contextlib
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from scipy.stats import mannwhitneyu

from support import ROOT

COMPARE_PY = "/usr/share/benchmark/compare.py"
HARNESS = ROOT / "libwick"
LEVEL = 0.05


def as_measured():
    """Peers get the same pinning and priority as wick."""
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    with contextlib.suppress(PermissionError):  # even root is refused in most containers
        os.nice(-10)


def build(project, sha, google=False):
    folder = project.folder / "plain" / sha
    program = folder / ("google" if google else "worker")
    if program.exists():
        return program
    folder.mkdir(parents=True, exist_ok=True)
    project.repo.git("archive", "-o", folder / "tree.tar", sha)
    subprocess.run(["tar", "xf", "tree.tar"], cwd=folder, check=True)
    files = (folder / "order").read_text().split()
    if google:
        files = ["google_main.cc", *files, "-lbenchmark", "-lstdc++", "-lm", "-pthread"]
    else:
        files = [f"-I{HARNESS}", "wick_main.c", *files, *HARNESS.glob("wick_*.c")]
    subprocess.run(["cc", "-O2", *files, "-lcjson", "-o", program], cwd=folder, check=True)
    return program


def time_once(program, name):
    """One process's median time for one call, in ns."""
    reply = subprocess.run(
        ["sh", "-c", 'exec "$0" 3<&0 4>&1', program], input=f"time 0 1 3 {name}\n", text=True,
        env={"WICK_PROTOCOL": "1"}, capture_output=True, check=True, preexec_fn=as_measured)
    values = {}
    for word, _, value in (line.partition(" ") for line in reply.stdout.splitlines()):
        values.setdefault(word, []).append(value)
    return statistics.median(map(int, values["sample"])) / int(values["batch"][0])


def true_change(project, sha, name):
    """The size of a slowdown, without wick's scheduler: the best of processes that take turns."""
    base, head = build(project, project.base), build(project, sha)
    bases, heads = zip(*((time_once(base, name), time_once(head, name)) for _ in range(61)))
    return min(heads) / min(bases) - 1


def ten_then_ten(project, heads):
    """Ten processes of the base, ten of each head, and Mann-Whitney, as benchstat does.

    Gives for each head the benchmarks called slower, and the seconds that one comparison takes.
    """
    programs = [build(project, sha) for sha in [project.base, *heads]]
    start = time.monotonic()
    slower = [[] for _ in heads]
    for name in project.names:
        base, *others = [[time_once(program, name) for _ in range(10)] for program in programs]
        for found, head in zip(slower, others):
            if (mannwhitneyu(base, head).pvalue < LEVEL
                    and statistics.median(head) > statistics.median(base)):
                found.append(name)
    return slower, (time.monotonic() - start) * 2 / len(programs)


def google_benchmark(project, heads):
    """Ten repetitions of each side, judged by compare.py. Gives the same as ten_then_ten."""
    programs = [build(project, sha, google=True) for sha in [project.base, *heads]]
    folder = Path(tempfile.mkdtemp(dir=project.folder))
    start = time.monotonic()
    for index, program in enumerate(programs):
        subprocess.run(
            [program, "--benchmark_repetitions=10", f"--benchmark_out={folder}/{index}.json"],
            check=True, capture_output=True, preexec_fn=as_measured)
    seconds = (time.monotonic() - start) * 2 / len(programs)
    slower = []
    for index in range(1, len(programs)):
        subprocess.run([sys.executable, COMPARE_PY, "--dump_to_json", "diff.json", "benchmarks",
                        "0.json", f"{index}.json"], cwd=folder, check=True, capture_output=True)
        diff = {row["name"]: row for row in json.loads((folder / "diff.json").read_text())}
        slower.append([name for name in project.names
                       if diff[name]["utest"]["time_pvalue"] < LEVEL
                       and diff[f"{name}_median"]["measurements"][0]["time"] > 0])
    return slower, seconds
