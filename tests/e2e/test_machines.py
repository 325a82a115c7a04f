"""Results from several machines: times stay on their own, and counts hold across them."""

import csv
import json
import re

from import_support import import_text
from support import rows, wick


def sha(number):
    return f"{number + 1:04x}" * 10


def go(folder, number, cpu, time, rest=""):
    heading = f"cpu: {cpu}\n" if cpu else ""
    import_text(folder, f"{heading}BenchmarkOpen-4 500 {time} ns/op {rest}\nPASS\n",
                "--commit", sha(number))


def compare(folder, base, head, status):
    return json.loads(wick("compare", sha(base), sha(head), "--stored", "--format", "json",
                           cwd=folder, status=status).stdout)


def test_each_machine_has_its_own_trend_and_verdict(tmp_path):
    for number in range(14):
        times = {"Chip A": (1300 if number >= 9 else 1000) + number % 3,
                 "Chip B": 3000 + number % 4}
        for cpu in sorted(times, reverse=number % 3 == 1):
            go(tmp_path, number, cpu, times[cpu])

    history = json.loads(wick("history", "--format", "json", cwd=tmp_path).stdout)
    (trend,) = history["benchmarks"]
    (change,) = trend["changes"]
    assert change["commit"] == sha(9) and history["testbeds"][change["testbed"]]["cpu"] == "Chip A"
    assert len(trend["machine_points"]) == 28
    assert len({point["testbed"] for point in trend["points"]}) == 1
    text = wick("history", cwd=tmp_path).stdout
    assert all(words in text for words in ("raw on Chip A", "raw on Chip B", "worse on Chip A"))
    table = csv.DictReader(wick("history", "--format", "csv", cwd=tmp_path).stdout.splitlines())
    assert [(row["commit"], row["cpu"]) for row in table if row["change"]] == [(sha(9), "Chip A")]

    row = rows(compare(tmp_path, 8, 9, 1))["BenchmarkOpen"]
    assert (row["base"]["value"], row["head"]["value"]) == (1002, 1300) and "Chip A" in row["note"]
    assert compare(tmp_path, 6, 7, 0)["verdict"] == "pass"


def test_times_of_different_machines_never_compare(tmp_path):
    for number in range(8):
        go(tmp_path, number, f"Chip {number % 2}", 1000 + number % 3)
    go(tmp_path, 8, "Chip 2", 9000)
    report = compare(tmp_path, 7, 8, 0)
    row = rows(report)["BenchmarkOpen"]
    assert (row["verdict"], row["change"]) == ("inconclusive", None)
    assert "different machines" in row["note"]
    assert "no machine measured both" in report["notes"][0] and len(report["notes"]) == 1


def test_a_history_goes_on_when_files_begin_to_name_the_processor(tmp_path):
    for number in range(8):
        go(tmp_path, number, None, 1000 + number % 3)
    for number in 8, 9, 10:
        go(tmp_path, number, "Chip A", 1500 + number % 3)
    compare(tmp_path, 7, 8, 1)
    (trend,) = json.loads(wick("history", "--format", "json", cwd=tmp_path).stdout)["benchmarks"]
    assert [change["commit"] for change in trend["changes"]] == [sha(8)]


def test_counts_hold_across_machines(tmp_path):
    (tmp_path / "wick.yml").write_text("gate: {threshold: off, metrics: {allocations: 0%}}\n")
    for number in range(6):
        go(tmp_path, number, "Chip A", 1000 + number % 3, "64 B/op 2 allocs/op")
    go(tmp_path, 6, "Chip B", 1400, "96 B/op 3 allocs/op")
    row = rows(compare(tmp_path, 5, 6, 1), "allocations")["BenchmarkOpen"]
    assert row["verdict"] == "regressed"
    assert compare(tmp_path, 4, 5, 0)["verdict"] == "pass"


def test_following_the_advice_gives_enough_history(tmp_path):
    for number in range(3):
        go(tmp_path, number, "Chip A", 1000 + number)
    (note,) = compare(tmp_path, 1, 2, 0)["notes"]
    for number in range(int(re.search(r"import (\d+) more commits", note)[1])):
        go(tmp_path, 3 + number, "Chip A", 1001 + number % 2)
    assert compare(tmp_path, 1, 2, 0)["notes"] == []
