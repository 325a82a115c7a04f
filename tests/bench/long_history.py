"""The repositories that the scale benchmarks measure. tests/drivers/fill_store.c has the data."""

import argparse
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

from support import BUILD, Repo, environment

TAG_EVERY = 250


def parse_options(description, **more):
    """`more` gives the defaults of further options that are whole numbers."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--commits", type=int, default=10_000)
    parser.add_argument("--benchmarks", type=int, default=200)
    parser.add_argument("--keep", type=Path, metavar="DIR",
                        help="keep the filled stores here, and reuse those that are")
    for name, default in more.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    return parser.parse_args()


def add_commits(repo, commits):
    stream = ""
    for index in range(commits):
        stream += ("commit refs/heads/main\ncommitter test <test@example.invalid> "
                   f"{1600000000 + 3600 * index} +0000\ndata 6\nchange\n")
        if index % TAG_EVERY == 0:
            stream += f"reset refs/tags/v1.{index // TAG_EVERY}\nfrom refs/heads/main\n"
    subprocess.run(["git", "fast-import", "--quiet"], input=stream, text=True, cwd=repo.path,
                   env=environment(), check=True)


def fill(folder, commits, benchmarks):
    repo = Repo(folder)
    add_commits(repo, commits)
    (folder / "shas").write_text(repo.git("rev-list", "--reverse", "main"))
    subprocess.run([BUILD / "tests/fill_store", ".wick/wick.db", str(commits), str(benchmarks),
                    "shas"], cwd=folder, check=True)


@contextmanager
def long_history(commits, benchmarks, keep):
    """Gives a repository with a filled .wick/wick.db, and its commits in the file `shas`."""
    if keep:
        keep.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=keep) as scratch:
        folder = Path(keep or scratch).resolve() / f"{commits}x{benchmarks}"
        if not folder.exists():
            # It gets its name last, so that an interrupted fill is never reused.
            unfinished = Path(scratch) / "unfinished"
            fill(unfinished, commits, benchmarks)
            unfinished.rename(folder)
        yield folder
