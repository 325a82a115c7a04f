"""`wick ci` as the gate of a pull request."""

import json
import os
import signal
import time
from pathlib import Path

import pytest

from github.hub import CONFIG, SLOWER, TIMES, hub_fixture  # noqa: F401
from support import rows


def test_a_regression_blocks_and_its_fix_passes_in_the_same_comment(hub):
    base = hub.start()
    slow = hub.propose()
    job = hub.ci(slow, "--format", "json", status=1)

    printed = json.loads(job.stdout)
    assert (printed["base"], printed["head"]) == (base, slow.sha)
    assert rows(printed)["s/parse"]["verdict"] == "regressed"
    assert rows(job.report) == rows(printed)
    assert hub.github.states(slow.head) == ["pending", "failure"]
    assert f"/actions/runs/{slow.run_id}?pr=1&" in hub.github.statuses[-1]["target_url"]
    assert (job.outputs["verdict"], job.outputs["regressions"]) == ("regression", "1")
    assert [name for name, _, _ in job.commands] == ["error"]
    for text in (hub.comment, job.summary):
        order = [text.index(part) for part in ("Regression", "+50.0%", "```sh", "s/print")]
        assert order == sorted(order)
    assert "s/parse" in Path(job.outputs["report"]).with_suffix(".html").read_text()

    fixed = hub.propose(TIMES)
    job = hub.ci(fixed)
    assert hub.github.states(fixed.head) == ["pending", "success"]
    assert "+50.0%" not in hub.comment and not job.commands
    assert not hub.hosted("branch", "--list", "wick-data")


def test_a_second_push_is_still_compared_with_the_base(hub):
    base = hub.start()
    hub.propose()
    job = hub.ci(hub.propose(files={"README": "only words"}), status=1)
    assert job.outputs["base"] == base


def advance_main(hub, times, commits=1):
    hub.dev.git("checkout", "-q", "main")
    for _ in range(commits):
        tip = hub.dev.commit_times(times)
    hub.push()
    hub.dev.git("checkout", "-q", "topic")
    return tip


def test_the_base_is_the_first_parent_when_the_payload_is_stale(hub):
    stale = hub.start()
    hub.propose(TIMES, {"README": "only words"})
    merged = advance_main(hub, SLOWER)
    event = hub.pull_request()
    assert event.payload["pull_request"]["base"]["sha"] == stale
    assert hub.ci(event).outputs["base"] == merged


def test_a_checked_out_head_is_compared_with_the_merge_base(hub):
    hub.start()
    hub.propose(TIMES, {"README": "only words"})
    fork_point = advance_main(hub, SLOWER)
    hub.dev.git("merge", "-q", "--no-edit", "main")  # the head is itself a merge
    advance_main(hub, TIMES, commits=35)
    event = hub.pull_request()
    job = hub.job(event).checkout(event.head).wick("ci")
    assert (job.outputs["base"], job.outputs["head"]) == (fork_point, event.head)


def test_a_head_that_has_reached_the_base_branch_is_not_compared_with_itself(hub):
    base = hub.start()
    event = hub.propose()
    hub.dev.git("push", "-q", "origin", "HEAD:main")
    assert hub.job(event).checkout(event.head).wick("ci", status=1).outputs["base"] == base


def test_a_label_on_a_merged_pull_request_leaves_its_report_alone(hub):
    hub.start()
    event = hub.propose(added="released")
    event.sha = hub.dev.commit(message="squashed")
    event.ref = hub.push("refs/heads/topic").ref
    event.payload["pull_request"].update(state="closed", merged=True)
    assert "merged already" in hub.ci(event).log
    assert not hub.github.requests


def test_a_checkout_of_something_else_is_an_error(hub):
    base = hub.start()
    event = hub.propose()
    job = hub.job(event).checkout(base).wick("ci", status=2)
    assert "remove `ref` from actions/checkout" in job.log
    assert hub.github.states(event.head) == ["pending", "error"]


def test_the_merge_queue_is_gated(hub):
    hub.start()
    hub.propose()
    event = hub.merge_group()
    hub.ci(event, status=1)
    assert hub.github.states(event.sha) == ["pending", "failure"]
    assert not hub.github.comments


@pytest.mark.parametrize("checkout", [
    {"depth": 0},
    {"depth": 2, "persist": True},
    {"persist": True},
    {"options": ["--filter=blob:none"], "sparse": "docs"},
], ids=["full", "both parents", "kept credentials", "sparse and partial"])
def test_other_checkouts_work(hub, checkout):
    hub.start(files={"docs/page": "text", "lib/needed": "text",
                     "wick.yml": "build: test -f lib/needed\n" + CONFIG})
    job = hub.job(hub.propose()).checkout(**checkout).wick("ci", status=1)
    assert (job.workspace / ".git/shallow").exists() == (checkout.get("depth") != 0)


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a checkout away")
def test_a_checkout_of_another_owner_works_or_names_the_fix(hub):
    hub.start()
    job = hub.job(hub.propose()).checkout()
    for path in (job.workspace, *job.workspace.rglob("*")):
        os.chown(path, 12345, 12345)
    job.wick("ci", status=1)


def test_an_unreachable_base_is_an_error_that_names_the_fix(hub):
    hub.start()
    event = hub.propose()
    job = hub.job(event).checkout().wick("ci", status=2, env={"GITHUB_TOKEN": None})
    assert "fetch-depth: 0" in job.log and "fetch-depth: 0" in job.summary
    assert job.outputs["verdict"] == "error"


@pytest.mark.parametrize("config", ["wick.yml", "bench/gate.yml"])
def test_a_pull_request_cannot_loosen_its_own_gate(hub, config):
    hub.start(files={config: CONFIG})
    loose = CONFIG + "gate: {threshold: 90%}\ngithub: {label: bug, comment: false}\n"
    event = hub.propose(files={config: loose}, labels=["bug"])
    hub.ci(event, "--config", config, status=1)
    assert f"--config {config}" in hub.comment


def test_a_pull_request_cannot_drop_a_suite_unnoticed(hub):
    hub.start(files={"wick.yml": CONFIG + "  dropped: {worker: ./worker.sh}\n"})
    job = hub.job(hub.propose(TIMES, {"wick.yml": CONFIG})).checkout()
    job.finish(job.start_wick("ci"))
    assert "dropped" in hub.comment.split("<details")[0]


def test_a_mistake_in_the_settings_is_caught_before_it_is_merged(hub):
    hub.start()
    event = hub.propose(TIMES, {"wick.yml": CONFIG + "github: {lable: fast}\n"})
    assert "'label'" in hub.ci(event, status=2).log


def test_the_pull_request_that_adds_wick_is_not_blocked_and_not_a_silent_pass(hub):
    hub.dev.commit({"README": "no benchmarks yet"})
    hub.push()
    event = hub.propose(TIMES)
    job = hub.ci(event)
    assert job.outputs["verdict"] == "inconclusive"
    assert {row["verdict"] for row in job.report["benchmarks"]} == {"added"}
    assert "no baseline" in hub.comment.lower()
    assert [name for name, _, _ in job.commands] == ["warning"]
    hub.ci(event, "--strict", status=3)
    assert hub.github.states(event.head) == ["pending", "success", "pending", "failure"]


def test_the_pull_request_that_adds_wick_is_gated_where_the_base_can_be_measured(hub):
    hub.start()
    hub.dev.commit({"wick.yml": None})
    hub.dev.git("push", "-q", "origin", "HEAD:main")
    files = {"wick.yml": CONFIG + "  new: {worker: ./new.sh}\n",
             "new.sh": "#!/bin/sh\nexec ./worker.sh\n"}
    found = rows(hub.ci(hub.propose(files=files), status=1).report)
    assert (found["s/parse"]["verdict"], found["new/parse"]["verdict"]) == ("regressed", "added")
    hub.ci(hub.propose(TIMES, {"new.sh": "#!/bin/sh\nexit 1\n"}), status=2)


def test_the_pull_request_that_mends_the_base_is_compared_with_a_fetched_ancestor(hub):
    good = hub.start(files={"wick.yml": "build: test ! -f broken\n" + CONFIG})
    hub.dev.commit({"broken": ""})
    hub.push()
    event = hub.propose(TIMES, {"broken": None})
    assert hub.ci(event, "--strict").outputs["base"] == good
    assert hub.github.states(event.head) == ["pending", "success"]
    hub.ci(hub.propose(), status=1)


def test_each_configuration_has_its_own_comment_and_status(hub):
    hub.start()
    event = hub.propose()
    for _ in range(2):
        hub.ci(event, "--name", "arm", status=1)
        hub.ci(event, "--filter", "s/print")
    assert len(hub.github.comments) == 2
    assert len({status["context"] for status in hub.github.statuses}) == 2
    assert hub.github.states(event.head, "wick/arm") == ["pending", "failure"] * 2


def test_an_old_job_leaves_the_comment_of_a_newer_push(hub):
    hub.start()
    old = hub.propose()
    hub.ci(hub.propose(TIMES))
    newer = hub.comment
    hub.ci(old, status=1)
    assert hub.comment == newer
    assert hub.github.states(old.head)[-1] == "failure"


def start_stuck_job(hub):
    """A job whose build has started and will not end."""
    started = hub.root / "started"
    hub.start(files={"wick.yml": f"build: echo $$ >'{started}'; exec sleep 600\n" + CONFIG})
    job = hub.job(hub.propose()).checkout()
    process = job.start_wick("ci", "--name", "x")
    while not (started.exists() and started.read_text()):
        assert process.poll() is None
        time.sleep(0.02)
    return job, process, int(started.read_text())


def test_a_cancelled_job_finishes_its_status(hub):
    job, process, _ = start_stuck_job(hub)
    process.send_signal(signal.SIGINT)
    job.finish(process)
    assert job.status == 2 and not hub.github.comments
    assert hub.github.states(job.event.head, "wick/x") == ["pending", "error"]


def test_the_status_of_a_killed_job_is_finished_afterwards(hub):
    job, process, build = start_stuck_job(hub)
    process.kill()
    try:
        os.kill(build, signal.SIGKILL)
    except ProcessLookupError:
        pass  # it went with its parent
    job.finish(process)
    for _ in range(2):
        job.wick("ci", "--finish")
    assert hub.github.states(job.event.head, "wick/x") == ["pending", "error"]


@pytest.mark.parametrize("name, advice", [
    ("pull_request_target", "use pull_request"),
    ("issue_comment", "unsupported event"),
    ("", "wick compare"),
])
def test_other_events_are_refused(hub, name, advice):
    hub.start()
    event = hub.propose()
    event.name = name
    assert advice in hub.ci(event, status=2).log
    assert not hub.github.requests
