"""$WICK_CFLAGS and $WICK_LIBS with real toolchains, and the code layouts they give."""

import shutil
import subprocess
from collections import Counter

import pytest

from build_support import build, build_error, config, needs

BENCH = """
#include <stdio.h>
#include <wick.h>
int first(int), second(int);
static void work(wick_timer *t) { while (wick_loop(t)) wick_keep(first(1)); }
int main(int argc, char **argv) {
    printf("%d %zu\\n", first(20) + second(11), sizeof argv);
    wick_add("work", work);
    return argc > 1 ? wick_main(argc, argv) : 0;
}
"""
FIRST, SECOND = "int first(int x) { return x; }\n", "int second(int x) { return 2 * x; }\n"
UNUSED = "int filler(int x) { int s = 1; while (x--) s += s * x / 3; return s; }\n"
SOURCES = {"bench.c": BENCH, "lib.c": FIRST + SECOND}
LINE = "-O2 $WICK_CFLAGS bench.c lib.c $WICK_LIBS -o bench"

MAKEFILE = "CFLAGS = -O2 $(WICK_CFLAGS)\nLDLIBS = $(WICK_LIBS)\nbench: bench.o lib.o\n"
CMAKE = """cmake_minimum_required(VERSION 3.13)
project(example C)
string(APPEND CMAKE_C_FLAGS " -O2 $ENV{WICK_CFLAGS}")
add_library(lib STATIC lib.c)
add_executable(bench bench.c)
target_link_libraries(bench lib $ENV{WICK_LIBS})
"""


def layouts(built, program="bench"):
    assert built.layouts == 8
    return [built.path / f"{program}.wick-{number}" for number in range(8)]


def address(program, function):
    symbols = subprocess.check_output(["readelf", "-sWC", program], encoding="utf-8")
    (line,) = [line for line in symbols.splitlines() if line.split("(")[0].endswith(f" {function}")]
    return int(line.split()[1], 16)


def assert_varied(programs, size=8):
    for program in programs:
        assert subprocess.check_output([program], encoding="utf-8") == f"42 {size}\n"
    places = [address(program, "second") for program in programs]
    assert Counter(place % 64 // 16 for place in places) == {0: 2, 1: 2, 2: 2, 3: 2}
    assert len({place // 4096 for place in places}) > 1


@pytest.mark.slow
@pytest.mark.parametrize("program, command", [
    ("gcc", f"gcc -Wall -Werror {LINE}"),
    ("clang", f"clang -Wall -Werror {LINE}"),
    ("g++", f"g++ -x c++ {LINE}"),
    ("ld.gold", f"cc -fuse-ld=gold {LINE}"),
    ("ld.lld", f"cc -fuse-ld=lld {LINE}"),
    ("cc", f"cc -Wl,--gc-sections $WICK_LIBS {LINE}"),
    ("cc", f"echo {LINE} > arguments; cc @arguments"),
    ("cc", "cc -O2 -c lib.c; cc -O2 $WICK_CFLAGS bench.c lib.o $WICK_LIBS -o bench"),
    ("make", "make"),
    ("cmake", "cmake -S . -B 'a b' && cmake --build 'a b' && cp 'a b/bench' ."),
])
def test_libwick_links_and_gives_layouts(repo, program, command):
    needs(program)
    repo.commit({**SOURCES, "Makefile": MAKEFILE, "CMakeLists.txt": CMAKE, **config(command)})
    built = build(repo)
    assert_varied(layouts(built))
    assert built.heap_counter and not built.fixed_libraries
    assert "work" in subprocess.check_output([built.path / "bench", "work"], encoding="utf-8")


@pytest.mark.slow
def test_a_32_bit_build(repo, tmp_path):
    trial = subprocess.run(["cc", "-m32", "-xc", "-", "-o", tmp_path / "trial"],
                           input=b"#include <errno.h>\nint main(void) {}", capture_output=True)
    if trial.returncode or subprocess.run(["sh", "-c", tmp_path / "trial"]).returncode:
        pytest.skip("this machine cannot build and run 32-bit programs")
    repo.commit({**SOURCES, **config(f"cc $BITS {LINE}", "matrix:\n  small: {BITS: -m32}")})
    built = build(repo)
    assert_varied(layouts(built), size=4)
    assert built.flags == "-m32 -O2"
    assert built.compiler == subprocess.getoutput("cc --version").splitlines()[0]


@pytest.mark.slow
@pytest.mark.parametrize("linker", ["bfd", "lld"])
def test_a_harmless_edit_changes_no_alignment(repo, linker):
    needs(f"ld.{linker}")
    command = f"cc -fuse-ld={linker} {LINE}"

    def alignments(files):
        repo.commit({**SOURCES, **config(command), **files})
        return [[address(program, name) % 64 for name in ("work", "first", "second", "main")]
                for program in layouts(build(repo))]

    before = alignments({})
    assert len({(first - second) % 64 for _, first, second, _ in before}) > 1
    assert alignments({"lib.c": SECOND + UNUSED + FIRST}) == before
    assert alignments(config(command.replace("bench.c lib.c", "lib.c bench.c"))) == before


def test_layouts_find_a_shared_library_beside_them(repo):
    repo.commit({**SOURCES, **config(
        "mkdir out; cc -shared -fPIC lib.c -o out/libown.so\n"
        "cc $WICK_CFLAGS bench.c -Lout -lown -Wl,-rpath,'$ORIGIN' $WICK_LIBS; mv a.out out/bench")})
    built = build(repo)
    assert built.layout_loader
    assert subprocess.check_output([layouts(built, "out/bench")[5]], cwd="/") == b"42 8\n"


def test_a_program_that_grew_after_its_link_has_no_layouts(repo):
    repo.commit({**SOURCES, **config(f"cc {LINE}; echo >>bench")})
    built = build(repo, "HEAD", "./bench")
    assert built.output == "42 8\n" and built.layouts == 0


def test_a_failed_link_fails_the_build(repo):
    repo.commit({**SOURCES, "lib.c": FIRST, **config(f"cc {LINE}")})
    assert "second" in build_error(repo)


def test_a_machine_without_a_compiler(repo, tmp_path):
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/bash").symlink_to(shutil.which("bash"))
    env = {"PATH": tmp_path / "bin", "CC": None}
    repo.commit(config("echo built > file"))
    built = build(repo, env=env)
    assert (built.path / "file").exists() and not built.heap_counter and not built.compiler


def test_a_compiler_that_cannot_make_libwick_is_named(repo):
    repo.commit({**SOURCES, "Makefile": MAKEFILE, **config("make CC=${REAL}")})
    assert "libwick could not be compiled" in build_error(repo, env={"CC": "false", "REAL": "cc"})
