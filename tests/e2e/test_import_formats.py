"""Each format, from a small sample with its traps, clean and as people save it."""

import json
import re

import pytest

from import_support import ns, read, read_all, sample, values_read

LONG_CASE = ("Sorting with a test case name that is so very long that it has to wrap over two "
             "lines of the console/small/")
CATCH2_NAMES = [
    LONG_CASE + "a benchmark name so long that it wraps over more than the three rows that the "
                "table has for the numbers of one benchmark 10",
    LONG_CASE + "a" + "very" * 12 + "longword/with/slashes/in/it/and/more/of/them",
    LONG_CASE + "size 100", "Failing/ok", "Failing/after",
]


def catch2(means, failure):
    return {
        **{(name, "time"): ns(mean) for name, mean in zip(CATCH2_NAMES, means)},
        ("Failing/throws", "time"): failure % "boom",
        ("Late/late", "time"): failure % "late boom",
    }


def mitata(*means):
    names = ["split words", "g > fill 8", "g > fill 64"]
    return {**{(name, "time"): ns(mean) for name, mean in zip(names, means)},
            ("broken", "time"): "no"}


def count(*samples):
    return list(samples), "count", False


GO = "example.com/demo.Benchmark"
JMH = "a.B.run/thrpt/kind=x/size=1"
CRITERION = "group/a name that is too long for its line"

EXPECTED = {
    "google-benchmark.json": ("google-benchmark", {
        ("bench/BM_A", "time"): ns(1100, 1300),
        ("bench/BM_A", "cpu_time"): ns(1000, 1200),
        ("bench/BM_A", "throughput"): ([5e6, 4e6], "bytes/s", True),
        ("bench/BM_B", "time"): ns(2e6),
        ("bench/BM_Error", "time"): "no input",
        ("bench/BM_Zero", "time"): ns(0),
    }),
    "go.txt": ("go", {
        (GO + "Ok", "time"): ns(12.52),
        (GO + "Ok", "throughput"): ([798.72e6], "bytes/s", True),
        (GO + "Ok", "widgets/op"): ([3], "widgets/op", None),
        (GO + "Prints", "time"): ns(374.5),
        (GO + "Logs", "time"): ns(881),
        (GO + "Fails", "time"): "a_test.go:6: broken",
        (GO + "FailsLate", "time"): "a_test.go:7: late",
        (GO + "Sub/size-10", "time"): ns(1.6),
        (GO + "Sub/bad_one", "time"): "a_test.go:9: sub",
        (GO + "Panics", "time"): ns(384.7),
    }),
    "cargo-bench.txt": ("cargo-bench", {
        ("read/small", "time"): ns(35885.56),
        ("read/small", "throughput"): ([1024e6], "bytes/s", True),
        ("read/broken", "time"): "it panicked",
        ("read/with spaces", "value"): ([2835], "cycles/iter", False),
        ("write/small", "time"): ns(12),
        ("write/noisy", "time"): ns(1672496),
    }),
    "criterion.txt": ("criterion", {
        ("short", "time"): ns(1010),
        (CRITERION, "time"): ns(1100),
        (CRITERION, "throughput"): ([2 * 2**30], "bytes/s", True),
        ("tiny", "time"): ns(0.3125),
        ("broken", "time"): "thread 'main' panicked at benches/demo.rs:9:5:",
    }),
    "criterion.ndjson": ("criterion", {
        ("group/one", "time"): ns(100, 110, 120),
        ("group/one", "throughput"): ([5e8], "bytes/s", True),
        ("group/two", "time"): ns(7),
    }),
    "pytest-benchmark.json": ("pytest-benchmark", {
        ("a.py::test_x[1]", "time"): ns(1000, 3000),
        ("b.py::test_x[1]", "time"): ns(5e8),
    }),
    "hyperfine.json": ("hyperfine", {
        ("run a (cache = cold)", "time"): ns(1e8, 3e8),
        ("run a (cache = cold)", "cpu_time"): ns(6e7),
        ("run a (cache = cold)", "peak_rss"): ([4096, 8192], "bytes", False),
        ("run b", "time"): ns(1e8),
        ("run c", "time"): "ended by a signal",
    }),
    "jmh.json": ("jmh", {
        (JMH, "throughput"): ([2000, 4000], "ops/s", True),
        (JMH, "time"): ns(500000, 250000),
        (JMH, "allocated_bytes"): ([24, 24], "bytes", False),
        (JMH, "gc.alloc.rate"): ([5e6], "bytes/s", False),
        ("a.B.run/avgt/threads:4", "time"): ns(1000, 2000),
        ("a.B.run/sample", "time"): ns(2e6),
    }),
    "benchmarkdotnet.json": ("benchmarkdotnet", {
        ("A.B.Run(N: 1)", "time"): ns(10, 12),
        ("A.B.Run(N: 1)", "allocated_bytes"): ([32], "bytes", False),
        ("A.B.Run(N: 1)/(Runtime=.NET 8.0)", "time"): ns(20),
        ("A.B.Broken", "time"): "BenchmarkDotNet has no statistics for it",
    }),
    "catch2.txt": ("catch2", catch2(
        [8.39263, 9.05872, 8.39899, 9.08577, 8.695], "Benchmark failed (%s)")),
    "catch2-no-analysis.txt": ("catch2", catch2(
        [9.2872, 9.38422, 8.64868, 9.41177, 9.02707], "Benchmark failed (%s)")),
    "catch2.xml": ("catch2", catch2([8.57732, 9.08529, 8.48436, 11.9257, 9.17081], "%s")),
    "bencher.json": ("bencher", {
        ("parse", "time"): ns(88),
        ("parse", "Total Bytes"): ([0], "Total Bytes", False),
        ("serve", "throughput"): ([5], "ops/s", True),
        ("build/jobs=2", "build_time"): ns(1.5e9),
    }),
    "github-action-benchmark.json": ("github-action-benchmark", {
        ("load", "time"): ns(1.5e6),
        ("serve", "throughput"): ([70], "req/s", True),
        ("heap", "size"): ([2048], "bytes", False),
    }),
    "data.js": ("github-action-benchmark-history", {
        ("Go/parse", "time"): ns(313.1, 300),
        ("Go/parse", "allocated_bytes"): ([4], "bytes", False),
        ("Games/parse", "value"): ([7], "points", True),
    }),
    "google-benchmark.csv": ("google-benchmark", {
        ("g/A/repeats:2", "time"): ns(2.68927, 2.3796),
        ("g/A/repeats:2", "cpu_time"): ns(2.6909, 2.38134),
        ("g/A/repeats:2", "throughput"): ([2.37839e10, 2.68757e10], "bytes/s", True),
        ("g/A/repeats:2", "misses"): count(3, 3),
        ("g/Bad", "time"): "no",
    }),
    "jmh.csv": ("jmh", {
        (JMH, "throughput"): ([2000], "ops/s", True),
        (JMH, "time"): ns(500000),
        (JMH, "allocated_bytes"): ([24], "bytes", False),
        (JMH + "000", "throughput"): ([250], "ops/s", True),
        (JMH + "000", "time"): ns(4e6),
        ("a.B.run/avgt/threads:4", "time"): ns(1500),
    }),
    "hyperfine.csv": ("hyperfine", {
        ("echo a,1", "time"): ns(1080913.5),
        ("echo a,1", "cpu_time"): ns(770000),
        ("echo a,2", "time"): ns(879401.5),
        ("echo a,2", "cpu_time"): ns(681500),
    }),
    "benchmarkdotnet.csv": ("benchmarkdotnet", {
        ("Run(N: 1)", "time"): ns(10.25),
        ("Run(N: 1)", "allocated_bytes"): ([0], "bytes", False),
        ("Run(N: 1000)", "time"): ns(1753900),
        ("Run(N: 1000)", "allocated_bytes"): ([1536], "bytes", False),
        ("Broken/(Runtime=.NET 9.0)", "time"): "BenchmarkDotNet has no statistics for it",
    }),
    "vitest.json": ("vitest", {
        ("a.bench.js > sort > small", "time"): ns(1159.18192352236),
        ("a.bench.js > sort > broken", "time"): "vitest has no samples of it",
        ("a.bench.js > sort > deep > x", "time"): ns(266536.333333335),
    }),
    "vitest.txt": ("vitest", {
        ("a.bench.js > sort > small", "time"): ns(pytest.approx(1159.182)),
        ("a.bench.js > sort > broken", "time"): "vitest has no samples of it",
        ("a.bench.js > sort > deep > x", "time"): ns(pytest.approx(266536.6)),
        ("a.bench.js", "time"): "vitest reports FAIL",
        ("a.bench.js > top", "time"): "vitest has no samples of it",
    }),
    "tinybench.json": ("tinybench", {
        ("split words", "time"): ns(12068), ("it's broken", "time"): "no"}),
    "tinybench.txt": ("tinybench", {
        ("split words", "time"): ns(16207), ("it's broken", "time"): "no"}),
    "mitata.json": ("mitata", mitata(136.54, 141.85, 594.96)),
    "mitata.txt": ("mitata", mitata(339.63, 519.47, 589.66)),
    "benchmark-js.txt": ("benchmark.js", {
        ("split x words", "throughput"): ([1250000], "ops/s", True),
        ("split x words", "time"): ns(800),
        ("render page", "throughput"): ([62.5], "ops/s", True),
        ("render page", "time"): ns(16e6),
    }),
    "divan.txt": ("divan", {
        ("text/copy/1000", "time"): ns(100),
        ("text/copy/1000", "throughput"): ([1e10], "bytes/s", True),
        ("text/copy/1000", "allocations"): count(2),
        ("text/copy/1000", "allocated_bytes"): ([1500], "bytes", False),
        ("text/talks", "time"): ns(1.25e6),
        ("text/broken", "time"): "thread 'main' panicked at benches/text.rs:9:5:",
    }),
    "iai-callgrind.txt": ("iai-callgrind", {
        ("lib::sort::best short", "instructions"): count(63),
        ("lib::sort::best short", "ram_hits"): count(4),
        ("lib::sort::best short", "estimated_cycles"): count(231),
        ("lib::sort::threads", "instructions"): count(300),
        ("lib::sort::broken", "time"): "thread 'main' panicked at benches/lib.rs:9:5:",
    }),
    "iai-callgrind.ndjson": ("iai-callgrind", {
        ("lib::sort::best short", "instructions"): count(63),
        ("lib::sort::best short", "estimated_cycles"): count(231),
        ("lib::sort::older", "instructions"): count(70),
        ("lib::sort::oldest", "instructions"): count(80),
    }),
    "asv.json": ("asv", {
        ("io.Read.time_parse(1, 'a')", "time"): ns(9e5, 11e5),
        ("io.Read.time_parse(2, 'a')", "time"): "asv has no result for it",
        ("io.Read.time_parse(2, 'b')", "time"): ns(4e6),
        ("io.peakmem_load", "peak_rss"): ([2048], "bytes", False),
        ("io.time_broken", "time"): "asv has no result for it",
    }),
    "results.csv": ("csv", {
        ("parse", "time"): ns(990.5, 1010),
        ("größe, all", "size"): ([2048], "bytes", False),
    }),
}

each_sample = pytest.mark.parametrize("name", EXPECTED)

BEFORE = '[ 50%] Building C object a.o\n[1/2] Linking\n{"level": "info"}\n{not json}\n$ ./bench\n'
AFTER = "[100%] Built target bench\nDone in 3 s {ok}\n"


def prefixed(text, prefix):
    return "".join(prefix + line for line in text.splitlines(keepends=True))


SAVED_AS = {
    "BOM": lambda text: text.encode("utf-8-sig"),
    "PowerShell": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "UTF-16BE": lambda text: ("\ufeff" + text).encode("utf-16-be"),
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "joined on Windows": lambda text: "\ufeff\r\n\ufeff" + text + "\x1a",
    "CR": lambda text: text.replace("\n", "\r"),
    "no last line break": lambda text: text.rstrip("\n"),
    "no trailing blanks": lambda text: re.sub(" +\n", "\n", text),
    "colour": lambda text: re.sub(r"(\w+)", "\x1b[1;32m\\1\x1b(B\x1b[m", text),
    "GitHub": lambda text: "\ufeff" + prefixed(text, "2026-01-02T03:04:05.1234567Z "),
    "gh run view": lambda text: prefixed(text, "bench\tRun it\t2026-01-02T03:04:05.1234567Z "),
    "GitLab": lambda text: prefixed(text, "2026-01-02T03:04:05.123456Z 01O "),
    "Jenkins": lambda text: prefixed(text, "[2026-01-02T03:04:05.123Z] "),
    "ts": lambda text: prefixed(text, "Jan 02 03:04:05 "),
    "chatter": lambda text: BEFORE + text + AFTER,
}


@each_sample
def test_is_detected_and_read(tmp_path, name):
    outcome = read(tmp_path, sample(name))
    assert (outcome["format"], values_read(outcome)) == EXPECTED[name]


@each_sample
def test_reads_the_same_however_it_was_saved(tmp_path, name):
    clean, *others = read_all(
        tmp_path, [sample(name)] + [save(sample(name)) for save in SAVED_AS.values()])
    for way, outcome in zip(SAVED_AS, others):
        assert values_read(outcome) == values_read(clean), way


@each_sample
def test_a_file_cut_anywhere_gives_no_wrong_value(tmp_path, name):
    text = sample(name).encode()
    whole = [entry[0] for entry in EXPECTED[name][1].values() if not isinstance(entry, str)]
    kept = 0
    for outcome in read_all(tmp_path, [text[:size] for size in range(0, len(text), 7)]):
        for entry in values_read(outcome).values() if "error" not in outcome else []:
            kept += 1
            assert isinstance(entry, str) or name.endswith(".csv") or any(
                entry[0] == samples[:len(entry[0])] for samples in whole + [[3e6]]), outcome
    assert kept or name.endswith((".json", ".js"))


@pytest.mark.parametrize("name, cut_before, kept", [
    ("go.txt", "74.5 ns", 3),
    ("cargo-bench.txt", "35 cycles", 3),
    ("criterion.txt", "00 us 1.2", 1),
    ("catch2.txt", "9.05872", 1),
    ("catch2.xml", "08529", 1),
    ("results.csv", ".01,µs", 2),
])
def test_a_run_that_was_cut_off_keeps_its_good_results(tmp_path, name, cut_before, kept):
    outcome = read(tmp_path, sample(name)[:sample(name).index(cut_before)])
    assert len(values_read(outcome)) == kept
    assert any("cut off" in warning for warning in outcome["warnings"])


@pytest.mark.parametrize("damage, place", [
    (lambda text: text.replace('NaN},\n', 'NaN}loading data...\n,\n'), "line 5, column 99"),
    (lambda text: text[:text.index(',\n    {"name": "BM_Error')] + "\nAborted\n",
     "line 16, column 1"),
    (lambda text: text[:text.index("5e6")], "line 5, column 80"),
    (lambda text: text.replace("}\n  ]", "},\n  ]"), "line 21, column 3"),
], ids=["a benchmark prints", "a crash", "cut off", "a trailing comma"])
def test_damaged_json_is_refused_at_its_place(tmp_path, damage, place):
    error = read(tmp_path, damage(sample("google-benchmark.json")))["error"]
    assert error.startswith(f"FILE: {place}: cannot read JSON that is damaged or cut off")
    assert "--benchmark_out" in error


@pytest.mark.parametrize("name", ["cargo-bench.txt", "divan.txt", "mitata.txt", "tinybench.txt"])
def test_a_log_may_be_copied_from_a_web_page(tmp_path, name):
    assert values_read(read(tmp_path, sample(name).replace(" ", "\u00a0"))) == EXPECTED[name][1]


def test_a_damaged_document_spares_the_others(tmp_path):
    a, b, c = (json.dumps([{"name": name, "unit": "ns", "value": 1}]) for name in "abc")
    outcome = read(tmp_path, f"{a}\n{b[:-2]}\n{c}\n")
    assert values_read(outcome) == {("a", "time"): ns(1), ("c", "time"): ns(1)}
    assert outcome["warnings"][0].startswith("FILE: line 3, column 1: skipped JSON")


@pytest.mark.parametrize("word", ["NaN", "-Infinity", "Infinity", "-nan", "inf", "-nan(ind)"])
def test_a_number_that_is_not_finite_fails_only_its_benchmark(tmp_path, word):
    name = f'a \\" {word} '
    table = values_read(read(tmp_path, (
        f'{{"pid": 1}}\na 5" disk\n[{{"name":"{name}b","unit":"ns","value":2}},'
        f'{{"name":"c","unit":"ns","value":{word}}}]')))
    assert table.pop((f'a " {word} b', "time")) == ns(2)
    assert "not finite" in table["c", "time"]


@pytest.mark.parametrize("content, message", [
    ("benchmark,value\na,1 µs\n".encode("cp1252"), "line 2, column 5: the byte 0xB5 is not valid"),
    ("größe\né".encode() + b"\xff", "line 2, column 2: the byte 0xFF is not valid UTF-8"),
    ("a\nµ".encode()[:-1], "line 2, column 1: the byte 0xC2"),
    ("a\r\nbc".encode("utf-16")[:-1], "line 2, column 2: the byte 0x63 is not valid UTF-16"),
    ("benchmark,value\n".encode("utf-16-le"), "line 1, column 2: a NUL byte"),
    ("benchmark,value\n".encode("utf-32"), "line 1, column 1: a NUL byte"),
], ids=range(6))
def test_no_encoding_is_guessed(tmp_path, content, message):
    error = read(tmp_path, content)["error"]
    assert error.startswith("FILE: " + message) and "as UTF-8" in error


def test_old_google_benchmark_marks_aggregates_by_name(tmp_path):
    rows = [{"name": name, "real_time": time}
            for name, time in [("A", 1), ("A", 3), ("A_mean", 2), ("A_stddev", 9), ("B_mean", 5)]]
    assert values_read(read(tmp_path, json.dumps({"benchmarks": rows}))) == {
        ("A", "time"): ns(1, 3), ("B", "time"): ns(5)}


@pytest.mark.parametrize("printed, cpu_count, names, selectors", [
    (["A-8", "B/n-10-8"], 0, ["A", "B/n-10"], ["A", "B/n-10"]),
    (["A", "B/n-10"], 0, ["A", "B/n-10"], ["A", "B"]),
    (["B/block-8"], 0, ["B/block-8"], ["B"]),
    (["B/n-10"], 1, ["B/n-10"], ["B"]),
    (["A", "A-2", "A-4"], 0, ["A", "A-2", "A-4"], ["A", "A", "A"]),
])
def test_go_drops_a_suffix_only_if_it_is_the_cpu_count(
        tmp_path, printed, cpu_count, names, selectors):
    outcome = read(tmp_path, "".join(f"Benchmark{name} 1 5 ns/op\n" for name in printed), cpu_count)
    assert [name for name, _ in values_read(outcome)] == ["Benchmark" + name for name in names]
    assert [each for run in outcome["runs"] for each in run["selectors"]] == [
        "Benchmark" + name for name in selectors]


def test_go_joins_repeats_and_keeps_packages_apart(tmp_path):
    text = ("Unit hits/op better=higher\n"
            "pkg: a\nBenchmarkX-2 1 1 ns/op\npkg: b\nBenchmarkX-2 1 5 ns/op 4 hits/op\n"
            "pkg: a\nBenchmarkX-2 1 2 ns/op\nBenchmarkY-2 \tpanic: boom\npanic: boom\n")
    events = "".join(json.dumps({"Action": "output", "Output": text[at:at + 7]}) + "\n"
                     for at in range(0, len(text), 7))
    for outcome in read_all(tmp_path, [text, events]):
        assert values_read(outcome) == {
            ("a.BenchmarkX", "time"): ns(1, 2),
            ("b.BenchmarkX", "time"): ns(5),
            ("b.BenchmarkX", "hits/op"): ([4], "hits/op", True),
            ("a.BenchmarkY", "time"): "panic: boom",
        }


def test_one_cargo_bench_may_hold_both_rust_formats(tmp_path):
    text = "test a ... bench: 5 ns/iter (+/- 1)\nb      time:   [1 ns 2 ns 3 ns]\n"
    assert values_read(read(tmp_path, text)) == {("a", "time"): ns(5), ("b", "time"): ns(2)}


def test_a_name_that_is_listed_twice_stays_apart(tmp_path):
    entries = [{"name": name, "unit": "ns", "value": value}
               for name, value in [("a b", 1), (" a\u00a0b", 2), ("a b", 3)]]
    assert values_read(read(tmp_path, json.dumps(entries))) == {
        ("a b", "time"): ns(1), ("a b #2", "time"): ns(2), ("a b #3", "time"): ns(3)}


@pytest.mark.parametrize("text, message", [
    ("", "the file is empty"),
    ("make: nothing to be done\n", "found no results in any known format"),
    (b"PK\x03\x04\x14\0\0\0", "not a text file"),
    ('{"benchmarks": [\n{"name": "a", "real_time": oops}]}', "line 2, column 28: cannot read JSON"),
    ('{"benchmarks": [\n{"name": "a"}\n{"name": "b"}]}', "line 3, column 1: cannot read JSON"),
    ('{"context": {}, "benchmarks": [{"na', "damaged or cut off"),
    ('{"benchmarks": [{"name": "a", "real_time": 1, "time_unit": "moons"}]}',
     "cannot convert 'moons' to 'ns'"),
    ('[{"name": "a", "unit": "ns", "value": "1,5"}]', "not a plain number"),
    ('<Catch>\n<TestCase>\n</Section></Catch>', "line 3, column 11: this is not well-formed"),
    ('<!DOCTYPE a [<!ENTITY e "x">]>\n<Catch><TestCase name="&e;"/></Catch>', "not well-formed"),
    ("test a ... bench: many ns/iter\n", "line 1: expected a number"),
    ('{"schema": 2, "runs": []}', "from a newer wick"),
])
def test_a_refusal_names_its_cause(tmp_path, text, message):
    assert message in read(tmp_path, text)["error"]


def test_criterion_messages_in_one_array(tmp_path):
    text = "[" + ",".join(sample("criterion.ndjson").splitlines()) + "]"
    assert values_read(read(tmp_path, text)) == EXPECTED["criterion.ndjson"][1]
