"""`wick compare` on scripted times."""

import pytest

from support import SCRIPTED_CONFIG, rows


def verdicts(report, metric="time"):
    return {name: row["verdict"] for name, row in rows(report, metric).items()}


def compare(repo, *flags, status=0):
    return repo.json("compare", "HEAD~1", "HEAD", *flags, status=status)


def test_every_kind_of_row(repo):
    base = repo.commit_times({"slower": 1000, "same": 1000, "faster": 1000, "gone": 1000})
    head = repo.commit_times({"slower": 1200, "same": 1020, "faster": 900, "new": 1000})
    report = compare(repo, status=1)
    assert [report[key] for key in ["schema", "base", "head", "verdict"]] \
        == [1, base, head, "regression"]
    assert verdicts(report) == {"s/slower": "regressed", "s/same": "unchanged", "s/new": "added",
                                "s/faster": "improved", "s/gone": "removed"}
    worst = report["benchmarks"][0]
    assert worst["change"] == pytest.approx(0.2) and worst["interval"] == pytest.approx([0.2, 0.2])
    assert (worst["base"]["value"], worst["head"]["value"]) == (1000, 1200)
    assert (worst["rounds"], rows(report)["s/same"]["rounds"]) == (8, 16)
    assert rows(repo.json("show", base))["s/slower"]["value"] == 1000


def test_the_working_tree_is_compared_but_never_filed(repo):
    repo.commit_times({"a": 1000})
    repo.write({"times": "1500\ta\n"})
    assert rows(repo.json("compare", "HEAD", status=1))["s/a"]["change"] == 0.5
    assert rows(repo.json("show"))["s/a"]["high"] == 1000


def test_thresholds_by_name(repo):
    config = SCRIPTED_CONFIG + "gate:\n  benchmarks: {'s/loose*': 30%, s/free: off}\n"
    repo.commit_times({"loose/a": 1000, "free": 1000}, {"wick.yml": config})
    repo.commit_times({"loose/a": 1200, "free": 9000})
    assert verdicts(compare(repo)) == {"s/loose/a": "unchanged", "s/free": "regressed"}


def test_other_metrics_block_only_with_a_threshold(repo):
    repo.commit_times({"a": 1000}, {"facts": "metric size bytes 100\ta\n"})
    repo.commit({"facts": "metric size bytes 110\ta\n"})
    assert verdicts(compare(repo), "size") == {"s/a": "regressed"}
    repo.write({"wick.yml": SCRIPTED_CONFIG + "gate:\n  metrics: {size: 5%}\n"})
    assert compare(repo, status=1)["verdict"] == "regression"


def test_a_threshold_that_cannot_be_checked_is_no_pass(repo):
    config = SCRIPTED_CONFIG + "gate:\n  metrics: {instructions: 1%}\n"
    repo.commit_times({"a": 1000}, {"wick.yml": config})
    repo.commit()
    assert verdicts(compare(repo, "--strict", status=3), "instructions") == {"s/a": "inconclusive"}
    compare(repo)
    repo.commit({"wick.yml": config + "  threshold: off\n"})
    repo.commit()
    assert rows(compare(repo, status=3), "instructions")["s/a"]["doubt"] == "skipped"


def test_a_spent_budget_is_inconclusive(repo):
    repo.commit_times({"a": 1000}, {"wick.yml": SCRIPTED_CONFIG + "gate: {budget: 1ms}\n"})
    repo.commit()
    assert verdicts(compare(repo, "--strict", status=3)) == {"s/a": "inconclusive"}
    assert "inconclusive" in repo.wick("compare", "HEAD~1", "HEAD").stderr
    assert compare(repo, "--budget", "10m")["verdict"] == "pass"


def test_a_rename_needs_an_alias(repo):
    repo.commit_times({"old": 1000})
    repo.commit_times({"new": 1300})
    assert "no benchmark in common" in repo.wick("compare", "HEAD~1", "HEAD", status=2).stderr
    repo.write({"wick.yml": SCRIPTED_CONFIG + "aliases: {s/old: s/new}\n"})
    assert verdicts(compare(repo, "--filter", "s/new", status=1)) == {"s/new": "regressed"}


@pytest.mark.parametrize("side, verdict, status",
                         [("base", "incomparable", 1), ("head", "failed", 2)])
def test_a_crash_keeps_the_rest_and_counts_against_the_head_alone(repo, side, verdict, status):
    repo.commit_times({"a": "crash" if side == "base" else 1000, "b": 1000})
    repo.commit_times({"a": "crash" if side == "head" else 1000, "b": 1500})
    for flags in [], ["--stored"]:
        report = compare(repo, *flags, status=status)
        assert f"at the {side}" in rows(report)["s/a"]["note"]
        assert verdicts(report) == {"s/a": verdict, "s/b": "regressed"}


def test_a_broken_suite_is_an_error_not_a_removal(repo):
    config = SCRIPTED_CONFIG + "  t: {worker: ./other.sh}\n"
    repo.commit_times({"a": 1}, {"wick.yml": config, "other.sh": "#!/bin/sh\nexec ./worker.sh\n"})
    repo.commit({"other.sh": None})
    report = compare(repo, status=2)
    assert verdicts(report) == {"s/a": "unchanged"} and "suite 't' failed" in report["errors"][0]


def test_a_failed_build_is_an_error_report(repo):
    repo.commit_times({"a": 1}, {"wick.yml": "build: cat needed\n" + SCRIPTED_CONFIG,
                                 "needed": ""})
    repo.commit({"needed": None})
    report = compare(repo, status=2)
    assert report["verdict"] == "error" and "needed" in report["errors"][0]


def test_each_side_is_built_by_its_own_config(repo):
    for ns in 1000, 2000:
        config = f"build: printf '{ns}\\ta\\n' >times\n" + SCRIPTED_CONFIG
        repo.commit_times({}, {"wick.yml": config})
    assert rows(compare(repo, status=1))["s/a"]["change"] == 1


def test_a_broken_config_at_the_base_can_be_repaired(repo):
    repo.commit_times({"a": 1}, {"wick.yml": "sweets: {}\n"})
    repo.commit({"wick.yml": SCRIPTED_CONFIG})
    assert "used for both sides" in compare(repo)["notes"][0]


def creep(repo, anchor):
    config = SCRIPTED_CONFIG + f"gate:\n  anchor: {anchor}\n"
    for step in range(11):
        repo.commit_times({"a": round(1000 * 1.008 ** step)}, {"wick.yml": config})
        if step in (0, 2):
            repo.git("tag", {0: "v1.9", 2: "v1.10"}[step])


def test_creep_is_reported_against_the_latest_tag(repo):
    creep(repo, "'v*'")
    report = compare(repo)
    assert report["verdict"] == "pass" and report["anchor"] == "v1.10"
    assert rows(report["drift"])["s/a"]["change"] == pytest.approx(1083 / 1016 - 1)


@pytest.mark.parametrize("threshold, status", [("5%", 1), ("10%", 0)])
def test_creep_blocks_when_configured(repo, threshold, status):
    creep(repo, f"{{revision: v1.9, block: true, threshold: {threshold}}}")
    assert verdicts(compare(repo, status=status)) == {"s/a": "unchanged"}


@pytest.mark.parametrize("blocks, status, where", [("false", 0, "notes"), ("true", 2, "errors")])
def test_a_missing_anchor_is_never_silent(repo, blocks, status, where):
    config = SCRIPTED_CONFIG + f"gate:\n  anchor: {{revision: v9, block: {blocks}}}\n"
    repo.commit_times({"a": 1}, {"wick.yml": config})
    repo.commit()
    assert "anchor 'v9'" in compare(repo, status=status)[where][0]


def test_names_stay_text_in_a_workflow_log(repo):
    repo.commit_times({"##[error]x\x1b[2J": 1000})
    repo.commit_times({"##[error]x\x1b[2J": "fail"}, message="::error::subject")
    result = repo.wick("compare", "HEAD~1", "HEAD", status=2, env={"GITHUB_ACTIONS": "true"})
    log = result.stdout + result.stderr
    assert "error]x" in log and "##[" not in log and "\x1b" not in log


def test_a_gated_metric_that_is_lost_or_misspelt_is_not_silent(repo):
    config = SCRIPTED_CONFIG + "gate:\n  metrics: {size: 0%, alocations: 0%}\n"
    repo.commit_times({"a": 1000}, {"wick.yml": config, "facts": "metric size bytes 100\ta\n"})
    repo.commit({"facts": None})
    report = compare(repo, status=3)
    assert verdicts(report, "size") == {"s/a": "inconclusive"}
    assert "'alocations'" in report["notes"][0]


@pytest.mark.parametrize("blocks, verdict", [("true", "inconclusive"), ("false", "pass")])
def test_an_anchor_that_shares_no_benchmark_has_not_passed_the_commit(repo, blocks, verdict):
    config = SCRIPTED_CONFIG + f"gate:\n  anchor: {{revision: v1, block: {blocks}}}\n"
    repo.git("tag", "v1", repo.commit_times({"old": 1000}, {"wick.yml": config}))
    repo.commit_times({"new": 1000})
    repo.commit()
    report = compare(repo)
    assert report["verdict"] == verdict and "move the anchor" in report["notes"][0]


def test_an_anchor_blocks_although_the_step_gate_is_off(repo):
    repo.commit_times({"a": 1000})
    repo.git("tag", "v1")
    repo.commit_times({"a": 2000}, {"wick.yml": SCRIPTED_CONFIG + (
        "gate: {threshold: off, anchor: {revision: v1, block: true, threshold: 5%}}\n")})
    assert compare(repo, status=1)["verdict"] == "regression"


@pytest.mark.parametrize("threshold, status", [("20%", 0), ("1%", 1)])
def test_a_throughput_stands_in_for_time(repo, threshold, status):
    config = f"suites:\n  h: {{harness: cat out}}\ngate:\n  benchmarks: {{'h/*': {threshold}}}\n"
    for value in 1000, 950 if status == 0 else 985:
        result = f'[{{"name": "a", "unit": "ops/s", "value": {value}}}]'
        repo.commit({"wick.yml": config, "out": result})
    assert compare(repo, status=status)["benchmarks"][0]["gates"]


def test_an_edited_overlay_is_pointed_out_and_kept_from_the_history(repo):
    repo.commit_times({"a": 100}, {"wick.yml": "overlay: [times]\n" + SCRIPTED_CONFIG})
    repo.write({"times": "200\ta\n"})
    result = repo.wick("compare", "HEAD")
    assert "'times', which is not" in result.stderr and "the head's 'times'" in result.stdout
    assert "no results" in repo.wick("show", status=2).stderr

    repo.write({"times": "100\ta\n", "other": ""})
    assert "not committed" not in repo.wick("compare", "HEAD").stderr
    assert rows(repo.json("show"))["s/a"]["value"] == 100


def test_a_change_that_the_overlay_hides_is_noted(repo):
    repo.commit_times({"a": 100}, {"wick.yml": "overlay: [times]\n" + SCRIPTED_CONFIG})
    repo.commit_times({"a": 200}, {"wick.yml": "overlay: [times]\n" + SCRIPTED_CONFIG})
    assert compare(repo)["notes"] == [
        "'overlay' in wick.yml gave the base the head's 'times', so both sides ran that, "
        "where they could"]

    repo.commit({"other": ""})
    assert compare(repo)["notes"] == []
