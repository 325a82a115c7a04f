"""Which CPUs a benchmark gets, what bounds it, and where the time goes."""

import itertools
import json
import os
import subprocess
import sys

import pytest

from support import SCRIPTED_CONFIG, WICK, environment, rows, wait_for
from test_libwick import program, without_counts

needs_two_cpus = pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="there is one CPU")

THREADS = """#include <pthread.h>
#include <time.h>
int sched_getaffinity(int, size_t, void *);
static int cpu_count(void) {
    unsigned long set[16];
    int count = 0;
    for (int i = sched_getaffinity(0, sizeof set, set); i < 16; i++)
        count += __builtin_popcountl(set[i]);
    return count;
}
static void *spin(void *unused) {
    struct timespec used;
    do clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used); while (used.tv_nsec < 100000);
    return unused;
}
static void in_a_thread(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, spin, NULL);
    pthread_join(thread, NULL);
}
"""


@needs_two_cpus
@pytest.mark.parametrize("settings, status", [("", 1), (", pin: true", 0)])
def test_threads_on_one_side_give_both_the_cpus(repo, settings, status):
    """The base is quick only with two CPUs, and the head has lost its threads."""
    for work in "in_a_thread(); usleep(cpu_count() > 1 ? 1000 : 20000);", "usleep(12000);":
        files = without_counts(program({"a": f"while (wick_loop(t)) {{ {work} }}"}, THREADS, ""))
        files["wick.yml"] = files["wick.yml"].replace("./bench}", f"./bench{settings}}}")
        repo.commit(files)
    repo.wick("compare", "HEAD~1", "HEAD", "--budget=3s", status=status)


@needs_two_cpus
@pytest.mark.parametrize("work", [
    "static int calls; if (!calls++) for (clock_t end = clock() + 40000; clock() < end;) {}\n"
    "in_a_thread();",
    "static int calls; if (++calls % 12 == 0) for (int i = 0; i < 12; i++) in_a_thread();"],
    ids=["behind a lazy set-up", "now and then"])
def test_threads_that_the_first_calls_hardly_show_get_the_cpus(repo, work):
    """The head is slower only with two CPUs."""
    for wait in 100, "cpu_count() > 1 ? 8000 : 100":
        body = f"while (wick_loop(t)) {{ {work} usleep({wait}); }}"
        repo.commit(without_counts(program({"a": body}, THREADS, "")))
    repo.wick("compare", "HEAD~1", "HEAD", "--budget=10s", status=1)


# It says `parallel` only once its rounds have begun, as for a small part of its work.
PHASE = """#!/bin/sh
read -r verb _ _ samples _ <&3; exec >&4; echo wick 1
case $verb in
list) echo benchmark a ;;
inspect) echo turns ;;
time)
    echo >>"$RUNS"; [ $(wc -l <"$RUNS") -lt 24 ] || echo parallel
    echo batch 1
    for i in $(seq $samples); do echo sample $((%s * 1000000 + i)); done
esac
echo end
"""


@needs_two_cpus
@pytest.mark.parametrize("head, settings, status", [
    ("$(nproc) > 1 ? 3 : 1", "", 1), ("$(nproc) > 1 ? 3 : 1", ", pin: true", 0), ("1", "", 0)])
def test_a_small_parallel_part_is_compared_on_all_cpus_too(repo, tmp_path, head, settings, status):
    config = f"suites: {{s: {{worker: ./work{settings}}}}}\nmeasure: {{instructions: false}}\n"
    repo.commit({"wick.yml": config, "work": PHASE % 1})
    repo.commit({"work": PHASE % f"({head})"})
    report = repo.json("compare", "HEAD~1", "HEAD", status=status, env={"RUNS": tmp_path / "runs"})
    assert ("where it has several CPUs" in " ".join(report["notes"])) == bool(status)


@needs_two_cpus
@pytest.mark.parametrize("kind", ["command", "harness"])
@pytest.mark.parametrize("processes", [1, 3])
def test_other_suites_are_pinned_unless_they_run_in_parallel(repo, tmp_path, kind, processes):
    script = f"""#!{sys.executable} -S
import os, time
with open("{tmp_path}/cpus", "a") as log:
    print(len(os.sched_getaffinity(0)), file=log)
is_parent = all(os.fork() for _ in range({processes} - 1))
while time.process_time() < 0.06:
    pass
if is_parent:
    [os.wait() for _ in range({processes} - 1)]
    print('[{{"name": "a", "unit": "ns", "value": 5}}]')
"""
    repo.commit({"work": script, "wick.yml": f"suites:\n  s: {{{kind}: ./work}}\n"
                                             "measure: {processes: 3, instructions: false}\n"})
    repo.wick("run")
    last = int((tmp_path / "cpus").read_text().split()[-1])
    assert (last > 1) == (processes > 1)


QUEUEING_CHILD = """#define _GNU_SOURCE
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>
int main(void) {
    cpu_set_t cpus;
    sched_getaffinity(0, sizeof cpus, &cpus);
    printf("BenchmarkA 1 %d ns/op\\n", CPU_COUNT(&cpus));
    CPU_ZERO(&cpus);
    CPU_SET(sched_getcpu(), &cpus);
    sched_setaffinity(0, sizeof cpus, &cpus);
    pid_t child = fork();
    while (!child) usleep(50);
    sched_setscheduler(child, SCHED_IDLE, &(struct sched_param){0});
    while (clock() < CLOCKS_PER_SEC / 25) {}
    kill(child, SIGKILL);
}
"""


@needs_two_cpus
def test_a_child_that_only_queues_is_no_parallel_work(repo):
    """As a `tee` does beside a neighbour."""
    repo.commit({"a.c": QUEUEING_CHILD, "wick.yml": "build: cc a.c\nmeasure: {processes: 3}\n"
                                                    "suites: {s: {harness: ./a.out}}\n"})
    assert rows(repo.json("run"))["s/BenchmarkA"]["low"] == 1


@needs_two_cpus
@pytest.mark.slow
def test_a_harness_s_threads_are_noticed_behind_a_long_set_up(repo):
    """Each reports its number of CPUs as its time, in milliseconds."""
    source = THREADS.replace("int sched_getaffinity(int, size_t, void *);\n", "").replace(
        "sizeof set, set", "sizeof set, (cpu_set_t *)set") + """#include <benchmark/benchmark.h>
static void work(benchmark::State &state) {
    for (int i = 0; i < 100; i++)
        for (clock_t end = clock() + 100; clock() < end;) {}
    for (auto _ : state) {
        for (int i = 0; i < state.range(0); i++)
            in_a_thread();
        state.SetIterationTime(1e-3 * cpu_count());
    }
}
BENCHMARK(work)->Arg(0)->Arg(8)->UseManualTime();
BENCHMARK_MAIN();
"""
    repo.commit({"bench.cc": source,
                 "wick.yml": "build: c++ bench.cc -lbenchmark -pthread -o program\n"
                             "suites: {s: {harness: ./program --benchmark_format=json}}\n"
                             "measure: {processes: 3, instructions: false}\n"})
    assert [row["value"] > 1.5e6 for _, row in sorted(rows(repo.json("run")).items())] \
        == [False, True]


@needs_two_cpus
def test_two_wicks_take_different_cpus(repo, tmp_path):
    """Other tests' wicks hold CPUs too, so these two get a network namespace of their own."""
    if subprocess.run(["unshare", "-rn", "true"], capture_output=True).returncode:
        pytest.skip("no namespace can be made")
    log = tmp_path / "cpus"
    script = (f'#!/bin/sh\ngrep Cpus_allowed_list /proc/self/status >>"{log}"\n'
              f'while [ "$(wc -l <"{log}")" -lt 2 ]; do sleep 0.01; done\n')
    repo.commit({"work": script, "wick.yml": "suites:\n  s: {command: ./work, pin: true}\n"
                                             "measure: {processes: 1, instructions: false}\n"})
    both = subprocess.Popen(
        ["unshare", "-rn", "sh", "-c", '"$0" run --db a.db & "$0" run --db b.db; wait', WICK],
        cwd=repo.path, env=environment(), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    wait_for(lambda: both.poll() is not None)
    first, second = log.read_text().splitlines()[:2]
    assert first != second


def test_the_allocator_is_the_programs_own(repo):
    """glibc maps a large block anew for every call."""
    for size in "4096", "64 << 20":
        body = f"while (wick_loop(t)) {{ void *p = malloc({size}); wick_keep(p); free(p); }}"
        repo.commit(without_counts(program({"a": body}, clock="")))
    assert rows(repo.json("compare", "HEAD~1", "HEAD", status=1))["c/a"]["change"] > 5


def test_one_start_serves_several_benchmarks_and_each_fails_alone(repo):
    """None finds what another has left, though they run from one start of the program."""
    healthy = "if (runs++) abort(); while (wick_loop(t)) spend(100000);"
    late = "if (__builtin_strchr(program_invocation_name, '5')) { %s; } " + healthy
    ends = {"crash": "abort()", "leaves": "exit(0)", "fails": 'wick_fail(t, "no"); return',
            "eats": "for (;;) { char *p = malloc(1 << 20); "
                    "__builtin_memset(p, 1, 1 << 20); wick_keep(p); usleep(500); }"}
    names = ["a", "crash", "b", "leaves", "fails", "c", "eats", "d"]
    for bodies in {}, {name: late % end for name, end in ends.items()}:
        files = program({name: bodies.get(name, healthy) for name in names},
                        "static int runs; extern char *program_invocation_name;")
        files["wick.yml"] += "measure: {instructions: false, memory: 50MB}\n"
        repo.commit(files)
    found = rows(repo.json("compare", "HEAD~1", "HEAD", status=2))
    assert [found[f"c/{name}"]["verdict"] for name in "abcd"] == ["unchanged"] * 4
    for name, reason in {"crash": "signal 6", "leaves": "in the middle", "fails": "no",
                         "eats": "measure.memory"}.items():
        assert found[f"c/{name}"]["verdict"] == "failed" and reason in found[f"c/{name}"]["note"]


def test_a_call_that_is_slow_less_often_than_a_round_lasts_counts(repo):
    for cost in 1, 21:
        body = f"for (int n = 1; wick_loop(t); n++) spend(200000 * (n % 100 ? 1 : {cost}));"
        repo.commit(without_counts(program({"a": body})))
    row = rows(repo.json("compare", "HEAD~1", "HEAD", status=1))["c/a"]
    assert row["change"] == pytest.approx(0.2, abs=0.03)


def test_the_budget_bounds_hangs(repo):
    names = [f"b{number}" for number in range(15)]
    repo.commit_times(dict.fromkeys(names, 100),
                      {"wick.yml": SCRIPTED_CONFIG + "measure: {timeout: 1s}\n"})
    repo.commit_times(dict.fromkeys(names, "hang"))
    found = rows(repo.json("compare", "HEAD~1", "HEAD", "--budget=2s", status=2)).values()
    hung = sum("timed out" in row["note"] for row in found)
    assert 1 <= hung <= 2 and sum("never reached" in row["note"] for row in found) == 15 - hung


def test_a_hang_that_outlasts_the_budget_is_still_a_failure(repo):
    repo.commit({"wick.yml": "suites: {c: {command: sh run.sh, timeout: 1s}}\n", "run.sh": ""})
    repo.commit({"run.sh": "sleep 600"})
    [row] = repo.json("compare", "HEAD~1", "HEAD", "--budget=100ms", status=2)["benchmarks"]
    assert "timed out" in row["note"]


def test_a_suspect_is_measured_first_and_a_short_budget_is_told_at_once(repo, tmp_path):
    times = {f"b{number:02}": 1000 for number in range(12)}
    repo.commit_times(times)
    worker = (repo.path / "worker.sh").read_text().replace(
        '    look_up "$2"\n', f'    look_up "$2"; echo "$2" >>"{tmp_path}/order"; sleep 0.02\n')
    repo.commit({"worker.sh": worker})
    repo.commit({"times": (repo.path / "times").read_text().replace("1000\tb09", "9000\tb09")})
    result = repo.wick("compare", "HEAD~1", "HEAD", "--budget=6s", status=None)
    assert result.returncode in (1, 3)
    assert "a verdict on every benchmark needs" in result.stderr
    order = (tmp_path / "order").read_text().split()
    assert [name for name, _ in itertools.groupby(order)][:13] == [*times, "b09"]


@pytest.mark.parametrize("pause, budget, is_short", [(0.15, "2s", True), (0, "10m", False)])
def test_a_budget_too_short_for_a_verdict_goes_to_rounds_that_count(repo, pause, budget, is_short):
    """Only the search for slow calls asks for over 100 samples, and only the head's are slow."""
    repo.commit_times({"a": 100000})
    worker = (repo.path / "worker.sh").read_text().replace(
        '    look_up "$2"\n',
        f'    look_up "$2"; sleep {pause}; [ -e slow ] && [ "$1" -gt 100 ] && value=900000\n')
    repo.commit({"worker.sh": worker})
    repo.commit({"slow": ""})
    result = repo.wick("compare", "HEAD~1", "HEAD", f"--budget={budget}", "--format=json",
                       status=None)
    assert ("a verdict on every benchmark needs" in result.stderr) == is_short
    assert (rows(json.loads(result.stdout))["s/a"]["head"]["high"] == 900000) == is_short
