"""Two imported commits, judged against the noise of their history."""

import json

import numpy as np
import pytest

from bench.stored_verdicts import measure
from import_support import import_text, sample
from series import synthetic_noises
from support import rows, wick

QUIET = [1000.1, 1002, 998, 1001, 999, 1003, 997, 1000, 1002, 1000]
NOISY = [1000.1, 1180, 870, 1100, 940, 1210, 830, 1050, 1150, 1000]


def sha(number):
    return f"{number + 1:04x}" * 10


def store(folder, series, unit="ns"):
    """Imports {name: [value at each commit]}. A value may be text with a unit, or None."""
    lines = [f"{sha(number)},{name},{value}" for name, values in series.items()
             for number, value in enumerate(values) if value is not None]
    import_text(folder, "\n".join(["commit,benchmark,value", *lines, ""]), "--unit", unit)


def compare(folder, base, head, *arguments, status=0):
    result = wick("compare", sha(base), sha(head)[:8], "--format", "json", *arguments, cwd=folder,
                  status=status)
    return json.loads(result.stdout)


@pytest.mark.parametrize("history, head, verdict, outcome, status", [
    (QUIET, 1120, "inconclusive", "inconclusive", 3),
    (QUIET, 1500, "regressed", "regression", 1),
    (QUIET * 3, 1060, "regressed", "regression", 1),
    (QUIET, 1001, "unchanged", "pass", 0),
    (QUIET, 900, "improved", "pass", 0),
    (QUIET, 1021, "inconclusive", "inconclusive", 0),
    (NOISY, 1300, "inconclusive", "inconclusive", 0),
    (NOISY, 1900, "inconclusive", "inconclusive", 3),
    (NOISY, 5000, "regressed", "regression", 1),
    ([2 * value for value in QUIET] + QUIET, 1120, "regressed", "regression", 1),
    (QUIET + [1300] + QUIET, 1250, "inconclusive", "inconclusive", 3),
    (QUIET + [1300] + QUIET, 1120, "inconclusive", "inconclusive", 0),
    ([25] * 30, 26, "inconclusive", "inconclusive", 0),
    ([25] * 30, 30, "regressed", "regression", 1),
    (QUIET[:5], 1200, "inconclusive", "inconclusive", 3),
    ([1000], 1500, "inconclusive", "inconclusive", 0),
    ([1000], 1000, "inconclusive", "inconclusive", 0),
    ([1000], 3000, "inconclusive", "inconclusive", 3),
    ([1000], 8000, "regressed", "regression", 1),
])
def test_verdicts(tmp_path, history, head, verdict, outcome, status):
    store(tmp_path, {"a": history + [head]})
    report = compare(tmp_path, len(history) - 1, len(history), status=status)
    assert (rows(report)["a"]["verdict"], report["verdict"]) == (verdict, outcome)
    assert rows(report)["a"]["change"] == pytest.approx(head / history[-1] - 1)


@pytest.mark.parametrize("second, status", [(1121, 1), (1001, 0)])
def test_a_second_run_of_the_head_settles_it(tmp_path, second, status):
    store(tmp_path, {"a": QUIET + [1120]})
    assert "measure the head again" in compare(tmp_path, 9, 10, status=3)["notes"][0]
    store(tmp_path, {"a": [None] * 10 + [second]})
    compare(tmp_path, 9, 10, status=status)


def test_a_run_that_the_head_itself_contradicts_is_no_regression(tmp_path):
    store(tmp_path, {"a": QUIET + [1001]})
    for value, status in (30000, 3), (30001, 1):
        store(tmp_path, {"a": [None] * 10 + [value]})
        compare(tmp_path, 9, 10, status=status)


def test_a_short_history_may_have_missed_the_jumps_of_the_others(tmp_path):
    flipping = [1000, 30000] * 3
    store(tmp_path, {"a": QUIET[:5] + [30000], "b": flipping, "c": flipping})
    compare(tmp_path, 4, 5, status=3)
    store(tmp_path, {"d": QUIET[:6]})
    compare(tmp_path, 4, 5, status=1)


def test_false_blocks_and_catches_on_synthetic_noise():
    noises = synthetic_noises(np.random.default_rng(2))
    for runs in 1, 2:
        regressions, blocks, _ = measure(noises, 20, runs, 300, 1)
        assert regressions <= 0.01 and blocks <= 0.08
    regressions, blocks, _ = measure(noises, 20, 2, 100, 1.5)
    assert regressions >= 0.7 and blocks >= 0.8


def test_the_report_says_what_it_rests_on(tmp_path):
    store(tmp_path, {"a": ["990 ns", "1.01 µs"]})
    assert rows(compare(tmp_path, 0, 1))["a"]["change"] == pytest.approx(0.0202, abs=1e-4)
    for form in "text", "markdown":
        text = wick("compare", sha(0), sha(1), "--strict", "--format", form, cwd=tmp_path,
                    status=3).stdout
        assert "not measured side by side" in text and "too little history" in text


def test_a_change_between_the_sides_is_not_taken_for_noise(tmp_path):
    store(tmp_path, {"a": QUIET + [1100, 1101]})
    compare(tmp_path, 9, 11, status=1)


@pytest.mark.parametrize("head, verdict, status", [(1200, "improved", 0), (600, "regressed", 1)])
def test_a_rise_in_throughput_is_a_gain(tmp_path, head, verdict, status):
    store(tmp_path, {"a": QUIET + [head]}, "ops/s")
    assert rows(compare(tmp_path, 9, 10, status=status), "throughput")["a"]["verdict"] == verdict


def test_zero_and_negative_values(tmp_path):
    store(tmp_path, {"same": [0] * 11, "from": [0] * 10 + [3], "to": [4] * 10 + [0],
                     "below": [-10] * 10 + [-5]}, "allocs/op")
    report = rows(compare(tmp_path, 9, 10, status=1), "allocations")
    assert {name: row["verdict"] for name, row in report.items()} == {
        "same": "unchanged", "from": "regressed", "to": "improved", "below": "regressed"}
    for form in "text", "markdown", "csv":
        output = wick("compare", sha(9), sha(10), "--format", form, cwd=tmp_path, status=1).stdout
        assert "nan" not in output.lower()


def test_added_removed_and_failed(tmp_path):
    store(tmp_path, {"a": [5, 5], "new": [None, 5], "old": [5], "broken": [5, "NaN"],
                     "mended": ["NaN", 5]})
    assert {name: row["verdict"] for name, row in rows(compare(tmp_path, 0, 1, status=2)).items()} \
        == {"a": "inconclusive", "new": "added", "old": "removed", "broken": "failed",
            "mended": "incomparable"}


@pytest.mark.parametrize("base, head", [("5 ns", "5 MB"), ("5 kg", "5 lb")])
def test_units_that_do_not_convert_are_an_error(tmp_path, base, head):
    store(tmp_path, {"fine": [5, 5], "a": [base, head]})
    result = wick("compare", sha(0), sha(1), cwd=tmp_path, status=2)
    assert "cannot be converted" in result.stdout + result.stderr


def test_the_gate_and_aliases_of_wick_yml_apply(tmp_path):
    store(tmp_path, {"old": QUIET, "new": [None] * 10 + [1100, 1101]})
    config = "suites:\n  s: {command: 'true'}\naliases: {old: new}\ngate: {threshold: %s}\n"
    for threshold, status in ("5%", 1), ("20%", 0):
        (tmp_path / "wick.yml").write_text(config % threshold)
        assert list(rows(compare(tmp_path, 9, 10, "--stored", status=status))) == ["new"]


def test_revisions_of_a_repository_and_what_is_missing(repo):
    for _ in range(3):
        repo.commit()
    for revision in "HEAD~1", "HEAD":
        import_text(repo.path, sample("jmh.json"), "--commit", revision)
    assert repo.json("compare", "HEAD~1")["paired"] is False
    assert "no results are stored" in repo.wick("compare", "HEAD~2", "--stored", status=2).stderr
    assert "name two commits" in repo.wick("compare", "HEAD", "--stored", status=2).stderr
