"""`wick ci` on pushes, tags and releases."""

from github.hub import CONFIG, SLOWER, TIMES, hub_fixture  # noqa: F401
from github.server import READ_TOKEN
from support import ROOT, Repo, rows

WORKER = (ROOT / "tests/e2e/scripted_worker.sh").read_text()


def recorded(hub, *shas):
    """Which of the commits have results in a new clone that has only the data branch to go by."""
    hub.dev.git("clone", "-q", hub.origin, hub.root / "reader")
    reader = Repo(hub.root / "reader")
    reader.wick("sync")
    return [sha for sha in shas if "s/parse" in reader.wick("show", sha, status=None).stdout]


def hook(hub):
    return {"WICK_WEBHOOK_URL": hub.github.url + "/hook"}


def start_on_main(hub, **options):
    base = hub.start(**options)
    hub.dev.git("checkout", "-q", "main")
    return base


def test_each_new_commit_is_recorded_and_compared_with_its_parent(hub):
    start_on_main(hub)
    first, slow, last = (hub.dev.commit_times(times) for times in (TIMES, SLOWER, SLOWER))
    job = hub.ci(hub.push(), status=1, env=hook(hub))

    assert (job.outputs["base"], job.outputs["head"]) == (first, slow)
    assert hub.github.states(first) == ["success"]
    assert hub.github.states(slow) == ["failure"]
    assert hub.github.states(last) == ["pending", "failure"]
    assert job.summary.count(slow[:7]) > 1 and last[:7] in job.summary
    assert len(hub.github.hooks) == 1 and slow in str(hub.github.hooks[0])
    assert recorded(hub, first, slow, last) == [first, slow, last]
    runs = Repo(hub.root / "reader").json("export")["runs"]
    assert {run["line"] for run in runs if run["source"] == "run"} == {"main"}
    assert not hub.github.comments


def test_commits_over_the_limit_cannot_hide_a_slowdown(hub):
    before = start_on_main(hub, files={"wick.yml": CONFIG + "github: {push_limit: 2}\n"})
    shas = [hub.dev.commit_times(SLOWER) for _ in range(4)]
    job = hub.ci(hub.push(), status=1)
    assert (job.outputs["base"], job.outputs["head"]) == (before, shas[2])
    assert "4 new commits" in job.summary
    assert recorded(hub, *shas) == shas[2:]


def test_the_first_push_of_a_repository_has_no_baseline(hub):
    hub.dev.commit({"README": "no benchmarks yet"})
    sha = hub.dev.commit_times(TIMES)
    job = hub.ci(hub.push())
    assert job.outputs["verdict"] == "inconclusive" and "no baseline" in job.summary.lower()
    assert recorded(hub, sha) == [sha]


def test_a_root_commit_is_recorded(hub):
    sha = hub.dev.commit_times(TIMES)
    assert hub.ci(hub.push()).outputs["verdict"] == "inconclusive"
    assert recorded(hub, sha) == [sha]


def test_a_new_branch_starts_where_it_leaves_the_default_branch(hub):
    hub.dev.commit_times(SLOWER)
    base = hub.start()
    shas = [hub.dev.commit_times(SLOWER) for _ in range(2)]
    job = hub.ci(hub.push("refs/heads/topic"), status=1)
    assert job.outputs["base"] == base
    assert {status["sha"] for status in hub.github.statuses} == set(shas)


def force_push(hub):
    base = start_on_main(hub)
    hub.dev.commit_times(SLOWER, message="old")
    hub.push()
    hub.dev.git("reset", "-q", "--hard", base)
    hub.dev.commit_times(SLOWER, message="rewritten")
    return base, hub.push()


def test_a_force_push_is_compared_with_its_parent_not_the_old_tip(hub):
    base, event = force_push(hub)
    assert hub.ci(event, status=1).outputs["base"] == base


def test_a_force_push_whose_old_tip_is_gone(hub):
    base, event = force_push(hub)
    hub.hosted("gc", "-q", "--prune=now")
    job = hub.ci(event, status=1)
    assert job.outputs["base"] == base and "old tip is gone" in job.summary


def test_a_commit_that_does_not_build_is_an_error_and_the_next_is_still_judged(hub):
    start_on_main(hub, files={"wick.yml": "build: test ! -f broken\n" + CONFIG})
    broken = hub.dev.commit({"broken": ""})
    mended = hub.dev.commit_times(SLOWER, {"broken": None})
    job = hub.ci(hub.push(), status=2)
    assert hub.github.states(broken) == ["error"]
    assert "+50.0%" in job.summary
    assert recorded(hub, mended) == [mended]


def test_a_deleted_branch_is_no_work(hub):
    hub.start()
    event = hub.push()
    event.payload["deleted"] = True
    hub.ci(event)
    assert not hub.github.requests


def test_history_that_cannot_be_pushed_is_a_warning(hub):
    start_on_main(hub)
    hub.dev.commit()
    job = hub.ci(hub.push(), token=READ_TOKEN)
    assert any("contents: write" in message for _, _, message in job.commands)


def test_fresh_machines_share_one_trend_against_a_tagged_reference(hub):
    start_on_main(hub, files={"wick.yml": CONFIG + "history: {reference: v1.0}\n"})
    hub.dev.git("tag", "v1.0")
    hub.push("refs/tags/v1.0")
    shas = []
    for times, status in [(TIMES, 0), (TIMES, 0), (SLOWER, 1)]:
        shas.append(hub.dev.commit_times(times))
        assert "warning" not in hub.ci(hub.push(), status=status).log
    hub.dev.wick("sync")
    points = rows(hub.dev.json("history"))["s/parse"]["points"]
    assert [(point["commit"], point["value"]) for point in points][-3:] == list(
        zip(shas, [1000, 1000, 1500]))


def test_a_manual_run_judges_the_tip(hub):
    parent = start_on_main(hub, files={"wick.yml": CONFIG + "github: {sync: false}\n"})
    sha = hub.dev.commit()
    hub.push()
    assert hub.ci(hub.event("workflow_dispatch", sha, "refs/heads/main")).outputs["base"] == parent
    assert not hub.hosted("branch", "--list", "wick-data")


def test_a_release_is_compared_with_the_release_before_it(hub):
    shas = {}
    for tag, times in [("v1.2.0", SLOWER), ("v1.9.0", TIMES), ("tools-1.9.5", SLOWER),
                       ("v1.10.0-rc1", SLOWER), ("v1.10.0", SLOWER), ("v2.0.0", SLOWER)]:
        shas[tag] = hub.dev.commit_times(times)
        hub.dev.git("tag", "-a", "-m", tag, tag)
    hub.dev.git("push", "-q", "--tags", "origin", "main")

    release = hub.event("release", shas["v1.10.0"], "refs/tags/v1.10.0",
                        release={"tag_name": "v1.10.0"})
    for event in (hub.push("refs/tags/v1.10.0"), release):
        job = hub.ci(event, status=1)
        assert job.outputs["base"] == shas["v1.9.0"] and "v1.9.0" in job.summary
    assert recorded(hub, shas["v1.10.0"]) == [shas["v1.10.0"]]

    first = hub.ci(hub.push("refs/tags/v1.2.0"))
    assert rows(first.report)["s/parse"]["verdict"] == "added"
    assert "no release before" in first.summary


def test_a_full_checkout_finds_the_previous_release_without_a_token(hub):
    shas = []
    for tag, times in [("v1", TIMES), ("v2", SLOWER)]:
        shas.append(hub.dev.commit_times(times))
        hub.dev.git("tag", tag)
        event = hub.push(f"refs/tags/{tag}")
    job = hub.job(event).checkout(depth=0)
    Repo(job.workspace).git("tag", "v1", shas[0])
    assert job.wick("ci", status=1, env={"GITHUB_TOKEN": None}).outputs["base"] == shas[0]


def test_one_set_of_rounds_gives_a_push_its_verdict_and_its_point(hub, tmp_path):
    log = tmp_path / "processes"
    worker = WORKER.replace("case $value in", f'echo "$value" >>{log}; case $value in')
    start_on_main(hub)
    for ns in 1000, 900, 800, 700:
        log.unlink(missing_ok=True)
        head = hub.dev.commit_times({**TIMES, "parse": ns}, {"worker.sh": worker})
        hub.ci(hub.push())
    base, own, reference = (log.read_text().split().count(ns) for ns in ["800", "700", "1000"])
    assert own == base >= 16 and own - reference in (0, 1), "the reference has no long round"
    assert recorded(hub, head) == [head]
    reader = Repo(hub.root / "reader")
    (run,) = [run for run in reader.json("export")["runs"] if run["commit"]["sha"] == head]
    assert run["source"] == "run" and run["reference"] and run["partner"]
    assert rows(reader.json("compare", "--stored", f"{head}^", head))["s/parse"]["change"] == -0.125
