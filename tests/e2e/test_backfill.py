"""Measuring past commits, reference commits, and announcing change points."""

import shutil
import signal
import subprocess

import pytest

from history_support import (BUILT_CONFIG, QUICK_CONFIG, WORKER, commit_series, commits_of,
                             import_runs, import_values, trend)
from support import WICK, Repo, environment
from webhook_support import Listener


def statuses(report):
    return [entry["status"] for entry in report["commits"]]


def ratios(folder, **which):
    return pytest.approx([point.get("ratio") for point in trend(folder, **which)["points"]])


def test_a_range_goes_past_a_broken_commit_and_is_not_repeated(repo):
    shas = commit_series(repo, [50, 100, None, 200])
    result = repo.wick("run", f"{shas[0]}..HEAD")
    assert "[2/3]" in result.stderr and "remaining" in result.stderr
    assert f"skipping {shas[2][:10]}" in result.stderr
    assert commits_of(trend(repo.path)["points"]) == [shas[1], shas[3]]
    assert statuses(repo.json("run", "..HEAD")) == ["measured", "kept", "failed", "kept"]
    assert ratios(repo.path) == [0.5, 1, 2]
    assert statuses(repo.json("run", "HEAD~1..", "--again")) == ["measured"]


def test_nothing_to_measure_is_an_error(repo):
    commit_series(repo, [None, None])
    for arguments, words in {("..HEAD",): "no commit could", ("HEAD..HEAD~1",): "holds no commit",
                             ("HEAD~1...HEAD",): "A..B", ("--tags", "v*"): "no tag"}.items():
        assert words in repo.wick("run", *arguments, status=2).stderr


@pytest.mark.parametrize("flags, words", [
    (["--config", "absent.yml"], "absent.yml"), (["--config", "wrong.yml"], "'suites'"),
    ([], "wick init")])
def test_a_configuration_that_fails_every_commit_is_reported_once(repo, flags, words):
    for _ in range(3):
        repo.commit({"wrong.yml": "suits: {}\n"})
    (message,) = repo.wick("run", "..HEAD", *flags, status=2).stderr.splitlines()
    assert words in message


def test_an_interrupted_backfill_resumes(repo, tmp_path):
    held = tmp_path / "held"
    held.touch()
    config = QUICK_CONFIG + f"build: if grep -q 300 times && test -e '{held}'; then sleep 60; fi\n"
    commit_series(repo, [100, 300, 400], config)
    with subprocess.Popen([WICK, "run", "..HEAD"], cwd=repo.path, env=environment(), text=True,
                          stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
        next(line for line in process.stderr if line.startswith("[2/3]"))
        process.send_signal(signal.SIGINT)
        assert "the same command resumes" in process.stderr.read()
    held.unlink()
    assert statuses(repo.json("run", "..HEAD")) == ["kept", "measured", "measured"]


def test_tags_of_a_repository_that_never_had_wick(repo, tmp_path):
    for tag, time in {"v1.9": 100, "v1.10": 150}.items():
        repo.commit({"times": f"{time}\ta\n"})
        repo.git("tag", tag)
    outside = Repo(tmp_path / "outside")
    outside.write({"wick.yml": QUICK_CONFIG + "overlay: [worker.sh]\n", "worker.sh": WORKER})
    report = repo.json("run", "--tags", "v*", "--config", outside.path / "wick.yml")
    assert [entry["tag"] for entry in report["commits"]] == ["v1.9", "v1.10"]
    assert ratios(repo.path) == [1, 1.5]
    assert repo.git("status", "--porcelain") == ""


def test_the_trend_ignores_the_speed_of_the_machine(repo):
    shas = commit_series(repo, [1000] * 3 + [1050] * 3)
    for sha, slowness in zip(shas, [1, 2, 1, 3, 1, 1]):
        repo.wick("run", sha, env={"SLOWNESS": slowness})
    series = trend(repo.path)
    assert [point["raw"] for point in series["points"]] == [1000, 2000, 1000, 3150, 1050, 1050]
    assert [point["value"] for point in series["points"]] == pytest.approx([1000] * 3 + [1050] * 3)
    assert commits_of(series["changes"]) == [shas[3]]


def test_a_new_benchmark_moves_the_reference_and_the_trend_goes_on(repo):
    shas = commit_series(repo, [100, {"a": 200, "b": 10}, {"a": 300, "b": 20}])
    for slowness, sha in enumerate(shas, 1):
        repo.wick("run", sha, env={"SLOWNESS": slowness})
    assert ratios(repo.path) == [1, 2, 3]
    assert ratios(repo.path, name="s/b") == [1, 2]


def test_a_reference_that_stops_building_is_replaced(repo, tmp_path):
    rotten = tmp_path / "rotten"
    config = QUICK_CONFIG + f"build: \"! (grep -q 100 times && test -e '{rotten}')\"\n"
    commit_series(repo, [100, 200, 300], config)
    repo.wick("run", "..HEAD~1")
    rotten.touch()
    repo.wick("run", env={"SLOWNESS": 2, "WICK_CACHE": tmp_path / "empty cache"})
    assert ratios(repo.path) == [1, 2, 3]


def test_a_reference_that_the_user_moves_is_linked(repo):
    shas = commit_series(repo, [100, 200, 300, 400])
    for reference, sha, slowness in ((shas[0], shas[1], 1), (shas[2], shas[3], 5)):
        repo.write({"wick.yml": BUILT_CONFIG + f"history: {{reference: {reference}}}\n"})
        repo.wick("run", sha, env={"SLOWNESS": slowness})
    assert ratios(repo.path) == [2, 3, 4]
    repo.write({"wick.yml": BUILT_CONFIG + "history: {reference: nowhere}\n"})
    assert "history.reference" in repo.wick("run", status=2).stderr


def test_references_can_be_turned_off(repo):
    commit_series(repo, [100, 200], QUICK_CONFIG + "history: {reference: none}\n")
    repo.wick("run", "..HEAD")
    assert not any("ratio" in point for point in trend(repo.path)["points"])


def test_a_shallow_clone_fetches_the_reference(repo, tmp_path):
    shas = commit_series(repo, [100, 200, 250, 300])
    repo.wick("run", "..HEAD~2")
    repo.git("clone", "-q", "--depth=1", repo.path.as_uri(), tmp_path / "clone")
    Repo(tmp_path / "clone").wick("run", "--db", repo.path / ".wick/wick.db")
    assert commits_of(trend(repo.path)["points"]) == [shas[0], shas[1], shas[3]]
    assert ratios(repo.path) == [1, 2, 3]


def start_a_later_job(repo, tmp_path):
    """As in CI: only the results outlive a job, and they are a minute older by the next."""
    runs = repo.json("export")["runs"]
    for run in runs:
        run["measured_at"] -= 60
    shutil.rmtree(repo.path / ".wick")
    import_runs(repo.path, runs, tmp_path / "runs.json")


def hear_jobs(repo, tmp_path, shas, **env):
    """Runs each commit in a job of its own, and gives the change points that each announced."""
    heard = []
    for sha in shas:
        if (repo.path / ".wick").exists():
            start_a_later_job(repo, tmp_path)
        with Listener() as listener:
            repo.wick("run", sha, env=listener.environment(**env))
        heard.append([change["commit"] for request in listener.requests
                      for change in request.json["data"]["changes"]])
    return heard


def test_a_change_point_is_announced_once_also_when_a_job_is_repeated(repo, tmp_path):
    shas = commit_series(repo, [100] * 3 + [120] * 3)
    assert hear_jobs(repo, tmp_path, [*shas[:5], *shas[4:]]) == [[]] * 4 + [[shas[3]], [], []]


@pytest.mark.parametrize("true_time, has_rounds", [(100, False), (100, True), (200, True)])
def test_a_step_is_announced_only_if_paired_rounds_confirm_it(repo, true_time, has_rounds):
    config = QUICK_CONFIG + "history: {reference: none}\n"
    shas = commit_series(repo, [100] * 3 + [true_time] * 2, config)
    for base, head in zip(shas, shas[1:]) if has_rounds else ():
        repo.wick("compare", base, head, status=None)
    repo.wick("run", f"..{shas[2]}")
    with Listener() as listener:
        log = repo.wick("run", f"{shas[2]}..main", env=listener.environment(SLOWNESS="2")).stderr
    assert commits_of(trend(repo.path)["changes"]) == [shas[3]]
    assert len(listener.requests) == (true_time > 100) != ("not announced" in log)
    assert ("confirming a change point" in log) != has_rounds


def test_a_change_point_is_announced_once_when_the_reference_stops_building(repo, tmp_path):
    rotten = tmp_path / "rotten"
    config = QUICK_CONFIG + f"build: \"! (grep -q 101 times && test -e '{rotten}')\"\n"
    shas = commit_series(repo, [101, 100, 100, 120, 120, 120], config)
    repo.wick("run", f"..{shas[3]}")
    rotten.touch()
    assert hear_jobs(repo, tmp_path, shas[4:], WICK_CACHE=tmp_path / "empty") == [[shas[3]], []]
    assert shas[3] in [run.get("reference") for run in repo.json("export")["runs"]]


@pytest.mark.parametrize("command", [["run"], ["compare", "HEAD~1", "HEAD"]])
def test_results_from_before_a_merge_do_not_hide_a_change_point(repo, tmp_path, command):
    config = QUICK_CONFIG + "history: {reference: none}\n"
    shas = commit_series(repo, [100] * 3 + [120], config)
    repo.wick("run", "..HEAD")
    repo.git("checkout", "-q", "-b", "feature")
    shas += commit_series(repo, [120] * 2, config)
    repo.git("checkout", "-q", shas[4])
    repo.wick(*command)
    repo.git("checkout", "-q", "-B", "main", "feature")
    assert hear_jobs(repo, tmp_path, shas[4:]) == [[shas[3]], []]


def test_an_imported_change_is_news_on_the_main_branch_only(repo, tmp_path):
    shas = commit_series(repo, [120] * 9)
    import_values(repo.path, shas[:8], [100] * 4 + [120] * 4, tmp_path / "results")
    repo.git("checkout", "-q", "-b", "feature")
    repo.commit()
    with Listener() as listener:
        for revision, heard in (("feature", 0), ("main", 1), ("main", 1)):
            repo.wick("run", revision, env=listener.environment())
            assert len(listener.requests) == heard
