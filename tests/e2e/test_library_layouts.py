"""Code layouts for what is not linked with $WICK_LIBS: shared libraries, and harnesses."""

import pytest

from build_support import build, config

LIBRARY = "int first(int x) { return x; }\nint second(int x) { return 2 * x; }\n"
# It has no libwick, and reports where in a cache line its library's function starts.
HARNESS = """
#include <stdio.h>
int second(int);
int main(void) {
    FILE *log = fopen(LOG, "a");
    fprintf(log, "%lu\\n", (unsigned long)second % 64 / 16);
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
measure: {processes: 16, instructions: false}
suites:
  s: {harness: out/main}
"""})
    repo.wick("run")
    assert set(log.read_text().split()) == {"0", "1", "2", "3"}
    built = build(repo)
    assert built.layout_loader and not built.fixed_libraries
    assert len(list(built.path.glob("out/main.wick-?"))) == 8
    assert not (built.path / "out/unused.wick-0").exists()


def test_a_library_changed_after_its_link_has_one_layout(repo):
    repo.commit({"lib.c": LIBRARY, **config("cc -shared -fPIC lib.c -o own.so; strip own.so")})
    built = build(repo)
    assert built.fixed_libraries and not built.layout_loader
