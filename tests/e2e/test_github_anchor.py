"""Finding gate.anchor from a checkout of one commit."""

import pytest

from github.hub import CONFIG, SLOWER, TIMES, hub_fixture  # noqa: F401


def anchored(revision):
    return {"wick.yml": CONFIG + f"gate: {{anchor: {{revision: '{revision}', block: true}}}}\n"}


@pytest.mark.parametrize("revision", ["{short_sha}", "stable", "origin/stable"])
def test_a_short_sha_or_a_branch_is_fetched(hub, revision):
    first = hub.dev.commit_times(TIMES)
    hub.dev.git("branch", "stable")
    hub.push("refs/heads/stable")
    hub.dev.commit()
    hub.start(SLOWER, anchored(revision.format(short_sha=first[:10])))
    job = hub.ci(hub.propose(files={"README": "words"}), status=1)
    assert job.report["drift"]["base"] == first
    assert "wick accept" in hub.comment and "the label" not in hub.comment


def test_a_higher_tag_on_another_line_is_passed_over(hub):
    hub.dev.commit_times(TIMES, anchored("v*"))
    for _ in range(40):  # so that the checkout is still shallow after it was deepened once
        hub.dev.git("commit", "-q", "--allow-empty", "-m", "change")
    hub.dev.git("checkout", "-q", "-b", "next")
    hub.dev.git("tag", "v2.0", hub.dev.commit_times({**TIMES, "parse": 500}))
    hub.dev.git("checkout", "-q", "main")
    hub.dev.commit()
    hub.dev.git("tag", "v1.5", hub.dev.commit())
    for tag in "v2.0", "v1.5":
        hub.push(f"refs/tags/{tag}")
    hub.start()
    assert hub.ci(hub.propose(TIMES, {"README": "words"})).report["anchor"] == "v1.5"
