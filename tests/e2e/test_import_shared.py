"""Real files from each tool, against values that were extracted from them independently."""

import csv
import re
import statistics

import pytest

from import_support import read_all, values_read

FORMAT_OF_FOLDER = {
    "bencher-bmf": "bencher",
    "github-action-benchmark-custom": "github-action-benchmark",
    "github-action-benchmark-datajs": "github-action-benchmark-history",
}
# The table counts Go's rows "NAME - UNIT", which are metrics of NAME.
COPIES = {"github-action-benchmark-datajs/all-tools.data.js": 2}


def candidates(table, row):
    """The samples of each metric that the row may mean."""
    name = re.sub(r"-\d+$", "", row["benchmark"]) if row["file"].startswith("go/") \
        else row["benchmark"]
    return [entry for (full_name, _), entry in table.items() if name in full_name]


def agrees(samples, row):
    """The row's value, or the median it quotes, is a sample, their mean or their median."""
    quoted = re.findall(r"(?:median(?: row:)?|mean\.estimate:) ([\d.]+)", row["statistic"])
    ours = [*samples, statistics.mean(samples), statistics.median(samples),
            statistics.harmonic_mean(samples)]
    return any(value == pytest.approx(float(wanted), rel=1e-9)
               for wanted in [row["value"], *quoted] for value in ours)


def test_every_sample_gives_its_expected_values(tmp_path, shared):
    with open(shared / "samples/expected.tsv", encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    files = sorted({row["file"] for row in rows})
    assert len(files) == len(list(shared.glob("samples/*/*")))
    outcomes = dict(zip(files, read_all(
        tmp_path, [(shared / "samples" / name).read_bytes() for name in files])))
    for row in rows:
        outcome, folder = outcomes[row["file"]], row["file"].split("/")[0]
        table = values_read(outcome)
        assert outcome["format"] == FORMAT_OF_FOLDER.get(folder, folder)
        counted = {name for (name, _), entry in table.items()
                   if not isinstance(entry, str)}
        assert len(counted) + COPIES.get(row["file"], 0) == int(row["distinct_benchmarks"]), row
        found = candidates(table, row)
        unit = "ns" if row["unit"].endswith("ns/op") else row["unit"]
        assert any(entry[1] == unit and agrees(entry[0], row) for entry in found), (row, found)
