"""A change that edits the benchmarks or their data, in `overlay` or outside it."""

import sys

import pytest

from support import printing
from test_sides import READER, compare, notes, reader, verdicts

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
for name in %s; do
    ns=$((size * $($name)))
    for _ in 1 2 3; do echo "Benchmark$name 1 $ns ns/op"; done
done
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
                             "for _ in 1, 2, 3: print('BenchmarkA 1', cost(0), 'ns/op')\n"})
    commit(" ")
    commit("  ")
    compare(repo, status=3)


# It reports the product of the numbers in its two sources.
PRODUCT = """#!/bin/sh
ns=1; for factor in $(grep -how '[1-9][0-9]*' bench.c lib.c); do ns=$((ns * factor)); done
""" + printing("$ns")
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
            "run": PRODUCT.replace("bench.c lib.c", "*.c test/*.h cmd/gen/*"),
            "bench.c": SINGLE_FILE, "lib.c": "int cost = 7;", "test/size.h": "#define TIMES 4\n",
            "cases_test.c": "int cases = 3;", "cmd/gen/main.c": "int lines = 5;"}


@pytest.mark.parametrize("edit", [
    {"bench.c": SINGLE_FILE.replace("SIZE 10", "SIZE 5")},
    {"bench.c": SINGLE_FILE.replace("x, 2", "x, 1")},
    {"bench.c": None, "moved.c": SINGLE_FILE.replace("SIZE 10", "SIZE 5")},
    {"test/size.h": "#define TIMES 1\n"},
    {"cases_test.c": "int cases = 1;"},
    {"cmd/gen/main.c": "int lines = 1;"},
], ids=["its constant", "a helper", "renamed", "a test's header", "a test beside the code",
        "a generator"])
def test_a_benchmark_outside_the_overlay_hides_nothing_by_shrinking(repo, edit):
    repo.commit(UNSHARED)
    repo.commit({**edit, "lib.c": "int cost = 14;"})
    report = compare(repo, status=3)
    assert report["benchmarks"][0]["change"] == 1
    assert f"have the same '{next(iter(edit))}'" in notes(report)


def test_so_it_is_where_the_base_has_no_wick_yml(repo):
    repo.commit({name: text for name, text in UNSHARED.items() if name != "wick.yml"})
    repo.commit({**UNSHARED, "bench.c": SINGLE_FILE.replace("SIZE 10", "SIZE 5"),
                 "lib.c": "int cost = 14;"})
    assert compare(repo, status=3)["benchmarks"][0]["change"] == 1


def test_a_test_that_takes_vitest_s_fixture_is_a_benchmark(repo):
    source = 'test("a", async ({ bench }) => {\n  await bench("b", () => work(%d)).run();\n});\n'
    repo.commit({"wick.yml": UNSHARED["wick.yml"], "run": PRODUCT.replace("bench.c", "a.bench.js"),
                 "a.bench.js": source % 10, "lib.c": "int cost = 7;"})
    repo.commit({"a.bench.js": source % 5, "lib.c": "int cost = 14;"})
    assert compare(repo, status=3)["benchmarks"][0]["change"] == 1


def test_another_gated_metric_on_the_base_s_workload_asks_for_a_look_too(repo):
    config = UNSHARED["wick.yml"] + "gate: {metrics: {allocated_bytes: 1%}}\n"
    run = UNSHARED["run"].replace("ns/op", "B/op").replace("A 1", "A 1 5 ns/op")
    repo.commit({**UNSHARED, "wick.yml": config, "run": run})
    repo.commit({"bench.c": SINGLE_FILE.replace("SIZE 10", "SIZE 5"), "lib.c": "int cost = 14;"})
    for options in [], ["--stored"]:
        row = compare(repo, *options, status=3)["benchmarks"][0]
        assert (row["metric"], row["change"], row["doubt"]) == ("allocated_bytes", 1, "slow")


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


# Its build joins the corpus, takes a factor from the makefile, and needs every source to be listed.
JOINED = {
    "wick.yml": "build: sh -e Makefile\nsuites: {h: {harness: ./run}}\n",
    "Makefile": "test \"$(echo *.c)\" = 'generic.c'\ncat corpus/*.txt >all\necho 10 >factor\n",
    "run": "#!/bin/sh\nread -r factor <factor; read -r cost <generic.c\n"
           + printing("$(($(wc -c <all) * factor * cost))"),
    "generic.c": "5", "corpus/a.txt": "aaaa", "corpus/b.txt": "bbbb", "changes.txt": "first"}
NEW_SOURCE = {"new.c": "", "Makefile": JOINED["Makefile"].replace("generic.c", "generic.c new.c")}


@pytest.mark.parametrize("edit, status", [
    ({"corpus/b.txt": "", "generic.c": "7", **NEW_SOURCE}, 3),
    ({"corpus/b.txt": "", "generic.c": "7", "changes.txt": "first, second"}, 3),
    ({"corpus/b.txt": "", "Makefile": JOINED["Makefile"].replace("10", "14"), "NEWS": ""}, 3),
    ({"corpus/b.txt": None, "generic.c": "7"}, 3),
    ({"corpus/b.txt": "", "generic.c": "4", **NEW_SOURCE}, 0),
    ({"corpus/b.txt": None, "corpus/c.txt": "cccc", "generic.c": "4"}, 0),
    ({"corpus/b.txt": None, "corpus/c.txt": "bbbb", "generic.c": "4"}, 0),
], ids=["new source", "other file", "flags", "deleted", "faster", "replaced", "moved"])
def test_other_edits_do_not_keep_a_smaller_corpus_from_being_checked(repo, edit, status):
    repo.commit(JOINED)
    repo.commit(edit)
    report = compare(repo, status=status)
    assert not status or report["benchmarks"][0]["change"] == pytest.approx(0.4)


GO_TESTS = """func TestScan(t *testing.T) {
\tcheck(scan("a"), helper())
}
func BenchmarkScan(b *testing.B) {
\trepeat(scan, SIZE)
}
var cases = 2
"""
# It builds if lib.go has the functions that the tests call, and no benchmark is there twice.
GO_PACKAGE = {
    "wick.yml": "build: sh -e link\nsuites: {h: {harness: ./run}}\n",
    "link": "for f in $(grep -ohw 'scan\\|read\\|helper' *_test.go); do grep -qw $f lib.go; done\n"
            "test $(cat *.go | grep -c 'func Benchmark') = 1",
    "run": PRODUCT.replace("bench.c lib.c", "*.go"),
    "lib.go": "func scan() { work(9) }\nfunc helper() {}\n", "a_test.go": GO_TESTS}
WITHOUT_HELPER = GO_TESTS.replace(", helper()", "")


@pytest.mark.parametrize("library, edit, status", [
    ("func scan() { work(3) }", {"a_test.go": WITHOUT_HELPER}, 0),
    ("func read() { work(3) }", {"a_test.go": WITHOUT_HELPER.replace("scan", "read")}, 0),
    ("func scan() { work(3) }", {"a_test.go": WITHOUT_HELPER.replace("2", "1")}, 0),
    ("func scan() { work(12) }", {"a_test.go": WITHOUT_HELPER.replace("2", "1")}, 3),
    ("func scan() { work(3) }\nfunc helper() {}",
     {"a_test.go": "", "b_test.go": GO_TESTS[GO_TESTS.index("func Bench"):]}, 0),
], ids=["a test", "a rename", "the workload", "slower", "moved"])
def test_a_speed_up_may_edit_the_tests_beside_its_benchmarks(repo, library, edit, status):
    repo.commit(GO_PACKAGE)
    repo.commit({"lib.go": library, **edit})
    compare(repo, status=status)


@pytest.mark.parametrize("loop, cost, status, change", [
    ("b.Loop()", 9, 0, 0), ("b.Loop()", 27, 1, 2), ("range 2 * b.N", 9, 1, 1)])
def test_go_s_new_loop_is_no_regression(repo, loop, cost, status, change):
    benchmark = "func BenchmarkScan(b *testing.B) {\n\tfor %s {\n\t\tscan()\n\t}\n}\n"
    run = printing("$(((2 - $(grep -c 'range b.N' a_test.go)) * $(tr -dc 0-9 <lib.go)))")
    repo.commit({**reader("sh run.sh"), "run.sh": run, "a_test.go": benchmark % "range b.N",
                 "lib.go": "var cost = 9"})
    repo.commit({"a_test.go": benchmark % loop, "lib.go": f"var cost = {cost}"})
    assert compare(repo, status=status)["benchmarks"][0]["change"] == change


@pytest.mark.parametrize("cases, cost, status", [(2, 3, 0), (1, 12, 3)])
def test_a_benchmark_s_helper_may_move_to_a_new_test_file(repo, cases, cost, status):
    link = GO_PACKAGE["link"] + "\ntest $(cat *.go | grep -c 'var cases') = 1"
    repo.commit({**GO_PACKAGE, "link": link})
    repo.commit({"lib.go": GO_PACKAGE["lib.go"].replace("9", str(cost)),
                 "a_test.go": GO_TESTS.replace("var cases = 2\n", ""),
                 "cases_test.go": f"var cases = {cases}\n"})
    assert "neither side" not in notes(compare(repo, status=status))


@pytest.mark.parametrize("source", [
    "@pytest.fixture(scope='module')\n@cache\ndef test_data():\n    return %d\n",
    "def test_data():\n    return %d\nDATA = test_data()\n"], ids=["fixture", "helper"])
def test_what_is_only_named_like_a_test_hides_nothing_by_shrinking(repo, source):
    repo.commit({"wick.yml": UNSHARED["wick.yml"], "run": PRODUCT.replace("bench.c", "conftest.py"),
                 "conftest.py": source % 100, "lib.c": "int cost = 7;"})
    repo.commit({"conftest.py": source % 10, "lib.c": "int cost = 14;"})
    assert compare(repo, status=3)["benchmarks"][0]["change"] == 1


@pytest.mark.parametrize("path, status", [("data/new-name.txt", 0), ("small.txt", 3)])
def test_a_benchmark_may_follow_its_data_to_another_path(repo, path, status):
    bench = printing('$(wc -c <"%s")') + "; test -e %s"
    repo.commit({"wick.yml": "overlay: [b.sh]\nsuites: {h: {harness: sh b.sh}}\n", "old.c": "",
                 "b.sh": bench % ("spec.txt", "old.c"), "spec.txt": "xxxx", "small.txt": "x"})
    repo.commit({"b.sh": bench % (path, "next.c"), "old.c": None, "next.c": "", "spec.txt": None,
                 "data/new-name.txt": "xxxx"})
    compare(repo, status=status)


@pytest.mark.parametrize("more", [{}, {"lib.c": "int price = 7;"}], ids=["alone", "beside more"])
def test_a_smaller_benchmark_hides_no_code_that_is_named_like_one(repo, more):
    repo.commit({**UNSHARED, "perf_counter.c": "int steps = 7;"})
    repo.commit({"bench.c": SINGLE_FILE.replace("SIZE 10", "SIZE 5"),
                 "perf_counter.c": "int steps = 14;", **more})
    assert compare(repo, status=3)["benchmarks"][0]["change"] == 1


@pytest.mark.parametrize("size, status", [(4, 0), (1, 3)])
def test_a_benchmark_may_follow_a_rename_in_a_product_that_is_named_like_a_tool(repo, size, status):
    bench = ". ./generator.sh\n" + printing("$(%s %d)")
    product = "%s() { echo $(($1 * %d)); }\n"
    repo.commit({"wick.yml": "suites: {h: {harness: bash -e bench.sh}}\n",
                 "bench.sh": bench % ("new_id", 4), "generator.sh": product % ("new_id", 100)})
    repo.commit({"bench.sh": bench % ("make_id", size), "generator.sh": product % ("make_id", 50)})
    compare(repo, status=status)


def test_a_benchmark_s_own_edit_is_no_sign_of_a_rename(repo):
    bench = printing("$(($(wc -c <corpus/%s) * $(cat lib.c)))")
    repo.commit({"wick.yml": "suites: {h: {harness: sh bench.sh}}\n", "bench.sh": bench % "large",
                 "corpus/large": "xxxx", "corpus/small": "x", "lib.c": "5"})
    repo.commit({"bench.sh": bench % "small", "lib.c": "10"})
    assert compare(repo, status=3)["benchmarks"][0]["change"] == 1


@pytest.mark.parametrize("edits, status", [
    ({"x, 2": "x, 4", "), 3": "), 1"}, 3), ({"x, 2": "x, 4", "SIZE 10": "SIZE 1"}, 3),
    ({"x, 2": "x, 1"}, 0), ({"), 3": "), 1"}, 0),
], ids=["both", "its constant", "the code", "the benchmark"])
def test_a_gain_cannot_be_checked_where_one_file_has_both_edits(repo, edits, status):
    repo.commit({"wick.yml": UNSHARED["wick.yml"], "run": PRODUCT, "bench.c": "",
                 "lib.c": SINGLE_FILE})
    text = SINGLE_FILE
    for old, new in edits.items():
        text = text.replace(old, new)
    repo.commit({"lib.c": text})
    assert compare(repo, status=status)["benchmarks"][0]["change"] < 0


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
    assert "works with the other's 'bench.c'" in notes(compare(repo, status=status))
    compare(repo, "--stored", status=status)


@pytest.mark.parametrize("name, used, build", [
    ("corpus/a", "corpus/a", ""), ("a.txt", "made", "build: cp a.txt made\n"),
], ids=["read", "compiled in"])
def test_data_that_nothing_names_hides_nothing_by_shrinking(repo, name, used, build):
    repo.commit({"wick.yml": build + f"suites: {{h: {{harness: ./read {used}}}}}\n",
                 "read": READER, "ns": "100", name: "xxxx"})
    repo.commit({name: "xx", "ns": "200"})
    report = compare(repo, status=3)
    assert report["benchmarks"][0]["change"] == 1 and f"the same '{name}'" in notes(report)


@pytest.mark.parametrize("name, size, ns, status, change", [
    ("tests/data/a", 2, 100, 0, 0), ("packages/a/test/a", 2, 100, 0, 0),
    ("tests/data/a", 2, 300, 1, 2), ("corpus/a", 2, 100, 3, 1), ("a.json", 400, 100, 3, 399),
    ("a.json", 400, 300, 1, 2), ("a.json", 2, 100, 1, 1), ("src/commands/test/a", 2, 100, 1, 1),
], ids=["of tests", "of a package's", "and slower", "a corpus", "it may be the product",
        "slower too", "a setting", "of a command"])
def test_a_larger_input_that_nothing_names_is_no_regression(repo, name, size, ns, status, change):
    repo.commit({**reader(f"./read {name}"), "read": READER, "ns": "100", name: "x"})
    repo.commit({name: "x" * size, "ns": str(ns)})
    report = compare(repo, status=status)
    assert report["benchmarks"][0]["change"] == change and f"its own '{name}'" in notes(report)
    compare(repo, "--stored", status=status)


@pytest.mark.parametrize("name, table, ns, status, change", [
    ("a_test.go", "var cases = []string{\n%s}", 100, 0, 0),
    ("a_test.go", "var (\n\tcases = []string{\n%s\t}\n)", 300, 1, 2),
    ("tests/cases.py", "CASES = [\n%s]", 100, 0, 0),
    ("bench.c", "const char *cases[] = {\n%s};", 100, 3, 1),
    ("src/hit_test.c", "const char *cases[] = {\n%s};", 100, 1, 1),
    ("django/test/client.py", "CASES = [\n%s]", 100, 1, 1),
    ("a_test.go", "func BenchmarkA(b *testing.B) {\n\tall := []string{\n%s\t}\n}", 100, 0, 0),
    ("a_test.go", "func work() {\n%s}", 100, 1, 1)])
def test_nor_is_a_further_case_in_a_table_of_the_tests(repo, name, table, ns, status, change):
    run = printing(f"$(($(grep -c row {name}) * $(cat ns.c)))")
    row = '\t\trow(a, b)\n' if "work" in table else '\t\t{"row", 1},\n'
    repo.commit({**reader("sh run.sh"), "run.sh": run, "ns.c": "100", name: table % row})
    repo.commit({name: table % (row * 2), "ns.c": str(ns)})
    assert compare(repo, status=status)["benchmarks"][0]["change"] == change


@pytest.mark.parametrize("shared, edit, power, status", [
    ("inputs", "x", 2, 3), ("inputs", None, 2, 3), ("overlay", "x", 2, 3), ("inputs", "x", 1, 0)])
def test_a_shared_input_hides_no_quadratic_code_by_shrinking(repo, shared, edit, power, status):
    suite = "suites: {h: {harness: bash lib.sh%s}}\n"
    code = f"n=$(cat data/* | wc -c); {printing('$((n < 5 ? n : n ** %d))')} # %s"
    repo.commit({"wick.yml": suite % ", inputs: [data]" if shared == "inputs"
                 else "overlay: [data]\n" + suite % "",
                 "lib.sh": code % (1, "old"), "data/large": "x" * 9, "data/small": "x"})
    (repo.path / "data/large").unlink()
    repo.commit({"lib.sh": code % (power, "new"), **({"data/large": edit} if edit else {})})
    assert compare(repo, status=status)["benchmarks"][0]["change"] == (9 if status else 0)


def test_an_acceptance_holds_on_the_old_workload_of_a_renamed_benchmark(repo):
    config = "suites: {h: {harness: sh lib.sh, inputs: [name]}}\n"
    code = "echo Benchmark$(cat name) 1 %d ns/op"
    repo.commit({"wick.yml": config, "lib.sh": code % 100, "name": "Old"})
    repo.commit({"wick.yml": config + "aliases: {h/BenchmarkOld: h/BenchmarkNew}\n",
                 "lib.sh": code % 200, "name": "New",
                 "wick-accepted.yml": "- {benchmark: h/BenchmarkNew, amount: 100%, reason: a}\n"})
    assert verdicts(compare(repo)) == {"h/New": "accepted"}


def test_a_larger_input_hides_nothing_by_leaving_out_what_is_slower(repo):
    run = "grep -q 1 test/a && . ./digits.sh || ns=$(wc -c <test/a)\n" + printing("$ns")
    repo.commit({**reader("sh run.sh"), "run.sh": run, "digits.sh": "ns=10", "test/a": "1"})
    repo.commit({"digits.sh": "ns=50", "test/a": "x" * 20})
    assert compare(repo, status=3)["benchmarks"][0]["change"] == 4


def test_a_larger_input_may_be_compiled_in_and_hides_no_smaller_benchmark(repo):
    config = "build: wc -c <test/a.txt >made.c\n" + UNSHARED["wick.yml"]
    repo.commit({**UNSHARED, "wick.yml": config, "test/a.txt": "x" * 100})
    repo.commit({"test/a.txt": "x" * 800})
    compare(repo, "--strict")
    repo.commit({"bench.c": SINGLE_FILE.replace("SIZE 10", "SIZE 5"), "lib.c": "int cost = 14;"})
    assert repo.json("compare", "HEAD~2", "HEAD", status=3)["benchmarks"][0]["change"] == 1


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
                     "run": f"{printing(100)} # {name}",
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
                     f"{version}.sh": printing(f"$(($1 * {ns}))")})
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
