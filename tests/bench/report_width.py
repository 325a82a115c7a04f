"""How the CPU time of `wick report` grows with the number of benchmarks.

    /usr/bin/python3 tests/bench/report_width.py [BENCHMARKS]

It runs at that number, 5,000 by default, and at a tenth of it, over 10 commits.
"""

import random
import resource
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from support import Repo  # noqa: E402

COMMITS = 10


def cpu_seconds(benchmarks):
    """In user mode, and in all."""
    with tempfile.TemporaryDirectory() as folder:
        repo, noise = Repo(Path(folder) / "repo"), random.Random(1)
        results = Path(folder) / "results.csv"
        results.write_text("commit,benchmark,value,unit\n" + "".join(
            f"{sha},s{number % 5}/b{number},{noise.gauss(1000, 10):.1f},ns\n"
            for sha in [repo.commit() for _ in range(COMMITS)] for number in range(benchmarks)))
        repo.wick("import", results)
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        repo.wick("report", "--out", Path(folder) / "site")
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
    user = after.ru_utime - before.ru_utime
    return user, user + after.ru_stime - before.ru_stime


def main():
    most = int(sys.argv[1]) if len(sys.argv) > 1 else 5000
    print(f"| | {most // 10:,} benchmarks | {most:,} | Growth |\n|---|--:|--:|--:|")
    for title, small, large in zip(("user CPU", "all CPU"), cpu_seconds(most // 10),
                                   cpu_seconds(most)):
        print(f"| {title} | {small:.2f} s | {large:.2f} s | {large / small:.1f} |")


if __name__ == "__main__":
    main()
