import re

import pytest
from chromium import Browser
from firefox import Firefox
from nginx import named, tls_proxy
from server_support import Server

from sample_project import SampleProject
from troubled_project import TroubledProject

PUBLIC_PROJECTS = ["noisy", "open", "pulls", "troubled"]
# What the console says of refusals, and of a server that has been stopped.
REFUSAL = "status of (400|401|502)|state.js.*MIME type"


@pytest.fixture(scope="session")
def project(tmp_path_factory):
    return SampleProject(tmp_path_factory.mktemp("dashboard") / "project")


@pytest.fixture(scope="session")
def site(project):
    return (project.site / "index.html").as_uri()


@pytest.fixture(scope="session")
def chromium():
    browser = Browser()
    yield browser
    browser.quit()


@pytest.fixture(scope="session")
def troubled(tmp_path_factory):
    return TroubledProject(tmp_path_factory.mktemp("troubled") / "project")


@pytest.fixture(scope="session")
def firefox(tmp_path_factory):
    browser = Firefox(tmp_path_factory.mktemp("firefox"))
    yield browser
    browser.quit()


@pytest.fixture(params=["browser", "firefox"], ids=["chromium", "firefox"])
def either(request):
    """For the main paths."""
    browser = request.getfixturevalue(request.param)
    browser.go("about:blank")
    return browser


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    config = {"projects": {name: {"public": True} for name in PUBLIC_PROJECTS}}
    with Server(tmp_path_factory.mktemp("server"), config) as it:
        yield it


@pytest.fixture(scope="session")
def root(server, tmp_path_factory):
    with tls_proxy(tmp_path_factory.mktemp("nginx"), server.listen) as port:
        yield f"https://127.0.0.1:{port}/wick"


@pytest.fixture
def browser(chromium, request):
    """Every test also checks that the console stays empty, and that nothing goes to a network but
    to the test's own server."""
    root = request.getfixturevalue("root") if "root" in request.fixturenames else None
    chromium.go("about:blank")
    chromium.emulate()
    yield chromium
    chromium.script("if (location.protocol !== 'about:') localStorage.clear()")
    chromium.go("about:blank")
    chromium.driver.execute_cdp_cmd("Network.clearBrowserCookies", {})
    complaints, requests = chromium.complaints(), chromium.requests()
    allowed = ("file:", "data:", "blob:", "about:") + ((root, named(root)) if root else ())
    assert [text for text in complaints if not (root and re.search(REFUSAL, text))] == []
    assert [url for url in requests if not url.startswith(allowed)] == []


@pytest.fixture
def download(browser, tmp_path):
    """Clicks a button and gives the text of the file that arrives."""
    browser.driver.execute_cdp_cmd(
        "Browser.setDownloadBehavior", {"behavior": "allow", "downloadPath": str(tmp_path)})

    def click(button, ending):
        browser.click(button)
        return browser.wait_for(lambda: next(tmp_path.glob(f"*{ending}"), None))
    return click
