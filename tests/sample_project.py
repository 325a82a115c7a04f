"""A small project with a known past, for the tests of the dashboard."""

import hashlib
import json
import random
import subprocess

from support import BUILD, Repo, environment

REPOSITORY_URL = "https://example.invalid/owner/project"
HOSTILE = "<img src=x onerror=alert(1)></script>\"'&amp; ../#?%=é"
HOSTILE_NAME = f"=evil/{HOSTILE}"
HOSTILE_UNIT = "<img src=u>"
HOSTILE_TAG = "v3.0<img/src=t>"
HOSTILE_SVG = ('<svg xmlns="http://www.w3.org/2000/svg" width="600" height="40" onload="alert(1)">'
               '<script>alert(2)</script><rect width="600" height="40"/></svg>')

COMMITS = 40
SLOWER_AT, FASTER_AT, MUCH_SLOWER_AT = 20, 12, 28
TAGS = {5: "v1.9", 15: "v1.10", 25: "v2.0", 35: HOSTILE_TAG}
SAMPLES = 50
SPIKE_EVERY = 10
CODECS = {"tiny": (1000, 3000), "wordy": (8000, 9000)}  # ns to encode, bytes


def measurement(name, samples, metric="time", unit="ns", **more):
    return {"name": name, "metric": metric, "unit": unit, "samples": samples, **more}


def timings(level, noise):
    return [level * (2 if i % SPIKE_EVERY == SPIKE_EVERY - 1 else noise.uniform(0.995, 1.005))
            for i in range(SAMPLES)]


def codec_measurements(noise):
    for codec, (time, size) in CODECS.items():
        for operation, factor in (("encode", 1), ("decode", 2)):
            for fixture, items in (("documents", 100), ("simple", 1)):
                name = f"codecs/{codec}/{fixture}/{operation}"
                level = time * factor * items / 100
                yield measurement(name, timings(level, noise), cold=level * 5, items=items,
                                  library=f"{codec} 1.0")
                yield measurement(name, [size * items / 100], "size", "bytes")
                yield measurement(name, [factor * items], "allocations", "count")
    yield measurement("codecs/tiny/documents/encode-stream", timings(1500, noise))
    yield measurement("codecs/lossy/documents/decode", [], failure=f"lost a field {HOSTILE}")


def subject_at(index):
    return HOSTILE if index == MUCH_SLOWER_AT else f"commit number {index}"


def run_at(index, shas):
    """Odd commits are measured on a machine that takes half as long again."""
    noise = random.Random(index)
    machine = 1.5 if index % 2 else 1
    ratios = {
        "s/parse": 1.1 if index >= SLOWER_AT else 1,
        "s/print": 0.8 if index >= FASTER_AT else 1,
        "s/steady": 1,
        HOSTILE_NAME: 1.5 if index >= MUCH_SLOWER_AT else 1,
    }
    measurements = [
        measurement(name, timings(1000 * ratio * machine, noise), cold=9000,
                    reference_ratio=ratio * noise.uniform(0.999, 1.001))
        for name, ratio in ratios.items()]
    measurements.append(
        measurement(HOSTILE_NAME, [7], HOSTILE, HOSTILE_UNIT, higher_is_better=True))
    if index == COMMITS - 1:
        measurements += codec_measurements(noise)
    return {
        "schema": 1, "id": hashlib.md5(shas[index].encode()).hexdigest(), "source": "run",
        "commit": {"sha": shas[index], "parents": shas[max(0, index - 1):index],
                   "subject": subject_at(index)},
        "measured_at": 1_700_000_000 + index, "reference": shas[0], "measurements": measurements,
        "testbed": {"cpu": f"Slow CPU {HOSTILE}" if index % 2 else "Fast CPU", "cores": 4,
                    "kernel": f"Linux 6.{index}"},
    }


class SampleProject(Repo):
    def __init__(self, path):
        super().__init__(path)
        self.git("remote", "add", "origin", "git@example.invalid:owner/project.git")
        self.shas = [self.commit(message=subject_at(index)) for index in range(COMMITS)]
        for index, tag in TAGS.items():
            self.git("tag", tag, self.shas[index])
        runs = self.path.parent / "runs.json"
        runs.write_text(json.dumps(
            {"schema": 1, "runs": [run_at(index, self.shas) for index in range(COMMITS)]}))
        self.wick("import", runs)

        self.git("checkout", "-q", "-b", "topic")
        self.commit_times({"parse": 1000, "steady": 1000})
        self.commit_times({"parse": 1200, "steady": 1000}, message=f"topic {HOSTILE}")
        self.comparison = self.json("compare", "HEAD~1", "HEAD", status=1)
        self.git("checkout", "-q", "main")

        self.site = self.path.parent / "the site"
        self.wick("report", "--out", self.site)

    def drive(self, *arguments):
        return subprocess.run([BUILD / "tests/dashboard_driver", *arguments], cwd=self.path,
                              env=environment(), capture_output=True)
