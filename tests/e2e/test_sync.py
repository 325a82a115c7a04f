"""The data branch, with real remotes."""

import gzip
import json
import os
import random
import zlib
from concurrent.futures import ThreadPoolExecutor

import pytest

from report_support import measurement, run
from support import Repo

NO_IDENTITY = {f"GIT_{who}_{what}": None for who in ("AUTHOR", "COMMITTER")
               for what in ("NAME", "EMAIL")}


class Remote:
    def __init__(self, folder):
        self.folder, self.clones = folder, 0
        self.seed = Repo(folder / "seed")
        self.seed.commit({"file": "one"})
        self.sha = self.seed.commit({"file": "two"})
        self.path = folder / "the remote.git"
        self.seed.git("clone", "-q", "--bare", ".", self.path)
        self.git("config", "uploadpack.allowFilter", "true")

    def git(self, *arguments):
        return self.seed.git("--git-dir", self.path, *arguments)

    def clone(self, *options, runs=()):
        """A new clone whose store holds the runs with those numbers."""
        self.clones += 1
        path = self.folder / f"clone {self.clones}"
        self.seed.git("clone", "-q", *options, self.path.as_uri(), path)
        clone = Repo(path)
        for number in runs:
            self.add_run(clone, number)
        return clone

    def add_run(self, clone, number):
        generator = random.Random(number)
        document = run([
            measurement("s/é", [round(generator.gauss(1000, 20), 1) for _ in range(250)], cold=9),
            measurement("s/odd", [generator.random(), 1e-300, 1e300], library="lib 1"),
            measurement("s/bad", [], failure="it\ncrashed")], number, self.sha)
        path = self.folder / f"run {number}.json"
        path.write_text(json.dumps(document))
        clone.wick("import", path)

    def run_files(self):
        return self.git("ls-tree", "-r", "--name-only", "wick-data", "runs").splitlines()


@pytest.fixture
def remote(tmp_path):
    return Remote(tmp_path)


def sync(clone, *arguments):
    report = clone.json("sync", *arguments, env=NO_IDENTITY)
    return report["received"], report["sent"]


def test_runs_travel_both_ways_without_loss_and_only_once(remote):
    one, other = remote.clone(runs=[1, 2]), remote.clone(runs=[3])
    assert [sync(one), sync(other), sync(one)] == [(0, 2), (2, 1), (1, 0)]
    tip = remote.git("rev-parse", "wick-data")
    assert [sync(one), sync(other)] == [(0, 0), (0, 0)]
    assert remote.git("rev-parse", "wick-data") == tip and len(remote.run_files()) == 3
    exported = one.json("export")
    assert exported == other.json("export") and "1e+300" in json.dumps(exported)
    (one.path / ".wick/wick.db").unlink()
    assert sync(one) == (3, 0) and one.json("export") == exported


def test_nothing_to_send_makes_no_branch(remote):
    assert remote.clone().wick("sync").stdout == "Received 0 runs and sent 0.\n"
    assert remote.git("branch", "--list", "wick-data") == ""


def test_the_clone_is_left_as_it_was(remote):
    clone = remote.clone(runs=[1])
    clone.write({"file": "staged", ".git/hooks/pre-push": "#!/bin/sh\nexit 1\n"})
    clone.git("add", "file")
    clone.git("tag", "-a", "-m", "private", "v1")
    clone.git("config", "push.followTags", "true")
    clone.git("config", "user.useConfigOnly", "true")

    def state():
        return (clone.git("status", "--porcelain"), clone.git("show-ref", "--heads", "--tags"),
                (clone.path / ".git/FETCH_HEAD").exists(),
                clone.git("for-each-ref", "refs/wick/scratch"))

    before = state()
    assert [sync(clone), sync(clone)] == [(0, 1), (0, 0)]
    assert state() == before and remote.git("tag") == ""


@pytest.mark.parametrize("options", [["--depth=1"], ["--filter=blob:none", "--sparse"]])
def test_shallow_and_partial_clones(remote, options):
    sync(remote.clone(runs=[1]))
    assert sync(remote.clone(*options, runs=[2])) == (1, 1)
    remote.git("fsck")


def test_twelve_jobs_at_once_lose_nothing(remote):
    clones = [remote.clone(runs=[number]) for number in range(1, 13)]
    with ThreadPoolExecutor(12) as pool:
        assert [sent for _, sent in pool.map(sync, clones)] == [1] * 12
    assert sync(remote.clone()) == (12, 0)
    assert remote.git("log", "--diff-filter=MD", "--format=%H", "wick-data") == ""


def test_jobs_may_share_a_clone(remote):
    sync(remote.clone(runs=[1]))
    clone = remote.clone(runs=[2, 3])
    with ThreadPoolExecutor(4) as pool:
        assert sum(received for received, _ in pool.map(sync, [clone] * 4)) == 1
    assert len(remote.run_files()) == 3


def test_damaged_files_are_named_and_skipped(remote):
    sync(remote.clone(runs=[1, 2]))
    editor = remote.clone("-b", "wick-data")
    victim = editor.path / remote.run_files()[0]
    sound = victim.read_bytes()
    contents = gzip.decompress(sound)
    assert contents.startswith(b"wick-run 2\n{")
    zeros = zlib.compressobj(1, wbits=31)
    damaged = {
        victim.name: (sound[:-30] + bytes([sound[-30] ^ 1]) + sound[-29:], "damaged"),
        "cut": (sound[:100], "damaged"),
        "empty": (b"", "damaged"),
        "copy": (sound, "belongs at another path"),
        "newer": (gzip.compress(contents.replace(b"wick-run 2", b"wick-run 3")), "upgrade wick"),
        "short": (gzip.compress(contents[:-5]), "cut short"),
        "long": (gzip.compress(contents + b"more"), "do not match"),
        "fields": (gzip.compress(contents.replace(b'"sha":"', b'"sha":"x')), "'sha'"),
        "huge": (zeros.compress(bytes(65 << 20)) + zeros.flush(), "over 64 MiB"),
    }
    for name, (data, _) in damaged.items():
        (victim.parent / name).write_bytes(data)
    editor.commit({"NOTES": "not a run, and not in runs/"})
    editor.git("push", "-q")

    result = remote.clone(runs=[3]).wick("sync", "--format", "json")
    report = json.loads(result.stdout)
    assert (report["received"], report["sent"], len(report["skipped"])) == (1, 1, len(damaged))
    for name, (_, reason) in damaged.items():
        line, = (line for line in result.stderr.splitlines() if f"/{name} " in line)
        assert reason in line
    assert remote.git("show", "wick-data:NOTES")


def test_a_refused_push_still_receives_and_loses_nothing(remote):
    sync(remote.clone(runs=[1]))
    hook = remote.path / "hooks/pre-receive"
    hook.write_text("#!/bin/sh\necho read only >&2\nexit 1\n")
    hook.chmod(0o755)
    clone = remote.clone(runs=[2])
    result = clone.wick("sync", status=2)
    assert "read only" in result.stderr and "Received 1 run and sent 0" in result.stdout
    assert sync(clone, "--fetch-only") == (0, 0)
    hook.unlink()
    assert sync(clone) == (0, 1)


def test_a_deleted_branch_is_restored(remote):
    clone = remote.clone(runs=[1])
    assert [sync(clone), sync(clone)] == [(0, 1), (0, 0)]
    remote.git("branch", "-D", "wick-data")
    assert sync(clone) == (0, 1)


def test_another_remote_and_branch(remote):
    arguments = ["--remote", remote.path, "--branch", "perf/data"]
    assert sync(remote.clone(runs=[1]), *arguments) == (0, 1)
    assert sync(remote.seed, *arguments) == (1, 0)


@pytest.mark.parametrize("arguments, complaint", [
    (["--remote", "upstream"], "there is no remote 'upstream'"),
    (["--remote", "../missing.git"], "cannot fetch"),
    (["--branch", "a:b"], "cannot use 'a:b'"),
    (["--branch", "main"], "holds files and no runs"),
])
def test_a_wrong_destination_is_refused(remote, arguments, complaint):
    assert complaint in remote.clone(runs=[1]).wick("sync", *arguments, status=2).stderr
    assert remote.git("for-each-ref", "--format=%(objectname)") == remote.sha


def test_a_lock_that_a_killed_git_left_is_removed(remote):
    sync(remote.clone(runs=[1]))
    clone = remote.clone()
    sync(clone)
    sync(remote.clone(runs=[2]))
    [ref] = clone.path.glob(".git/refs/wick/*")
    ref.with_suffix(".lock").touch()
    os.utime(ref.with_suffix(".lock"), (0, 0))
    assert sync(clone) == (1, 0)
