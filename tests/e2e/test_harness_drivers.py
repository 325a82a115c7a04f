"""Google Benchmark, Go and Criterion, live, under lines that would take seconds for each benchmark.

A call of `steady` spins until its thread has had 200 µs of CPU time, so its own time is known on
any machine. The head makes `grows` spin ten times as long, and `sleeps` sleep after spinning.
"""

import contextlib
import os
import shutil
import subprocess
import sys

import pytest

import criterion
from support import ROOT, rows

pytestmark = pytest.mark.slow

# Wide enough for a busy machine to settle in the fewest rounds.
GATE = "gate: {threshold: 100%}\nmeasure: {instructions: false, processes: 5}\n"
STEADY_NS = 200e3


def skip_unless(probe):
    if subprocess.run(probe, shell=True, capture_output=True).returncode:
        pytest.skip(f"'{probe}' fails")


def verdicts(report):
    return {name.removeprefix("s/"): row["verdict"] for name, row in rows(report).items()}


def value_beside_a_neighbour(repo, name, **options):
    """By the wall clock, it would be about twice as much."""
    cpu = max(os.sched_getaffinity(0))

    def confine():
        os.sched_setaffinity(0, {cpu})
        with contextlib.suppress(PermissionError):
            os.setpriority(os.PRIO_PROCESS, 0, -10)

    spin = [sys.executable, "-c", "while True: pass"]
    with subprocess.Popen(spin, preexec_fn=confine) as spinner:
        try:
            report = repo.json("run", "--filter", name, preexec_fn=confine, **options)
        finally:
            spinner.kill()
    (row,) = rows(report).values()
    return row["value"]


GOOGLE_BENCHMARK = """
#include <benchmark/benchmark.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>
static long now() {
    timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return time.tv_sec * 1000000 + time.tv_nsec / 1000;
}
static const bool is_head = access("head", F_OK) == 0;
static void spin(benchmark::State &state, const char *name, int spinning, int sleeping) {
    FILE *calls = fopen(getenv("CALLS"), "a");
    fprintf(calls, "%s\\n", name);
    fclose(calls);
    for (auto _ : state) {
        for (long end = now() + spinning; now() < end;) {}
        if (sleeping) usleep(sleeping);
    }
}
template <class T> void grows(benchmark::State &s) { spin(s, "grows", is_head ? 2000 : 200, 0); }
void sleeps(benchmark::State &s) { spin(s, "sleeps", 200, is_head ? 2000 : 0); }
void steady(benchmark::State &s) { spin(s, "steady", 200, 0); }
void pauses(benchmark::State &state) {
    for (auto _ : state) {
        state.PauseTiming();
        for (long end = now() + 1000; now() < end;) {}
        state.ResumeTiming();
        for (long end = now() + 50; now() < end;) {}
    }
    state.counters["calls"] = state.iterations();
}
void crashes(benchmark::State &s) { is_head ? abort() : steady(s); }
BENCHMARK(grows<int *>)->Arg(8)->UseRealTime();
BENCHMARK(sleeps);
BENCHMARK(steady);
BENCHMARK(crashes);
int main(int count, char **words) {
    if (getenv("BANNER")) printf("process %d\\n", getpid());
    if (getenv("PAUSES")) benchmark::RegisterBenchmark("pauses", pauses);
    benchmark::Initialize(&count, words);
    benchmark::RunSpecifiedBenchmarks();
}
"""


def test_google_benchmark(repo, tmp_path):
    skip_unless("echo '#include <benchmark/export.h>' | c++ -xc++ -E -")
    subprocess.run(["c++", "-xc++", "-", "-lbenchmark", "-o", repo.path / "bench"], check=True,
                   input=GOOGLE_BENCHMARK, text=True)
    line = "./bench --benchmark_out=out.json --benchmark_min_time=100 --benchmark_repetitions=9"
    repo.commit({"wick.yml": f"suites:\n  s: {{harness: {line}, output: out.json}}\n{GATE}"})
    repo.commit({"head": ""})
    env = {"CALLS": tmp_path / "calls"}

    assert value_beside_a_neighbour(repo, "s/steady", env=env) == pytest.approx(STEADY_NS, rel=0.25)
    assert set(env["CALLS"].read_text().split()) == {"steady"}, "listing runs nothing"
    report = repo.json("run", "--filter", "s/pauses", env={**env, "PAUSES": 1})
    assert rows(report, "calls")["s/pauses"]["value"] < 600, "pauses are not taken for set-up"

    expected = {"grows<int *>/8/real_time": "regressed", "sleeps": "regressed",
                "steady": "unchanged", "crashes": "failed"}
    report = repo.json("compare", "HEAD^", "HEAD", status=2, env=env)
    assert verdicts(report) == expected
    assert rows(report)["s/steady"]["head"]["value"] == pytest.approx(STEADY_NS, rel=0.25)
    assert verdicts(repo.json("compare", "HEAD^", "HEAD^", "--filter", "s/[cp]r*",
                              env={**env, "BANNER": 1})) == {"crashes": "unchanged"}


# Each reports the microseconds that the environment sets for its side. `get` pays so many for each
# call that `put` has made, or another amount if that has made none.
STORE = """
#include <benchmark/benchmark.h>
#include <stdlib.h>
#include <unistd.h>
static double put, each, hit, miss, stored;
static void spend(benchmark::State &state, double us) {
    for (auto _ : state) state.SetIterationTime(1e-6 * us);
}
void Put(benchmark::State &state) { stored = state.max_iterations; spend(state, put); }
void Get(benchmark::State &state) { spend(state, stored ? hit + each * stored : miss); }
BENCHMARK(Put)->UseManualTime();
BENCHMARK(Get)->UseManualTime();
int main(int count, char **words) {
    sscanf(getenv(access("head", F_OK) ? "BASE" : "HEAD"), "%lf %lf %lf %lf",
           &put, &each, &hit, &miss);
    usleep(atoi(getenv("START_US")));
    benchmark::Initialize(&count, words);
    benchmark::RunSpecifiedBenchmarks();
}
"""


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    skip_unless("echo '#include <benchmark/export.h>' | c++ -xc++ -E -")
    program = tmp_path_factory.mktemp("store") / "bench"
    subprocess.run(["c++", "-xc++", "-", "-lbenchmark", "-o", program], check=True, input=STORE,
                   text=True)
    return program


@pytest.mark.parametrize("base, head, start_us, status", [
    ("400 0 100 100", "400 0 300 100", 0, 1), ("400 0 100 100", "400 0 300 100", 35000, 1),
    ("400 1 0 100", "100 1 0 100", 0, 0),
    ("400 0 100 300", "400 0 300 300", 0, 0), ("400 0 100 300", "400 0 300 300", 35000, 0)],
    ids=["slower hits", "in one process", "more is stored", "luck", "luck in one process"])
def test_what_an_earlier_benchmark_leaves(repo, store, base, head, start_us, status):
    """A program that is slow to start runs its benchmarks in one process."""
    shutil.copy(store, repo.path)
    repo.commit({"wick.yml": "suites: {s: {harness: ./bench --benchmark_format=json}}\n"
                             "measure: {instructions: false}\n"})
    repo.commit({"head": ""})
    report = repo.json("compare", "HEAD^", "HEAD", status=status,
                       env={"BASE": base, "HEAD": head, "START_US": start_us})
    if status:
        assert rows(report)["s/Get/manual_time"]["change"] == pytest.approx(2)


GO = {
    "wick.yml": "suites:\n  s:\n    harness: cd module && NOTE='a b' go test -vet=off -bench . "
                f"-benchtime=100s -count 9 ./... 2>&1 | tee log\n{GATE}",
    "module/go.mod": "module example\ngo 1.18\n",
    "module/inner/spin_test.go": """package inner
import ("fmt"; "os"; "reflect"; "runtime"; "syscall"; "testing"; "time"; "unsafe")
func now() int64 {
    var time syscall.Timespec
    syscall.RawSyscall(syscall.SYS_CLOCK_GETTIME, 2, uintptr(unsafe.Pointer(&time)), 0)
    return time.Nano() / 1000
}
func spin(b *testing.B, spinning int64, sleeping time.Duration) {
    for n := 0; n < b.N; n++ {
        for end := now() + spinning; now() < end; {}
        time.Sleep(sleeping * time.Microsecond)
    }
}
func BenchmarkSpin(b *testing.B) {
    if os.Getenv("NOTE") != "a b" { b.Fatal("the line's variable is missing") }
    var more int64
    if _, err := os.Stat("head"); err == nil { more = 1800 }
    b.Run("grows(size)-8", func(b *testing.B) { spin(b, 200 + more, 0) })
    b.Run("sleeps", func(b *testing.B) { spin(b, 200, time.Duration(more)) })
    b.Run("steady", func(b *testing.B) {
        b.StopTimer()
        time.Sleep(time.Millisecond)
        for end := now() + 5000; now() < end; {}
        start := time.Now().UnixNano()
        b.StartTimer()
        spin(b, 200, 0)
        b.StopTimer()
        if log, err := os.OpenFile(os.Getenv("LOOPS"), os.O_APPEND|os.O_WRONLY, 0); err == nil {
            fmt.Fprintln(log, more, reflect.ValueOf(spin).Pointer(), start, time.Now().UnixNano())
        }
    })
    b.Run("skips", func(b *testing.B) { if more > 0 { b.Skip("no disk") }; spin(b, 200, 0) })
}
func BenchmarkCores(b *testing.B) {
    b.Run("one", func(b *testing.B) { spin(b, 200, 0); cores(b) })
    b.Run("all", func(b *testing.B) {
        if b.N > 1 { for end := now() + 100000; now() < end; {} }
        b.ResetTimer()
        b.RunParallel(func(pb *testing.PB) { for pb.Next() { now() } })
        cores(b)
    })
}
func cores(b *testing.B) { b.ReportMetric(float64(runtime.NumCPU()), "cores") }
func BenchmarkStore(b *testing.B) {
    ran := map[string]int{}
    var more int64
    if _, err := os.Stat("head"); err == nil { more = 60 }
    for _, n := range []string{"1", "2"} {
        fill, read := "fill" + n, "read" + n
        b.Run(fill, func(b *testing.B) { ran[fill] = b.N; spin(b, 20 + more, 0); others(b, ran) })
        b.Run(read, func(b *testing.B) {
            spin(b, 20, 0)
            others(b, ran)
            b.ReportMetric(float64(ran[fill]), "stored")
        })
    }
}
var was_opened bool
func BenchmarkOpen(b *testing.B) { was_opened = true; spin(b, 20, 0) }
func BenchmarkRead(b *testing.B) { if !was_opened { b.Fatal("closed") }; spin(b, 20, 0) }
func others(b *testing.B, ran map[string]int) { b.ReportMetric(float64(len(ran)), "ran") }
var heap [][]*int
func BenchmarkCollect(b *testing.B) {
    for len(heap) < 1000 {
        row := make([]*int, 1000)
        for i := range row { row[i] = new(int) }
        heap = append(heap, row)
    }
    var before, after runtime.MemStats
    runtime.ReadMemStats(&before)
    b.ResetTimer()
    for n := 0; n < b.N; n++ {
        for end := now() + 200; now() < end; {}
        garbage = make([]byte, 40000)
    }
    runtime.ReadMemStats(&after)
    b.ReportMetric(float64(after.NumGC - before.NumGC), "collections")
}
var garbage []byte
func TestNothing(t *testing.T) { fmt.Println("chatter") }
""",
}


REREAD_SPY = """#include <stdio.h>
#include <stdlib.h>
int posix_fadvise(int file, long start, long size, int advice) {
    char link[40], path[4096];
    FILE *log = fopen(getenv("REREAD"), "a");
    sprintf(link, "/proc/self/fd/%d", file);
    fprintf(log, "%s\\n", realpath(link, path));
    return fclose(log);
}
"""


def test_go(repo, tmp_path):
    skip_unless("go version")
    repo.commit(GO)
    repo.commit({"module/inner/head": ""})
    name = "s/example/inner.Benchmark"
    log = tmp_path / "loops"
    log.touch()

    (tmp_path / "spy.c").write_text(REREAD_SPY)
    subprocess.run(["cc", "-shared", "-fPIC", "spy.c", "-o", "spy.so"], cwd=tmp_path, check=True)
    report = repo.json("compare", "HEAD^", "HEAD", "--filter", name + "Spin/*", status=1,
                       env={"LOOPS": log, "REREAD": tmp_path / "reread",
                            "LD_PRELOAD": tmp_path / "spy.so",
                            "ASAN_OPTIONS": "verify_asan_link_order=0"})
    assert ".test.wick-" in (tmp_path / "reread").read_text(), "a layout gets other pages too"
    found = {key.rpartition("/")[2]: row for key, row in rows(report).items()}
    assert {key: found[key]["verdict"] for key in ("grows(size)-8", "sleeps")} == {
        "grows(size)-8": "regressed", "sleeps": "regressed"}
    assert found["sleeps"]["head"]["value"] > 9 * STEADY_NS
    assert found["steady"]["verdict"] == "unchanged"
    assert found["steady"]["head"]["value"] == pytest.approx(STEADY_NS, rel=0.2)
    loops = [[int(word) for word in line.split()] for line in log.read_text().splitlines()]
    assert len({address for _, address, _, _ in loops}) == 4, "code layouts"
    assert any(one[0] != other[0] and one[2] < other[2] < one[3]
               for one in loops for other in loops), "the sides run together"
    assert "skipped" in found["skips"]["note"] and found["skips"]["head"] is None

    report = repo.json("compare", "HEAD^", "HEAD", "--filter", name + "Store/*2", "--budget=1s",
                       "--filter", name + "Read", "--db", tmp_path / "db", status=None)
    assert rows(report)[name + "Read"]["head"]["value"] > 0, "it fails alone, so Open goes first"
    assert [row["head"]["value"] for row in rows(report, "ran").values()] == [1, 1], "only fill2"
    (stored,) = rows(report, "stored").values()
    assert stored["base"]["value"] == stored["head"]["value"] > 0

    # A test that the build compiles has no clock of wick's.
    repo.commit({"wick.yml": "build: cd module && go test -vet=off -c -o ../t ./inner\nsuites:\n"
                             f"  s: {{harness: NOTE='a b' ./t -test.bench=.}}\n{GATE}"})
    report = repo.json("run", "--filter", name + "Co*")
    assert rows(report, "cores")[name + "Cores/one"]["value"] == 1
    assert rows(report, "cores")[name + "Cores/all"]["value"] == len(os.sched_getaffinity(0))
    assert rows(report, "collections")[name + "Collect"]["value"] >= 1
    # Last, or the neighbour would spin for as long as the build takes.
    assert value_beside_a_neighbour(repo, name + "Spin/sleeps") == pytest.approx(STEADY_NS, rel=0.5)


RUST_SPIN = """
extern "C" { fn clock_gettime(clock: i32, time: *mut [isize; 2]) -> i32; }
fn now() -> isize {
    let mut time = [0; 2];
    unsafe { clock_gettime(3, &mut time) };
    time[0] * 1000000 + time[1] / 1000
}
fn spin(time: isize) { let end = now() + time; while now() < end {} }
"""

CRITERION = {
    **criterion.FILES,
    # A user's flags for a newer Criterion, which 0.3 refuses.
    "wick.yml": f"build: {criterion.BUILD_LINE}\nsuites:\n  s:\n    harness: cargo bench "
                '--target-dir target -- --noplot --warm-up-time 0.02 --measurement-time 0.05 '
                f'"$WICK_FILTER"\n{GATE}',
    "src/lib.rs": "#[test] fn nothing() {}",
    "benches/all.rs": """
use criterion::{criterion_group, criterion_main, Criterion, Throughput};
use std::time::Duration;
""" + RUST_SPIN + """
fn all(criterion: &mut Criterion) {
    let is_head = std::path::Path::new("head").exists();
    let mut long = criterion.benchmark_group("long");
    long.warm_up_time(Duration::from_secs(10)).measurement_time(Duration::from_secs(20));
    long.throughput(Throughput::Bytes(200));
    long.bench_function("grows (a+b)", |b| b.iter(|| spin(if is_head { 2000 } else { 200 })));
    long.bench_function("steady", |b| b.iter(|| spin(200)));
    long.bench_function("x".repeat(120), |b| b.iter(|| spin(200)));
    long.finish();
    let mut short = criterion.benchmark_group("short");
    short.warm_up_time(Duration::from_millis(2)).measurement_time(Duration::from_millis(10));
    short.bench_function("sleeps", |b| b.iter(|| {
        spin(200);
        if is_head { std::thread::sleep(Duration::from_millis(2)) }
    }));
}
criterion_group!(benches, all);
criterion_main!(benches);
""",
}


def test_criterion(repo):
    if not criterion.is_installed():
        pytest.skip("Cargo or Debian's librust-criterion-dev is not installed")
    criterion.compile_once()
    repo.commit(CRITERION)
    repo.commit({"head": ""})
    report = repo.json("compare", "HEAD^", "HEAD", status=1)
    found = verdicts(report)
    assert found["long/grows (a+b)"] == found["short/sleeps"] == "regressed"
    assert set(found) == {"long/grows (a+b)", "short/sleeps", "long/steady", f"long/{'x' * 95}..."}
    for name in set(found) - {"long/grows (a+b)", "short/sleeps"}:
        assert rows(report)[f"s/{name}"]["head"]["value"] == pytest.approx(STEADY_NS, rel=0.25)
    assert rows(report, "throughput")["s/long/steady"]["head"]["value"] == pytest.approx(
        200 / STEADY_NS * 1e9, rel=0.25)


LIBTEST = {
    "Cargo.toml": '[package]\nname = "example"\nversion = "0.1.0"\n[workspace]\n',
    "wick.yml": "build: RUSTC_BOOTSTRAP=1 cargo bench --target-dir target --no-run\nsuites:\n"
                "  s: {harness: RUSTC_BOOTSTRAP=1 cargo bench --target-dir target -- --skip no}\n"
                "measure: {instructions: false, processes: 2}\n",
    "src/lib.rs": """#![feature(test)]
extern crate test;
""" + RUST_SPIN + """
#[bench] fn rare(b: &mut test::Bencher) {
    assert!(std::env::args().next().unwrap().contains(".wick-"), "it has one layout");
    let mut calls = 0;
    b.bytes = 20000;
    b.iter(|| { calls += 1; spin(if calls % 25 == 0 { 2600 } else { 100 }) })
}
#[bench] fn naps(b: &mut test::Bencher) {
    let (mut calls, nap) = (0, std::time::Duration::from_millis(10));
    b.iter(|| { calls += 1; if calls % 50 == 0 { std::thread::sleep(nap) } })
}
#[bench] fn clocked(b: &mut test::Bencher) {
    let (mut calls, nap) = (0, std::time::Duration::from_millis(100));
    b.iter(|| {
        calls += 1;
        if calls % 250 == 0 { std::thread::sleep(nap) } else if calls == 1 { spin(1000) }
        std::time::Instant::now()
    })
}
#[bench] fn not_selected(_: &mut test::Bencher) { panic!() }
#[bench] #[ignore] fn ignored(_: &mut test::Bencher) { panic!() }
""",
}


def test_libtest_is_timed_by_the_mean_in_several_layouts(repo):
    """The median of its short samples would be 100 µs, and for `naps` and `clocked` some ns."""
    skip_unless("cargo --version")
    repo.commit(LIBTEST)
    report = repo.json("run")
    values = {name: row["value"] for name, row in rows(report).items()}
    assert values.pop("s/naps") > STEADY_NS / 20 and values.pop("s/clocked") > STEADY_NS / 20
    assert values == {"s/rare": pytest.approx(STEADY_NS, rel=0.25)}
    assert rows(report, "throughput")["s/rare"]["value"] == pytest.approx(1e8, rel=0.25)


# It answers as Criterion does under wick's clock, and has waited in every PERIOD-th run.
WAITER = r"""
#include "runner/programs/libclock/clock.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
const char *title = "Criterion Benchmark";
int main(int count, char **words) {
    for (int i = 1; i < count; i++)
        if (strcmp(words[i], "--list") == 0) return puts("work: bench") < 0;
    FILE *log = fopen(getenv("CALLS"), "a");
    fputc(getenv(CLOCK_HASTE) ? 'o' : 'w', log);
    if (getenv(CLOCK_HASTE) && ftell(log) % atoi(getenv("PERIOD")) == 0)
        return fputs(CLOCK_SAYS_WAITED "\n", stderr), 75;
    if (getenv(CLOCK_HASTE)) fputs(CLOCK_SAYS_OWN "8000000e-9\n", stderr);
    puts("work                    time:   [1.0000 us 1.0000 us 1.0000 us]");
}
"""


@pytest.mark.parametrize("period, is_waiter", [(20, False), (5, True)])
def test_a_rare_wait_stays_an_accident_over_many_rounds(repo, tmp_path, period, is_waiter):
    subprocess.run(["cc", f"-I{ROOT}", "-xc", "-", "-o", repo.path / "bench"], check=True,
                   input=WAITER, text=True)
    repo.commit({"wick.yml": "suites: {s: {harness: ./bench --bench}}\nmeasure: {processes: 80}\n"})
    repo.wick("run", env={"CALLS": tmp_path / "calls", "PERIOD": period})
    clocks = (tmp_path / "calls").read_text()
    assert len(clocks) >= 80 and ("w" in clocks) == is_waiter


def test_a_hang_while_listing_costs_one_timeout_and_is_named(repo, tmp_path):
    skip_unless("go version")
    repo.commit({"go.mod": "module a\n", "a_test.go": f"""package a
import ("os"; "testing"; "time")
func BenchmarkHangs(b *testing.B) {{
    os.CreateTemp("{tmp_path}", "start")
    time.Sleep(time.Hour)
}}""", "wick.yml": "build: go test -vet=off -c -o t\n"
                 "suites: {s: {harness: ./t -test.bench=., timeout: 3s}}\n"})
    assert "BenchmarkHangs" in repo.wick("run", status=2).stderr
    assert len(list(tmp_path.glob("start*"))) == 1
