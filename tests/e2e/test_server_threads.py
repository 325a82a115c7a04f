"""Every kind of thread that a server has, at work at once. ci/test also runs this under
ThreadSanitizer, where the Server fails on any report."""

import re
import subprocess
from concurrent.futures import ThreadPoolExecutor
from threading import Event

from server_support import Server, make_run, sha_of, wait_until
from webhook_support import SECRET, Listener, Reply

from support import BUILD

HOOKED = ["one", "two"]
PROJECTS = [*HOOKED, "plain"]
HOOK = {"url_env": "WICK_WEBHOOK_TEAM", "secret_env": "WICK_WEBHOOK_KEY"}
CONFIG = {"projects": {name: {"webhooks": {"team": HOOK}} for name in HOOKED}}
VALUES = [100] * 10 + [200] * 10 + [300] * 10


def upload(server, project, numbers):
    for number in numbers:
        # So many samples that the body waits in a file.
        run = make_run(number, {"s/a": VALUES[number], "s/b": 7}, samples=3000)
        run["commit"]["tags"] = [f"v{number}"] if number % 8 == 0 else []
        assert server.post("runs", run, project, status=None).status in (200, 201)


def read_until(done, server, project):
    def page(path):
        return server.request("GET", f"/projects/{project}/{path}", token=server.writer(project),
                              status=200).text

    while not done.is_set():
        server.get("history", project, limit=5)
        server.get("history", project, benchmark="s/a", fresh="true")
        server.get("changes", project)
        for alert in server.get("alerts", project, limit=1).json["alerts"]:
            # Once, since news waits for a lull. The alert may have moved meanwhile.
            if not alert["history"]:
                server.post(f"alerts/{alert['commit']}", {"note": "seen"}, project, status=None)
        server.request("POST", "/sign-in", f"token={server.writer(project)}".encode(), status=303)
        server.get("runs", project, limit=3)
        server.request("GET", "/metrics", status=200)
        page("data/releases.js")
        for name in re.findall(r"s-a-time-\w+", page("data/overview.js")):
            page(f"data/series/{name}.js")
            page(f"charts/{name}.svg")


def test_uploads_reads_and_deliveries_at_once(tmp_path):
    def announced():
        _refused, *delivered = listener.requests
        return sorted((request.json["data"]["project"], change["commit"])
                      for request in delivered for change in request.json["data"]["changes"])

    done = Event()
    with Listener() as listener, ThreadPoolExecutor(16) as pool:
        listener.replies = [Reply(400)]
        env = {"WICK_WEBHOOK_TEAM": listener.url, "WICK_WEBHOOK_KEY": SECRET,
               "no_proxy": "127.0.0.1"}
        with Server(tmp_path, CONFIG, env) as server:
            for project in PROJECTS:
                server.writer(project)
            readers = [pool.submit(read_until, done, server, project)
                       for project in PROJECTS * 2]
            try:
                # The rest is uploaded while the first news is being delivered.
                for first, end in (0, 20), (20, 30):
                    uploads = [pool.submit(upload, server, project, range(first, end))
                               for project in PROJECTS * 2]
                    for future in uploads:
                        future.result()
                    wait_until(lambda: listener.requests)
                wait_until(lambda: len(announced()) >= 4)
            finally:
                done.set()
            for future in readers:
                future.result()
    assert announced() == sorted((project, sha_of(step))
                                 for project in HOOKED for step in (10, 20))


def test_a_large_project_catches_up_while_it_is_searched_and_read(tmp_path):
    def read():
        while not done.wait(0.1):
            server.get("history", benchmark="suite0/benchmark000", limit=2)
            server.request("GET", "/projects/demo/data/releases.js", token=server.writer(),
                           status=200)

    server, done = Server(tmp_path), Event()
    server.writer()
    subprocess.run([BUILD / "tests/fill_store", server.project_file(), "2510", "40"], check=True)
    with server, ThreadPoolExecutor(1) as pool:
        reader = pool.submit(read)
        try:
            server.get("changes", limit=1)
            for number in range(2):
                server.post("runs", make_run(number, {"suite0/benchmark000": 1}))
                wait_until(lambda n=number: server.get("changes", limit=1).json["runs"] == 2511 + n)
            assert not server.get("changes", limit=1, fresh="true").json["stale"]
        finally:
            done.set()
        reader.result()
