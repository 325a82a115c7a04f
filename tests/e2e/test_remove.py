"""Taking runs back, with a real remote and a real server."""

import json
import subprocess

from history_support import commit_series, import_runs, recorded_run
from server_support import Server
from support import wick
from test_sync import Remote

LEAK = "hunter2-was-here"


def leaky_run(sha):
    run = recorded_run(sha, 5, name=f"s/{LEAK}", cpu=LEAK)
    run["measurements"].append(
        {"name": "s/b", "metric": "time", "unit": "ns", "samples": [], "failure": LEAK})
    return run


def ids_in(folder):
    return [run["id"] for run in json.loads(wick("export", cwd=folder).stdout)["runs"]]


def holds_leak(folder):
    return any(LEAK.encode() in path.read_bytes()
               for path in folder.rglob("*.db*") if path.is_file())


def test_a_run_leaves_every_place_for_good(tmp_path):
    remote = Remote(tmp_path)
    good, bad = recorded_run(remote.sha, 1), leaky_run(remote.sha)
    owner, stale, fresh = remote.clone(), remote.clone(), remote.clone()
    for clone in owner, stale:
        import_runs(clone.path, [good, bad], tmp_path / "runs.json")
    path = f"runs/{bad['id'][:2]}/{bad['id']}.run.gz"
    with Server(tmp_path / "server") as server:
        address = ["--server", server.url, "--project", "demo"]
        env = {"WICK_TOKEN": server.writer(), "no_proxy": "127.0.0.1"}
        owner.wick("sync")
        owner.wick("sync", *address, env=env)
        blob = remote.git("rev-parse", f"wick-data:{path}")
        assert holds_leak(tmp_path / "server") and holds_leak(owner.path)

        listed = fresh.wick("remove", "--commit", "HEAD", "--dry-run").stdout
        assert good["id"] in listed and bad["id"] in listed and len(ids_in(fresh.path)) == 2
        told = fresh.wick("remove", bad["id"][:8], *address, env=env).stdout
        assert "the database, the data branch and the server" in told
        assert remote.git("cat-file", "-s", f"wick-data:{path}") == "0"
        assert not holds_leak(tmp_path / "server") and not holds_leak(fresh.path)

        receipt = server.request("POST", "/api/v1/projects/demo/runs", bad, token=server.writer(),
                                 status=200)
        assert json.loads(receipt.body)["runs"] == [{"id": bad["id"], "added": False}]
        stale.wick("sync", *address, env=env)
        owner.wick("sync")
        import_runs(owner.path, [bad], tmp_path / "runs.json")
        (tmp_path / "new").mkdir()
        wick("sync", *address, cwd=tmp_path / "new", env=env)
        for folder in stale.path, owner.path, tmp_path / "new":
            assert ids_in(folder) == [good["id"]] and not holds_leak(folder)

    assert blob in remote.git("rev-list", "--objects", "wick-data")
    purge = "\n".join(line for line in told.splitlines() if line.startswith("  git "))
    subprocess.run(["sh", "-ec", purge], cwd=fresh.path, check=True, capture_output=True)
    for clone in stale, remote.clone():
        assert clone.json("sync")["skipped"] == [] and ids_in(clone.path) == [good["id"]]
    assert blob not in remote.git("rev-list", "--objects", "wick-data")


def test_a_removal_that_cannot_be_pushed_goes_with_the_next_sync(tmp_path):
    remote = Remote(tmp_path)
    clone = remote.clone(runs=[1])
    clone.wick("sync")
    away = remote.path.rename(tmp_path / "away")
    result = clone.wick("remove", "--commit", "HEAD", status=2)
    assert "Removed from the database." in result.stdout and "may still hold" in result.stderr
    away.rename(remote.path)
    clone.wick("sync")
    assert remote.clone().json("sync")["received"] == 0


def test_a_comparisons_report_goes_with_its_run(repo):
    shas = commit_series(repo, [100, 100])
    repo.wick("compare", *shas)
    runs = {run["commit"]["sha"]: run["id"] for run in repo.json("export")["runs"]}
    assert "no run or comparison" in repo.wick("remove", shas[1], status=2).stderr
    assert repo.json("remove", runs[shas[1]])["branch"] is None
    left = repo.json("export")
    assert [run["id"] for run in left["runs"]] == [runs[shas[0]]] and not left.get("comparisons")
