"""A hundred noisy benchmarks over a dozen releases, of which the last changes a few."""

import hashlib
import json
import random

from support import Repo

BENCHMARKS = [f"s/b{number:02}" for number in range(100)]
TAGS = [f"v1.{number}" for number in range(12)]
SLOWER, FASTER = {"s/b07", "s/b42", "s/b99"}, {"s/b13"}


def time_of(name, tag):
    if tag != TAGS[-1]:
        return 1000
    return 1500 if name in SLOWER else 600 if name in FASTER else 1000


def noisy_releases(path, linked, tags=TAGS):
    """Linked, the machine's speed leaps from run to run, and only the ratios are steady."""
    repo, noise, runs = Repo(path), random.Random(1), []
    for index, tag in enumerate(tags):
        sha = repo.commit()
        repo.git("tag", tag)
        machine = noise.uniform(1, 2) if linked else 1
        run = {"schema": 1, "id": hashlib.md5(tag.encode()).hexdigest(), "source": "run",
               "commit": {"sha": sha, "tags": [tag]}, "measured_at": 1_700_000_000 + index,
               "testbed": {}, "measurements": []}
        if linked and runs:
            run["reference"] = runs[0]["commit"]["sha"]
        for name in BENCHMARKS:
            time = time_of(name, tag) * noise.gauss(1, 0.015)
            ratio = {"reference_ratio": time / 1000} if "reference" in run else {}
            run["measurements"].append({"name": name, "metric": "time", "unit": "ns",
                                        "samples": [time * machine], **ratio})
        runs.append(run)
    (path.parent / "runs.json").write_text(json.dumps({"schema": 1, "runs": runs}))
    repo.wick("import", path.parent / "runs.json")
    return repo
