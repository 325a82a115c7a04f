"""nginx with TLS in front of a server, set up as docs/service.md says."""

import os
import re
import shutil
import socket
import subprocess
from contextlib import contextmanager

from server_support import wait_until
from support import ROOT


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def configuration(folder, port, upstream):
    block = re.search("```nginx\n(.*?)```", (ROOT / "docs/service.md").read_text(), re.S)[1]
    for documented, ours in [("listen 443", f"listen 127.0.0.1:{port}"),
                             ("/etc/ssl/private", str(folder)), ("/etc/ssl", str(folder)),
                             ("127.0.0.1:8080", upstream)]:
        assert documented in block
        block = block.replace(documented, ours)
    spools = "".join(f"{kind}_temp_path {folder}/{kind};\n"
                     for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    return (f"daemon off;\nmaster_process off;\npid {folder}/pid;\nevents {{}}\n"
            f"http {{\naccess_log off;\n{spools}{block}}}\n")


@contextmanager
def tls_proxy(folder, upstream):
    """Gives the port. The server is under /wick/."""
    port = free_port()
    subprocess.run("openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 "
                   "-subj /CN=wick.test -keyout bench.key -out bench.pem".split(),
                   cwd=folder, check=True, capture_output=True)
    (folder / "nginx.conf").write_text(configuration(folder, port, upstream))
    program = shutil.which("nginx", path=f"{os.environ['PATH']}:/usr/sbin")
    process = subprocess.Popen([program, "-p", folder, "-c", "nginx.conf", "-e", "stderr"])
    try:
        wait_until(lambda: (folder / "pid").exists() or process.poll() is not None)
        assert process.poll() is None
        yield port
    finally:
        process.terminate()
        process.wait()


def named(address):
    """The same under a name that only Chromium knows, and that does not look like the loopback."""
    return address.replace("127.0.0.1", "wick.test")
