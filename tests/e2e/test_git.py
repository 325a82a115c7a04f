"""Every kind of repository gives the answers that the git program gives."""

import os
import shlex

import pytest

from build_support import ask, clone, drive
from support import Repo

KINDS = ["plain", "sha256", "worktree", "partial", "sparse", "split-index"]


def make_history(repo):
    repo.commit({"top": "1", "inner/file": "old", ".gitignore": "*.o\n"}, "first")
    repo.git("tag", "v1.9")
    repo.git("checkout", "-q", "-b", "side")
    repo.commit({"side": "1"}, "side")
    repo.git("checkout", "-q", "main")
    repo.commit({"inner/file": "new"}, "second")
    repo.git("tag", "-a", "-m", "candidate", "v1.10-rc1")
    repo.git("merge", "-q", "-m", "a merge\non two lines\n\nand a body", "side")
    repo.git("tag", "-a", "-m", "release", "v1.10")
    repo.git("tag", "-a", "-m", "a tag of a tag", "nested/latest", "v1.10")
    repo.git("tag", "not-a-commit", "HEAD:top")
    return repo


@pytest.fixture(params=KINDS)
def any_repo(request, tmp_path):
    path = tmp_path / "the repository"
    if request.param == "sha256":
        Repo(tmp_path / "helper").git("init", "-q", "-b", "main", "--object-format=sha256", path)
        return make_history(Repo(path))
    origin = make_history(Repo(tmp_path / "origin"))
    if request.param == "worktree":
        origin.git("worktree", "add", "-q", "--detach", path)
        return Repo(path)
    flags = {"partial": ["--filter=blob:none"], "sparse": ["--filter=blob:none", "--sparse"]}
    repo = clone(origin, path, *flags.get(request.param, []))
    if request.param == "split-index":
        repo.git("update-index", "--split-index")
    return repo


def test_commits_and_history(any_repo):
    repo = any_repo
    first, second, side, merge = repo.git("rev-parse", "HEAD~2", "HEAD^", "HEAD^2", "HEAD").split()
    assert ask(repo.path, "root") == [str(repo.path)]
    assert ask(repo, "commit", "v1.10") == [
        merge, "a merge on two lines", repo.git("log", "-1", "--format=%ct"),
        f"parent {second}", f"parent {side}", "tag nested/latest", "tag v1.10"]
    assert ask(repo, "tags", "v*") == [f"v1.9 {first}", f"v1.10-rc1 {second}", f"v1.10 {merge}"]
    assert ask(repo, "first-parents", "HEAD") == [first, second, merge]
    assert ask(repo, "first-parents", "HEAD", side) == [second, merge]
    assert ask(repo, "merge-base", second, side) == [first]
    assert ask(repo, "file", first, "inner/file") == ["old"]
    assert ask(repo, "file", first, "side") == ["(absent)"]
    assert ask(repo, "file", first, "inner") == ["(absent)"]
    for revision in ["v2", "--all", "HEAD~9", "not-a-commit"]:
        assert f"revision '{revision}'" in drive(
            "git_driver", repo, "commit", revision, status=2).stderr


def test_changes(any_repo):
    any_repo.write({"ignored.o": ""})
    assert ask(any_repo, "changes") == []
    any_repo.write({"top": "2", "side": None, "new folder/new": ""})
    assert sorted(ask(any_repo, "changes")) == ["new folder/new", "side", "top"]


def test_a_shallow_clone_knows_the_parents_it_lacks(repo, tmp_path):
    make_history(repo)
    shallow = clone(repo, tmp_path / "shallow", "--depth=1")
    head, parent = repo.git("rev-parse", "HEAD", "HEAD^").split()
    assert f"parent {parent}" in ask(shallow, "commit", "HEAD")
    assert ask(shallow, "first-parents", "HEAD") == [head]
    assert "git fetch --unshallow" in drive(
        "git_driver", shallow, "commit", "HEAD^", status=2).stderr

    shallow.git("fetch", "-q", "--deepen=1")
    assert ask(shallow, "first-parents", "HEAD") == [parent, head]
    assert ask(shallow, "merge-base", "HEAD^1", "HEAD^2") == []


def test_versions_are_ordered_as_releases_are(repo):
    repo.commit()
    order = ["v0.9", "1.0-alpha", "v1.0-beta.2", "v1.0-beta.11", "v1.0rc1", "v1.0", "v1.0a",
             "v1.0.1", "v1.02", "v1.10", "v99999999999999999999999"]
    for name in order:
        repo.git("tag", name)
    assert [line.split()[0] for line in ask(repo, "tags")] == order


def test_outside_a_repository(tmp_path):
    assert "is not in a git repository" in drive("git_driver", tmp_path, "root", status=2).stderr


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give files away")
def test_a_repository_of_another_user(repo, tmp_path):
    sha = repo.commit({"file": "1", "folder/file": "1"})
    repo.git("sparse-checkout", "set")
    for path in [repo.path, *repo.path.rglob("*")]:
        os.chown(path, 12345, 12345)
    own_config = {"GIT_CONFIG_GLOBAL": tmp_path / "gitconfig", "SUDO_UID": None}

    message = drive("git_driver", repo, "root", status=2, env=own_config).stderr
    workspace = {**own_config, "GITHUB_WORKSPACE": repo.path}
    assert ask(repo, "commit", "HEAD", env=workspace)[0] == sha
    assert ask(repo, "changes", env=workspace) == []

    fix = shlex.split(message.split("run: git ")[1])
    Repo(tmp_path / "elsewhere").git(*fix, env=own_config)
    assert ask(repo, "commit", "HEAD", env=own_config)[0] == sha
