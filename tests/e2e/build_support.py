"""Calls core/git/git.h and runner/build/build.h through their drivers."""

import json
import os
import shutil
import subprocess
from pathlib import Path
from types import SimpleNamespace

import pytest

from support import BUILD, Repo, environment

DRIVERS = BUILD / "tests"
# Lets git take submodules from folders.
ALLOW_FILES = {"GIT_ALLOW_PROTOCOL": "file"}


def drive(driver, repo, *arguments, status=0, env=None):
    result = subprocess.run(
        [DRIVERS / driver, *map(str, arguments)], cwd=getattr(repo, "path", repo),
        env=environment(env), capture_output=True, encoding="utf-8", timeout=120)
    assert "Sanitizer" not in result.stderr and "runtime error:" not in result.stderr, result.stderr
    assert result.returncode == status, result.stderr
    return result


def needs(program):
    if not shutil.which(program):
        pytest.skip(f"{program} is not installed")


def ask(repo, *question, **options):
    return drive("git_driver", repo, *question, **options).stdout.splitlines()


def config(command=None, more=""):
    """The files of a wick.yml with this build command."""
    line = f"build: {json.dumps(command)}\n" if command else ""
    return {"wick.yml": f"{line}{more}\nsuites:\n  s: {{worker: ./bench}}\n"}


def build_variants(repo, revision="HEAD", *arguments, newer=None, **options):
    result = drive("build_driver", repo, revision, newer or revision, *arguments, **options)
    builds = [SimpleNamespace(**json.loads(line)) for line in result.stdout.splitlines()]
    for each in builds:
        each.path = Path(each.directory)
        each.log = result.stderr
    return builds


def build(*arguments, **options):
    (only,) = build_variants(*arguments, **options)
    return only


def build_error(repo, revision="HEAD", **options):
    return drive("build_driver", repo, revision, revision, status=2, **options).stderr


def contents(folder):
    """{path: text} of every file but wick.yml and the history; a link is "-> TARGET"."""
    return {
        str(path.relative_to(folder)):
            f"-> {os.readlink(path)}" if path.is_symlink() else path.read_bytes().decode()
        for path in folder.rglob("*")
        if (path.is_symlink() or path.is_file()) and path.name != "wick.yml"
        and path.relative_to(folder).parts[0] != ".git"
    }


def clone(origin, path, *flags):
    origin.git("config", "uploadpack.allowFilter", "true")
    origin.git("clone", "-q", *flags, origin.path.as_uri(), path, env=ALLOW_FILES)
    return Repo(path)
