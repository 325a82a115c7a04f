"""`wick run` and `wick show`, and what happens when a benchmark misbehaves."""

import os
import signal
import sqlite3
import subprocess
from pathlib import Path

import pytest

from support import SCRIPTED_CONFIG, WICK, environment, is_running, rows, wait_for, wick

COUNTING_WORKER = """#!/bin/sh
exec <&3 >&4
echo "wick 1"
read -r request _ _ samples _
case $request in
list) echo "benchmark counter" ;;
time)
    echo "cold 9999"; echo "batch 2"
    last=$(wc -l <"$TALLY")
    seq "$samples" >>"$TALLY"; echo $$ >>"$TALLY.processes"
    seq $((2 * last + 2)) 2 $((2 * (last + samples))) | sed 's/^/sample /' ;;
esac
echo end
"""


def test_a_run_is_a_candle_of_250_samples_from_several_processes(repo, tmp_path):
    tally = tmp_path / "tally"
    tally.touch()
    sha = repo.commit({"wick.yml": SCRIPTED_CONFIG, "worker.sh": COUNTING_WORKER})
    ran = repo.json("run", env={"TALLY": tally})
    shown = repo.json("show", sha[:8])
    assert (shown["schema"], shown["commit"]) == (1, sha)
    for report in ran, shown:
        row = rows(report)["s/counter"]
        assert [row[key] for key in ["low", "open", "value", "close", "high", "samples", "cold"]] \
            == [1, 50, 125.5, 200, 250, 250, 9999]
    assert len(set(Path(f"{tally}.processes").read_text().split())) == 10


def test_measuring_again_adds_a_run_and_leaves_the_repository_alone(repo):
    repo.commit_times({"a": 100})
    repo.write({"times": "777\ta\n"})
    before = repo.git("status", "--porcelain"), repo.git("for-each-ref")
    assert "uncommitted" in repo.wick("run").stderr
    repo.wick("run", "HEAD")
    assert (repo.git("status", "--porcelain"), repo.git("for-each-ref")) == before
    assert rows(repo.json("show"))["s/a"]["value"] == 100
    with sqlite3.connect(repo.path / ".wick/wick.db") as database:
        assert database.execute("select count(*) from runs").fetchone() == (2,)


def test_common_flags_go_before_or_after_the_command(repo, tmp_path):
    repo.commit_times({"a": 100, "b": 200})
    database = tmp_path / "elsewhere/results.db"
    wick("-C", repo.path, "--filter", "s/b", "run", f"--db={database}", cwd=tmp_path)
    assert list(rows(repo.json("--db", database, "show"))) == ["s/b"]
    assert "no results" in repo.wick("show", status=2).stderr


def test_a_matrix_names_each_variant(repo):
    repo.commit_times({"a": 1}, {"wick.yml": (
        "build: printf '%s\\ta\\n' $NS >times\n"
        "matrix:\n  one: {NS: 100}\n  two: {NS: 200}\n" + SCRIPTED_CONFIG)})
    values = {name: row["value"] for name, row in rows(repo.json("run")).items()}
    assert values == {"s/a@one": 100, "s/a@two": 200}


def test_an_old_commit_gets_todays_overlay(repo):
    old = repo.commit({"readme": "before any benchmark"})
    repo.commit_times({"a": 100}, {"wick.yml": "overlay: [worker.sh, times]\n" + SCRIPTED_CONFIG})
    report = repo.json("run", old)
    assert report["commit"] == old and rows(report)["s/a"]["value"] == 100


@pytest.mark.parametrize("fault, message", [
    ("fail", "scripted failure"), ("crash", "crashed with signal 11"), ("hang", "timed out")])
def test_one_failure_loses_no_other_result(repo, fault, message):
    config = "measure: {timeout: 2s}\n" + SCRIPTED_CONFIG
    repo.commit_times({"bad": fault, "good": 100}, {"wick.yml": config})
    stderr = repo.wick("run", status=2).stderr
    assert "s/bad" in stderr and message in stderr
    assert rows(repo.json("show"))["s/good"]["samples"] == 250


@pytest.mark.parametrize("script, message", [
    ("echo only chatter", "without a reply"),
    ("echo 'wick 1' >&4", "middle of its reply"),
    ("printf 'wick 1\\nend\\n' >&4", "lists no benchmarks"),
    ("printf 'wick 1\\nbenchmark a\\nbenchmark a\\nend\\n' >&4", "two benchmarks named 'a'"),
    ("printf 'wick 1\\nbenchmark a\\nend\\n' >&4", "no samples"),
    ("printf 'wick 1\\nbenchmark a\\nsample nan\\nend\\n' >&4", "needs a number"),
    ("printf 'wick 1\\nbenchmark a\\nsample 1\\nbatch 0\\nend\\n' >&4", "batch of 0"),
    ("echo 'wick 7' >&4", "not 'wick 1'"),
    ("printf 'wick 1\\nbenchmark a\\nsample 1\\nfail\\nend\\n' >&4", "gave no reason"),
    ("echo last words >&2; exit 3", "last words"),
])
def test_a_worker_that_breaks_the_protocol_is_an_error(repo, script, message):
    repo.commit({"wick.yml": SCRIPTED_CONFIG, "worker.sh": f"#!/bin/sh\n{script}\n"})
    assert message in repo.wick("run", status=2).stderr


def test_a_failure_that_benchmarks_share_is_told_once(repo):
    repo.commit({"wick.yml": SCRIPTED_CONFIG, "worker.sh": """#!/bin/sh
exec <&3 >&4
echo "wick 1"
read -r request
case $request in
list*) printf 'benchmark %s\\n' a b c ;;
*[[:space:]]b|*[[:space:]]b[[:space:]]*) echo "fail out of paper" ;;
*) echo "fail out of ink" ;;
esac
echo end
"""})
    result = repo.wick("run", status=2)
    assert "s/a and 1 more" in result.stderr and "s/c" in result.stdout
    for text in (result.stdout + result.stderr, repo.wick("show").stdout,
                 repo.wick("show", "--format", "markdown").stdout):
        assert text.count("out of ink") == text.count("out of paper") == 1


def test_a_failed_build_shows_the_end_of_its_log(repo):
    repo.commit_times({"a": 1}, {"wick.yml": "build: seq 5000; exit 4\n" + SCRIPTED_CONFIG})
    stderr = repo.wick("run", status=2).stderr
    assert "status 4" in stderr and "5000" in stderr and "| 100\n" not in stderr


def test_a_suite_that_needs_a_missing_program_is_skipped_visibly(repo):
    config = SCRIPTED_CONFIG + "  other: {worker: no-such-program, needs: no-such-program}\n"
    repo.commit_times({"a": 1}, {"wick.yml": config})
    assert "'other' was skipped" in repo.wick("run").stderr


def test_secrets_reach_no_build_or_benchmark(repo, tmp_path):
    spy = f"env >>{tmp_path}/seen; cat /proc/$PPID/environ >>{tmp_path}/seen"
    repo.commit_times({"a": 1}, {"wick.yml": (
        f"build: {spy}\nsuites:\n  s:\n    worker: {spy}; ./worker.sh\n")})
    names = ["WICK_WEBHOOK_URL", "WICK_WEBHOOK_SECRET", "WICK_TOKEN", "GITHUB_TOKEN"]
    repo.wick("run", env={**dict.fromkeys(names, "hush-hush"), "ORDINARY": "plain-to-see"})
    seen = (tmp_path / "seen").read_text()
    assert "plain-to-see" in seen and "hush-hush" not in seen


@pytest.mark.parametrize("ending", ["timeout", signal.SIGINT, signal.SIGTERM])
def test_a_stubborn_process_group_is_ended_and_the_store_stays_whole(repo, tmp_path, ending):
    first = repo.commit_times({"a": 100})
    repo.wick("run")
    pid_file = tmp_path / "pid"
    repo.commit({
        "worker.sh": f"#!/bin/sh\ntrap '' TERM INT\nsleep 600 &\necho $! >{pid_file}\nwait\n",
        "wick.yml": f"measure: {{timeout: {1 if ending == 'timeout' else 600}s}}\n"
                    + SCRIPTED_CONFIG})
    with subprocess.Popen([WICK, "run"], cwd=repo.path, env=environment(), text=True,
                          stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        wait_for(lambda: pid_file.exists() and pid_file.read_text().endswith("\n"))
        if ending != "timeout":
            os.kill(process.pid, ending)
        _, stderr = process.communicate(timeout=60)
    assert process.returncode == 2
    assert ("timed out" if ending == "timeout" else "interrupted") in stderr
    wait_for(lambda: not is_running(int(pid_file.read_text())))
    assert rows(repo.json("show", first))["s/a"]["samples"] == 250


def test_a_full_stdout_is_an_error(repo):
    repo.commit_times({"a": 100})
    with open("/dev/full", "w") as full:
        result = subprocess.run([WICK, "run"], cwd=repo.path, env=environment(), stdout=full,
                                stderr=subprocess.PIPE, text=True)
    assert result.returncode == 2 and "standard output" in result.stderr


@pytest.mark.slow
def test_doctor_needs_no_repository(tmp_path):
    text = wick("doctor", cwd=tmp_path).stdout
    for topic in ["pinning", "priority", "counter", "steal", "smallest detectable slowdown"]:
        assert topic in text
    assert text.count("40 rounds") == 3 and not os.listdir(tmp_path)
