"""`wick init` on small real projects: the config must run, and must see each side's own code."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from support import ROOT, rows

pytestmark = pytest.mark.slow

# The python3 that has pytest comes first.
PATH = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}

C_LIBRARY = {
    "include/sum/sum.h": '#ifdef __cplusplus\nextern "C"\n#endif\nunsigned sum(void);\n',
    "src/limit.h": "unsigned limit(void);\n",
    "src/limit.c": '#include "limit.h"\nunsigned limit(void) { return WORK; }\n'
                   "#ifdef LIMIT_TEST\nint main(void) { return !limit(); }\n#endif\n",
    "src/sum.c": """#include <sum/sum.h>
#include "limit.h"
unsigned sum(void) {
    unsigned total = 0, i;
    for (i = limit(); i > 0; i--) total = total * total + i;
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

CATCH2 = {
    **C_LIBRARY,
    "meson.build": """project('sum', 'c', 'cpp')
sum = static_library('sum', 'src/sum.c', 'src/limit.c', include_directories: 'include')
if get_option('unit_tests').enabled()
  executable('checks', 'tests/speed.cc', link_with: sum, include_directories: 'include')
endif
""",
    "meson_options.txt": "option('unit_tests',\n  type: 'feature', value: 'disabled')\n",
    "tests/speed.cc": 'TEST_CASE("hidden", "[!benchmark]") { BENCHMARK("sum") { return sum(); }; }',
}

# Libraries with no benchmarks. Each has a target that must not be built.
LIBRARIES = {
    "cmake": {"CMakeLists.txt": """cmake_minimum_required(VERSION 3.14)
project(sum C)
string(APPEND CMAKE_C_FLAGS " -std=c89 -pedantic -Werror")
add_library(parts OBJECT src/sum.c src/limit.c)
target_include_directories(parts PRIVATE include)
set_target_properties(parts PROPERTIES POSITION_INDEPENDENT_CODE ON)
add_library(sum SHARED $<TARGET_OBJECTS:parts>)
add_library(helper tests/helper.c)
"""},
    "meson": {"meson.build": """project('sum', 'c')
limit = static_library('limit', 'src/limit.c')
static_library('sum', 'src/sum.c', include_directories: 'include', link_with: limit)
static_library('helper', 'tests/helper.c')
"""},
    "make": {"Makefile": """CFLAGS = -O2 -fPIC -Iinclude
all: libsum.so
libsum.so.1: src/sum.o src/limit.o
\t$(CC) -shared -Wl,-soname,$@ -o $@ $^
libsum.so: libsum.so.1
\tln -s $< $@
check: tests/helper.o
"""},
    "make for a program": {
        "src/limit.c": '#include "config.h"\nunsigned limit(void) { return sizeof NAME * SIZE; }\n',
        "Makefile": """CFLAGS = -Iinclude -I. -DNAME=\\"sum\\"
tool: config.h src/tool.o src/sum.o src/limit.o
\t$(CC) -o $@ $(filter %.o,$^)
config.h:
\techo '#define SIZE 9' >$@
check: tests/helper.o
"""},
    "autoreconf": {
        "configure.ac": "AC_INIT([sum], [1])\nAM_INIT_AUTOMAKE([foreign])\nLT_INIT\n"
                        "AC_CONFIG_FILES([Makefile src/Makefile tests/Makefile])\nAC_OUTPUT\n",
        "Makefile.am": "SUBDIRS = src tests\n",
        "src/Makefile.am": "AM_CPPFLAGS = -I$(top_srcdir)/include\nlib_LTLIBRARIES = libsum.la\n"
                           "libsum_la_SOURCES = sum.c limit.c\n",
        "tests/Makefile.am": "noinst_PROGRAMS = helper\nhelper_LDADD = ../src/libsum.la\n"},
}

GO_LIBRARY = {
    "go.mod": "module example.invalid/sum\n\ngo 1.19\n",
    "sum/sum.go": "package sum\nvar Total int\n"
                  "func Sum() { total := 1\n"
                  "for i := 0; i < WORK; i++ { total = total*total + i }\nTotal = total }\n",
}
GO = {**GO_LIBRARY, "sum/sum_test.go": """//go:build perf

package sum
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

PYTEST_OPTIONS = {
    "pyproject.toml": '[tool.pytest.ini_options]\naddopts = "--benchmark-skip"\n',
    "conftest.py": "def pytest_benchmark_generate_machine_info():\n"
                   "    return {}  # describing the CPU takes a second\n",
}
PYTHON = {f"python/{path}": text for path, text in {
    **PYTEST_OPTIONS,
    "lib/summing/__init__.py": "def total():\n    return sum(range(WORK))\n",
    "perf/bench_total.py": """import summing
def test_total(
    tmp_path,
    benchmark,
):
    benchmark(summing.total)
"""}.items()}

EXTENSION = {
    **PYTEST_OPTIONS,
    "setup.py": "from setuptools import Extension, setup\n"
                "setup(name='fast', version='1', packages=['fast'], package_dir={'': 'src'},\n"
                "      ext_modules=[Extension('fast.core', ['src/fast/core.c'])])\n",
    "src/fast/__init__.py": "from importlib.metadata import version\nfrom . import core\n"
                            "assert version('fast') == '1'\n",
    "src/fast/core.c": """#include <Python.h>
static PyModuleDef module = {PyModuleDef_HEAD_INIT, "core"};
PyMODINIT_FUNC PyInit_core(void) { return PyModule_Create(&module); }
""",
}

NODE = {"package.json": '{"name": "sum", "type": "module", "main": "lib/sum.js"}',
        "lib/sum.js": "export const sum = () => 1;\n"}
VITEST = {"package.json": '{"main": "dist/index.js", "scripts": {"build": "false"},'
                          ' "devDependencies": {"vitest": "3"}}',
          "src/index.ts": "export const sum = (): number => 1;\n"}

PROBES = {
    "c++": ["c++", "--version"],
    "Google Benchmark": ["pkg-config", "benchmark"],
    "go": ["go", "version"],
    "cargo": ["cargo", "--version"],
    "pytest-benchmark": [sys.executable, "-c", "import pytest_benchmark"],
    "node": ["test", "-d", ROOT / "node_modules"],
    **{tool: [tool, "--version"] for tool in LIBRARIES},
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
    written = [file["path"] for file in repo.json("init", "--no-try", env=PATH)["files"]]
    assert len(repo.git("status", "--porcelain", "-uall").splitlines()) == len(written)
    repo.commit()
    return written


def run(repo, tmp_path, edit=str):
    """`wick run` with the config as written, but for how often it starts the tool."""
    config = tmp_path / "brief.yml"
    config.write_text(edit((repo.path / "wick.yml").read_text()) +
                      "measure: {processes: 1, samples: 3, instructions: false}\n")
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
    ("pytest-benchmark", EXTENSION, "test_example"),
], ids=["cargo", "cargo-starter", "go-starter", "extension-starter"])
def test_the_config_runs(repo, tmp_path, tool, files, name):
    set_up(repo, tool, files)
    assert name in run(repo, tmp_path)[0]


def test_catch2_s_benchmarks_are_found_among_tests_that_are_off(repo):
    """Compiling Catch2 would take most of a minute."""
    set_up(repo, "meson", CATCH2)
    config = (repo.path / "wick.yml").read_text()
    assert "-Dunit_tests=enabled\n  meson compile -C wick-build ./checks:executable\n" in config
    assert "./wick-build/checks --filenames-as-tags '[#speed]'" in config


@pytest.mark.parametrize("tool", LIBRARIES)
def test_the_starter_links_the_project_s_library(repo, tmp_path, tool):
    set_up(repo, tool.split()[0], {**C_LIBRARY, **LIBRARIES[tool]})
    starter = "benchmarks/wick_bench.c"
    repo.commit({starter: (repo.path / starter).read_text().replace(
        "wick_keep(example(input, sizeof input))", "wick_keep(sum())")})
    assert '#include "sum/sum.h"' in (repo.path / starter).read_text()
    assert "src/sum.c" not in (repo.path / "wick.yml").read_text()
    assert run(repo, tmp_path)[0] == "bench/example"


@pytest.mark.parametrize("files, name", [
    (NODE, "bench/example"), (VITEST, "vitest/benchmarks/wick.bench.mjs > example"),
], ids=["tinybench", "vitest"])
def test_node_s_starters_import_the_library(repo, tmp_path, files, name):
    """With the packages that are here already in place of a download."""
    (starter,) = [path for path in set_up(repo, "node", files) if path.endswith(".mjs")]
    repo.commit({starter: (repo.path / starter).read_text().replace(
        "= example(input)", "= library.sum()")})
    link = f"ln -s '{ROOT}/node_modules' node_modules"
    assert run(repo, tmp_path, lambda text: re.sub("npm install.*", link, text))[0] == name
