"""Large and deep files. Work is counted in instructions, so the machine's speed does not matter."""

import json
import re
import shutil
import subprocess

import pytest

from import_support import DRIVER, SHA, read, write_files
from support import wick


@pytest.mark.parametrize("text, message", [
    ("[" * 100000, "no results"),
    ('{"a":' * 100000, "line 1, column 5001: cannot read JSON"),
    ("<Catch>" + "<Section>" * 100000, "nested over the limit of 64"),
    ("<Catch " + " ".join(f'a{n}="1"' for n in range(50000)) + "/>", "tag is over the limit"),
    ("Benchmark" + "A" * 5000 + " 1 1 ns/op\n", "over the limit of 4096 bytes"),
    ("benchmark,value" + ",x" * 300 + "\n", "over the limit of 256 columns"),
], ids=range(6))
def test_beyond_a_limit(tmp_path, text, message):
    assert message in read(tmp_path, text)["error"]


def test_a_huge_file_is_refused_unread(tmp_path):
    with open(tmp_path / "huge", "wb") as file:
        file.truncate(2**36)
    assert "limit" in wick("import", "huge", "--commit", SHA, cwd=tmp_path, status=2).stderr


def lines(template, count):
    return "".join(template.replace("@", str(number)) + "\n" for number in range(count))


def listed(before, entry, after):
    return lambda count: before + lines(entry + ",", count)[:-2] + after


def repeated(before, line, after=""):
    return lambda count: before + lines(line, count) + after


CATCH2_HEADER = "benchmark name      samples  iterations  mean\n" + "-" * 79 + "\n"
RUN = json.dumps({"schema": 1, "id": "0" * 32, "commit": {"sha": SHA}, "testbed": {},
                  "measurements": [{"name": "a@", "metric": "m", "unit": "", "samples": [1]}]})

# Each makes a file of so many parts.
READABLE = {
    "Google Benchmark": listed('{"benchmarks":[', '{"name":"b@_mean","real_time":1}', "]}"),
    "counters": listed('{"benchmarks":[{"name":"b","real_time":1,', '"c@":1', "}]}"),
    "pytest": listed('{"benchmarks":[', '{"name":"b@","stats":{"median":1}}', "]}"),
    "samples": listed('{"results":[{"command":"a","times":[', "@", "]}]}"),
    "JMH": listed("[", '{"benchmark":"b@","mode":"ss","primaryMetric":{"scoreUnit":"s"}}', "]"),
    "BenchmarkDotNet": listed('{"Benchmarks":[', '{"FullName":"b@"}', "]}"),
    "Criterion JSON": repeated(
        "", '{"reason":"benchmark-complete","id":"b@","typical":{"estimate":1,"unit":"ns"}}'),
    "Bencher": listed("{", '"b@":{"latency":{"value":1}}', "}"),
    "one name": listed("[", '{"name":"b","unit":"ns","value":1}', "]"),
    "data.js": listed('{"entries":{"s":[', '{"commit":{"id":"@"},"benches":[{"name":"b"}]}', "]}}"),
    "wick": listed('{"schema":1,"runs":[', RUN, "]}"),
    "Go": repeated("", "pkg: p@\nBenchmarkB@-2 1 1 ns/op 1 u@/op"),
    "Go JSON": repeated("", '{"Action":"output","Output":"BenchmarkB@ 1 1 ns/op\\n"}'),
    "cargo": repeated("", "test b@ ... bench: 1 ns/iter (+/- 1)"),
    "Criterion": repeated("", "b@   time: [1 ns 1 ns 1 ns]"),
    "Catch2": repeated(CATCH2_HEADER, "b@   1  1  1 ns"),
    "Catch2 XML": repeated("", '<Catch><BenchmarkResults name="b@"/></Catch>'),
    "CSV": repeated("commit,benchmark,value,unit\n", "c@,b@,1,ns"),
}
UNREADABLE = {
    "damaged JSON": repeated("", '{"a": [oops', "}"),
    "one line": lambda count: "Benchmark [a] time: " * 20 * count,
    "escapes": lambda count: "\x1b]x" * 20 * count,
}


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("valgrind"), reason="needs Valgrind")
def test_four_times_the_file_is_four_times_the_work(tmp_path):
    shapes = {**READABLE, **UNREADABLE}
    paths = write_files(tmp_path, [make(size) for make in shapes.values() for size in (100, 400)])
    output = subprocess.run(
        ["valgrind", "--tool=callgrind", "--zero-before=import_read", "--dump-after=import_read",
         f"--callgrind-out-file={tmp_path}/count", DRIVER, "0", *paths],
        capture_output=True, check=True).stdout.splitlines()
    counts = [int(re.search(r"^summary: (\d+)", (tmp_path / f"count.{n + 1}").read_text(), re.M)[1])
              for n in range(len(paths))]
    for name, small, large, outcome in zip(shapes, counts[::2], counts[1::2], output[1::2]):
        assert ("error" in json.loads(outcome)) == (name in UNREADABLE), name
        assert 2 < large / small < 4.6, name
