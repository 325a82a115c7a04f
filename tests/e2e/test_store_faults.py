"""A full disk, a read-only folder, a damaged or newer database, and many writers."""

import json
import os
import random
import re
import resource
import shutil
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from report_support import measurement, run
from store_support import (FORMAT_1_RUNS, LATEST_SCHEMA, holds, query, stored_runs, write_export,
                           write_old_database)
from support import SCRIPTED_CONFIG, WICK, Repo, environment, wick

QUICK_CONFIG = "measure: {samples: 3, processes: 1}\nhistory: {reference: none}\n" + SCRIPTED_CONFIG
PAGE = 4096


@pytest.fixture
def database(tmp_path):
    write_old_database(tmp_path / "wick.db", 2)
    assert holds(stored_runs(tmp_path / "wick.db"), FORMAT_1_RUNS)
    return tmp_path / "wick.db"


def large_run():
    generator = random.Random(1)
    return run([measurement("s/a", [generator.random() for _ in range(40000)])])


def on_a_small_disk(repo, database, script):
    """Runs shell lines with a copy of the database on a disk, $DISK, that has 128 KiB to spare.
    What is then on that disk replaces the database."""
    private = ["unshare", "--map-root-user", "--mount", "sh", "-ec"]
    disk = database.with_name("disk")
    disk.mkdir()
    mount = f'mount -t tmpfs -o size={database.stat().st_size + 32 * PAGE} none "$DISK"'
    env = environment({"DISK": disk, "WICK": WICK, "TMPDIR": disk})
    if subprocess.run([*private, mount], env=env, capture_output=True).returncode:
        pytest.skip("this machine allows no private mount")
    lines = f'{mount}; cp "$0" "$DISK"; {script} || echo "exit $?"; cp "$DISK"/wick.db* "$1"'
    result = subprocess.run([*private, lines, database, database.parent], cwd=repo.path, env=env,
                            capture_output=True, text=True)
    assert (result.returncode, result.stdout) == (0, "exit 2\n"), result.stderr
    assert "is full: free some space" in result.stderr
    return result.stderr


def test_an_import_that_fills_the_disk_is_undone(repo, database):
    before = stored_runs(database)
    write_export(repo.path / "runs.json", [run([measurement("s/a", [1])], 2), large_run()])
    on_a_small_disk(repo, database, '"$WICK" import runs.json --db "$DISK/wick.db"')
    assert stored_runs(database) == before


@pytest.mark.parametrize("revisions", ["HEAD", "HEAD~2..HEAD"])
def test_a_run_survives_a_disk_that_fills_meanwhile(repo, database, revisions):
    repo.commit()
    for time in 100, 200:
        repo.commit_times({"a": time}, {"wick.yml": QUICK_CONFIG.replace(
            "./worker.sh", "'cat /dev/zero >$DISK/filler || ./worker.sh'")})
    said = on_a_small_disk(repo, database, f'"$WICK" run {revisions} --db "$DISK/wick.db"')
    [kept] = re.findall("'wick import (.*)' records this run", said)
    repo.wick("import", kept, "--db", database)
    os.remove(kept)
    stored = stored_runs(database)
    [new] = stored.keys() - FORMAT_1_RUNS.keys()
    assert holds(stored, FORMAT_1_RUNS)
    assert stored[new]["measurements"][0]["samples"] == [200 if revisions == "HEAD" else 100] * 3


def test_a_limit_on_the_size_of_files(repo, database):
    before, size = stored_runs(database), database.stat().st_size + PAGE
    write_export(repo.path / "runs.json", [large_run()])
    result = repo.wick("import", "runs.json", "--db", database, status=2,
                       preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size)))
    assert "disk or quota full" in result.stderr and stored_runs(database) == before


@pytest.fixture
def visitor():
    """A repository, and a function that runs wick in it as a user who may only read it."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        folder.chmod(0o755)
        program = shutil.copy(WICK, folder)
        repo = Repo(folder / "repository")
        repo.commit_times({"a": 100})
        write_export(repo.path / "runs.json", [run([measurement("s/a", [1])])])
        # Root may write to anything.
        user = {"user": 65534, "group": 65534, "extra_groups": []} if os.geteuid() == 0 else {}

        def visit(*arguments, status):
            if user:
                subprocess.run(["chown", "-R", "65534", repo.path], check=True)
            repo.path.chmod(0o555)
            result = subprocess.run(
                [program, *arguments], cwd=repo.path, capture_output=True, text=True,
                env=environment({"HOME": folder}), **user)
            assert result.returncode == status, result.stderr
            return result
        yield repo, visit


@pytest.mark.parametrize("schema", [1, 2, "latest"])
def test_a_read_only_folder_can_be_read_and_refuses_to_record(visitor, schema):
    repo, visit = visitor
    database = repo.path / "wick.db"
    write_old_database(database, schema)
    if schema == "latest":
        stored_runs(database)
    before = database.read_bytes()
    runs = json.loads(visit("export", "--db", "wick.db", status=0).stdout)["runs"]
    assert holds(runs, list(FORMAT_1_RUNS.values()))
    for command in ["import", "runs.json"], ["run"]:
        assert visit(*command, "--db", "wick.db", status=2).stderr.endswith(
            "'wick.db' is read-only: make it and its folder writable, or name another with --db\n")
    assert database.read_bytes() == before


@pytest.mark.parametrize("flags", [[], ["--db", "new.db"]])
def test_a_read_only_folder_without_a_database(visitor, flags):
    _, visit = visitor
    assert "with --db" in visit("import", "runs.json", *flags, status=2).stderr


def overwrite(path, offset, data):
    with open(path, "r+b") as file:
        file.seek(offset)
        file.write(data)


def ruin_table(path, table):
    [(page,)] = query(path, f"SELECT rootpage FROM sqlite_master WHERE name = '{table}'")
    overwrite(path, (page - 1) * PAGE, b"\xff" * PAGE)


DAMAGE = {
    "header": lambda path: overwrite(path, 0, b"not a database"),
    "cut short": lambda path: os.truncate(path, path.stat().st_size // 2),
    "page": lambda path: ruin_table(path, "measurements"),
    "schema": lambda path: overwrite(path, path.read_bytes().index(b"cold REAL"), b"gold"),
    "samples": lambda path: query(path, "UPDATE measurements SET samples = x'02'"),
    "report": lambda path: query(path, "UPDATE comparisons SET report = '{'"),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_database_is_named_and_left_alone(repo, database, damage):
    DAMAGE[damage](database)
    before = database.read_bytes()
    result = repo.wick("export", "--db", database, status=2)
    assert "damaged" in result.stderr and "move it aside" in result.stderr
    assert result.stdout == "" and database.read_bytes() == before


@pytest.mark.parametrize("command", ["run", "export", "sync", "history"])
def test_a_newer_database_is_left_alone(repo, database, command):
    repo.commit_times({"a": 100})
    query(database, f"PRAGMA user_version = {LATEST_SCHEMA + 1}")
    before = database.read_bytes()
    assert "upgrade wick" in repo.wick(command, "--db", database, status=2).stderr
    assert database.read_bytes() == before


@pytest.mark.parametrize("schema", [None, 1, 2])
def test_sixteen_writers_create_or_migrate_one_store(tmp_path, schema):
    database, expected = tmp_path / "wick.db", {}
    if schema:
        write_old_database(database, schema)
        expected.update(FORMAT_1_RUNS)
    # An import reads its file before it opens the store, so pipes hold them all at the start.
    writers = [subprocess.Popen([WICK, "import", "-", "--db", database], stdin=subprocess.PIPE,
                                cwd=tmp_path, env=environment()) for _ in range(16)]
    for number, writer in enumerate(writers):
        document = run([measurement("s/shared", [number]), measurement(f"s/{number}", [1])], number)
        expected[document["id"]] = document
        writer.stdin.write(json.dumps(document).encode() + b" " * 100000)
        writer.stdin.flush()
    for writer in writers:
        writer.stdin.close()
    assert [writer.wait() for writer in writers] == [0] * 16
    stored = stored_runs(database)
    assert holds(stored, expected) and len(stored) == len(expected)


def test_sixteen_runs_share_a_new_store_and_a_new_cache(repo, tmp_path):
    repo.commit_times({"a": 100}, {"wick.yml": QUICK_CONFIG})
    env = {"WICK_CACHE": tmp_path / "cache"}
    with ThreadPoolExecutor(16) as pool:
        list(pool.map(lambda _: wick("run", cwd=repo.path, env=env), range(16)))
    runs = stored_runs(repo.path / ".wick/wick.db").values()
    assert [each["measurements"][0]["samples"] for each in runs] == [[100] * 3] * 16
