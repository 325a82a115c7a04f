"""A server's histories, change points and dashboard files."""

import json
import random
import re
import subprocess

import pytest
from history_support import commits_of, import_runs
from server_support import Server, make_run, sha_of, wait_until

from support import BUILD, wick

STEPS = [100] * 12 + [150] * 12 + [120] * 12
ODD_NAME = "s/[a]*"


def export(runs):
    return {"schema": 1, "runs": runs}


def stepped_runs():
    """s/a and s/b step at 12 and 24, s/rare is measured at every fifth commit, and s/slope
    drifts."""
    return [make_run(number, {"s/a": value, "s/b": 2 * value, ODD_NAME: 7, "s/slope": 100 + number,
                              **({} if number % 5 else {"s/rare": 1})})
            for number, value in enumerate(STEPS)]


def pages(server, what, project="demo", **query):
    while True:
        page = server.get(what, project, **query).json
        yield page
        if not page["more"]:
            return
        query["cursor"] = page["cursor"]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    config = {"projects": {"open": {"public": True}, "tuned": {
        "history": {"threshold": "30%"}, "aliases": {"s/old": "s/a"}}}}
    with Server(tmp_path_factory.mktemp("server"), config) as running:
        running.post("runs", export(stepped_runs()))
        yield running


@pytest.fixture(scope="module")
def local(tmp_path_factory):
    """A folder outside any repository, with the same runs."""
    folder = tmp_path_factory.mktemp("local")
    import_runs(folder, stepped_runs(), folder / "runs.json")
    return folder


def test_a_page_says_what_fails_among_its_benchmarks(server):
    broken = make_run(1, {"s/a": 1, "s/b": 1})
    broken["measurements"][1].update(samples=[], failure="it crashed")
    server.post("runs", export([make_run(0, {"s/a": 1, "s/b": 1}), broken]), "broken")
    failure = {"name": "s/b", "verdict": "failed", "since": sha_of(1), "reason": "it crashed"}
    for benchmark, expected in ("*", [failure]), ("s/b", [failure]), ("s/a", []):
        assert server.get("history", "broken", benchmark=benchmark).json["failures"] == expected


@pytest.mark.parametrize("limit", [5, 12, 100])
def test_the_pages_add_up_to_what_wick_history_says(server, local, limit):
    expected = json.loads(wick("history", "--format=json", cwd=local).stdout)
    assert any(entry["drifts"] for entry in expected["benchmarks"])
    newest, *older = pages(server, "history", limit=limit)
    assert len(older) == (len(STEPS) - 1) // limit
    for page in older:
        for whole, part in zip(newest["benchmarks"], page["benchmarks"], strict=True):
            assert len(part["points"]) <= limit
            for key in ("points", "changes", "drifts"):
                whole[key] = part[key] + whole[key]
    assert {key: newest[key] for key in expected} == expected


def test_pages_of_linked_runs_that_arrived_in_any_order_add_up_too(server, tmp_path):
    """The reference moves twice, every seventh commit has a second run, and s/b has no ratios."""
    draw = random.Random(1)
    runs = []
    for number in [*range(90), *range(0, 90, 7)]:
        run = make_run(number, {"s/a": draw.uniform(50, 150), "s/b": draw.uniform(50, 150)},
                       id=f"{len(runs):032x}", measured_at=1 + len(runs))
        if number:
            run["reference"] = sha_of((number - 1) // 30 * 30)
            run["measurements"][0]["reference_ratio"] = draw.gauss(1.2, 0.001)
        runs.append(run)
    draw.shuffle(runs)
    server.post("runs", export(runs), "shuffled")
    import_runs(tmp_path, runs, tmp_path / "runs.json")

    linked, raw = json.loads(wick("history", "--format=json", cwd=tmp_path).stdout)["benchmarks"]
    assert linked["points"][-1]["ratio"] == pytest.approx(1.2 ** 3, rel=0.01)
    for whole in linked, raw:
        parts = list(pages(server, "history", "shuffled", benchmark=whole["name"], limit=7))
        assert [point for page in reversed(parts)
                for point in page["benchmarks"][0]["points"]] == whole["points"]


def test_benchmarks_are_chosen_by_name_or_pattern(server):
    def names(**query):
        return [entry["name"] for entry in server.get("history", **query).json["benchmarks"]]

    assert names(benchmark="s/?", metric="time") == ["s/a", "s/b"]
    assert names(benchmark=ODD_NAME) == [ODD_NAME]
    assert names(benchmark="s/a", metric="size") == names(benchmark="absent") == []
    rare, = server.get("history", benchmark="s/rare", limit=2).json["benchmarks"]
    assert commits_of(rare["points"]) == [sha_of(30), sha_of(35)]


@pytest.mark.parametrize("limit", [1, 3, 4])
def test_change_points_come_newest_first(server, limit):
    changes = server.everything("changes", limit=limit)
    assert [(change["name"], change["commit"], round(change["change"], 6))
            for change in changes] == [("s/a", sha_of(24), -0.2), ("s/b", sha_of(24), -0.2),
                                       ("s/a", sha_of(12), 0.5), ("s/b", sha_of(12), 0.5)]
    assert [change["verdict"] for change in changes] == ["improved"] * 2 + ["regressed"] * 2
    assert server.everything("changes", limit=limit, benchmark="s/b") == changes[1::2]
    assert [drift["name"] for drift in server.everything("changes", kind="drift")] == ["s/slope"]


@pytest.mark.parametrize("what, query, status", [
    ("history", {"limit": 0}, 400), ("history", {"limit": 20001}, 400),
    ("history", {"cursor": "x"}, 400), ("history", {"cursor": sha_of(99)}, 410),
    ("history", {"fresh": "yes"}, 400), ("changes", {"kind": "jump"}, 400),
    ("changes", {"cursor": sha_of(12)}, 400), ("changes", {"cursor": f"{sha_of(12)}.-1"}, 400),
    ("changes", {"cursor": f"{sha_of(99)}.1"}, 410)])
def test_a_bad_parameter_is_named(server, what, query, status):
    assert next(iter(query)) in server.get(what, status=status, **query).json["error"]


def test_a_private_history_needs_its_own_token(server):
    for path in ("/api/v1/projects/demo/history", "/api/v1/projects/demo/changes",
                 "/projects/demo/data/overview.js", "/projects/demo/badges/status.svg"):
        assert "s/a" not in server.request("GET", path, status=401).text
        server.request("GET", path, token=server.writer("open"), status=404)


def test_the_next_read_sees_an_upload_and_a_cursor_keeps_its_place(server):
    assert server.get("history", "growing").json["benchmarks"] == []
    cursor = None
    for number in range(6):
        server.post("runs", make_run(number), "growing")
        page = server.get("history", "growing", limit=2).json
        assert (page["runs"], page["stale"]) == (number + 1, False)
        assert page["benchmarks"][0]["points"][-1]["commit"] == sha_of(number)
        cursor = cursor or page["cursor"]
    older, = server.get("history", "growing", cursor=cursor).json["benchmarks"]
    assert commits_of(older["points"]) == [sha_of(0)]


def test_side_branches_and_lost_commits_leave_the_trend(server):
    def line_after(numbers, parent, **fields):
        runs = [make_run(number, **fields) for number in numbers]
        runs[0]["commit"]["parents"] = [sha_of(parent)]
        server.post("runs", export(runs), "forked")
        return commits_of(server.get("history", "forked").json["benchmarks"][0]["points"])

    main = line_after([1, 2, 3, 4], 0, line="main")
    assert line_after([10, 11], 4, line="side") == main
    assert line_after([20], 4, source="compare") == main
    assert line_after([30], 1, line="main") == [sha_of(1), sha_of(30)]
    server.get("history", "forked", status=410, cursor=sha_of(3))


def test_absurd_numbers_break_no_page(server):
    runs = [make_run(number, {"s/a": [1e308, -1e308, 0, 5e-324][number // 6]},
                     reference=sha_of(number - 1)) for number in range(24)]
    for run in runs:
        run["measurements"][0]["reference_ratio"] = 1e200
    server.post("runs", export(runs), "absurd")
    series, = server.get("history", "absurd").json["benchmarks"]
    assert len(series["points"]) == 24 and None not in [row["value"] for row in series["points"]]

    def fetch(path):
        return server.request("GET", f"/projects/absurd/{path}", token=server.writer("absurd"),
                              status=200).text

    name = re.search(r"s-a-time-\w+", fetch("data/overview.js"))[0]
    assert all("</svg>" in fetch(f"{kind}/{name}.svg") for kind in ("charts", "badges"))


def test_the_config_sets_the_threshold_and_the_aliases(server):
    runs = [make_run(number, {"s/a" if number > 5 else "s/old": value})
            for number, value in enumerate(STEPS)]
    server.post("runs", export(runs), "tuned")
    series, = server.get("history", "tuned").json["benchmarks"]
    assert len(series["points"]) == len(STEPS) and commits_of(series["changes"]) == [sha_of(12)]


@pytest.mark.parametrize("config, words", [
    ({"url": "example.invalid"}, "'url' must start with"),
    ({"projects": {"p": {"repository": "javascript:1"}}}, "'repository' must start with"),
    ({"projects": {"p": {"history": {"branch": "main"}}}}, "branch"),
    ({"projects": {"p": {"webhooks": {"team": {"url_env": "HOME"}}}}}, "WICK_WEBHOOK_")])
def test_a_mistake_in_the_config_stops_the_start(tmp_path, config, words):
    (tmp_path / "server.yml").write_text(json.dumps(config))
    result = wick("serve", "--listen=127.0.0.1:0", "--config=server.yml", cwd=tmp_path, status=2)
    assert words in result.stderr and "server.yml:1" in result.stderr


def test_the_dashboard_is_that_of_wick_report(server, local):
    server.post("runs", export(stepped_runs()), "open")
    wick("report", "--out=site", "--title=open", cwd=local)
    # A server judges any two commits, so it needs no list of pairs and no values for the others.
    paths = [path for path in (local / "site/wick-files.txt").read_text().split()
             if not path.startswith(("data/pairs.js", "data/values/"))]
    assert len(paths) > 25

    def timeless(text):
        return re.sub(r'"generated":\d+,"stamp":[^,]+,', "", text)

    for path in paths:
        answer = server.request("GET", f"/projects/open/{path}", status=200)
        assert timeless(answer.text) == timeless((local / "site" / path).read_text()), path
        shared = answer.headers["Cross-Origin-Resource-Policy"] == "cross-origin"
        assert shared == path.endswith(".svg")
        policy = answer.headers["Content-Security-Policy"]
        assert "default-src 'none'" in policy and "unsafe" not in policy
    for path in ("absent.js", "data/series/absent.js", "../../wick.db", "data/comparisons/.js"):
        server.request("GET", f"/projects/open/{path}", status=404)


@pytest.mark.slow
def test_a_large_project_shows_uploads_before_it_has_searched_them(tmp_path):
    server = Server(tmp_path)
    server.writer()
    subprocess.run([BUILD / "tests/fill_store", server.project_file(), "505", "200"], check=True)

    def page(benchmark="suite1/benchmark001", **query):
        return server.get("history", benchmark=benchmark, limit=1000, **query).json

    def showing(count):
        return (seen := page())["runs"] == count and seen

    with server:
        tip = page()["benchmarks"][0]["points"][-1]["commit"]
        # On a new machine and against a new reference, neither of which the last search knew.
        runs = [make_run(number, {"suite1/benchmark001": 1, "s/new": 1}, reference=tip)
                for number in range(505, 509)]
        runs[0]["commit"]["parents"] = [tip]
        for run, ratio in zip(runs, [1, 1.5, 1.5, 1.5]):
            run["measurements"][0]["reference_ratio"] = ratio
        server.post("runs", runs[0])
        early = wait_until(lambda: showing(506))
        server.post("runs", export(runs[1:]))
        later = wait_until(lambda: showing(509))
        assert "s/new" in server.request("GET", "/projects/demo/data/overview.js",
                                         token=server.writer()).text
        whole = page(fresh="true")
        assert page("*001", fresh="true") == whole and not whole["stale"]

    # Catching up takes a small part of the time of a search, so it comes first at least once.
    assert early["stale"] or later["stale"]
    expected, = whole["benchmarks"]
    for seen, count in (early, 506), (later, 509):
        assert seen["benchmarks"][0]["points"] == [
            {**point, "value": pytest.approx(point["value"], rel=0.005)}
            for point in expected["points"][:count]]
    assert commits_of(early["benchmarks"][0]["changes"]) == commits_of(expected["changes"])[:-1]
    assert commits_of(later["benchmarks"][0]["changes"])[-1] == sha_of(506)


def test_a_clock_in_2100_hides_nothing(tmp_path):
    def upload(numbers):
        server.post("runs", {"schema": 1, "runs": [make_run(n, line="main") for n in numbers]})

    stray = make_run(900, line="main", measured_at=4102444800)
    stray["commit"].update(parents=[sha_of(5)], date=4102444800)
    with Server(tmp_path) as server:
        upload(range(20))
        server.post("runs", stray)
        upload(range(20, 25))
        trend, = server.get("history").json["benchmarks"]
    assert [point["commit"] for point in trend["points"]] == [sha_of(n) for n in range(25)]
