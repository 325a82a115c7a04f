"""What builds need on a runner: submodules, LFS files, and caches that outlast the job."""

import hashlib
import shutil

import pytest

from github.hub import CONFIG, TEMPLATES, TIMES, hub_fixture  # noqa: F401
from github.runner import run_workflow
from github.server import REPOSITORY
from support import Repo

WORKFLOW = TEMPLATES / "wick.yml"
needs_lfs = pytest.mark.skipif(not shutil.which("git-lfs"), reason="git-lfs is not installed")


def building(command):
    return {"wick.yml": f"build: {command}\n{CONFIG}"}


def saved(hub, kind):
    return [key for key in hub.cache if key.startswith(f"wick-{kind}-")]


@pytest.mark.parametrize("start", ["git@127.0.0.1:", "ssh://git@127.0.0.1/"])
def test_a_submodule_with_an_ssh_address_is_fetched_once_with_the_token(hub, start):
    name = REPOSITORY.split("/")[0] + "/part.git"
    part = Repo(hub.root / "part")
    sha = part.commit({"file": "inside"})
    part.git("clone", "-q", "--bare", ".", hub.root / "hosted" / name)
    (hub.dev.path / "part").mkdir()
    hub.dev.git("update-index", "--add", "--cacheinfo", f"160000,{sha},part")
    hub.start(files={".gitmodules": f'[submodule "part"]\npath = part\nurl = {start}{name}\n',
                     **building("grep inside part/file")})
    job = hub.ci(hub.propose(), status=1)
    assert job.outputs["verdict"] == "regression"
    assert hub.github.git_requests.count(f"/{name}/info/refs") == 1


def start_with_lfs(hub):
    files = {".gitattributes": "*.bin filter=lfs -text\n", **building("grep -x 'data 4' 4.bin")}
    for number in range(5):
        data = f"data {number}\n".encode()
        oid = hashlib.sha256(data).hexdigest()
        hub.github.lfs_objects[oid] = data
        files[f"{number}.bin"] = (
            f"version https://git-lfs.github.com/spec/v1\noid sha256:{oid}\nsize {len(data)}\n")
    hub.start(files=files)


@needs_lfs
def test_lfs_files_come_in_one_request_also_with_persisted_credentials(hub):
    start_with_lfs(hub)
    hub.job(hub.propose()).checkout(persist=True).wick("ci", status=1)
    assert hub.github.lfs_batches == [5]


@pytest.mark.slow
@needs_lfs
def test_lfs_files_are_downloaded_by_one_job(hub):
    start_with_lfs(hub)
    [record] = run_workflow(hub, WORKFLOW, hub.push()).values()
    assert record.status == 0 and hub.github.lfs_batches == [5]
    [gate] = run_workflow(hub, WORKFLOW, hub.propose()).values()
    assert gate.status == 1 and hub.github.lfs_batches == [5]


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("ccache"), reason="ccache is not installed")
def test_only_the_default_branch_saves_objects_and_others_use_them(hub):
    log, machine = hub.root / "ccache.log", hub.root / "machine"
    hub.machine.update(WICK_CACHE=machine / "cache", RUNNER_TEMP=machine, CCACHE_STATSLOG=log,
                       CCACHE_DIR=None, CC="false")
    hub.start(files={"a.c": "int a;\n", **building("cc -c a.c")})

    def results(event):
        shutil.rmtree(machine, ignore_errors=True)
        machine.mkdir()
        log.write_text("")
        [job] = run_workflow(hub, WORKFLOW, event).values()
        assert job.status == 0, job.log
        return log.read_text().split()

    event = hub.propose(TIMES)
    assert "cache_miss" in results(event) and not saved(hub, "objects")
    assert "cache_miss" in results(hub.push()) and len(saved(hub, "objects")) == 1
    later = results(event)
    assert "direct_cache_hit" in later and "cache_miss" not in later
