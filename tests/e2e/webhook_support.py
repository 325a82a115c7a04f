"""A webhook receiver on loopback."""

import base64
import hashlib
import hmac
import json
import socket
import ssl
import subprocess
import threading
import time
from collections import namedtuple
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

KEY = b"a key that only the tests know!!"
SECRET = "whsec_" + base64.b64encode(KEY).decode()
TOKEN = "T0KEN-in-the-path"

Reply = namedtuple("Reply", "status headers body", defaults=({}, b""))
HANG = Reply(None)


class Request(namedtuple("Request", "path headers body at")):
    @property
    def json(self):
        return json.loads(self.body)

    def is_signed_with(self, key):
        signed = f"{self.headers['webhook-id']}.{self.headers['webhook-timestamp']}.".encode()
        digest = hmac.digest(key, signed + self.body, hashlib.sha256)
        signature = "v1," + base64.b64encode(digest).decode()
        return signature in self.headers["webhook-signature"].split()


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        listener = self.server.listener
        body = self.rfile.read(int(self.headers["Content-Length"]))
        listener.requests.append(Request(self.path, self.headers, body, time.monotonic()))
        reply = listener.replies.pop(0) if listener.replies else listener.usual
        if reply is HANG:
            listener.closing.wait()
            return
        self.send_response(reply.status)
        for name, value in {**reply.headers, "Content-Length": len(reply.body)}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(reply.body)

    def log_message(self, *_):
        pass


class Listener:
    """Answers with `replies` in turn, and then with `usual`. Use it in a `with`.

    With a `certificate` from make_certificate, it speaks HTTPS."""

    def __init__(self, certificate=None):
        self.requests, self.replies, self.usual = [], [], Reply(200)
        self.closing = threading.Event()
        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.server.listener = self
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(certificate, certificate.with_suffix(".key"))
            self.server.socket = context.wrap_socket(self.server.socket, server_side=True)
        scheme = "https" if certificate else "http"
        self.url = f"{scheme}://127.0.0.1:{self.server.server_port}/hook/{TOKEN}"

    def environment(self, **more):
        return {"WICK_WEBHOOK_URL": self.url, "WICK_WEBHOOK_SECRET": SECRET,
                "no_proxy": "127.0.0.1", **more}

    def __enter__(self):
        threading.Thread(target=self.server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.server.shutdown()
        self.server.server_close()


def make_certificate(path, subject="IP:127.0.0.1"):
    """A self-signed one, with its key beside it."""
    subprocess.run(
        ["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256",
         "-nodes", "-days", "2", "-subj", "/CN=test", "-addext", f"subjectAltName={subject}",
         "-out", path, "-keyout", path.with_suffix(".key")], check=True, capture_output=True)
    return path


def closed_port():
    """A socket that holds a port and refuses connections to it."""
    holder = socket.socket()
    holder.bind(("127.0.0.1", 0))
    return holder
