"""The cost of `wick report` on a long history, and of opening the site in Chromium.

    /usr/bin/python3 tests/bench/site_scale.py [--commits 10000] [--benchmarks 200] [--keep DIR]

It also runs at a tenth of the commits, to show how the time grows. As a yardstick for this
machine, Python reads the site's data files with its json module.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from urllib.parse import unquote, urlsplit

TESTS = Path(__file__).resolve().parent.parent
sys.path[:0] = [str(TESTS), str(TESTS / "browser")]

from chromium import Browser  # noqa: E402
from long_history import long_history, parse_options  # noqa: E402
from support import WICK  # noqa: E402

MEGABYTE = 1e6


def write_site(folder, site):
    """Gives the seconds, the CPU seconds and the peak resident bytes of `wick report`."""
    start = time.monotonic()
    process = subprocess.Popen([WICK, "report", "--out", site], cwd=folder,
                               stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, "wick report failed"
    return time.monotonic() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024


def seconds_to_parse(site):
    start = time.process_time()
    for path in site.glob("data/**/*.js"):
        json.loads(path.read_text()[len("wickData("):-len(");\n")])
    return time.process_time() - start


def visit(site, page, **settings):
    """Gives the seconds until a page is drawn in a new browser, and the bytes that it loaded."""
    browser = Browser()
    try:
        start = time.monotonic()
        browser.open((site / "index.html").as_uri(), page, **settings)
        seconds = time.monotonic() - start
        assert browser.complaints() == [] and browser.texts(".spark, canvas"), "the page is broken"
        files = {Path(unquote(urlsplit(url).path))
                 for url in browser.requests() if url.startswith("file:")}
    finally:
        browser.quit()
    return seconds, sum(path.stat().st_size for path in files)


def measure(commits, benchmarks, keep):
    with long_history(commits, benchmarks, keep) as folder, tempfile.TemporaryDirectory() as name:
        site = Path(name) / "site"
        seconds, cpu_seconds, memory = write_site(folder, site)
        first_seconds, first_bytes = visit(site, "")
        trend_seconds, trend_bytes = visit(site, "trend", name="suite0/benchmark000")
        on_disk = sum(path.stat().st_size for path in site.rglob("*") if path.is_file())
        return {
            "wick report, s": seconds,
            "wick report, CPU s": cpu_seconds,
            "CPU over Python's to parse its output": cpu_seconds / seconds_to_parse(site),
            "peak memory, MB": memory / MEGABYTE,
            "site on disk, MB": on_disk / MEGABYTE,
            "first page, MB": first_bytes / MEGABYTE,
            "first page, s": first_seconds,
            "a trend page, MB": trend_bytes / MEGABYTE,
            "a trend page, s": trend_seconds,
        }


def main():
    options = parse_options(__doc__)
    sizes = (options.commits // 10, options.commits)
    small, large = (measure(commits, options.benchmarks, options.keep) for commits in sizes)
    print(f"| {options.benchmarks} benchmarks | {sizes[0]:,} commits | {sizes[1]:,} | ratio |")
    print("|---|--:|--:|--:|")
    for title in large:
        print(f"| {title} | {small[title]:.2f} | {large[title]:.2f} "
              f"| {large[title] / small[title]:.1f} |")


if __name__ == "__main__":
    main()
