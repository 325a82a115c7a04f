"""A real `wick serve` on loopback. Every answer that passes through here is held to the OpenAPI
file."""

import hashlib
import http.client
import json
import re
import signal
import socket
import sqlite3
import subprocess
import time
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlencode, urlsplit

import jsonschema
import yaml

from support import ROOT, WICK, environment, wick

OPENAPI_PATH = ROOT / "server/openapi.yaml"
OPENAPI = yaml.load(OPENAPI_PATH.read_text(), getattr(yaml, "CSafeLoader", yaml.SafeLoader))


def validate(value, schema):
    jsonschema.Draft202012Validator({**schema, "components": OPENAPI["components"]}).validate(value)


def resolved(node):
    if "$ref" not in node:
        return node
    _, _, section, name = node["$ref"].split("/")
    return OPENAPI["components"][section][name]


def operation_of(method, path):
    """What the OpenAPI file says of a request, or None. A fixed path wins over a template."""
    method = "get" if method == "HEAD" else method.lower()
    for template in sorted(OPENAPI["paths"], key=lambda template: "{path}" in template):
        pattern = re.sub("{(project|id)}", "[^/]+", template).replace("{path}", ".*")
        if re.fullmatch(pattern, path) and method in OPENAPI["paths"][template]:
            return OPENAPI["paths"][template][method]
    return None


@dataclass
class Answer:
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    @classmethod
    def read(cls, response):
        return cls(response.status, response.headers, response.read())

    @classmethod
    def on(cls, client):
        """The next answer on a bare socket."""
        response = http.client.HTTPResponse(client)
        response.begin()
        return cls.read(response)

    @property
    def text(self):
        return self.body.decode()

    @property
    def json(self):
        return json.loads(self.body)

    def check(self, method, path):
        assert self.headers["X-Content-Type-Options"] == "nosniff"
        operation = operation_of(method, urlsplit(path).path)
        if operation:
            responses = operation["responses"]
            described = responses.get(str(self.status)) or responses.get(f"{self.status // 100}XX")
            assert described, f"{method} {path}: {self.status} is not described: {self.body[:200]}"
        else:
            assert self.status in (404, 405), f"{method} {path} is not described"
            described = {"$ref": "#/components/responses/NotFound"}
        content = resolved(described).get("content")
        if content and method != "HEAD":
            media = content.get(self.headers.get_content_type(), content.get("*/*"))
            assert media is not None, f"{path}: {self.headers['Content-Type']} is not described"
            if "schema" in media:
                validate(self.json, media["schema"])
        return self


def wait_until(condition, seconds=60):
    end = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < end, "waited in vain"
        time.sleep(0.01)
    return result


class Server:
    """`with Server(folder, config) as server:` starts it, and checks that it ends cleanly.

    `config` is the operator's, as a dictionary or as text. A restart keeps the port."""

    def __init__(self, folder, config=None, env=None, listen="127.0.0.1:0"):
        self.folder = Path(folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        self.db = self.folder / "wick.db"
        self.config, self.env, self.listen = config, env, listen
        self.process = self.url = None
        self.tokens = {}

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        if self.process:
            self.stop()

    def wick(self, *arguments, **options):
        return wick(*arguments, "--db", self.db, cwd=self.folder, **options)

    def token(self, project="demo", read=False):
        """A new one."""
        flags = ["--read"] if read else []
        return self.wick("token", "create", "--project", project, *flags).stdout.strip()

    def writer(self, project="demo"):
        """A write token, the same one each time."""
        if project not in self.tokens:
            self.tokens[project] = self.token(project)
        return self.tokens[project]

    def project_file(self, project="demo"):
        return self.folder / f"wick.db.projects/{project}.db"

    @property
    def log(self):
        return (self.folder / "server.log").read_text()

    def start(self, stderr=None):
        command = [WICK, "serve", "--db", self.db, "--listen", self.listen]
        if self.config is not None:
            text = self.config if isinstance(self.config, str) else json.dumps(self.config)
            (self.folder / "server.yml").write_text(text)
            command += ["--config", "server.yml"]
        with open(self.folder / "server.log", "ab") as log:
            self.process = subprocess.Popen(
                command, cwd=self.folder, env=environment(self.env), stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE, stderr=stderr or log, text=True)
        line = self.process.stdout.readline()
        assert line.startswith("Listening on http://"), self.log
        self.url = line.split()[-1]
        self.listen = urlsplit(self.url).netloc
        return self

    def wait(self, status=0):
        process, self.process = self.process, None
        try:
            assert process.wait(60) == status, self.log[-4000:]
        finally:
            process.kill()
            process.stdout.close()
        assert not re.search("Sanitizer|runtime error:", self.log), self.log[-4000:]

    def stop(self):
        self.process.terminate()
        self.wait()

    def kill(self):
        self.process.kill()
        self.wait(-signal.SIGKILL)

    def connect(self):
        """A bare socket."""
        address = urlsplit(self.url)
        return socket.create_connection((address.hostname, address.port), timeout=60)

    def begin_upload(self, size, headers="", wait=False):
        """A socket that has sent the headers alone. With `wait`, the server has accepted them."""
        headers += f"Authorization: Bearer {self.writer()}\r\nContent-Length: {size}\r\n"
        headers += "Expect: 100-continue\r\n" if wait else ""
        client = self.connect()
        client.sendall(
            f"POST /api/v1/projects/demo/runs HTTP/1.1\r\nHost: x\r\n{headers}\r\n".encode())
        assert not wait or client.recv(100) == b"HTTP/1.1 100 Continue\r\n\r\n"
        return client

    def request(self, method, path, body=None, token=None, headers=None, status=None):
        """A body that is a dictionary is sent as JSON. Checks the status, if one is given."""
        headers = dict(headers or {})
        if token:
            headers["Authorization"] = f"Bearer {token}"
        if isinstance(body, dict):
            body = json.dumps(body).encode()
            headers.setdefault("Content-Type", "application/json")
        with closing(http.client.HTTPConnection(self.listen, timeout=60)) as connection:
            connection.request(method, path, body, headers)
            answer = Answer.read(connection.getresponse())
        assert status in (None, answer.status), f"{answer.status}: {answer.body[:500]}"
        return answer.check(method, path)

    def get(self, what, project="demo", status=200, headers=None, **query):
        """Reads under the project's API, with its write token."""
        path = f"/api/v1/projects/{project}/{what}?{urlencode(query)}"
        return self.request("GET", path, None, self.writer(project), headers, status)

    def post(self, what, body, project="demo", status=201, headers=None):
        path = f"/api/v1/projects/{project}/{what}"
        return self.request("POST", path, body, self.writer(project), headers, status)

    def everything(self, what, project="demo", **query):
        """The items of all the pages of a list."""
        items = []
        while True:
            page = self.get(what, project, **query).json
            items += page[what]
            if not page["more"]:
                return items
            query["cursor"] = page["cursor"]

    def metric(self, name):
        text = self.request("GET", "/metrics", status=200).text
        return float(re.search(f"^{re.escape(name)} (.*)", text, re.MULTILINE)[1])


def sha_of(number):
    return hashlib.sha1(f"commit {number}".encode()).hexdigest()


def make_run(number, times=None, samples=5, **fields):
    """A run at commit `number` of a straight history, in which each of `times` takes that long."""
    return {
        "schema": 1,
        "id": hashlib.md5(f"run {number}".encode()).hexdigest(),
        "commit": {"sha": sha_of(number), "parents": [sha_of(number - 1)] if number else [],
                   "subject": f"change {number}", "date": 1700000000 + 3600 * number, "tags": []},
        "measured_at": 1700000060 + 3600 * number,
        "source": "run",
        "testbed": {"cpu": "a CPU", "cores": 2, "pinned": False},
        "measurements": [
            {"name": name, "metric": "time", "unit": "ns", "samples": [value] * samples}
            for name, value in (times or {"s/a": 100}).items()],
        **fields,
    }


def check_integrity(path):
    assert path.exists()
    with closing(sqlite3.connect(path)) as database:
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        assert database.execute("PRAGMA foreign_key_check").fetchall() == []
