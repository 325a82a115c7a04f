"""The dashboard's releases have the verdicts of `wick release --stored`."""

import json
import shutil

import pytest

from history_support import commit_series
from noisy_releases import FASTER, SLOWER, TAGS, noisy_releases
from server_support import Server


def verdicts_in(script):
    """{tag: {(name, metric): (change, verdict)}}"""
    data = json.loads(script[len("wickData("):-len(");\n")])
    return {release["tags"][0]: {(row["name"], row["metric"]): tuple(row["cells"][index][1:])
                                 for row in data["series"] if row["cells"][index][1:]}
            for index, release in enumerate(data["releases"])}


def page_of(repo):
    repo.wick("report")
    return verdicts_in((repo.path / ".wick/site/data/releases.js").read_text())


def checked_page(repo, tags):
    page = page_of(repo)
    assert list(page) == tags and page[tags[0]] == {}
    for base, head in zip(tags, tags[1:]):
        assert page[head] == {
            (row["name"], row["metric"]): (pytest.approx(row["change"], rel=1e-5), row["verdict"])
            for row in repo.json("release", "--stored", base, head)["benchmarks"]
            if row["change"] is not None}
    return page


def named(cells, verdict):
    return {name for (name, _), cell in cells.items() if cell[1] == verdict}


def served_page(repo, folder, settings):
    folder.mkdir()
    server = Server(folder, {"projects": {"demo": {"public": True, **settings}}})
    server.project_file().parent.mkdir()
    shutil.copy(repo.path / ".wick/wick.db", server.project_file())
    with server:
        return verdicts_in(
            server.request("GET", "/projects/demo/data/releases.js", status=200).body.decode())


@pytest.mark.parametrize("linked, tags", [(False, TAGS), (True, TAGS), (True, TAGS[-2:])])
def test_only_real_changes_stand_out_of_the_noise(tmp_path, linked, tags):
    repo = noisy_releases(tmp_path / "repo", linked, tags)
    page = checked_page(repo, tags)
    assert sum(abs(change) > 0.02 for change, _ in page[tags[-1]].values()) > 15
    for tag in tags:
        assert (named(page[tag], "regressed"), named(page[tag], "improved")) == (
            (SLOWER, FASTER) if tag == tags[-1] else (set(), set()))
    assert served_page(repo, tmp_path / "server", {}) == page


def test_the_gates_thresholds_apply(tmp_path):
    repo = noisy_releases(tmp_path / "repo", True, TAGS[-2:])
    (repo.path / "wick.yml").write_text("suites: {s: {command: 'true'}}\ngate: {threshold: 90%}\n")
    page = checked_page(repo, TAGS[-2:])
    assert named(page[TAGS[-1]], "unchanged") >= SLOWER
    assert served_page(repo, tmp_path / "server", {"gate": {"threshold": "90%"}}) == page


def test_measured_tags_are_judged_by_their_ratios_until_they_have_met(repo):
    for tag, times in (("v1", {"a": 1000, "b": 1000}), ("v2", {"a": 1300, "b": 1040, "new": 5})):
        commit_series(repo, [times])
        repo.git("tag", tag)
    for tag, slowness in ("v1", "1"), ("v2", "3"):
        repo.wick("run", tag, env={"SLOWNESS": slowness})
    assert checked_page(repo, ["v1", "v2"])["v2"] == {
        ("s/a", "time"): (0.3, "regressed"), ("s/b", "time"): (0.04, "inconclusive")}
    row = repo.json("release", "--stored", "v1", "v2")["benchmarks"][0]
    assert row["head"]["value"] / row["base"]["value"] == pytest.approx(1.3)

    repo.wick("release", "v1", "v2")
    assert named(checked_page(repo, ["v1", "v2"])["v2"], "regressed") == {"s/a", "s/b"}

    repo.git("tag", "v2.0.1")
    assert page_of(repo)["v2.0.1"] == {}


def test_sizes_need_no_history(repo):
    for tag, size in ("v1", 100), ("v2", 110):
        run = {"schema": 1, "id": str(size).zfill(32), "source": "run", "testbed": {},
               "commit": {"sha": repo.commit()}, "measurements": [
                   {"name": "s/a", "metric": "size", "unit": "bytes", "samples": [size]}]}
        repo.git("tag", tag)
        (repo.path.parent / "run.json").write_text(json.dumps({"schema": 1, "runs": [run]}))
        repo.wick("import", repo.path.parent / "run.json")
    assert checked_page(repo, ["v1", "v2"])["v2"] == {("s/a", "size"): (0.1, "regressed")}


def test_accepted_slowdowns_say_so_and_a_damaged_file_costs_no_site(repo):
    entry = "- {benchmark: s/a, amount: 90%, reason: safety}\n"
    for tag, time, accepted in ("v1", 1000, ""), ("v2", 1300, entry), ("v3", 1300, "- ["):
        (repo.path / "wick-accepted.yml").write_text(accepted)
        commit_series(repo, [time])
        repo.git("tag", tag)
    repo.wick("run", "--tags", "v*")
    assert repo.json("release", "--stored", "v1", "v2")["benchmarks"][0]["verdict"] == "accepted"
    assert page_of(repo)["v2"] == {("s/a", "time"): (0.3, "accepted")}
