"""A program that fails where a script or a makefile takes no notice."""

import pytest

from test_sides import compare

CONFIG = "build: cc tool.c -o tool\nsuites: {h: {harness: %s}}\n"
TOOL = "#include <stdlib.h>\nint main(int count, char **words) { %s; }\n"
REPORT = "echo BenchmarkA 1 %d ns/op"


def commit(repo, body, script="./tool | cat", ns=100, line="sh run.sh"):
    repo.commit({"wick.yml": CONFIG % line, "tool.c": TOOL % body, "tool.sh": body,
                 "run.sh": f"ulimit -c 0; {script}; {REPORT % ns}",
                 "Makefile": f"bench:\n\t@{script}; {REPORT % ns}\n"})


@pytest.mark.parametrize("body, script, line, status, words", [
    ("abort()", "./tool | cat", "sh run.sh", 2, "'tool' crashes (Aborted)"),
    ("return 4", "./tool | cat", "make bench", 3, "'tool' exits with 4"),
    ("exit 4", "bash tool.sh | cat", "sh run.sh", 3, "'bash' exits with 4")])
def test_a_failure_of_the_head_does_not_pass(repo, body, script, line, status, words):
    commit(repo, "", script, line=line)
    repo.commit({"tool.sh": body} if "bash" in script else {"tool.c": TOOL % body})
    assert words in repo.wick("compare", "HEAD~", "HEAD", "--format=json", status=status).stdout


def test_nor_does_a_program_that_is_gone(repo):
    commit(repo, "")
    repo.commit({"wick.yml": (CONFIG % "sh run.sh").replace("-o tool", "-o other")})
    assert "'tool' exits with 127" in compare(repo, status=3)["benchmarks"][0]["note"]


def test_the_change_that_mends_a_crash_is_not_slower(repo):
    commit(repo, "abort()")
    commit(repo, "", ns=900)
    assert compare(repo)["benchmarks"][0]["verdict"] == "incomparable"


def test_a_failure_that_is_expected_is_none(repo):
    commit(repo, "return count > 1", "./tool; echo a | grep -q a")
    commit(repo, "return count > 1", "./tool --probe || ./tool; echo b | grep -q a")
    compare(repo, "--strict")


def test_nor_is_that_of_a_program_whose_reader_has_left(repo):
    writer = "int signal(), write(); signal(13, 1); while (write(1, words, 1) > 0 && %d); return %d"
    commit(repo, writer % (0, 0), "./tool | head -c1 >/dev/null")
    repo.commit({"tool.c": TOOL % (writer % (1, 1))})
    compare(repo, "--strict")
