"""What was not judged is not green: exit status 3, and the ways to lift it."""

import json
import re

import pytest

from github.hub import CONFIG, hub_fixture  # noqa: F401
from support import rows

TWO = {"a": 1000, "b": 1000}


def compare(repo, *flags, status=0):
    """The last commit of main against the working tree, in Markdown."""
    return repo.wick("compare", "HEAD", "--format", "markdown", *flags, status=status).stdout


def offered(report):
    return re.findall(r"^```yaml\n(.*?)^```$", report, re.S | re.M)


def set_times(repo, times):
    repo.write({"times": "".join(f"{value}\t{name}\n" for name, value in times.items())})


def test_a_gross_slowdown_with_few_rounds_fails_the_status(hub):
    hub.start(TWO, {"wick.yml": CONFIG + "gate: {budget: 1ms}\n"})
    base = hub.dev.git("rev-parse", "HEAD")
    hub.dev.commit_times({"a": 2950, "b": 1000})
    report = hub.dev.json("compare", base, "HEAD", "--budget", "10m", status=1)
    # Three of its rounds, as if the budget had ended there.
    exported = hub.dev.json("export")
    for run in exported["runs"]:
        for measurement in run["measurements"]:
            measurement["rounds"] = measurement["rounds"][:3]
    (hub.root / "few.json").write_text(json.dumps({**exported, "comparisons": []}))
    store = ("--db", hub.root / "few.db")
    hub.dev.wick("import", hub.root / "few.json", *store)
    text = hub.dev.wick("compare", base, report["head"], "--stored", *store, status=3).stdout
    assert text.endswith("\nNeeds a look: s/a may be 195% slower.\n")

    # When it is measured, a suspect gets its rounds though the budget is spent.
    event = hub.pull_request()
    assert hub.ci(event, status=1).outputs["verdict"] == "regression"
    assert hub.github.states(event.head) == ["pending", "failure"]


@pytest.mark.parametrize("old, new", [
    ("a", "a2"),
    ('k: "v" #[x] ``` \\ é\u202e', "- {y}, 'z' @"),
    ("mul*", "yes"),
])
def test_the_offered_lines_work_when_pasted(repo, old, new):
    repo.commit_times({old: 1000, "multiply": 1000}, {"wick.yml": CONFIG})
    set_times(repo, {new: 3000, "multiply": 1000})
    report = repo.wick("compare", "HEAD", "--format", "markdown", status=3,
                       env={"GITHUB_ACTIONS": "true"}).stdout
    assert report.splitlines()[0].endswith(" was removed; 1 not judged.")
    alias, entry = offered(report)

    repo.write({"wick-accepted.yml": entry})
    assert compare(repo, "--strict").splitlines()[0].endswith("; 1 not judged.")
    repo.write({"wick.yml": CONFIG + alias})
    assert "200% slower" in compare(repo, status=1).splitlines()[0]


def test_accepting_a_removal_accepts_nothing_else(repo):
    repo.commit_times({"mul*": 1000, "multiply": 1000, "b": 1000}, {"wick.yml": CONFIG})
    set_times(repo, {"multiply": 1000, "b": 1000})
    assert "\n- benchmark: " in repo.wick("compare", "HEAD", status=3).stdout
    assert "unmeasured" in repo.wick("accept", "--reason", "obsolete").stdout
    assert "obsolete" in compare(repo)
    set_times(repo, {"b": 1000})
    compare(repo, status=3)
    set_times(repo, {"mul*": 2000, "multiply": 1000, "b": 1000})
    compare(repo, status=1)


def test_nothing_gated_left_is_no_pass(repo):
    repo.commit_times(TWO, {"wick.yml": CONFIG + "gate:\n  benchmarks: {s/b: off}\n"})
    repo.commit_times({"b": 1000})
    for flags in [], ["--stored"]:
        assert repo.json("compare", "HEAD~1", "HEAD", *flags, status=3)["needs_look"]
    repo.wick("accept", "s/a", "--amount", "unmeasured", "--reason", "obsolete")
    report = repo.json("compare", "HEAD~1")
    assert report["verdict"] == "inconclusive" and rows(report)["s/a"]["waived"]


def test_different_data_needs_a_look_only_if_slower(repo):
    repo.commit_times(TWO, {"wick.yml": CONFIG, "facts": "input one\ta\n"})
    repo.write({"facts": "input two\ta\n"})
    assert compare(repo).startswith("### Pass: no regression in 1 benchmark; 1 not judged.")
    set_times(repo, {**TWO, "a": 1050})
    assert "`s/a` is 5.0% slower on different data" in compare(repo, status=3)
    repo.wick("accept", "--reason", "a larger file")
    assert "a larger file" in compare(repo)


def test_a_readme_among_the_inputs_hides_nothing(repo):
    config = CONFIG.replace("worker.sh", "worker.sh, inputs: [data]")
    repo.commit_times(TWO, {"wick.yml": config, "data/x": "1"})
    repo.commit_times({**TWO, "a": 3000}, {"data/README": "words"})
    report = repo.wick("compare", "HEAD~1", "HEAD", status=None)
    assert report.returncode in (1, 3) and "200% slower" in report.stdout.splitlines()[-1]


def test_a_suite_that_is_broken_on_the_base_alone_does_not_block(repo):
    repo.commit_times(TWO, {"wick.yml": CONFIG, "worker.sh": "#!/bin/sh\nexit 1\n"})
    repo.commit_times(TWO)
    report = repo.json("compare", "HEAD~1", "HEAD")
    assert report["verdict"] == "inconclusive" and "failed at the base" in json.dumps(report)


def test_an_anchor_asks_only_about_what_the_head_itself_removed(repo):
    config = CONFIG + "gate: {threshold: off, anchor: {revision: v1, block: true}}\n"
    repo.git("tag", "v1", repo.commit_times(TWO, {"wick.yml": config}))
    repo.commit_times({"b": 1000})
    assert "since the anchor, s/a was removed" \
        in repo.wick("compare", "HEAD~1", "HEAD", status=3).stdout
    repo.commit()
    assert repo.json("compare", "HEAD~1", "HEAD")["verdict"] == "pass"


def test_filters_add_up_and_other_flags_are_not_dropped(repo):
    repo.commit_times({**TWO, "c": 1000}, {"wick.yml": CONFIG})
    set_times(repo, {"a": 3000, "b": 1000, "c": 1000})
    done = repo.wick("compare", "HEAD", "--filter", "s/a", "--format=json",
                     "--filter", "t/*\r\ns/b\n", status=1)
    assert set(rows(json.loads(done.stdout))) == {"s/a", "s/b"}
    assert "no benchmark matches the filter 't/*'" in done.stderr
    for flags in ["compare", "HEAD", "--budget", "1s", "--budget=2s"], ["show", "--db=a", "--db=b"]:
        assert "is given twice" in repo.wick(*flags, status=2).stderr
