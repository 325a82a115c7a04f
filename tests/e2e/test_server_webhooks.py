"""A server tells a project's webhooks of new change points."""

import sqlite3
import time
from contextlib import closing

import pytest
from server_support import Server, make_run, sha_of, wait_until
from webhook_support import KEY, SECRET, TOKEN, Listener, Reply, make_certificate

HOOK = {"url_env": "WICK_WEBHOOK_TEAM", "secret_env": "WICK_WEBHOOK_KEY"}
CONFIG = {"url": "https://example.invalid/wick/",
          "projects": {name: {"webhooks": {"team": HOOK}} for name in ("demo", "twin")}}


@pytest.fixture
def listener():
    with Listener() as listening:
        yield listening


@pytest.fixture
def server(tmp_path, listener):
    env = {"WICK_WEBHOOK_TEAM": listener.url, "WICK_WEBHOOK_KEY": SECRET, "no_proxy": "127.0.0.1",
           "WICK_WEBHOOK_URL": listener.url + "/unasked"}
    with Server(tmp_path, CONFIG, env) as running:
        yield running


def upload(server, first, values, project="demo", date=None):
    runs = [make_run(first + index, {"s/a": value}) for index, value in enumerate(values)]
    for run in runs if date else []:
        run["commit"]["date"] = date
    server.post("runs", {"schema": 1, "runs": runs}, project)


def announced(listener):
    return [[change["commit"] for change in request.json["data"]["changes"]]
            for request in listener.requests]


def waiting(server):
    with closing(sqlite3.connect(server.db, timeout=60)) as database:
        return database.execute("SELECT count(*) FROM outbox").fetchone()[0]


def test_old_history_is_no_news_and_a_new_step_is_told_once(server, listener):
    upload(server, 0, [100] * 10 + [200] * 10, "other")
    upload(server, 0, ([100] * 40 + [150] * 40) * 3 + [200] * 5)
    wait_until(lambda: listener.requests)
    request, = listener.requests
    assert request.is_signed_with(KEY) and request.path.endswith(TOKEN)
    assert request.json["data"]["project"] == "demo"
    assert request.json["data"]["link"] == "https://example.invalid/wick/projects/demo/"

    # The second message shows that the server has looked at the first step again. The new step
    # lies far from the end, but its commit is of today.
    upload(server, 245, [200] * 5 + [300] * 40, date=int(time.time()))
    wait_until(lambda: len(listener.requests) > 1)
    assert announced(listener) == [[sha_of(240)], [sha_of(250)]]


def test_projects_are_told_apart_and_a_damaged_one_stops_no_other(server, listener):
    server.stop()
    server.config = {"projects": {"broken": CONFIG["projects"]["demo"], **CONFIG["projects"]}}
    server.project_file("broken").write_text("not a database" * 99)
    server.start()
    for project in CONFIG["projects"]:
        upload(server, 0, [100] * 10 + [200] * 5, project)
    wait_until(lambda: len(listener.requests) == 2 and "broken.db' is damaged" in server.log)
    assert len({request.headers["webhook-id"] for request in listener.requests}) == 2


def test_news_outlives_a_kill_and_a_refusal(server, listener):
    listener.usual = Reply(400)
    upload(server, 0, [100] * 10 + [200] * 5)
    server.kill()
    server.start()
    wait_until(lambda: "waits" in server.log)
    server.stop()
    assert waiting(server) == 1

    refused = len(listener.requests)
    listener.replies, listener.usual = [Reply(400)], Reply(200)
    server.start()
    wait_until(lambda: waiting(server) == 0)
    assert announced(listener) == [[sha_of(10)]] * (refused + 2)
    assert len({request.headers["webhook-id"] for request in listener.requests}) == 1

    server.stop()
    for path in server.folder.rglob("*"):
        contents = path.read_bytes() if path.is_file() else b""
        assert TOKEN.encode() not in contents and SECRET.encode() not in contents, path


def test_over_https_only_a_trusted_certificate_gets_the_news(tmp_path):
    certificate = make_certificate(tmp_path / "listener.pem")
    with Listener(certificate) as listener:
        env = {"WICK_WEBHOOK_TEAM": listener.url, "WICK_WEBHOOK_KEY": SECRET,
               "no_proxy": "127.0.0.1"}
        with Server(tmp_path / "server", CONFIG, env) as server:
            upload(server, 0, [100] * 10 + [200] * 5)
            wait_until(lambda: "certificate" in server.log)
        assert listener.requests == [] and waiting(server) == 1

        server.env = {**env, "SSL_CERT_FILE": certificate}
        with server:
            wait_until(lambda: waiting(server) == 0)
    assert announced(listener) == [[sha_of(10)]] and listener.requests[0].is_signed_with(KEY)
