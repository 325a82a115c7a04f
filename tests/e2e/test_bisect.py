"""`wick bisect` and `wick release`."""

import csv
import io

import pytest

from history_support import WORKER, commit_series


def bisect(repo, values):
    shas = commit_series(repo, values)
    return shas, repo.json("bisect", shas[0], shas[-1])


def test_finds_the_first_slow_commit_past_one_that_does_not_build(repo):
    shas, report = bisect(repo, [100, 100, 100, None, 100, 120, 120, 240])
    assert (report["commit"], report["answer"], report["benchmark"]) == (shas[5], "commit", "s/a")
    assert abs(report["change"] - 0.2) < 0.001


def test_answers_with_a_range_when_the_neighbours_do_not_build(repo):
    shas, report = bisect(repo, [100, 100, None, {"a": "crash"}, 120])
    assert (report["commit"], report["good"], report["bad"]) == (None, shas[1], shas[4])
    assert (report["answer"], report["skipped"]) == ("range", shas[2:4])


def test_no_difference(repo):
    shas, report = bisect(repo, [100, 150, 100])
    assert (report["commit"], report["answer"]) == (None, "no difference")
    assert repo.wick("bisect", shas[0], shas[2]).stdout.startswith("No difference")


def test_a_spent_budget_is_inconclusive(repo):
    shas = commit_series(repo, [100, 100])
    report = repo.json("bisect", *shas, "--budget=1ms")
    assert (report["commit"], report["answer"]) == (None, "inconclusive")
    text = repo.wick("bisect", *shas, "--budget=1ms", "--strict", status=3).stdout
    assert text.startswith("Inconclusive")


@pytest.mark.slow
def test_a_step_that_is_too_close_to_call_is_no_gradual_loss(repo, tmp_path):
    # 141 on average, with too much noise to tell from 100 or 200 in the rounds that 2 s allow.
    flip = 'sleep 0.01; echo >>"$FLIP"; value=$((1 + ($(wc -l <"$FLIP") % 7 == 3) * 980))\n'
    (good,) = commit_series(repo, [100])
    repo.commit({"worker.sh": WORKER.replace("case $value in", flip + "case $value in")})
    (bad,) = commit_series(repo, [200])
    report = repo.json("bisect", good, bad, "--budget=2s", env={"FLIP": tmp_path / "flip"})
    assert (report["commit"], report["answer"]) == (None, "inconclusive")
    assert report["comparisons"] > 1


def test_small_losses_that_add_up_blame_nobody(repo):
    _, report = bisect(repo, [1000, 1012, 1024, 1036])
    assert (report["commit"], report["answer"]) == (None, "gradual")


def test_a_real_step_is_found_after_small_losses(repo):
    shas, report = bisect(repo, [1000, 1012, 1024, 1500])
    assert report["commit"] == shas[3]


def test_follows_the_worst_benchmark_unless_told_otherwise(repo):
    shas = commit_series(repo, [{"a": 100, "b": 100}, {"a": 110, "b": 100}, {"a": 110, "b": 200}])
    text = repo.wick("bisect", shas[0], shas[2]).stdout
    assert shas[2] in text and "s/b is 100% slower" in text and "1 other result" in text
    output = repo.wick("bisect", shas[0], shas[2], "--filter=s/a", "--format=csv").stdout
    assert next(csv.DictReader(io.StringIO(output)))["commit"] == shas[1]


def test_ends_that_cannot_be_compared_are_errors(repo):
    shas = commit_series(repo, [100, {"a": "fail"}, None])
    repo.git("checkout", "-q", "-b", "side", shas[0])
    side = repo.commit()
    for good, bad, words in ((shas[0], shas[1], "scripted failure"), (shas[0], shas[2], "build"),
                             (shas[1], shas[0], "comes first"), (side, shas[1], "no ancestor")):
        assert words in repo.wick("bisect", good, bad, status=2).stderr


def test_release_notes(repo):
    versions = {"v1": ({"up": 100, "down": 100, "same": 5, "gone": 1}, 10, 30),
                "v2": ({"up": 150, "down": 50, "same": 5, "new|": 1}, 20, 15)}
    for tag, (times, up, down) in versions.items():
        repo.write({"facts": f"metric size bytes {up}\tup\nmetric size bytes {down}\tdown\n"})
        commit_series(repo, [times])
        repo.git("tag", tag)
    notes = repo.wick("release", "v1", "v2").stdout
    assert notes.startswith("## Performance: v1 to v2\n")
    sections = dict(section.split("\n", 1) for section in notes.split("### ")[1:])
    for title, name, change in (("Faster", "down", "-50.0%"), ("Slower", "up", "+50.0%"),
                                ("Smaller", "down", "-50.0%"), ("Larger", "up", "+100%")):
        assert f"s/{name}" in sections[title] and change in sections[title]
    assert "s/same" not in notes
    assert "New benchmarks: `s/new|`" in notes and "Removed benchmarks: `s/gone`" in notes
    assert repo.wick("release", "v1", "v2", "--stored").stdout == notes
