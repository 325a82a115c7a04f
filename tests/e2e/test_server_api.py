"""Uploading and reading results over HTTP."""

import gzip
import json
import re

import pytest
from server_support import OPENAPI, OPENAPI_PATH, Server, make_run, sha_of, validate

from support import ROOT, Repo

RUN_FILE = {"Content-Type": "application/gzip"}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("server")) as running:
        yield running


@pytest.fixture
def project(request):
    """A project of the test's own on the shared server."""
    return re.sub(r"\W", "", request.node.name)[-60:].lstrip("_")


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    """What wick itself writes: a run, and a comparison with its two sides."""
    repo = Repo(tmp_path_factory.mktemp("repo"))
    repo.commit_times({"a": 100})
    repo.commit_times({"a": 200})
    repo.wick("run")
    repo.wick("compare", "HEAD^", "HEAD", status=1)
    return repo.json("export")


def test_the_routes_are_those_described(server):
    source = (ROOT / "server/routes.c").read_text()
    routes = set(re.findall(r'{"([A-Z]+)",\s+"([^"]+)"', source))
    described = {(method.upper(), path) for path, item in OPENAPI["paths"].items()
                 for method in item if method != "parameters"}
    assert len(routes) > 15 and routes == described
    for method, template in described:
        path = template.format(project="demo", id="0" * 32, path="")
        answer = server.request(method, path, token=server.writer())
        assert answer.status != 405 and b"no such path" not in answer.body, (method, path)
    assert server.request("GET", "/api/v1/openapi.yaml").body == OPENAPI_PATH.read_bytes()


def test_an_export_comes_back_whole(server, project, exported):
    validate(exported, {"$ref": "#/components/schemas/Export"})
    receipt = server.post("runs", exported, project).json
    for kind, count in ("runs", 3), ("comparisons", 1):
        ids = [item["id"] for item in exported[kind]]
        assert len(ids) == count and receipt[kind] == [{"id": id, "added": True} for id in ids]
        assert [item["id"] for item in server.everything(kind, project)] == ids
        assert [server.get(f"{kind}/{id}", project).json for id in ids] == exported[kind]
    again = server.post("runs", exported, project, status=200).json
    assert not any(item["added"] for item in again["runs"] + again["comparisons"])


def test_run_files_go_both_ways(server, project):
    release = ROOT / "tests/e2e/released/format-1"
    files = sorted(path for path in (release / "runs").rglob("*") if path.is_file())
    expected = {run["id"]: run for run in json.loads((release / "export.json").read_text())["runs"]}
    assert len(files) == 4
    for path in files:
        id = server.post("runs", path.read_bytes(), project, headers=RUN_FILE).json["runs"][0]["id"]
        assert server.get(f"runs/{id}", project).json == expected[id]
        back = server.get(f"runs/{id}", project, headers={"Accept": "application/gzip"})
        assert gzip.decompress(back.body) == gzip.decompress(path.read_bytes()).replace(
            b"wick-run 1", b"wick-run 2", 1)
        server.post("runs", expected[id], project, status=200)


def test_an_id_keeps_its_contents(server, project):
    run = make_run(1)
    server.post("runs", run, project)
    server.post("runs", {**run, "commit": {**run["commit"], "tags": ["v1"]}}, project, status=200)
    both = {"schema": 1, "runs": [make_run(2), make_run(1, {"s/a": 999})]}
    assert run["id"] in server.post("runs", both, project, status=409).json["error"]
    assert [item["id"] for item in server.everything("runs", project)] == [run["id"]]
    assert server.get(f"runs/{run['id']}", project).json == run


def test_comparisons(server, project, exported):
    comparison = exported["comparisons"][0]
    server.post("comparisons", comparison, project)
    server.post("comparisons", comparison, project, status=200)
    server.post("comparisons", {**comparison, "verdict": "pass"}, project, status=409)
    for status in 201, 200:
        server.post("comparisons", {**comparison, "id": None}, project, status=status)
    listed = server.everything("comparisons", project, limit=1)
    assert [(item["head"], item["verdict"]) for item in listed] == [
        (comparison["head"], "regression")] * 2
    server.post("comparisons", make_run(1), project, status=400)
    server.get(f"comparisons/{'0' * 32}", project, status=404)


def test_a_cursor_gives_what_has_arrived_since(server, project):
    assert server.get("runs", project).json == {
        "schema": 1, "runs": [], "cursor": None, "more": False}
    server.post("runs", {"schema": 1, "runs": [make_run(n) for n in (5, 3, 9, 7)]}, project)
    first = server.get("runs", project, limit=2).json
    last = server.get("runs", project, limit=2, cursor=first["cursor"]).json
    assert (first["more"], last["more"]) == (True, False)
    assert [run["commit"]["sha"] for run in first["runs"] + last["runs"]] == [
        sha_of(n) for n in (5, 3, 9, 7)]
    assert server.get("runs", project, cursor=last["cursor"]).json == {**last, "runs": []}

    server.post("runs", make_run(1), project)
    since = server.get("runs", project, cursor=last["cursor"]).json["runs"]
    assert [run["commit"]["sha"] for run in since] == [sha_of(1)]
    server.get("runs", cursor=last["cursor"], status=410)


def test_the_runs_of_a_commit(server, project):
    runs = [make_run(1), make_run(2), make_run(1, id="f" * 32)]
    server.post("runs", {"schema": 1, "runs": runs}, project)
    for commit in sha_of(1), sha_of(1)[:6]:
        found = server.everything("runs", project, commit=commit, limit=1)
        assert [run["id"] for run in found] == [runs[0]["id"], "f" * 32]


def test_a_benchmark_is_listed_once(server, project):
    odd = "s/<b>'\"; DROP TABLE runs; \u2028é"
    later = make_run(2, {"s/b": 1, odd: 1})
    later["measurements"][0]["unit"] = "cycles"
    server.post("runs", {"schema": 1, "runs": [make_run(1, {"s/b": 1, "s/a": 1}), later]}, project)
    listed = server.everything("benchmarks", project, limit=2)
    assert [(item["name"], item["unit"]) for item in listed] == [
        ("s/b", "cycles"), ("s/a", "ns"), (odd, "ns")]


def test_a_page_of_large_items_is_short(server, project):
    runs = [make_run(n) for n in range(20)]
    for run in runs:
        run["commit"]["subject"] = "x" * 60_000
    server.post("runs", {"schema": 1, "runs": runs}, project)
    assert len(server.get("runs", project).json["runs"]) == 18
    assert len(server.everything("runs", project)) == 20


@pytest.mark.parametrize("query", [
    {"limit": 0}, {"limit": 1001}, {"limit": "1x"}, {"limit": ""}, {"limit": "9" * 30},
    {"cursor": "x"}, {"cursor": "9" * 30 + "-00000000"}, {"commit": "abc"}, {"commit": "' OR 1"}])
def test_a_bad_parameter_is_named(server, query):
    assert f"'{next(iter(query))}'" in server.get("runs", status=400, **query).json["error"]


@pytest.mark.parametrize("body, complaint", [
    (b"", "invalid JSON"),
    (b'{"schema": 1,\n"runs": [', "body:2: invalid JSON"),
    (b"[]", "not a run"),
    (json.dumps(make_run(1)).encode() + b"x", "after the JSON"),
    (make_run(1, id="../x"), "'id'"),
    (make_run(1, schema=2), "newer wick"),
    (make_run(1, {"s/a": "fast"}), "measurement 1: 'samples'"),
    ({"schema": 1, "runs": [make_run(1), {}]}, "run 2"),
    ({"schema": 1, "runs": [make_run(1)], "comparisons": [{}]}, "comparison 1"),
    ({"schema": 1, "runs": {}}, "lists"),
], ids=range(10))
def test_a_bad_body_stores_nothing(server, body, complaint):
    assert complaint in server.post("runs", body, status=400).json["error"]
    assert server.everything("runs") == []


def test_types_paths_and_methods(server):
    server.post("runs", make_run(1), headers={"Content-Type": "text/csv"}, status=415)
    server.post("runs", make_run(1), headers={"Content-Encoding": "gzip"}, status=415)
    assert "damaged" in server.post("runs", b"{}", headers=RUN_FILE, status=400).json["error"]
    server.get(f"runs/{'0' * 32}", status=404)
    for path in "/nothing", "/api/v1/projects/../runs", "/api/v1/projects/..%2fwick/runs":
        server.request("GET", path, token=server.writer(), status=404)
    refused = server.request("DELETE", "/api/v1/projects/demo/runs", status=405)
    assert refused.headers["Allow"] == "GET, HEAD, POST"
    assert server.request("HEAD", "/healthz", status=200).body == b""


def test_metrics_count_by_route_and_name_no_project(server):
    uploads = ('wick_http_requests_total{method="POST",route="/api/v1/projects/{project}/runs",'
               'code="201"}')
    server.post("runs", make_run(1), "skunkworks")
    before = server.metric(uploads), server.metric("wick_runs_added_total")
    server.post("runs", {"schema": 1, "runs": [make_run(n) for n in range(3)]}, "skunkworks")
    server.request("BREW", "/skunkworks", status=404)
    assert (server.metric(uploads), server.metric("wick_runs_added_total")) == (
        before[0] + 1, before[1] + 2)
    text = server.request("GET", "/metrics").text
    assert "skunkworks" not in text and "BREW" not in text
    sample = r'[a-z_]+({\w+="[^"]*"(,\w+="[^"]*")*})? [0-9.]+'
    assert all(re.fullmatch(f"# (HELP|TYPE) .*|{sample}", line) for line in text.splitlines())
