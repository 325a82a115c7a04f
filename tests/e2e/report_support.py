"""Made-up runs and comparisons, and the driver that renders them."""

import json
import subprocess

from support import BUILD

BASE, HEAD = "a" * 40, "b" * 40
EXACT_METRICS = {"size": "bytes", "allocations": "count", "peak_heap": "bytes",
                 "instructions": "count"}
TESTBED = {"cpu": "Example CPU", "cores": 4, "memory_bytes": 2**34, "kernel": "Linux 6.1",
           "compiler": "gcc 12.2.0", "flags": "-O2"}

# What a benchmark, a commit or a log might be called by someone careless or unkind.
AWKWARD = [
    "@octocat and @org/team", "fixes #12 and GH-13", "<img src=x onerror=alert(1)>",
    "</details><h1>big</h1>", "[click](https://example.invalid)", "www.example.invalid",
    "https://example.invalid/x", "a|b \\| c", "`tick` ``two``", "`" * 100, "```\n# out\n```",
    "**bold** _it_ ~~no~~", "- item", "1. item", "# title", "<!-- wick -->", "&lt; :tada: $x$",
    "me@example.invalid", "<!channel> <@U123> @everyone", "\x1b[31mred\r\nline", "ends in \\",
]


def side(value, samples=250):
    spread = 0.01 if samples > 1 else 0
    return {"value": value, "low": value * (1 - 3 * spread), "open": value * (1 - spread),
            "close": value * (1 + spread), "high": value * (1 + 8 * spread), "mean": value,
            "samples": samples}


def row(name, verdict="unchanged", change=0.0, metric="time", **fields):
    exact = metric in EXACT_METRICS
    margin, samples = (0, 1) if exact else (0.01, 250)
    return {"name": name, "metric": metric, "unit": EXACT_METRICS.get(metric, "ns"),
            "verdict": verdict, "change": change, "interval": [change - margin, change + margin],
            "rounds": 20, "base": side(1e6, samples), "head": side(1e6 * (1 + change), samples),
            "threshold": 0.02, "gates": not exact, **fields}


def failed_row(name, note):
    return {"name": name, "metric": "time", "unit": "ns", "verdict": "failed", "note": note}


def cause(function, growth=12000):
    return {"function": function, "file": "src/parse.c", "line": 12, "unit": "count",
            "base": 10000, "head": 10000 + growth}


def comparison(rows, verdict="regression", base=BASE, head=HEAD, **fields):
    return {"schema": 1, "base": base, "head": head, "verdict": verdict, "benchmarks": rows,
            "seconds": 12, "testbed": TESTBED, **fields}


def measurement(name, samples, metric="time", **fields):
    return {"name": name, "metric": metric, "unit": EXACT_METRICS.get(metric, "ns"),
            "samples": samples, **fields}


def run(measurements, number=1, sha=HEAD):
    return {"schema": 1, "id": f"{number:032x}", "commit": {"sha": sha, "subject": "a change"},
            "measured_at": 1700000000 + number, "source": "run", "testbed": TESTBED,
            "measurements": measurements}


def render(document, output_format, limit=0, colour=False, status=0):
    kind = "run" if "measurements" in document else "comparison"
    result = subprocess.run(
        [BUILD / "tests/render", kind, output_format, str(limit), *["colour"] * colour],
        input=json.dumps(document).encode(), capture_output=True, timeout=120)
    assert result.returncode == status, result.stderr
    return (result.stderr if status else result.stdout).decode()
