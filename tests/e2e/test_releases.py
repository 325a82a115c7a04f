"""`wick run --tags` judges each release against the one before it."""

import pytest

from history_support import QUICK_CONFIG, WORKER, trend
from support import rows
from test_report_releases import page_of


def release(repo, tag, times, allocations=8, config=QUICK_CONFIG, **files):
    facts = (f"metric allocations count {allocations}\ta\n"
             f"metric size bytes {allocations * 10}\ta\nlibrary lib {allocations}\ta\n")
    repo.commit_times(times, {"wick.yml": config, "worker.sh": WORKER, "facts": facts, **files})
    repo.git("tag", tag)


def changes(repo, *arguments, metric="time"):
    series = rows(repo.json("history", *arguments), metric)["s/a"]
    assert not series["drifts"]
    return [(change["from_tag"], change["tag"], round(change["change"], 3))
            for change in series["changes"]]


def statuses(repo, *arguments, **options):
    report = repo.json("run", "--tags", *arguments, **options)
    return [entry["status"] for entry in report["commits"]]


def test_each_release_meets_its_nearest_ancestor(repo, tmp_path):
    log = tmp_path / "builds"
    config = QUICK_CONFIG + f"build: head -n 1 times >>'{log}'; test ! -e broken\n"
    release(repo, "v1.0", {"a": 1000, "old": "fail"}, config=config)
    release(repo, "v1.1", {"a": 1050, "old": "fail"}, config=config)
    repo.git("checkout", "-q", "-b", "maintenance")
    release(repo, "v1.1.1", {"a": 2100}, 4, config)
    repo.git("checkout", "-q", "main")
    release(repo, "v1.2", {"a": 1}, config=config, broken="")
    release(repo, "v1.3", {"a": 1001}, config=config, broken=None)
    assert statuses(repo, "v*", "--rebuild") == ["measured"] * 3 + ["failed", "measured"]
    assert log.read_text().split()[::2] == ["1000", "1050", "2100", "1", "1001"]
    assert statuses(repo, "v*") == ["kept"] * 3 + ["failed", "kept"]

    # The newest is measured by itself, and on a slower machine.
    release(repo, "v1.4", {"a": 1091}, 10, config)
    assert statuses(repo, "v1.4", env={"SLOWNESS": 3}) == ["measured"]
    on_main = [("v1.0", "v1.1", 0.05), ("v1.1", "v1.3", -0.047), ("v1.3", "v1.4", 0.09)]
    assert changes(repo) == on_main
    assert changes(repo, "--tags", "v*") == [on_main[0], ("v1.1", "v1.1.1", 1), *on_main[1:]]
    assert changes(repo, "--tags", "v1.[04]") == [("v1.0", "v1.4", 0.091)]
    assert changes(repo, "--threshold", "6%") == on_main[2:]
    assert changes(repo, "--tags", "v*", metric="allocations") == [
        ("v1.1", "v1.1.1", -0.5), ("v1.3", "v1.4", 0.25)]
    assert [point["value"] for point in trend(repo.path)["points"]] == pytest.approx(
        [1000, 1050, 1001, 1091])
    assert page_of(repo)["v1.3"]["s/a", "time"] == (pytest.approx(-0.0467, abs=1e-4), "improved")

    notes = repo.wick("release", "--stored", "v1.3").stdout
    assert "v1.3 to v1.4" in notes and "Both versions were measured side by side" in notes
    assert all(f"| {metric} |" in notes for metric in ("time", "size", "allocations"))

    assert "Libraries in v1.3: lib 8.\n" in notes and "Libraries in v1.4: lib 10.\n" in notes
    assert [point["library"] for point in trend(repo.path)["points"]] == ["lib 8"] * 3 + ["lib 10"]
    assert "lib 8 to lib 10" in repo.wick("history").stdout
    assert ",v1.4,lib 10" in repo.wick("history", "--format", "csv").stdout


def test_a_tag_that_has_results_still_meets_the_one_before(repo):
    for tag, time, allocations in ("v1", 1000, 8), ("v2", 1100, 9):
        release(repo, tag, {"a": time, "b": 5}, allocations)
    repo.wick("run", "..HEAD")
    assert changes(repo) == []
    assert changes(repo, metric="allocations") == [("v1", "v2", 0.125)]
    assert statuses(repo, "v*") == ["kept", "measured"]
    assert changes(repo) == [("v1", "v2", 0.1)]
    assert "1.10 µs  v2 " in repo.wick("history").stdout
    assert ",v2," in repo.wick("history", "--format=csv").stdout.splitlines()[-1]
    assert "No difference: v2 is no worse than v1" in repo.wick(
        "bisect", "v1", "v2", "--filter", "s/b").stdout
    assert "the base loaded lib 8; the head, lib 9" in repo.wick("compare", "v1", status=1).stdout


def test_small_losses_that_add_up_are_a_drift(repo):
    for number in range(9):
        release(repo, f"v{number}", {"a": 1000 + 10 * number})
    repo.wick("run", "--tags", "v*")
    series = trend(repo.path)
    assert series["changes"] == []
    assert [drift["change"] for drift in series["drifts"]] == [pytest.approx(0.08, abs=1e-4)]
