"""A result keeps its name and its value, whatever else its file holds."""

import json
import random

import pytest

from import_support import (SHA, exported, ns, read, read_all, sample, values, values_read,
                            write_files)
from support import wick
from tool_output import (JMH_HEADER, aggregates, bench, criterion, data_js, go, go_line, google,
                         hyperfine, row, running)


def catch2_xml(body, program="b"):
    return f'<Catch2TestRun name="{program}">\n{body}\n</Catch2TestRun>\n'


def catch2_case(name, mean, printed=""):
    return (f'<TestCase name="{name}"><BenchmarkResults name="run"{printed} samples="9">{printed}'
            f'<mean value="{mean}"/></BenchmarkResults><OverallResult success="true"/></TestCase>')


def catch2_console(*lines):
    rule = "-" * 79
    return "\n".join([rule, "cache", rule, "b.cpp:4", "." * 79, "",
                      f"{'benchmark name':37}samples       iterations    est run time", rule,
                      *lines, "=" * 79, ""])


COUNTS = "          100             9        1.2 ms "


def times(time):
    return f"{time:>47} ns {time:>10} ns {time:>10} ns "


def timed(**samples):
    return {(name, "time"): ns(*each) for name, each in samples.items()}


GOOGLE_HEADER = "name,iterations,real_time,cpu_time\n"

CASES = {
    "Go benchmarks print": (
        go("BenchmarkOpen-4 \t5000\t210.0 ns/op", ".BenchmarkFill-4 \t...     800\t1500 ns/op",
           "BenchmarkScan-4 \topening 3 4 files", "Benchmark done", "cpu: 45%", "BenchmarkScan",
           "     300\t4200 ns/op"),
        {"p.BenchmarkOpen": [210], "p.BenchmarkFill": [1500], "p.BenchmarkScan": [4200]}),
    "a Go benchmark prints numbers": (
        go("BenchmarkFill-4 \t100 200 keys", "      10\t55 ns/op"), {"p.BenchmarkFill": [55]}),
    "a spreadsheet's total": (
        "command,mean,user,system\na,1,0,0\nsum,2,0,0\nTotal,3,0,0\n", {"a": [1e9], "sum": [2e9]}),
    "BenchmarkDotNet's columns, moved": (
        "Allocated,Error,Mean,N,WarmupCount,Job,Method\n-,1 ns,5 ns,10,Default,DefaultJob,Run\n",
        {"Run(N: 10)": [5]}),
    "a Go benchmark ends its process": (
        go("BenchmarkOpen-4 \t50\t1001 ns/op", "BenchmarkQuery-4 \tno database",
           end="exit status 1\nFAIL\tp\t0.4s\nFAIL"),
        {"p.BenchmarkOpen": [1001], "p.BenchmarkQuery": "it died after printing 'no database'"}),
    "Go packages fail": (
        "FAIL\ta [build failed]\n--- FAIL: TestX (0.00s)\nFAIL\nFAIL\tb\t0.1s\n"
        + go("BenchmarkOpen-4 \t50\t5 ns/op"),
        {"a": "[build failed]", "b": "TestX failed", "p.BenchmarkOpen": [5]}),
    "a size is no CPU count": (
        go("BenchmarkRead/block-4096 \t500\t900 ns/op"), {"p.BenchmarkRead/block-4096": [900]}),
    "a cargo target fails": (
        running("a") + criterion("x", 5) + running("b") + "error: bench failed\n",
        {"a/x": [5], "b": "error: bench failed"}),
    "a crate does not build": (
        "error: could not compile `demo`\n", {"demo": "error: could not compile `demo`"}),
    "two cargo targets, and one again": (
        running("json") + criterion("decode", 2) + running("yaml") + criterion("decode", 9)
        + running("json") + criterion("decode", 3),
        {"json/decode": [2, 3], "yaml/decode": [9]}),
    "Rust benchmarks print": (
        "..test a ... loading bench: 5 ns/iter (+/- 1)\n"
        "Benchmarking b: Warming up for 3 s\n..." + criterion("b", 7), {"a": [5], "b": [7]}),
    "a Catch2 test fails": (
        catch2_xml(catch2_case("maps", 410) + '<TestCase name="trees"><Expression success="false" '
                   'filename="b.cpp" line="9"/><OverallResult success="false"/></TestCase>'),
        {"maps/run": [410], "trees": "its test failed at b.cpp:9"}),
    "the same on its console": (
        catch2_console(f"{'get':37}" + COUNTS, times(74), times(1), "", "b.cpp:9: FAILED:"),
        {"cache/get": [74], "cache": "b.cpp:9: FAILED:"}),
    "Catch2 benchmarks print": (
        catch2_console(f"{'lookup':37}table built", "again", COUNTS, "more", times(74), times(1),
                       f"{'evict':37}..." + COUNTS, "..." + times(680), times(1)),
        {"cache/lookup": [74], "cache/evict": [680]}),
    "they print after their counts, rules and numbers too": (
        catch2_console(f"{'lookup':37}", "-" * 79, "pass 1 20 3 ms ", COUNTS + "hit 1 2 3 ms",
                       "." * 79, "=" * 79, times(74), times(1), " " * 79 + "next ", "-" * 79,
                       f"{'evict':37}" + COUNTS + "...", times(680), times(1)),
        {"cache/lookup": [74], "cache/evict": [680]}),
    "and without analysis": (
        sample("catch2-no-analysis.txt").split("a benchmark name so")[0].replace(
            "Sorting with a test case name that is so very long that it has to wrap over two\n"
            "lines of the console\n  small", "cache")
        + f"{'get':37}42 \n{COUNTS[:28]}took 5 ms\n{'74 ns':>13} \n", {"cache/get": [74]}),
    "and into its XML": (
        catch2_xml(catch2_case("maps", 410) + catch2_case("cache", 74, "a <b> & c\n")),
        {"maps/run": [410], "cache/run": [74]}),
    "BenchmarkDotNet's units in the header": (
        "Method,N,Mean [us],Error [us]\nRun,1,2.5,0.1\n", {"Run(N: 1)": [2500]}),
    "BenchmarkDotNet's titles as words": (
        "Method,Unroll Factor,warmup_count,Mean,Error\nRun,16,Default,5 ns,1 ns\n", {"Run": [5]}),
    "programs of one name": (
        "".join(google(path, row("A", time)) for path, time in [
            ("x/bench", 1), ("build/y/bench", 90), ("x/bench", 2), ("out\\z\\b.exe", 3)]),
        {"x/bench/A": [1, 2], "y/bench/A": [90], "z/b.exe/A": [3]}),
    "the same by absolute paths": (
        "".join(google("", row("A", time), executable=path) for path, time in [
            ("/w/7/build-gcc/x/bench", 1), ("/w/p/b", 2), ("/w/q/b", 3), ("/w/7/c", 4)]),
        {"x/bench/A": [1], "/w/p/b/A": [2], "/w/q/b/A": [3], "c/A": [4]}),
    "Go's copies in data.js": (
        data_js([(SHA, None, go_line("A", 1, 8) + go_line("A", 2, 8) + go_line("C", 5, 8)[1:])]),
        {"B/A": [1, 2], "B/C": [5]}),
    "Go's CPU counts and sizes in data.js": (
        data_js([(SHA, None, [bench(name, number, extra=f"9 times\n{number} procs") for name, number
                              in [("A", 2), ("A", 4), ("C", 4), ("D/block", 4096)]])]),
        {"B/A-2": [2], "B/A-4": [4], "B/C": [4], "B/D/block-4096": [4096]}),
    "Google Benchmark's aggregates in data.js": (
        data_js([(SHA, None, [bench("A", 1), bench("A", 3), *aggregates("A", 2, 2),
                              *aggregates("C", 6, 5), {"name": "C_BigO"}, {"name": "C_RMS"},
                              {"name": "D_BigO"}, {"name": "D_RMS"}, bench("running_mean", 7)])],
                "googlecpp"),
        {"B/A": [1, 3], "B/C": [5], "B/running_mean": [7]}),
    "two families of one name, interleaved": (
        google("b", *(row("F", time, family_index=family)
                      for time, family in [(900, 1), (15, 0), (901, 1), (16, 0)])),
        {"b/F": [15, 16], "b/F #2": [900, 901]}),
    "twins in Google Benchmark's CSV": (
        GOOGLE_HEADER + "F,9000,15,15\nF,1,900,900\nF,1,700,700\nrunning_mean,5000,7,7\n"
        + "R,1,1,1\nR,1,3,3\nR_mean,2,2,2\nR_median,2,2,2\nR,1,50,50\nR,1,70,70\nR_mean,2,60,60\n"
        + "G_mean,2,6,6\nG_median,2,5,5\nG_mean,2,80,80\nG_median,2,81,81\n"
        + GOOGLE_HEADER + "F,8000,16,16\nF,8000,17,17\n",
        {"F": [15, 16, 17], "F #2": [900], "F #3": [700], "running_mean": [7], "R": [1, 3],
         "R #2": [50, 70], "G": [5], "G #2": [81]}),
    "a spreadsheet rewrites hyperfine's parameters": (
        "COMMAND,MEAN,USER,SYSTEM,PARAMETER_N\nmake -j1,1,0,0,1.0\nsleep 0.10,2,0,0,0.1\n"
        'seq 65536,3,0,0,"65,536"\n', {"make -j1": [1e9], "sleep 0.10": [2e9], "seq 65536": [3e9]}),
    "and JMH's": (
        JMH_HEADER + 'a,AVGT,1,1,ns/op,1 000\na,avgt,1,2,ns/op,"1,024"\n'
        'a,avgt,1,3,ns/op,"64,128"\n',
        {"a/avgt/maxSize=1000": [1], "a/avgt/maxSize=1024": [2], "a/avgt/maxSize=64,128": [3]}),
    "a number that is the CPU count too": (
        go("BenchmarkA/x-4 \t5\t1 ns/op", "BenchmarkA/x-4-4 \t5\t2 ns/op"),
        {"p.BenchmarkA/x": [1], "p.BenchmarkA/x-4": [2]}),
    "a key's size is no CPU count": (
        go("BenchmarkSeal/aes-128 \t5\t9 ns/op") +
        go("BenchmarkRead/utf-8 \t5\t7 ns/op", package="q"),
        {"p.BenchmarkSeal/aes-128": [9], "q.BenchmarkRead/utf-8": [7]}),
    "Go's repeats in data.js": (
        data_js([(SHA, None, [bench("A", 1), bench("A", 2), bench("C", 5), bench("A", 70)])]),
        {"B/A": [1, 2], "B/C": [5], "B/A #2": [70]}),
    "a parameter that is not in the command": (
        hyperfine(*({"command": command, "mean": 1, "parameters": {"n": n}}
                    for command, n in [("sha1 file", "1"), ("sha1 file", "2"), ("make -j4", "4")])),
        {"sha1 file (n = 1)": [1e9], "sha1 file (n = 2)": [1e9], "make -j4": [1e9]}),
    "a status in some runs": (
        hyperfine({"command": "a", "mean": 1, "exit_codes": [0, 1]}),
        {"a": "exited with status 1"}),
    "parameters in a spreadsheet": (
        "benchmark,param size,value,unit\na,1,2,ns\na,9,30,ns\na,1,3,ns\n",
        {"a/size=1": [2, 3], "a/size=9": [30]}),
    "JMH with decimal commas": (
        '"Benchmark";"Mode";"Threads";"Score";"Unit"\n"a";"avgt";1;2,500000;"us/op"\n',
        {"a/avgt": [2500]}),
    "benchmark.js throws": (
        "a x 1,000 ops/sec ±1.00% (5 runs sampled)\nb: \n", {"a": [1e6], "b": "it threw an error"}),
}


@pytest.mark.parametrize("case", CASES)
def test_case(tmp_path, case):
    text, expected = CASES[case]
    assert {name: entry if isinstance(entry, str) else entry[0]
            for (name, metric), entry in values_read(read(tmp_path, text)).items()
            if metric == "time"} == expected


@pytest.mark.parametrize("text", [
    go("BenchmarkA-4 \t5\t1 ns/op", "     300\t4200 ns/op"),
    "test a ... bench: 5 ns/iter (+/- 1)\nbench: 7 ns/iter (+/- 1)\n",
    criterion("a", 5) + "b    time:   [1 ns oops\n2 ns 3 ns]\n",
], ids=["go", "libtest", "criterion"])
def test_a_result_that_cannot_be_placed_is_reported(tmp_path, text):
    outcome = read(tmp_path, text)
    assert len(values_read(outcome)) == 1
    assert "looks like a result" in outcome["warnings"][0]


def test_directions_are_not_guessed(tmp_path):
    better = {"blocks_per_sec": True, "bytes_per_cycle": True, "rowsPerSecond": True,
              "cycles_per_byte": False, "errors_per_second": False, "bytes_saved": None,
              "errors/s": False, "req/s": True, "widgets/s": None}
    counters = {name: 1 for name in better if "/" not in name}
    rates = "".join(f" 1 {name}" for name in better if "/" in name)
    found = {each["metric"]: each.get("higher_is_better", False)
             for outcome in read_all(tmp_path, [google("b", row("A", 1, **counters)),
                                                go("BenchmarkA \t1\t1 ns/op" + rates)])
             for each in outcome["runs"][0]["run"]["measurements"]}
    assert found == {"time": False, **better}


def test_a_command_is_not_given_the_memory_of_an_earlier_one(tmp_path):
    table = values_read(read(tmp_path, hyperfine(*(
        {"command": name, "mean": 1, "memory_usage_byte": [size]}
        for name, size in [("a", 500), ("b", 500), ("c", 900)]))))
    assert {name: entry[0] for (name, metric), entry in table.items() if metric == "peak_rss"} == {
        "a": [500], "c": [900]}


def lines(head, one):
    return lambda results: head + "".join(one(*result) for result in results)


def listed(whole, one):
    return lambda results: json.dumps(whole([one(*result) for result in results]))


# Each writes results, given as a program, a name, a parameter and a value.
WRITERS = {
    "go": lines("", lambda p, n, k, v: go(f"Benchmark{n}/k-{k}-4 \t9\t{v} ns/op", package=p)),
    "go on one CPU": lines("", lambda p, n, k, v: go(
        f"Benchmark{n}/k-{k * 1024} \t9\t{v} ns/op", package=p)),
    "go on one CPU, with small sizes": lines("", lambda p, n, k, v: go(
        f"Benchmark{n}/block-{[8, 4096][k - 1]} \t9\t{v} ns/op", package=p)),
    "go -cpu 1,2,4": lines("", lambda p, n, k, v: go(*(
        f"Benchmark{n}{'/small' * (k - 1)}{cpus} \t9\t{v} ns/op" for cpus in ("", "-2", "-4")),
        package=p)),
    "google-benchmark, by folder": lines("", lambda p, n, k, v: google(
        f"{p}/bench", row(f"{n}/{k}", v))),
    "google-benchmark, twins": lambda results: "".join(google(program, *(
        row(f"{n}/{k}", v + twin, family_index=twin * 99 + place) for twin in (0, 1)
        for place, (p, n, k, v) in enumerate(results) if p == program))
        for program in {result[0] for result in results}),
    "hyperfine, twins": lambda results: hyperfine(*(
        {"command": f"{p} {n} {k}", "mean": v + twin} for twin in (0, 1)
        for p, n, k, v in results)),
    "data.js, Go's copies": lambda results: data_js(
        [(SHA, None, [each for p, n, k, v in results for each in go_line(f"{n}/{k}{p}", v, k)])]),
    "data.js, aggregates": lambda results: data_js([(SHA, None, [
        each for p, n, k, v in results
        for each in [bench(f"{p}{n}/{k}", v)] * (2 * k - 2) + aggregates(f"{p}{n}/{k}", 1, v)])],
        "googlecpp"),
    "google-benchmark": lines("", lambda p, n, k, v: google(p, row(f"{n}/{k}", v))),
    "cargo-bench": lines("", lambda p, n, k, v: (
        running(p) + f"test {n}_{k} ... bench: {v} ns/iter (+/- 1)\n")),
    "criterion": lines("", lambda p, n, k, v: running(p) + criterion(f"{n}/{k}", v)),
    "divan": lines("", lambda p, n, k, v: (
        f"{p}  fastest │ slowest │ median │ mean │ samples │ iters\n╰─ {n}  │ │ │ │ │\n"
        f"   ╰─ {k}  1 ns │ 1 ns │ {v} ns │ 1 ns │ 1 │ 1\n")),
    "iai-callgrind": lines("", lambda p, n, k, v: f"{p}::{n} k{k}:1\n  Instructions: {v}|N/A\n"),
    "catch2": lambda results: catch2_xml(
        "".join(catch2_case(f"{p} {n} {k}", v) for p, n, k, v in results)),
    "hyperfine": listed(lambda all: {"results": all}, lambda p, n, k, v: {
        "command": f"{p}1 {n}", "mean": v, "parameters": {"k": str(k)}}),
    "hyperfine CSV": lines("command,mean,user,system,parameter_k\n",
                           lambda p, n, k, v: f"{p}1 {n},{v},0,0,{k}\n"),
    "jmh": listed(list, lambda p, n, k, v: {
        "benchmark": f"{p}.{n}", "mode": "avgt", "params": {"k": k},
        "primaryMetric": {"score": v, "scoreUnit": "ns/op"}}),
    "jmh CSV": lines("Benchmark,Mode,Threads,Score,Unit,Param: k\n",
                     lambda p, n, k, v: f"{p}.{n},avgt,1,{v},ns/op,{k}\n"),
    "benchmarkdotnet": listed(lambda all: {"Benchmarks": all}, lambda p, n, k, v: {
        "Type": p, "Method": n, "Parameters": f"k={k}", "Statistics": {"Mean": v}}),
    "benchmarkdotnet CSV": lines("Type,Method,k,Mean,Error\n",
                                 lambda p, n, k, v: f"{p},{n},{k},{v} ns,1 ns\n"),
    "pytest-benchmark": listed(lambda all: {"benchmarks": all}, lambda p, n, k, v: {
        "fullname": f"{p}::{n}[{k}]", "stats": {"mean": v}}),
    "asv": listed(lambda all: {"commit_hash": SHA, "results": dict(all)}, lambda p, n, k, v: (
        f"{p}.time_{n}{k}", {"result": [v], "params": [[str(k)]]})),
    "bencher": listed(dict, lambda p, n, k, v: (f"{p} {n} {k}", {"latency": {"value": v}})),
    "vitest": listed(lambda all: {"files": [{"groups": all}]}, lambda p, n, k, v: {
        "fullName": p, "benchmarks": [{"name": f"{n} {k}", "mean": v}]}),
    "mitata": lines("benchmark  avg (min … max) p75\n",
                    lambda p, n, k, v: f"• {p}\n{'-' * 20}\n{n} {k}  {v} ns/iter\n"),
    "tinybench": listed(list, lambda p, n, k, v: {
        "Task name": f"{p} {n} {k}", "Latency avg (ns)": f"{v} ± 1%"}),
    "benchmark.js": lines("", lambda p, n, k, v: (
        f"{p} {n} {k} x {v} ops/sec ±1% (5 runs sampled)\n")),
    "github-action-benchmark": listed(list, lambda p, n, k, v: bench(f"{p} {n} {k}", v)),
    "data.js": lambda results: data_js(
        [(SHA, None, [bench(f"{n}/{k} ({p})", v) for p, n, k, v in results])]),
    "csv": lines("benchmark,param,value,unit\n", lambda p, n, k, v: f"{p} {n},{k},{v},ns\n"),
}


@pytest.mark.parametrize("form", WRITERS)
def test_other_results_never_change_a_name_or_a_value(tmp_path, form):
    chance = random.Random(form)
    results = [(program, name, parameter, chance.randrange(1, 999))
               for program in ("json", "yaml") for name in "AB" for parameter in (1, 2)]
    choices = [[result] for result in results] + [results] + [
        chance.sample(results, chance.randint(2, len(results))) for _ in range(20)]
    tables = [values_read(each) for each in read_all(tmp_path, [*map(WRITERS[form], choices)])]
    alone = dict(zip(results, tables))
    names = [{name for name, _ in table} for table in alone.values()]
    each_has = 3 if "-cpu" in form else 2 if "twins" in form else 1
    assert len(set.union(*names)) == each_has * len(results)
    for chosen, table in zip(choices, tables):
        assert table == {key: entry for each in chosen for key, entry in alone[each].items()}


def test_files_that_are_given_together_read_as_if_joined(tmp_path):
    texts = [google("map", row("A", 1)), google("list", row("A", 90)), google("map", row("A", 2)),
             *(google("", row("A", time), executable=f"/{time}/b") for time in (3, 4)),
             catch2_xml(catch2_case("c", 5), "x"), catch2_xml(catch2_case("c", 70), "y")]
    wick("import", *write_files(tmp_path, texts), "--commit", SHA, cwd=tmp_path)
    shown = json.loads(wick("show", SHA, "--format", "json", cwd=tmp_path).stdout)["benchmarks"]
    assert {each["name"]: (each["low"], each["high"]) for each in shown} == {
        "map/A": (1, 2), "list/A": (90, 90), "x/c/run": (5, 5), "y/c/run": (70, 70),
        "/3/b/A": (3, 3), "/4/b/A": (4, 4)}


def test_each_machine_has_its_own_run(tmp_path):
    caches = [{"level": 1, "size": 32768}, {"level": 3, "size": 2**25}]
    texts = [go("BenchmarkA-4 \t1\t1 ns/op") + go("BenchmarkA-8 \t1\t3 ns/op", cpu="B"),
             go("BenchmarkA-4 \t1\t5 ns/op", cpu="C"),
             google("b", row("A", 7), mhz_per_cpu=3500, caches=caches)
             + google("b", row("A", 9), mhz_per_cpu=2594, caches=caches)
             + google("b", row("A", 10), mhz_per_cpu=2597, caches=caches),
             google("b", row("A", 8), mhz_per_cpu=2591, caches=caches),
             "benchmark,machine,value,unit\na,D,11,ns\na,E,13,ns\n"]
    wick("import", *write_files(tmp_path, texts), "--commit", SHA, cwd=tmp_path)
    assert {(run["testbed"]["cpu"], run["testbed"].get("cores")): values([run])
            for run in exported(tmp_path)} == {
        ("A", 4): timed(**{"p.BenchmarkA": [1]}), ("B", 8): timed(**{"p.BenchmarkA": [3]}),
        ("C", 4): timed(**{"p.BenchmarkA": [5]}),
        ("3500 MHz, L3 32768 KiB", 4): timed(**{"b/A": [7]}),
        ("2594 MHz, L3 32768 KiB", 4): timed(**{"b/A": [9, 10, 8]}),
        ("D", None): timed(a=[11]), ("E", None): timed(a=[13])}


def test_benchmarkdotnet_names_its_class_in_the_files_name(tmp_path):
    (tmp_path / "A.B-report.csv").write_text(sample("benchmarkdotnet.csv"))
    wick("import", "A.B-report.csv", "--commit", SHA, cwd=tmp_path)
    assert ("A.B.Run(N: 1)", "time") in values(exported(tmp_path))


def test_go_on_another_architecture_is_another_machine(tmp_path):
    arm = go("BenchmarkA-4 \t1\t3 ns/op").replace("amd64", "arm64").replace("cpu: A\n", "")
    runs = read(tmp_path, go("BenchmarkA-4 \t1\t1 ns/op") + arm)["runs"]
    assert [each["run"]["testbed"]["cpu"] for each in runs] == ["A", "arm64"]
