"""CSV as spreadsheets and people write it."""

import pytest

from import_support import SHA, exported, import_text, ns, read, values, values_read


@pytest.mark.parametrize("text", [
    "benchmark,value,unit\na,1234.5,ns\na,2,us\n",
    "benchmark;value;unit\na;1234,5;ns\na;2;us\n",
    "sep=;\nbenchmark;value;unit\na;1.234,5;ns\na;2.000;ns\n",
    "benchmark;value;unit\na;1\u00a0234,5;ns\na;2,000;us\n",
    'benchmark,value,unit\na,"1,234.5",ns\na,"2,000",ns\n',
    "UNIT\tValue\tBenchmark Name\nns\t1.2345E+03\ta\nµs\t2\ta\n",
    "Nightly results,,\n\nName , Value , Units\n,,\n a , 1234.5 , ns \n\na,2,us,\nEnd of report\n",
    "benchmark,value (us)\na,1.2345\nbenchmark,value (us)\na,2\n",
    "benchmark,value\na,1234.5 ns\na,2us\n",
    "date,benchmark,value,unit\n2026-01-02 03:04:05 +0100,a,1234.5,ns\n"
    "2026-01-02 03:04:05 UTC,a,2,us\n",
])
def test_one_table_in_many_spellings(tmp_path, text):
    assert values_read(read(tmp_path, text)) == {("a", "time"): ns(1234.5, 2000)}


@pytest.mark.parametrize("text, message", [
    ('benchmark,value,unit\na,7,ns\nb,"1,234",ns\n', "line 3: '1,234' may be 1234 or 1.234"),
    ("benchmark;value;unit\nb;1.234;ns\n", "line 2: '1.234' may be 1234 or 1.234"),
    ("benchmark;value;unit\na;1,5;ns\nb;2.5;ns\n", "line 3: the value '2.5' does not fit"),
    ("benchmark,value,unit\na,1,5,ns\n", "line 2: the row has 4 cells and the header 3"),
    ('benchmark,value,unit\n"a\nb",1,ns\nc,fast,ns\n', "line 4: the value 'fast' is not a number"),
    ("benchmark,value,unit\na,12 ms,ns\n", "line 2: the value '12 ms' is not a number in 'ns'"),
    ("benchmark,value\na,1\n", "line 2: the value has no unit"),
    ('benchmark,value,unit\n"a,1,ns\nb,2,ns\n', "line 2: a quote is opened and never closed"),
    ("benchmark,value,Value\n", "line 1: two columns may be the value"),
    ("benchmark,value,unit\na,1,kg\na,2,lb\n", "line 3: cannot convert 'lb' to 'kg'"),
    ("benchmark,metric,value,unit\na,time,1,MB\n", "line 2: cannot convert 'MB' to 'ns'"),
    ("benchmark,value,unit,better\na,1,kg,maybe\n", "line 2: 'maybe' is no direction"),
])
def test_an_ambiguous_file_is_refused_with_its_line(tmp_path, text, message):
    assert message in read(tmp_path, text)["error"]


@pytest.mark.parametrize("unit, metric, value, stored, higher", [
    ("ps", "time", 0.002, "ns", False),
    ("μs/op", "time", 2e3, "ns", False),
    ("Seconds", "time", 2e9, "ns", False),
    ("min", "time", 1.2e11, "ns", False),
    ("ops/us", "throughput", 2e6, "ops/s", True),
    ("iterations per second", "throughput", 2, "ops/s", True),
    ("MiB/s", "throughput", 2 * 2**20, "bytes/s", True),
    ("Mb/s", "throughput", 2, "Mb/s", True),
    ("kB", "size", 2e3, "bytes", False),
    ("allocs/op", "allocations", 2, "count", False),
    ("fps", "value", 2, "fps", True),
])
def test_units(tmp_path, unit, metric, value, stored, higher):
    assert values_read(read(tmp_path, f"benchmark,value,unit\na,2,{unit}\n")) == {
        ("a", metric): ([value], stored, higher)}


@pytest.mark.parametrize("value", ["NaN", "-inf", "", "n/a", "1e999", "-5"])
def test_a_time_that_is_no_time_is_a_failure_and_not_zero(tmp_path, value):
    table = values_read(read(tmp_path, f"benchmark,value,unit\na,{value},ns\nb,0,ns\n"))
    assert "not finite" in table["a", "time"]
    assert table["b", "time"] == ns(0)


def test_flags_settle_what_the_file_leaves_open(tmp_path):
    text = 'benchmark,value,unit\na,"1,234",\nb,5,ms\n'
    import_text(tmp_path, text, "--commit", SHA, "--decimal", ",", "--unit", "points",
                "--better", "higher")
    assert values(exported(tmp_path)) == {
        ("a", "value"): ([1.234], "points", True), ("b", "time"): ns(5e6)}


def test_an_unknown_direction_is_announced(tmp_path):
    result = import_text(tmp_path, "benchmark,value,unit\na,1,points\n", "--commit", SHA)
    assert "--better" in result.stderr
