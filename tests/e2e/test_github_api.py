"""How `wick ci` copes with GitHub's paging, limits and errors."""

import time

import pytest

from github.hub import CONFIG, hub_fixture  # noqa: F401
from github.server import BOT, PERSON, PERSONAL_TOKEN, READ_TOKEN, Fault

MARKER = '<!-- wick report "" -->'


@pytest.fixture
def event(hub):
    hub.start()
    return hub.propose()


def count(hub, start):
    return sum(line.startswith(start) for line in hub.github.requests)


def test_the_comment_is_found_on_a_later_page_and_imitations_are_ignored(hub, event):
    hub.github.prefix = "/api/v3"  # as on GitHub Enterprise Server
    hub.github.api_url += "/api/v3"
    for number in range(230):
        user = [PERSON, None, {"login": "other[bot]", "type": "Bot"}][number % 3]
        hub.github.add_comment(1, MARKER + "\nan imitation", user)
    hub.github.add_comment(1, "another workflow quotes " + MARKER, BOT)
    for _ in range(2):
        hub.ci(event, status=1)
    assert [n for n, c in enumerate(hub.github.comments) if "+50.0%" in c["body"]] == [231]
    assert (count(hub, "POST /repos/example/library/issues"), count(hub, "PATCH")) == (1, 1)


def test_a_personal_token_updates_its_own_comment(hub, event):
    for _ in range(2):
        hub.ci(event, token=PERSONAL_TOKEN, status=1)
    assert [comment["user"] for comment in hub.github.comments] == [PERSON]


def test_writes_are_a_real_second_apart(hub, event):
    hub.github.time_scale = 1
    hub.ci(event, status=1, env={"WICK_GITHUB_TIME_SCALE": None})
    assert count(hub, "POST") == 3


@pytest.mark.parametrize("fault", [
    Fault("POST /repos.*/statuses", 502, times=2),
    Fault("GET /repos.*/comments", 0),
    Fault("POST /repos.*/comments", 429, "slow down", {"retry-after": 20}, wait=20),
    Fault("POST /repos.*/comments", 403, "You have exceeded a secondary rate limit", wait=60),
    Fault("POST /repos.*/comments", 504, after_effect=True),
    Fault("POST /repos.*/comments", 0, after_effect=True),
    Fault("POST /repos.*/comments", 500),
], ids=["server error", "dropped", "retry-after", "secondary limit", "posted but timed out",
        "posted but dropped", "not posted"])
def test_passing_trouble_still_gives_one_comment_and_a_final_status(hub, event, fault):
    hub.github.faults.append(fault)
    job = hub.ci(event, status=1)
    assert fault.times == 0
    assert "+50.0%" in hub.comment
    assert hub.github.states(event.head) == ["pending", "failure"]
    assert [name for name, _, _ in job.commands] == ["error"]


def exhaust_the_limit(hub, seconds, wait):
    headers = {"x-ratelimit-remaining": 0, "x-ratelimit-reset": int(time.time()) + seconds}
    hub.github.faults.append(Fault("POST", 403, "API rate limit exceeded", headers, wait=wait))


def test_the_reset_of_the_primary_limit_is_awaited(hub, event):
    exhaust_the_limit(hub, 130, wait=70)
    hub.ci(event, status=1)
    assert hub.github.states(event.head) == ["pending", "failure"]


def test_a_distant_reset_is_not_awaited_and_keeps_the_verdict(hub, event):
    exhaust_the_limit(hub, 3500, wait=3000)
    job = hub.ci(event, status=1)
    assert len(hub.github.requests) == 1
    assert "rate limit lasts another" in job.log and "+50.0%" in job.summary


def test_an_outage_keeps_the_verdict(hub, event):
    hub.github.faults.append(Fault("", 503, times=1000))
    job = hub.ci(event, status=1)
    assert "503" in job.log and "+50.0%" in job.summary
    assert len(hub.github.requests) < 25


def test_a_verdict_that_github_missed_is_posted_by_finish(hub, event):
    hub.github.faults += [Fault("POST", 201, after_effect=True), Fault("POST", 503, times=4)]
    job = hub.ci(event, status=1)
    assert hub.github.states(event.head) == ["pending"]
    hub.github.new_job()
    job.wick("ci", "--finish")
    assert hub.github.states(event.head) == ["pending", "failure"]


def test_a_missing_permission_is_named_and_not_retried(hub, event):
    job = hub.ci(event, token=READ_TOKEN, status=1)
    warnings = " ".join(message for name, _, message in job.commands if name == "warning")
    assert "statuses: write" in warnings and "pull-requests: write" in warnings
    assert count(hub, "POST") == 3


def test_a_comment_that_is_deleted_meanwhile_is_looked_for_again(hub, event):
    hub.ci(event, status=1)
    hub.github.faults.append(Fault("PATCH", 404, "Not Found"))
    job = hub.ci(event, status=1)
    assert count(hub, "PATCH") == 2 and "::warning" not in job.log


def test_a_renamed_repository_is_followed(hub, event):
    hub.github.time_scale = 1e-9  # a redirected write is one write to the client, and two here
    moved = f"{hub.github.url}/repositories/1/issues/1/comments"
    hub.github.faults += [Fault("GET /repos/.*/comments", 301, headers={"Location": moved}),
                          Fault("POST /repos/.*/comments", 307, headers={"Location": moved})]
    hub.ci(event, status=1)
    assert "+50.0%" in hub.comment and count(hub, "POST /repositories/1") == 1


def test_the_comment_can_be_turned_off(hub):
    hub.start(files={"wick.yml": CONFIG + "github: {comment: false}\n"})
    event = hub.propose()
    hub.ci(event, status=1)
    assert not hub.github.comments and hub.github.states(event.head) == ["pending", "failure"]
