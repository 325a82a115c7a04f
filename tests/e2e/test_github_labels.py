"""Labels start further jobs on one commit, and the required check goes by the newest."""

import pytest

from github.hub import CONFIG, TEMPLATES, hub_fixture  # noqa: F401
from github.runner import cancelled_runs, run_workflow
from support import ROOT, wait_for

LABEL = "wick-accept"


def test_only_a_push_cancels_a_run(hub):
    hub.start()
    opened = hub.propose(action="opened")
    labelled = [hub.pull_request(added=name) for name in ("dependencies", LABEL)]
    pushed = hub.pull_request()
    for path in (TEMPLATES / "wick.yml", TEMPLATES / "wick-shards.yml",
                 ROOT / ".github/workflows/wick.yml"):
        assert not cancelled_runs(path, [opened, *labelled])
        assert not cancelled_runs(path, [*labelled, opened])
        assert cancelled_runs(path, [opened, *labelled, pushed]) == [opened]


def test_a_look_fails_the_job_and_the_status_and_another_label_repeats_that(hub):
    hub.start()
    event = hub.propose({"parse": 1000})
    for each in event, hub.pull_request(added="bug"):
        [gate] = run_workflow(hub, TEMPLATES / "wick.yml", each).values()
        assert gate.status == 3 and gate.outputs["verdict"] == "inconclusive"
        assert hub.github.states(event.head) == ["pending", "failure"]
    assert "building" not in gate.log and not gate.outputs["report"]
    assert hub.github.statuses[-1]["description"].startswith("Needs a look")

    again = hub.pull_request(labels=[], removed="bug")
    again.attempt = 2
    assert hub.ci(again, status=3).report
    assert hub.github.states(event.head) == ["pending", "failure"] * 2


@pytest.fixture
def hold(hub):
    """Starts a job whose first build lasts until the function that it gives is called."""
    flag = hub.root / "held"

    def start(event):
        flag.touch()
        job = hub.job(event).checkout()
        # Without a compiler, the fresh cache costs no build of libwick.
        process = job.start_wick("ci", env={"HOLD": flag, "WICK_CACHE": hub.root / "own-cache",
                                            "CC": "no-compiler"})
        wait_for(flag.with_suffix(".reached").exists)

        def release():
            flag.unlink()
            job.finish(process)
            return job

        return release

    build = '[ -z "$HOLD" ] || touch "$HOLD.reached"; while [ -e "$HOLD" ]; do sleep 0.02; done'
    hub.start(files={"wick.yml": f"build: |\n  {build}\n{CONFIG}"})
    yield start
    flag.unlink(missing_ok=True)


def test_a_label_s_job_waits_for_the_one_that_measures(hub, hold):
    opened = hub.propose(action="opened", labels=["bug"])
    release = hold(opened)
    job = hub.job(hub.pull_request(added="bug")).checkout()
    process = job.start_wick("ci")
    wait_for(lambda: sum("GET" in line and "/statuses" in line for line in hub.github.requests) > 1)
    assert release().status == 1
    assert job.finish(process) == {"verdict": "regression"} and job.status == 1
    assert hub.github.states(opened.head) == ["pending", "failure"]


def test_a_verdict_from_before_the_accepting_label_was_removed_does_not_count(hub, hold):
    accepted = hub.propose(action="opened", labels=[LABEL])
    hub.ci(accepted)
    hub.ci(hub.pull_request(labels=["bug"], added="bug"), status=1)

    release = hold(hub.pull_request(added=LABEL))
    hub.ci(hub.pull_request(labels=[], removed=LABEL), status=1)
    assert release().status == 0
    assert hub.github.states(accepted.head)[-1] == "failure" and "Regression" in hub.comment
