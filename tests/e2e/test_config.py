"""Mistakes in wick.yml and on the command line."""

import pytest

from support import SCRIPTED_CONFIG, rows, wick


@pytest.mark.parametrize("text, message", [
    ("biuld: make\n", "wick.yml:1: unknown key 'biuld': did you mean 'build'?"),
    ("gate:\n\n  treshold: 2%\n", "wick.yml:3: unknown key 'treshold': did you mean 'threshold'?"),
    ("suites:\n  s:\n    wroker: x\n", "wick.yml:3: unknown key 'wroker': did you mean 'worker'?"),
    ("gate: {threshold: 2}\n", "wick.yml:1: 'threshold' must be a percentage"),
    ("gate: {threshold: -2%}\n", "must be a percentage"),
    ("gate: {budget: 10}\n", "'budget' must be a duration such as 30s or 10m, not '10'"),
    ("gate: 2%\n", "'gate' must be a map"),
    ("gate: {anchor: {block: true}}\n", "needs a 'revision'"),
    ("measure: {samples: 0}\n", "whole number from 1"),
    ("build: a\nbuild: b\n", "wick.yml:2: 'build' is already set on line 1"),
    ("suites:\n  s: {worker: a, command: b}\n", "both 'worker' and 'command'"),
    ("suites:\n  s: {timeout: 1s}\n", "needs a 'worker', 'command' or 'harness'"),
    ("suites:\n  a/b: {worker: x}\n", "may hold only"),
    ("matrix:\n  v: {'A B': 1}\n", "no name for an environment variable"),
    ("suites:\n\ts: {worker: x}\n", "wick.yml:2: invalid YAML"),
    ("build: a\n---\nbuild: b\n", "second YAML document"),
    ("- a list\n", "expected lines of the form"),
    ("build: &loop [*loop]\n", "levels of nesting"),
    ("build: " + "[" * 100000, "levels of nesting"),
    ("", "has no suites"),
], ids=lambda value: value[:30])
def test_a_mistake_names_its_place(repo, text, message):
    repo.commit({"wick.yml": text})
    assert message in repo.wick("run", status=2).stderr


@pytest.mark.parametrize("encoding, newline", [
    ("utf-8-sig", "\n"), ("utf-8", "\r\n"), ("utf-16", "\r\n")])
def test_a_config_saved_on_windows_reads_the_same(repo, tmp_path, encoding, newline):
    repo.commit_times({"a": 100})
    path = tmp_path / "outside.yml"
    path.write_text("measure:\n  samples: 7\n" + SCRIPTED_CONFIG, encoding, newline=newline)
    assert rows(repo.json("run", "--config", path))["s/a"]["samples"] == 7


@pytest.mark.parametrize("content, message", [
    ("build: a\n# größe\n".encode("cp1252"), "line 2, column 5: the byte 0xF6 is not valid UTF-8"),
    ("build: a\n# é\a\n".encode("utf-16"), "line 2, column 4: YAML does not allow"),
])
def test_a_config_that_is_not_text_names_the_place(repo, tmp_path, content, message):
    repo.commit_times({"a": 100})
    path = tmp_path / "outside.yml"
    path.write_bytes(content)
    assert message in repo.wick("run", "--config", path, status=2).stderr


def test_yaml_anchors_and_merges_work(repo):
    repo.commit_times({"a": 100}, {"wick.yml": (
        "suites:\n  s: &usual {worker: ./worker.sh}\n  t: {<<: *usual, timeout: 1m}\n")})
    assert set(rows(repo.json("run"))) == {"s/a", "t/a"}


@pytest.mark.parametrize("arguments, message", [
    ([], "no command"),
    (["compair"], "did you mean 'compare'?"),
    (["run", "--fromat", "json"], "did you mean '--format'?"),
    (["run", "--format"], "needs a value"),
    (["run", "--format", "xml"], "xml"),
    (["compare"], "too few arguments"),
    (["show", "a", "b"], "unexpected argument 'b'"),
    (["compare", "HEAD..HEAD"], "is a range"),
    (["run", "no-such-revision"], "no-such-revision"),
    (["compare", "HEAD", "no-such-revision"], "no-such-revision"),
    (["run", "--filter", "s/nothing"], "no benchmark matches"),
    (["run", "--config", "absent.yml"], "absent.yml"),
    (["-C", "absent", "run"], "cannot enter 'absent'"),
])
def test_a_bad_command_line_exits_with_2(repo, arguments, message):
    repo.commit_times({"a": 100})
    result = repo.wick(*arguments, status=2)
    assert message in result.stderr and result.stdout == ""


def test_without_a_config_the_message_says_how_to_get_one(repo):
    repo.commit({"file": "text"})
    assert "wick init" in repo.wick("run", status=2).stderr


def test_help_lists_commands_and_their_flags(tmp_path):
    assert "compare BASE [HEAD]" in wick("--help", cwd=tmp_path).stdout
    assert "--tags GLOB" in wick("help", "run", cwd=tmp_path).stdout
    assert wick("--version", cwd=tmp_path).stdout.startswith("wick ")
