"""The main paths, in Chromium and in Firefox. They are in one file, so that one Firefox serves."""

import pytest
from page import ENTER

from sample_project import HOSTILE
from troubled_project import COMMITS, FILLERS, LIBRARY_STEP

pytestmark = pytest.mark.slow


def test_enter_opens_the_time_of_the_very_name_that_was_typed(either, troubled):
    either.open(troubled.address, "matrix")
    either.find("[type=search]").send_keys("BM_Copy/8", ENTER)
    either.wait_for_text("time · lower", ".page-heading")
    assert either.texts(".page-heading > *") == ["BM_Copy/8", "time · lower is better"]


def test_back_returns_to_the_readers_place(either, troubled):
    either.open(troubled.address)
    either.find(".found .more").click()
    either.script("scrollTo(0, document.body.scrollHeight)")
    place = either.script("return scrollY")
    either.click(FILLERS[-1])
    assert either.text("h1") == FILLERS[-1] and either.script("return scrollY") == 0
    either.back()
    assert either.script("return scrollY") == place > 2000


def test_a_pin_goes_along_and_a_candles_values_can_be_told_apart(either, troubled):
    either.open(troubled.address, "trend", name="s/tight")
    assert "middle 60%" in either.text(".card header p")
    assert either.texts(".dygraph-axis-label-y")[1].endswith("µs")
    assert ("low 0.9995 µs, open 0.9998 µs, median 1.0002 µs, close 1.0006 µs, high 1.0015 µs"
            in either.text(".readout"))
    either.find(".zoom-chart").send_keys("\ue012", "\ue012")  # left
    either.click("Samples")
    assert f"commit number {COMMITS - 3}" in either.text(".pair")
    either.click("Trend")
    assert f"commit number {COMMITS - 3}" in either.text(".readout")


def test_from_the_front_page_to_a_decision_and_out(either, server, root, troubled):
    name = type(either).__name__.lower()
    commit = troubled.shas[LIBRARY_STEP]
    server.post("runs", {"schema": 1, "runs": troubled.runs}, name)
    either.go(f"{root}/")
    assert either.texts("li a") == ["noisy", "open", "pulls", "troubled"]
    either.sign_in(server.token(name, read=True))
    either.wait_for_text(name, "li a")
    either.press_button(name)
    either.wait_for_text("Open alerts3")
    either.click("Alerts")
    either.click(f"{commit[:7]} commit number {LIBRARY_STEP}")
    assert [row[0] for row in either.table("What moved")] == ["BM_Copy/800cpu time", "s/library"]
    assert either.texts("main form") == []

    either.press_button("Sign in with a write token")
    either.wait_for_text(f"Sign in to {name}")
    either.sign_in(server.writer(name))
    either.wait_for_text("Ask for a bisection")
    assert either.script("return document.cookie") == "" and commit in either.address()
    either.find("[value=bug]").click()
    for field, text in ("note", HOSTILE), ("link", "ftp://example.invalid/"), ("author", "tester"):
        either.find(f"[name={field}]").send_keys(text)
    either.click("Save")
    either.wait_for_text("Not saved", "[role=alert]")
    either.script("document.querySelector('[name=link]').value = 'https://example.invalid/7'")
    either.click("Save")
    either.wait_for_text("bug", "h1")
    either.click("Ask for a bisection")
    either.wait_for_text("waiting for wick watch")
    asked, decided = either.texts(".history li")
    assert asked.endswith("testerAsked for a bisection")
    assert decided.endswith(f"testerSet to bug{HOSTILE}https://example.invalid/7")

    either.click("Overview")
    either.wait_for_text("Open alerts2")
    assert [row[0] for row in either.table("Recent changes")] == ["s/everywhere", "s/old"]
    either.find(".projects").send_keys("open")
    either.wait_for(lambda: either.texts("h1") == ["open"])
    either.open(f"{root}/projects/{name}/")
    either.wait_for_text("Sign out", "footer")
    either.press_button("Sign out")
    either.wait_for_text(f"Sign in to {name}")
