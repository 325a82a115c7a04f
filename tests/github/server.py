"""A loopback stand-in for GitHub: the REST calls that wick makes, and git over HTTP.

It answers as GitHub documents, and also keeps a list of `violations`: requests that GitHub would
refuse as malformed, or that break its advice on pacing and waiting.
"""

import base64
import json
import re
import subprocess
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

from support import environment

REPOSITORY = "example/library"
WRITE_TOKEN = "ghs_writeWRITEwrite0123456789"
READ_TOKEN = "ghs_readREADread0123456789"
PERSONAL_TOKEN = "ghp_personalPERSONAL0123456789"
BOT = {"login": "github-actions[bot]", "type": "Bot"}
PERSON = {"login": "maintainer", "type": "User"}
EVERYTHING = {"contents": "write", "pull-requests": "write", "statuses": "write"}
FORBIDDEN = {"message": "Resource not accessible by integration"}
NOT_FOUND = (404, {"message": "Not Found"})


@dataclass
class Fault:
    """Replaces the answer to the next `times` requests whose "METHOD path" matches."""

    pattern: str
    status: int  # 0 drops the connection
    message: str = "Server Error"
    headers: dict = field(default_factory=dict)
    times: int = 1
    after_effect: bool = False  # the request is carried out, and only its answer is lost
    wait: float = 0  # seconds that the client must now stay away


class GitHub:
    def __init__(self, git_root, prefix="", time_scale=0.01):
        self.git_root = git_root
        self.git_requests = []
        self.lfs_objects = {}
        self.lfs_batches = []  # how many objects each request asked for
        self.prefix = prefix
        self.time_scale = time_scale  # the length of the client's second
        self.tokens = {
            WRITE_TOKEN: EVERYTHING,
            PERSONAL_TOKEN: EVERYTHING,
            READ_TOKEN: dict.fromkeys(EVERYTHING, "read"),
        }
        self.pulls = {}
        self.comments = []
        self.statuses = []
        self.hooks = []
        self.hook_status = 200
        self.requests = []
        self.faults = []
        self.violations = []
        self._next_id = 2**32  # ids do not fit 32 bits
        self._last_write = self._closed_until = float("-inf")
        self._lock = threading.Lock()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self._server.github = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        self.api_url = self.url + prefix
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def new_job(self):
        """Pacing is each job's own duty."""
        self._last_write = self._closed_until = float("-inf")

    def add_comment(self, number, body, user):
        self._next_id += 1
        self.comments.append({"id": self._next_id, "issue": number, "body": body, "user": user})
        return self.comments[-1]

    def states(self, sha, context="wick"):
        return [status["state"] for status in self.statuses
                if (status["sha"], status["context"].lower()) == (sha, context.lower())]

    def answer(self, method, target, headers, body):
        """(status, JSON, headers), or 0 to drop the connection."""
        with self._lock:
            line = f"{method} {target.removeprefix(self.prefix)}"
            self.requests.append(line)
            self._check_manners(line, headers)
            fault = next((f for f in self.faults if f.times and re.search(f.pattern, line)), None)
            if not fault or fault.after_effect:
                reply = self._route(method, target, headers, body)
            if not fault:
                return (*reply, {})[:3]
            fault.times -= 1
            self._closed_until = time.monotonic() + fault.wait * self.time_scale
            return fault.status and (fault.status, {"message": fault.message}, fault.headers)

    def _check_manners(self, line, headers):
        expected = {"Accept": "application/vnd.github+json", "X-GitHub-Api-Version": "2022-11-28"}
        self.violations += [f"{line}: bad {name}" for name, value in expected.items()
                            if headers.get(name) != value]
        now = time.monotonic()
        if now < self._closed_until:
            self.violations.append(f"{line}: came back too early")
        if not line.startswith("GET"):
            if now - self._last_write < self.time_scale:
                self.violations.append(f"{line}: under a second after the last write")
            self._last_write = now

    def _invalid(self, message, status=422):
        self.violations.append(message)
        return status, {"message": message}

    def _route(self, method, target, headers, body):
        if not headers.get("User-Agent"):
            return self._invalid("a User-Agent header is required", 403)
        token = headers.get("Authorization", "").removeprefix("Bearer ")
        if token not in self.tokens:
            return 401, {"message": "Bad credentials"}
        url = urlsplit(target)
        if url.path == self.prefix + "/user":
            return (200, PERSON) if token == PERSONAL_TOKEN else (403, FORBIDDEN)
        root = rf"{self.prefix}/(?:repos/{REPOSITORY}|repositories/1)"
        for verb, pattern, scope, handler in self._routes():
            match = re.fullmatch(root + pattern, url.path)
            if verb != method or not match:
                continue
            granted = self.tokens[token].get(scope)
            if granted != "write" and (granted != "read" or method != "GET"):
                return 403, FORBIDDEN
            if method == "GET":
                status, found = handler(*match.groups())
                return self._page(found, url) if isinstance(found, list) else (status, found)
            user = PERSON if token == PERSONAL_TOKEN else BOT
            return handler(*match.groups(), json.loads(body.decode("utf-8")), user)
        return NOT_FOUND

    def _routes(self):
        return [
            ("GET", r"/pulls", "pull-requests", self._open_pulls),
            ("GET", r"/pulls/(\d+)", "pull-requests", self._pull),
            ("GET", r"/pulls/(\d+)/files", "pull-requests", self._files_of_pull),
            ("GET", r"/commits/(\w+)/pulls", "pull-requests", self._pulls_of_commit),
            ("GET", r"/commits/(\w+)/statuses", "statuses", self._list_statuses),
            ("GET", r"/issues/(\d+)/comments", "pull-requests", self._list_comments),
            ("POST", r"/issues/(\d+)/comments", "pull-requests", self._create_comment),
            ("PATCH", r"/issues/comments/(\d+)", "pull-requests", self._update_comment),
            ("POST", r"/statuses/(\w+)", "statuses", self._create_status),
        ]

    def _page(self, items, url):
        query = dict(parse_qsl(url.query))
        size, page = min(int(query.get("per_page", 30)), 100), int(query.get("page", 1))
        last = max(1, -(-len(items) // size))
        pages = {"prev": page - 1, "next": page + 1, "last": last}
        path = url.path.replace(f"repos/{REPOSITORY}", "repositories/1")
        links = [f'<{self.url}{path}?{urlencode({**query, "page": number})}>; rel="{name}"'
                 for name, number in pages.items() if 1 <= number <= last and number != page]
        headers = {"link": ", ".join(links)} if links else {}
        return 200, items[(page - 1) * size:page * size], headers

    def _open_pulls(self):
        return 200, [pull for pull in self.pulls.values() if pull["state"] == "open"]

    def _pull(self, number):
        return (200, self.pulls[int(number)]) if int(number) in self.pulls else NOT_FOUND

    def _files_of_pull(self, number):
        names = subprocess.check_output(
            ["git", "diff", "--name-only", f"main...refs/pull/{number}/head"], text=True,
            cwd=self.git_root / f"{REPOSITORY}.git", env=environment())
        return 200, [{"filename": name} for name in names.splitlines()]

    def _pulls_of_commit(self, sha):
        return 200, [pull for pull in self.pulls.values()
                     if sha in (pull["head"]["sha"], pull.get("merge_commit_sha"))]

    def _list_statuses(self, sha):
        return 200, [status for status in reversed(self.statuses) if status["sha"] == sha]

    def _list_comments(self, number):
        return 200, [comment for comment in self.comments if comment["issue"] == int(number)]

    def _create_comment(self, number, fields, user):
        if int(number) not in self.pulls:
            return NOT_FOUND
        refusal = self._refuse_body(fields)
        return refusal or (201, self.add_comment(int(number), fields["body"], user))

    def _update_comment(self, comment_id, fields, user):
        comment = next((c for c in self.comments if c["id"] == int(comment_id)), None)
        if not comment:
            return NOT_FOUND
        if comment["user"] != user:
            self.violations.append("edited someone else's comment")
        refusal = self._refuse_body(fields)
        if not refusal:
            comment["body"] = fields["body"]
        return refusal or (200, comment)

    def _refuse_body(self, fields):
        if not 0 < len(fields["body"].encode()) < 65536:
            return self._invalid("Body is too long (maximum is 65536 characters)")
        return None

    def _create_status(self, sha, fields, _user):
        description = fields.get("description", "")
        if fields["state"] not in ("error", "failure", "pending", "success"):
            return self._invalid("State is not included in the list")
        if len(description) > 140 or any(ord(character) > 0xFFFF for character in description):
            return self._invalid("Description is too long, or has 4-byte Unicode")
        if not re.fullmatch(r"[0-9a-f]{40}|[0-9a-f]{64}", sha):
            return self._invalid("No commit found for SHA")
        self.statuses.append({"sha": sha, **fields})
        return 201, self.statuses[-1]

    def git_access(self, authorizations):
        """What these Authorization headers may do to the (private) repository, or None."""
        if len(authorizations) > 1:
            self.violations.append("git sent a duplicate Authorization header")
        if len(authorizations) != 1:
            return None
        token = base64.b64decode(authorizations[0].split()[1]).decode().partition(":")[2]
        return self.tokens.get(token, {}).get("contents")


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def handle_any(self):
        github = self.server.github
        body = self.read_body()
        if re.match(r"/[\w-]+/[\w-]+\.git/", self.path):
            return self.serve_git(github, body)
        if self.path.startswith("/lfs/"):
            return self.reply(200, github.lfs_objects[self.path.removeprefix("/lfs/")], {})
        if self.path.startswith("/hook"):
            if github.hook_status == 200:
                github.hooks.append(json.loads(body))
            return self.reply(github.hook_status, b"", {"Retry-After": 0})
        answer = github.answer(self.command, self.path, self.headers, body)
        if answer:
            self.reply(answer[0], json.dumps(answer[1]).encode(), answer[2])
        return None

    do_GET = do_POST = do_PATCH = handle_any

    def read_body(self):
        if self.headers.get("Transfer-Encoding") != "chunked":
            return self.rfile.read(int(self.headers.get("Content-Length", 0)))
        body = b""
        while size := int(self.rfile.readline(), 16):
            body += self.rfile.read(size + 2)[:-2]
        return body

    def reply(self, status, body, headers):
        self.send_response(status)
        for name, value in {**headers, "Content-Length": len(body)}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def serve_lfs(self, github, body):
        """The batch API, for downloads."""
        if not self.path.endswith("/objects/batch"):
            return self.reply(404, b"", {})
        objects = json.loads(body)["objects"]
        github.lfs_batches.append(len(objects))
        for each in objects:
            each["authenticated"] = True
            each["actions"] = {"download": {"href": f"{github.url}/lfs/{each['oid']}"}}
        return self.reply(200, json.dumps({"objects": objects}).encode(),
                          {"Content-Type": "application/vnd.git-lfs+json"})

    def serve_git(self, github, body):
        access = github.git_access(self.headers.get_all("Authorization", []))
        if not access:
            return self.reply(401, b"", {"WWW-Authenticate": 'Basic realm="GitHub"'})
        if "git-receive-pack" in self.path and access != "write":
            return self.reply(403, b"Write access to repository not granted.", {})
        if "/info/lfs/" in self.path:
            return self.serve_lfs(github, body)
        url = urlsplit(self.path)
        github.git_requests.append(url.path)
        output = subprocess.run(
            ["git", "http-backend"], input=body, capture_output=True, check=False,
            env=environment({
                "GIT_PROJECT_ROOT": github.git_root, "GIT_HTTP_EXPORT_ALL": 1,
                "GIT_PROTOCOL": self.headers.get("Git-Protocol"), "REMOTE_USER": "job",
                "REQUEST_METHOD": self.command, "PATH_INFO": url.path, "QUERY_STRING": url.query,
                "CONTENT_TYPE": self.headers.get("Content-Type"), "CONTENT_LENGTH": len(body),
                "HTTP_CONTENT_ENCODING": self.headers.get("Content-Encoding"),
            })).stdout
        head, _, content = output.partition(b"\r\n\r\n")
        headers = dict(line.split(": ", 1) for line in head.decode().splitlines())
        return self.reply(int(headers.pop("Status", "200").split()[0]), content, headers)
