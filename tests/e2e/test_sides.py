"""What the two sides of a comparison are: whose settings, whose data, and which base."""

import json
import sys

import pytest

from support import SCRIPTED_CONFIG, rows

SLOWER = {"times": "3000\ta\n"}

# Its cost is that of the code, in ./ns, for each byte of the file that it is given.
READER = """#!/bin/sh
read -r ns <ns
for file; do test -e "$file" || exit; read -r line <"$file"; text=$text$line; done
for _ in 1 2 3; do echo "BenchmarkRead 1 $((ns * ${#text})) ns/op"; done
"""


def compare(repo, *flags, status=0):
    return repo.json("compare", "HEAD~1", "HEAD", *flags, status=status)


def verdicts(report):
    return {row["name"].replace("Benchmark", ""): row["verdict"] for row in report["benchmarks"]}


def notes(report):
    return "\n".join(report["notes"])


def reader(line, more=""):
    return {"wick.yml": f"suites:\n  h: {{harness: {line}{more}}}\n"}


@pytest.mark.parametrize("loosened", [
    SCRIPTED_CONFIG + "gate: {threshold: off}\n",
    SCRIPTED_CONFIG + "overlay: [times]\n",
    "suites:\n  s: {worker: ./worker.sh, inputs: [times]}\n",
    "suites:\n  s: {worker: cd old && exec ../worker.sh}\n",
    "suites:\n  t: {worker: cd old && exec ../worker.sh}\naliases: {s/a: t/a}\n",
    "suites:\n  other: {harness: echo BenchmarkX 1 5 ns/op}\n",
    "build: cp old/times .\n" + SCRIPTED_CONFIG,
    "build: cp old/times .\nmatrix: {v: {A: b}}\naliases: {s/a: s/a@v}\n" + SCRIPTED_CONFIG,
], ids=["gate", "overlay", "inputs", "line", "renamed", "dropped", "build", "matrix"])
def test_no_key_hides_a_slowdown(repo, loosened):
    repo.commit_times({"a": 1000}, {"old/times": "1000\ta\n"})
    repo.commit({**SLOWER, "wick.yml": loosened})
    assert compare(repo, status=1)["benchmarks"][0]["change"] == 2


@pytest.mark.parametrize("output, status", [("out", 1), ("renamed", 3)])
def test_the_head_does_not_say_which_way_is_better(repo, output, status):
    def commit(name, better, points):
        result = json.dumps([{"name": "x", "unit": "points", "value": points}])
        repo.commit({**reader(f"cat {name}", f", better: {better}"), name: result})
    commit("out", "higher", 300)
    repo.write({"out": None})
    commit(output, "lower", 100)
    [row] = compare(repo, status=status)["benchmarks"]
    assert row["verdict"] == "regressed" if status == 1 else row["doubt"] == "slow"


def test_a_variants_variables_are_measured_but_hide_nothing(repo):
    config = "matrix: {v: {FILE: %s}}\nsuites:\n  h: {harness: ./read $FILE}\n"
    repo.commit({"wick.yml": config % "big", "read": READER, "ns": "100",
                 "big": "xxx", "small": "x"})
    repo.commit({"wick.yml": config % "small"})
    assert verdicts(compare(repo)) == {"h/Read@v": "improved"}
    repo.git("reset", "-q", "--soft", "HEAD~1")
    repo.commit({"ns": "300"})
    assert "the base's 'build' and 'matrix'" in notes(compare(repo, status=1))


def test_what_fails_under_the_bases_build_hides_nothing_else(repo):
    config = "build: cp %s times; cp %s step\n" + SCRIPTED_CONFIG + "  t: {worker: sh step}\n"
    repo.commit_times({"a": 1000}, {"wick.yml": config % ("big", "worker.sh"), "big": "1000\ta\n"})
    worker = (repo.path / "worker.sh").read_text()
    repo.commit({"wick.yml": config % ("big", "old"), "old": worker})
    repo.commit({"wick.yml": config % ("small", "worker.sh"), "old": "exit 1",
                 "big": "3000\ta\n", "small": "1000\ta\n"})
    assert verdicts(compare(repo, status=1))["s/a"] == "regressed"
    repo.git("reset", "-q", "--soft", "HEAD~1")
    repo.commit({"big": None})
    assert "each side was built its own way" in notes(compare(repo))


def test_a_suite_that_the_head_skips_asks_for_a_look(repo):
    config = "suites:\n  s: {worker: ./worker.sh%s}\n  t: {harness: echo BenchmarkX 1 5 ns/op}\n"
    repo.commit_times({"a": 1000}, {"wick.yml": config % ""})
    repo.commit({"wick.yml": config % ", needs: no-such-program"})
    assert "'no-such-program' is not installed" in rows(compare(repo, status=3))["s/a"]["note"]
    repo.commit()
    assert compare(repo)["verdict"] == "pass"


def test_thresholds_follow_a_benchmark_to_its_new_name(repo):
    config = SCRIPTED_CONFIG + "gate:\n  benchmarks: {'s/noisy*': off}\n"
    repo.commit_times({"a": 1000, "noisy": 1000}, {"wick.yml": config})
    aliases = "aliases: {s/a: s/noisy-a, s/noisy: s/b}\n"
    repo.commit_times({"noisy-a": 3000, "b": 3000}, {"wick.yml": config + aliases})
    found = rows(compare(repo, status=1))
    assert (found["s/noisy-a"]["gates"], found["s/b"]["gates"]) == (True, False)


def test_two_benchmarks_cannot_take_one_name(repo):
    repo.commit_times({"a": 1000, "b": 9000})
    aliases = "aliases: {s/a: s/c, s/b: s/c}\n"
    repo.commit_times({"c": 9000}, {"wick.yml": SCRIPTED_CONFIG + aliases})
    assert "keep one" in repo.wick("compare", "HEAD~1", "HEAD", status=2).stderr


@pytest.mark.parametrize("change, status", [
    (reader("./read big"), 0),
    ({**reader("./read big"), "small": None}, 0),
    ({**reader("./scan small"), "read": None, "scan": READER}, 0),
    ({**reader("./read big"), "small": None, "ns": "300"}, 1),
    (reader("./raed small"), 2),
    ({"wick.yml": "matrix: {v: {A: b}}\n" + reader("./read small")["wick.yml"]}, 0),
], ids=["more work", "old line fails", "renamed tool", "and slower", "mistake", "first matrix"])
def test_a_suite_may_be_defined_anew(repo, change, status):
    repo.commit({**reader("./read small"), "read": READER, "ns": "100", "small": "x",
                 "big": "xxx"})
    repo.commit(change)
    compare(repo, "--strict", status=status)


@pytest.mark.parametrize("folder, more", [("data", ", inputs: [data]"), ("pkg/testdata", ""),
                                          ("benchmarks/texts", "")])
def test_both_sides_get_the_same_data(repo, folder, more):
    repo.commit({**reader(f"./read {folder}/*", more), "read": READER, "ns": "100",
                 f"{folder}/a": "x", f"{folder}/gone": "x", "pkg/a_test.go": ""})
    repo.commit({f"{folder}/a": "xxxx", f"{folder}/gone": None, f"{folder}/README": "hi"})
    assert verdicts(compare(repo, "--strict")) == {"h/Read": "unchanged"}
    repo.commit({f"{folder}/README": None, "ns": "120"})
    assert compare(repo, status=1)["benchmarks"][0]["change"] == pytest.approx(0.2)


@pytest.mark.parametrize("name, is_data", [("big.json", True), ("config.json", False)])
def test_a_command_s_document_is_data_and_its_settings_are_code(repo, tmp_path, name, is_data):
    log = tmp_path / "log"
    repo.commit({"wick.yml": f"suites: {{c: {{command: cat {name} >>{log}}}}}\n", name: "old\n"})
    repo.commit({name: "new\n"})
    repo.wick("compare", "HEAD~", "HEAD", "--budget", "0.1s", status=None)
    assert set(log.read_text().split()) == ({"new"} if is_data else {"old", "new"})


@pytest.mark.parametrize("folder, more", [("data", ", inputs: [data]"), ("testdata", "")])
def test_a_base_that_cannot_read_the_new_data_keeps_its_own(repo, folder, more):
    def commit(version, ns):
        repo.commit({**reader(f"./read {folder}/a", more), "ns": ns, f"{folder}/a": version,
                     "read": READER + f'test "$text" = {version}\n',
                     "a_test.go": ""})
    commit("v1", "100")
    commit("v2", "100")
    compare(repo)
    commit("v3", "300")
    compare(repo, status=3)


def test_code_among_the_inputs_stays_the_bases_own(repo):
    repo.commit({**reader("sh src/tool.sh", ", inputs: [src]"),
                 "src/tool.sh": "echo BenchmarkA 1 100 ns/op"})
    repo.commit({"src/tool.sh": "echo BenchmarkA 1 300 ns/op"})
    compare(repo, status=3)


# ./bench names the functions to time, and lib/ has what each of them costs.
BENCH = """#!/bin/sh
%s
read -r names <bench
for name in $names; do
    test -e lib/$name || exit
    read -r ns <lib/$name
    for _ in 1 2 3; do echo "Benchmark$name 1 $ns ns/op"; done
done
"""
OVERLAID = "overlay: [bench]\nsuites:\n  h: {harness: ./run}\n"
CHECK = "for name in $(cat bench); do test -e lib/$name || exit; done"


@pytest.mark.parametrize("build, on_import", [(f"build: {CHECK}\n", ""), ("", CHECK), ("", "")],
                         ids=["link", "import", "call"])
def test_a_new_function_and_its_benchmark_are_added(repo, build, on_import):
    repo.commit({"wick.yml": build + OVERLAID, "run": BENCH % on_import, "bench": "A C",
                 "lib/A": "100", "lib/C": "100"})
    repo.commit({"bench": "A B C", "lib/B": "100", "lib/C": "300"})
    assert verdicts(compare(repo, status=1)) \
        == {"h/A": "unchanged", "h/B": "added", "h/C": "regressed"}


def test_the_overlay_hides_no_removal(repo):
    repo.commit({"wick.yml": OVERLAID, "run": BENCH % "", "bench": "A B", "lib/A": "100",
                 "lib/B": "100"})
    repo.commit({"bench": "A C", "lib/C": "100"})
    assert verdicts(compare(repo, status=3)) \
        == {"h/A": "unchanged", "h/B": "removed", "h/C": "added"}
    repo.write({"wick.yml": OVERLAID + "aliases: {h/BenchmarkB: h/BenchmarkC}\n"})
    assert verdicts(repo.json("compare", "HEAD~1")) == {"h/A": "unchanged", "h/C": "unchanged"}


SIZED = """#!/bin/sh
. ./lib.sh
size=%d
for name in %s; do echo "Benchmark$name 1 $((size * $($name))) ns/op"; done
"""


def commit_sized(repo, size, costs, overlay="bench"):
    """The benchmark of a function that lib.sh lacks is a syntax error."""
    repo.commit({"wick.yml": f"overlay: [{overlay}]\nsuites:\n  h: {{harness: ./bench}}\n",
                 "bench": SIZED % (size, " ".join(costs)),
                 "lib.sh": "".join(f"{name}() {{ echo {ns}; }}\n" for name, ns in costs.items())})


def test_code_under_test_in_the_overlay_hides_nothing(repo):
    commit_sized(repo, 10, {"A": 100}, "bench, lib.sh")
    commit_sized(repo, 10, {"A": 300}, "bench, lib.sh")
    report = compare(repo, status=3)
    assert report["benchmarks"][0]["change"] == 2 and "its own 'lib.sh'" in notes(report)
    commit_sized(repo, 10, {"A": 300, "B": 1}, "bench, lib.sh")
    compare(repo, "--strict")


def test_indentation_can_be_an_edit_of_the_code_under_test(repo):
    def commit(indent):
        repo.commit({"wick.yml": "overlay: [b.py]\n"
                                 f"suites: {{h: {{harness: {sys.executable} -IS b.py}}}}\n",
                     "b.py": "def cost(ns):\n for _ in range(3):\n  pass\n"
                             f"{indent}ns += 100\n return ns\n"
                             "print('BenchmarkA 1', cost(0), 'ns/op')\n"})
    commit(" ")
    commit("  ")
    compare(repo, status=3)


# It reports the product of the numbers in its two sources.
PRODUCT = """#!/bin/sh
echo BenchmarkA 1 $(($(cat bench.c lib.c | grep -ow '[1-9][0-9]*' | paste -sd'*'))) ns/op
"""
SINGLE_FILE = """#define SIZE 10
static int parse(int x) {
    return work(x, 2);
}
static void a(wick_timer *t) {
    while (wick_loop(t))
        repeat(parse(SIZE), 3);
}
"""


@pytest.mark.parametrize("old, new, status", [
    ("x, 2", "x, 4", 3), ("), 3", "), 6", 0), ("SIZE 10", "SIZE 20 // more", 0),
], ids=["code under test", "benchmark", "its constant"])
def test_only_the_benchmarks_in_an_overlay_file_may_get_slower(repo, old, new, status):
    repo.commit({"wick.yml": "overlay: [bench.c]\nsuites: {h: {harness: ./run}}\n", "run": PRODUCT,
                 "bench.c": SINGLE_FILE, "lib.c": ""})
    repo.commit({"bench.c": SINGLE_FILE.replace(old, new)})
    compare(repo, status=status)


UNSHARED = {"wick.yml": "suites: {h: {harness: ./run}}\n",
            "run": PRODUCT.replace("bench.c lib.c", "*.c test/*.h"),
            "bench.c": SINGLE_FILE, "lib.c": "int cost = 7;", "test/size.h": "#define TIMES 4"}


@pytest.mark.parametrize("edit", [
    {"bench.c": SINGLE_FILE.replace("SIZE 10", "SIZE 5")},
    {"bench.c": SINGLE_FILE.replace("x, 2", "x, 1")},
    {"bench.c": None, "moved.c": SINGLE_FILE.replace("SIZE 10", "SIZE 5")},
    {"test/size.h": "#define TIMES 1"},
], ids=["its constant", "a helper", "renamed", "a test's header"])
def test_a_benchmark_outside_the_overlay_hides_nothing_by_shrinking(repo, edit):
    repo.commit(UNSHARED)
    repo.commit({**edit, "lib.c": "int cost = 14;"})
    report = compare(repo, status=3)
    assert report["benchmarks"][0]["change"] == 1
    assert f"without its edit of '{next(iter(edit))}'" in notes(report)


@pytest.mark.parametrize("old, new", [
    ("import sys; print(8)\n", "import sys; print(1)\n"),
    ("def f(n):\n for _ in 1, 2, 3:\n  pass\n  n += 1\n return n\nprint(f(0))\n",
     "def f(n):\n for _ in 1, 2, 3:\n  pass\n n += 1\n return n\nprint(f(0))\n"),
], ids=["after an import", "by indentation"])
def test_a_script_that_makes_the_workload_hides_nothing(repo, old, new):
    config = f"build: {sys.executable} -IS tools/size.py >made.c\n" + UNSHARED["wick.yml"]
    repo.commit({**UNSHARED, "wick.yml": config, "tools/size.py": old})
    repo.commit({"tools/size.py": new, "lib.c": "int cost = 14;"})
    assert compare(repo, status=3)["benchmarks"][0]["change"] == 1


def test_a_smaller_workload_passes_beside_code_that_is_no_slower_or_is_accepted(repo):
    repo.commit(UNSHARED)
    repo.commit({"bench.c": SINGLE_FILE.replace("SIZE 10", "SIZE 5"), "lib.c": "int price = 7;"})
    assert compare(repo)["benchmarks"][0]["change"] == -0.5
    repo.commit({"lib.c": "int price = 14;",
                 "wick-accepted.yml": "- {benchmark: '*', amount: 100%, reason: safer}\n"})
    assert "shows an accepted slowdown" in notes(repo.json("compare", "HEAD~2", "HEAD"))


@pytest.mark.parametrize("size, status", [(10, 0), (5, 3)])
def test_an_unshared_benchmark_that_the_head_cannot_undo_must_not_seem_faster(repo, size, status):
    links = "build: test $(grep -c new bench.c) = $(grep -c new lib.c)\n"
    repo.commit({**UNSHARED, "wick.yml": links + UNSHARED["wick.yml"]})
    repo.commit({"bench.c": SINGLE_FILE.replace("SIZE 10", f"SIZE {size}").replace("work", "-new"),
                 "lib.c": "int new = 7;"})
    assert "does not work with the base's 'bench.c'" in notes(compare(repo, status=status))


@pytest.mark.parametrize("name, used, build", [
    ("corpus/a", "corpus/a", ""), ("a.txt", "made", "build: cp a.txt made\n"),
], ids=["read", "compiled in"])
def test_data_that_nothing_names_hides_nothing_by_shrinking(repo, name, used, build):
    repo.commit({"wick.yml": build + f"suites: {{h: {{harness: ./read {used}}}}}\n",
                 "read": READER, "ns": "100", name: "xxxx"})
    repo.commit({name: "xx", "ns": "200"})
    report = compare(repo, status=3)
    assert report["benchmarks"][0]["change"] == 1 and f"edit of '{name}'" in notes(report)


def test_a_slowdown_through_a_file_that_may_be_data_names_it(repo):
    repo.commit({**reader("./read corpus/a"), "read": READER, "ns": "100", "corpus/a": "x"})
    repo.commit({"corpus/a": "xx"})
    assert "each side ran its own 'corpus/a'" in notes(compare(repo, status=1))


CALLER = """#include "lib.h"
static void bench_parse(wick_timer *t) {
    int n = BIG;
    while (wick_loop(t)) {
        parse("a b c", n);
        flush();
    }
}
int main(void) {
    wick_add("a", bench_parse);
}
"""
FOLLOWS = {'scan("a b c", n);': 'scan(\n  context, "a b c",\n  n, 0); // with flags',
           " n": " count", "int main": "void b(wick_timer *t) { other(9); }\nint main",
           "#include": "\ufeff#include", "}\n": "}\r\n",
           "bench_scan);": 'bench_scan);\n    wick_add("b", b);'}


@pytest.mark.parametrize("edits, flags, status", [
    (FOLLOWS, "-O3 lib.c new.c -lm", 0),
    ({"a b c": "a b"}, "-O2 lib.c", 3),
    ({"flush();": ""}, "-O2 lib.c", 3),
    ({"BIG": "SMALL"}, "-O2 lib.c", 3),
    ({"BIG": "BIG / 8"}, "-O2 lib.c", 3),
    ({}, "-O2 lib.c new.c -DQUICK", 3),
    ({}, "-O2 lib.c new.c small", 3),
], ids=["innocent", "string", "call", "constant", "addition", "define", "data"])
def test_a_workload_that_is_shrunk_beside_a_rename_asks_for_a_look(repo, edits, flags, status):
    def commit(name, bench, flags, more):
        """The `cc` of this project checks that each side has its own function and sources."""
        build = f"./cc {flags}" + " big" * ("small" not in flags)
        repo.commit({"wick.yml": f"build: {build}\noverlay: [bench.c]\n"
                                 "suites: {h: {harness: sh run}}\n",
                     "run": f"echo BenchmarkA 1 100 ns/op # {name}",
                     "cc": f"#!/bin/sh\ngrep -q {name} bench.c || exit\n"
                           'test ! -e new.c || echo "$@" | grep -q new.c\n',
                     "lib.c": f"enum {{ BIG, SMALL }}; void {name}();", "bench.c": bench,
                     "big": "xxx", "small": "x", **more})
    commit("parse", CALLER, "-O2 lib.c", {})
    bench = CALLER.replace("parse", "scan")
    for old, new in edits.items():
        assert old in bench
        bench = bench.replace(old, new)
    commit("scan", bench, flags, {"new.c": ""} if "new.c" in flags else {})
    [row] = compare(repo, status=status)["benchmarks"]
    assert row.get("doubt") == ("unfair" if status else None)


def test_where_the_base_cannot_run_the_new_workload_the_head_runs_the_old(repo):
    commit_sized(repo, 40, {"A": 100})
    commit_sized(repo, 20, {"A": 100, "B": 100})
    assert verdicts(compare(repo)) == {"h/A": "unchanged", "h/B": "added"}
    commit_sized(repo, 10, {"A": 200, "B": 100, "C": 100})
    assert compare(repo, status=1)["benchmarks"][0]["change"] == 1


@pytest.mark.parametrize("place", ["overlay", "build", "line"])
def test_a_workload_that_neither_side_can_share_is_judged_only_at_one_size(repo, place):
    def commit(version, size, ns):
        step = f"sh {version}.sh {size}"
        config = {"overlay": "overlay: [bench.sh]\nsuites: {h: {harness: sh bench.sh}}",
                  "build": f"build: {step} >out\nsuites: {{h: {{harness: cat out}}}}",
                  "line": f"suites: {{h: {{harness: {step}}}}}"}
        for old in repo.path.glob("*.sh"):
            old.unlink()
        number = int(version[1:])
        trivia = f"# Copyright {2020 + number}\n: 2.{number}.0 7{' ' * (number - 1)}+3\n"
        repo.commit({"wick.yml": config[place], "bench.sh": trivia + step,
                     f"{version}.sh": f"echo BenchmarkA 1 $(($1 * {ns})) ns/op"})
    commit("v1", 20, 100)
    commit("v2", 20, 100)
    compare(repo, "--strict")
    commit("v3", 10, 201)
    assert compare(repo, status=3)["benchmarks"][0]["doubt"] == "unfair"
    if place == "overlay":
        compare(repo, "--stored", status=3)
        repo.wick("accept", "--reason", "Half the size")
        repo.wick("compare", "HEAD~1")
        commit("v4", 30, 200)
        assert compare(repo, status=3)["benchmarks"][0]["doubt"] == "slow"


def test_a_benchmark_that_rewrites_what_it_reads_asks_for_a_look(repo):
    script = """read -r ns <ns; read -r first <%s
        [ "$first" = sorted ] && ns=5; echo %s >%s; echo BenchmarkA 1 $ns ns/op"""
    suites = {"spoils": ("a", "sorted", "a"), "keeps": ("b", "mixed", "b"),
              "logs": ("b", "$$", "log")}
    scripts = {name: script % files for name, files in suites.items()}
    scripts["echoes"] = "echo $$ >out; " + script % ("out", "", "log")
    scripts["renames"] = "echo $$ >new; mv new moved; " + script % ("moved", "", "log")
    repo.commit({"moved": "", "ns": "100", "a": "mixed\n", "b": "mixed\n", "log": "", "out": "",
                 **{f"{name}.sh": text for name, text in scripts.items()},
                 "wick.yml": "suites:\n" + "".join(f"  {name}: {{harness: sh {name}.sh}}\n"
                                                   for name in scripts)})
    repo.commit({"README": ""})
    compare(repo, "--strict")
    repo.commit({"ns": "101"})
    report = compare(repo, status=3)
    assert verdicts(report) == {"spoils/A": "incomparable", "keeps/A": "unchanged",
                                "logs/A": "unchanged", "echoes/A": "unchanged",
                                "renames/A": "unchanged"}
    assert "it reads 'a'" in report["benchmarks"][0]["note"]


def test_a_prepare_excuses_only_the_files_that_it_puts_back(repo):
    suite = "  %s: {harness: sh sort.sh %s, prepare: cp mixed b}\n"
    repo.commit({"wick.yml": "suites:\n" + suite % ("a", "a") + suite % ("b", "b"),
                 "sort.sh": "read -r _ <$1; echo sorted >$1; echo BenchmarkA 1 5 ns/op",
                 "a": "mixed\n", "b": "mixed\n", "mixed": "mixed\n"})
    repo.commit({"README": ""})
    assert verdicts(compare(repo, status=3)) == {"a/A": "incomparable", "b/A": "unchanged"}


CACHING = """ns=%d; cache=%s
if [ -e $cache/index ]; then read -r ns <$cache/index; else mkdir $cache; echo 5 >$cache/index; fi
echo run >>log; echo BenchmarkA 1 $ns ns/op
"""


def test_a_program_that_keeps_a_cache_is_also_judged_without_it(repo, tmp_path):
    repo.commit({"wick.yml": "suites: {h: {harness: sh run.sh}}\n",
                 "run.sh": "echo BenchmarkA 1 100 ns/op"})
    repo.commit({"run.sh": CACHING % (100, "one")})
    report = compare(repo)
    assert verdicts(report) == {"h/A": "improved"} and "later runs use 'one'" in notes(report)
    repo.commit({"run.sh": CACHING % (300, "two")})
    assert compare(repo, status=1)["benchmarks"][0]["change"] == 2
    repo.commit({"run.sh": CACHING % (900, tmp_path / "elsewhere")})
    assert "outside the checkout" in compare(repo, status=3)["benchmarks"][0]["note"]


def test_another_suites_output_and_a_transpilers_cache_are_no_leftovers(repo, tmp_path):
    result = "read -r ns <ns; echo BenchmarkA 1 $ns ns/op"
    cache = tmp_path / "tsx-1000"
    scripts = {"pack": "echo 1 >packed; echo BenchmarkA 1 100 ns/op",
               "unpack": f"read -r _ <packed; {result}",
               "tsx": f"mkdir -p {cache}; cat {cache}/17-e9 || : >{cache}/17-e9; {result}"}
    repo.commit({"ns": "100\n", **{f"{name}.sh": text for name, text in scripts.items()},
                 "wick.yml": "suites:\n" + "".join(f"  {name}: {{harness: sh -e {name}.sh}}\n"
                                                   for name in scripts)})
    repo.commit({"ns": "101\n"})
    assert "later runs" not in notes(compare(repo, "--strict"))


BUILT = "build: test ! -e broken\n" + SCRIPTED_CONFIG
FAULTS = {"build": {"broken": ""}, "suite": {"worker.sh": "#!/bin/sh\nexit 1\n"},
          "benchmark": {"times": "crash\ta\n"}}


def mend(repo, ns, config=BUILT):
    (repo.path / "broken").unlink(missing_ok=True)
    repo.commit_times({"a": ns}, {"wick.yml": config})


@pytest.mark.parametrize("fault", FAULTS)
def test_the_nearest_ancestor_that_works_stands_in_for_a_broken_base(repo, fault):
    good = repo.commit_times({"a": 1000}, {"wick.yml": BUILT})
    repo.commit(FAULTS[fault])
    broken = repo.commit({"README": ""})
    mend(repo, 1000)
    report = compare(repo, "--strict")
    assert report["base"] == good and f"the base {broken[:10]} does not work" in notes(report)
    mend(repo, 3000)
    repo.wick("compare", broken, "HEAD", status=1)


@pytest.mark.parametrize("fault", FAULTS)
def test_with_no_such_ancestor_the_head_only_has_to_work(repo, fault):
    broken = repo.commit_times({"a": 1000}, {"wick.yml": BUILT, **FAULTS[fault]})
    mend(repo, 1000)
    report = compare(repo)
    assert report["verdict"] == "inconclusive" and "no baseline" in notes(report)
    mend(repo, "crash")
    repo.wick("compare", broken, "HEAD", status=2)


def test_the_search_for_an_ancestor_is_bounded(repo):
    repo.commit_times({"a": 1000}, {"wick.yml": BUILT})
    for count in range(6):
        repo.commit({"broken": str(count)})
    mend(repo, 3000)
    assert "no baseline" in notes(compare(repo))


def test_the_last_good_config_stands_in_for_one_with_a_mistake(repo):
    repo.commit_times({"a": 1000})
    repo.commit({"wick.yml": "sweets: {}\n"})
    mend(repo, 3000, SCRIPTED_CONFIG + "gate: {threshold: off}\n")
    assert "'sweets'" in notes(compare(repo, status=1))


@pytest.mark.parametrize("config", [
    "suites:\n  s: {harness: sh step | tee log}\n",
    "suites:\n  s: {command: sh step | wc -c}\n",
    "suites:\n  s: {command: 'true', prepare: sh step | cat}\n",
    "build: sh step | tee log\n" + SCRIPTED_CONFIG,
    "build: |\n  sh step && cp step tool\n  echo built\nsuites:\n  s: {command: sh tool | wc -c}\n",
], ids=["harness", "command", "prepare", "build", "build that goes on"])
def test_a_pipeline_fails_if_any_part_does(repo, config):
    step = "echo BenchmarkA 1 1000 ns/op\n"
    repo.commit_times({"a": 1000}, {"wick.yml": config, "step": step})
    repo.commit({"step": step + "ulimit -c 0; kill -SEGV $$\n"})
    assert compare(repo, status=2)["verdict"] == "error"
