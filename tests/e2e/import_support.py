"""What the tests of import and export share."""

import json
import subprocess
from pathlib import Path

from support import BUILD, wick

SAMPLES = Path(__file__).parent / "import_samples"
DRIVER = BUILD / "tests" / "import_driver"
SHA = "a" * 40


def sample(name):
    return (SAMPLES / name).read_text(encoding="utf-8")


def write_files(folder, contents):
    """Writes each text or bytes to a file of its own, and gives the paths."""
    paths = [folder / f"input{number}" for number in range(len(contents))]
    for path, content in zip(paths, contents):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    return paths


def read_all(folder, contents, cpu_count=0):
    """What the readers make of each file, without a store."""
    result = subprocess.run(
        [DRIVER, str(cpu_count), *write_files(folder, contents)], capture_output=True)
    assert result.returncode == 0 and not result.stderr, result.stderr
    return [json.loads(line) for line in result.stdout.splitlines()]


def read(folder, content, cpu_count=0):
    return read_all(folder, [content], cpu_count)[0]


def values(runs):
    """{(name, metric): (samples, unit, higher is better)}, or the reason of a failure."""
    table = {}
    for measurement in (entry for run in runs for entry in run["measurements"]):
        key = measurement["name"], measurement["metric"]
        earlier = table[key][0] if key in table else []
        table[key] = measurement.get("failure") or (
            earlier + measurement["samples"], measurement["unit"],
            measurement.get("higher_is_better", False))
    return table


def values_read(outcome):
    assert "error" not in outcome, outcome["error"]
    return values(entry["run"] for entry in outcome["runs"])


def ns(*samples):
    return list(samples), "ns", False


def import_text(folder, text, *arguments, **options):
    """Runs `wick import` on a file with this text."""
    return wick("import", *write_files(folder, [text]), *arguments, cwd=folder, **options)


def exported(folder, *arguments):
    return json.loads(wick("export", *arguments, cwd=folder).stdout)["runs"]
