#!/usr/bin/python3
"""Reading histories from `wick serve` with wrk, while runs are uploaded.

Reads go to every benchmark in turn, with a token, and each upload adds a commit to all of them.
The peer is a fixed file of about a page's size, from the same server under the same uploads.
"""

import json
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path
from urllib.request import ProxyHandler, Request, build_opener

TESTS = Path(__file__).resolve().parent.parent
sys.path[:0] = [str(TESTS), str(TESTS / "e2e")]

from long_history import long_history, parse_options  # noqa: E402
from server_support import Server, make_run  # noqa: E402

CONNECTIONS = 16
UPLOADS_A_SECOND = 2
PACED_RATE = 640
HISTORY = "/api/v1/projects/demo/history"

SCRIPT = """
local paths, turn = {%s}, 0
function request()
  turn = turn %% #paths + 1
  return wrk.format("GET", paths[turn])
end
function done(summary, latency)
  local e = summary.errors
  print(string.format("%%f %%f %%f %%f %%d", summary.requests / summary.duration * 1e6,
    latency:percentile(50) / 1e3, latency:percentile(99) / 1e3,
    summary.bytes / summary.requests / 1e3, e.connect + e.read + e.write + e.status + e.timeout))
end
"""


class Traffic:
    """Uploads runs, and notes the server's memory and when each run shows in a history."""

    def __init__(self, server, shas, names):
        self.server, self.shas, self.names = server, shas, names
        self.acknowledged, self.delays, self.upload_times, self.memory = [], [], [], []
        self.stopping = threading.Event()
        self.threads = [threading.Thread(target=self.repeat, args=job)
                        for job in [(self.upload, 1 / UPLOADS_A_SECOND), (self.observe, 0.1)]]
        self.opener = build_opener(ProxyHandler({}))
        self.failed = False

    def __enter__(self):
        for thread in self.threads:
            thread.start()
        return self

    def __exit__(self, *_):
        self.stopping.set()
        for thread in self.threads:
            thread.join()
        assert not self.failed

    def repeat(self, job, pause):
        due = time.monotonic()
        try:
            while not self.stopping.wait(due - time.monotonic()):
                job()
                due += pause
        except BaseException:
            self.failed = True
            raise

    def ask(self, path, body=None):
        headers = {"Authorization": f"Bearer {self.server.writer()}",
                   "Content-Type": "application/json"}
        with self.opener.open(Request(self.server.url + path, body, headers)) as answer:
            return json.load(answer)

    def upload(self):
        number = len(self.shas) + len(self.acknowledged)
        run = make_run(number, dict.fromkeys(self.names, 1000), 10, reference=self.shas[-1])
        if not self.acknowledged:
            run["commit"]["parents"] = self.shas[-1:]
        for measurement in run["measurements"]:
            measurement["reference_ratio"] = random.gauss(1, 0.005)
        body = json.dumps(run).encode()
        start = time.monotonic()
        self.ask("/api/v1/projects/demo/runs", body)
        self.acknowledged.append(time.monotonic())
        self.upload_times.append(time.monotonic() - start)

    def observe(self):
        self.memory.append(resident(self.server, "VmRSS"))
        shown = self.ask(f"{HISTORY}?benchmark={self.names[0]}&limit=1")["runs"] - len(self.shas)
        self.delays += [time.monotonic() - moment
                        for moment in self.acknowledged[len(self.delays):shown]]


def resident(server, field):
    """In MB."""
    status = Path(f"/proc/{server.process.pid}/status").read_text()
    return int(status.split(f"{field}:")[1].split()[0]) * 1024 / 1e6


def load(server, title, paths, seconds, pace=None):
    """Prints a row of the table, and gives the reads a second."""
    script = server.folder / "paths.lua"
    pause = f"function delay() return {1000 * CONNECTIONS // pace} end" if pace else ""
    script.write_text(SCRIPT % ", ".join(map(json.dumps, paths)) + pause)
    output = subprocess.run(
        ["wrk", "-t1", f"-c{CONNECTIONS}", f"-d{seconds}s", "--timeout=30s", "-s", script,
         "-H", f"Authorization: Bearer {server.writer()}", server.url],
        capture_output=True, text=True, check=True).stdout
    rate, median, tail, size, errors = map(float, output.splitlines()[-1].split())
    print(f"| {title} | {size:,.0f} kB | {rate:,.0f} | {median:.1f} ms | {tail:.1f} ms "
          f"| {errors:.0f} |", flush=True)
    return rate


def measure(server, shas, names, seconds):
    start = time.monotonic()
    server.get("history", benchmark=names[0], limit=1)
    print(f"The first read after a start took {time.monotonic() - start:.1f} s.\n")
    pages = [f"{HISTORY}?benchmark={name}&metric=time" for name in names]
    print("| Read | Size | A second | Median | p99 | Errors |\n|---|--:|--:|--:|--:|--:|")
    with Traffic(server, shas, names) as traffic:
        load(server, f"the newest page, at up to {PACED_RATE} a second", pages, seconds,
             PACED_RATE)
        paced_delays = traffic.delays[:]
        rate = load(server, "the newest page", pages, seconds // 3)
        peer = load(server, "the peer: a fixed file", ["/projects/demo/wick.css"], 3)
        older = [f"{page}&cursor={random.choice(shas[1:])}" for page in pages]
        load(server, "any older page", older, 3)
        load(server, "the whole history", [f"{page}&limit=20000" for page in pages], 3)

    unshown = traffic.acknowledged[len(traffic.delays):]
    oldest = time.monotonic() - unshown[0] if unshown else 0
    traffic.upload()
    start = time.monotonic()
    last = traffic.ask(f"{pages[0]}&fresh=true")
    fresh = time.monotonic() - start
    assert last["runs"] == len(shas) + len(traffic.acknowledged)
    memory = traffic.memory
    quarters = [max(memory[len(memory) * i // 4:len(memory) * (i + 1) // 4]) for i in range(4)]
    print(f"\nThe newest page over the peer: {rate / peer:.2f}.\n"
          f"Most resident memory in each quarter of the run: "
          f"{', '.join(f'{value:.0f}' for value in quarters)} MB; "
          f"the peak: {resident(server, 'VmHWM'):.0f} MB.\n"
          f"{len(traffic.acknowledged)} uploads took a median of "
          f"{statistics.median(traffic.upload_times) * 1000:.0f} ms. During the first row they "
          f"showed after a median of {statistics.median(paced_delays):.1f} s, at most "
          f"{max(paced_delays):.1f} s. At the end, the oldest that had not shown was "
          f"{oldest:.1f} s old; the longest that did show took {max(traffic.delays):.1f} s.\n"
          f"Right after one, a read with fresh=true took {fresh * 1000:.0f} ms.")


def main():
    options = parse_options(__doc__, seconds=24)
    names = [f"suite{number % 5}/benchmark{number:03}" for number in range(options.benchmarks)]
    with long_history(options.commits, options.benchmarks, options.keep) as folder, \
            tempfile.TemporaryDirectory(dir=options.keep) as scratch:
        server = Server(Path(scratch).resolve(), {"limits": {"requests_per_minute": 10 ** 8}})
        server.writer()
        server.project_file().parent.mkdir(exist_ok=True)
        shutil.copy(folder / ".wick/wick.db", server.project_file())
        with server:
            measure(server, (folder / "shas").read_text().split(), names, options.seconds)


if __name__ == "__main__":
    main()
