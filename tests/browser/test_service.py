"""From a push to the dashboard and the webhooks, through a watcher and a server."""

import pytest
from server_support import Server, wait_until
from watch_support import FULL_CONFIG, Watched
from webhook_support import Listener

pytestmark = pytest.mark.slow

SERVER_CONFIG = {"projects": {"demo": {
    "public": True, "webhooks": {"team": {"url_env": "WICK_WEBHOOK_TEAM"}}}}}


@pytest.fixture
def browser(chromium):
    chromium.emulate()
    yield chromium
    chromium.driver.get("about:blank")
    chromium.requests()
    assert chromium.complaints() == []


def test_a_slow_push_is_shown_and_announced_once(tmp_path, browser):
    watched = Watched(tmp_path, "--bare", config=FULL_CONFIG)
    with Listener() as watchers, Listener() as servers, Server(
            tmp_path / "server", SERVER_CONFIG,
            {"WICK_WEBHOOK_TEAM": servers.url, "no_proxy": "127.0.0.1"}) as server:
        dashboard = f"{server.url}/projects/demo/"
        env = watchers.environment(WICK_TOKEN=server.writer())

        def is_uploaded(sha):
            return sha in [entry["head"] for entry in server.everything("comparisons")]

        with watched.running("--server", server.url, "--project=demo", env=env):
            wait_until(lambda: server.everything("runs"))
            *_, slow = watched.push(1000, 1000, 1000, 1500)
            wait_until(lambda: is_uploaded(slow))

            browser.open(dashboard, "comparisons")
            browser.click(watched.dev.git("log", "-1", "--format=%s"))
            assert "regression" in browser.text("h1")
            [row] = browser.table("Changes")
            assert row[0].startswith("s/a") and "regressed" in row[1] and "+50.0%" in "".join(row)
            [message] = watchers.requests + servers.requests
            assert message.json["type"] == "wick.regression"
            assert (message.json["data"]["head"], message.json["data"]["link"]) == (slow, dashboard)

            # Once the slowdown has lasted, it is a change point, and those are the server's.
            *_, last = watched.push(1500, 1500, 1500)
            wait_until(lambda: is_uploaded(last) and servers.requests)
            browser.driver.get("about:blank")
            browser.open(dashboard)
            [change] = browser.table("Recent changes")
            assert change[0] == "s/a" and "slower" in change[1]

    assert watchers.requests == [message]
    [lasting] = servers.requests
    assert [change["commit"] for change in lasting.json["data"]["changes"]] == [slow]
