"""`wick sync`, `wick ci` and `wick watch` as clients of a real server."""

import contextlib
import http.client
import json
import random
import shutil
import sqlite3
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import pytest

from github.hub import CONFIG, SLOWER, TEMPLATES, TIMES, hub_fixture  # noqa: F401
from github.runner import run_workflow
from history_support import import_runs
from server_support import Server, make_run, wait_until
from support import wick
from watch_support import Watched
from webhook_support import Reply


@pytest.fixture
def server(tmp_path):
    with Server(tmp_path / "server", {"limits": {"body_mib": 1}}) as running:
        yield running


class Client:
    """A database outside any repository."""

    def __init__(self, folder, server, *runs):
        self.folder, self.server = folder, server
        folder.mkdir()
        if runs:
            self.add(*runs)

    def add(self, *runs):
        import_runs(self.folder, runs, self.folder / "runs.json")

    def sync(self, *flags, token=None, url=None, project="demo", env=None, **options):
        token = self.server.writer() if token is None else token
        result = wick("sync", "--server", url or self.server.url, "--project", project,
                      "--format=json", *flags, cwd=self.folder, **options,
                      env={"WICK_TOKEN": token, "no_proxy": "127.0.0.1", **(env or {})})
        assert not token or token.strip() not in result.stdout + result.stderr
        self.log, self.report = result.stderr, json.loads(result.stdout or "{}")
        return self.report.get("received"), self.report.get("sent")

    def export(self):
        return json.loads(wick("export", "--format=json", cwd=self.folder).stdout)


class Relay(BaseHTTPRequestHandler):
    """Passes requests on to the server, unless `meddle(method, path)` has a reply."""

    def relay(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        address = urlsplit(self.path)
        path = address.path + (f"?{address.query}" if address.query else "")
        self.server.seen.append((self.command, path))
        reply = self.server.meddle(self.command, path)
        if not reply:
            with contextlib.closing(http.client.HTTPConnection(self.server.behind)) as onward:
                onward.request(self.command, path.replace("limit=1000", "limit=2"), body,
                               dict(self.headers))
                response = onward.getresponse()
                reply = Reply(response.status, {}, response.read())
        self.send_response(reply.status)
        for name, value in {**reply.headers, "Content-Length": len(reply.body)}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(reply.body)

    do_GET = do_POST = relay

    def log_message(self, *_):
        pass


@pytest.fixture
def relay(server):
    """It also cuts pages down to two items."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Relay) as relay:
        relay.behind, relay.seen, relay.meddle = server.listen, [], lambda *_: None
        relay.url = f"http://127.0.0.1:{relay.server_port}"
        threading.Thread(target=relay.serve_forever, args=(0.01,), daemon=True).start()
        yield relay
        relay.shutdown()


def runs(*numbers):
    return [make_run(number) for number in numbers]


def test_only_what_is_new_travels_in_both_directions(tmp_path, server, relay):
    one = Client(tmp_path / "one", server, *runs(0, 1, 2, 3, 4))
    other = Client(tmp_path / "other", server, *runs(4, 5))
    assert one.sync(url=relay.url + "/") == (0, 5)
    assert other.sync(url=relay.url) == (4, 1)
    assert one.sync(url=relay.url) == (1, 0)
    assert one.export() == other.export() and len(server.everything("runs")) == 6

    relay.seen.clear()
    assert one.sync(url=relay.url) == (0, 0) and one.log == ""
    assert len(relay.seen) == 3 and "cursor=" in relay.seen[1][1]


def test_comparisons_travel_unless_they_are_of_uncommitted_work(tmp_path, server, repo):
    repo.commit_times(TIMES, {"wick.yml": CONFIG})
    repo.commit_times(SLOWER)
    verdict = repo.json("compare", "HEAD~", "HEAD", status=1)
    repo.write({"draft": ""})
    repo.wick("compare", "HEAD")
    result = repo.wick("sync", "--server", server.url, "--project", "demo",
                       env={"WICK_TOKEN": server.writer() + "\n"})
    assert result.stdout == "Received 0 runs and sent 3; received 0 comparisons and sent 1.\n"
    page = f"/projects/demo/comparisons/{verdict['id']}"
    assert server.url + page in result.stderr
    assert server.request("GET", page + "?pr=1", status=303).headers["Location"] == (
        f"../#/comparison?id={verdict['id']}")

    reader = Client(tmp_path / "reader", server)
    reader.sync()
    assert reader.report["comparisons_received"] == 1
    assert reader.export()["comparisons"] == [verdict]


def test_comparisons_are_searched_and_paged_from_the_newest(server):
    def found(**query):
        return [entry.get("pull", {}).get("number")
                for entry in server.everything("comparisons", order="newest", limit=2, **query)]

    for number, title in (0, None), (7, "Parse 100% faster"), (8, "Print"), (71, "parse it's"):
        server.post("comparisons", {
            "schema": 1, "verdict": "pass", "base": "a" * 40, "head": f"{number:02}" * 20,
            "benchmarks": [], "pull": {"number": number, "title": title, "branch": "topic",
                                       "author": f"user{number}"}})
    assert found() == [71, 8, 7, None]
    for search, numbers in {"PARSE": [71, 7], " user7  faster": [7], "%": [7], "it's": [71],
                            "#8": [8], "0808": [8], "topic": [71, 8, 7], "none": []}.items():
        assert found(search=search) == numbers, search
    server.get("comparisons", order="best", status=400)


def test_an_unmerged_branch_is_not_the_servers_main_line(tmp_path, server, repo):
    def bring(count):
        shas = [repo.commit(message=f"{count} {number}") for number in range(count)]
        (tmp_path / "new.csv").write_text(
            "commit,benchmark,value,unit\n" + "".join(f"{sha},a,1,ns\n" for sha in shas))
        repo.wick("import", tmp_path / "new.csv")
        repo.wick("sync", "--server", server.url, "--project", "demo",
                  env={"WICK_TOKEN": server.writer()})
        return shas

    def line():
        return [point["commit"] for point in server.get("history").json["benchmarks"][0]["points"]]

    main = bring(3)
    repo.git("checkout", "-q", "-b", "topic")
    bring(5)
    assert line() == main
    repo.git("checkout", "-q", "main")
    assert main + bring(1) == line()


def test_a_read_token_and_fetch_only_send_nothing(tmp_path, server):
    server.post("runs", make_run(0))
    client = Client(tmp_path / "client", server, *runs(1))
    assert client.sync("--fetch-only") == (1, 0) and client.log == ""
    server.post("runs", make_run(2))
    assert client.sync(token=server.token(read=True)) == (1, 0) and "only fetching" in client.log
    assert client.sync() == (0, 1)


def test_a_restored_server_gets_back_what_it_lost(tmp_path, server):
    client = Client(tmp_path / "client", server, *runs(0))
    client.sync()
    server.stop()
    shutil.copytree(server.folder, tmp_path / "backup")
    server.start()
    client.add(*runs(1, 2))
    assert [client.sync(), client.sync()] == [(0, 2), (0, 0)]
    server.stop()
    shutil.rmtree(server.folder)
    shutil.move(tmp_path / "backup", server.folder)
    server.start()
    for run in runs(7, 8, 9):
        server.post("runs", run)
    assert client.sync() == (3, 2)


def test_a_run_that_is_damaged_or_too_large_stops_no_other(tmp_path, server, relay):
    damaged, large, sound = runs(0, 1, 2)
    noise = random.Random(0)
    large["measurements"][0]["samples"] = [noise.random() for _ in range(160000)]
    client = Client(tmp_path / "client", server, damaged, large, sound)
    with contextlib.closing(sqlite3.connect(client.folder / ".wick/wick.db")) as database, database:
        database.execute("UPDATE measurements SET samples = x'ff' WHERE id = 1")
    assert client.sync() == (0, 1)
    first, second = client.report["skipped"]
    assert first.startswith(f"runs/{damaged['id']}: ") and first in client.log
    assert second.startswith(f"runs/{large['id']}: it is too large")

    server.post("runs", make_run(3))
    reader = Client(tmp_path / "reader", server)
    relay.meddle = lambda _, path: path.endswith(sound["id"]) and Reply(200, {}, b"\x1f\x8b cut")
    assert reader.sync(url=relay.url) == (1, 0) and sound["id"] in reader.report["skipped"][0]
    relay.meddle = lambda _, path: path.endswith(sound["id"]) and Reply(500, {"Retry-After": "99"})
    assert reader.sync(url=relay.url) == (0, 0) and "HTTP 500" in reader.report["skipped"][0]
    relay.meddle = lambda *_: None
    assert reader.sync(url=relay.url) == (1, 0) and reader.report["skipped"] == []


def test_many_runs_go_in_one_request_and_a_bad_one_costs_only_itself(tmp_path, server, relay):
    def posts():
        return sum(method == "POST" for method, _ in relay.seen)

    first = runs(*range(25))
    for run in first[:3]:  # So that the server reads the bundle in two parts.
        run["measurements"][0]["samples"] = [7] * 90_000
    client = Client(tmp_path / "client", server, *first)
    assert client.sync(url=relay.url) == (0, 25) and posts() == 1
    assert server.get(f"runs/{make_run(24)['id']}").json == make_run(24)

    client.add(*runs(*range(25, 45)), make_run(45, {"s/" + "x" * 5000: 1}))
    assert client.sync() == (0, 20) and len(client.report["skipped"]) == 1
    for body in b"9\nshort", b"x", b"1\nx":
        server.post("runs", body, status=400, headers={"Content-Type": "application/x-wick-runs"})


def test_a_busy_server_is_tried_again_and_a_failing_one_loses_nothing(tmp_path, server, relay):
    client = Client(tmp_path / "client", server, *runs(0, 1, 2))
    posts = [Reply(503), None, Reply(429, {"Retry-After": "3600"})]
    relay.meddle = lambda method, _: method == "POST" and posts.pop(0)
    assert client.sync(url=relay.url, status=2) == (0, 1) and "HTTP 429" in client.log
    assert client.sync() == (0, 2)


def test_refusals_say_what_to_do(tmp_path, server, relay):
    client = Client(tmp_path / "client", server, *runs(0))
    for options, message in [
            ({"token": ""}, "wants a token (HTTP 401)"),
            ({"token": "mistyped"}, "does not know the token"),
            ({"token": "two words"}, "more than a token"),
            ({"token": server.token("other")}, "has no project 'demo' for this token"),
            ({"project": "../demo"}, "invalid project"),
            ({"url": server.listen}, "must start with https://"),
            ({"url": f"http://me:hush@{server.listen}"}, "give its address alone")]:
        client.sync(status=2, **options)
        assert message in client.log and "hush" not in client.log

    echo = json.dumps({"error": f"bad header: {server.writer()}"}).encode()
    for method, reply, message in [
            ("GET", Reply(307, {"Location": relay.url + "/moved"}), "follows no redirect"),
            ("GET", Reply(403), "HTTP 403"),
            ("GET", Reply(418, {}, echo), "HTTP 418"),
            ("GET", Reply(200, {}, b'{"runs": [], "cursor": "same", "more": true}'), "as a wick"),
            ("POST", Reply(200, {}, b"<h1>Sign in</h1>"), "as a wick")]:
        relay.meddle = lambda asked, _, method=method, reply=reply: asked == method and reply
        client.sync(url=relay.url, status=2)
        assert message in client.log
    assert not any("moved" in path for _, path in relay.seen) and server.everything("runs") == []


def test_a_token_in_the_clear_gets_a_warning(tmp_path, server, relay):
    """The relay is the proxy, so the name is never looked up."""
    client = Client(tmp_path / "client", server, *runs(0))
    assert client.sync(url="http://wick.invalid", env={"http_proxy": relay.url}) == (0, 1)
    assert "unencrypted" in client.log


def heads(server):
    return [entry["head"] for entry in server.everything("comparisons")]


@pytest.mark.slow
def test_the_action_keeps_its_verdict_and_results_while_the_server_is_down(hub, server):
    hub.extra_inputs = {"server": server.url, "project": "demo", "server-token": server.writer()}
    hub.start()
    hub.dev.git("checkout", "-q", "main")
    slow = hub.dev.commit_times(SLOWER)
    server.stop()
    [job] = run_workflow(hub, TEMPLATES / "wick.yml", hub.push()).values()
    assert job.status == 1 and job.outputs["verdict"] == "regression"
    assert "::warning" in job.log and "stay in the local store" in job.log

    server.start()
    later = hub.dev.commit()
    [job] = run_workflow(hub, TEMPLATES / "wick.yml", hub.push()).values()
    assert job.status == 0 and "warning" not in job.log and heads(server) == [slow, later]
    assert hub.hosted("branch", "--list", "wick-data") == ""


@pytest.mark.slow
def test_only_the_default_branch_says_where_the_token_goes(hub, server, relay):
    def config(url):
        return {"wick.yml": CONFIG + f"github: {{server: '{url}', project: demo}}\n"}

    env = {"WICK_TOKEN": server.writer()}
    hub.start(files=config(server.url))
    event = hub.propose(SLOWER, config(relay.url))
    event.payload["pull_request"].update(title="Go slower", user={"login": "someone"})
    hub.ci(event, status=1, env=env)
    entry, = server.everything("comparisons")
    assert entry["pull"] == {"number": 1, "title": "Go slower", "branch": "topic",
                             "author": "someone"}
    page = f"{server.url}/projects/demo/comparisons/{entry['id']}"
    assert f"[Full report]({page})" in hub.github.comments[-1]["body"]
    assert hub.github.statuses[-1]["target_url"].startswith(page + "?pr=1&")
    hub.ci(hub.push("refs/heads/topic"), status=1, env=env)
    assert heads(server) == [event.sha, event.head] and relay.seen == []

    fork = hub.ci(hub.propose(SLOWER, number=2, fork=True), status=1)
    assert "server" not in fork.log and len(heads(server)) == 2


@pytest.mark.slow
def test_of_a_sharded_gate_the_server_gets_the_merged_verdict(hub, server):
    base = hub.start()
    event, parts = hub.propose(), hub.root / "parts"
    for flags in (["--shard=1/2", "--out", parts / "1"], ["--shard=2/2", "--out", parts / "2"],
                  ["--merge", parts]):
        job = hub.job(event).checkout()
        job.finish(job.start_wick("ci", *flags, "--server", server.url, "--project=demo",
                                  env={"WICK_TOKEN": server.writer()}))
    assert [entry["verdict"] for entry in server.everything("comparisons")] == ["regression"]
    assert {run["commit"]["sha"] for run in server.everything("runs")} == {base, event.sha}


def test_a_watcher_sends_its_results_and_tags_when_the_server_is_back(tmp_path, server):
    watched = Watched(tmp_path)
    flags = ["--server", server.url, "--project", "demo"]
    env = {"WICK_TOKEN": server.writer()}
    server.stop()
    with watched.running(*flags, env=env) as watcher:
        wait_until(lambda: "stay in the local store" in watcher.log())
        server.start()
        wait_until(lambda: server.everything("runs"))
        watched.tag("v1")
        wait_until(lambda: ["v1"] in [
            run["commit"].get("tags") for run in server.everything("runs")])
    assert watched.measured() == watched.first
