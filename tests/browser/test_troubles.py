"""What the pages say when things have gone wrong in a project."""

import json
import re
import shutil
from xml.etree import ElementTree

import pytest
from page import PHONE

from sample_project import HOSTILE
from support import SCRIPTED_CONFIG
from troubled_project import COMMITS, CRASH, LIBRARY_STEP, MESSAGE, OLD_STEP

pytestmark = pytest.mark.slow


def badge(site, pattern):
    (path,) = site.glob(f"badges/{pattern}.svg")
    return ElementTree.parse(path).findall(".//{*}text")[1].text


def test_a_crashing_benchmark_is_failing_and_one_that_recovered_or_left_is_not(browser, troubled):
    browser.open(troubled.address)
    crashy, newborn = browser.table("Failing")
    assert crashy == [f"s/crashy{MESSAGE}",
                      f"{troubled.shas[CRASH][:7]} commit number {CRASH}", "3 commits"]
    assert newborn[0] == "s/newbornit never worked"
    assert [row[0][:8] for row in browser.table("Latest") if "failing" in row[2]] == ["s/crashy"]
    browser.click("s/crashy")
    assert "Failing for 3 commits" in browser.text(".notice") and MESSAGE in browser.text(".notice")
    assert badge(troubled.site, "s-crashy-*") == "failing" != badge(troubled.site, "s-flaky-*")
    assert badge(troubled.site, "status") == "2 failing, 4 worse"


def test_only_the_slow_newest_commit_is_unconfirmed(browser, troubled):
    browser.open(troubled.address)
    [(name, change, commit)] = browser.table("Unconfirmed")
    assert name == "s/newest" and commit.endswith(f"number {COMMITS - 1}")
    assert re.fullmatch(r"▲ (99\.\d|10[01])% slower, unconfirmed", change)
    assert {row[0]: row[3] for row in browser.table("Latest")}["s/newest"] == change
    assert "s/newest" not in [row[0] for row in browser.table("Recent changes")]
    browser.click("s/newest")
    assert change in browser.text(".readout")


@pytest.mark.parametrize("name, machine, at", [("s/old", "Old CPU", OLD_STEP),
                                               ("s/everywhere", "Arm CPU", OLD_STEP + 2)])
def test_a_regression_opens_on_the_machine_that_saw_it(browser, troubled, name, machine, at):
    browser.open(troubled.address)
    browser.click(name)
    for words in machine, "slower", f"commit number {at}":
        assert words in browser.text(".readout")
    assert browser.text("option:checked").startswith(machine)
    browser.find("main select").send_keys("Old" if machine == "Arm CPU" else "New")
    browser.settle()
    assert "slower" not in browser.text(".readout") and machine not in browser.text(".readout")


def test_two_suites_codecs_of_one_name_are_two_rows(browser, troubled):
    browser.open(troubled.address, "matrix")
    (c, _, c_time), (python, _, python_time) = browser.table("Encode")
    assert (c, python) == ("c/json", "python/json") and c_time != python_time


def test_a_pair_without_verdicts_shows_change_points_and_decides_nothing(browser, troubled):
    browser.open(troubled.address, "compare")
    assert browser.texts(".facts dd")[0].startswith(troubled.shas[-2][:7])
    browser.open(troubled.address, "compare", base=troubled.shas[LIBRARY_STEP + 1][:8],
                 head=troubled.shas[LIBRARY_STEP - 2])
    assert "the older comes first" in browser.text()
    command = browser.text(".notice pre").split()
    judged = troubled.json(*command[1:])["benchmarks"]
    assert {row["name"] for row in judged if row["verdict"] == "regressed"} == {
        "BM_Copy/800", "s/library"}
    rows = browser.table("Medians")
    assert [row[0] for row in rows[:2]] == ["BM_Copy/800cpu time", "s/library"]
    assert ["slower" in row[1] for row in rows] == [True, True] + [False] * 98
    browser.click("s/library")
    assert f"commit number {LIBRARY_STEP + 1}" in browser.text(".readout")

    browser.open(troubled.address, "compare", base=troubled.shas[0], head="v1.1", q="s/old")
    assert browser.table("Medians")[0][-1] == "not comparable"
    browser.open(troubled.address, "compare", base=HOSTILE)
    assert f"“{HOSTILE}” has been measured" in browser.text(".empty")


def test_a_site_too_large_for_pairs_has_the_verdicts_on_a_release(browser, troubled, tmp_path):
    site = shutil.copytree(troubled.site, tmp_path / "site")
    pairs = site / "data/pairs.js"
    pairs.write_text(re.sub(r'"judged":\[.*?\]', '"judged":[]', pairs.read_text()))
    browser.open((site / "index.html").as_uri(), "compare", base="v2.0", head="v1.1")
    rows = browser.table("Medians, and the verdicts")
    assert [row[0] for row in rows[:2]] == ["BM_Copy/800cpu time", "s/library"]
    assert ["slower" in row[2] for row in rows] == [True, True] + [False] * 98


def test_a_comparison_names_what_blocks_it(browser, repo, project, tmp_path):
    def open_report(report):
        path = tmp_path / f"{len(list(tmp_path.iterdir()))}.html"
        path.write_text(json.dumps(report))
        path.write_bytes(project.drive(path).stdout)
        browser.open(path.as_uri())

    config = SCRIPTED_CONFIG + "gate:\n  anchor: {revision: v1, block: true}\n"
    repo.git("tag", "v1", repo.commit_times({"a": 1000, "b": 1000}, {"wick.yml": config}))
    repo.commit_times({"a": 1500, "b": 1000})
    repo.commit()
    report = repo.json("compare", "HEAD~1", "HEAD", status=1)
    open_report(report)
    assert browser.text(".headline") == "Regression: since the anchor v1, s/a is 50.0% slower."
    assert browser.text("h2") == "Since the anchor v1" and "+50.0%" in browser.table()[0][3]
    assert "95%" in browser.text(".card header p")

    del report["drift"], report["anchor"]
    row = report["benchmarks"][0]
    row.update(verdict="regressed", change=0.445, interval=[0.4, 0.5], tail={"change": 0.445},
               causes=[{"function": "parse", "file": "a.c", "line": 7, "base": 10, "head": 40}])
    row["base"].update(value=9290, mean=9400)
    row["head"].update(value=9310, mean=13580)
    browser.emulate(PHONE)
    open_report(report)
    shown = browser.find("main").text
    assert "9.40 µs → 13.58 µs, averages; medians 9.29 µs → 9.31 µs" in shown and "a.c:7" in shown

    repo.commit_times({"a": 1000})
    comparison = repo.json("compare", "v1", "HEAD", status=3)
    repo.wick("report", "--out", tmp_path / "site")
    browser.open((tmp_path / "site/index.html").as_uri(), "comparisons")
    assert browser.texts("tbody .pill") == ["! needs a look", "✕ regression"]
    browser.open((tmp_path / "site/index.html").as_uri(), "comparison", id=comparison["id"])
    assert browser.text("h1").endswith("needs a look")
    assert browser.text(".headline").startswith("Needs a look: s/b was removed")
    assert "needs a look" in browser.table("Changes")[0][1]


def test_a_phone_still_shows_the_commit(browser, troubled):
    browser.emulate(PHONE)
    browser.open(troubled.address)
    shown = browser.find("main").text
    assert all(f"commit number {at}" in shown for at in (OLD_STEP, CRASH, COMMITS - 1))


def test_a_decision_at_the_command_line_shows_on_the_static_site(browser, troubled, tmp_path):
    database = tmp_path / "wick.db"
    troubled.wick("import", troubled.path.parent / "runs.json", "--db", database)
    troubled.wick("triage", troubled.shas[OLD_STEP], "--state=expected", "--note", HOSTILE,
                  "--db", database)
    troubled.wick("report", "--out", tmp_path / "site", "--db", database, "--filter", "s/*")
    site = (tmp_path / "site/index.html").as_uri()
    browser.open(site)
    assert "Open alerts2" in browser.text() and "Changes for the worse2" in browser.text()
    browser.click("1 more is triaged or recovered.")
    browser.click("Expected 1")
    [(commit, _, _, state)] = browser.table("For the worse")
    assert commit.endswith(HOSTILE) and state == "expected"
    browser.click("expected")
    assert HOSTILE in browser.text(".history") and "wick triage" in browser.text("pre")
    assert "2 failing, 2 worse" in (tmp_path / "site/badges/status.svg").read_text()
    assert "worse" not in next(tmp_path.glob("site/badges/s-old-*")).read_text()
