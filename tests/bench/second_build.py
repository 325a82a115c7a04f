#!/usr/bin/python3
"""What the second side costs to build after a one-line edit, as a share of the first.

The projects are generated. A time covers all that wick does for a side: the checkout, the build
and the code layouts. libwick is compiled beforehand, so that it does not swell the first side.

"Floor" is a CMake project's own build line in a fresh folder, without wick and with every object in
ccache.

Needs a build of wick with WICK_TESTS.
"""

import argparse
import os
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
from support import BUILD, ROOT, Repo, environment  # noqa: E402

FILES = 120
GROUPS = 20  # crates or packages
CMAKE = "cmake -B out -DCMAKE_BUILD_TYPE=Release && cmake --build out --parallel $(nproc)"

CXX = """#include <algorithm>
#include <vector>
int part%d(int n) {
    std::vector<int> values;
    for (int i = 0; i < n; i++) values.push_back(i * 7919 %% 1009);
    std::sort(values.begin(), values.end());
    return values[n / 2] + 1000;
}
"""
C = """#include <stdlib.h>
static int order(const void *a, const void *b) { return *(const int *)a - *(const int *)b; }
int part%d(int n) {
    int values[64];
    for (int i = 0; i < 64; i++) values[i] = i * n %% 1009;
    qsort(values, 64, sizeof *values, order);
    return values[32] + 1000;
}
"""
RUST = """pub fn part(n: u32) -> u32 {
    let mut values: Vec<(u32, [u8; SIZE])> = (0..n).map(|i| (i * 7919 % 1009, [0; SIZE])).collect();
    values.sort_unstable();
    values[n as usize / 2].0 + 1000
}
"""


def native(ending, source, command, more):
    """A library, and a program that is linked with libwick."""
    numbers = range(FILES)
    return {
        **{f"src/part{n}.{ending}": source % n for n in numbers},
        f"main.{ending}": "#include <wick.h>\n" + "".join(f"int part{n}(int);\n" for n in numbers)
        + "static void all(wick_timer *t) { while (wick_loop(t)) wick_keep(0"
        + "".join(f" + part{n}(9)" for n in numbers) + "); }\n"
        'int main(int c, char **v) { wick_add("all", all); return wick_main(c, v); }\n',
        "wick.yml": f"build: {command}\nsuites:\n  s: {{worker: ./bench}}\n", **more,
    }, f"src/part7.{ending}"


def cmake(language, ending, source):
    return native(ending, source, CMAKE, {"CMakeLists.txt": f"""
cmake_minimum_required(VERSION 3.13)
project(example {language})
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${{CMAKE_SOURCE_DIR}})
string(APPEND CMAKE_{language}_FLAGS " $ENV{{WICK_CFLAGS}}")
file(GLOB sources src/*)
add_library(parts STATIC ${{sources}})
add_executable(bench main.{ending})
target_link_libraries(bench parts $ENV{{WICK_LIBS}})
"""})


def cargo():
    """A program that uses every crate of its workspace."""
    def manifest(name):
        return f'[package]\nname = "{name}"\nversion = "0.1.0"\nedition = "2021"\n'

    crates, modules = [f"crate{n}" for n in range(GROUPS)], range(FILES // GROUPS)
    files = {
        "Cargo.toml": manifest("bench") + "[workspace]\n[dependencies]\n"
        + "".join(f'{name} = {{ path = "{name}" }}\n' for name in crates),
        "src/main.rs": 'fn main() { println!("{}", 0'
        + "".join(f" + {name}::all(9)" for name in crates) + "); }\n",
        "wick.yml": "build: cargo build --release --offline --target-dir target\n"
                    "suites:\n  s: {command: target/release/bench}\n",
    }
    for name in crates:
        files[f"{name}/Cargo.toml"] = manifest(name)
        files[f"{name}/src/lib.rs"] = (
            "".join(f"mod m{n};\n" for n in modules) + "pub fn all(n: u32) -> u32 { 0"
            + "".join(f" + m{n}::part(n)" for n in modules) + " }\n")
        files.update({f"{name}/src/m{n}.rs": RUST.replace("SIZE", str(n + 1)) for n in modules})
    return files, "crate7/src/m1.rs"


PROJECTS = {
    "cmake-c++": lambda: cmake("CXX", "cc", CXX),
    "cmake-c": lambda: cmake("C", "c", C),
    "cargo": cargo,
}


def build(repo, files):
    """Commits and builds. Gives the seconds on the clock, and of CPU time."""
    def clocks():
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return time.monotonic(), usage.ru_utime + usage.ru_stime

    repo.commit(files)
    before = clocks()
    result = subprocess.run([BUILD / "tests/build_driver", "HEAD", "HEAD"], cwd=repo.path,
                            env=environment({"CCACHE_DIR": None}), capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return [after - start for after, start in zip(clocks(), before)]


def floor(repo):
    env = environment({"CMAKE_C_COMPILER_LAUNCHER": "ccache",
                       "CMAKE_CXX_COMPILER_LAUNCHER": "ccache", "CCACHE_DIR": f"{repo.path}.ccache",
                       "WICK_CFLAGS": f"-I{ROOT}/libwick", "WICK_LIBS": BUILD / "libwick.a"})
    for _ in "fills the cache", "is timed":
        start = time.monotonic()
        subprocess.run(CMAKE, shell=True, cwd=repo.path, env=env, check=True, capture_output=True)
        seconds = time.monotonic() - start
        shutil.rmtree(repo.path / "out")
    return seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("projects", nargs="*", default=list(PROJECTS), help=", ".join(PROJECTS))
    names = parser.parse_args().projects
    with tempfile.TemporaryDirectory() as folder:
        os.environ["WICK_CACHE"] = f"{folder}/cache"
        empty = Repo(Path(folder, "empty"))
        nothing = {"wick.yml": "build: ':'\nsuites:\n  s: {worker: ./bench}\n"}
        libwick, fixed = build(empty, nothing)[0], build(empty, {"file": ""})[0]
        print(f"An empty build: {fixed:.2f} s, and {libwick:.2f} s with libwick to compile.\n")
        print("| Project | First | Second | Share | Share of CPU time | Floor |")
        print("|---|--:|--:|--:|--:|--:|")
        for name in names:
            repo = Repo(Path(folder, name))
            files, edited = PROJECTS[name]()
            first = build(repo, files)
            second = build(repo, {edited: files[edited].replace("+ 1000", "+ 1001")})
            least = f"{floor(repo) / first[0]:.2f}" if "CMakeLists.txt" in files else ""
            print(f"| {name} | {first[0]:.1f} s | {second[0]:.1f} s | {second[0] / first[0]:.2f} | "
                  f"{second[1] / first[1]:.2f} | {least} |", flush=True)


if __name__ == "__main__":
    main()
