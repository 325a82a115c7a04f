"""What short rounds cannot show: costs that come late, and parallelism on a crowded machine."""

import contextlib
import os
import subprocess

import pytest

from support import WICK, environment, rows
from test_libwick import program, without_counts


@pytest.mark.slow
def test_a_cost_that_comes_late_in_a_process_blocks(repo):
    """By the scripted clock, `flush` is first called after 0.3 s."""
    helper = "__attribute__((noinline)) static void flush(void) { spend(%d); }"
    body = "for (int n = 0; wick_loop(t); n++) { spend(200000); if (n > 1500) flush(); }"
    for cost in 1000, 400000:
        repo.commit(without_counts(program({"a": body}, helper % cost)))
    assert rows(repo.json("compare", "HEAD~1", "HEAD", status=1))["c/a"]["change"] > 0.5


@pytest.mark.slow
def test_a_late_cost_that_the_budget_cannot_confirm_asks_for_a_look(repo):
    """The long rounds really take 2.6 s, so a third would pass the budget and its grace."""
    body = ("for (int n = 0; wick_loop(t); n++) {"
            " spend(n > 1000 ? %d : 200000); if (n == 1001) usleep(%d); }")
    for late in (200000, 0), (2000000, 2600000):
        repo.commit(without_counts(program({"a": body % late})))
    row = rows(repo.json("compare", "HEAD~1", "HEAD", "--budget", "2s", status=3))["c/a"]
    assert (row["doubt"], row["rounds"]) == ("slow", 2)


# Its times are those of threads that queue, whatever the machine does.
QUEUEING = """#!/bin/sh
read -r edit <edit
echo BenchmarkA 1 100 ns/op; echo BenchmarkA 1 900 ns/op
"""


@pytest.mark.slow
@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="there is one CPU")
def test_parallel_work_is_not_cleared_while_neighbours_hold_every_cpu(repo):
    def confine():
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])

    def crowd(cpu):
        os.sched_setaffinity(0, {sorted(os.sched_getaffinity(0))[cpu]})
        with contextlib.suppress(PermissionError):
            os.setpriority(os.PRIO_PROCESS, 0, -10)

    repo.commit({"wick.yml": "suites:\n  h: {harness: ./run, pin: false}\n", "run": QUEUEING,
                 "edit": "1\n"})
    repo.commit({"edit": "2\n"})
    neighbours = [subprocess.Popen(["sh", "-c", "while :; do :; done"],
                                   preexec_fn=lambda cpu=cpu: crowd(cpu)) for cpu in (0, 1)]
    try:
        result = repo.wick("compare", "HEAD~1", "HEAD", status=3, preexec_fn=confine)
    finally:
        for neighbour in neighbours:
            neighbour.kill()
            neighbour.wait()
    assert "held every CPU" in result.stdout


@pytest.mark.skipif(os.getuid() != 0, reason="only root can start it so")
def test_a_priority_that_wick_could_not_get_back_is_kept(repo):
    repo.commit_times({"a": 100})
    output = subprocess.run(
        ["nice", "-n", str(-15 - os.nice(0)), "setpriv", "--bounding-set=-sys_nice", WICK, "run"],
        cwd=repo.path, env=environment(), capture_output=True, text=True)
    assert output.returncode == 0 and "niceness -10" not in output.stdout, output.stderr
