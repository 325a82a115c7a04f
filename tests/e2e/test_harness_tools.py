"""Google Benchmark and Go, live. Each has a benchmark `grows`, which a commit
makes ten times slower, and one named `steady`. Each logs the benchmarks that it runs to $CALLS."""

import subprocess
from itertools import groupby

import pytest

from support import rows

pytestmark = pytest.mark.slow

GOOGLE_BENCHMARK = {
    "wick.yml": """
build: c++ -O1 $WICK_CFLAGS bench.cc -lbenchmark $WICK_LIBS -o bench
suites:
  s: {harness: ./bench --benchmark_format=json --benchmark_min_time=0.002}
""",
    "bench.cc": """
#include <benchmark/benchmark.h>
#include <stdio.h>
#include <stdlib.h>
#include "steps"
static void spin(benchmark::State &state, const char *name, int steps) {
    FILE *calls = fopen(getenv("CALLS"), "a");
    fprintf(calls, "%s\\n", name);
    fclose(calls);
    for (auto _ : state)
        for (int i = 0; i < steps; i++) benchmark::DoNotOptimize(i);
}
template <typename T> void grows(benchmark::State &state) { spin(state, "grows", STEPS); }
static void steady(benchmark::State &state) { spin(state, "steady", 1000); }
BENCHMARK(grows<int *>)->Arg(8)->UseRealTime();
BENCHMARK(steady);
BENCHMARK_MAIN();
""",
}

GO = {
    "wick.yml": """
build: go test -c -o bench.test
suites:
  s: {harness: ./bench.test -test.run=NONE -test.bench=. -test.benchtime=1000x}
""",
    "go.mod": "module example\ngo 1.18\n",
    "spin_test.go": """package example
import ("os"; "testing")
var sink int
func spin(b *testing.B, name string, steps int) {
    calls, _ := os.OpenFile(os.Getenv("CALLS"), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0600)
    calls.WriteString(name + "\\n")
    calls.Close()
    b.ResetTimer()
    for n := 0; n < b.N*steps; n++ { sink += n }
}
func BenchmarkSpin(b *testing.B) {
    b.Run("grows(size-8)", func(b *testing.B) { spin(b, "grows", steps) })
    b.Run("steady", func(b *testing.B) { spin(b, "steady", 1000) })
}
""",
}

# The project, the file that sets the work, and a command that succeeds where the tool is installed.
TOOLS = {
    "google-benchmark": (GOOGLE_BENCHMARK, "steps", "#define STEPS {}\n",
                         "echo '#include <benchmark/export.h>' | c++ -xc++ -E -"),
    "go": (GO, "steps.go", "package example\nconst steps = {}\n", "go version"),
}

# Wide enough for a busy machine to settle in the fewest rounds.
GATE = "gate: {threshold: 200%}\nmeasure: {instructions: false, processes: 2}\n"


@pytest.mark.parametrize("tool", TOOLS)
def test_a_real_slowdown_is_caught_and_unchanged_code_passes(repo, tmp_path, tool):
    files, steps_file, steps, probe = TOOLS[tool]
    if subprocess.run(probe, shell=True, capture_output=True).returncode:
        pytest.skip(f"{tool} is not installed")
    repo.commit({**files, "wick.yml": files["wick.yml"] + GATE, steps_file: steps.format(1000)})
    repo.commit({steps_file: steps.format(10000)})
    calls = tmp_path / "calls"
    env = {"CALLS": calls, "GOCACHE": tmp_path / "go"}

    report = repo.json("compare", "HEAD^", "HEAD", status=1, env=env)
    assert sorted(("grows" in name, row["verdict"]) for name, row in rows(report).items()) == [
        (False, "unchanged"), (True, "regressed")]

    calls.unlink()
    assert len(rows(repo.json("run", "--filter", "*grows*", env=env))) == 1
    ran = [name for name, _ in groupby(calls.read_text().split())]
    assert ran == ["grows", "steady", "grows"], "only the first process runs everything"
