"""What a build finds in its folder: commits, the working tree, submodules and overlays."""

import os
import shutil

import pytest

from build_support import ALLOW_FILES, ask, build, build_error, clone, config, contents
from support import Repo


def state_of(folder):
    return {path: (path.lstat().st_mtime_ns, path.lstat().st_size) for path in folder.rglob("*")}


@pytest.mark.parametrize("attributes", ["", "*.bat eol=crlf\n"], ids=["libgit2", "git"])
def test_a_commit_is_checked_out_without_touching_the_repository(repo, attributes):
    os.symlink("a folder/é x", repo.path / "link")
    files = {"a folder/é x": "old", "run": "#!/bin/sh\n", ".gitattributes": attributes}
    old = repo.commit({**files, "a.bat": "1\n", **config()})
    repo.commit({"a folder/é x": "new", "later": ""})
    repo.write({"staged": "", "run": "edited"})
    repo.git("add", "staged")
    before = state_of(repo.path)

    built = build(repo, old, env={"GIT_INDEX_FILE": repo.path / ".git/index"})
    assert contents(built.path) == {
        **files, "link": "-> a folder/é x", "a.bat": "1\r\n" if attributes else "1\n"}
    assert os.access(built.path / "run", os.X_OK) and not os.access(built.path / "a.bat", os.X_OK)
    build(repo, ".")
    assert state_of(repo.path) == before


def test_a_snapshot_has_untracked_files_but_not_ignored_ones(repo):
    repo.commit({"kept": "1", "edited": "1", "deleted": "1", "was a file": "1",
                 "was a folder/x": "1", ".gitignore": "*.o\n", **config()})
    assert build(repo, ".").directory == build(repo, "HEAD").directory

    shutil.rmtree(repo.path / "was a folder")
    repo.write({"deleted": None, "was a file": None, "stale.o": ""})
    changed = {"edited": "2", "new/file": "3", "was a file/x": "4", "was a folder": "5"}
    repo.write(changed)
    snapshot = build(repo, ".")
    assert contents(snapshot.path) == {"kept": "1", ".gitignore": "*.o\n", **changed}
    assert build(repo, repo.commit()).directory == snapshot.directory


def test_a_sparse_partial_clone_is_built_whole(repo, tmp_path):
    old = {f"outside/{number}": f"old {number} {tmp_path}" for number in range(5)}
    repo.commit({**old, **config()})
    repo.commit({name: "new" for name in old})
    sparse = clone(repo, tmp_path / "sparse", "--filter=blob:none", "--sparse")

    repo.path.rename(tmp_path / "away")
    assert "clone without a filter" in build_error(sparse, "HEAD^")
    (tmp_path / "away").rename(repo.path)

    packs = sparse.path / ".git/objects/pack"
    count = len(list(packs.glob("*.pack")))
    assert contents(build(sparse, "HEAD^").path) == old
    assert len(list(packs.glob("*.pack"))) == count + 1, "one fetch brings every file"
    sparse.write({"top": "1"})
    assert contents(build(sparse, ".").path) == {"top": "1", **{name: "new" for name in old}}
    assert not (sparse.path / "outside").exists()


def test_a_sha256_repository(repo, tmp_path):
    repo.git("init", "-q", "--object-format=sha256", tmp_path / "long")
    long = Repo(tmp_path / "long")
    long.commit({"a": "1", **config()})
    long.write({"b": "2"})
    assert contents(build(long, ".").path) == {"a": "1", "b": "2"}
    sha = long.commit(config("git log -1 --format=%H > version"))
    assert build(long, "HEAD", "cat version").output.strip() == sha


@pytest.fixture
def parent(repo, tmp_path):
    """Has the submodule 'third party/lib', at two versions, which has the submodule 'deep'."""
    deep, library = Repo(tmp_path / "deep"), Repo(tmp_path / "library")
    deep.commit({"file": f"deep {tmp_path}"})
    library.git("submodule", "add", "-q", "../deep", "deep", env=ALLOW_FILES)
    library.commit({"version": "1"})
    repo.git("submodule", "add", "-q", "--name", "lib", "../library", "third party/lib",
             env=ALLOW_FILES)
    repo.commit(config())
    library.commit({"version": "2"})
    repo.git("submodule", "update", "-q", "--init", "--remote", "--recursive", env=ALLOW_FILES)
    repo.commit()
    return repo


def library_version(built):
    assert (built.path / "third party/lib/deep/file").read_text().startswith("deep")
    assert list(built.path.rglob(".git")) == [built.path / ".git"]
    return (built.path / "third party/lib/version").read_text()


def test_submodules_come_from_the_users_clones(parent, tmp_path):
    shutil.rmtree(tmp_path / "library")
    assert ask(parent, "changes") == []
    assert library_version(build(parent, "HEAD^")) == "1"

    parent.git("worktree", "add", "-q", tmp_path / "linked")
    assert library_version(build(tmp_path / "linked")) == "2"

    parent.write({"third party/lib/version": "edited"})
    assert library_version(build(parent, ".")) == "edited"

    parent.git("rm", "-qf", "third party/lib")
    assert library_version(build(parent, "HEAD^", "--rebuild")) == "1"


def test_a_build_may_update_its_submodules(parent):
    parent.commit(config("git submodule update --init --recursive; git status --short > ../status"))
    built = build(parent)
    assert (built.path / "third party/lib/version").read_text() == "2"
    assert (built.path.parent / "status").read_text() == ""


def test_a_missing_submodule_is_fetched_aside(parent, tmp_path):
    fresh = clone(parent, tmp_path / "fresh")
    assert "git submodule update --init" in build_error(fresh)
    fresh.git("config", "protocol.file.allow", "always")
    assert library_version(build(fresh, "HEAD^")) == "1"
    assert not (fresh.path / ".git/modules").exists()

    shutil.rmtree(tmp_path / "library")
    fresh.git("config", "submodule.lib.update", "none")
    assert list((build(fresh).path / "third party/lib").iterdir()) == []


@pytest.mark.skipif(not shutil.which("git-lfs"), reason="git-lfs is not installed")
def test_lfs_files(repo, tmp_path):
    repo.git("lfs", "install", "--local")
    repo.git("lfs", "track", "*.bin")
    repo.commit({"data.bin": "old", **config()})
    repo.commit({"data.bin": "new"})
    assert ask(repo, "changes") == []
    assert (build(repo, "HEAD^").path / "data.bin").read_text() == "old"
    assert "'data.bin' is only a Git LFS pointer" in build(clone(repo, tmp_path / "plain")).log


def test_overlay_gives_an_old_commit_the_newer_files(repo):
    overlay = config(more="overlay: [bench.c, ./data/, '**/*_test.go', 'inc/*.h']")
    repo.commit({"lib.c": "old", "data/gone": "old", "inc/sub/b.h": "old", "bench.c/x": "old"})
    shutil.rmtree(repo.path / "bench.c")
    laid = {"bench.c": "new", "data/sub/a": "new", "a_test.go": "new", "p/q/b_test.go": "new",
            "inc/a.h": "new"}
    repo.commit({**laid, "lib.c": "new", "data/gone": None, "inc/sub/b.h": "new", **overlay})
    kept = {"lib.c": "old", "inc/sub/b.h": "old"}
    assert contents(build(repo, "HEAD^", newer="HEAD").path) == {**laid, **kept}

    repo.write({"bench.c": "edited"})
    assert contents(build(repo, "HEAD^", newer=".").path) == {**laid, **kept, "bench.c": "edited"}
    in_root = {"CONFIG": repo.path / "wick.yml"}
    assert contents(build(repo, "HEAD^", newer="HEAD", env=in_root).path) == {**laid, **kept}


def test_overlay_beside_an_outside_config_comes_first(repo, tmp_path):
    repo.commit({"lib.c": "repo", "bench.c": "repo"})
    repo.commit({"data": "newer"})
    outside = Repo(tmp_path / "my benchmarks")
    outside.write({"bench.c": "outside", **config(more="overlay: ['*.c', data]")})
    env = {"CONFIG": outside.path / "wick.yml"}
    assert contents(build(repo, "HEAD^", newer="HEAD", env=env).path) == {
        "lib.c": "repo", "bench.c": "outside", "data": "newer"}


@pytest.mark.parametrize("pattern", ["bnech.c", "../bench.c", "/bench.c"])
def test_an_overlay_that_matches_nothing_is_an_error(repo, pattern):
    repo.commit({"bench.c": "", **config(more=f"overlay: [{pattern}]")})
    assert pattern in build_error(repo)
