"""A run in each format, with the ranking of its codecs."""

import csv
import io
import json

import pytest

from report_support import HEAD, measurement, render, run


def codec(name, encode, decode, size, suffix=""):
    """Three measurements of a list of 1,000 items; None leaves an operation out."""
    facts = {"items": 1000, "library": f"{name.split('/')[1]} 1.2"}
    times = [measurement(f"{name}/list/{operation}{suffix}", [time] * 5, cold=3 * time, **facts)
             for operation, time in [("encode", encode), ("decode", decode)] if time]
    return times + [measurement(times[0]["name"], [size], "size", **facts)]


def matrix():
    return run(codec("codecs/slow", 4e6, 8e6, 2000) + codec("codecs/quick", 1e6, 2e6, 6000)
               + codec("codecs/writer", 5e5, None, 6000) + codec("node/script", 2e6, 4e6, 9000)
               + codec("codecs/quick", 3e6, 6e6, 6000, "-stream")
               + codec("codecs/slow", 1e6, 1e6, 2000, "@clang")
               + [measurement("tool/a/b/parse", [1, 2]),
                  measurement("codecs/bad/list/encode", [], failure="field 'born' differs")])


def test_json_gives_ohlc_by_rank():
    samples = [float(n) for n in range(250, 0, -1)]
    report = json.loads(render(run([measurement("s/a", samples, cold=900)]), "json"))
    assert (report["schema"], report["commit"]) == (1, HEAD)
    assert report["benchmarks"] == [{
        "name": "s/a", "metric": "time", "unit": "ns", "value": 125.5, "low": 1, "open": 50,
        "close": 200, "high": 250, "mean": 125.5, "samples": 250, "cold": 900,
        "higher_is_better": False}]


def test_codecs_are_ranked_across_suites_and_variants_apart():
    plain, clang = json.loads(render(matrix(), "json"))["rankings"]
    assert (plain["fixture"], plain["items"], clang["variant"]) == ("list", 1000, "clang")
    ranks = [(entry["codec"], entry["mode"], entry.get("round_trip", {}).get("rank"),
              entry["encode"]["rank"], entry["size"]["rank"]) for entry in plain["codecs"]]
    assert ranks == [("quick", None, 1, 2, 2), ("script", None, 2, 3, 5),
                     ("quick", "stream", 3, 4, 2), ("slow", None, 4, 5, 1),
                     ("writer", None, None, 1, 2)]


@pytest.mark.parametrize("output_format", ["text", "markdown"])
def test_people_see_the_ranking_and_its_circumstances(output_format):
    text = render(matrix(), output_format)
    for expected in ["Example CPU", "gcc 12.2.0", "quick 1.2", "field 'born' differs", "24.0 ms",
                     "tool/a/b/parse", "█"]:
        assert expected in text
    ranking = text[text.index("Codecs on list (1,000 items)"):].translate(
        {ord(mark): None for mark in "|`*"})
    slow, = (line for line in ranking.splitlines() if " slow " in line)
    assert " ".join(slow.split()) == (
        "4 slow 12.0 ms 4.00× 4.00 ms 8.00× 8.00 ms 4.00× 1.95 KiB 1.00×")


def test_a_longer_candle_means_more_jitter():
    steady = measurement("s/steady", [1000 + n / 100 for n in range(100)])
    jittery = measurement("s/jittery", [1000 + 3 * n for n in range(99)] + [9000])
    lines = {line.split()[0]: line for line in render(run([steady, jittery]), "text").splitlines()
             if line}
    assert lines["s/steady"].count("█") == 1 and "›" not in lines["s/steady"]
    assert lines["s/jittery"].count("█") > 2 and "›" in lines["s/jittery"]


def test_odd_values_and_names_do_not_spoil_the_table():
    document = run([measurement("s/" + "long" * 40, [5, 6]), measurement("s/zero", [0, 0]),
                    measurement("s/negative", [-1, 1e300]),
                    measurement("s/rate", [7], "rate", unit="ops/s", higher_is_better=True)])
    lines = render(document, "text").splitlines()
    assert "rate (higher is better)" in lines and "  s/" + "long" * 40 in lines
    assert max(len(line) for line in lines if "long" not in line) < 100
    assert "No results" in render(run([]), "text")


def test_csv_has_the_columns_that_import_needs():
    records = list(csv.DictReader(io.StringIO(render(matrix(), "csv"))))
    first = [records[0][key] for key in ("commit", "benchmark", "unit", "samples")]
    assert first == [HEAD, "codecs/slow/list/encode", "ns", "5"]
    assert float(records[0]["value"]) == 4e6
    assert (records[-1]["value"], records[-1]["failure"]) == ("", "field 'born' differs")
