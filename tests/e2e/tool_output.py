"""Small files as the tools write them, for the tests of import."""

import json

JMH_HEADER = "Benchmark,Mode,Threads,Score,Unit,Param: maxSize\n"


def go(*lines, package="p", cpu="A", end="PASS\nok  \tp\t2.1s"):
    return "\n".join(["goos: linux", "goarch: amd64", f"pkg: {package}", f"cpu: {cpu}", *lines,
                      end, ""])


def google(program, *rows, **context):
    return json.dumps({"context": {"executable": f"./{program}", "num_cpus": 4, **context},
                       "benchmarks": list(rows)}) + "\n"


def row(name, time, **more):
    return {"name": name, "real_time": time, **more}


def running(target):
    return f"     Running benches/{target}.rs (target/release/deps/{target}-0a1b2c3d4e5f6071)\n"


def criterion(name, time, rate=None):
    return f"{name:24}time:   [{time} ns {time} ns {time} ns]\n" + (
        f"{'':24}thrpt:  [{rate} MB/s {rate} MB/s {rate} MB/s]\n" if rate else "")


def hyperfine(*results):
    return json.dumps({"results": list(results)})


def data_js(entries, tool="go"):
    """Each entry is a commit's SHA, its date and its results."""
    return "window.BENCHMARK_DATA = " + json.dumps({"lastUpdate": 1, "entries": {"B": [
        {"commit": {"id": sha, "timestamp": date}, "tool": tool, "benches": benches}
        for sha, date, benches in entries]}})


def bench(name, value, unit="ns/op", **more):
    return {"name": name, "value": value, "unit": unit, **more}


def go_line(name, time, size):
    """As the action stores a line with two values: whole, and then each on its own."""
    return [bench(name, time, f"ns/op\t {size} B/op"), bench(f"{name} - ns/op", time),
            bench(f"{name} - B/op", size, "B/op")]


def aggregates(name, mean, median):
    return [bench(f"{name}_{kind}", value, "ns/iter")
            for kind, value in [("mean", mean), ("median", median), ("stddev", 1), ("cv", 0.1)]]
