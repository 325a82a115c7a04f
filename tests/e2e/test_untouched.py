"""A benchmark counts as untouched only if nothing that it runs or reads has changed."""

import platform
import subprocess

import pytest

from support import BUILD, rows

pytestmark = [pytest.mark.slow,
              pytest.mark.skipif(platform.machine() != "x86_64", reason="compares x86-64 code")]

PROGRAM = """#include <stdio.h>
#include <stdlib.h>
#define APART __attribute__((noinline, noipa))
const char *source = FILE_NAME;
int limit = 10, one[8], two[8];
const int steps[] = {1, 2, 3, 4};
APART int first(int n) { return n + 1; }
APART int quick(int n) { return n * 3; }
APART int slow(int n) { return n / 7; }
APART int calls(int n) { return quick(n) + 2; }
APART int counts(int n) { return ++one[n & 7] + steps[n & 3]; }
APART int imports(char *text) { return puts(text); }
APART int switches(int n) {
    switch (n) {
    case 0: return first(n); case 1: return quick(n) + 1; case 2: return slow(n) + 2;
    case 3: return limit; case 4: return calls(n) + 4; case 5: return counts(n) + 5;
    }
    return 0;
}
APART const char *greets(int n) { return n ? "hello" : "goodbye"; }
APART const char *asks(int n) { return n ? "who" : "where"; }
const char *words[] = {"one", "two", NULL, NULL};
int (*hook)(int) = quick;
int main(int c, char **v) { return switches(c) + hook(c) + imports(*v); }
"""


def build(folder, side, source):
    subprocess.run(["cc", "-O2", "-g", "-fPIE", "-pie", f'-DFILE_NAME="/{side}/a.c"', "-xc", "-",
                    "-o", folder / side], input=source, text=True, check=True)
    return folder / side


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    return build(tmp_path_factory.mktemp("base"), "base", PROGRAM)


@pytest.mark.parametrize("old, new, expected", [
    ("#define", "\n\n#define", "none"),
    ("n + 1;", "rand() + atoi(getenv(source)) * rand();", "first"),
    ("APART int first", "int zeros[999]; int added(int n) { return zeros[n]; } APART int first",
     "added"),
    ("quick(n) + 2", "slow(n) + 2", "calls"),
    ("++one[", "++two[", "counts"),
    ("puts(text)", "remove(text)", "imports"),
    *[("puts(text)", "puts(text)" + calls, "imports") for calls in (
        " + rand()", " + rand() + random()", " + rand() + random() + lrand48()")],
    ("case 0: return first(n); case 1:", "case 1: return first(n); case 0:", "switches"),
    ("limit = 10", "limit = 11", "any"),
    ("3, 4}", "3, 5}", "any"),
    ("= quick;", "= slow;", "any"),
    ("APART const char *asks", 'char *added(void) { return "new"; } APART const char *asks',
     "added asks greets"),
    ('"who"', '"whom"', "any"),
    ('"two", NULL', '"two", "three"', "any"),
    ('"one", "two"', '"two", "one"', "any"),
    ("int (*hook)", "int optind = 5; int (*hook)", "any"),
])
def test_functions_are_compared_apart_from_where_they_lie(base, tmp_path, old, new, expected):
    head = build(tmp_path, "head", PROGRAM.replace(old, new))
    said = subprocess.check_output([BUILD / "tests/changed_functions", base, head], text=True)
    symbols = subprocess.check_output(["nm", "--defined-only", head], text=True).splitlines()
    names = {str(int(address, 16)): name for address, _, name in map(str.split, symbols)}
    assert sorted(names.get(line.split()[0], line) for line in said.splitlines()) \
        == expected.split()


WORKER = """#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <wick.h>
int kept(void), changed(void);
static void spin(int n) { for (volatile int i = 0; i < n; i++); }
static void seldom(void) { spin(STEPS * 20); }
static void (*volatile hook)(void) = seldom;
static int read_steps(const char *path) {
    int n = 0;
    FILE *file = fopen(path, "r");
    if (file && fscanf(file, "%d", &n) == 1) fclose(file);
    return n;
}
static void same(wick_timer *t) {
    int n = read_steps("same");
    while (wick_loop(t)) spin(n + kept());
}
static void code(wick_timer *t) { while (wick_loop(t)) spin(STEPS); }
static void rare(wick_timer *t) {
    for (int i = 1; wick_loop(t); i++) i % 300 ? spin(99) : hook();
}
static void library(wick_timer *t) { while (wick_loop(t)) spin(changed()); }
static void data(wick_timer *t) { int n = read_steps("steps"); while (wick_loop(t)) spin(n); }
static void missing(wick_timer *t) {
    int n = access("quick", F_OK) ? 9000 : 200;
    while (wick_loop(t)) spin(n);
}
/* The tracer compares no dates, so only the heap shows this change. */
static void heap(wick_timer *t) {
    struct stat file = {0};
    stat("same", &file);
    while (wick_loop(t))
        for (long i = 0; i < file.st_mtime; i++) { void *volatile p = malloc(8); free(p); }
}
int main(int c, char **v) {
    /* It seems as slow to start as on a starved machine, so the benchmarks share processes. */
    char request[5] = "";
    if (pread(3, request, 4, 0) == 4 && strcmp(request, "list") == 0) usleep(100000);
    wick_add("heap", heap);
    wick_add("same", same); wick_add("code", code); wick_add("rare", rare);
    wick_add("library", library); wick_add("data", data); wick_add("missing", missing);
    return wick_main(c, v);
}
"""
CONFIG = """build: |
  touch -d @$(($(cat steps) / 100)) same
  cc -O1 -DSTEPS=$(cat steps) -fPIC -shared lib.c -o libsteps.so
  cc -O1 -DSTEPS=$(cat steps) -fPIE -pie $WICK_CFLAGS bench.c \\
    -L. -lsteps -Wl,-rpath,$PWD $WICK_LIBS -o bench
suites:
  w: {worker: ./bench}
measure: {instructions: false}
gate: {threshold: 100%, budget: 2h}
"""
UNTOUCHED = 3


def test_only_the_benchmark_that_meets_no_change_is_untouched(repo):
    repo.commit({"bench.c": WORKER, "wick.yml": CONFIG, "steps": "200", "same": "200", "quick": "",
                 "lib.c": "int changed(void) { return STEPS; } int kept(void) { return 1; }"})
    repo.commit({"steps": "9000", "quick": None})
    verdicts = {name: row["verdict"]
                for name, row in rows(repo.json("compare", "HEAD~", "HEAD", status=1)).items()}
    assert verdicts.pop("w/same") == "unchanged"
    assert set(verdicts.values()) == {"regressed"} and len(verdicts) == 6
    runs = repo.json("export")["runs"]
    assert {result["name"] for run in runs for result in run["measurements"]
            if result.get("placement") == UNTOUCHED} == {"w/same"}
