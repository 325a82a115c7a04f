"""The output of the tools that are installed, read straight from them."""

import shutil
import subprocess
import sys

import pytest

from import_support import read, values_read

pytestmark = pytest.mark.slow


def run(folder, *command):
    if not shutil.which(command[0]):
        pytest.skip(f"{command[0]} is not installed")
    return subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                          encoding="utf-8").stdout


def check(folder, text, slow, failed=None):
    """`slow` sleeps for 2 ms, three times."""
    table = values_read(read(folder, text))
    samples, unit, _ = table[slow, "time"]
    assert (len(samples), unit) == (3, "ns")
    assert all(2e6 <= value < 2e9 for value in samples)
    assert not failed or isinstance(table[failed, "time"], str)


def test_hyperfine(tmp_path):
    crash = "sh -c 'kill $$'"
    run(tmp_path, "hyperfine", "-N", "-i", "-r3", "--export-json", "out", "sleep 0.002", crash)
    check(tmp_path, (tmp_path / "out").read_text(), "sleep 0.002", crash)


def test_pytest_benchmark(tmp_path):
    pytest.importorskip("pytest_benchmark")
    (tmp_path / "test_it.py").write_text(
        "import time\n"
        "def test_slow(benchmark): benchmark.pedantic(time.sleep, [0.002], rounds=3)\n")
    run(tmp_path, sys.executable, "-m", "pytest", "--benchmark-json=out")
    check(tmp_path, (tmp_path / "out").read_text(), "test_it.py::test_slow")


@pytest.mark.parametrize("flag", ["-benchmem", "-json"])
def test_go(tmp_path, flag):
    (tmp_path / "go.mod").write_text("module demo\n")
    (tmp_path / "a_test.go").write_text("""package demo
        import ("testing"; "time")
        func BenchmarkSlow(b *testing.B) { time.Sleep(2 * time.Millisecond) }
        func BenchmarkBad(b *testing.B) { b.Fatal("no") }""")
    text = run(tmp_path, "go", "test", "-vet=off", "-bench=.", "-benchtime=1x", "-count=3", flag)
    check(tmp_path, text, "demo.BenchmarkSlow", "demo.BenchmarkBad")


def test_google_benchmark(tmp_path):
    (tmp_path / "a.cc").write_text("""#include <benchmark/benchmark.h>
        #include <cstdio>
        #include <unistd.h>
        void Slow(benchmark::State &s) { puts("loading"); for (auto _ : s) usleep(2000); }
        void Bad(benchmark::State &s) { s.SkipWithError("no"); }
        BENCHMARK(Bad);
        BENCHMARK(Slow)->Unit(benchmark::kMillisecond)->Iterations(1)->Repetitions(3);
        BENCHMARK_MAIN();""")
    log = run(tmp_path, "c++", "a.cc", "-lbenchmark", "-pthread")
    if "benchmark.h: No such file" in log:
        pytest.skip("Google Benchmark is not installed")
    text = run(tmp_path, tmp_path / "a.out", "--benchmark_format=json")
    assert "--benchmark_out" in read(tmp_path, text)["error"]  # "loading" is inside the JSON
    run(tmp_path, tmp_path / "a.out", "--benchmark_out=out")
    check(tmp_path, (tmp_path / "out").read_text(), "a.out/Slow/iterations:1/repeats:3",
          "a.out/Bad")
