"""Webhooks, against a receiver on loopback."""

import json
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from report_support import AWKWARD, BASE, HEAD, cause, comparison, failed_row, row
from support import SCRIPTED_CONFIG, wick
from webhook_support import HANG, KEY, SECRET, TOKEN, Listener, Reply, closed_port

SLOWER = comparison([row("s/parse", "regressed", 0.2, causes=[cause("scan")]), row("s/same")])


@pytest.fixture
def listener():
    with Listener() as started:
        yield started


@pytest.fixture
def notify(repo, listener):
    """Runs `wick notify`, on a report if one is given, and checks that no secret is shown."""
    def run(report=None, *arguments, status=0, **variables):
        if report:
            repo.write({"report.json": json.dumps(report)})
        result = repo.wick("notify", *["report.json"] * bool(report), *arguments, status=status,
                           env=listener.environment(**variables))
        said = result.stdout + result.stderr
        assert not any(secret in said for secret in (TOKEN, SECRET, "127.0.0.1"))
        return said
    return run


def test_compare_posts_a_signed_regression_once(repo, listener):
    base = repo.commit_times({"parse": 1000, "same": 1000})
    head = repo.commit_times({"parse": 1300, "same": 1000})
    for _ in range(2):
        repo.wick("compare", base, head, env=listener.environment(), status=1)
    repo.wick("compare", head, base, env=listener.environment())
    request, = listener.requests
    assert request.is_signed_with(KEY) and not request.is_signed_with(b"another")
    assert abs(int(request.headers["webhook-timestamp"]) - time.time()) < 300
    assert request.headers["Content-Type"] == "application/json"
    data = request.json["data"]
    assert (request.json["type"], data["base"], data["head"]) == ("wick.regression", base, head)
    assert [entry["name"] for entry in data["benchmarks"]] == ["s/parse"]
    assert data["summary"] == "Regression: s/parse is 30.0% slower."


def test_a_failed_delivery_keeps_the_verdict_and_the_next_run_retries(repo, listener):
    base = repo.commit_times({"parse": 1000})
    repo.commit_times({"parse": 1300})
    listener.replies = [Reply(403)]
    result = repo.wick("compare", base, "HEAD", env=listener.environment(), status=1)
    assert "HTTP 403" in result.stderr
    repo.wick("run", env=listener.environment())
    refused, accepted = listener.requests
    assert refused.body == accepted.body
    assert refused.headers["webhook-id"] == accepted.headers["webhook-id"]


def test_no_build_sees_a_webhook_variable_whatever_wick_yml_says(repo, listener, tmp_path):
    seen = tmp_path / "seen"
    repo.commit_times({"a": 1000}, {"wick.yml": f"build: env > '{seen}'\n" + SCRIPTED_CONFIG})
    repo.wick("run", env=listener.environment(WICK_WEBHOOK_TEAM=listener.url, OTHER="kept"))
    assert "OTHER=kept" in seen.read_text() and "WICK_WEBHOOK" not in seen.read_text()


def test_retries_are_bounded_and_the_message_waits_without_its_url(repo, listener, notify):
    listener.usual = Reply(503, body=f"cannot POST {listener.url}".encode())
    assert "HTTP 503" in notify(SLOWER, status=2)
    assert len(listener.requests) == 3
    stored = (repo.path / ".wick/wick.db").read_bytes()
    assert b"s/parse" in stored and TOKEN.encode() not in stored and SECRET.encode() not in stored
    listener.usual = Reply(204)
    assert "Delivered 1 message; 0 waiting" in notify()
    assert "Delivered 0 messages" in notify(SLOWER)
    assert len({request.headers["webhook-id"] for request in listener.requests}) == 1
    assert len(listener.requests) == 4 and all(r.is_signed_with(KEY) for r in listener.requests)


@pytest.mark.parametrize("reply", [Reply(429, {"Retry-After": "1"}),
                                   Reply(429, body=b'{"retry_after": 1.1}')])
def test_a_rate_limit_is_honoured(listener, notify, reply):
    listener.replies = [reply]
    notify(SLOWER)
    first, second = listener.requests
    assert second.at - first.at >= 1
    assert first.headers["webhook-timestamp"] != second.headers["webhook-timestamp"]


def test_a_long_rate_limit_is_left_to_a_later_run(listener, notify):
    listener.replies = [Reply(429, {"Retry-After": "600"})]
    notify(SLOWER, status=2)
    assert "1 waiting" in notify(status=2) and len(listener.requests) == 1


def test_silence_times_out(listener, notify):
    listener.usual = HANG
    assert "timed out" in notify(SLOWER, status=2, WICK_WEBHOOK_TIMEOUT="200ms")


def test_a_wrong_url_loses_nothing(listener, notify):
    with closed_port() as port:
        url = f"http://127.0.0.1:{port.getsockname()[1]}/{TOKEN}"
        assert "no reply" in notify(SLOWER, status=2, WICK_WEBHOOK_URL=url)
    assert "does not hold an http or https URL" in notify(status=2, WICK_WEBHOOK_URL=TOKEN)
    assert "WICK_WEBHOOK_SECRET: the secret is not" in notify(status=2, WICK_WEBHOOK_SECRET="a*b")
    notify(SLOWER)
    assert len(listener.requests) == 1


def test_a_message_waits_for_its_own_webhook(repo, listener, notify):
    repo.write({"wick.yml": SCRIPTED_CONFIG + "webhooks:\n  team: {url_env: WICK_WEBHOOK_A}\n"})
    listener.replies = [Reply(400)]
    notify(SLOWER, status=2, WICK_WEBHOOK_A=listener.url, WICK_WEBHOOK_URL=None)
    assert "Delivered 1 message; 1 waiting" in notify(SLOWER)
    assert "a variable that 'webhooks' in wick.yml names" in notify(status=2)
    assert "Delivered 1 message; 0 waiting" in notify(WICK_WEBHOOK_A=listener.url)


def test_a_redirect_is_not_followed(listener, notify):
    listener.replies = [Reply(307, {"Location": listener.url + "/elsewhere"})]
    assert "redirect" in notify(SLOWER, status=2) and len(listener.requests) == 1


@pytest.mark.parametrize("flavour, status, waits", [
    ("json", 410, False), ("discord", 404, False), ("slack", 404, True)])
def test_a_webhook_that_is_gone_is_not_tried_again(listener, notify, flavour, status, waits):
    listener.replies = [Reply(status, body=b"no_service")]
    assert f"HTTP {status} (no_service)" in notify(SLOWER, status=2, WICK_WEBHOOK_FORMAT=flavour)
    notify(WICK_WEBHOOK_FORMAT=flavour)
    assert len(listener.requests) == 1 + waits


def test_jobs_that_share_a_store_send_one_message(repo, listener):
    repo.write({"report.json": json.dumps(SLOWER)})
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda _: repo.wick("notify", "report.json", status=None,
                                          env=listener.environment()), range(6)))
    assert len(listener.requests) == 1


def test_a_branch_announces_its_regression_once_but_news_gets_through(repo, listener, notify):
    def is_announced(head, *rows):
        before = len(listener.requests)
        parents = repo.git("log", "-1", "--format=%P", head).split()
        notify(comparison(list(rows), base=base, head=head,
                          head_commit={"sha": head, "parents": parents}))
        return len(listener.requests) > before

    def test_merge(message):
        tip = repo.commit(message=message)
        return repo.git("commit-tree", "-p", base, "-p", tip, "-m", "merge", "HEAD^{tree}")

    base = repo.commit()
    slow = row("s/a", "regressed", 0.2)
    assert is_announced(test_merge("first push"), slow)
    assert not is_announced(test_merge("second push"), row("s/a", "regressed", 0.22))
    assert is_announced(test_merge("another benchmark"), slow, row("s/b", "regressed", 0.1))
    assert is_announced(test_merge("much worse"), row("s/a", "regressed", 0.6))
    repo.git("checkout", "-q", "--force", base)
    assert is_announced(test_merge("another branch"), slow)


def test_the_same_news_has_the_same_id_in_a_fresh_store(listener, notify):
    rows = [row("s/a", "regressed", 0.2), row("s/b", "regressed", 0.1)]
    notify(comparison(rows), "--db", "one.db")
    notify(comparison(rows[::-1]), "--db", "two.db")
    notify(comparison(rows, base=HEAD, head=BASE), "--db", "two.db")
    one, same, other = (request.headers["webhook-id"] for request in listener.requests)
    assert one == same != other and "." not in one


def test_each_target_gets_the_events_it_chose(repo, listener, notify):
    repo.write({"wick.yml": SCRIPTED_CONFIG + """webhooks:
  bot: {url_env: WICK_WEBHOOK_BOT, secret_env: WICK_WEBHOOK_KEY, events: [error, improvement]}
  all: {url_env: WICK_WEBHOOK_ALL, events: [pass, inconclusive, regression]}
  unset: {url_env: WICK_WEBHOOK_UNSET}
"""})
    variables = {"WICK_WEBHOOK_BOT": listener.url + "/bot\n", "WICK_WEBHOOK_KEY": SECRET,
                 "WICK_WEBHOOK_ALL": listener.url + "/all"}
    for report in [SLOWER, comparison([row("s/a", "improved", -0.2)], "pass"),
                   comparison([row("s/a", "inconclusive")], "inconclusive"),
                   comparison([failed_row("s/a", "it crashed")], "error")]:
        notify(report, **variables)
    assert [(r.path.split("/")[-1], r.json["type"], "webhook-signature" in r.headers)
            for r in listener.requests] == [
        ("all", "wick.regression", False), (TOKEN, "wick.regression", True),
        ("bot", "wick.improvement", True), ("all", "wick.pass", False),
        ("all", "wick.inconclusive", False), ("bot", "wick.error", True)]
    assert "WICK_WEBHOOK_KEY is not set" in notify(
        None, "--test", "bot", status=2, **{**variables, "WICK_WEBHOOK_KEY": ""})


@pytest.mark.parametrize("entry, complaint", [
    ("{url_env: GITHUB_TOKEN}", "starts with WICK_WEBHOOK_"),
    (f"{{url: 'https://example.invalid/{TOKEN}'}}", "do not belong in a file"),
    ("{url_env: WICK_WEBHOOK_A, event: [error]}", "'events'"),
    ("{url_env: WICK_WEBHOOK_A, events: [regresion]}", "did you mean 'regression'"),
    ("{url_env: WICK_WEBHOOK_A, format: slak}", "did you mean 'slack'"),
    ("{format: slack}", "has no 'url_env'"),
])
def test_a_mistake_in_the_section_is_located(repo, notify, entry, complaint):
    repo.write({"wick.yml": f"{SCRIPTED_CONFIG}webhooks:\n  team: {entry}\n"})
    said = notify(status=2)
    assert "wick.yml:4: " in said and complaint in said


def test_notify_test_checks_a_url(listener, notify):
    assert "(json, signed)" in notify(None, "--test")
    notify(None, "--test", listener.url, WICK_WEBHOOK_URL=None)
    assert [request.json["type"] for request in listener.requests] == ["wick.test"] * 2
    listener.usual = Reply(401)
    assert "HTTP 401" in notify(None, "--test", status=2)
    assert "0 waiting" in notify()
    assert "no webhook" in notify(None, "--test", status=2, WICK_WEBHOOK_URL=None)


def test_a_saved_report_needs_no_repository_but_a_destination(listener, tmp_path):
    (tmp_path / "report.json").write_text(json.dumps(SLOWER))
    (tmp_path / "cut.json").write_text(json.dumps(SLOWER)[:50])
    assert "nowhere" in wick("notify", "report.json", cwd=tmp_path, status=2).stderr
    assert "cut.json" in wick("notify", "cut.json", cwd=tmp_path, status=2).stderr
    wick("notify", "report.json", cwd=tmp_path, env=listener.environment())
    assert len(listener.requests) == 1


def check_json(request):
    data = request.json["data"]
    assert len(data["benchmarks"]) == len(data["details"]) == 500 - data["left_out"]
    return data["details"][0]


def check_slack(request):
    headline, lines, link = (block["text"] for block in request.json["blocks"])
    assert all(text["verbatim"] and len(text["text"]) <= 3000 for text in (headline, lines))
    assert not set("<>") & set(request.json["text"] + lines["text"])
    assert lines["text"].count("`") == 6 and link["text"].endswith("a=1&amp;b=2|Full report>")
    return lines["text"]


def check_discord(request):
    embed, = request.json["embeds"]
    assert request.path.endswith("?wait=true") and request.headers["User-Agent"].startswith("wick/")
    assert request.json["allowed_mentions"] == {"parse": []} and len(request.json["content"]) < 2000
    assert len(embed["description"]) <= 4096 and embed["description"].count("`") == 6
    return embed["description"]


def check_teams(request):
    attachment, = request.json["attachments"]
    assert attachment["contentType"] == "application/vnd.microsoft.card.adaptive"
    assert (request.json["type"], attachment["content"]["version"]) == ("message", "1.4")
    text = "\n".join(block["text"] for block in attachment["content"]["body"])
    assert "<" not in text and "[click]" not in text
    return text


@pytest.mark.parametrize("padding", ["", "&<\\é" * 500], ids=["short", "long"])
@pytest.mark.parametrize("check", [check_json, check_slack, check_discord, check_teams])
def test_each_flavour_keeps_to_its_limits_and_escapes(listener, notify, check, padding):
    names = [" ".join(AWKWARD[i % 4::4]) + padding + str(i) for i in range(500)]
    notify(comparison([row(name, "regressed", 0.2) for name in names]),
           "--link", "https://example.invalid/run?a=1&b=2",
           WICK_WEBHOOK_FORMAT=check.__name__.removeprefix("check_"))
    request, = listener.requests
    text = check(request)
    assert len(request.body) < 20000 and "20.0% slower" in text
    assert check is check_json or (" more" in text and "@everyone" not in text)
