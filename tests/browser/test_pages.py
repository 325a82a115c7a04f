"""What each page of the dashboard says."""

import csv
import json
from pathlib import Path

import pytest

from sample_project import (COMMITS, HOSTILE, HOSTILE_NAME, HOSTILE_SVG, HOSTILE_TAG,
                            REPOSITORY_URL, SAMPLES, SLOWER_AT, SPIKE_EVERY)
from support import Repo

pytestmark = pytest.mark.slow


def test_overview_lists_changes_worst_first_in_words(browser, site, project):
    browser.open(site)
    changes = browser.table("Recent changes")
    assert [row[0] for row in changes] == [HOSTILE_NAME, "s/parse", "s/print"]
    assert [row[1].split()[::2] for row in changes] == [
        ["▲", "slower"], ["▲", "slower"], ["▼", "faster"]]
    assert changes[0][2].endswith(HOSTILE)
    assert browser.find(f"a[href='{REPOSITORY_URL}/commit/{project.shas[SLOWER_AT]}']")

    browser.click("s/parse")
    assert f"commit number {SLOWER_AT}" in browser.text(".readout")


def test_overview_shows_the_latest_of_each_metric(browser, site):
    browser.open(site)
    latest = {row[0]: row[2] for row in browser.table("Latest")}
    assert latest["codecs/wordy/documents/encode"] == "8.00 µs"
    browser.click("size")
    latest = dict(browser.table("Latest"))
    assert latest["codecs/wordy/simple/encode"] == "90 B" and "s/steady" not in latest


def test_releases_are_in_version_order_with_their_changes(browser, site):
    browser.open(site, "releases")
    assert browser.texts("thead th code") == [HOSTILE_TAG, "v2.0", "v1.10", "v1.9"]
    rows = {row[0]: row[1:] for row in browser.table("Medians")}
    assert ["slower" in cell for cell in rows["s/parse"]] == [False, True, False, False]
    assert ["faster" in cell for cell in rows["s/print"]] == [False, False, True, False]

    browser.click("s/parse")
    assert browser.text("h2").endswith("4 releases")


def test_matrix_sets_the_codecs_side_by_side(browser, site):
    browser.open(site, "matrix")

    def numbers(title):
        return {row[0]: row[2:] for row in browser.table(title)}

    assert list(numbers("Encode")) == ["tiny", "wordy"]
    assert numbers("Size") == {"tiny": ["2.93 KiB", "3.91 KiB"], "wordy": ["8.79 KiB", "11.7 KiB"]}
    assert numbers("Time per item")["tiny"] == ["10.0 ns", "20.0 ns"]
    assert numbers("Size per item")["wordy"] == ["90 B"]
    assert numbers("Allocations")["tiny"] == ["100", "200"]
    assert numbers("Cold against warm: decode")["tiny"] == ["2.00 µs", "10.0 µs"]
    assert sorted(browser.texts(".plane .label")) == ["tiny", "wordy"]
    assert browser.text(".notice").endswith(f"failed: lost a field {HOSTILE}")
    assert all("is better" in caption for caption in browser.texts(".card header p"))

    browser.click("With streams")
    assert list(numbers("Encode")) == ["tiny", "tiny (stream)", "wordy"]
    browser.click("simple")
    assert numbers("Size")["tiny"] == ["30 B", "40 B"]
    assert "per item" not in browser.text()


def test_matrix_ranks_as_the_terminal_does_and_advises_by_network(browser, tmp_path):
    repo = Repo(tmp_path / "repo")
    codecs = {"raw": (1, 10), "lossy": (2, 10), "quick": (100, 1000), "twin": (101, 2000),
              "small": (1000, 100)}
    facts = "".join(f"metric size bytes {size}\t{name}/list/encode\n"
                    for name, (_, size) in codecs.items())
    facts += "metric lost_double_digits count 17\tlossy/list/encode\n"
    facts += f"library {HOSTILE}\tquick/list/encode\n"
    repo.commit_times({f"{name}/list/{operation}": time for name, (time, _) in codecs.items()
                       for operation in ("encode", "decode")}, {"facts": facts})
    repo.wick("run")
    browser.open(Path(repo.wick("report").stdout.strip()).as_uri(), "matrix")

    assert [row[:2] for row in browser.table("Ranking")] == [
        ["rawbaseline", "2 ns 0.01×"], ["=1quick", "200 ns 1.00×"], ["=1twin", "202 ns 1.01×"],
        ["3small", "2.00 µs 10.0×"], ["4lossy17 doubles altered", "4 ns 0.02×"]]
    assert HOSTILE in browser.text(".page-heading")
    assert len(browser.texts(".plane circle.hollow")) == 2
    # 900 bytes more take as long as 1,800 ns of work at 4 Gbit/s.
    assert browser.text(".advice strong") == "small"
    browser.find(".advice select").send_keys("10 G")
    browser.settle()
    assert browser.text(".advice strong") == "quick"
    assert browser.table("Best choice")[0][2:] == ["200 ns", "1.00 µs"]


def test_matrix_axes_start_at_zero_unless_asked(browser, site):
    browser.open(site, "matrix")
    assert set(browser.texts("thead .tick:first-child")) == {"0"}
    browser.click("Logarithmic")
    assert "0" not in browser.texts(".tick")


def test_benchmark_page_shows_every_sample_and_the_testbed(browser, site):
    browser.open(site, "benchmark", name="s/steady")
    assert f"sample {SPIKE_EVERY} of {SAMPLES}" in browser.text(".readout")
    bars = browser.texts(".plane rect title")
    assert sum(int(bar.split()[0]) for bar in bars) == SAMPLES
    assert {f"Slow CPU {HOSTILE}", f"Linux 6.{COMMITS - 1}"} <= set(browser.texts(".facts dd"))
    browser.find("select option:nth-child(3)").click()
    browser.settle()
    assert f"Linux 6.{COMMITS - 3}" in browser.texts(".facts dd")


def test_samples_of_a_commit_that_is_not_kept_are_not_passed_off(browser, site, project):
    browser.open(site, "benchmark", name="s/steady", commit=project.shas[1])
    assert f"no samples of {project.shas[1][:7]}" in browser.text(".notice")


def test_raw_data_downloads_exactly(browser, site, project, download):
    runs = json.loads((project.path.parent / "runs.json").read_text())["runs"]
    taken = next(m for m in runs[-1]["measurements"] if m["name"] == HOSTILE_NAME)["samples"]
    browser.open(site, "benchmark", name=HOSTILE_NAME)

    assert json.loads(download("Download JSON", ".json").read_text())["values"] == taken
    rows = list(csv.DictReader(download("Download CSV", ".csv").read_text().splitlines()))
    assert [float(row["value"]) for row in rows] == taken
    assert rows[0]["benchmark"] == f"'{HOSTILE_NAME}"  # no spreadsheet runs it as a formula


def test_trend_downloads_a_row_for_each_commit(browser, site, project, download):
    browser.open(site, "trend", name="s/parse")
    rows = list(csv.DictReader(download("Download CSV", ".csv").read_text().splitlines()))
    assert [row["commit"] for row in rows] == project.shas and len(rows) == COMMITS
    assert float(rows[-1]["ratio"]) == pytest.approx(1.1, rel=0.01)


def test_badge_and_chart_are_images_and_no_address_of_a_file_is_offered(browser, site):
    browser.open(site, "trend", name=HOSTILE_NAME)
    browser.click("A badge and a chart for your README")
    browser.wait_for(lambda: browser.script("return [...document.querySelectorAll('.embed img')]"
                                            ".map((image) => image.naturalHeight)") == [20, 260])
    assert "your own machine" in browser.text(".embed") and not browser.texts(".embed input")


def test_comparison_draws_intervals_against_the_threshold(browser, site):
    browser.open(site, "comparisons")
    browser.find("tbody a").click()
    browser.settle()
    assert "regression" in browser.text("h1")
    assert [(row[0][:7], row[1]) for row in browser.table("Changes")] == [
        ("s/parse", "✕ regressed"), ("s/stead", "= unchanged")]

    def beyond_threshold(row):
        left = [browser.find(f"tbody tr:nth-child({row}) {mark}").rect["x"]
                for mark in ("rect.interval", ".threshold")]
        return left[0] > left[1]

    assert beyond_threshold(1) and not beyond_threshold(2)


def test_single_file_page_needs_nothing_and_runs_nothing_of_a_report(browser, project, tmp_path):
    report = json.loads(json.dumps(project.comparison))
    report["notes"] = [f"<!-- <script> {HOSTILE}"]
    report["benchmarks"][0].update(flame_graph=HOSTILE_SVG, causes=[
        {"function": HOSTILE, "file": "src/a b.c", "line": 7, "base": 10, "head": 40}])
    report["benchmarks"][1].update(verdict="inconclusive", interval=[None, None])
    (tmp_path / "report.json").write_text(json.dumps(report))
    page = tmp_path / "report.html"
    page.write_bytes(project.drive(tmp_path / "report.json").stdout)

    browser.open(page.as_uri())
    assert browser.table("What changed") == [[HOSTILE, "src/a b.c:7", "10", "40", "+30"]]
    assert browser.find(f"a[href='{REPOSITORY_URL}/blob/{report['head']}/src/a%20b.c#L7']")
    assert browser.text(".notice") == report["notes"][0]
    assert "−∞ to +∞" in browser.table("Changes")[1][3]
    assert browser.script("return [...document.images].map((i) => i.naturalWidth)") == [600]
    assert [url for url in browser.requests() if not url.startswith("data:")] == [page.as_uri()]


def test_a_site_without_results_says_what_to_do(browser, repo, tmp_path):
    repo.commit()
    repo.wick("report", "--out", tmp_path / "site")
    for page, advice in (("", "wick run HEAD"), ("releases", "wick run --tags"),
                         ("comparisons", "wick compare"), ("alerts", "no such alert"),
                         ("compare", "two measured commits"), ("trend", "has no benchmark"),
                         ("nonsense", "no such page")):
        browser.open((tmp_path / "site/index.html").as_uri(), page)
        assert advice in browser.text(".empty")
