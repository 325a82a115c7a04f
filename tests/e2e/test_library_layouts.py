"""Code layouts for what is not linked with $WICK_LIBS: shared libraries, harnesses, and Rust."""

import subprocess

import pytest

from build_support import build, config, needs

LIBRARY = "int first(int x) { return x; }\nint second(int x) { return 2 * x; }\n"
# It has no libwick, and reports where in a cache line its library's function starts.
HARNESS = """
#include <stdio.h>
#include <unistd.h>
int second(int);
int main(int count, char **words) {
    usleep(count > 1 ? 20000 : 0);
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
  c: {command: out/main slowly}
"""})
    repo.wick("run")
    assert set(log.read_text().split()) == {f"{kind}:{n}" for kind in "12" for n in range(4)}
    built = build(repo)
    assert built.layout_loader and not built.fixed_libraries
    assert len(list(built.path.glob("out/main.wick-?"))) == 8
    assert not (built.path / "out/unused.wick-0").exists()


def test_a_library_changed_after_its_link_has_one_layout(repo):
    repo.commit({"lib.c": LIBRARY, **config("cc -shared -fPIC lib.c -o own.so; strip own.so")})
    built = build(repo)
    assert built.fixed_libraries and not built.layout_loader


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
