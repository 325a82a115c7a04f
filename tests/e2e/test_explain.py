"""Instruction counts and `wick explain`, on real C programs."""

import csv
import io
import os
import shutil
import xml.etree.ElementTree as ElementTree
from pathlib import Path

import pytest

from support import rows

pytestmark = pytest.mark.skipif(not shutil.which("valgrind"), reason="valgrind is not installed")

SVG = "{http://www.w3.org/2000/svg}"

BENCH = r"""
#include <string.h>
#include <wick.h>
unsigned scan(void), mix(void);
static volatile unsigned sink;

static void work(wick_timer *timer) {
    for (unsigned i = 0; i < SETUP; i++) sink++;
    while (wick_loop(timer)) wick_keep(scan() + mix());
}
static void on_the_stack(wick_timer *timer) {
    char text[4000] = {0};
    memset(text, 'a', sizeof text - 1);
    wick_keep(text);
    while (wick_loop(timer)) wick_keep(strlen(text));
}
int main(int argc, char **argv) {
    wick_add("work", work);
    wick_add("stack <&>", on_the_stack);
    return wick_main(argc, argv);
}
"""

LIBRARY = """
static volatile unsigned a, b, hot = 6000, warm = 3000;
unsigned scan(void) {
    for (unsigned i = 0, n = hot; i < n; i++) a++;
    for (unsigned i = 0, n = growing; i < n; i++) a++;
    return a;
}
unsigned mix(void) {
    for (unsigned i = 0, n = warm; i < n; i++) b++;
    return b;
}
"""


def project(flags="", compiler="cc", more=""):
    return {"wick.yml": f"build: {compiler} -O1 $WICK_CFLAGS {flags} bench.c src/lib.c $WICK_LIBS"
                        f" -o bench\nsuites:\n  s: {{worker: ./bench}}\n{more}"}


def sources(growing=1000, setup=10, padding=""):
    return {"bench.c": f"#define SETUP {setup}\n{BENCH}",
            "src/lib.c": f"{padding}static volatile unsigned growing = {growing};{LIBRARY}"}


def grow(repo, config):
    """1% more iterations, on a line that is neither edited, nor the hottest, nor where it was."""
    repo.commit({**config, **sources()})
    repo.commit(sources(growing=1100, setup=100000, padding="int unused(void) { return 1; }\n\n"))


def line_of(repo, path, text):
    lines = (repo.path / path).read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if text in line)


def explain(repo, *arguments, name="s/work", **options):
    report = repo.json("explain", "HEAD~", "HEAD", "--filter", name, *arguments, **options)
    return rows(report, "instructions")[name], report


def refusal(repo, **options):
    result = repo.wick("explain", "HEAD~", "HEAD", "--filter", "s/work", status=2, **options)
    assert "no benchmark could be explained" in result.stderr
    assert "%" not in result.stdout
    return " ".join(result.stdout.split())


@pytest.mark.parametrize("compiler", ["gcc", pytest.param("clang", marks=pytest.mark.slow)])
def test_one_percent_more_work_is_found_and_placed(repo, compiler):
    if not shutil.which(compiler):
        pytest.skip(f"{compiler} is not installed")
    grow(repo, project(compiler=compiler))
    row, report = explain(repo)

    assert row["change"] == pytest.approx(0.01, abs=0.0002)
    (cause,) = row["causes"]
    assert (cause["function"], cause["file"]) == ("scan", "src/lib.c")
    assert cause["line"] == line_of(repo, "src/lib.c", "n = growing")
    assert cause["head"] - cause["base"] == pytest.approx(
        row["head"]["value"] - row["base"]["value"], rel=0.05)

    graph = ElementTree.parse(report["flame_graphs"]["s/work"]).getroot()
    assert {element.tag.replace(SVG, "") for element in graph.iter()} == {
        "svg", "title", "style", "g", "rect", "text"}
    fills = {frame.findtext(SVG + "title").split("\n")[0]: frame.find(SVG + "rect").get("fill")
             for frame in graph.iter(SVG + "g")}
    assert (fills["scan"], fills["mix"], fills["work"]) == ("#fa6455", "#e2e2e2", "#e2e2e2")
    assert repo.git("status", "--porcelain") == ""


def test_growth_in_a_library_is_placed_on_the_line_that_calls_it(repo):
    def library(extra):
        return {"src/lib.c": "#include <stdio.h>\nstatic char text[99];\n"
                             'unsigned mix(void) { return snprintf(text, 99, "%f %f", .1, .2); }\n'
                             f"unsigned scan(void) {{\n    return {extra};\n}}\n"}

    repo.commit({**project(), **sources(), **library("0")})
    repo.commit(library('snprintf(text, 99, "%f", .3)'))
    cause = explain(repo)[0]["causes"][0]
    assert cause["function"] not in ("scan", "mix")
    assert (cause["file"], cause["line"]) == ("src/lib.c", 5)


def test_every_format_names_the_cause_and_the_graph(repo, tmp_path):
    grow(repo, project())
    place = f"src/lib.c:{line_of(repo, 'src/lib.c', 'n = growing')}"
    out = tmp_path / "100% graphs"
    out.mkdir()

    def run(form, *more):
        return repo.wick("explain", "HEAD~", "--format", form, "--out", out, *more,
                         env={"TMPDIR": out}).stdout

    text = run("text")
    assert "scan" in text and place in text and str(out / "s-work.svg") in text
    assert "No function changed" in text
    assert sorted(os.listdir(out)) == ["s-stack----.svg", "s-work.svg"]
    assert ElementTree.parse(out / "s-stack----.svg").findtext(SVG + "title") == "s/stack <&>"
    assert f"`scan` | `{place}`" in run("markdown", "--filter", "s/work")
    total, cause = csv.DictReader(io.StringIO(run("csv", "--filter", "s/work")))
    assert Path(total["flame_graph"]).is_file()
    assert f"{cause['file']}:{cause['line']}" == place


def test_counts_ignore_the_size_of_the_environment(repo):
    repo.commit({**project(more="measure: {instructions: true, samples: 5}\n"), **sources()})
    counts = [
        rows(repo.json("run", "--filter", "s/stack*", env={"FILLER": "x" * size}),
             "instructions")["s/stack <&>"]["value"]
        for size in (0, 17, 50, 1100)]
    assert max(counts) - min(counts) < 0.5


def test_an_instructions_threshold_blocks_one_percent(repo):
    grow(repo, project(more="gate:\n  threshold: 50%\n  metrics: {instructions: 0.5%}\n"))
    report = repo.json("compare", "HEAD~", "HEAD", "--filter", "s/work", status=1)
    row = rows(report, "instructions")["s/work"]
    assert row["verdict"] == "regressed"
    assert row["causes"][0]["function"] == "scan"


@pytest.mark.slow
def test_work_that_moves_into_a_child_escapes_no_threshold(repo):
    gate = "gate:\n  threshold: off\n  metrics: {instructions: 0.5%}\n  budget: 1s\n"
    inside = repo.commit({**project(more=gate), **sources()})
    child = "if (!fork()) _exit(scan() + mix()); else wait(0)"
    bench = (repo.path / "bench.c").read_text().replace("wick_keep(scan() + mix())", child)
    repo.commit({"bench.c": "#include <sys/wait.h>\n#include <unistd.h>\n" + bench})
    report = repo.json("compare", inside, "HEAD", "--filter", "s/work", status=3)
    assert "processes that a worker starts" in rows(report, "instructions")["s/work"]["note"]
    repo.wick("compare", "HEAD", inside, "--filter", "s/work")


@pytest.mark.slow
def test_a_build_without_debug_information_still_names_the_function(repo):
    grow(repo, project("-g0"))
    cause = explain(repo)[0]["causes"][0]
    assert (cause["function"], cause["file"], cause["line"]) == ("scan", None, None)


@pytest.mark.slow
@pytest.mark.parametrize("strip", ["strip bench", "strip -N wick_count_begin bench"])
def test_a_program_without_its_markers_gives_no_counts(repo, strip):
    grow(repo, {"wick.yml": project()["wick.yml"].replace("-o bench", f"-o bench && {strip}")})
    result = repo.wick("explain", "HEAD~", "HEAD", "--filter", "s/work", status=None)
    assert "do not strip" in result.stdout and " instructions (" not in result.stdout


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("clang"), reason="clang is not installed")
def test_dwarf_5_from_clang_works_or_says_how_to_mend_it(repo):
    grow(repo, project("-gdwarf-5", compiler="clang"))
    result = repo.wick("explain", "HEAD~", "HEAD", "--filter", "s/work", status=None)
    assert ("-gdwarf-4" if "valgrind cannot read" in result.stdout else "scan") in result.stdout


def test_a_worker_that_marks_nothing_is_not_counted(repo):
    repo.commit_times({"work": 100})
    repo.commit_times({"work": 200})
    assert "does not mark its timed region" in refusal(repo)


def test_without_valgrind_it_says_what_to_install(repo, tmp_path):
    repo.commit({"wick.yml": "suites:\n  s: {command: /bin/true}\n"})
    repo.commit()
    result = repo.wick("explain", "HEAD~", "HEAD", status=None, env={"PATH": tmp_path})
    assert "install valgrind" in result.stdout


TOOL = """
#include <sys/wait.h>
#include <unistd.h>
static volatile unsigned sink;
__attribute__((noinline)) static void before_fork(void) {
    for (unsigned i = 0; i < BEFORE; i++) sink++;
}
int main(void) {
    before_fork();
    if (fork()) wait(0);
    return access("prepared", F_OK) != 0;
}
"""


def test_a_command_is_counted_whole_and_once(repo):
    config = ("build: cc -O1 $WICK_CFLAGS tool.c -o tool\n"
              "suites:\n  s: {command: './tool; true', prepare: touch prepared}\n")
    repo.commit({"wick.yml": config, "tool.c": "#define BEFORE 1000000" + TOOL})
    repo.commit({"tool.c": "#define BEFORE 2000000" + TOOL})
    row, _ = explain(repo, name="s/command")
    cause = row["causes"][0]
    assert (cause["function"], cause["file"]) == ("before_fork", "tool.c")
    assert cause["head"] == pytest.approx(2 * cause["base"], rel=1e-4)
    assert 3e6 <= cause["base"] <= 6.1e6  # one iteration takes 3 to 6 instructions
