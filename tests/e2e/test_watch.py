"""`wick watch`: what it measures, and what it survives."""

import json
import os
import random
import shutil
import signal
import time

import pytest

from history_support import commits_of, trend
from server_support import wait_until
from watch_support import CONFIG, FULL_CONFIG, Watched
from webhook_support import Listener, Reply


@pytest.fixture
def watched(tmp_path):
    """After its first start, at which one commit was measured."""
    watched = Watched(tmp_path)
    watched.once()
    return watched


def test_a_first_start_measures_only_the_tip_and_then_each_commit_in_order(tmp_path):
    watched = Watched(tmp_path, times=(1000, 1000, 1000), config=FULL_CONFIG)
    _, parent, tip = watched.first
    watched.tag("v1", "HEAD~2")
    watched.dev.git("push", "-q", "origin", "HEAD~2:refs/heads/old")
    (watched.clone / "wick.yml").write_text("an uncommitted edit, and no YAML: [")
    before = watched.git("status", "--porcelain"), watched.git("for-each-ref", "refs/heads")
    assert watched.once() == [(tip, "pass")]

    same, slow = watched.push(1000, 1500)
    assert watched.once() == [(same, "pass"), (slow, "regression")]
    assert watched.compared() == [(parent, tip, "pass"), (tip, same, "pass"),
                                  (same, slow, "regression")]
    assert watched.query("SELECT sha, reference FROM runs WHERE source = 'run'") == [
        (tip, None), (same, tip), (slow, tip)]
    assert watched.wick("watch", "--once").stdout == "No new verdict.\n"
    assert (watched.git("status", "--porcelain"),
            watched.git("for-each-ref", "refs/heads")) == before

    watched.git("checkout", "wick.yml")
    assert commits_of(trend(watched.clone)["points"]) == [tip, same, slow]


@pytest.mark.parametrize("kind", ["--bare", "--mirror", "--depth=1"])
@pytest.mark.slow
def test_other_kinds_of_clone(tmp_path, kind):
    watched = Watched(tmp_path, kind)
    branches = watched.git("for-each-ref", "refs/heads")
    watched.once()
    [slow] = watched.push(1500)
    assert watched.once() == [(slow, "regression")]
    assert commits_of(trend(watched.clone)["points"]) == [*watched.first, slow]
    assert watched.git("for-each-ref", "refs/heads") == branches


def test_a_slowdown_is_announced_once_also_when_it_is_merged_and_becomes_a_change_point(tmp_path):
    watched = Watched(tmp_path)
    with Listener() as listener:
        watched.env.update(listener.environment())
        watched.once()
        watched.push(1000, 1000, 1000, 1000)
        watched.dev.git("checkout", "-q", "-b", "topic")
        [slow] = watched.push(1500)
        listener.replies = [Reply(400)]
        watched.once()
        watched.dev.git("checkout", "-q", "main")
        watched.dev.git("merge", "-q", "--no-ff", "-m", "merge", "topic")
        merge = watched.dev.git("rev-parse", "HEAD")
        watched.push(1500, 1500, 1500)
        assert watched.once()[0] == (merge, "regression")
        assert commits_of(trend(watched.clone)["changes"]) == [merge]
        refused, delivered = listener.requests
        assert refused.body == delivered.body and delivered.json["data"]["head"] == slow


@pytest.mark.slow
def test_a_step_that_no_gate_blocks_is_a_change_point_once_main_reaches_it(tmp_path):
    watched = Watched(tmp_path, config=CONFIG + "gate: {threshold: 80%}\n")
    watched.once()
    watched.dev.git("checkout", "-q", "-b", "topic")
    shas = watched.push(1000, 1000, 1000, 1000, 1500, 1500, 1500)
    watched.once()
    watched.dev.git("push", "-q", "origin", "HEAD:main")
    with Listener() as listener:
        watched.once(env=listener.environment())
        [message] = listener.requests
    assert commits_of(message.json["data"]["changes"]) == [shas[4]]


def test_broken_commits_are_recorded_once_and_hide_no_slowdown(watched):
    [good] = watched.first
    unbuildable, crashing = watched.commit(None), watched.commit({"a": "crash"})
    mistyped = watched.commit(1000, {"wick.yml": CONFIG + "gaet: {}\n"})
    [slow] = watched.push(1500)
    watched.once()
    assert watched.compared() == [(good, unbuildable, "error"), (good, crashing, "error"),
                                  (good, mistyped, "error"), (good, slow, "regression")]
    assert f"{unbuildable[:10]} is broken: cannot build" in watched.last.stderr
    assert "did you mean 'gate'" in watched.last.stderr
    assert watched.measured() == [good, slow]
    assert watched.once() == [] and "building" not in watched.last.stderr


def test_a_commit_with_one_failing_benchmark_keeps_its_other_results(watched):
    [good] = watched.first
    partly, still, mended = watched.push(
        {"a": 1000, "b": "fail"}, {"a": 1000, "b": "fail"}, {"a": 1000, "b": 500})
    watched.once()
    assert watched.compared() == [(good, partly, "error"), (partly, still, "error"),
                                  (good, mended, "pass")]
    assert watched.measured() == [good, partly, still, mended]


@pytest.mark.parametrize("name, text", [("wick-accepted.yml", "["), ("wick.yml", None)])
def test_a_slow_commit_that_cannot_be_judged_is_no_base(watched, name, text):
    watched.commit(1500, {name: text})
    mended = watched.commit(1500, {name: None} if text else {})
    watched.push()
    watched.once()
    assert watched.compared()[-1] == (*watched.first, mended, "regression")


def test_a_broken_parent_from_before_the_first_start_is_no_base(tmp_path):
    watched = Watched(tmp_path, times=(1000, None, 1500))
    good, _, slow = watched.first
    watched.once()
    assert watched.compared() == [(good, slow, "regression")]


def test_a_run_that_the_store_refuses_is_not_given_up(watched):
    watched.query("CREATE TRIGGER full BEFORE INSERT ON runs WHEN new.source = 'run' "
                  "BEGIN SELECT raise(ABORT, 'no room'); END")
    [sha] = watched.push(1000)
    assert watched.once(status=2, env={"TMPDIR": watched.root}) == []
    watched.query("DROP TRIGGER full")
    assert watched.once() == [(sha, "pass")] and watched.measured() == [*watched.first, sha]


def test_trouble_with_the_machine_breaks_no_commit(watched):
    slow, later = watched.push(1500, 1500)
    watched.hook.write_text("echo 'No space left on device'; exit 1")
    assert watched.once(status=2) == []
    assert "no other commit works" in watched.last.stderr and "No space" in watched.last.stderr
    assert watched.compared() == []

    watched.hook.write_text('rm "$BUILD_HOOK"; exit 1')  # one more failure
    assert watched.once() == [(slow, "regression"), (later, "pass")]


def test_force_pushes_deleted_branches_and_a_commit_on_several_branches(watched):
    [root] = watched.first
    [dropped] = watched.push(1000)
    watched.once()
    watched.dev.git("reset", "-q", "--hard", root)
    [replacement] = watched.push(1500)
    watched.once()

    watched.dev.git("checkout", "-q", "-b", "topic")
    [shared] = watched.push(1500)
    watched.dev.git("push", "-q", "origin", "HEAD:refs/heads/twin")
    watched.once()
    watched.dev.git("push", "-q", "origin", "HEAD:main", ":topic", ":twin")
    watched.dev.git("push", "-q", "origin", "HEAD:refs/heads/topic/next")
    assert watched.once() == [] and "warning" not in watched.last.stderr

    assert watched.compared() == [(root, dropped, "pass"), (root, replacement, "regression"),
                                  (replacement, shared, "pass")]
    assert watched.measured() == [root, dropped, replacement, shared]
    assert watched.query("SELECT name FROM watched_refs") == [
        ("refs/heads/main",), ("refs/heads/topic/next",)]
    # Without the repository, as on a server, the runs alone say what the main branch is.
    assert commits_of(trend(watched.root, "--db", watched.clone / ".wick/wick.db")["points"]) == [
        root, replacement, shared]


def test_a_force_push_whose_old_tip_is_gone_from_the_clone(watched):
    [root] = watched.first
    watched.push(1000)
    watched.once()
    watched.dev.git("reset", "-q", "--hard", root)
    shas = watched.push(1000, 1000)
    shutil.move(watched.clone / ".wick", watched.root / "kept")
    shutil.rmtree(watched.clone)
    watched.dev.git("clone", "-q", watched.remote.as_uri(), watched.clone)
    shutil.move(watched.root / "kept", watched.clone / ".wick")
    assert [sha for sha, _ in watched.once()] == shas


def test_an_unrelated_history_and_the_data_branch_bring_no_flood(watched):
    watched.wick("sync")
    watched.dev.git("checkout", "-q", "--orphan", "pages")
    watched.dev.git("rm", "-q", "-r", "-f", ".")
    for _ in range(12):
        watched.dev.commit()
    watched.push()
    assert watched.once() == []
    assert "newest 10 of 12" in watched.last.stderr
    assert watched.last.stderr.count("has no wick.yml") == 10
    assert "wick-data" not in watched.last.stderr


def test_tags(watched):
    [root] = watched.first
    shown = watched.wick("show", root).stdout
    watched.tag("v1")
    watched.tag("key", "HEAD:count")  # of a file
    assert watched.once() == []
    assert watched.wick("show", root).stdout == shown

    unmerged = watched.commit(1500)
    watched.tag("v2")
    assert watched.once() == [(unmerged, "regression")]
    watched.once()
    assert watched.query("SELECT sha, source, tags FROM runs WHERE source != 'compare'") == [
        (root, "run", ""), (root, "note", "v1"), (unmerged, "run", "v2")]


def test_patterns_and_another_remote(tmp_path):
    watched = Watched(tmp_path, "--origin=upstream")
    flags = ["--remote=upstream", "--branches=release/*", "--branches=next", "--ignore=*-old",
             "--tags="]
    assert watched.once(*flags) == [] and watched.measured() == []
    shas = {}
    for branch in ("release/1", "release/0-old", "next", "topic"):
        watched.dev.git("checkout", "-q", "-b", branch, "main")
        [shas[branch]] = watched.push(1000)
    watched.tag("v1")
    assert watched.once(*flags) == [(shas["next"], "pass"), (shas["release/1"], "pass")]
    # A wider choice is a first start for what it adds, and for nothing else.
    watched.dev.git("checkout", "-q", "-b", "release/2", "main")
    [waiting] = watched.push(1000)
    watched.once("--remote=upstream")
    assert watched.measured() == [shas["next"], shas["release/1"], *watched.first, waiting]


def test_an_unreachable_remote_is_reported_once_and_waited_for(watched):
    away = watched.remote.with_name("away")
    [slow] = watched.push(1500)
    watched.remote.rename(away)
    assert "cannot reach the remote" in watched.wick("watch", "--once", status=2).stderr
    with watched.running() as watcher:
        wait_until(lambda: "cannot reach" in watcher.log())
        time.sleep(0.3)
        away.rename(watched.remote)
        wait_until(lambda: watched.has_reached(slow))
    assert watcher.log().count("cannot reach") == 1


def test_a_lock_that_a_killed_git_left_stops_nothing(watched):
    (watched.clone / ".git/refs/remotes/origin/main.lock").touch()
    [slow] = watched.push(1500)
    assert watched.once() == [(slow, "regression")]
    assert "main.lock" in watched.last.stderr


def test_sigterm_in_a_build_stops_it_and_breaks_no_commit(watched):
    started = watched.root / "started"
    watched.hook.write_text(f"echo $$ >{started}.new; mv {started}.new {started}; exec sleep 600")
    [slow] = watched.push(1500)
    with watched.running() as watcher:
        wait_until(started.exists)
    assert watcher.returncode == 0 and "warning" not in watcher.log()
    with pytest.raises(ProcessLookupError):
        os.kill(int(started.read_text()), 0)
    watched.hook.unlink()
    assert watched.once() == [(slow, "regression")]


@pytest.mark.slow
def test_sigkill_at_any_moment_repeats_and_skips_nothing(watched):
    shas = watched.first + watched.push(1000, None, 1500, 1500)
    pauses, longest, kills = random.Random(1), 0.05, 0
    with Listener() as listener:
        while not watched.has_reached(shas[-1]):
            with watched.running(env=listener.environment()) as watcher:
                time.sleep(pauses.uniform(0, longest))
                watcher.send_signal(signal.SIGKILL)
                watcher.wait()
            longest, kills = longest * 1.25, kills + 1
        told = {request.headers["webhook-id"] for request in listener.requests}
    # A message that was cut off waits until its claim lapses.
    waiting = {uid for uid, in watched.query("SELECT uid FROM outbox")}
    assert len(told | waiting) == 1 and kills > 1
    assert [head for _, head, _ in watched.compared()] == shas[1:]
    assert watched.measured() == shas[:2] + shas[3:]
    assert watched.query("PRAGMA integrity_check") == [("ok",)]


@pytest.mark.slow
def test_watchers_take_turns_and_share_a_store(tmp_path):
    one, other = Watched(tmp_path / "one"), Watched(tmp_path / "other")
    one.once(), other.once()
    gate, builds = tmp_path / "gate", tmp_path / "builds"
    for watched in (one, other):
        watched.hook.write_text(f"echo >>{builds}; until [ -e {gate} ]; do sleep 0.05; done")
    ours, theirs = one.push(1000, 1000), other.push(1000)
    with one.running():
        wait_until(builds.exists)
        with one.running() as twin, other.running() as stranger:
            wait_until(lambda: all("waiting for another" in w.log() for w in (twin, stranger)))
            assert builds.read_text() == "\n"
            gate.touch()
            wait_until(lambda: one.has_reached(ours[-1]) and other.has_reached(theirs[-1]))
    assert one.measured() == one.first + ours and len(one.compared()) == 2


def test_an_acceptance_that_is_pushed_along_counts(watched):
    slow = watched.commit(1500)
    watched.dev.wick("accept", "s/a", "--amount=60%", "--reason=meant")
    watched.push(1500)
    assert watched.once()[0] == (slow, "pass")


def test_a_config_from_outside_the_repository(watched):
    config = watched.root / "outside.yml"
    config.write_text(CONFIG)
    slow = watched.commit(1500, {"wick.yml": None})
    watched.push()
    assert watched.once("--config", config) == [(slow, "regression")]
    assert json.loads(watched.last.stdout)["commits"][0]["summary"].startswith("Regression: s/a")


def test_mistakes_end_it_at_once(tmp_path):
    watched = Watched(tmp_path)
    for flags, message in [
            (["--remote=nowhere"], "there is no remote 'nowhere'"),
            (["--interval=5"], "invalid interval"),
            (["--interval=0s"], "invalid interval"),
            (["--config=absent.yml"], "absent.yml"),
            (["--project=p"], "go together"),
            (["--server=http://127.0.0.1:1", "--project=p"], "WICK_TOKEN is not set")]:
        assert message in watched.wick("watch", *flags, status=2, timeout=30).stderr
