#!/usr/bin/python3
"""A first `wick sync` of a long history to an empty server on loopback."""

import shutil
import sys
import tempfile
import time
from pathlib import Path

TESTS = Path(__file__).resolve().parent.parent
sys.path[:0] = [str(TESTS), str(TESTS / "e2e")]

from long_history import long_history, parse_options  # noqa: E402
from server_support import Server  # noqa: E402
from support import wick  # noqa: E402


def main():
    options = parse_options(__doc__)
    with long_history(options.commits, options.benchmarks, options.keep) as folder, \
            tempfile.TemporaryDirectory(dir=options.keep) as scratch, \
            Server(Path(scratch).resolve() / "server") as server:
        shutil.copy(folder / ".wick/wick.db", scratch)
        env = {"WICK_TOKEN": server.writer(), "no_proxy": "127.0.0.1"}
        start = time.monotonic()
        result = wick("sync", "--db", "wick.db", "--server", server.url, "--project", "demo",
                      cwd=scratch, env=env)
        seconds = time.monotonic() - start
        assert len(server.everything("runs", limit=1000)) == options.commits
    print(f"{result.stdout.strip()} With {options.benchmarks} benchmarks, it took {seconds:.1f} s.")


if __name__ == "__main__":
    main()
