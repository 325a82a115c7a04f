"""Rounds as the record: what is stored gives the verdict again."""

import json

import pytest

from support import SCRIPTED_CONFIG, Repo, rows

# Times vary from process to process. `slow` makes every fourth process of a checkout slower.
NOISY = """#!/bin/sh
echo >>runs
count=$(wc -l <runs)
ns=$(($(cat ns) * (1000 + count * (37 + $(cat ns) / 500) % 29) / 1000))
[ -e slow ] && [ $((count % 4)) = 0 ] && ns=$((ns * 5))
"""
WORKER = NOISY + """exec <&3 >&4
echo "wick 1"
while read -r request _ _ samples _; do
    case $request in
    list) echo "benchmark a" ;;
    inspect) [ ! -e input ] || echo "input $(cat input)" ;;
    time) echo "batch 1" && yes "sample $ns" | head -n "$samples" ;;
    esac
    echo end
done
"""
SUITES = {
    "worker": WORKER,
    "harness": NOISY + 'echo "BenchmarkA 1 $ns ns/op"\n',
    "command": NOISY + 'sleep "${ns}e-7"\n',
}


def start(repo, kind="worker", settings=""):
    """Pinned, or its pipeline would count as parallel and wait for an idle machine."""
    config = (f"suites:\n  s: {{{kind}: ./run, pin: true}}\n"
              f"measure: {{instructions: false}}\n{settings}")
    return repo.commit({"wick.yml": config, "run": SUITES[kind], "ns": "100000"})


def findings(report):
    keys = ["name", "metric", "verdict", "change", "interval", "rounds", "base", "head", "gates"]
    return report["verdict"], report["paired"], [[row[key] for key in keys]
                                                 for row in report["benchmarks"]]


@pytest.mark.parametrize("change, verdict", [
    ({"ns": "104000"}, "regressed"), ({"ns": "100500"}, "unchanged"), ({"ns": "95000"}, "improved"),
    ({"ns": "500000", "input": "new"}, "regressed")])
def test_stored_rounds_give_the_same_verdicts_and_intervals(repo, change, verdict):
    start(repo)
    repo.commit(change)
    status = int(verdict == "regressed")
    measured = repo.json("compare", "HEAD~1", "HEAD", status=status)
    row = rows(measured)["s/a"]
    assert row["verdict"] == verdict and row["interval"][0] < row["change"] < row["interval"][1]
    repo.wick("run")
    assert findings(repo.json("compare", "HEAD~1", "HEAD", "--stored", status=status)) \
        == findings(measured)
    assert findings(repo.json("release", "HEAD~1", "HEAD", "--stored")) == findings(measured)


def test_rounds_travel_by_the_data_branch_and_by_export(repo, tmp_path):
    start(repo)
    repo.commit({"ns": "104000"})
    measured = findings(repo.json("compare", "HEAD~1", "HEAD", status=1))
    repo.git("clone", "-q", "--bare", ".", tmp_path / "origin.git")
    repo.git("remote", "add", "origin", tmp_path / "origin.git")
    repo.wick("sync")
    repo.git("clone", "-q", tmp_path / "origin.git", tmp_path / "clone")
    clone = Repo(tmp_path / "clone")
    clone.wick("sync")
    assert findings(clone.json("compare", "HEAD~1", "HEAD", "--stored", status=1)) == measured
    for form in "json", "csv":
        (tmp_path / "export").write_text(repo.wick("export", "--format", form).stdout)
        database = ["--db", tmp_path / f"{form}.db"]
        clone.wick("import", tmp_path / "export", *database)
        assert findings(clone.json("compare", "HEAD~1", "HEAD", "--stored", *database, status=1)) \
            == measured


def test_each_benchmark_is_judged_by_its_newest_rounds(repo):
    repo.commit_times({"a": 1000, "b": 1000}, {"wick.yml": SCRIPTED_CONFIG})
    repo.commit_times({"a": 1100, "b": 900})
    repo.wick("compare", "HEAD~1", "HEAD", "--filter", "s/a", status=1)
    repo.wick("compare", "HEAD~1", "HEAD", "--filter", "s/b")
    report = repo.json("compare", "HEAD~1", "HEAD", "--stored", status=1)
    assert report["paired"] and [row["verdict"] for row in report["benchmarks"]] \
        == ["regressed", "improved"]
    backwards = rows(repo.json("compare", "HEAD", "HEAD~1", "--stored", status=1))
    assert backwards["s/b"]["change"] == pytest.approx(1000 / 900 - 1)


@pytest.mark.parametrize("kind",
                         ["worker", "harness", pytest.param("command", marks=pytest.mark.slow)])
def test_a_quarter_of_the_processes_five_times_slower_blocks(repo, kind):
    start(repo, kind)
    repo.commit({"slow": ""})
    worst = repo.json("compare", "HEAD~1", "HEAD", status=1)["benchmarks"][0]
    assert worst["verdict"] == "regressed" and worst["change"] > 0.25


def test_a_run_keeps_250_samples_and_the_rounds_behind_its_ratio(repo):
    start(repo)
    repo.wick("run")
    repo.commit({"ns": "150000"})
    assert rows(repo.json("run"))["s/a"]["samples"] == 250
    (result,) = json.loads(repo.wick("export").stdout)["runs"][-1]["measurements"]
    assert len(result["rounds"]) == len(result["reference_rounds"]) >= 8
    assert result["reference_ratio"] == pytest.approx(
        sum(result["rounds"]) / sum(result["reference_rounds"]))


def two_suites(repo):
    """Suite t works unless $BROKEN is set and the checkout has a file `fragile`."""
    harness = '[ "$BROKEN" ] && [ -e fragile ] && exit 1; echo BenchmarkParse 1 5 ns/op'
    repo.commit_times({"Parse": 1000}, {"wick.yml": SCRIPTED_CONFIG + "  t: {harness: ./t}\n",
                                        "t": f"#!/bin/sh\n{harness}\n"})
    repo.commit({"fragile": ""})


def test_a_broken_suite_stays_an_error_until_it_is_measured_again(repo):
    two_suites(repo)
    for env, status in ({"BROKEN": 1}, 2), ({}, 0):
        for flags in [], ["--stored"], ["--stored", "--filter", "*Parse"]:
            repo.wick("compare", "HEAD~1", "HEAD", *flags, env=env, status=status)


def test_paired_rows_do_not_hide_the_failure_of_another_run(repo):
    two_suites(repo)
    repo.wick("run", "HEAD~1")
    repo.wick("run", "HEAD", env={"BROKEN": 1}, status=2)
    repo.wick("compare", "HEAD~1", "HEAD", "--filter", "s/*")
    repo.wick("compare", "HEAD~1", "HEAD", "--stored", status=2)


def test_stored_results_are_held_to_a_blocking_anchor(repo):
    gate = "gate: {anchor: {revision: v1, block: true, threshold: 5%}}\n"
    repo.commit_times({"a": 1000}, {"wick.yml": SCRIPTED_CONFIG + gate})
    repo.git("tag", "v1")
    repo.commit_times({"a": 1045})
    repo.commit_times({"a": 1060})
    repo.wick("release", "HEAD~1", "HEAD")
    stored = repo.json("compare", "HEAD~1", "HEAD", "--stored")
    assert stored["verdict"] == "inconclusive" and "gate.anchor" in stored["notes"][0]
    repo.wick("compare", "HEAD~1", "HEAD", status=1)
    stored = repo.json("compare", "HEAD~1", "HEAD", "--stored", status=1)
    assert stored["drift"]["benchmarks"][0]["change"] == pytest.approx(0.06)
