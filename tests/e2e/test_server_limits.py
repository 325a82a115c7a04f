"""Bodies that are too large, and clients that are too slow or too many."""

import fcntl
import gzip
import http.client
import json
import os
import re
import select
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from pathlib import Path

import pytest
from server_support import Answer, Server, make_run, wait_until

RUNS = "/api/v1/projects/demo/runs"
RUN_FILE = {"Content-Type": "application/gzip"}
MIB = 1 << 20
# More than the kernel keeps for a client that does not read.
LARGE = 6 * MIB
LARGE_RUN = make_run(1, measurements=[
    {"name": f"s/{number}", "metric": "time", "unit": "ns", "failure": "x" * (LARGE // 100),
     "samples": []} for number in range(100)])


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("server"), {"limits": {"body_mib": 1}}) as running:
        yield running


def test_the_size_of_a_body(server):
    exact = json.dumps(make_run(1)).encode().ljust(MIB)
    server.post("runs", exact)
    server.post("runs", iter([exact[:100], exact[100:]]), status=200)
    # These clients send everything before they read, and still get to see the refusal.
    for body in exact + b" ", exact * 20, iter([exact] * 20):
        assert "1.00 MiB" in server.post("runs", body, status=413).json["error"]
    server.request("POST", RUNS, exact * 20, status=401)
    server.request("POST", "/projects/demo/sign-in", b"x" * 5000, status=413)


@pytest.mark.parametrize("expect", ["", "Expect: 100-continue\r\n"])
def test_a_refusal_does_not_wait_for_the_body(server, expect):
    with server.begin_upload(10 ** 12, expect) as client:
        assert client.recv(12, socket.MSG_PEEK) == b"HTTP/1.1 413"
        Answer.on(client).check("POST", RUNS)


def test_nesting_and_values(server):
    def nested(depth):
        return make_run(2, extra=json.loads("[" * depth + "]" * depth), note='\\"' + "[" * 99)

    server.post("runs", nested(31))
    for body in nested(32), b"[" * 500_000:
        assert "32 levels" in server.post("runs", body, status=400).json["error"]
    many = make_run(3, {"s/a": 1}, samples=70_000)
    assert "65536 values" in server.post("runs", many, status=413).json["error"]


def test_what_a_run_file_unpacks_to(server):
    def refusal(contents):
        return server.post("runs", gzip.compress(contents, 1), headers=RUN_FILE, status=413).text

    assert "1 MiB" in refusal(b" " * 20 * MIB)
    assert "values" in refusal(b"wick-run 1\n[" + b"0," * 70_000 + b"0]\n")
    # Packing 2, a count of 2^22 - 1, and then one bit for each sample.
    bits = "00000010" + "0" * 22 + "1" + "0" * 22 + "111"
    packed = int(bits, 2).to_bytes(7, "big") + b"\xff" * (1 << 19)
    description = json.dumps(make_run(4, samples=0))
    assert "131072 samples" in refusal(
        f"wick-run 1\n{description}\n{len(packed)}\n".encode() + packed)


def at_commit(**fields):
    return make_run(5, commit={"sha": "5" * 40, **fields})


@pytest.mark.parametrize("run, complaint", [
    (make_run(5, {"x" * 4097: 1}), "'name' has over 4096 bytes"),
    (at_commit(subject="x" * 65537), "'subject' has over 65536 bytes"),
    (at_commit(tags=[f"v{number}" for number in range(1001)]), "'tags' has over 1000"),
    (at_commit(tags=["v\n" * 1001]), "'tags' has over 1000"),
    (at_commit(parents=["4" * 40] * 1001), "'parents' has over 1000"),
    (make_run(5, measurements=make_run(5, {"a": 1, "b": 1})["measurements"] * 17), "16 results"),
], ids=range(6))
def test_the_parts_of_a_run(server, run, complaint):
    assert complaint in server.post("runs", run, status=413).json["error"]


def test_text_that_grows_when_it_is_written(server):
    row = {"name": "<" * 4096, "metric": "time", "unit": "ns", "verdict": "added"}
    comparison = {"schema": 1, "verdict": "error", "benchmarks": [row] * 240}
    assert "16 MiB" in server.post("comparisons", comparison, status=413).json["error"]
    server.post("comparisons", {**comparison, "benchmarks": [row]})


def test_large_headers(server):
    with server.connect() as client:
        client.sendall(b"GET /healthz HTTP/1.1\r\nHost: x\r\nX: " + b"x" * 33000)
        assert client.recv(12) == b"HTTP/1.1 431"


def test_a_connection_is_kept_after_a_refusal(server):
    with closing(http.client.HTTPConnection(server.listen)) as connection:
        for path, status in (RUNS, 401), ("/healthz", 200), ("/nothing", 404):
            connection.request("GET", path)
            response = connection.getresponse()
            assert (Answer.read(response).status, response.will_close) == (status, False)


def trickle(client):
    while not select.select([client], [], [], 0.05)[0]:
        client.sendall(b"x")


def ask_for_large_run(server, client):
    client.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1 << 17)
    client.sendall(f"GET {RUNS}/{LARGE_RUN['id']} HTTP/1.1\r\nHost: x\r\n"
                   f"Authorization: Bearer {server.writer()}\r\n\r\n".encode())


def test_deadlines(tmp_path):
    def silent():
        return server.connect()

    def slow_headers():
        client = server.connect()
        client.sendall(b"GET /healthz HTTP/1.1\r\nX: ")
        trickle(client)
        return client

    def stalled_body():
        return server.begin_upload(9999)

    def slow_body():
        client = server.begin_upload(9999)
        trickle(client)
        return client

    def complaint(behave):
        with behave() as client:
            answer = Answer.on(client).check("POST", RUNS)
        assert answer.status == 408
        return re.search("(headers|body) (took|stopped)", answer.json["error"])[0]

    with Server(tmp_path) as server:
        server.post("runs", LARGE_RUN)
    server.config = {"limits": {"idle": "2s", "transfer": "3s"}}
    with server, server.connect() as kept, server.connect() as slow_reader:
        kept.sendall(b"GET /healthz HTTP/1.1\r\nHost: x\r\n\r\n")
        ask_for_large_run(server, slow_reader)
        assert Answer.on(kept).status == 200
        with ThreadPoolExecutor(4) as pool:
            assert list(pool.map(complaint, [silent, slow_headers, stalled_body, slow_body])) == [
                "headers took", "headers took", "body stopped", "body took"]
        assert kept.recv(1) == b""
        wait_until(lambda: server.metric("wick_connections_timed_out_total") == 6)
        with pytest.raises(http.client.IncompleteRead):
            Answer.on(slow_reader)


def test_slow_clients_make_way(tmp_path):
    body = json.dumps(make_run(1)).encode()
    with Server(tmp_path, {"limits": {"connections": 8}}) as server, ExitStack() as clients:
        upload = clients.enter_context(server.begin_upload(len(body), wait=True))
        idle = [clients.enter_context(server.connect()) for _ in range(30)]
        server.post("runs", make_run(2))
        refusal = Answer.on(idle[0]).check("GET", RUNS)
        assert (refusal.status, refusal.headers["Retry-After"]) == (503, "1")
        upload.sendall(body)
        assert Answer.on(upload).status == 201

        for _ in range(12):
            clients.enter_context(server.begin_upload(len(body), wait=True))
        assert len(server.everything("runs")) == 2
        wait_until(lambda: server.metric("wick_connections") <= 8)
        clients.close()
        wait_until(lambda: server.metric("wick_connections") == 1)


def peak_memory(server):
    status = Path(f"/proc/{server.process.pid}/status").read_text()
    return int(re.search(r"VmHWM:\s*(\d+) kB", status)[1]) * 1024


@pytest.mark.slow  # and a sanitizer keeps freed memory
def test_slow_transfers_hold_little_memory(tmp_path):
    count = 30
    body = json.dumps(make_run(2)).encode().ljust(LARGE)
    with Server(tmp_path) as server, ExitStack() as stack:
        server.post("runs", LARGE_RUN)
        clients = [stack.enter_context(server.begin_upload(LARGE)) for _ in range(count)]
        for part in body[:-1], body[-1:]:
            for client in clients:
                client.sendall(part)
        assert sorted(Answer.on(client).status for client in clients) == [200] * (count - 1) + [201]

        for client in clients:
            ask_for_large_run(server, client)
            client.recv(1, socket.MSG_PEEK)
        assert Answer.on(clients[-1]).json == LARGE_RUN
        assert peak_memory(server) < count * LARGE / 2
        assert not list(server.project_file().parent.glob(".spool*"))


def test_a_log_that_is_not_read_stops_nothing(tmp_path):
    unread, log = os.pipe()
    fcntl.fcntl(log, fcntl.F_SETPIPE_SZ, 8192)
    server = Server(tmp_path).start(stderr=log)
    try:
        server.project_file().write_text("not a database" * 99)
        for _ in range(80):
            server.get("runs", status=500)
        assert server.metric("wick_log_lines_dropped_total") > 0
    finally:
        server.stop()
        os.close(log)
        os.close(unread)


def test_a_client_over_its_rate_is_told_to_wait_and_holds_up_no_other(tmp_path):
    with Server(tmp_path, {"limits": {"requests_per_minute": 3}}) as server:
        for _ in range(3):
            server.get("runs")
            server.request("GET", "/", headers={"X-Forwarded-For": "a, 192.0.2.1"}, status=200)
        refusal = server.post("runs", make_run(1), status=429)
        assert 1 <= int(refusal.headers["Retry-After"]) <= 20
        assert "requests_per_minute" in refusal.json["error"]
        server.request("GET", "/", headers={"X-Forwarded-For": "b, 192.0.2.1"}, status=429)
        server.request("GET", "/", headers={"X-Forwarded-For": "192.0.2.2"}, status=200)
        server.request("GET", "/api/v1/projects/demo/runs", token=server.token(), status=200)
        for _ in range(4):
            server.request("GET", "/healthz", status=200)


def test_a_full_project_takes_nothing_new_and_stays_readable(tmp_path):
    with Server(tmp_path, {"limits": {"project_mib": 1}}) as server:
        server.post("runs", make_run(1))
        large = make_run(2, {f"s/{number}" + "x" * 2000: 1 for number in range(300)})
        assert "project_mib" in server.post("runs", large, status=507).json["error"]
        server.post("runs", make_run(1), status=200)
        assert len(server.everything("runs")) == 1


def test_records_and_triage_cannot_outgrow_a_project_either(tmp_path):
    def record(number, status=None):
        body = {"kind": "other", "subject": str(number), "made_at": 1, "text": "x" * 60_000}
        return server.post("records", body, status=status)

    runs = [make_run(number, {"s/a": 100 if number < 8 else 200}) for number in range(16)]
    alert = f"alerts/{runs[8]['commit']['sha']}"
    with Server(tmp_path, {"limits": {"project_mib": 1}}) as server:
        server.post("runs", {"schema": 1, "runs": runs})
        assert any(record(number).status == 507 for number in range(20))
        record(0, status=200)
        assert any(server.post(alert, {"note": "x" * 2000}, status=None).status == 507
                   for _ in range(40))
        server.post("records", {"kind": "removal", "subject": runs[0]["id"], "made_at": 1})
        assert len(server.everything("runs")) == 15
