"""One verdict from several machines."""

import pytest

from github.hub import CONFIG, TEMPLATES, hub_fixture  # noqa: F401
from github.runner import run_workflow
from support import rows

MANY = {f"case{number}": 1000 for number in range(9)}
WORKFLOW = TEMPLATES / "wick-shards.yml"


def test_the_shards_cover_every_benchmark_once_and_give_one_verdict(hub):
    hub.start({**MANY, "old": 1000})
    event = hub.propose({**MANY, "case4": 1500, "new": 1000})
    jobs = run_workflow(hub, WORKFLOW, event)
    gate = jobs.pop("gate")

    parts = [list(rows(job.report)) for job in jobs.values()]
    assert len(parts) == 3 and all(parts)
    assert sorted(sum(parts, [])) == sorted(rows(gate.report))
    assert {name: row["verdict"] for name, row in rows(gate.report).items()} == {
        **{f"s/{name}": "unchanged" for name in MANY},
        "s/case4": "regressed", "s/old": "removed", "s/new": "added"}
    assert gate.status == 1 and "s/case4" in hub.comment
    assert hub.github.states(event.head) == ["pending", "failure"]


def test_a_missing_shard_is_an_error(hub):
    hub.start(MANY)
    event = hub.propose(MANY)
    gate = run_workflow(hub, WORKFLOW, event, lose="measure 2/3")["gate"]
    assert gate.status == 2 and "shard 2 of 3 is missing" in hub.comment
    assert hub.github.states(event.head) == ["pending", "error"]


def shard(hub, event, part, *arguments, folder=None, status=0):
    out = hub.root / "parts" / (folder or part.replace("/", "of"))
    return hub.ci(event, "--shard", part, "--out", out, *arguments, status=status)


def merge(hub, event, *arguments, **options):
    return hub.ci(event, "--merge", hub.root / "parts", *arguments, **options)


def test_a_shard_may_be_empty_and_other_configurations_are_ignored(hub):
    hub.start({"only": 1000})
    event = hub.propose({"only": 1000})
    shard(hub, event, "1/2")
    shard(hub, event, "2/2")
    shard(hub, event, "1/3", "--name", "other")
    assert list(rows(merge(hub, event).report)) == ["s/only"]


def test_shards_that_do_not_belong_together_are_an_error(hub):
    hub.start(MANY)
    old = hub.propose(MANY)
    assert "every shard is missing" in merge(hub, old, status=2).log
    shard(hub, old, "1/2")
    event = hub.propose(MANY, {"README": "words"})
    shard(hub, event, "2/2")
    assert "shard 1: it compared other commits" in merge(hub, event, status=2).log
    shard(hub, event, "1/2", folder="again")
    assert "saved twice" in merge(hub, event, status=2).log
    shard(hub, event, "1/3", folder="again")
    assert "the same N" in merge(hub, event, status=2).log
    (hub.root / "parts/again/report.json").write_text('{"schema": 1, "bench')
    assert "again/report.json" in merge(hub, event, status=2).log


def test_the_pull_request_that_adds_wick_can_be_sharded(hub):
    hub.dev.commit()
    hub.push()
    event = hub.propose(MANY)
    shard(hub, event, "1/2")
    shard(hub, event, "2/2")
    merged = merge(hub, event).report
    assert merged["verdict"] == "inconclusive" and len(merged["benchmarks"]) == len(MANY)


def test_shards_step_back_from_a_base_that_does_not_build(hub):
    config = CONFIG + "build: test ! -e broken\n"
    good = hub.dev.commit_times(MANY, {"wick.yml": config})
    hub.dev.commit({"broken": ""})
    hub.push()
    event = hub.propose(dict.fromkeys(MANY, 1500), {"broken": None, "wick.yml": config})
    shard(hub, event, "1/2", status=1)
    shard(hub, event, "2/2", status=1)
    outputs = merge(hub, event, status=1).outputs
    assert (outputs["base"], outputs["regressions"]) == (good, str(len(MANY)))


def test_a_base_without_wick_may_run_other_benchmarks(hub):
    hub.dev.commit_times({"old": 1000}, {"wick.yml": CONFIG})
    hub.dev.commit({"wick.yml": None})
    hub.push()
    event = hub.propose(MANY)
    shard(hub, event, "1/2")
    shard(hub, event, "2/2")
    merged = merge(hub, event).report
    assert merged["verdict"] == "inconclusive" and "no baseline" in hub.comment


def test_drift_from_an_anchor_that_the_checkout_lacks_survives_the_merge(hub):
    config = CONFIG + "gate: {anchor: {revision: 'v*', block: true}}\n"
    hub.dev.commit_times(MANY, {"wick.yml": config})
    hub.dev.git("tag", "v1.0")
    hub.push("refs/tags/v1.0")
    drifted = dict.fromkeys(MANY, 1100)
    hub.start(drifted)
    event = hub.propose(drifted, {"README": "words"})
    shard(hub, event, "1/2", status=1)
    shard(hub, event, "2/2", status=1)
    assert merge(hub, event, status=1).outputs["regressions"] == str(len(MANY))
    assert "v1.0" in hub.comment


def test_a_push_is_split_as_one_comparison(hub):
    before = hub.start(MANY)
    hub.dev.git("checkout", "-q", "main")
    for _ in range(2):
        hub.dev.commit_times(dict.fromkeys(MANY, 1500))
    event = hub.push()
    shard(hub, event, "1/2", status=1)
    shard(hub, event, "2/2", status=1)
    outputs = merge(hub, event, status=1).outputs
    assert (outputs["base"], outputs["head"], outputs["regressions"]) == (before, event.sha, "9")


@pytest.mark.parametrize("text", ["0/2", "3/2", "1", "1/", "/2", "1/2x", "-1/2", "1/9999999999999"])
def test_a_malformed_shard_is_refused(repo, text):
    assert "invalid shard" in repo.wick("ci", f"--shard={text}", status=2).stderr
