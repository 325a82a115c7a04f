"""Which commit an import lands on, what it stores, and the way back out."""

import csv
import io
import json

import pytest

from import_support import SAMPLES, SHA, exported, import_text, ns, sample, values
from support import wick

ONE = "benchmark,value,unit\na,5,ns\n"


def test_results_go_to_head_with_what_git_knows_of_it(repo):
    first, head = repo.commit(), repo.commit(message="the subject")
    result = repo.wick("import", "-", input=sample("go.txt"))
    assert f"10 results (go) for commit {head[:10]}, 3 failed" in result.stdout
    [run] = exported(repo.path)
    assert (run["commit"]["sha"], run["commit"]["parents"]) == (head, [first])
    assert (run["commit"]["subject"], run["source"]) == ("the subject", "import:go")
    assert (run["testbed"]["cpu"], run["testbed"]["cores"]) == ("AMD EPYC", 2)


def test_pytest_names_its_own_commit_if_the_repository_has_it(repo):
    first, head = repo.commit(), repo.commit()
    for sha in first, SHA:
        import_text(repo.path, sample("pytest-benchmark.json").replace("unversioned", sha))
    assert [run["commit"]["sha"] for run in exported(repo.path)] == [first, head]


def test_a_history_keeps_commits_that_the_repository_lacks(repo):
    known = repo.commit(message="from git")
    import_text(repo.path, sample("data.js").replace("b" * 40, known))
    first, again, second = exported(repo.path)
    assert first["commit"] == again["commit"] == {
        "sha": SHA, "parents": [], "subject": "First", "date": 1767225600, "tags": []}
    assert (first["measured_at"], again["measured_at"]) == (1767229200, 1767232800)
    assert second["commit"]["subject"] == "from git"


def test_a_csv_names_commits_in_any_way(repo):
    first, head = repo.commit(), repo.commit()
    repo.git("tag", "v1", first)
    import_text(repo.path, "commit,benchmark,value,unit,date,subject\n"
                           f"v1,a,1,ns,,\n{head[:7].upper()},a,2,ns,,\n"
                           f"{SHA},a,3,ns,2026-01-01,gone\n")
    runs = exported(repo.path)
    assert [run["commit"]["sha"] for run in runs] == [first, head, SHA]
    assert (runs[2]["commit"]["subject"], runs[2]["commit"]["date"]) == ("gone", 1767225600)


def test_importing_twice_adds_nothing_and_a_longer_history_only_its_news(tmp_path):
    text = sample("results.csv")
    import_text(tmp_path, text)
    again = import_text(tmp_path, text.replace("\n", "\r\n").encode("utf-16"))
    assert "nothing was added" in again.stdout
    longer = import_text(tmp_path, text + f"{'b' * 40},parse,1,ns\n", "--format", "json")
    [summary] = json.loads(longer.stdout)["files"]
    assert (summary["results"], summary["added"]) == (3, 1)
    assert len(exported(tmp_path)) == 2


@pytest.mark.parametrize("last_row, message", [
    ("abc1234,a,1,ns", "line 5: unknown commit 'abc1234'"),
    (",a,1,ns", "line 5: the commit is blank"),
    (f"{SHA},a,x,ns", "line 5: the value 'x'"),
])
def test_a_refused_file_stores_nothing(tmp_path, last_row, message):
    result = import_text(tmp_path, sample("results.csv") + last_row + "\n", SAMPLES / "data.js",
                         status=2)
    assert message in result.stderr
    assert exported(tmp_path) == []


@pytest.mark.parametrize("arguments, message", [
    ([], "pass --commit"),
    (["--commit", SHA, "--from", "jmh"], "no results in the format 'jmh'"),
    (["--commit", SHA, "--from", "nonsense"], "use one of wick, "),
    (["--commit", SHA, "--better", "sideways"], "--better must be"),
    (["--commit", SHA, "--filter", "z*"], "no benchmark matches"),
])
def test_wrong_flags(tmp_path, arguments, message):
    assert message in import_text(tmp_path, ONE, *arguments, status=2).stderr


def test_suite_and_filter(tmp_path):
    import_text(tmp_path, ONE + "b,6,ns\n", "--commit", SHA, "--suite", "s", "--filter", "s/b")
    assert values(exported(tmp_path)) == {("s/b", "time"): ns(6)}


FORMULAS = ["=1+1", "+x", "-x", "@SUM(A1)", "\t=x", " =x", "'=x", 'a,"b";\nc ']
FULL_RUN = {
    "schema": 1, "id": "0123456789abcdef" * 2, "measured_at": 1767225601, "source": "run",
    "commit": {"sha": "c" * 40, "parents": [SHA], "subject": "=cmd", "date": 5, "tags": ["v1"]},
    "testbed": {"cpu": "A CPU", "cores": 2, "memory_bytes": 2**36, "kernel": "6", "governor": "g",
                "compiler": "gcc", "flags": "-O2", "pinned": True, "pinned_cpu": 1,
                "niceness": -10},
    "reference": SHA,
    "measurements": [
        {"name": "all", "metric": "time", "unit": "ns", "cold": 9.5, "items": 3, "library": "l 1",
         "input": "f00", "reference_ratio": 1.25, "samples": [0.1 + 0.2, 1e-300, 1.234, 1e22]},
        {"name": "all", "metric": "gain", "unit": "count", "higher_is_better": True,
         "samples": [-1.5]},
        {"name": "broken", "metric": "time", "unit": "ns", "failure": "-1\nmore", "samples": []},
        *({"name": name, "metric": "time", "unit": "ns", "samples": [1]} for name in FORMULAS),
    ],
}


@pytest.mark.parametrize("form", ["json", "csv"])
def test_export_round_trips_without_loss(tmp_path, form):
    here, there = tmp_path / "here", tmp_path / "there"
    here.mkdir()
    there.mkdir()
    import_text(here, json.dumps(FULL_RUN), *sorted(SAMPLES.iterdir()), "--commit", SHA)
    assert FULL_RUN in exported(here)
    wick("export", "--format", form, "--out", "all", cwd=here)
    wick("import", here / "all", cwd=there)
    assert exported(there) == exported(here)
    assert "nothing was added" in wick("import", "all", cwd=here).stdout


def test_no_exported_cell_is_a_formula(tmp_path):
    import_text(tmp_path, json.dumps(FULL_RUN))
    header, *rows = csv.reader(io.StringIO(wick("export", "--format", "csv", cwd=tmp_path).stdout))
    assert header[:4] == ["commit", "benchmark", "value", "unit"]
    assert {cell for row in rows for cell in row if cell.lstrip()[:1] in set("=+-@")} == {"-1.5"}


def test_export_of_a_part(repo):
    shas = [repo.commit() for _ in range(3)]
    for sha in shas:
        import_text(repo.path, ONE + "b,6,ns\n", "--commit", sha)
    assert [run["commit"]["sha"] for run in exported(repo.path, f"{shas[0]}..")] == shas[1:]
    [whole], [part] = exported(repo.path, "HEAD"), exported(repo.path, "HEAD", "--filter", "a")
    assert values([part]) == {("a", "time"): ns(5)}
    assert part["id"] != whole["id"]
    failed = repo.wick("export", "--filter", "z", status=2)
    assert "no stored result matches" in failed.stderr and not failed.stdout


def test_measured_runs_and_comparisons_travel_in_the_json(repo, tmp_path):
    repo.commit_times({"a": 100})
    repo.commit_times({"a": 200})
    repo.wick("compare", "HEAD~1", "HEAD", status=1)
    export = repo.wick("export").stdout
    assert [entry["verdict"] for entry in json.loads(export)["comparisons"]] == ["regression"]
    import_text(tmp_path, export)
    assert wick("export", cwd=tmp_path).stdout == export
