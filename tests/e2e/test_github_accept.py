"""Letting an intended slowdown through the gate."""

from github.hub import CONFIG, SLOWER, TIMES, hub_fixture  # noqa: F401
from github.server import Fault
from support import rows

LABEL = "wick-accept"


def verdicts(job):
    return {name: row["verdict"] for name, row in rows(job.report).items()}


def test_the_label_covers_what_it_was_added_for_and_no_more(hub):
    hub.start()
    hub.ci(hub.propose(), status=1)
    assert f"add the label `{LABEL}`" in hub.comment
    job = hub.ci(hub.pull_request(added=LABEL))
    assert verdicts(job) == {"s/parse": "accepted", "s/print": "unchanged"}
    assert "accepted" in hub.comment.lower()

    assert verdicts(hub.ci(hub.propose(files={"README": "words"})))["s/parse"] == "accepted"
    further = hub.propose({**TIMES, "parse": 1800})
    for _ in range(2):  # the first run's comment must not raise the limit
        assert verdicts(hub.ci(further, status=1))["s/parse"] == "regressed"
    assert "add it again" in hub.comment
    other = hub.ci(hub.propose({**SLOWER, "print": 2400}), status=1)
    assert verdicts(other) == {"s/parse": "accepted", "s/print": "regressed"}

    assert set(verdicts(hub.ci(hub.pull_request(added=LABEL))).values()) == {"accepted"}


def test_drift_that_cannot_block_does_not_widen_the_label(hub):
    hub.dev.git("tag", "v1", hub.dev.commit_times(
        {**TIMES, "print": 1000}, {"wick.yml": CONFIG + "gate: {anchor: v1}\n"}))
    hub.push("refs/tags/v1")
    hub.start()
    hub.ci(hub.propose(added=LABEL))
    later = hub.ci(hub.propose({**SLOWER, "print": 2400}), status=1)
    assert verdicts(later) == {"s/parse": "accepted", "s/print": "regressed"}


def test_a_failed_build_does_not_lift_the_limit(hub):
    hub.start(files={"wick.yml": "build: test ! -f broken\n" + CONFIG})
    hub.ci(hub.propose(added=LABEL))
    hub.ci(hub.propose(files={"broken": ""}), status=2)
    hub.ci(hub.propose({**TIMES, "parse": 1800}, {"broken": None}), status=1)


def test_a_job_that_is_run_again_sees_the_current_labels(hub):
    hub.start(files={"wick.yml": CONFIG + "github: {label: Slower on purpose}\n"})
    unlabelled = hub.propose()
    labelled = hub.pull_request(added="slower on purpose")
    hub.ci(labelled)
    hub.ci(unlabelled)
    hub.pull_request(labels=[LABEL])
    hub.ci(labelled, status=1)


def test_the_payload_gives_the_label_when_there_is_no_api(hub):
    hub.start()
    job = hub.ci(hub.propose(added=LABEL), env={"GITHUB_API_URL": None})
    assert verdicts(job)["s/parse"] == "accepted"
    hub.ci(hub.propose({**TIMES, "parse": 1800}), env={"GITHUB_API_URL": None}, status=1)


def test_the_label_does_not_cover_a_push_that_nobody_has_seen_a_report_of(hub):
    hub.start()
    hub.ci(hub.propose({"parse": 1000}), status=3)
    assert f"add the label `{LABEL}`" in hub.comment
    job = hub.ci(hub.propose({"parse": 1500}, added=LABEL), status=1)
    assert rows(job.report)["s/print"]["waived"]
    hub.ci(hub.pull_request(added=LABEL))
    hub.github.comments.clear()
    hub.ci(hub.pull_request(), status=1)


def test_without_a_comment_the_label_covers_the_commit_that_it_was_added_at(hub):
    hub.start(files={"wick.yml": CONFIG + "github: {comment: false}\n"})
    hub.ci(hub.propose(added=LABEL))
    assert verdicts(hub.ci(hub.merge_group()))["s/parse"] == "accepted"
    hub.ci(hub.propose({**TIMES, "parse": 1800}), status=1)
    assert not hub.github.comments


def test_the_label_follows_the_change_through_the_queue_and_onto_main(hub):
    hub.start()
    event = hub.propose(added=LABEL)
    hub.ci(event)
    assert verdicts(hub.ci(hub.merge_group()))["s/parse"] == "accepted"

    hub.github.pulls[1].update(state="closed", merge_commit_sha=event.sha)
    hub.dev.git("checkout", "-q", "-B", "main", event.sha)
    assert verdicts(hub.ci(hub.push()))["s/parse"] == "accepted"
    hub.dev.commit_times({**TIMES, "parse": 1800})
    hub.ci(hub.push(), status=1)


def test_a_committed_entry_lets_that_much_through(hub):
    hub.start()
    hub.dev.commit_times(SLOWER)
    hub.dev.wick("accept", "s/parse", "--amount", "50%", "--reason", "checks its input now")
    assert verdicts(hub.ci(hub.propose()))["s/parse"] == "accepted"
    assert "checks its input now" in hub.comment
    hub.ci(hub.propose({**TIMES, "parse": 1800}), status=1)


def test_an_outage_does_not_lift_the_limit(hub):
    hub.start()
    hub.ci(hub.propose(added=LABEL))
    further = hub.propose({**TIMES, "parse": 1800})
    hub.github.faults.append(Fault("GET .*/comments", 503, times=4))
    assert "until the job is run again" in hub.ci(further, status=1).log
    hub.ci(further, status=1)


def test_an_entry_covers_an_earlier_commit_of_the_same_push(hub):
    hub.start()
    hub.dev.git("checkout", "-q", "main")
    slow = hub.dev.commit_times(SLOWER)
    hub.dev.wick("accept", "s/parse", "--amount", "50%", "--reason", "checks its input now")
    hub.dev.commit()
    assert "checks its input now" in hub.ci(hub.push()).summary
    assert hub.github.states(slow) == ["success"]
