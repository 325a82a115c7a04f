"""`wick history`: order, change points and formats, on imported results."""

import csv
import io

import pytest

from history_support import (QUICK_CONFIG, commit_series, commits_of, import_runs, import_values,
                             made_up_sha, recorded_run, trend)
from support import SCRIPTED_CONFIG, Repo, wick

STEP = [100, 101, 99, 100, 100.5, 120, 121, 119, 120, 120.5]


@pytest.fixture
def file(tmp_path):
    return tmp_path / "results"


@pytest.fixture
def folder(tmp_path):
    """Outside any repository."""
    (tmp_path / "plain").mkdir()
    return tmp_path / "plain"


def commits(repo, count, label="commit"):
    return [repo.commit(message=f"{label} {index}") for index in range(count)]


def chain(values, **more):
    """Runs at made-up commits, each the child of the one before."""
    return [recorded_run(made_up_sha(index), value, parent=made_up_sha(index - 1), **more)
            for index, value in enumerate(values)]


def test_order_is_ancestry_and_the_change_is_at_the_first_new_commit(repo, file):
    shas = commits(repo, 10)
    import_values(repo.path, shas[::-1], STEP[::-1], file)
    series = trend(repo.path)
    assert [(point["commit"], point["value"]) for point in series["points"]] == list(
        zip(shas, STEP))
    (change,) = series["changes"]
    assert (change["commit"], change["from"], change["exact"]) == (shas[5], shas[4], True)
    assert change["change"] == pytest.approx(0.2, abs=0.01)
    assert trend(repo.path, "--threshold", "25%")["changes"] == []


def test_a_gap_gives_a_range(repo, file):
    shas = commits(repo, 12)
    import_values(repo.path, shas[:5] + shas[7:], STEP, file)
    (change,) = trend(repo.path)["changes"]
    assert (change["commit"], change["from"], change["exact"]) == (shas[7], shas[4], False)
    assert f"{shas[4][:10]}..{shas[7][:10]}" in repo.wick("history").stdout


def test_branches_and_lost_commits_stay_out(repo, file):
    main = commits(repo, 2)
    lost = repo.commit(message="lost")
    repo.git("reset", "-q", "--hard", main[1])
    repo.git("checkout", "-q", "-b", "merged")
    merged = repo.commit(message="merged")
    repo.git("checkout", "-q", "main")
    repo.git("merge", "-q", "--no-ff", "-m", "merge", "merged")
    main.append(repo.git("rev-parse", "HEAD"))
    repo.git("checkout", "-q", "-b", "open")
    proposed = repo.commit(message="open")
    import_values(repo.path, [*main, lost, merged, proposed, made_up_sha(1)], [1] * 7, file)
    repo.git("reflog", "expire", "--expire=now", "--all")
    repo.git("gc", "-q", "--prune=now")

    assert commits_of(trend(repo.path)["points"]) == main
    assert commits_of(trend(repo.path, "--branch", "open")["points"]) == main + [proposed]
    assert "nowhere" in repo.wick("history", "--branch", "nowhere", status=2).stderr


def test_the_branch_setting_chooses_the_line_unless_a_flag_does(repo, file):
    main = commits(repo, 2)
    repo.git("checkout", "-q", "-b", "develop")
    later = repo.commit(message="later")
    repo.git("checkout", "-q", "main")
    import_values(repo.path, [*main, later], [1] * 3, file)
    repo.write({"wick.yml": SCRIPTED_CONFIG + "history: {branch: develop}\n"})
    assert repo.json("history")["branch"] == "develop"
    assert commits_of(trend(repo.path)["points"]) == main + [later]
    assert commits_of(trend(repo.path, "--branch", "main")["points"]) == main
    repo.write({"wick.yml": SCRIPTED_CONFIG + "history: {branch: nowhere}\n"})
    assert "nowhere" in repo.wick("history", status=2).stderr


def test_tags_sort_as_versions_also_off_the_main_branch(repo, file):
    first, second = commits(repo, 2)
    repo.git("checkout", "-q", "-b", "release", first)
    patch = repo.commit(message="patch")
    for tag, sha in {"v1.9": first, "v1.10": second, "v1.9.1": patch}.items():
        repo.git("tag", tag, sha)
    import_values(repo.path, [second, patch, first], [3, 2, 1], file)
    assert [entry["tag"] for entry in repo.json("history")["releases"]] == [
        "v1.9", "v1.9.1", "v1.10"]
    assert commits_of(trend(repo.path)["points"]) == [first, second]
    assert commits_of(trend(repo.path, "--tags", "v*")["points"]) == [first, patch, second]


def test_a_shallow_clone_takes_older_commits_from_the_runs(repo, file, tmp_path):
    shas = commits(repo, 10)
    import_values(repo.path, shas, STEP, file)
    repo.git("clone", "-q", "--depth=2", repo.path.as_uri(), tmp_path / "clone")
    series = trend(Repo(tmp_path / "clone").path, "--db", repo.path / ".wick/wick.db")
    assert commits_of(series["points"]) == shas


def test_without_a_repository_parents_come_before_dates(folder, file):
    runs = chain(STEP)
    for index, run in enumerate(runs):
        run["commit"]["date"] = 1000 - index
    lost = recorded_run(made_up_sha("lost"), 500, parent=made_up_sha(3), date=2000)
    proposed = recorded_run(made_up_sha("pr"), 500, parent=made_up_sha(9), source="compare")
    after_gap = recorded_run(made_up_sha(12), 120, parent=made_up_sha(11), date=3000)
    import_runs(folder, [after_gap, lost, proposed, *runs[::-1]], file)
    assert commits_of(trend(folder)["points"]) == [made_up_sha(n) for n in [*range(10), 12]]


def branch_of(names, parent, line, measured_at):
    """Runs at made-up commits that follow `parent`."""
    return [{**recorded_run(made_up_sha(name), 500, parent=made_up_sha(before)),
             "line": line, "measured_at": measured_at}
            for name, before in zip(names, [parent, *names])]


def test_without_a_repository_the_runs_say_where_the_main_branch_is(folder, file):
    def line_after(runs):
        import_runs(folder, runs, file)
        return commits_of(trend(folder)["points"])

    def shas(names):
        return [made_up_sha(name) for name in names]

    assert line_after(branch_of("bcde", "a", "main", 10)) == shas("bcde")
    sides = branch_of("fg", "e", "side", 20) + branch_of("h", "unmeasured", "side", 20)
    assert line_after(sides + branch_of("ijklmn", "c", None, 20)) == shas("bcde")
    assert line_after(branch_of("o", "f", "main", 30)) == shas("bcdefo"), "a fast-forward"
    assert line_after(branch_of("p", "b", "main", 40)) == shas("bp"), "a force push"
    assert line_after(branch_of("a", "root", "main", 50)) == shas("abp"), "a backfill"
    assert line_after(branch_of("q", "p", None, 1)) == shas("abpq")
    misdated = branch_of("r", "q", "main", 60)
    misdated[0]["commit"]["date"] = 2 ** 32
    assert line_after(misdated + branch_of("s", "gap", "main", 70)) == shas("abpqrs")


def test_a_run_records_whether_its_commit_was_on_the_main_branch(repo):
    def line_of(value):
        sha, = commit_series(repo, [value], QUICK_CONFIG + "history: {reference: none}\n")
        repo.wick("run")
        run, = (run for run in repo.json("export")["runs"] if run["commit"]["sha"] == sha)
        return run.get("line")

    assert line_of(100) == "main"
    repo.git("update-ref", "refs/remotes/origin/main", "HEAD")
    assert line_of(101) is None, "it has not been pushed"
    repo.git("switch", "-q", "-c", "topic")
    assert line_of(102) == "side"


def test_parents_in_a_circle_end(folder, file):
    import_runs(folder, [recorded_run(made_up_sha(n), 1, parent=made_up_sha((n + 1) % 3))
                         for n in range(3)], file)
    assert len(trend(folder)["points"]) == 3


def test_foreign_commits_keep_their_order_beside_known_ones(repo, file):
    import_values(repo.path, commits(repo, 1), [1], file, name="own")
    shas = [made_up_sha(index) for index in range(10)]
    import_values(repo.path, shas, STEP, file)
    assert commits_of(trend(repo.path)["points"]) == shas


def test_another_machine_is_no_change(folder, file):
    runs = chain([100] * 6, cpu="old") + chain([150] * 12, cpu="new")[6:]
    import_runs(folder, runs, file)
    assert trend(folder)["changes"] == []


def test_machines_that_take_turns_see_one_change(folder, file):
    values = [100] * 11 + [110] * 11
    fast, slow = chain(values, cpu="fast"), chain([2 * value for value in values], cpu="slow")
    import_runs(folder, fast[::2] + slow[1::2], file)
    (change,) = trend(folder)["changes"]
    assert (change["commit"], change["exact"]) == (made_up_sha(11), True)


def test_an_alias_joins_two_names(repo, file):
    shas = commits(repo, 10)
    import_values(repo.path, shas[:5], STEP[:5], file, name="s/old")
    import_values(repo.path, shas[5:], STEP[5:], file)
    repo.write({"wick.yml": SCRIPTED_CONFIG + "aliases: {s/old: s/a}\n"})
    assert commits_of(trend(repo.path)["changes"]) == [shas[5]]


def test_drift_is_reported_apart(folder, file):
    import_runs(folder, chain([1000 + 2 * index for index in range(60)]), file)
    series = trend(folder)
    assert series["changes"] == []
    assert series["drifts"][0]["change"] == pytest.approx(0.115, abs=0.01)
    assert "Drift" in wick("history", cwd=folder).stdout


def test_every_format_keeps_text_as_text(repo, file):
    shas = commits(repo, 10, "<b>|@all \x1b[31m")
    import_values(repo.path, shas, STEP, file, name="=a|b")
    text = repo.wick("history").stdout
    assert "+20.0%" in text and "\x1b" not in text
    markdown = repo.wick("history", "--format=markdown").stdout
    assert "### Change points" in markdown and "<b>" not in markdown and "a|b" not in markdown
    table = list(csv.DictReader(io.StringIO(repo.wick("history", "--format=csv").stdout)))
    assert [row["commit"] for row in table if row["change"]] == [shas[5]]
    assert table[0]["benchmark"] == "'=a|b"


def test_an_empty_history_and_a_bad_setting(repo):
    assert repo.json("history")["benchmarks"] == []
    repo.write({"wick.yml": SCRIPTED_CONFIG + "history: {referense: v1}\n"})
    message = repo.wick("history", status=2).stderr
    assert "wick.yml:3" in message and "'reference'" in message


def test_an_empty_answer_says_why(repo, tmp_path):
    repo.commit()
    repo.git("switch", "-qc", "topic")
    import_values(repo.path, [repo.commit()], [100], tmp_path / "values")
    assert "--branch HEAD" in repo.wick("history").stderr
    assert "no measured tag matches" in repo.wick("history", "--tags", "v*").stderr
    repo.git("branch", "-f", "main")
    assert "did you mean 'time'?" in repo.wick("history", "--metric", "tmie").stderr
    assert repo.wick("history", "--metric", "t*").stderr == ""
