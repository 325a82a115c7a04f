"""A benchmark counts as untouched only if nothing that it runs or reads has changed."""

import platform
import subprocess
import zlib

import pytest

from support import BUILD, rows

pytestmark = [pytest.mark.slow,
              pytest.mark.skipif(platform.machine() != "x86_64", reason="compares x86-64 code")]

PROGRAM = """#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#define APART __attribute__((noinline, noipa))
#define SPACE(name) const char name[5000] = {1};
int one[8], two[8], copy;
const char *source = FILE_NAME;
int limit = 10;
SPACE(v) const char version[] = "1.2";
SPACE(a) const int steps[] = {1, 2, 3, 4};
SPACE(b) const int biased[] = {5, 6, 7, 8};
SPACE(c) const int unseen[] = {9, 8, 7, 6};
SPACE(d) const int ended[8] = {2, 4, 6, 8};
SPACE(e) const int setting[] = {40, 1, 1, 1};
SPACE(f) static const int inner[] = {11, 12, 13, 14};
SPACE(g) const int *middle[] = {NULL, inner}, **outer = middle, *apart[700] = {&copy};
const char *words[] = {"one", "two", NULL, NULL};
__thread int own = 3;
__attribute__((section("registry"), used)) static const int entry = 77;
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
APART const char *greets(void) { return "good morning"; }
APART const char *tails(void) { return "morning"; }
APART const char *asks(void) { return "who"; }
APART const char *picks(int n) {
    static const char *const names[] = {"red", "green", "blue", "black"};
    return names[n & 3];
}
APART const char *spells(int n) { return words[n]; }
APART int follows(int n) { return outer[1][n]; }
APART const int *before(void) { return biased - 100; }
APART const int *after(void) { return ended + 8; }
APART const int *plain(int n) { return n ? biased : ended; }
APART int indexes(long n) {
    const char *start = "good morning" + 1;
    __asm__("" : "+r"(start));
    return start[n];
}
APART double scales(double x) { return x * 1.5; }
APART double shifts(double x) { return x + 2.5; }
int (*hook)(int) = quick;
int main(int c, char **v) { copy = *(volatile int *)setting; return hook(c) + imports(*v); }
APART int checks(int n) { assert(n); return n * 5; }
"""


def build(folder, side, *sources, compiler="cc"):
    files = [folder / (f"{zlib.crc32(source.encode())}.c" if sources[1:] else "a.c")
             for source in sources]
    for file, source in zip(files, sources):
        file.write_text(source)
    subprocess.run([compiler, "-O2", "-w", "-fPIE", "-pie", f'-DFILE_NAME="/{side}/a.c"',
                    *(file.name for file in files), "-o", side], cwd=folder, check=True)
    return folder / side


def watched(base, head):
    """The functions with breakpoints, and whatever else the comparison says."""
    said = subprocess.check_output([BUILD / "tests/changed_functions", base, head], text=True)
    symbols = subprocess.check_output(["nm", "-n", "--defined-only", head], text=True).splitlines()
    starts = [(int(address, 16), name) for address, _, name in map(str.split, symbols)]
    found = {}
    for word, _, size in (line.partition(" ") for line in said.splitlines()):
        if not size:
            found[word] = 0
        elif int(size):
            name = [name for start, name in starts if start <= int(word)][-1]
            found[name] = found.get(name, 0) + int(size)
    return found


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    return build(tmp_path_factory.mktemp("base"), "base", PROGRAM)


@pytest.mark.parametrize("old, new, expected", [
    ("#define APART", "/* words */ #define APART", "none"),
    ("n + 1;", "rand() + atoi(getenv(source)) * rand();", "first"),
    ("APART int first", "int zeros[999]; int added(int n) { return zeros[n]; } APART int first",
     "added"),
    ("quick(n) + 2", "slow(n) + 2", "calls"),
    ("++one[", "++two[", "counts"),
    *[("puts(text)", "puts(text)" + calls, "imports") for calls in (
        " + rand()", " + rand() + random()", " + rand() + random() + lrand48()")],
    ("puts(text)", "remove(text)", "imports"),
    ("case 0: return first(n); case 1:", "case 1: return first(n); case 0:", "switches"),
    ("limit = 10", "limit = 11", "switches"),
    ("3, 4}", "3, 5}", "counts"),
    ("= quick;", "= slow;", "main"),
    ("{40,", "{41,", "main"),
    ("13, 14}", "13, 15}", "follows"),
    ("7, 8}", "7, 9}", "before plain"),
    ("6, 8}", "6, 9}", "after plain"),
    ("1.5", "1.75", "scales"),
    ('"1.2"', '"1.2.1"', ""),
    ('"who"', '"whom"', "asks indexes"),
    ('"good morning"', '"fine morning"', "greets indexes tails"),
    ('"two", NULL', '"two", "three"', "indexes spells"),
    ('"one"', '"onetwo"', "indexes spells"),
    ('const char *words[] = {"one"',
     'char *added(void) { return "more"; } const char *words[] = {"onemore"',
     "added indexes spells"),
    ('"one", "two"', '"two", "one"', "spells"),
    ("int (*hook)", "int optind = 5; int (*hook)", "optind"),
    ("7, 6}", "7, 5}", "any"),
    ("own = 3", "own = 4", "any"),
    ("entry = 77", "entry = 78", "any"),
    ("APART int first", "__attribute__((constructor)) APART int first", "any"),
])
def test_code_is_watched_if_it_differs_or_may_reach_a_change(base, tmp_path, old, new, expected):
    assert old in PROGRAM
    assert sorted(watched(base, build(tmp_path, "head", PROGRAM.replace(old, new)))) \
        == expected.split()


def test_a_line_above_an_assertion_changes_only_the_way_to_its_failure(base, tmp_path):
    mov_of_a_constant = 5
    assert watched(base, build(tmp_path, "head", "\n" + PROGRAM)) == {"checks": mov_of_a_constant}


def test_a_table_of_distances_leads_to_its_strings(tmp_path):
    base = build(tmp_path, "base", PROGRAM, compiler="clang")
    head = build(tmp_path, "head", PROGRAM.replace('"black"', '"brown"'), compiler="clang")
    assert "picks" in watched(base, head)


def test_files_may_be_added_and_linked_in_any_order_and_functions_may_move(tmp_path):
    part = """static const char *const names[] = {"NAME", "NAME's"};
        static int sum;
        __attribute__((noinline)) static double half(int n) { return (sum += n) / 2.5; }
        const char *NAME(int n) { return names[half(n) > 1]; }"""
    one, two = (part.replace("NAME", name) for name in ["one", "two"])
    three = 'static int sum; const char *three(int n) { return (sum += n) > 0.5 ? "3" : "three"; }'
    main = "int main(void) { return 0; }"
    moved = 'const char *moved(int n) { static int sum; return (sum += n) ? "yes" : "no"; }'
    base = build(tmp_path, "base", one, two, main + moved)
    head = build(tmp_path, "head", three, moved, main, two, one)
    assert sorted(watched(base, head)) == ["three"]


def test_a_constant_goes_on_after_a_nul_within_it(tmp_path):
    source = r"""const char *whole(void) { return "limit\0" "90k"; }
        const char *const unit = "limit\0" "90k" + 8;
        int main(void) { return 0; }"""
    assert "whole" in watched(build(tmp_path, "base", source),
                              build(tmp_path, "head", source.replace("90k", "10k")))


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
static volatile int limits[] = {1, STEPS, 1}, counts[] = {1, STEPS, 1};
static volatile int *volatile ways[] = {NULL, counts};
static void table(wick_timer *t) { while (wick_loop(t)) spin(limits[1]); }
static void pointer(wick_timer *t) { while (wick_loop(t)) spin(ways[1][1]); }
static void length(wick_timer *t) {
    const char *volatile text = TEXT;
    while (wick_loop(t)) spin(200 * strlen(text));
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
    wick_add("table", table); wick_add("pointer", pointer); wick_add("length", length);
    return wick_main(c, v);
}
"""
LIBRARY = """int exported = STEPS;
int changed(void) { return STEPS; }
int kept(void) { return 1; }
"""
COMMAND = """extern int exported;
int setting = SETTING, copy;
__attribute__((noinline)) void work(void) { for (volatile int i = 0; i < copy; i++); }
int main(void) { copy = SOURCE; work(); }
"""
CONFIG = """build: |
  touch -d @$(($(cat steps) / 100)) same
  cc -O1 -DSTEPS=$(cat steps) -fPIC -shared lib.c -o libsteps.so
  cc -O1 -DSTEPS=$(cat steps) -fPIE -pie $WICK_CFLAGS bench.c \\
    -DTEXT=\\"$(printf %0$(($(cat steps) / 200))d 0)\\" \\
    -L. -lsteps -Wl,-rpath,$PWD $WICK_LIBS -o bench
  cc -O1 -fPIE -pie -DSETTING=$(cat steps) -DSOURCE=setting command.c -o copies
  cc -O1 -fPIE -pie -DSETTING=0 -DSOURCE=exported command.c -L. -lsteps -Wl,-rpath,$PWD -o imports
  cc -O1 -fPIE -pie -DSETTING=$(cat steps) -DSOURCE=1 command.c -o ignores
suites:
  w: {worker: ./bench}
  copies: {command: ./copies}
  imports: {command: ./imports}
  ignores: {command: ./ignores}
measure: {instructions: false}
gate: {threshold: 100%, budget: 2h}
"""
UNTOUCHED = 3


def test_only_benchmarks_that_meet_no_change_are_untouched(repo):
    repo.commit({"bench.c": WORKER, "wick.yml": CONFIG, "steps": "200", "same": "200", "quick": "",
                 "lib.c": LIBRARY, "command.c": COMMAND})
    repo.commit({"steps": "9000", "quick": None})
    verdicts = {name: row["verdict"]
                for name, row in rows(repo.json("compare", "HEAD~", "HEAD", status=1)).items()
                if name.startswith("w/")}
    assert verdicts.pop("w/same") == "unchanged"
    assert set(verdicts.values()) == {"regressed"} and len(verdicts) == 9
    runs = repo.json("export")["runs"]
    assert {result["name"] for run in runs for result in run["measurements"]
            if result.get("placement") == UNTOUCHED} == {"w/same", "ignores/command"}
