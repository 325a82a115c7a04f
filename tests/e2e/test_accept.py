"""`wick accept`, and what its entries do to the gate."""

import pytest

from support import SCRIPTED_CONFIG, rows

FILE = "wick-accepted.yml"


def verdicts(repo, base, *head, status=0):
    report = repo.json("compare", base, *head, status=status)
    return {name: row["verdict"] for name, row in rows(report).items()}


def entry(amount="20%", reason="checksums", benchmark="s/parse"):
    return f"- benchmark: {benchmark}\n  amount: {amount}\n  reason: {reason}\n"


@pytest.fixture
def base(repo):
    """The commit before HEAD, which makes s/parse 20% slower."""
    sha = repo.commit_times({"parse": 1000, "print": 1000})
    repo.commit_times({"parse": 1200, "print": 1000})
    return sha


def test_an_accepted_slowdown_passes_and_a_further_one_blocks(repo, base):
    assert verdicts(repo, base, "HEAD", status=1)["s/parse"] == "regressed"
    assert repo.json("accept", "--reason", "checksums")["accepted"] == [
        {"benchmark": "s/parse", "metric": "time", "amount": "20%", "reason": "checksums"}]
    assert verdicts(repo, base) == {"s/parse": "accepted", "s/print": "unchanged"}
    assert verdicts(repo, base, "HEAD", status=1)["s/parse"] == "regressed"  # not committed yet
    repo.commit()
    assert "checksums" in rows(repo.json("compare", base, "HEAD"))["s/parse"]["note"]

    repo.commit_times({"parse": 1320, "print": 1000})
    assert verdicts(repo, base, "HEAD", status=1)["s/parse"] == "regressed"
    assert repo.json("accept", "--reason", "more")["accepted"][0]["amount"] == "10%"
    assert repo.json("accept", "--reason", "twice")["accepted"] == []
    assert verdicts(repo, base)["s/parse"] == "accepted"


def test_a_merged_entry_excuses_nothing_even_when_reworded(repo, base):
    merged = repo.commit({FILE: entry()})
    repo.commit_times({"parse": 1320, "print": 1000}, {FILE: entry(reason="CRC checksums")})
    assert verdicts(repo, merged, "HEAD", status=1)["s/parse"] == "regressed"


def test_entries_of_several_merges_compound(repo, base):
    merged = repo.commit({FILE: entry()})
    repo.commit_times({"parse": 1440, "print": 1000}, {FILE: entry() * 2})
    assert verdicts(repo, merged, "HEAD")["s/parse"] == "accepted"
    assert verdicts(repo, base, "HEAD")["s/parse"] == "accepted"
    repo.commit_times({"parse": 1500, "print": 1000})
    assert verdicts(repo, base, "HEAD", status=1)["s/parse"] == "regressed"


def test_drift_from_the_anchor_can_be_accepted(repo):
    config = SCRIPTED_CONFIG + "gate:\n  anchor: {revision: v1, block: true, threshold: 5%}\n"
    repo.commit_times({"parse": 1000}, {"wick.yml": config})
    repo.git("tag", "v1")
    merged = repo.commit_times({"parse": 1320}, {FILE: entry()})
    repo.commit()
    repo.wick("compare", merged, "HEAD", status=1)
    assert repo.json("accept", "--reason", "creep")["accepted"][0]["amount"] == "10%"
    repo.wick("compare", merged)


def test_only_the_named_benchmark_is_accepted(repo, base):
    repo.commit_times({"parse": 1200, "print": 1500})
    repo.wick("compare", base, "HEAD", status=1)
    assert "did you mean 's/print'" in repo.wick(
        "accept", "s/prnt", "--reason", "x", status=2).stderr
    repo.wick("accept", "s/print", "--reason", "x")
    assert verdicts(repo, base, status=1) == {"s/parse": "regressed", "s/print": "accepted"}


@pytest.mark.parametrize("amount, verdict, status", [
    ("20%", "accepted", 0), ("any", "accepted", 0), ("10%", "regressed", 1)])
def test_a_given_amount_needs_no_comparison(repo, base, amount, verdict, status):
    repo.wick("accept", "*parse", "--amount", amount, "--reason", "seen in CI")
    assert verdicts(repo, base, status=status)["s/parse"] == verdict


@pytest.mark.parametrize("reason", ['see #1: "a\\b"', "null", "two\n- amount: any", "größer\u2028"])
def test_any_reason_stays_text_and_the_file_keeps_its_comments(repo, base, reason):
    mine = "# ours\r\n" + entry(benchmark="s/print").rstrip()
    (repo.path / FILE).write_bytes(mine.encode())
    repo.wick("accept", "s/parse", "--amount", "20%", "--reason", reason)
    assert (repo.path / FILE).read_bytes().startswith(mine.encode())
    assert reason in rows(repo.json("compare", base))["s/parse"]["note"]


@pytest.mark.parametrize("arguments, message", [
    (["s/parse", "--amount", "5%"], "a reason is required"),
    (["s/parse", "--amount", "5%", "--reason", " "], "a reason is required"),
    (["s/parse", "--amount", "5", "--reason", "x"], "such as 12%"),
    (["--reason", "x"], "no comparison is recorded"),
])
def test_a_mistake_writes_nothing(repo, base, arguments, message):
    assert message in repo.wick("accept", *arguments, status=2).stderr
    assert not (repo.path / FILE).exists()


def test_a_comparison_that_passed_has_nothing_to_accept(repo, base):
    repo.wick("compare", "HEAD", base)
    assert "nothing blocked" in repo.wick("accept", "--reason", "x", status=2).stderr


@pytest.mark.parametrize("text, message", [
    ("- benchmark: s/parse\n  amount: 20%\n", ":1: the entry has no 'reason'"),
    (entry(amount="0.2"), ":2: invalid amount '0.2'"),
    (entry() + "  metrics: time\n", "'metric'"),
    ("benchmark: s/parse\n", "expected a list"),
])
def test_a_damaged_file_is_an_error_and_is_left_alone(repo, base, text, message):
    repo.write({FILE: text})
    assert message in repo.wick("compare", base, status=2).stderr
    repo.wick("accept", "s/parse", "--amount", "5%", "--reason", "x", status=2)
    assert (repo.path / FILE).read_text() == text


def test_the_file_may_be_utf16_and_no_other_encoding_is_guessed(repo, base):
    text = entry(reason="größer")
    (repo.path / FILE).write_text(text, "utf-16", newline="\r\n")
    assert "größer" in rows(repo.json("compare", base))["s/parse"]["note"]
    (repo.path / FILE).write_text(text, "cp1252")
    assert f"{FILE}: line 3, column 13: the byte 0xF6" in repo.wick(
        "compare", base, status=2).stderr


def test_the_change_that_mends_the_file_can_pass(repo, base):
    damaged = repo.commit({FILE: "<<<<<<< ours\n" + entry()})
    repo.commit({FILE: entry()})
    assert "nothing is accepted" in repo.wick("compare", damaged, "HEAD").stderr
