"""Code layouts for what is not linked with $WICK_LIBS: libraries, commands, harnesses and Rust."""

import os
import subprocess
import tempfile

import pytest

from build_support import build, needs
from support import BUILD, rows

LIBRARY = "int first(int x) { return x; }\nint second(int x) { return 2 * x; }\n"
# It has no libwick, and reports where in a cache line its library's function starts.
HARNESS = """
#include <stdio.h>
int second(int);
int main(int count, char **words) {
    FILE *log = fopen(LOG, "a");
    fprintf(log, "%d:%lu\\n", count, (unsigned long)second % 64 / 16);
    printf("BenchmarkWork 1000 %d ns/op\\n", second(50));
}
"""


@pytest.mark.slow
def test_rounds_go_through_the_layouts_of_a_shared_library(repo, tmp_path):
    log = tmp_path / "log"
    repo.write({"lib.c": LIBRARY, "main.c": f'#define LOG "{log}"' + HARNESS})
    repo.commit({"wick.yml": """
build: |
  mkdir out
  cc -O2 -shared -fPIC -Wl,-soname,libown.so.1 lib.c -o out/libown.so.1.0
  ln -s libown.so.1.0 out/libown.so.1
  cc -O2 -fPIE -pie main.c out/libown.so.1 -Wl,--disable-new-dtags,-rpath,'$ORIGIN' -o out/main
  echo 'int main(void) {}' | cc -xc - -o out/unused
measure: {processes: 8, instructions: false}
suites:
  s: {harness: out/main}
  c: {command: out/main briefly}
"""})
    repo.wick("run")
    assert set(log.read_text().split()) == {f"{kind}:{n}" for kind in "12" for n in range(4)}
    built = build(repo)
    assert built.layout_loader and not built.fixed_libraries
    assert len(list(built.path.glob("out/main.wick-?"))) == 8
    assert not (built.path / "out/unused.wick-0").exists()


# It reports its name, where in a cache line a function starts, and what was preloaded into it.
TOOL = r"""
#include <stdio.h>
#include <stdlib.h>
int second(int);
int main(int count, char **words) {
    char preload[9] = "";
    sscanf(getenv("LD_PRELOAD") ? getenv("LD_PRELOAD") : "", "%8s", preload);
    fprintf(fopen(LOG, "a"), "%s %s %lu%s\n", words[1], words[0], (unsigned long)second % 64 / 16,
            preload);
}
"""


@pytest.mark.slow
def test_programs_get_layouts_however_they_are_reached(repo, tmp_path):
    log = tmp_path / "log"
    repo.write({"lib.c": LIBRARY, "tool.c": f'#define LOG "{log}"' + TOOL,
                "outer.sh": "# not ./unused\nmake -s time\n",
                "Makefile": "TOOL = ./tool\ncheck:\n\t./unused\ntime:\n\t$(TOOL) make\n"})
    repo.commit({"wick.yml": """
build: |
  cc -O2 -c tool.c lib.c
  cc tool.o lib.o -o tool
  cc tool.o lib.o -o unused -Wl,-z,now
  mkdir bin; install -s tool bin/installed; ln -s bin/installed link
measure: {processes: 4, samples: 4, instructions: false}
suites:
  direct: {command: ./link direct, prepare: "true"}
  path: {command: "PATH=bin:$PATH env installed path", prepare: "true"}
  make: {command: sh outer.sh, prepare: "true"}
"""})
    repo.wick("run")
    assert set(log.read_text().splitlines()) == {
        f"{way} {quarter}" for way in ["direct ./link", "path installed", "make ./tool"]
        for quarter in range(4)}
    assert not (build(repo).path / "unused.wick-0").exists()


# It reports 100 if it finds its settings. Else it fails, or reports its argument.
SEEKER = r"""
#include <stdio.h>
#include <string.h>
#include <unistd.h>
int main(int count, char **words) {
    char path[5000] = "";
    int is_found = readlink("/proc/self/exe", path, 4096) > 0 && !access(strcat(path, ".conf"), 0);
    if (!is_found && count == 1)
        return 1;
    printf("BenchmarkWork 1 %s ns/op\n", is_found ? "100" : words[1]);
}
"""


@pytest.mark.slow
def test_a_program_finds_its_files_by_its_own_name(repo):
    repo.commit({"tool.c": SEEKER, "tool.conf": "", "wick.yml": """
build: cc tool.c -o tool
measure: {processes: 1, instructions: false}
suites:
  failing: {command: ./tool}
  lenient: {harness: ./tool 900}
"""})
    found = rows(repo.json("run"))
    assert [row["value"] for name, row in found.items() if "lenient" in str(name)] == [100]


@pytest.mark.slow
def test_what_cmake_installs_keeps_its_layouts(repo):
    needs("cmake")
    repo.commit({"lib.c": LIBRARY, "main.c": "int second(int); int main() { return second(0); }",
                 "CMakeLists.txt": """cmake_minimum_required(VERSION 3.15)
project(example C)
add_library(own SHARED lib.c)
add_executable(tool main.c)
target_link_libraries(tool own)
set_target_properties(tool PROPERTIES INSTALL_RPATH $ORIGIN/../own)
install(TARGETS tool own LIBRARY DESTINATION own)
add_test(NAME timed
         COMMAND tool)
""", "wick.yml": "build: cmake -B b && make -C b && cmake --install b --strip --prefix i &&"
                 " rm b/libown.so && cp i/bin/tool more && echo >>more\n"
                 "suites: {s: {command: ctest --test-dir b -R timed}}\n"})
    built = build(repo)
    assert built.layout_loader and not built.fixed_libraries
    subprocess.run([built.path / "i/bin/tool.wick-7"], check=True)
    assert not (built.path / "more.wick-0").exists()


@pytest.mark.slow
def test_a_criterion_program_gets_layouts(repo):
    """wick knows one by a text that Criterion compiles in."""
    needs("cargo")
    repo.commit({
        "Cargo.toml": '[package]\nname = "a"\nversion = "0.1.0"\n[workspace]\n'
                      '[[bench]]\nname = "all"\nharness = false\n',
        "benches/all.rs": '#[inline(never)] fn work() { print!("Criterion Benchmark ") }\n'
                          'fn main() { work(); print!("{}", work as fn() as usize % 64 / 16) }\n',
        "wick.yml": "build: cargo bench --offline --target-dir target --no-run\n"
                    "suites:\n  s: {harness: cargo bench --offline --target-dir target}\n"})
    layouts = build(repo).path.glob("target/release/deps/all-*.wick-?")
    assert sorted(subprocess.check_output(path).split()[-1] for path in layouts) \
        == [b"0", b"0", b"1", b"1", b"2", b"2", b"3", b"3"]


# It logs where in memory the page of its code lies. The head is slower, which keeps it in doubt.
# It fails if what follows its debug information would have to come from the disk.
PAGE_REPORTER = r"""
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>
int main(void) {
    unsigned char is_there = 0;
    char *end = mmap(NULL, 1, PROT_READ, MAP_SHARED, open("tool", O_RDONLY), 1 << 20);
    if (mincore(end, 1, &is_there) || !is_there)
        return 1;
    unsigned long entry = 0, page = (unsigned long)main / sysconf(_SC_PAGESIZE);
    pread(open("/proc/self/pagemap", O_RDONLY), &entry, 8, page * 8);
    fprintf(fopen(LOG, "a"), "%d %lu\n", TIME, entry << 9 >> 9);
    printf("BenchmarkWork 1 %d ns/op\n", TIME);
}
"""


@pytest.mark.slow
@pytest.mark.skipif(os.geteuid() != 0, reason="only root is told where pages lie")
def test_no_regression_rests_on_one_place_in_memory(repo, tmp_path):
    if subprocess.check_output(["stat", "-f", "-c", "%T", BUILD]).strip() == b"tmpfs":
        pytest.skip("the build is on no disk")
    log = tmp_path / "log"
    config = ("build: cc -g3 tool.c -o tool; head -c 1M /dev/urandom >>tool\n"
              "measure: {instructions: false}\n"
              "suites:\n  s: {harness: ./tool; sleep 0.02}\n")
    for time in 100, 200:
        repo.commit({"wick.yml": config,
                     "tool.c": f'#define LOG "{log}"\n#define TIME {time}\n{PAGE_REPORTER}'})
    with tempfile.TemporaryDirectory(dir=BUILD) as cache:  # on a disk, which tmp_path may not be
        repo.wick("compare", "HEAD~", "HEAD", status=1, env={"WICK_CACHE": cache})
    places = set(log.read_text().splitlines())
    assert all(sum(place.startswith(time) for place in places) > 1 for time in ("100 ", "200 "))


GO_TOOL = """package main
import ("fmt"; "os"; "reflect")
func work() {}
var cWork uintptr
func main() {
    log, _ := os.OpenFile(LOG, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o644)
    fmt.Fprintln(log, os.Args[0], reflect.ValueOf(work).Pointer(), cWork)
    fmt.Println("BenchmarkWork 1 5 ns/op")
}
"""
CGO_PART = """//go:build withc
package main
// void work(void) {}
import "C"
func init() { cWork = uintptr(C.work) }
"""


@pytest.mark.slow
def test_a_go_command_goes_through_its_places_in_a_cache_line(repo, tmp_path):
    needs("go")
    log = tmp_path / "log"
    repo.commit({"go.mod": "module example/tool/v2\ngo 1.18\n",
                 "main.go": GO_TOOL.replace("LOG", f'"{log}"'), "c.go": CGO_PART, "wick.yml": """
build: |
  go build; go build -tags withc -ldflags='-s -w' -o bin/small .
  go build -gcflags=-N -o unused
measure: {processes: 4, instructions: false}
suites: {plain: {command: ./tool}, cgo: {command: bin/small | cat}, run: {harness: go run .}}
"""})
    repo.wick("run")
    runs = [line.split() for line in log.read_text().splitlines()]
    for start in "./tool", "bin/small", "/":
        addresses = {int(address) for program, address, _ in runs if program.startswith(start)}
        assert len(addresses) >= 4 and {address % 64 // 32 for address in addresses} == {0, 1}
    in_c = {int(address) % 64 // 16 for program, _, address in runs if program == "bin/small"}
    assert in_c == {0, 1, 2, 3}
    assert not (build(repo).path / "unused.wick-0").exists()
