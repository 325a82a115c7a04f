"""A remote that a developer pushes to, and a clone of it that a watcher runs in."""

import contextlib
import json
import os
import signal
import sqlite3
import subprocess

from support import SCRIPTED_CONFIG, WICK, Repo, environment, wick

# $BUILD_HOOK stands for the machine: a script that every build runs first.
FULL_CONFIG = SCRIPTED_CONFIG + """
measure: {samples: 4, processes: 2, instructions: false}
build: |
  if [ -s "$BUILD_HOOK" ]; then . "$BUILD_HOOK"; fi
  test ! -e broken
"""
CONFIG = FULL_CONFIG + "history: {reference: none}\n"  # half the time


class Watched:
    """`dev` pushes to `remote`, and the watcher works in `clone`."""

    def __init__(self, root, *clone_flags, times=(1000,), config=CONFIG):
        self.root, self.remote, self.clone = root, root / "remote.git", root / "clone"
        self.dev = Repo(root / "dev")
        self.dev.git("init", "-q", "--bare", "-b", "main", self.remote)
        self.dev.git("remote", "add", "origin", self.remote)
        self.hook = root / "hook"
        self.config, self.count = config, 0
        self.first = self.push(*times)
        self.dev.git("clone", "-q", *clone_flags, self.remote.as_uri(), self.clone)
        # With a compiler, each of these empty caches would begin by compiling libwick.
        self.env = {"BUILD_HOOK": self.hook, "WICK_CACHE": root / "cache", "CC": "no-compiler",
                    "WICK_LOCK": f"test-{os.getpid()}"}

    def commit(self, value, files=None):
        """`value` is s/a's time, a dict of times, or None for a commit that does not build."""
        self.count += 1
        files = {"wick.yml": self.config, "count": str(self.count), **(files or {})}
        if value is None or (self.dev.path / "broken").exists():
            files["broken"] = "" if value is None else None
        times = value if isinstance(value, dict) else {"a": value or 1}
        return self.dev.commit_times(times, files, f"commit {self.count}")

    def push(self, *values):
        """Commits each value, and pushes the current branch, by force if need be."""
        shas = [self.commit(value) for value in values]
        self.dev.git("push", "-q", "--force", "origin", "HEAD")
        return shas

    def tag(self, name, revision="HEAD"):
        self.dev.git("tag", "-f", "-a", "-m", name, name, revision)
        self.dev.git("push", "-q", "--force", "origin", f"refs/tags/{name}")

    def git(self, *arguments):
        return self.dev.git("-C", self.clone, *arguments)

    def wick(self, *arguments, env=None, **options):
        return wick(*arguments, cwd=self.clone, env={**self.env, **(env or {})}, **options)

    def once(self, *arguments, **options):
        """One poll, as a list of (commit, verdict)."""
        self.last = self.wick("watch", "--once", "--format=json", *arguments, **options)
        entries = json.loads(self.last.stdout)["commits"] if self.last.stdout else []
        return [(entry["commit"], entry["verdict"]) for entry in entries]

    @contextlib.contextmanager
    def running(self, *arguments, env=None):
        """A watcher with its `log`. At the end it gets SIGTERM, unless it has ended."""
        self.count += 1
        path = self.root / f"log-{self.count}"
        with path.open("w") as log:
            process = subprocess.Popen(
                [WICK, "watch", "--interval=50ms", *arguments], cwd=self.clone, stderr=log,
                env=environment({**self.env, **(env or {})}))
        process.log = path.read_text
        try:
            yield process
            process.send_signal(signal.SIGTERM)
            assert process.wait(60) in (0, -signal.SIGKILL), process.log()
        finally:
            process.kill()
            process.wait()
        assert "Sanitizer" not in process.log() and "runtime error:" not in process.log()

    def query(self, text):
        path = self.clone / ".wick/wick.db"
        with contextlib.closing(sqlite3.connect(path, timeout=60)) as database:
            return database.execute(text).fetchall()

    def compared(self):
        """Every recorded comparison, in order, as (base, head, verdict)."""
        return self.query("SELECT base, head, outcome FROM comparisons ORDER BY id")

    def measured(self):
        """The commit of every full run, in order."""
        return [sha for sha, in self.query("SELECT sha FROM runs WHERE source = 'run' ORDER BY id")]

    def has_reached(self, sha):
        with contextlib.suppress(sqlite3.OperationalError):  # before the store is made
            return (sha,) in self.query("SELECT sha FROM watched_refs")
