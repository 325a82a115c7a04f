"""The dashboard of a running server, behind a proxy that adds a prefix to its paths."""

import http.client
import threading
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from server_support import Server, make_run

from sample_project import HOSTILE, HOSTILE_NAME

pytestmark = pytest.mark.slow

PREFIX = "/team/wick"


class Proxy(BaseHTTPRequestHandler):
    def forward(self):
        if not self.path.startswith(PREFIX + "/"):
            return self.send_error(404)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        with closing(http.client.HTTPConnection(self.server.upstream)) as connection:
            connection.request(self.command, self.path[len(PREFIX):], body or None,
                               dict(self.headers))
            answer = connection.getresponse()
            self.send_response_only(answer.status)
            for name, value in answer.getheaders():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(answer.read())

    do_GET = do_POST = forward

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("server"), {"projects": {"open": {"public": True}}}) as it:
        yield it


@pytest.fixture(scope="module")
def root(server):
    with ThreadingHTTPServer(("127.0.0.1", 0), Proxy) as proxy:
        proxy.upstream = server.listen
        threading.Thread(target=proxy.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{proxy.server_port}{PREFIX}"
        proxy.shutdown()


@pytest.fixture
def browser(chromium, root):
    """The console may only speak of the status that comes with a sign-in form."""
    chromium.emulate()
    yield chromium
    chromium.driver.get("about:blank")
    complaints, requests = chromium.complaints(), chromium.requests()
    assert [text for text in complaints if "status of 401" not in text] == []
    assert [url for url in requests if not url.startswith((root, "data:", "about:"))] == []


def poll(browser):
    """As when the reader returns to the tab."""
    browser.script("document.dispatchEvent(new Event('visibilitychange'))")


def submit(browser, token):
    browser.find("input[name=token]").send_keys(token)
    browser.find("form button").click()


def test_a_public_dashboard_follows_its_uploads(browser, server, root):
    def upload(numbers):
        runs = [make_run(number, {"s/a": 100, HOSTILE_NAME: 100 if number < 10 else 150})
                for number in numbers]
        for run in runs:
            run["commit"]["subject"] = HOSTILE
        server.post("runs", {"schema": 1, "runs": runs}, "open")

    browser.driver.get(f"{root}/")
    browser.click("open")
    assert f"wick sync --server {root} --project open" in browser.text()

    upload(range(15))
    poll(browser)
    browser.wait_for(lambda: "Recent changes" in browser.text())
    (name, change, commit, _), = browser.table("Recent changes")
    assert name == HOSTILE_NAME and "50" in change and commit.endswith(HOSTILE)

    browser.click("s/a")
    assert "15 commits" in browser.text("h2")
    upload([15])
    poll(browser)
    browser.wait_for(browser.find(".news").is_displayed)
    browser.click("Show new results")
    assert "16 commits" in browser.text("h2") and not browser.find(".news").is_displayed()

    # The page still holds the list of 16 commits when it gets a series of 17.
    upload([16])
    browser.open(f"{root}/projects/open/", "trend", name=HOSTILE_NAME)
    assert "17 commits" in browser.text("h2") and HOSTILE in browser.text(".readout")
    browser.wait_for(lambda: browser.script(
        "return [...document.images].filter((image) => image.naturalWidth).length") == 2)


def test_a_private_dashboard_opens_with_a_read_token(browser, server, root, project):
    server.post("runs", project.json("export"), "secret")
    browser.driver.get(f"{root}/projects/secret/#/comparisons")
    submit(browser, server.token("open", read=True))
    browser.wait_for(lambda: browser.texts("[role=alert]"))
    submit(browser, server.token("secret", read=True))
    browser.wait_for(lambda: browser.texts("tbody tr"))
    assert f"topic {HOSTILE}" in browser.text("tbody")

    for page, settings in [("comparison", {"id": project.comparison["id"]}), ("matrix", {}),
                           ("benchmark", {"name": HOSTILE_NAME}), ("", {})]:
        browser.open(f"{root}/projects/secret/", page, **settings)
        assert browser.text("h1") != "Nothing to show", page
    assert [row[0] for row in browser.table("Recent changes")] == [
        HOSTILE_NAME, "s/parse", "s/print"]

    browser.wait_for(browser.find("a[href=sign-in]").is_displayed)
    browser.click("Sign out")
    browser.find("form button").click()
    browser.wait_for(lambda: browser.texts("h1") == ["Sign in"])
