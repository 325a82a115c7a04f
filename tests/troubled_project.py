"""A project to which much has happened: crashes, new machines, a backport, a slow last commit."""

import hashlib
import json
import random

from sample_project import HOSTILE, measurement
from support import Repo

COMMITS = 32
OLD_STEP, NEW_MACHINE, V1_1, LIBRARY_STEP, CRASH = 8, 16, 20, 24, COMMITS - 3
FILLERS = [f"z/filler{number:03}" for number in range(110)]
MESSAGE = f"it crashed: {HOSTILE}"


def measurements_at(index, noise):
    machine = 1 if index < NEW_MACHINE else 0.5
    levels = {
        "s/old": 1400 if index >= OLD_STEP else 1000,
        "s/library": 1300 if index >= LIBRARY_STEP else 1000,
        "s/newest": 2000 if index == COMMITS - 1 else 1000,
        "s/everywhere": 1000, "s/crashy": 1000, "s/flaky": 1000, "s/gone": 1000,
        "BM_Copy/8": 8, "BM_Copy/800": 800, "BM_Copy/8/cold": 80,
        "c/json/doc/encode": 2000, "python/json/doc/encode": 90000,
        **dict.fromkeys(FILLERS, 100),
    }
    failing = {"s/crashy": index >= CRASH or index == 3, "s/flaky": index == CRASH,
               "s/gone": index == CRASH}
    for name, level in levels.items():
        if failing.get(name):
            yield measurement(name, [], failure=MESSAGE)
        elif name != "s/gone" or index < CRASH:
            yield measurement(name, [level * machine * noise.gauss(1, 0.004)])
    yield measurement("s/tight", [999.5, 999.8, 1000.1, 1000.2, 1000.4, 1000.6, 1001.5])
    yield measurement("BM_Copy/8", [8], "cpu_time")
    yield measurement("BM_Copy/800", [1600 if index >= LIBRARY_STEP else 800], "cpu_time")
    if index == COMMITS - 1:
        yield measurement("s/newborn", [], failure="it never worked")


class TroubledProject(Repo):
    def __init__(self, path):
        super().__init__(path)
        noise, self.shas, self.runs = random.Random(1), [], []
        for index in range(COMMITS):
            self.shas.append(self.commit(message=f"commit number {index}"))
            tags = {V1_1: ["v1.1"], COMMITS - 2: ["v2.0"]}.get(index, [])
            commit = {"sha": self.shas[-1], "parents": self.shas[-2:-1], "tags": tags,
                      "subject": f"commit number {index}"}
            self.add_run(commit, "Old CPU" if index < NEW_MACHINE else "New CPU",
                         measurements_at(index, noise))
            level = 4500 if index >= OLD_STEP + 2 else 3000
            if index < NEW_MACHINE:
                self.add_run(commit, "Arm CPU",
                             [measurement("s/everywhere", [level * noise.gauss(1, 0.004)])])

        self.git("checkout", "-q", "-b", "stable", self.shas[V1_1])
        backport = {"sha": self.commit(message="backport"), "parents": [self.shas[V1_1]],
                    "tags": ["v1.1.1"]}
        self.add_run(backport, "New CPU", measurements_at(LIBRARY_STEP, noise), line="side")
        self.git("checkout", "-q", "main")
        for commit in (run["commit"] for run in self.runs):
            for tag in commit["tags"]:
                self.git("tag", tag, commit["sha"])

        (path.parent / "runs.json").write_text(json.dumps({"schema": 1, "runs": self.runs}))
        self.wick("import", path.parent / "runs.json")
        self.site = path.parent / "site"
        self.wick("report", "--out", self.site)
        self.address = (self.site / "index.html").as_uri()

    def add_run(self, commit, cpu, measurements, line="main"):
        self.runs.append({
            "schema": 1, "id": hashlib.md5((commit["sha"] + cpu).encode()).hexdigest(),
            "source": "run", "line": line, "commit": commit,
            "measured_at": 1_700_000_000 + len(self.runs), "testbed": {"cpu": cpu, "cores": 4},
            "measurements": list(measurements)})
