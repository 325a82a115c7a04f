"""Several projects in one repository, each with its own wick.yml."""

import json

import pytest

from github.hub import CONFIG, hub_fixture  # noqa: F401
from github.runner import run_workflow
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


@pytest.mark.slow
def test_each_project_has_its_own_check_and_only_those_that_are_reached_are_measured(hub):
    builds = "build: cp ../../common/times .\n" + CONFIG
    files = {**project("libs/a", builds, None), **project("web"), "common/times": "1000\tparse\n"}
    hub.dev.commit(files)
    for folder in "libs/a", "web":
        hub.dev.wick("-C", folder, "init")
    hub.dev.commit()
    hub.push()

    def run(event):
        return [run_workflow(hub, hub.dev.path / f".github/workflows/wick.{name}.yml", event)
                .popitem()[1] for name in ("libs.a", "web")]

    hub.dev.commit({"common/times": "1500\tparse\n"})
    event = hub.pull_request()
    library, web = run(event)
    assert (library.status, web.status) == (1, 0)
    assert web.report["verdict"] == "pass" and not web.report["benchmarks"]
    assert hub.github.states(event.head, "wick/libs.a") == ["pending", "failure"]
    assert hub.github.states(event.head, "wick/web") == ["pending", "success"]
    assert "-C libs/a" in hub.comment

    assert [job.status for job in run(hub.push())] == [1, 0]
    assert hub.hosted("branch", "--list", "wick-data*").split() == ["wick-data-libs.a"]


C_WORKER = """#include <stdio.h>
#include <time.h>
#include <wick.h>
int used(void);
static void call(wick_timer *t) {
    static FILE *late;
    while (wick_loop(t)) {
        wick_keep(used());
        if (!late && clock() > CLOCKS_PER_SEC / 25) late = fopen("../common/late", "r");
    }
}
int main(int argc, char **argv) { wick_add("call", call); return wick_main(argc, argv); }
"""


@pytest.mark.slow
def test_what_a_project_compiles_or_reads_from_outside_its_folder_counts(hub):
    library = "int used(void) { return 1; }\nint spare(void) { return %d; }\n"
    hub.dev.commit({
        "a/wick.yml": "build: cc -O2 $WICK_CFLAGS bench.c ../common/*.c $WICK_LIBS -o bench\n"
                      "suites: {c: {worker: ./bench}, cat: {command: cat ../common/data}}\n"
                      "gate: {budget: 1ms, threshold: 'off'}\nmeasure: {instructions: false}\n",
        "a/bench.c": C_WORKER, "common/lib.c": library % 1, "common/data": "one",
        "common/late": "one"})

    def is_measured(files):
        hub.push()
        hub.dev.commit(files)
        return bool(hub.ci(hub.pull_request(), "-C", "a").report["benchmarks"])

    assert not is_measured({"common/README": "words", "web/app.py": ""})
    assert is_measured({"common/lib.c": library % 2})
    assert is_measured({"common/data": "two"})
    assert is_measured({"common/late": "two"})


def test_a_project_stays_untouched_in_shards_and_cannot_pass_by_deleting_its_wick_yml(hub):
    hub.start(files=project("web"))
    event = hub.propose()
    for part in "12":
        hub.ci(event, "-C", "web", "--shard", f"{part}/2", "--out", hub.root / "parts" / part)
    merged = hub.ci(event, "-C", "web", "--merge", hub.root / "parts")
    assert "does not reach" in merged.summary and not hub.github.comments
    gone = hub.propose({"parse": 1000, "print": 2000}, {"web/wick.yml": None})
    assert "deletes web/wick.yml" in hub.ci(gone, "-C", "web", status=2).log
