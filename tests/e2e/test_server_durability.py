"""Starting, stopping, being killed, and being restored from a backup."""

import http.client
import itertools
import json
import random
import resource
import shutil
import socket
import sqlite3
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

import pytest
from server_support import Answer, Server, check_integrity, make_run, wait_until

TIMES = {f"s/{number}": 100 + number for number in range(20)}


@contextmanager
def uploading(server, clients):
    """Gives the runs acknowledged so far, by number. A client repeats a run until it is."""
    acknowledged, stopping, numbers = [], threading.Event(), itertools.count()
    headers = {"Authorization": f"Bearer {server.writer()}"}

    def upload(number):
        try:
            with closing(http.client.HTTPConnection(server.listen, timeout=60)) as connection:
                connection.request("POST", "/api/v1/projects/demo/runs",
                                   json.dumps(make_run(number, TIMES)), headers)
                status = connection.getresponse().status
        except (OSError, http.client.HTTPException):
            return False
        assert status in (200, 201)
        acknowledged.append(number)
        return True

    def client():
        while not stopping.is_set():
            number = next(numbers)
            while not upload(number) and not stopping.wait(0.02):
                pass

    with ThreadPoolExecutor(clients) as pool:
        running = [pool.submit(client) for _ in range(clients)]
        try:
            yield acknowledged
        finally:
            stopping.set()
    for each in running:
        each.result()


def wait_for_more(acknowledged, count):
    goal = len(acknowledged) + count
    wait_until(lambda: len(acknowledged) >= goal)


def check_holds(server, numbers):
    """Each of those runs is there once, and every run that is there is whole."""
    ids = [run["id"] for run in server.everything("runs", limit=1000)]
    assert len(ids) == len(set(ids)) and {make_run(number)["id"] for number in numbers} <= set(ids)
    check_integrity(server.db)
    check_integrity(server.project_file())
    with closing(sqlite3.connect(server.project_file())) as database:
        for table in "measurements", "summaries":
            counts = database.execute(f"SELECT count(*) FROM {table} GROUP BY run").fetchall()
            assert counts == [(len(TIMES),)] * len(ids)
    last = make_run(numbers[-1], TIMES)
    assert server.get(f"runs/{last['id']}").json == last


def test_sixteen_clients_and_a_server_that_keeps_being_killed(tmp_path):
    with Server(tmp_path) as server:
        with uploading(server, 16) as acknowledged:
            for _ in range(15):
                wait_for_more(acknowledged, random.randint(1, 25))
                server.kill()
                server.start()
            wait_for_more(acknowledged, 16)
        server.kill()
        check_holds(server.start(), acknowledged)


def test_an_upload_is_synced_before_it_is_acknowledged(tmp_path):
    """SIGKILL cannot show this, since the kernel still writes what it has been given."""
    (tmp_path / "spy.c").write_text("""
        #include <sys/syscall.h>
        #include <unistd.h>
        int fsync(int file) { return write(2, "synced\\n", 7), syscall(SYS_fsync, file); }
        int fdatasync(int file) { return fsync(file); }
    """)
    subprocess.run(["cc", "-shared", "-fPIC", "spy.c", "-o", "spy.so"], cwd=tmp_path, check=True)
    env = {"LD_PRELOAD": tmp_path / "spy.so", "ASAN_OPTIONS": "verify_asan_link_order=0"}
    with Server(tmp_path, env=env) as server:
        for number in range(3):
            server.post("runs", make_run(number))
        # A request is logged just before it is answered.
        assert ["synced" in part for part in server.log.split(" 201 ")[:-1]] == [True] * 3
        # The last server may have died between a write and its sync.
        server.kill()
        server.start().post("runs", make_run(2), status=200)
        assert "synced" in server.log.split(" 201 ")[-1].split(" 200 ")[0]


def test_a_full_disk_fails_the_upload_alone(tmp_path):
    with Server(tmp_path) as server:
        server.post("runs", make_run(0, TIMES))
        allowed = resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE)
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (10_000, allowed[1]))
        for body in make_run(1, TIMES), make_run(1, TIMES, samples=999):
            assert str(tmp_path) not in server.post("runs", body, status=500).text
        assert "disk" in server.log and len(server.everything("runs")) == 1
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, allowed)
        server.post("runs", make_run(1, TIMES))
        check_holds(server, [0, 1])


def test_a_damaged_project_spares_the_others(tmp_path):
    with Server(tmp_path) as server:
        server.project_file("broken").write_text("not a database" * 99)
        server.get("runs", "broken", status=500)
        server.post("runs", make_run(1))
        assert "broken.db' is damaged" in server.log


def test_a_project_that_is_slow_to_open_spares_the_others(tmp_path):
    with Server(tmp_path) as server, closing(sqlite3.connect(server.project_file())) as database:
        database.execute("BEGIN EXCLUSIVE")
        body = json.dumps(make_run(1)).encode()
        with server.begin_upload(len(body)) as waiting:
            waiting.sendall(body)
            server.post("runs", make_run(1), "other")
            database.rollback()
            assert Answer.on(waiting).status == 201


def test_a_locked_project_refuses_uploads_at_once(tmp_path):
    with Server(tmp_path) as server:
        server.post("runs", make_run(1))
        with closing(sqlite3.connect(server.project_file())) as database:
            database.execute("BEGIN IMMEDIATE")
            assert server.post("runs", make_run(2), status=503).headers["Retry-After"] == "1"
        server.post("runs", make_run(2))


def test_a_long_read_holds_up_no_upload(tmp_path):
    with Server(tmp_path) as server:
        server.post("runs", make_run(1))
        with closing(sqlite3.connect(server.project_file())) as database:
            database.execute("BEGIN")
            for number in 2, 3:
                assert database.execute("SELECT count(*) FROM runs").fetchall() == [(1,)]
                server.post("runs", make_run(number))


def refuses_connections(server):
    try:
        server.connect().close()
    except ConnectionError:
        return True
    return False


def test_sigterm_drains(tmp_path):
    body = json.dumps(make_run(1, TIMES)).encode()
    server = Server(tmp_path)
    with server, server.connect() as idle, server.begin_upload(len(body), wait=True) as upload:
        idle.sendall(b"GET /healthz HTTP/1.1\r\nHost: x\r\n\r\n")
        assert Answer.on(idle).status == 200
        server.process.terminate()
        wait_until(lambda: refuses_connections(server))
        assert idle.recv(1) == b""
        upload.sendall(body)
        answer = Answer.on(upload)
        assert (answer.status, answer.headers["Connection"]) == (201, "close")
        server.wait()
        assert [path.name for path in server.project_file().parent.iterdir()] == ["demo.db"]
        check_holds(server.start(), [1])


def test_a_second_signal_does_not_wait(tmp_path):
    with Server(tmp_path) as server, server.begin_upload(100, wait=True):
        server.process.terminate()
        wait_until(lambda: "Stopping" in server.log)
        server.stop()
        assert "cutting off" in server.log


def test_one_server_for_a_database_and_for_a_port(tmp_path):
    with Server(tmp_path / "one") as server:
        assert "another server" in server.wick("serve", "--listen", ":0", status=2).stderr
        assert "in use" in Server(tmp_path / "two").wick(
            "serve", "--listen", server.listen, status=2).stderr


def test_addresses(tmp_path):
    with Server(tmp_path, listen=":0") as server:
        assert server.url.startswith("http://127.0.0.1:") and "warning" not in server.log
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
    except OSError:
        pytest.skip("no IPv6 on loopback")
    with Server(tmp_path, listen="[::1]:0") as server:
        server.post("runs", make_run(1))
        assert server.url.startswith("http://[::1]:") and " [::1]:" in server.log


def test_a_backup_taken_during_uploads_is_restored(tmp_path):
    backup = tmp_path / "backups/monday"
    with Server(tmp_path / "server") as server:
        server.post("runs", make_run(1), "other")
        server.writer("unused")
        revoked = server.token()
        server.wick("token", "revoke", revoked)
        with uploading(server, 4) as acknowledged:
            wait_for_more(acknowledged, 20)
            before = list(acknowledged)
            taken = json.loads(server.wick("backup", f"{backup}/", "--format", "json").stdout)
            wait_for_more(acknowledged, 10)
        cursor = server.get("runs", limit=1000).json["cursor"]
        assert "not empty" in server.wick("backup", backup, status=2).stderr
    assert taken == {"schema": 1, "db": str(backup / "wick.db"),
                     "projects": ["demo", "other", "unused"]}
    assert sorted(path.name for path in backup.parent.rglob("*")) == [
        "demo.db", "monday", "other.db", "wick.db", "wick.db.projects"]

    shutil.rmtree(server.folder)
    shutil.copytree(backup, server.folder)
    with server:
        check_holds(server, before)
        assert len(server.everything("runs", "other")) == 1
        server.request("GET", "/api/v1/projects/demo/runs", token=revoked, status=401)
        # New runs take the places of those that were lost, and the old cursor must not skip them.
        fresh = [make_run(10 ** 6 + number) for number in acknowledged]
        server.post("runs", {"schema": 1, "runs": fresh})
        server.get("runs", cursor=cursor, status=410)


def test_a_backup_that_fails_leaves_nothing(tmp_path):
    with Server(tmp_path / "server") as server:
        server.post("runs", make_run(1))
    server.project_file().write_text("not a database" * 99)
    assert "demo.db" in server.wick("backup", tmp_path / "copy", status=2).stderr
    assert [path.name for path in tmp_path.iterdir()] == ["server"]
