"""Trials that only count verdicts run two at once, each on a CPU of its own.

That halves the wait. It can only make the verdicts harder, as each trial gains a neighbour.
"""

import os
import time
from concurrent.futures import ThreadPoolExecutor, as_completed


def run_in_lanes(jobs, alone, deadline):
    """Calls the values of `jobs` until the deadline, and yields each key and result."""
    cpus = sorted(os.sched_getaffinity(0))
    lanes = [set(cpus)] if alone else [{cpu} for cpu in cpus[-2:]]

    def enter_lane():
        os.sched_setaffinity(0, lanes.pop())  # of this thread, and so of what it starts

    def run(key):
        return (key, jobs[key]()) if time.monotonic() < deadline else None

    threads = ThreadPoolExecutor(len(lanes), initializer=enter_lane)
    try:
        for future in as_completed([threads.submit(run, key) for key in jobs]):
            if future.result():
                yield future.result()
    finally:
        threads.shutdown(cancel_futures=True)
