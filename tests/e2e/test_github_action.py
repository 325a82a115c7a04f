"""The composite Action and the workflows, run step by step."""

import os
import shlex
import shutil
import subprocess

import pytest

from github.hub import SLOWER, TEMPLATES, TIMES, hub_fixture  # noqa: F401
from github.runner import run_workflow
from support import ROOT, Repo, rows

WORKFLOW = TEMPLATES / "wick.yml"


@pytest.mark.parametrize("workflow", [WORKFLOW, ROOT / ".github/workflows/wick.yml"],
                         ids=["init", "ours"])
def test_the_workflow_gates_and_records_with_its_own_permissions(hub, workflow):
    hub.start()
    event = hub.propose()
    [gate] = run_workflow(hub, workflow, event).values()
    assert gate.status == 1 and gate.outputs["verdict"] == "regression"
    assert "+50.0%" in hub.comment and hub.github.states(event.head) == ["pending", "failure"]
    uploaded = hub.artifacts(event.run_id) / gate.outputs["artifact"]
    assert {path.name for path in uploaded.iterdir()} == {"report.json", "report.md", "report.html"}
    assert Repo(gate.workspace).git("status", "--porcelain") == ""

    hub.dev.git("checkout", "-q", "main")
    hub.dev.commit()
    [record] = run_workflow(hub, workflow, hub.push()).values()
    assert record.status == 0 and hub.hosted("ls-tree", "-r", "wick-data")
    assert "warning" not in gate.log + record.log


def adopt_wick(hub):
    hub.action_root = None
    hub.dev.commit_times(TIMES)
    hub.dev.wick("init")
    hub.start()
    return hub.dev.path / ".github/workflows"


def test_what_init_writes_is_a_whole_gate_also_for_forks(hub):
    workflows = adopt_wick(hub)
    event = hub.propose(fork=True)
    [gate] = run_workflow(hub, workflows / "wick.yml", event).values()
    assert gate.status == 1 and not hub.github.comments
    [post] = run_workflow(hub, workflows / "wick-forks.yml", hub.workflow_run(event)).values()
    assert post.status == 0 and "+50.0%" in hub.comment
    assert Repo(post.workspace).git("rev-parse", "HEAD") == hub.hosted("rev-parse", "main")


def test_a_copy_of_the_action_without_its_source_says_so(hub):
    workflows = adopt_wick(hub)
    event = hub.propose(files={".github/actions/wick/source.tar.gz": None})
    [gate] = run_workflow(hub, workflows / "wick.yml", event).values()
    assert gate.status == 2 and "source.tar.gz is missing" in gate.log


@pytest.mark.slow
def test_the_packed_source_has_all_that_a_build_reads(repo, tmp_path):
    repo.wick("init", "--no-try")
    source, build = tmp_path / "source", tmp_path / "build"
    shutil.unpack_archive(repo.path / ".github/actions/wick/source.tar.gz", source)
    subprocess.run(["cmake", "-S", source, "-B", build, "-G", "Ninja"], check=True)
    inputs = subprocess.check_output(["ninja", "-C", build, "-t", "inputs", "wick"], text=True)
    ours = [path for path in shlex.split(inputs) if path.startswith(str(source))]
    assert f"{source}/cli/main.c" in ours and all(map(os.path.exists, ours))
    assert (source / "cli/main.c").read_text() == (ROOT / "cli/main.c").read_text()
    assert os.access(source / "ci/packages", os.X_OK)


def test_the_artifact_actions_are_not_fetched_when_switched_off(hub):
    hub.start()
    hub.extra_inputs = {"artifacts": "false"}
    [gate] = run_workflow(hub, WORKFLOW, hub.propose(TIMES)).values()
    assert gate.status == 0 and gate.fetched == {"actions/checkout", "actions/cache"}


def test_one_command_verifies_and_upgrades_the_action(repo):
    def check(*arguments, status=0):
        files = repo.json("action", *arguments, status=status)["files"]
        return [os.path.basename(file["path"]) for file in files if file["status"] != "same"]

    repo.wick("action", status=2)
    repo.commit_times(TIMES)
    repo.wick("init", "--no-try")
    repo.commit({".github/workflows/other.yaml": "- uses: 'them/tool/ci/action@v1'\r\n"})
    assert not check()
    repo.write({".github/actions/wick/source.tar.gz": "other", ".github/actions/wick/run": None})
    assert check(status=1) == check("--upgrade") == ["run", "source.tar.gz"]
    assert repo.git("status", "--porcelain") == ""

    check("--upgrade", "--action", "us/wick/ci/action@old")
    assert not (repo.path / ".github/actions/wick").exists()
    newer = "--action", "us/wick/ci/action@new"
    assert check(*newer, status=1) == check("--upgrade", *newer) == ["wick-forks.yml", "wick.yml"]
    assert not check(*newer)
    assert repo.git("diff", "--numstat", "--", ".github/workflows").split() == [
        "1", "1", ".github/workflows/wick-forks.yml", "2", "2", ".github/workflows/wick.yml"]


def test_a_build_refers_to_its_repository_only_if_github_has_that_very_source(repo, tmp_path):
    def origin(clone, url):
        clone.git("config", "remote.origin.url", url)
        subprocess.run(["cmake", f"-DSOURCE={clone.path}", f"-DOUT={tmp_path}/origin", "-P",
                        ROOT / "cmake/origin.cmake"], check=True)
        return (tmp_path / "origin").read_text()

    repo.commit()
    action = "us/wick.c/ci/action@" + repo.commit({"file": "one"})
    address = "https://github.com/us/wick.c"
    assert origin(repo, address) == ""  # not pushed
    repo.git("update-ref", "refs/remotes/origin/main", "HEAD")
    for url in (address + "/", "git@github.com:us/wick.c.git", "ssh://git@github.com/us/wick.c",
                "https://me:secret@github.com/us/wick.c.git"):
        assert origin(repo, url) == action
    assert origin(repo, "https://notgithub.com/us/wick.c") == ""
    repo.git("tag", "v1")
    repo.git("clone", "-q", "--depth=1", "--branch=v1", f"file://{repo.path}", tmp_path / "shallow")
    assert origin(Repo(tmp_path / "shallow"), address) == action
    repo.write({"file": "edited"})
    assert origin(repo, address) == ""


def test_inputs_reach_wick_as_text(hub):
    name = "$(touch made) `touch made` 'a\" b"
    hub.start({name: 1000, **TIMES})
    hub.extra_inputs = {"filter": f"s/{name}", "name": "odd", "strict": "true"}
    [gate] = run_workflow(hub, WORKFLOW, hub.propose({name: 1000, **SLOWER})).values()
    assert gate.status == 0 and list(rows(gate.report)) == [f"s/{name}"]
    assert gate.outputs["artifact"] == "wick-report-odd"
    assert not list(gate.root.rglob("made"))


@pytest.mark.parametrize("name", ["mode", "strict"])
def test_a_mistyped_input_fails_the_job(hub, name):
    hub.start()
    hub.extra_inputs = {name: "yes"}
    [gate] = run_workflow(hub, WORKFLOW, hub.propose(TIMES)).values()
    assert gate.status == 2 and f"the input '{name}'" in gate.log


def test_a_status_that_wick_could_not_finish_is_finished_by_the_action(hub):
    """The build ends wick, which is the parent of its tracer."""
    build = "kill -KILL $(cut -d ' ' -f 4 /proc/$PPID/stat)"
    hub.start(files={"wick.yml": f"build: {build}\nsuites: {{s: {{worker: ./worker.sh}}}}\n"})
    event = hub.propose()
    [gate] = run_workflow(hub, WORKFLOW, event).values()
    assert gate.status != 0 and not gate.outputs["verdict"]
    assert hub.github.states(event.head) == ["pending", "error"]


def test_an_announcement_waits_for_the_next_job_and_is_made_once(hub):
    hub.start()
    event = hub.propose()
    secrets = {"WICK_WEBHOOK_URL": hub.github.url + "/hook"}
    for hub.github.hook_status, delivered in [(503, 0), (200, 1), (200, 1)]:
        run_workflow(hub, WORKFLOW, event, secrets)
        assert len(hub.github.hooks) == delivered


SMALL_PROJECT = """cmake_minimum_required(VERSION 3.18)
project(small NONE)
add_custom_target(wick COMMAND cp "${PROJECT_SOURCE_DIR}/cli/wick.sh" wick)
"""


@pytest.mark.slow
def test_wick_is_built_once_for_each_version_of_its_sources(hub):
    """With a small project in wick's place, so that the build takes no time."""
    sources = Repo(hub.root / "action")
    shutil.copytree(ROOT / "ci", sources.path / "ci")
    folders = ("cmake", "core", "runner", "fixtures", "store", "reports")
    sources.write({"CMakeLists.txt": SMALL_PROJECT, **{f"{name}/file": "" for name in folders}})
    hub.action_root, hub.has_wick_cached = sources.path, False
    hub.start()
    event = hub.propose()
    for version, builds in [(1, True), (1, False), (2, True)]:
        sources.write({"cli/wick.sh": f"#!/bin/sh\necho version {version}\n"})
        [gate] = run_workflow(hub, WORKFLOW, event).values()
        assert gate.status == 0 and f"version {version}" in gate.log
        assert ("Build files have been written" in gate.log) == builds


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not on the PATH")
def test_every_workflow_passes_actionlint(repo, tmp_path):
    """Beside the Action, so that its inputs are checked too."""
    shutil.copytree(ROOT / ".github", repo.path / ".github")
    shutil.copytree(ROOT / "ci/action", repo.path / "ci/action")
    shutil.copytree(ROOT / "ci/action", repo.path / ".github/actions/wick")
    elsewhere = Repo(tmp_path / "elsewhere")
    elsewhere.write({"libs/a: b/wick.yml": ""})
    for folder in ".", "libs/a: b":
        elsewhere.wick("-C", folder, "init", "--action", "us/wick/ci/action@v1")
    assert len(list((elsewhere.path / ".github/workflows").iterdir())) == 3
    for kind, folder in ("own", TEMPLATES), ("published", elsewhere.path / ".github/workflows"):
        repo.write({f".github/workflows/{kind}-{path.name}": path.read_text()
                    for path in folder.iterdir()})
    result = subprocess.run(["actionlint"], cwd=repo.path, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
