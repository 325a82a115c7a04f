"""`harness:` suites, with a scripted tool that prints what `go test -bench` prints."""

import json

import pytest

from support import rows

# Prints the lines of ./results that its last -test.bench selects, and logs that flag.
TOOL = """#!/bin/sh
for argument; do filter=${argument#-test.bench=}; done
echo "$filter" >> "$CALLS"
while read -r name rest; do
    if echo "$name" | grep -Eq "$filter"; then echo "$name $rest"; fi
done < results
exit "$(cat status)"
"""


@pytest.fixture
def calls(tmp_path, monkeypatch):
    monkeypatch.setenv("CALLS", str(tmp_path / "calls"))
    return tmp_path / "calls"


def commit(repo, times, line="./tool -test.bench=.", more="", status=0, tool=TOOL):
    return repo.commit({
        "tool": tool, "status": str(status),
        "results": "".join(f"Benchmark{name} 100 {ns} ns/op 8 B/op\n"
                           for name, ns in times.items()),
        "wick.yml": f"suites:\n  h: {{harness: {json.dumps(line)}, {more}}}\n"})


def verdicts(report):
    return {name.removeprefix("h/Benchmark"): row["verdict"] for name, row in rows(report).items()}


def compare(repo, *arguments, status):
    return repo.json("compare", "HEAD^", "HEAD", *arguments, status=status)


@pytest.mark.parametrize("line, more", [
    ("./tool -test.bench=.", ""),
    ("echo chatter; ./tool -test.bench=. > out.txt", "output: out.txt, format: go"),
])
def test_results_come_from_stdout_or_a_file(repo, calls, line, more):
    commit(repo, {"Same": 100, "Slow": 100, "Gone": 1}, line, more)
    commit(repo, {"Same": 100, "Slow": 150, "New": 1}, line, more)
    report = compare(repo, status=1)
    assert verdicts(report) == {
        "Same": "unchanged", "Slow": "regressed", "Gone": "removed", "New": "added"}
    assert rows(report)["h/BenchmarkSlow"]["change"] == pytest.approx(0.5)
    assert rows(repo.json("run"))["h/BenchmarkSlow"]["value"] == 150


@pytest.mark.parametrize("line", ["./tool -test.bench=.", './tool "$WICK_FILTER"'])
def test_only_what_is_wanted_is_run_again(repo, calls, line):
    commit(repo, {"A+B": 100, "Other": 100}, line)
    commit(repo, {"A+B": 200, "Other": 100}, line)
    assert verdicts(compare(repo, "--filter", "h/BenchmarkA*", status=1)) == {"A+B": "regressed"}
    asked = calls.read_text().split()
    assert asked[:2] == [".", "."] and set(asked[2:]) == {r"^BenchmarkA\+B$"}


def test_a_filter_that_the_tool_refuses_is_given_up(repo, calls):
    picky = TOOL.replace("for argument", '[ $# = 1 ] || exit 64\nfor argument')
    commit(repo, {"A": 100, "B": 100}, tool=picky)
    commit(repo, {"A": 200, "B": 100}, tool=picky)
    assert verdicts(compare(repo, "--filter", "h/BenchmarkA", status=1)) == {"A": "regressed"}


def test_a_failing_tool_is_an_error_that_keeps_its_results(repo, calls):
    commit(repo, {"A": 100})
    commit(repo, {"A": 100}, status=1)
    assert verdicts(compare(repo, status=2)) == {"A": "unchanged", "h/exit-status": "failed"}


def test_a_rate_regresses_when_it_falls(repo):
    config = "suites:\n  h: {harness: cat rates.json}\n"
    for rate in (100, 50):
        repo.commit({"wick.yml": config,
                     "rates.json": json.dumps([{"name": "serve", "unit": "ops/s", "value": rate}])})
    (row,) = compare(repo, status=None)["benchmarks"]
    assert row["verdict"] == "regressed" and row["change"] == pytest.approx(-0.5)


@pytest.mark.parametrize("line, more, words", [
    ("true", "", "printed nothing"),
    ("echo hello", "", "hello"),
    ("echo cannot import numpy; exit 4", "", "cannot import numpy"),
    ("sleep 600", "timeout: 100ms", "timed out"),
    ("[ -e once ] || cp results out; touch once", "output: out", "did not write 'out'"),
    ("cat results; [ ! -e once ]; touch once", "", "exited with status 1"),
    ("[ -e once ] && head -n 1 results || cat results; touch once", "", "not again"),
    ("true", "output: ../out", "wick.yml:2"),
    ("true", "format: gobench", "wick.yml:2"),
    ("true", "better: more", "lower or higher"),
])
def test_failures_are_errors(repo, line, more, words):
    commit(repo, {"A": 1, "B": 1}, line, more)
    result = repo.wick("run", status=2)
    assert words in result.stdout + result.stderr


def test_cargo_is_asked_for_the_wanted_benchmarks_alone(repo, calls):
    repo.commit({"wick.yml": "suites:\n  h: {harness: ./cargo bench --lib}\n", "cargo": """#!/bin/sh
echo "$*" >> "$CALLS"
echo "test sums::one ... bench: 100 ns/iter (+/- 1)"
[ $# -gt 2 ] || echo "test sums::one_more ... bench: 200 ns/iter (+/- 1)"
"""})
    assert rows(repo.json("run", "--filter", "h/sums::one"))["h/sums::one"]["value"] == 100
    assert calls.read_text().splitlines()[-1] == "bench --lib -- sums::one --exact"


def outputs_with_mean(mean):
    """The median is 1 s in each."""
    aggregates = [{"name": f"a_{kind}", "run_name": "a", "run_type": "aggregate", "real_time": time,
                   "cpu_time": time, "time_unit": "s", "aggregate_name": kind, "iterations": 9}
                  for kind, time in (("mean", mean), ("median", 1))]
    calls = [1] * 1999 + [1 + 2000 * (mean - 1)]
    iterations = [{"IterationMode": mode, "IterationStage": "Actual", "Operations": 2,
                   "Nanoseconds": 2e9 * time} for mode, time in
                  (("Overhead", 3), ("Workload", 4), ("Workload", 2 + 2 * mean))]
    return {
        "google": json.dumps({"context": {}, "benchmarks": aggregates}),
        "calls": json.dumps({"results": [{"command": "a", "times": calls}]}),
        "dotnet": json.dumps({"Benchmarks": [
            {"FullName": "a", "Statistics": {"Median": 1e9, "Mean": mean * 1e9}}]}),
        "outliers": json.dumps({"Benchmarks": [
            {"FullName": "a", "Statistics": {"Mean": 1e9}, "Measurements": iterations}]}),
        "hyperfine": f"command,mean,stddev,median,user,system,min,max\na,{mean},0,1,1,0,1,9\n",
        "divan": "x     fastest │ slowest │ median │ mean │ samples │ iters\n"
                 f"╰─ a  1 s     │ 9 s     │ 1 s    │ {mean} s  │ 100     │ 100\n"}


def test_a_rare_slow_call_that_leaves_the_median_alone_regresses(repo):
    suites = "".join(f"  {name}: {{harness: cat {name}.out}}\n" for name in outputs_with_mean(1))
    for mean in 1, 2:
        repo.commit({"wick.yml": "suites:\n" + suites,
                     **{f"{name}.out": text for name, text in outputs_with_mean(mean).items()}})
    found = rows(compare(repo, status=1)).values()
    assert [(row["verdict"], row["change"]) for row in found] == [("regressed", 1)] * 6


def test_asv_is_asked_for_its_samples(repo):
    asv = """#!/bin/sh -e
git rev-parse HEAD >&2
[ "$2" = --record-samples ] && samples='[[1, 1, 4]]' || samples=null
echo '{"commit_hash": "0", "results": {"time_a": {"result": [1], "samples": '"$samples}}}"
"""
    repo.commit({"wick.yml": "suites: {h: {harness: ./asv run -E existing}}\n", "asv": asv})
    assert rows(repo.json("run"))["h/time_a"]["high"] == 4e9


def test_a_go_line_that_names_a_benchmark_stays_as_it_is(repo):
    repo.commit({"wick.yml": "suites: {h: {harness: sh name.sh 'cd . && go run .'}}\n",
                 "name.sh": """echo '[{"name": "'"$1"'", "unit": "ns", "value": 5}]'"""})
    assert list(rows(repo.json("run"))) == ["h/cd . && go run ."]
