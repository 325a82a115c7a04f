"""The dashboard of a running server, behind nginx, which adds TLS and a prefix to its paths."""

import json

import pytest
from nginx import named
from page import ENTER
from server_support import make_run

from noisy_releases import FASTER, SLOWER, TAGS, noisy_releases
from sample_project import HOSTILE, HOSTILE_NAME

pytestmark = pytest.mark.slow


def poll(browser):
    """As when the reader returns to the tab."""
    browser.script("document.dispatchEvent(new Event('visibilitychange'))")


def test_a_public_dashboard_follows_its_uploads(browser, server, root):
    def upload(numbers):
        runs = [make_run(number, {"s/a": 100, HOSTILE_NAME: 100 if number < 10 else 150})
                for number in numbers]
        for run in runs:
            run["commit"]["subject"] = HOSTILE
        server.post("runs", {"schema": 1, "runs": runs}, "open")

    root = named(root)
    browser.go(f"{root}/")
    browser.click("open")
    assert f"wick sync --server {root} --project open" in browser.text()

    upload(range(15))
    poll(browser)
    browser.wait_for(lambda: "Recent changes" in browser.text())
    (name, change, commit, *_), = browser.table("Recent changes")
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
    browser.click("A badge and a chart for your README")
    browser.wait_for(lambda: browser.script(
        "return [...document.images].filter((image) => image.naturalWidth).length") == 2)
    assert browser.find(".embed input").get_attribute("value").startswith(
        f"[![badge]({root}/projects/open/badges/evil-")


def test_a_private_page_says_when_it_is_cut_off(browser, server, root, project):
    server.post("runs", project.json("export"), "secret")
    dashboard = f"{named(root)}/projects/secret/"
    browser.open(dashboard, "trend", name="s/parse", axis="fit")
    browser.sign_in(server.token("open", read=True))
    browser.wait_for_text("does not open")
    browser.sign_in(server.token("secret", read=True))
    browser.wait_for_text("Fit data", "[aria-pressed=true]")
    [cookie] = browser.driver.get_cookies()
    assert (cookie["path"], cookie["secure"]) == ("/wick", True)
    browser.click("A badge and a chart for your README")
    browser.wait_for_text("need a sign-in", ".embed")
    assert not browser.texts(".embed input")

    server.stop()
    poll(browser)
    browser.wait_for_text("The server does not answer", ".trouble")
    server.start()
    poll(browser)
    browser.wait_for(lambda: not browser.find(".trouble").is_displayed())

    listed = json.loads(server.wick("token", "list", "--format=json").stdout)["tokens"]
    for token in listed:
        if token["project"] == "secret":
            server.wick("token", "revoke", token["id"])
    poll(browser)
    browser.wait_for_text("no longer signed in", ".trouble")
    browser.find(".trouble button").click()
    browser.sign_in(server.token("secret", read=True))
    browser.wait_for_text("Fit data", "[aria-pressed=true]")

    browser.wait_for_text("Sign out", "footer")
    [cookie] = browser.driver.get_cookies()
    browser.press_button("Sign out")
    browser.wait_for_text("Sign in to secret")
    server.request("GET", "/projects/secret/", status=401,
                   headers={"Cookie": f"{cookie['name']}={cookie['value']}"})


def test_a_release_is_judged_against_its_ancestor_not_a_backport(browser, server, root, troubled):
    server.post("runs", {"schema": 1, "runs": troubled.runs}, "troubled")
    for address in troubled.address, f"{root}/projects/troubled/":
        browser.open(address, "releases", q="s/library")
        assert browser.texts("thead th")[1:] == ["v2.0from v1.1", "v1.1.1from v1.1", "v1.1"]
        assert ["slower" in cell for cell in browser.table()[0][1:]] == [True, True, False]
        browser.click("from v1.1")
        assert "v2.0" in browser.text(".facts")
        assert ["s/library" in row[0] and "regressed" in row[1]
                for row in browser.table()[:6]].count(True) == 1


def test_the_pages_give_the_command_lines_verdicts_on_noisy_data(browser, server, root, tmp_path):
    def shown():
        return {name: verdict for name, (_, verdict, *_) in
                zip(browser.texts("tbody .name"), browser.table())}

    def assert_agrees(base, head):
        report = repo.json("release", "--stored", base, head)
        judged = {row["name"]: row["verdict"] for row in report["benchmarks"]}
        assert sum(abs(row["change"]) > 0.02 for row in report["benchmarks"]) > 15
        assert shown().keys() == judged.keys()
        assert all(cell.endswith(judged[name]) for name, cell in shown().items())
        return judged

    repo = noisy_releases(tmp_path / "repo", linked=True)
    repo.wick("report", "--out", tmp_path / "site")
    server.post("runs", repo.json("export"), "noisy")
    for address in (tmp_path / "site/index.html").as_uri(), f"{root}/projects/noisy/":
        browser.open(address, "releases")
        latest = {row[0]: row[1] for row in browser.table()}
        assert len(browser.texts(".release.worse, .release.better")) == len(SLOWER | FASTER)
        browser.click(f"from {TAGS[-2]}")
        judged = assert_agrees(*TAGS[-2:])
        for verdict, mark in ("regressed", "slower"), ("improved", "faster"), ("inconclusive", "?"):
            assert ({name for name, cell in latest.items() if cell.endswith(mark)}
                    == {name for name in judged if judged[name] == verdict} != set())
        assert set(list(shown())[:4]) == SLOWER | FASTER

        browser.script("document.querySelector('[name=base]').value = ''")
        browser.find("[name=base]").send_keys(TAGS[2], ENTER)
        browser.wait_for_text(TAGS[2], ".facts")
        assert_agrees(TAGS[2], TAGS[-1])
        browser.click("s/b42")
        assert browser.text("h1") == "s/b42" and TAGS[-1] in browser.text(".readout")


def test_pull_requests_are_listed_searched_and_paged(browser, server, root, project):
    server.post("runs", {"schema": 1, "runs": [], "comparisons": [
        {**project.comparison, "id": f"{number:032x}", "measured_at": 1_700_000_000 + number,
         "pull": {"number": number, "title": f"Change {number} {HOSTILE}",
                  "branch": f"topic-{number}", "author": f"author{number % 2}"}}
        for number in range(1, 121)]}, "pulls")
    browser.open(f"{root}/projects/pulls/", "comparisons")
    first = "".join(browser.table()[0])
    assert all(words in first
               for words in ("#120", f"Change 120 {HOSTILE}", "topic-120", "author0", "Nov 2023"))
    browser.click("Older")
    browser.click("Older")
    assert len(browser.table()) == 20 and "101–120 of 120" in browser.text()
    browser.find("[type=search]").send_keys("author1")
    browser.wait_for_text("1–50 of 60")
    browser.find("[type=search]").send_keys(" #1", ENTER)
    browser.wait_for_text("#1 Change 1 <", ".facts")

    browser.go(f"{root}/projects/pulls/comparisons/{7:032x}")
    browser.wait_for_text("#7 Change 7", ".facts")


def test_a_note_does_not_undo_what_another_reader_decided_meanwhile(browser, server, root):
    runs = [make_run(number, {"s/a": 100 if number < 8 else 200}) for number in range(16)]
    commit = runs[8]["commit"]["sha"]
    server.post("runs", {"schema": 1, "runs": runs}, "shared")
    browser.emulate(theme="dark")
    browser.open(f"{root}/projects/shared/", "alert", id=commit)
    background = "return getComputedStyle(document.body).backgroundColor"
    of_the_form = browser.script(background)
    browser.sign_in(server.writer("shared"))
    browser.wait_for_text("Ask for a bisection")
    assert browser.script(background) == of_the_form

    browser.find("[name=note]").send_keys("seen here too")
    server.post(f"alerts/{commit}", {"state": "bug"}, "shared")
    poll(browser)
    browser.wait_for(browser.find(".news").is_displayed)
    browser.click("Show new results")
    browser.click("Save")
    browser.wait_for_text("seen here too", ".history")
    assert server.get(f"alerts/{commit}", "shared").json["alert"]["state"] == "bug"
