"""What short rounds cannot show: costs that come late, and parallelism on a crowded machine."""

import os
import subprocess

import pytest

from support import ROOT, WICK, environment, rows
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
def test_so_does_a_late_cost_of_five_percent(repo):
    for cost in "100000", "n < 100 ? 100001 : 105000":
        repo.commit(without_counts(program(
            {"a": f"for (int n = 0; wick_loop(t); n++) spend({cost});"})))
    row = rows(repo.json("compare", "HEAD~1", "HEAD", status=1))["c/a"]
    assert row["change"] == pytest.approx(0.05, abs=0.002)


@pytest.mark.slow
@pytest.mark.parametrize("slots, when_full, memory, status, longest", [
    (6000, 3000000, "1G", 1, 12000), (1000, 1000000, "1G", 0, 3000), (1, 1000000, "1G", 0, 750),
    (6000, 1000000, "12M", 0, 750),
], ids=["costs when full", "costs nothing", "does not grow", "has no room"])
def test_a_head_whose_memory_grows_lives_until_that_ends(repo, tmp_path, slots, when_full, memory,
                                                         status, longest):
    """A call takes 1 ms by the scripted clock, so the first long round has 750."""
    body = ("int n = 0; for (; wick_loop(t); n++) {"
            " if (n < %d) { char *entry = malloc(4000); *entry = 1; wick_keep(entry); }"
            " spend(n < %d ? 1000000 : %d); }"
            f' FILE *log = fopen("{tmp_path}/lives", "a"); fprintf(log, "%%d\\n", n); fclose(log);')
    for values in (0, 0, 1000000), (slots, slots, when_full):
        files = without_counts(program({"a": body % values}))
        repo.commit({**files, "wick.yml": files["wick.yml"].replace(
            "./bench}", f"./bench, memory: {memory}}}")})
    report = repo.json("compare", "HEAD~1", "HEAD", status=status)
    assert ("as its process goes on" in str(report["notes"])) == bool(status)
    lives = map(int, (tmp_path / "lives").read_text().split())
    assert max(lives) == pytest.approx(longest, rel=0.1)


@pytest.mark.slow
def test_a_late_cost_that_the_budget_cannot_confirm_asks_for_a_look(repo):
    """The long rounds really take 2.6 s, so a third would pass the budget and its grace."""
    body = ("for (int n = 0; wick_loop(t); n++) {"
            " spend(n > 1000 ? %d : 200000); if (n == 1001) usleep(%d); }")
    for late in (200000, 0), (2000000, 2600000):
        repo.commit(without_counts(program({"a": body % late})))
    row = rows(repo.json("compare", "HEAD~1", "HEAD", "--budget", "2s", status=3))["c/a"]
    assert (row["doubt"], row["rounds"]) == ("slow", 2)


def test_a_quick_benchmark_is_not_cleared_before_a_rare_slow_process_can_show(repo, tmp_path):
    """Its first slow process is the 22nd. Like a clock's, its times are not all the same."""
    run = f"""#!/bin/sh
read -r slow <slow; read -r count <"{tmp_path}/$slow"; echo $((count + 1)) >"{tmp_path}/$slow"
ns=$((count > 20 && count % 3 == 0 ? slow : 1000))
for last in 0 1 2; do echo BenchmarkA 1 $ns.$last ns/op; done
"""
    for ns in "1000", "3000":
        (tmp_path / ns).write_text("0\n")
        repo.commit({"wick.yml": "suites: {h: {harness: ./run, pin: true}}\n", "run": run,
                     "slow": ns + "\n"})
    repo.wick("compare", "HEAD~1", "HEAD", status=1)


# On one CPU, its threads take the same time with a lock or without.
SERIALISED = """#!/bin/sh
read -r edit <edit
echo BenchmarkA 1 100 ns/op; echo BenchmarkA 1 101 ns/op
"""


@pytest.mark.slow
@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="there is one CPU")
def test_parallel_work_is_not_cleared_while_a_neighbour_holds_one_cpu_of_two(repo):
    cpus = sorted(os.sched_getaffinity(0))[:2]
    repo.commit({"wick.yml": "suites:\n  h: {harness: ./run, pin: false}\n", "run": SERIALISED,
                 "edit": "1\n"})
    repo.commit({"edit": "2\n"})
    with subprocess.Popen(["nice", "-n", "19", "sh", "-c", "while :; do :; done"]) as neighbour:
        try:
            os.sched_setaffinity(neighbour.pid, cpus[:1])
            result = repo.wick("compare", "HEAD~1", "HEAD", "--budget", "5s", status=3,
                               preexec_fn=lambda: os.sched_setaffinity(0, cpus))
        finally:
            neighbour.kill()
    assert "fewer than two CPUs" in result.stdout


# Each argument is a call: its ms, its CPU ms, and the neighbours after it. The last repeats.
BESIDE_NEIGHBOURS = r"""
#define _GNU_SOURCE
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>
#include <wick.h>
static long wall = 1, cpu, neighbours, waits;
static char **calls;
int clock_gettime(clockid_t clock, struct timespec *time) {
    long ms = clock == CLOCK_MONOTONIC ? wall : cpu;
    *time = (struct timespec){ms / 1000, ms % 1000 * 1000000};
    return 0;
}
int getrusage(__rusage_who_t who, struct rusage *usage) {
    *usage = (struct rusage){.ru_nvcsw = waits++};
    return 0;
}
int open(const char *path, int flags, ...) {
    if (strcmp(path, "/proc/loadavg") != 0)
        return openat(AT_FDCWD, path, flags);
    int file = memfd_create("loadavg", 0);
    dprintf(file, "0.10 0.20 0.30 %ld/345 6789\n", 1 + neighbours);
    lseek(file, 0, SEEK_SET);
    return file;
}
static void a(wick_timer *t) {
    for (; wick_loop(t); calls += calls[1] != NULL) {
        wall += strtol(*calls, NULL, 10);
        cpu += strtol(strchr(*calls, ',') + 1, NULL, 10);
        neighbours = strtol(strrchr(*calls, ',') + 1, NULL, 10);
    }
}
int main(int argc, char **argv) { calls = argv + 1; wick_add("a", a); return wick_main(1, argv); }
"""


@pytest.mark.slow
def test_libwick_leaves_out_a_neighbours_share_and_none_of_the_programs(tmp_path):
    (tmp_path / "bench.c").write_text(BESIDE_NEIGHBOURS)
    subprocess.run(["cc", "-U_FORTIFY_SOURCE", f"-I{ROOT}/libwick", "bench.c",
                    *ROOT.glob("libwick/wick_*.c"), "-o", "bench"], cwd=tmp_path, check=True)

    def samples(calls, retake_ms=2000):
        reply = subprocess.run(
            ["sh", "-c", f"./bench {calls} 3<&0 4>&1"], input="time 1 0 3 a\n", cwd=tmp_path,
            env={"WICK_PROTOCOL": "1", "WICK_RETAKE_MS": str(retake_ms)}, capture_output=True,
            text=True, check=True).stdout
        return [int(line[7:]) // 10**6 for line in reply.splitlines() if line.startswith("sample")]

    passing = "1,2,1 5,2,1 6,2,0 2,2,0 1,2,0"
    assert samples(passing) == [1, 1, 1]
    assert samples(passing, retake_ms=0) == [5, 6, 2]
    assert samples("1,2,1 5,2,1") == [5, 5, 5], "one that stays is waited for only so long"
    assert samples("1,2,0 1,2,0 1,2,0 6,2,1 5,2,1 1,2,0") == [1, 1, 2], "it arrives in a sample"
    assert samples("1,2,0 1,2,0 6,6,1 5,2,1 1,2,0") == [1, 6, 1], "the call works for longer"
    assert samples("1,2,0 1,2,0 50,2,1 5,2,1 1,2,0") == [1, 42, 1], "the call sleeps"
    assert samples("1,2,0 1,2,0 6,2,1 1,2,0") == [1, 6, 1], "the kernel finishes its work"
    assert samples("2,2,0") == [2, 2, 2], "the threads are behind a lock"


@pytest.mark.skipif(os.getuid() != 0, reason="only root can start it so")
def test_a_priority_that_wick_could_not_get_back_is_kept(repo):
    repo.commit_times({"a": 100})
    output = subprocess.run(
        ["nice", "-n", str(-15 - os.nice(0)), "setpriv", "--bounding-set=-sys_nice", WICK, "run"],
        cwd=repo.path, env=environment(), capture_output=True, text=True)
    assert output.returncode == 0 and "niceness -10" not in output.stdout, output.stderr
