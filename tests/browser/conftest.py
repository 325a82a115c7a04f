import pytest
from chromium import Browser
from firefox import Firefox

from sample_project import SampleProject
from troubled_project import TroubledProject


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
    browser.driver.quit()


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


@pytest.fixture
def browser(chromium):
    """Every test also checks that the console stays empty and that nothing goes to a network."""
    chromium.driver.get("about:blank")
    chromium.emulate()
    yield chromium
    complaints, requests = chromium.complaints(), chromium.requests()
    chromium.script("localStorage.clear()")
    assert complaints == []
    assert [url for url in requests if not url.startswith(("file:", "data:", "blob:"))] == []


@pytest.fixture
def download(browser, tmp_path):
    """Clicks a button and gives the text of the file that arrives."""
    browser.driver.execute_cdp_cmd(
        "Browser.setDownloadBehavior", {"behavior": "allow", "downloadPath": str(tmp_path)})

    def click(button, ending):
        browser.click(button)
        return browser.wait_for(lambda: next(tmp_path.glob(f"*{ending}"), None))
    return click
