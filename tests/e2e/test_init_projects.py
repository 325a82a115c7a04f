"""`wick init` on small real projects: the config must run, and must see each side's own code."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from support import rows

pytestmark = pytest.mark.slow

# The python3 that has pytest comes first.
PATH = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}

C_LIBRARY = {
    "include/sum/sum.h": '#ifdef __cplusplus\nextern "C"\n#endif\nunsigned sum(void);\n',
    "src/limit.h": "unsigned limit(void);\n",
    "src/limit.c": '#include "limit.h"\nunsigned limit(void) { return WORK; }\n',
    "src/sum.c": """#include <sum/sum.h>
#include "limit.h"
unsigned sum(void) {
    unsigned total = 0;
    for (unsigned i = limit(); i > 0; i--) total = total * total + i;
    return total;
}
""",
    "src/tool.c": "#include <sum/sum.h>\nint main(void) { return !sum(); }\n",
    "tests/helper.c": "#include <sum/sum.h>\n#error needs a test framework\n",
}

LIBWICK = {**C_LIBRARY, "perf/speed test.cc": """#include <wick.h>
#include "sum/sum.h"
static void all(wick_timer *t) { while (wick_loop(t)) wick_keep(sum()); }
int main(int argc, char **argv) { wick_add("sum", all); return wick_main(argc, argv); }
"""}

CMAKE = {
    **C_LIBRARY,
    "CMakeLists.txt": """cmake_minimum_required(VERSION 3.14)
project(sum C CXX)
option(SUM_BUILD_BENCHMARKS "" OFF)
add_library(sum src/sum.c src/limit.c)
target_include_directories(sum PUBLIC include)
add_library(helper tests/helper.c)
if(SUM_BUILD_BENCHMARKS)
  add_subdirectory(perf)
endif()
""",
    "perf/CMakeLists.txt": """find_package(benchmark REQUIRED)
foreach(name adding)
  add_executable(bm_${name} ${name}.cc)
  set_target_properties(bm_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_SOURCE_DIR}/bin)
  target_link_libraries(bm_${name} sum benchmark::benchmark)
endforeach()
""",
    "perf/adding.cc": """#include <benchmark/benchmark.h>
#include <sum/sum.h>
static void Sum(benchmark::State &state) { for (auto _ : state) benchmark::DoNotOptimize(sum()); }
BENCHMARK(Sum);
BENCHMARK_MAIN();
""",
}

GO_LIBRARY = {
    "go.mod": "module example.invalid/sum\n\ngo 1.19\n",
    "sum/sum.go": "package sum\nvar Total int\n"
                  "func Sum() { total := 1\n"
                  "for i := 0; i < WORK; i++ { total = total*total + i }\nTotal = total }\n",
}
GO = {**GO_LIBRARY, "sum/sum_test.go": """package sum
import "testing"
func BenchmarkSum(b *testing.B) { for i := 0; i < b.N; i++ { Sum() } }
"""}

CARGO_LIBRARY = {
    "Cargo.toml": '[package]\nname = "sum"\nversion = "0.1.0"\nedition = "2021"\n',
    "src/lib.rs": "pub fn sum() -> u64 { (0..WORK).map(std::hint::black_box).sum() }\n",
}
CARGO = {**CARGO_LIBRARY, "benches/adding.rs": """#![feature(test)]
extern crate test;
#[bench]
fn all(bencher: &mut test::Bencher) { bencher.iter(sum::sum) }
"""}

PYTHON_LIBRARY = {
    "pyproject.toml": '[tool.pytest.ini_options]\naddopts = "--benchmark-skip"\n',
    "src/summing/__init__.py": "def total():\n    return sum(range(WORK))\n",
}
PYTHON = {**PYTHON_LIBRARY, "perf/bench_total.py": """import summing
def test_total(
    tmp_path,
    benchmark,
):
    benchmark(summing.total)
"""}

PROBES = {
    "c++": ["c++", "--version"],
    "Google Benchmark": ["pkg-config", "benchmark"],
    "go": ["go", "version"],
    "cargo": ["cargo", "--version"],
    "pytest-benchmark": [sys.executable, "-c", "import pytest_benchmark"],
}


def require(tool):
    probe = PROBES[tool]
    if not shutil.which(probe[0]) or subprocess.run(probe, capture_output=True).returncode:
        pytest.skip(f"{tool} is not installed")


def with_work(files, work):
    return {path: text.replace("WORK", str(work)) for path, text in files.items()}


def set_up(repo, tool, files):
    require(tool)
    repo.commit(with_work(files, 1000))
    written = [file["path"] for file in repo.json("init", env=PATH)["files"]]
    assert len(repo.git("status", "--porcelain", "-uall").splitlines()) == len(written)
    repo.commit()
    return written


def run(repo, tmp_path):
    """`wick run` with the config as written, but for how often it starts the tool."""
    config = tmp_path / "brief.yml"
    config.write_text((repo.path / "wick.yml").read_text() + "measure: {processes: 1}\n")
    # With an earlier commit in its database, it would also measure the two in paired rounds.
    db = tmp_path / f"{repo.git('rev-parse', 'HEAD')}.db"
    # Left to share ours, a pytest that is measured would spend minutes deleting old tests' files.
    env = {**PATH, "TMPDIR": tmp_path}
    ((name, row),) = rows(repo.json("run", "--config", config, "--db", db, env=env)).items()
    assert row["value"] > 0
    return name, row["value"]


@pytest.mark.parametrize("tool, files, name", [
    ("c++", LIBWICK, "speed-test/sum"),
    ("Google Benchmark", CMAKE, "bm_adding/Sum"),
    ("go", GO, "Sum"),
    ("pytest-benchmark", PYTHON, "test_total"),
], ids=["wick.h", "cmake", "go", "pytest"])
def test_existing_benchmarks_measure_each_commit(repo, tmp_path, tool, files, name):
    written = set_up(repo, tool, files)
    assert [path for path in written if not path.startswith(".github/")] == ["wick.yml"]
    found, before = run(repo, tmp_path)
    assert name in found
    repo.commit(with_work(files, 100000))
    assert run(repo, tmp_path)[1] > 5 * before


@pytest.mark.parametrize("tool, files, name", [
    ("cargo", CARGO, "adding/all"),
    ("cargo", CARGO_LIBRARY, "bench/example"),
    ("go", GO_LIBRARY, "Example"),
    ("pytest-benchmark", PYTHON_LIBRARY, "test_example"),
], ids=["cargo", "cargo-starter", "go-starter", "pytest-starter"])
def test_the_config_runs(repo, tmp_path, tool, files, name):
    set_up(repo, tool, files)
    assert name in run(repo, tmp_path)[0]
