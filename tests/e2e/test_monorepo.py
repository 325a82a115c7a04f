"""Several projects in one repository, each with its own wick.yml."""

import json

from github.hub import CONFIG, hub_fixture  # noqa: F401
from support import ROOT, rows, wick

WORKER = (ROOT / "tests/e2e/scripted_worker.sh").read_text()


def project(folder, config=CONFIG, time=1000):
    files = {"wick.yml": config, "worker.sh": WORKER, "times": time and f"{time}\tparse\n"}
    return {f"{folder}/{name}": text for name, text in files.items() if text}


def test_every_path_is_from_the_folder_of_the_nearest_wick_yml(repo, tmp_path):
    config = ("build: cat ../../common/time name > times\noverlay: [./name]\n"
              + CONFIG.replace("worker.sh}", "worker.sh, inputs: [../../data]}"))
    repo.commit({**project("libs/a b", config, None), **project("web"), "data/text": "old",
                 "libs/a b/name": "\told\n", "libs/a b/src/file": "", "common/time": "1000"})
    head = repo.commit({"common/time": "1500", "libs/a b/name": "\tnew\n", "data/text": "new"})
    folder = repo.path / "libs/a b"

    def inside(*arguments, **options):
        return wick(*arguments, "--format", "json", cwd=folder / "src", **options).stdout

    new = rows(json.loads(inside("compare", "HEAD~", "HEAD", status=1)))["s/new"]
    assert new["verdict"] == "regressed"
    inside("accept", "s/*", "--amount", "60%", "--reason", "meant")
    assert (folder / "wick-accepted.yml").exists() and (folder / ".wick/wick.db").exists()
    repo.commit()
    report = json.loads(inside("compare", "HEAD~2", "HEAD", "--filter", "s/new", status=None))
    assert rows(report)["s/new"]["verdict"] == "accepted"

    inside("run", head)
    repo.wick("-C", "web", "run", head)
    assert list(rows(repo.json("-C", "web", "show", head))) == ["s/parse"]
    assert list(rows(json.loads(inside("show", head)))) == ["s/new"]
    assert "no wick.yml" in repo.wick("run", status=2).stderr

    repo.git("init", "-q", "--bare", tmp_path / "origin")
    repo.git("remote", "add", "origin", tmp_path / "origin")
    inside("sync")
    repo.wick("-C", "web", "sync")
    [first, second] = repo.git("ls-remote", "origin").split()[1::2]
    assert first.startswith("refs/heads/wick-data-libs.a_b-")
    assert second == "refs/heads/wick-data-web"
