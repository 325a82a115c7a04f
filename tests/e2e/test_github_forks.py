"""Pull requests from forks: a read-only gate, then a workflow_run job that posts its report."""

import json

import pytest

from github.hub import SLOWER, TEMPLATES, TIMES, hub_fixture  # noqa: F401
from github.runner import run_workflow
from support import ROOT


def run_gate(hub, event):
    return run_workflow(hub, TEMPLATES / "wick.yml", event)["gate"]


def relay(hub, event, workflow=TEMPLATES / "wick-forks.yml"):
    return run_workflow(hub, workflow, hub.workflow_run(event))["post"]


@pytest.fixture
def event(hub):
    hub.start()
    return hub.propose(fork=True, number=150)


def edit_report(hub, event, edit):
    path = hub.artifacts(event.run_id) / "wick-report/report.json"
    report = json.loads(path.read_text())
    edit(report)
    path.write_text(json.dumps(report))


@pytest.mark.parametrize("folder", [TEMPLATES, ROOT / ".github/workflows"], ids=["init", "ours"])
def test_the_gate_keeps_its_verdict_and_the_report_is_posted_later(hub, event, folder):
    pull = hub.github.pulls.pop(150)
    for number in range(1, 150):  # the same commit, proposed by others
        head = {**pull["head"], "repo": {"full_name": f"fork{number}/library"}}
        hub.github.pulls[number] = {**pull, "number": number, "head": head}
    hub.github.pulls[150] = pull

    gate = run_gate(hub, event)
    assert gate.status == 1 and "+50.0%" in gate.summary
    assert [name for name, _, _ in gate.commands] == ["error"]
    assert not hub.github.comments and not hub.github.statuses

    post = relay(hub, event, folder / "wick-forks.yml")
    assert post.status == 0, post.log
    assert "+50.0%" in hub.comment and hub.github.comments[0]["issue"] == 150
    assert hub.github.states(event.head) == ["failure"]
    times = post.workspace / "times"
    assert not times.exists() or "1500" not in times.read_text()
    labelled = run_gate(hub, hub.pull_request(150, fork=True, added="bug"))
    assert labelled.status == 1 and "verdict stands" in labelled.log


def test_the_label_is_limited_for_a_fork_too(hub, event):
    labelled = hub.pull_request(150, fork=True, added="wick-accept")
    assert run_gate(hub, labelled).status == 0
    relay(hub, labelled)
    assert run_gate(hub, hub.propose({**TIMES, "parse": 1800}, fork=True, number=150)).status == 1


def test_a_report_for_an_outdated_commit_is_dropped(hub, event):
    run_gate(hub, event)
    hub.propose(TIMES, fork=True, number=150)
    assert relay(hub, event).status == 0
    assert not hub.github.comments and not hub.github.statuses


@pytest.mark.parametrize("edit, complaint", [
    (lambda report: report.update(head="1" * 40, head_commit=None), "the report is about"),
    (lambda report: report["github"].update(name='" --> @team'), "not a valid name"),
    (lambda report: report["github"].update(shard=1, shards=2), "only shard 1 of 2"),
    (lambda report: report["github"].update(shard=-1), "github.shard"),
    (lambda report: report.update(verdict="great"), "not a comparison"),
], ids=["other commit", "name", "shard", "bad shard", "verdict"])
def test_a_report_that_does_not_check_out_is_refused(hub, event, edit, complaint):
    run_gate(hub, event)
    edit_report(hub, event, edit)
    post = relay(hub, event)
    assert post.status == 2 and complaint in post.log
    assert not hub.github.comments and not hub.github.statuses


def test_a_run_with_nothing_to_post_is_no_failure(hub, event):
    unapproved = hub.workflow_run(event, "action_required")
    assert not run_workflow(hub, TEMPLATES / "wick-forks.yml", unapproved)
    hub.github.pulls[150].update(state="closed", merged=True)
    late = hub.pull_request(150, fork=True, added="released")
    assert run_gate(hub, late).status == 0
    post = relay(hub, late)
    assert post.status == 0 and "saved no report" in post.log and not hub.github.statuses


def test_nothing_is_built_in_a_workflow_run_job(hub, event):
    assert "wick notify" in hub.ci(hub.workflow_run(event), status=2).log


def test_a_branch_of_the_repository_itself_needs_no_relay(hub):
    hub.start()
    assert not run_workflow(hub, TEMPLATES / "wick-forks.yml", hub.workflow_run(hub.propose()))


WORKFLOW = ".github/workflows/wick.yml"


def test_a_pull_request_that_narrows_its_own_gate_needs_a_look(hub):
    text = (TEMPLATES / "wick.yml").read_text()
    hub.start(files={WORKFLOW: text})
    updated = text.replace("checkout@", "checkout@0").replace("ubuntu-24.04", "ubuntu-26.04")
    updated = updated.replace("./.github/actions/wick", "owner/wick/ci/action@v2")
    updated += "  lint:\n    runs-on: ubuntu-24.04\n    steps: [{run: make lint}]\n"
    hub.ci(hub.propose(TIMES, {WORKFLOW: updated}))
    narrowed = text.replace("webhook-url:", "filter: s/print\n          webhook-url:", 1)
    hub.ci(hub.propose(SLOWER, {WORKFLOW: narrowed}), "--filter", "s/print", status=3)
    assert "sets its own terms" in hub.github.comments[-1]["body"]
    hub.ci(hub.pull_request(added="wick-accept"), "--filter", "s/print")


def test_a_step_that_runs_wick_may_pin_other_versions(hub):
    def workflow(version="1.9.0", commit="3f2a9c1", part=1, status=1):
        script = (f"pip install tool=={version}\ngit -C wick checkout {commit}\nPART=s/{part}\n"
                  f"wick ci --filter $PART || failed=yes\nnpx notify@{version}\nexit {status}\n")
        return {WORKFLOW: json.dumps({"jobs": {"gate": {"steps": [{"run": script}]}}})}
    hub.start(files=workflow())
    hub.ci(hub.propose(TIMES, workflow("1.10.0rc1", "b07e44d")))
    hub.ci(hub.propose(TIMES, workflow(part=2)), status=3)
    hub.ci(hub.propose(TIMES, workflow(status=0)), status=3)


def test_a_pass_from_a_forks_own_workflow_is_not_believed(hub):
    hub.start()
    event = hub.propose(TIMES, fork=True)
    run_gate(hub, event)
    relay(hub, event)
    assert hub.github.states(event.head) == ["success"]
    event = hub.propose(TIMES, {WORKFLOW: "name: wick\n"}, fork=True)
    assert run_gate(hub, event).status == 0
    relay(hub, event)
    assert "the fork may have changed the workflow" in hub.comment
    hub.github.pulls[1]["labels"] = [{"name": "wick-accept"}]
    relay(hub, event)
    assert hub.github.states(event.head) == ["failure", "success"]


def test_a_renamed_workflow_keeps_its_terms(hub):
    text, old = (TEMPLATES / "wick.yml").read_text(), ".github/workflows/old.yml"
    hub.start(files={old: text})
    hub.ci(hub.propose(TIMES, {old: None, WORKFLOW: text}))
    narrowed = text.replace("webhook-url:", "filter: s/print\n          webhook-url:", 1)
    hub.ci(hub.propose(SLOWER, {WORKFLOW: narrowed}), "--filter", "s/print", status=3)
