"""A program that fails where a script or a makefile takes no notice."""

import pytest

from own_code_support import FORBID_PTRACE, compile_c
from support import printing
from test_sides import compare

BUILD = "build: cc tool.c -o tool\n"
SUITE = "suites: {h: {harness: %s}}\n"
TOOL = "#include <stdlib.h>\nint main(int count, char **words) { %s; }\n"


def commit(repo, body, script="./tool | cat", ns=100, line="sh run.sh"):
    """The body is that of tool.sh, if the script runs that."""
    files = ({"tool.sh": body, "wick.yml": SUITE % line} if "tool.sh" in script
             else {"tool.c": TOOL % body, "wick.yml": BUILD + SUITE % line})
    repo.commit({**files, "run.sh": f"ulimit -c 0; {script}; {printing(ns)}",
                 "Makefile": f"bench:\n\t@{script}; {printing(ns).replace('$', '$$')}\n"})


@pytest.mark.parametrize("body, script, line, status, words", [
    ("abort()", "./tool | cat", "sh run.sh", 2, "'tool' crashes (Aborted)"),
    ("return 4", "./tool | cat", "make bench", 3, "'tool' exits with 4"),
    ("exit 4", "bash tool.sh | cat", "sh run.sh", 3, "'bash' exits with 4")])
def test_a_failure_of_the_head_does_not_pass(repo, body, script, line, status, words):
    commit(repo, "", script, line=line)
    commit(repo, body, script, 5, line)
    assert words in repo.wick("compare", "HEAD~", "HEAD", "--format=json", status=status).stdout


@pytest.mark.slow  # LeakSanitizer needs ptrace
@pytest.mark.parametrize("body, script, line, status", [
    ("abort()", "./tool | cat", "sh run.sh", 2), ("return 4", "./tool | cat", "bash run.sh", 3),
    ("exit 4", "bash tool.sh | cat", "make bench", 3), ("", "./tool | cat", "bash run.sh", 0)])
def test_nor_where_ptrace_is_forbidden(repo, tmp_path, body, script, line, status):
    compile_c(FORBID_PTRACE, tmp_path / "forbid.so", "-shared", "-fPIC")
    commit(repo, "", script, line=line)
    commit(repo, body, script, 5, line)
    repo.wick("compare", "HEAD~", "HEAD", status=status, env={"LD_PRELOAD": tmp_path / "forbid.so"})


def test_nor_does_a_program_that_is_gone(repo):
    commit(repo, "")
    repo.commit({"wick.yml": BUILD.replace("-o tool", "-o other") + SUITE % "sh run.sh",
                 "run.sh": f"./tool | cat; {printing(5)}"})
    assert "'tool' exits with 127" in compare(repo, status=3)["benchmarks"][0]["note"]


def test_nor_does_a_script_that_has_moved(repo):
    commit(repo, "", "bash tool.sh | cat")
    repo.git("mv", "tool.sh", "moved.sh")
    repo.commit({"run.sh": f"bash tool.sh | cat; {printing(5)}"})
    assert "'bash' exits with 127" in compare(repo, status=3)["benchmarks"][0]["note"]


@pytest.mark.parametrize("fault, status", [("abort()", 0), ("return 4", 3)])
def test_the_change_that_mends_a_failure_does_not_block(repo, fault, status):
    commit(repo, fault)
    commit(repo, "", ns=900)
    assert "on the base alone" in compare(repo, status=status)["benchmarks"][0]["note"]


@pytest.mark.parametrize("ns, status", [(100, 0), (900, 1)])
def test_a_new_exit_status_that_saves_no_time_changes_no_verdict(repo, ns, status):
    commit(repo, "", "bash tool.sh || true")
    commit(repo, "exit 1", "bash tool.sh || true", ns)
    compare(repo, "--strict", status=status)


def test_a_search_of_the_checkout_for_a_tool_is_no_failure(repo):
    commit(repo, "cat run.sh; cat run.sh", "PATH=$PWD:$PATH bash tool.sh >/dev/null")
    commit(repo, "env cat run.sh", "PATH=$PWD:$PATH bash tool.sh >/dev/null", 5)
    compare(repo, "--strict")


def test_a_failure_now_and_then_excuses_no_slowdown(repo):
    script = "bash tool.sh | cat"
    # An object file is not taken for a cache.
    commit(repo, "echo >>runs.o; exit $(($(wc -l <runs.o) % 3 > 0))", script)
    commit(repo, "", script, ns=900)
    compare(repo, status=1)


def test_a_failure_that_is_expected_is_none(repo):
    commit(repo, "return count > 1", "./tool; echo a | grep -q a")
    commit(repo, "return count > 1", "./tool --probe || ./tool; echo b | grep -q a", 5)
    compare(repo, "--strict")


def test_nor_is_that_of_a_program_whose_reader_has_left(repo):
    writer = "int signal(), write(); signal(13, 1); while (write(1, words, 1) > 0 && %d); return %d"
    commit(repo, writer % (0, 0), "./tool | head -c1 >/dev/null")
    commit(repo, writer % (1, 1), "./tool | head -c1 >/dev/null", 5)
    compare(repo, "--strict")
