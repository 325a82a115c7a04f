"""A comparison in each format. Markdown is read back with GitHub's own parser."""

import csv
import io
import json
import random
import re
import shlex
import subprocess
from html.parser import HTMLParser

import pytest

from report_support import (AWKWARD, BASE, EXACT_METRICS, HEAD, cause, comparison, failed_row,
                            render, row, side)
from support import BUILD, environment


def full_comparison():
    slow = row("s/parse", "regressed", 0.2, causes=[cause(f"function{i}") for i in range(4)],
               tail={"change": 0.2, "interval": [0.2 - 0.01, 0.2 + 0.01]}, flame_graph="<svg/>")
    return comparison(
        [row("s/steady"), row("s/mild", "regressed", 0.05), slow, row("s/fast", "improved", -0.3),
         row("s/open", "inconclusive", 0.02, interval=[None, None], note="the budget ran out"),
         failed_row("s/broken", "it crashed\nits last words")],
        "error", notes=["a caveat"], errors=["the build failed"], paired=False, anchor="v1.0",
        drift=comparison([row("s/creep", "regressed", 0.08, gates=False)], "pass"))


class Page(HTMLParser):
    """Markdown as GitHub would show it: its tags, and its text inside and outside of code."""

    def __init__(self, markdown):
        super().__init__()
        self.tags, self.prose, self.code, self.in_code = [], "", [], False
        extensions = ["-e", "table", "-e", "autolink", "-e", "strikethrough", "-e", "tasklist"]
        self.feed(subprocess.run(["cmark-gfm", "--unsafe", *extensions], input=markdown,
                                 capture_output=True, encoding="utf-8", check=True).stdout)

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        self.in_code = tag == "code"

    def handle_endtag(self, tag):
        self.in_code = False

    def handle_comment(self, data):
        self.tags.append("comment")

    def handle_data(self, data):
        if self.in_code:
            self.code.append(data)
        else:
            self.prose += data


@pytest.mark.parametrize("output_format", ["text", "markdown"])
def test_everything_shows_with_the_worst_first(output_format):
    text = render(full_comparison(), output_format)
    for expected in ["the build failed", "its last words", "a caveat", "the budget ran out",
                     "not measured side by side", "+19.0% to +21.0%",
                     "unbounded", "src/parse.c:12", "function2", "v1.0", "+8.0%", "1.20 ms",
                     "1.19 ms", "Example CPU", "▀"]:
        assert expected in text
    assert "function3" not in text and "\x1b" not in text
    assert "s/broken" in text.splitlines()[0]
    names = ["s/broken", "s/parse", "s/mild", "s/fast", "s/open", "s/steady", "s/creep"]
    assert sorted(names, key=text.index) == names


def test_text_is_aligned_and_coloured_only_when_asked():
    document = comparison([row("s/a", "regressed", 1.5), row("s/日本語", "improved", -0.1),
                           row("s/longer name", "improved", -0.1)])
    text = render(document, "text")
    lines = [line.replace("日本語", "123456") for line in text.splitlines() if "% to " in line]
    assert len(lines) == 3 and len({len(line) for line in lines}) == 1
    assert text.splitlines()[0] == text.splitlines()[-1] == "Regression: s/a is 150% slower."
    coloured = render(document, "text", colour=True)
    assert "\x1b[31m+150%" in coloured and re.sub(r"\x1b\[\d+m", "", coloured) == text


def test_a_large_suite_takes_a_line_for_each_benchmark():
    rows = [row(f"s/b{i}", metric=metric) for i in range(150)
            for metric in ["time", *EXACT_METRICS]]
    rows[1] = row("s/b0", "regressed", 0.5, "size")
    text = render(comparison(rows, "pass"), "text")
    assert len(text.splitlines()) < 170
    assert text.startswith("Pass: no blocking regression in 150 benchmarks, 1 worse but not gated "
                           "(s/b0 changed by +50.0% in size).")


def noisy_suite():
    """Like snappy's on a shared runner: 131 benchmarks of three metrics, most of them noise."""
    chance, rows = random.Random(1), []
    for i in range(131):
        name = f"snappy/BM_{['UFlat', 'ZFlat', 'UValidate'][i % 3]}/{i}"
        change = chance.gauss(0, 0.02)
        verdict = "inconclusive" if i % 4 else "unchanged"
        if i < 12:
            verdict, change = "regressed", 0.1 + i / 100
        noise = {"interval": [change - 0.06, change + 0.06]}
        rows += [row(name, verdict, change, **noise, causes=[cause("EmitCopy")] * (i < 12)),
                 row(name, verdict, change, "cpu_time", **noise, gates=False),
                 row(name, verdict, -change, "throughput", gates=False, unit="bytes/s",
                     higher_is_better=True, base=side(8.3e9), head=side(8.3e9 / (1 + change)))]
    return rows


def test_a_noisy_suite_is_read_at_a_glance():
    rows = noisy_suite() + [row("snappy/BM_UFlat/129", "regressed", 7, "peak_heap")]
    text = render(comparison(rows), "markdown")
    shown = text.split("<details>")[0]
    assert shown.startswith("### Regression: 12 of 131 benchmarks got worse; the worst: "
                            "`snappy/BM_UValidate/11` is 21.0% slower.")
    assert "| `snappy/BM_UValidate/11` | 1.00 ms (8.3 GB/s) | 1.21 ms (6.86 GB/s) | **+21.0%** | " \
        "`EmitCopy (src/parse.c:12)` |" in shown
    assert "peak\\_heap +700%" in shown
    assert len(shown.splitlines()) < 40 and len(text.encode()) < 22000
    assert Page(text).tags.count("strong") == 12
    # Each benchmark has one row, and the titles count them.
    tables = re.sub(r"<details><summary>Intervals.*?</details>", "", text, flags=re.S)
    listed = re.findall(r"^\| `(.*?)`", tables, re.M)
    assert len(listed) == len(set(listed)) == 131
    titles = re.findall(r"(?:#### |<summary>)(\w+) \((\d+)\)", text)
    assert titles == [("Regressed", "12"), ("Inconclusive", "89"), ("Unchanged", "30")]
    terminal = render(comparison(rows), "text")
    assert re.findall(r"^  (snappy/\S+).*% to ", terminal, re.M) == listed


@pytest.mark.parametrize("output_format", ["text", "markdown"])
def test_one_reason_is_given_once(output_format):
    rows = [failed_row(f"s/{name}", "out of cheese") for name in "abc"]
    text = render(comparison(rows, "error", errors=["no jam"] * 2, anchor="v1",
                             drift=comparison(rows, "error", errors=["no jam"])), output_format)
    assert text.count("out of cheese") == text.count("no jam") == 1
    assert "3 benchmarks failed" in text and all(name in text for name in ("s/a", "s/b", "s/c"))


@pytest.mark.parametrize("command", ["compare HEAD~1 HEAD", "run"])
def test_a_failure_reaches_the_screen_once(repo, command):
    config = {"wick.yml": "suites: {s: {command: sh tool}}\n"}
    repo.commit({**config, "tool": "true"})
    repo.commit({"tool": "echo out of cheese >&2; false"})
    for ending in "2>&1", "| cat", "> report; grep -q cheese report || echo out of cheese":
        done = subprocess.run(f"{BUILD}/wick {command} {ending}", shell=True, cwd=repo.path,
                              env=environment(), capture_output=True, encoding="utf-8")
        assert (done.stdout + done.stderr).count("out of cheese") == 1, ending


@pytest.mark.parametrize("document, sentence", [
    (comparison([row("a"), row("b", "improved", -0.1)], "pass"),
     "Pass: no regression in 2 benchmarks, 1 improved."),
    (comparison([row("a", "regressed", 0.1), row("b", "regressed", 0.3), row("c")]),
     "Regression: 2 of 3 benchmarks got worse; the worst: b is 30.0% slower."),
    (comparison([row("a", "regressed", -0.1, "rate", higher_is_better=True)]),
     "Regression: a changed by -10.0% in rate."),
    (comparison([{**row("a", "regressed"), "change": None, "interval": [None, None],
                  "infinite_change": "+", "metric": "allocations"}]),
     "Regression: a rose from zero in allocations."),
    (comparison([row("a")], anchor="v1", drift=comparison([row("a", "regressed", 0.08)])),
     "Regression: since the anchor v1, a is 8.0% slower."),
    (comparison([row("a", "inconclusive")], "inconclusive"),
     "Inconclusive: a regression could not be ruled out in a."),
    (comparison([], "pass"), "Pass: nothing to measure."),
    (comparison([], "error", base=None, errors=["no baseline"]),
     "Error: the comparison could not be completed."),
])
def test_the_verdict_in_a_sentence(document, sentence):
    assert render(document, "text").splitlines()[-1] == sentence
    assert render(document, "markdown").splitlines()[0].replace("`", "") == "### " + sentence


def test_json_has_the_fixed_fields_and_reads_back_unchanged():
    written = render(full_comparison(), "json")
    report = json.loads(written)
    assert (report["schema"], report["verdict"]) == (1, "error")
    assert (report["base"], report["head"]) == (BASE, HEAD)
    entries = {entry["name"]: entry for entry in report["benchmarks"]}
    for entry in entries.values():
        assert {"metric", "unit", "verdict", "change", "interval", "rounds", "base",
                "head"} <= set(entry)
    assert entries["s/open"]["interval"] == [None, None] and entries["s/open"]["change"] == 0.02
    assert entries["s/broken"]["change"] is None and entries["s/broken"]["head"] is None
    original = full_comparison()["benchmarks"][2]
    assert entries["s/parse"]["head"] == {"name": "s/parse", "metric": "time", "unit": "ns",
                                          **original["head"]}
    for key in ("interval", "tail", "causes", "flame_graph"):
        assert entries["s/parse"][key] == original[key]
    assert report["drift"]["benchmarks"][0]["gates"] is False
    assert render(report, "json") == written


@pytest.mark.parametrize("damage, complaint", [
    ({"schema": 2}, "upgrade wick"),
    ({"verdict": "fine"}, "not a comparison"),
    ({"head": "main; echo"}, "'head' is not a full commit SHA"),
    ({"head": None}, "missing"),
    ({"head_commit": {"sha": BASE}}, "different commits"),
    ({"id": "../x"}, "'id'"),
    ({"benchmarks": {}}, "not a list"),
    ({"benchmarks": [7]}, "benchmark 1"),
    ({"benchmarks": [{**row("a"), "name": 5}]}, "'name' is not a string"),
    ({"benchmarks": [row("a", rounds=-1)]}, "'rounds' is out of range"),
    ({"benchmarks": [row("a", interval=[1])]}, "two ends"),
    ({"benchmarks": [row("a", causes=[{}])]}, "cause 1: 'function' is missing"),
    ({"benchmarks": [row("a", head={"value": "1"})]}, "head: 'value'"),
    ({"measured_at": 1e300}, "out of range"),
    ({"notes": [1]}, "list of strings"),
    ({"drift": {}}, "drift: "),
])
def test_a_damaged_report_is_refused(damage, complaint):
    assert complaint in render({**comparison([row("a")]), **damage}, "text", status=2)


def test_csv_keeps_text_and_makes_no_formula():
    formulas = ["=1+1", "+1", "-1", "@x", "'=1", " =1", "\t=1"]
    names = formulas + ['say "a,b"', "two\nlines"]
    text = render(comparison([row(name, "improved", -0.25) for name in names], "pass"), "csv")
    records = list(csv.DictReader(io.StringIO(text, newline="")))
    guarded = ["'" + name for name in formulas]
    assert [record["benchmark"] for record in records] == guarded + names[-2:]
    assert records[0]["change"] == "-0.25" and float(records[0]["head_value"]) == 750000
    assert records[0]["head"] == HEAD and None not in records[0]


def test_csv_shows_errors_and_drift():
    records = list(csv.DictReader(io.StringIO(render(full_comparison(), "csv"))))
    assert (records[0]["verdict"], records[0]["note"]) == ("failed", "the build failed")
    assert (records[-1]["benchmark"], records[-1]["against"]) == ("s/creep", "anchor")


def test_the_comment_folds_the_unchanged_and_says_how_to_reproduce():
    text = render(comparison([row("s/it's slow", "regressed", 0.2), row("s/same")]), "markdown")
    shown, folded = text.split("<details>", 1)
    assert "s/same" in folded and "s/same" not in shown
    command, = (code for code in Page(shown).code if code.startswith("wick"))
    assert shlex.split(command) == ["wick", "compare", BASE, HEAD, "--filter", "s/it's slow"]


def everywhere(text):
    slow = row(text, "regressed", 0.2, note=text, unit=text[:20],
               causes=[{**cause(text), "file": text}])
    rows = [slow, row(text, metric=text), failed_row(text + "2", text)]
    return comparison(rows, notes=[text], errors=[text], anchor=text, drift=comparison([slow]),
                      head_commit={"sha": HEAD, "subject": text}, testbed={"cpu": text})


@pytest.mark.parametrize("text", AWKWARD)
def test_no_markup_or_mention_gets_through(text):
    page = Page(render(everywhere(text), "markdown"))
    assert page.tags == Page(render(everywhere("plain"), "markdown")).tags
    assert not re.search(r"@\w|#\d|GH-\d|:\w+:", page.prose)
    if text.isprintable():
        assert text in page.prose.replace("\u200b", "")
        assert text in [code.replace("\u200b", "") for code in page.code]
    assert not re.search("[\x1b\r]", render(everywhere(text), "text"))


@pytest.mark.parametrize("regressed", [3, 5000])
@pytest.mark.parametrize("limit", [65000, 3000])
def test_five_thousand_benchmarks_fit_and_the_rest_are_counted(regressed, limit):
    rows = [row(f"s/bench-{i}", "regressed", 0.1 + i / 1e4) if i < regressed
            else row(f"s/bench-{i}") for i in range(5000)]
    text = render(comparison(rows), "markdown", limit)
    assert 0.9 * limit < len(text.encode()) <= limit
    listed = list(dict.fromkeys(re.findall(r"^\| `s/bench-(\d+)`", text, re.M)))
    left_out = int(re.search(r"([\d,]+) benchmarks left out", text)[1].replace(",", ""))
    assert len(listed) + left_out == 5000 and listed[0] == str(regressed - 1)
    assert "wick compare" in text and text.count("<details>") == text.count("</details>")


@pytest.mark.parametrize("limit", [65000, 8000, 200])
def test_enormous_texts_fit_too(limit):
    document = everywhere("é<" * 100000)
    document["errors"] = ["x" * 50000 + " the real error"] * 30
    text = render(document, "markdown", limit)
    assert len(text.encode()) <= limit and "Regression" in text.splitlines()[0]
    assert limit < 65000 or ("the real error" in text and "+20.0%" in text)
