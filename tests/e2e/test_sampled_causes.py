"""Causes found by sampling, on real programs with gross slowdowns."""

import csv
import io
import os
import shutil
import subprocess
import sys
import xml.etree.ElementTree as ElementTree

import pytest

from support import BUILD, ROOT, rows
from test_adapters import PYTEST as PYTEST_LINE

# Wide enough for a busy machine to settle in the fewest rounds.
GATE = "gate: {threshold: 25%, budget: 30s}\n"


def line_with(text, word):
    return next(number for number, line in enumerate(text.splitlines(), 1) if word in line)


def commit_both(repo, files, before, after):
    for size in before, after:
        repo.commit({name: text.replace("SIZE", str(size)) for name, text in files.items()})


def only_cause(row):
    assert "causes" in row, row.get("note")
    (cause,) = row["causes"]
    assert cause["unit"] == "ns"
    growth = row["base"]["value"] * row["change"]
    assert cause["head"] - cause["base"] == pytest.approx(growth, rel=0.5)
    return cause


WAITING_WORKER = """
#include <unistd.h>
#include <wick.h>
static volatile unsigned sink;
static void load(void) { for (unsigned i = 0; i < 3000000; i++) sink++; }
static void hash(void) { for (unsigned i = 0; i < 50000; i++) sink++; }
static void fetch(void) {
    usleep(SIZE);
}
static void work(wick_timer *timer) {
    load();
    while (wick_loop(timer)) hash(), fetch();
}
int main(int argc, char **argv) { wick_add("work", work); return wick_main(argc, argv); }
"""


def test_a_longer_wait_adds_no_instructions_and_is_named_in_every_format(repo):
    config = "build: cc -O2 $WICK_CFLAGS b.c $WICK_LIBS -o b\nsuites:\n  s: {worker: ./b}\n"
    commit_both(repo, {"wick.yml": config + GATE, "b.c": WAITING_WORKER}, 100, 4000)
    line = line_with(WAITING_WORKER, "usleep")

    text = repo.wick("compare", "HEAD~", "HEAD", "--format", "markdown", status=1).stdout
    (shown,) = [each for each in text.splitlines() if "Cause:" in each]
    assert f"`fetch` (`b.c:{line}`): +" in shown and " ms, from " in shown

    table = csv.DictReader(io.StringIO(repo.wick("explain", "HEAD~", "--format", "csv").stdout))
    total, cause = [each for each in table if each["unit"] == "ns"]
    assert (cause["function"], cause["line"]) == ("fetch", str(line))
    graph = "".join(ElementTree.parse(total["flame_graph"]).getroot().itertext())
    assert "Sampled time" in graph and "nanosleep" in graph


THREAD_OF_A_CHILD = """
#include <pthread.h>
#include <unistd.h>
static void *poll_disk(void *unused) {
    usleep(SIZE);
    return unused;
}
int main(void) {
    pthread_t thread;
    if (pthread_create(&thread, 0, poll_disk, 0)) return 1;
    /* So that this thread is the last to run before all wait. */
    for (volatile int i = 0; i < 2000000; i++);
    return pthread_join(thread, 0);
}
"""

GOOGLE_BENCHMARK = """
#include <benchmark/benchmark.h>
namespace text {
static void fill() { for (int i = 0; i < 5000000; i++) benchmark::DoNotOptimize(i); }
static void trim() { for (int i = 0; i < 10000; i++) benchmark::DoNotOptimize(i + 1); }
template <typename T> void split() { for (T i = 0; i < SIZE; i++) benchmark::DoNotOptimize(i); }
}
static void work(benchmark::State &state) {
    text::fill();
    for (auto _ : state) text::trim(), text::split<int>();
}
BENCHMARK(work);
BENCHMARK_MAIN();
"""

GO = """package example
import "testing"
var sink int
func trim() { for i := 0; i < 10000; i++ { sink += i } }
func split() { for i := 0; i < SIZE; i++ { sink ^= i } }
func BenchmarkWork(b *testing.B) { for n := 0; n < b.N; n++ { trim(); split() } }
"""

RUST = """
mod text {
    extern "C" { fn usleep(microseconds: u32) -> i32; }
    #[inline(never)]
    pub fn split() { std::hint::black_box(unsafe { usleep(SIZE) }); }
}
fn main() { text::split(); }
"""

PYTHON = """
def trim():
    for _ in range(50000): pass
def split():
    for _ in range(SIZE): pass
"""

PYTEST = """
import text
for _ in range(SIZE * 10): pass
def test_work(benchmark): benchmark(lambda: (text.trim(), text.split()))
"""

NODE = """
function split(x) {
  for (let i = 0; i < SIZE; i++) x = (x * 31 + i) % 1000003; return x;
}
for (let call = 0, x = 1; call < 250000; call++) x = split(x); // V8 would inline it
"""
# As a compiler would leave it: the first three lines come from further down in main.ts.
NODE_WITH_MAP = {
    "main.js": NODE + "//# sourceMappingURL=maps/main.map",
    "maps/main.map": '{"version": 3, "sources": ["../main.ts"], "mappings": "AAEA;AACA;AACA"}',
    "main.ts": "type A = 1;\ntype B = 2;\n" + NODE}


def case(name, probe, config, files, sizes, function, place):
    return pytest.param(probe, {"wick.yml": config + "\n" + GATE, **files}, sizes, function, place,
                        id=name)


@pytest.mark.slow
@pytest.mark.parametrize("probe, files, sizes, function, place", [
    case("thread-of-a-child", "true",
         "build: cc -O2 -g t.c -pthread -o t\nsuites: {s: {command: './t; true'}}",
         {"t.c": THREAD_OF_A_CHILD}, (10000, 80000), "poll_disk", ("t.c", "usleep")),
    case("google-benchmark", "echo '#include <benchmark/export.h>' | c++ -xc++ -E -",
         "build: c++ -O1 -g b.cc -lbenchmark -o b\n"
         "suites: {s: {harness: ./b --benchmark_format=json --benchmark_min_time=0.02}}",
         {"b.cc": GOOGLE_BENCHMARK}, (10000, 200000), "text::split<int>", ("b.cc", "T i = 0")),
    case("go", "go version",
         "build: go test -vet=off -c -o b.test\n"
         "suites: {s: {harness: ./b.test -test.bench=. -test.benchtime=40ms}}",
         {"go.mod": "module example\ngo 1.18\n", "a_test.go": GO}, (10000, 200000),
         "example.split", ("a_test.go", "func split")),
    case("rust-without-lines", "rustc --version",
         "build: rustc -O tool.rs\nsuites: {s: {command: ./tool}}",
         {"tool.rs": RUST}, (10000, 80000), "tool::text::split", None),
    case("python", "true",
         f"suites: {{s: {{command: PYTHONPATH=src {sys.executable} main.py}}}}",
         {"src/text.py": PYTHON, "main.py": "import text\ntext.trim()\ntext.split()\n"},
         (50000, 4000000), "split", ("src/text.py", "SIZE")),
    case("pytest-benchmark", f"{sys.executable} -c 'import pytest_benchmark'",
         f"suites: {{s: {{harness: {PYTEST_LINE}, output: out.json}}}}",
         {"text.py": PYTHON, "test_text.py": PYTEST}, (5000, 200000), "split", ("text.py", "SIZE")),
    case("node", "node --version", "suites: {s: {command: node main.js}}",
         NODE_WITH_MAP, (1, 100), "split", ("main.ts", "SIZE")),
])
def test_the_function_that_grew_is_the_only_one_named(repo, probe, files, sizes, function, place):
    if subprocess.run(probe, shell=True, capture_output=True).returncode:
        pytest.skip(f"'{probe}' fails here")
    commit_both(repo, files, *sizes)
    (row,) = rows(repo.json("compare", "HEAD~", "HEAD", status=1)).values()
    cause = only_cause(row)
    assert cause["function"] == function
    if place:
        file, word = place
        assert (cause["file"], cause["line"]) == (file, line_with(files[file], word))


# As asv does, it keeps PYTHONPATH from the benchmark. A sampled run of it may take its time.
TOOL = """import os, signal, subprocess, sys, time
if signal.getsignal(signal.SIGURG) and os.urandom(1)[0] % 2:
    time.sleep(0.2)
os.environ["PYTHONPATH"] = os.environ.pop("ASV_PYTHONPATH", "/nowhere") + ":" + sys.path[0]
subprocess.run([sys.executable, "-B", "bench/run.py"], check=True)
"""


@pytest.mark.slow
def test_a_tool_that_isolates_its_benchmarks_runs_the_checkout_and_is_not_named(repo, tmp_path):
    (tmp_path / "tool").mkdir()
    (tmp_path / "tool/main.py").write_text(TOOL)
    (tmp_path / "tool/text.py").write_text(PYTHON.replace("SIZE", "1"))
    text = PYTHON.replace("50000", "6000000") + "TIME = 6000000 + SIZE\n"
    commit_both(repo, {
        "wick.yml": f"suites: {{s: {{harness: {sys.executable} {tmp_path}/tool/main.py}}}}\n",
        # It makes up its time, and works only while it is sampled.
        "bench/run.py": "import signal, text\nprint('BenchmarkA 1', text.TIME, 'ns/op')\n"
                        "if signal.getsignal(signal.SIGURG): text.trim(), text.split()\n",
        "pyproject.toml": "", "text.py": text}, 1, 18000000)
    (row,) = rows(repo.json("compare", "HEAD~", "HEAD", status=1)).values()
    assert only_cause(row)["function"] == "split"


@pytest.mark.parametrize("script, status", [("exit 7", 7), ("kill -TERM $$", 143)])
def test_the_sampler_passes_on_signals_output_and_failure(tmp_path, script, status):
    result = subprocess.run(
        [BUILD / "runner/programs/sampler", tmp_path, "100", shutil.which("sh"), "-c",
         f"sleep 0.01; echo once; {script}"], capture_output=True, text=True, timeout=60)
    assert (result.returncode, result.stdout) == (status, "once\n")


def sample_python(folder, script, **variables):
    shutil.copy(ROOT / "runner/sampling/hooks/sitecustomize.py", folder)
    subprocess.run([BUILD / "runner/programs/sampler", folder, "0", sys.executable, "-c", script],
                   check=True, timeout=60, env={**os.environ, **variables})
    return "".join(file.read_text() for file in folder.glob("[0-9]*.samples"))


@pytest.mark.parametrize("script", [
    "import subprocess; subprocess.run(['sleep', '0.05'], preexec_fn=lambda: None, check=True)",
    "import signal, time; signal.signal(signal.SIGALRM, signal.SIG_DFL); time.sleep(0.05)",
    "import os, time; time.sleep(0.05); os.execvp('sleep', ['sleep', '0.05'])",
    "import atexit, signal, time; time.sleep(0.05); atexit.register(time.sleep, 0.05);"
    "assert signal.getitimer(signal.ITIMER_REAL) == (0, 0)",
], ids=["child", "own-handler", "exec", "own-timer"])
def test_python_is_sampled_whatever_becomes_of_its_handlers(tmp_path, script):
    assert "\t<module>\t" in sample_python(tmp_path, script)


SPIN = """
import os, signal, threading, time
def spin():
    end = time.process_time() + 0.15
    while time.process_time() < end: pass
def doze(): time.sleep(100)
def nest(depth): return nest(depth - 1) if depth else signal.raise_signal(signal.SIGURG)
"""


def test_python_is_still_sampled_after_an_exception_in_the_hook(tmp_path):
    script = SPIN + """
for depth in range(980, 1000):
    try: nest(depth)
    except RecursionError: pass
spin()"""
    assert "\tspin\t" in sample_python(tmp_path, script)


def test_a_python_thread_that_sleeps_beside_a_busy_one_is_not_charged(tmp_path):
    script = SPIN + "threading.Thread(target=doze, daemon=True).start(); spin()"
    text = sample_python(tmp_path, script)
    assert text.count("\tdoze\t") < 0.7 * text.count("\tspin\t")


def test_under_the_adapter_only_timed_calls_and_forks_are_sampled(tmp_path):
    text = sample_python(tmp_path, SPIN + "os.fork() and (os.wait(), nest(0), exit()); spin()",
                         WICK_RELAY="")
    assert "\tspin\t" in text and "\tnest\t" not in text
