"""What the tests and benchmarks share: the program under test, and scratch repositories."""

import json
import os
import subprocess
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("WICK_BUILD", ROOT / "build")).resolve()
WICK = BUILD / "wick"
SHARED = ROOT.parent / "shared"

SCRIPTED_CONFIG = "suites:\n  s: {worker: ./worker.sh}\n"

GIT_ENVIRONMENT = {
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_AUTHOR_NAME": "test",
    "GIT_AUTHOR_EMAIL": "test@example.invalid",
    "GIT_COMMITTER_NAME": "test",
    "GIT_COMMITTER_EMAIL": "test@example.invalid",
}


def environment(extra=None):
    """Ours without what a CI job may have set, plus `extra`, in which None removes a name."""
    values = {
        name: value
        for name, value in os.environ.items()
        if name == "WICK_CACHE"
        or not name.startswith(("GITHUB_", "WICK_", "GIT_", "RUNNER_", "PYTEST_CURRENT_TEST"))
    }
    values.update(GIT_ENVIRONMENT)
    values.update(extra or {})
    return {name: str(value) for name, value in values.items() if value is not None}


def wick(*arguments, cwd, status=0, env=None, timeout=300, **options):
    """Runs wick and checks its exit status, unless `status` is None."""
    result = subprocess.run(
        [WICK, *map(str, arguments)], cwd=cwd, env=environment(env), timeout=timeout,
        capture_output=True, encoding="utf-8", **options)
    assert "Sanitizer" not in result.stderr and "runtime error:" not in result.stderr, result.stderr
    assert status is None or result.returncode == status, (
        f"exit {result.returncode}, not {status}\n{result.stdout}\n{result.stderr}")
    return result


def rows(report, metric="time"):
    """One metric's entries in a JSON report, by benchmark name."""
    return {row["name"]: row for row in report["benchmarks"] if row["metric"] == metric}


def printing(ns):
    """Shell commands of a harness whose BenchmarkA takes this word's value. With one sample to a
    run, a pass would take three times the rounds."""
    return f"ns={ns}; for _ in 1 2 3; do echo BenchmarkA 1 $ns ns/op; done"


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


class Repo:
    """A real git repository on branch main; created unless it is there."""

    def __init__(self, path):
        self.path = Path(path)
        self.path.mkdir(parents=True, exist_ok=True)
        if not (self.path / ".git").exists():
            self.git("init", "-q", "-b", "main")

    def git(self, *arguments, env=None):
        """Without the process that git would start after each commit, to see about tidying up."""
        result = subprocess.run(
            ["git", "-c", "maintenance.auto=false", *map(str, arguments)], cwd=self.path,
            env=environment(env), capture_output=True, encoding="utf-8")
        assert result.returncode == 0, result.stderr
        return result.stdout.strip()

    def write(self, files):
        """Writes {path: text}. None deletes a file, and a script is made executable."""
        for name, text in files.items():
            path = self.path / name
            if text is None:
                path.unlink()
                continue
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, encoding="utf-8")
            if text.startswith("#!"):
                path.chmod(0o755)

    def commit(self, files=None, message="change"):
        self.write(files or {})
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message)
        return self.git("rev-parse", "HEAD")

    def commit_times(self, times, files=None, message="change"):
        """Commits a scripted suite whose benchmark s/NAME takes times[NAME] ns, a whole number."""
        scripted = {
            "worker.sh": (ROOT / "tests/e2e/scripted_worker.sh").read_text(),
            "times": "".join(f"{value}\t{name}\n" for name, value in times.items()),
        }
        if not (self.path / "wick.yml").exists():
            scripted["wick.yml"] = SCRIPTED_CONFIG
        return self.commit({**scripted, **(files or {})}, message)

    def wick(self, *arguments, **options):
        return wick(*arguments, cwd=self.path, **options)

    def json(self, *arguments, **options):
        return json.loads(self.wick(*arguments, "--format", "json", **options).stdout)
