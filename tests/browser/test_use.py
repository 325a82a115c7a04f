"""Using the dashboard: pointer, keys, search, themes, phones, and a strict server."""

import functools
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl

import pytest
from page import DESKTOP, PHONE
from selenium.webdriver import ActionChains, Keys

from sample_project import COMMITS, HOSTILE, HOSTILE_NAME, MUCH_SLOWER_AT

pytestmark = pytest.mark.slow

STRICT_POLICY = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:"


def every_page(project):
    hostile = {"name": HOSTILE_NAME}
    return [
        ("", {}), ("releases", {}), ("matrix", {}), ("comparisons", {}), ("compare", {}),
        ("alerts", {}), ("alert", {"id": project.shas[MUCH_SLOWER_AT]}),
        ("comparison", {"id": project.comparison["id"]}),
        ("trend", {**hostile, "at": project.shas[MUCH_SLOWER_AT]}),
        ("trend", {**hostile, "over": "releases"}),
        ("trend", {**hostile, "metric": HOSTILE}),
        ("benchmark", hostile),
    ]


def wait_for_link(browser, **wanted):
    """Gives the view in the address, once it has these settings. True stands for any value."""
    def view():
        settings = dict(parse_qsl(browser.driver.current_url.partition("?")[2]))
        fits = all(key in settings if value is True else settings.get(key) == value
                   for key, value in wanted.items())
        return settings if fits else None
    return browser.wait_for(view)


def pointer_at(browser, share):
    """A chain of actions that starts at that share of the chart's width."""
    plot = browser.find(".plot")
    return ActionChains(browser.driver, duration=0).move_to_element_with_offset(
        plot, int((share - 0.5) * plot.rect["width"]), 0)


def axis(browser, name):
    return browser.texts(f".dygraph-axis-label-{name}")


@pytest.mark.parametrize("size, theme", [(DESKTOP, "light"), (PHONE, "dark")])
def test_every_page_fits_and_shows_hostile_text_as_text(browser, site, project, size, theme):
    browser.emulate(size, theme)
    for page, settings in every_page(project):
        browser.open(site, page, **settings)
        assert HOSTILE in browser.text(), page
        assert browser.texts("img[src=x], img[src=u], img[src=t], main script") == [], page
        assert browser.script("const root = document.documentElement;"
                              "return root.scrollWidth <= root.clientWidth"), page


def test_dragging_zooms_and_the_link_keeps_it(browser, site, project):
    browser.open(site, "trend", name="s/parse")
    whole = axis(browser, "x")
    pointer_at(browser, 0.4).click_and_hold().move_by_offset(100, 0).move_by_offset(
        150, 0).release().perform()
    browser.settle()
    view = wait_for_link(browser, to=True)
    first, last = (project.shas.index(view[key]) for key in ("from", "to"))
    assert 10 < first < last < 30
    zoomed = axis(browser, "x")
    assert zoomed != whole and set(zoomed) <= {sha[:7] for sha in project.shas[first:last + 1]}

    browser.reload()
    assert axis(browser, "x") == zoomed
    browser.click("Reset")
    assert axis(browser, "x") == whole
    wait_for_link(browser, to=None)


def test_hovering_shows_a_commit_and_clicking_pins_it(browser, site, project):
    browser.open(site, "trend", name="s/parse")
    assert f"commit number {COMMITS - 1}" in browser.text(".readout")
    pointer_at(browser, 0.3).perform()
    hovered = browser.find(".readout .commit a").get_attribute("href").rpartition("/")[2]
    assert 8 <= project.shas.index(hovered) <= 12
    assert "open" in browser.text(".readout") and "close" in browser.text(".readout")

    pointer_at(browser, 0.3).click().move_by_offset(300, 0).perform()
    wait_for_link(browser, at=hovered)
    assert hovered[:7] in browser.text(".readout")


def test_trend_draws_candles_tags_and_change_points(browser, site):
    browser.open(site)
    browser.script("""
        window.drawn = {fillText: [], fillRect: []};
        for (const method in drawn) {
          const original = CanvasRenderingContext2D.prototype[method];
          CanvasRenderingContext2D.prototype[method] = function (...values) {
            drawn[method].push(values);
            original.apply(this, values);
          };
        }""")
    browser.click("s/parse")
    drawn = browser.script("return drawn")
    labels = {values[0] for values in drawn["fillText"]}
    assert {"v1.9", "v1.10", "v2.0"} <= labels
    assert len([label for label in labels if label.startswith("▲ +")]) == 1
    assert len({x for x, _, width, _ in drawn["fillRect"] if width == 1}) == COMMITS


def test_trend_is_a_ratio_from_zero_and_raw_times_split_by_testbed(browser, site):
    browser.open(site, "trend", name="s/steady")
    assert axis(browser, "y")[0] == "0" and axis(browser, "y")[1].endswith("×")
    browser.click("Fit data")
    assert "0" not in axis(browser, "y")

    browser.click("Raw")
    assert browser.text("h2").endswith(f"{COMMITS // 2} commits")
    assert browser.text(".readout .figure").startswith("1.")
    browser.find("main select").send_keys("Fast")
    browser.settle()
    assert "Fast CPU" in browser.text(".readout")


def test_the_keyboard_is_enough(browser, site, project):
    browser.open(site, "matrix")
    browser.press("/")
    browser.press("PARSE s/")
    assert [row[0] for row in browser.table("Latest")] == ["s/parse"]
    browser.press(Keys.ENTER)
    assert browser.text("h1") == "s/parse"

    for _ in range(12):
        if browser.driver.switch_to.active_element != browser.find(".zoom-chart"):
            browser.press(Keys.TAB)
    browser.press(Keys.END, Keys.LEFT, Keys.LEFT, "+")
    assert f"commit number {COMMITS - 3}" in browser.text(".readout")
    wait_for_link(browser, **{"from": project.shas[COMMITS // 2]})
    browser.press(Keys.HOME)
    assert "commit number 0" in browser.text(".readout")
    wait_for_link(browser, to=project.shas[COMMITS // 2 - 1])


def test_a_control_keeps_the_focus_and_back_undoes_it(browser, site):
    browser.open(site, "matrix")
    browser.click("simple")
    assert browser.driver.switch_to.active_element.text == "simple"
    browser.back()
    assert browser.text("main [aria-pressed=true]") == "documents"


def test_a_search_survives_a_reload(browser, site):
    browser.open(site, "releases")
    browser.find("[type=search]").send_keys("print")
    browser.reload()
    assert browser.texts("tbody th") == ["s/print"]


def test_theme_follows_the_system_until_it_is_chosen(browser, site):
    def is_dark():
        colour = browser.script("return getComputedStyle(document.body).backgroundColor")
        return int(colour[4:].split(",")[0]) < 128

    browser.open(site)
    assert not is_dark()
    browser.emulate(theme="dark")
    browser.wait_for(is_dark)
    browser.find(".theme").click()
    browser.reload()
    assert not is_dark()


def test_it_works_in_a_subfolder_of_a_strict_server(browser, project):
    class Handler(SimpleHTTPRequestHandler):
        def end_headers(self):
            self.send_header("Content-Security-Policy", STRICT_POLICY)
            super().end_headers()

    handler = functools.partial(Handler, directory=project.site.parent)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}/the%20site/"
        try:
            for page, settings in every_page(project):
                browser.open(address, page, **settings)
                assert HOSTILE in browser.text(), page
        finally:
            server.shutdown()
    assert all(url.startswith((address, "data:")) for url in browser.requests())
