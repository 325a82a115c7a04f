"""`command:` suites."""

import json
import os
import subprocess

import pytest

from own_code_support import compile_c
from support import BUILD, rows

MIB = 1 << 20


def suite(command, more=""):
    return {"wick.yml": f"measure: {{processes: 3, instructions: false}}\n"
                        f"suites:\n  tool: {{command: {json.dumps(command)}, {more}}}\n"}


def measure(repo, *arguments):
    repo.commit(suite(*arguments))
    report = repo.json("run")
    return {row["metric"]: row for row in report["benchmarks"] if row["name"] == "tool/command"}


def test_wall_time_and_cpu_time_are_apart(repo):
    metrics = measure(repo, "sleep 0.1")
    assert {metric: row["unit"] for metric, row in metrics.items()} == {
        "time": "ns", "cpu_time": "ns", "peak_rss": "bytes"}
    assert metrics["time"]["value"] > 90e6 > metrics["cpu_time"]["value"] > 0


PREEMPTED_BEFORE_WAITING = """#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>
static long preemptions(void) {
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_nivcsw;
}
int waitid(int kind, int id, void *ended, int options) {
    int rival = fork();
    for (long before = preemptions(); !rival || preemptions() == before;) {}
    syscall(SYS_kill, rival, 9);
    return syscall(SYS_waitid, kind, id, ended, options, 0);
}
"""


def test_time_for_which_the_launcher_is_preempted_early_is_not_taken_off(tmp_path):
    compile_c(PREEMPTED_BEFORE_WAITING, tmp_path / "shim.so", "-shared", "-fPIC")
    reply = subprocess.check_output(
        ["taskset", "-c", str(min(os.sched_getaffinity(0))), "sh", "-c", 'exec "$@" 4>&1', "-",
         BUILD / "runner/programs/launcher", "1", "sleep", "0.1"],
        env={**os.environ, "LD_PRELOAD": tmp_path / "shim.so"})
    *_, late = reply.split()
    assert int(late) == 0


def test_peak_rss_is_the_commands_own(repo):
    assert measure(repo, "true")["peak_rss"]["high"] < 3 * MIB, "wick itself is far larger"
    hungry = "dd if=/dev/zero of=/dev/null bs=32M count=1; true"
    assert 32 * MIB < measure(repo, hungry)["peak_rss"]["value"] < 40 * MIB


def test_prepare_runs_before_every_run_and_is_not_timed(repo, tmp_path):
    """The command uses up what `prepare` makes, and `prepare` alone is costly."""
    prepare = "dd if=/dev/zero of=/dev/null bs=32M count=1; touch ticket"
    metrics = measure(repo, "rm ticket", f"prepare: {prepare}")
    assert metrics["time"]["samples"] == 3 and metrics["peak_rss"]["high"] < 16 * MIB


@pytest.mark.parametrize("pin, expected", [("true", "= 1"), ("false", "= $ALL")])
def test_pinning_can_be_turned_off(repo, pin, expected):
    repo.commit(suite(f"test $(nproc) {expected}", f"pin: {pin}"))
    repo.wick("run", env={"ALL": len(os.sched_getaffinity(0)), "OMP_NUM_THREADS": None})


def test_a_slower_command_regresses(repo):
    repo.commit({"tool": "#!/bin/sh\n", **suite("./tool")})
    repo.commit({"tool": "#!/bin/sh\nsleep 0.05\n"})
    report = repo.json("compare", "HEAD^", "HEAD", status=1)
    assert rows(report)["tool/command"]["verdict"] == "regressed"
    assert "tool/command" in rows(report, "cpu_time") and "tool/command" in rows(report, "peak_rss")


@pytest.mark.slow
def test_a_command_that_is_slow_on_one_run_in_ten_regresses(repo):
    for tenth in 0.02, 0.3:
        repo.commit({**suite("./tool"), "tool": f"""#!/bin/sh
            echo >>runs
            if [ $(($(wc -l <runs) % 10)) = 0 ]; then sleep {tenth}; else sleep 0.02; fi\n"""})
    row = rows(repo.json("compare", "HEAD^", "HEAD", status=1))["tool/command"]
    assert row["verdict"] == "regressed" and row["tail"]["change"] > 0.2
    assert "some calls or processes are slow" in row["note"]


def test_a_command_with_a_long_prepare_is_run_once_a_round(repo):
    repo.commit({"tool": "#!/bin/sh\n", **suite("./tool", "prepare: sleep 0.26")})
    repo.commit({"tool": "#!/bin/sh\nsleep 0.05\n"})
    row = rows(repo.json("compare", "HEAD^", "HEAD", status=1))["tool/command"]
    assert row["head"]["samples"] == row["rounds"] > 5


@pytest.mark.parametrize("command, more, words", [
    ("echo no such input >&2; exit 3", "", ["exited with status 3", "no such input"]),
    ("kill -SEGV $$", "", ["signal 11"]),
    ("./absent", "", ["cannot run './absent'"]),
    ("sleep 600", "timeout: 100ms", ["timed out"]),
    ("true", "prepare: echo no fixture; false", ["'prepare' exited", "no fixture"]),
    ("test ! -e twice; touch twice", "", ["exited with status 1"]),
    ("true", "pin: sometimes", ["wick.yml:3"]),
])
def test_failures_are_errors(repo, command, more, words):
    repo.commit(suite(command, more))
    result = repo.wick("compare", "HEAD", status=2)
    for word in words:
        assert word in result.stdout + result.stderr
