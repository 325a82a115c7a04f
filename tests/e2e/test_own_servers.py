"""Containers, daemons and servers must run the checkout's code too."""

import contextlib
import ctypes
import os
import socketserver
import subprocess
import threading

import pytest

from own_code_support import PYTHON, PYTHON_BENCH, harness, install, measure, refusal, result
from support import rows

pytestmark = pytest.mark.slow

CLIENT = """#!/bin/bash
exec 3<>/dev/tcp/127.0.0.1/%d; shift 2; echo "cd '$PWD'; $*" >&3; cat <&3
"""


class Engine(socketserver.StreamRequestHandler):
    """Runs a line where wick cannot trace it, as Docker's daemon does."""

    def handle(self):
        subprocess.run(self.rfile.readline(), shell=True, stdout=self.connection,
                       env={"PYTHONPATH": self.server.image})


@pytest.fixture
def engine(tmp_path):
    """The environment for `docker run image LINE`, and for `ask` with the same words."""
    with socketserver.TCPServer(("127.0.0.1", 0), Engine) as server:
        server.image = install(tmp_path / "image", {"codec/__init__.py": "TIME = 5\n"})
        install(tmp_path / "bin", dict.fromkeys(["docker", "ask"],
                                                CLIENT % server.server_address[1]))
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield {"PATH": f"{tmp_path}/bin:{os.environ['PATH']}"}
        server.shutdown()


def test_a_container_or_daemon_must_open_the_code_under_test(repo, engine):
    script = PYTHON_BENCH.replace("import json\n", "")
    own, installed = f"PYTHONPATH=src {PYTHON}", PYTHON
    suites = {"image": f"docker run image {installed} bench.py",
              "image-by-script": "sh run.sh",
              "image-by-any-name": f"docker run image {installed} main.py",
              "daemon": f"ask the daemon {installed} bench.py",
              "mounted": f"docker run image {own} bench.py",
              "compiled-by-now": f"ask the daemon {own} main.py",
              "one-file": f"docker run image {PYTHON} tool.py",
              "built": f'docker run "$(cat image.id)" echo {result(100)}'}
    repo.commit({"src/codec/__init__.py": "TIME = 100\n", "bench.py": script, "main.py": script,
                 "tool.py": f"# import codec\nprint('{result(100)}')",
                 "run.sh": suites["image"],
                 "wick.yml": "build: echo 1 >image.id\nmeasure: {processes: 1}\nsuites:\n"
                 + "".join(f"  {name}: {{harness: {line}}}\n" for name, line in suites.items())})
    found = {name.split("/")[0]: row.get("failure") or row["value"]
             for name, row in rows(repo.json("run", status=2, env=engine)).items()}
    assert "start the checkout's server in 'prepare'" in found.pop("daemon")
    for name in "image", "image-by-script", "image-by-any-name":
        assert "every commit would get the image's" in found.pop(name)
    assert found == dict.fromkeys(["mounted", "compiled-by-now", "one-file", "built"], 100)


def test_a_change_that_only_a_daemon_runs_is_judged(repo, engine):
    repo.commit({"codec.py": "TIME = 100\n", "bench.py": PYTHON_BENCH,
                 "wick.yml": harness(f"ask the daemon {PYTHON} bench.py")})
    repo.commit({"codec.py": "TIME = 900\n"})
    repo.wick("compare", "HEAD~", "HEAD", status=1, env=engine)


SERVER = f"""#!/bin/bash
echo $$ >"$PLACE/pid"
while :; do echo "{result('%d')}" 1<>"$PLACE/answer"; read -rt 60 <>"$PLACE/pipe"; done
"""
START = """#!/bin/sh
[ -s "$PLACE/pid" ] && [ -e "/proc/$(cat "$PLACE/pid")/exe" ] && exit
rm -f "$PLACE/answer"; setsid serve &
until [ -s "$PLACE/answer" ]; do sleep 0.01; done
"""


def test_each_side_gets_its_own_server_and_not_the_installed_one(repo, tmp_path):
    install(tmp_path, {"bin/serve": SERVER % 100})
    os.mkfifo(tmp_path / "pipe")
    repo.commit({"bin/serve": SERVER % 100, "start": START, "wick.yml":
                 "suites:\n  h: {harness: cat $PLACE/answer, prepare: ./start}\n"})
    repo.commit({"bin/serve": SERVER % 900})
    report = repo.json("compare", "HEAD~", "HEAD", status=1,
                       env={"PLACE": tmp_path, "PATH": f"{tmp_path}/bin:{os.environ['PATH']}"})
    assert [row["change"] for row in rows(report).values()] == [pytest.approx(8)]


LISTENER = """import socket, sys
server = socket.create_server(%s)
print(server.getsockname()[1], flush=True)
while True:
    server.accept()[0].close()
"""
TCP_LISTENER = LISTENER % "('127.0.0.1', 0)"


@contextlib.contextmanager
def served(repo, words, folder, place=None, **env):
    """Runs a listener, and gives the project a client of it."""
    with subprocess.Popen([*PYTHON.split(), "-B", *words.split()], cwd=folder, env=env, text=True,
                          stdout=subprocess.PIPE) as server:
        try:
            port = server.stdout.readline().strip()
            call = (f"socket(socket.AF_UNIX).connect({place})" if place
                    else f"socket().connect(('127.0.0.1', {port}))")
            repo.commit({"wick.yml": harness(f"{PYTHON} client.py"),
                         "client.py": f"import socket\nsocket.{call}\nprint('{result(5)}')"})
            yield
        finally:
            server.kill()


@pytest.mark.parametrize("words, is_own", [("server.py", True), ("-m server", True),
                                           ("server.py", False)])
@pytest.mark.parametrize("is_tcp", [True, False], ids=["tcp", "unix"])
def test_your_client_must_not_call_a_copy_of_your_server(repo, tmp_path, words, is_own, is_tcp):
    place = None if is_tcp else repr(f"\0wick-test-{os.getpid()}")
    text = TCP_LISTENER if is_tcp else LISTENER % f"{place}, family=socket.AF_UNIX"
    repo.write({"server.py": text if is_own else ""})
    with served(repo, words, install(tmp_path / "elsewhere", {"server.py": text}), place):
        assert "was running already" in refusal(repo) if is_own else measure(repo) == [5]


def give_up_tracing_others():
    """Root could otherwise look into any process."""
    drop_capability, sys_ptrace = 24, 19
    assert os.geteuid() or ctypes.CDLL(None).prctl(drop_capability, sys_ptrace) == 0


@pytest.mark.parametrize("is_own", [True, False])
def test_nor_one_that_is_hidden_as_another_users_is(repo, tmp_path, is_own):
    text = "import ctypes\nctypes.CDLL(None).prctl(4, 0)  # not dumpable\n" + TCP_LISTENER
    install(tmp_path, {"hidden.py": text})
    repo.write({"hidden.py": text if is_own else ""})
    with served(repo, f"{tmp_path}/hidden.py", tmp_path):
        ended = repo.wick("run", status=2 if is_own else 0, preexec_fn=give_up_tracing_others)
    assert ("was running already" in ended.stdout + ended.stderr) == is_own


@pytest.mark.parametrize("words, package", [("-m codec.serve", "codec"), ("bin/serve", "codec"),
                                            ("host.py codec.serve:app", "codec"),
                                            ("bin/serve", "other")])
def test_nor_a_server_that_was_started_from_your_installed_package(repo, tmp_path, words, package):
    install(tmp_path, {"site/codec/__init__.py": "", "site/codec/serve.py": TCP_LISTENER,
                       "host.py": TCP_LISTENER, "bin/serve": "from codec.serve import main\n"})
    repo.write({"pyproject.toml": "", f"src/{package}/__init__.py": ""})
    with served(repo, words, tmp_path, PYTHONPATH=tmp_path / "site"):
        if package == "codec":
            assert "with another copy of your package" in refusal(repo)
        else:
            assert measure(repo) == [5]


@pytest.mark.parametrize("name, start, words, is_mock", [
    ("tests/server.py", "", "tests/server.py", True),
    ("src/codec/mock_server.py", "", "-m codec.mock_server", True),
    ("tests/server.py", "import codec\n", "tests/server.py", False)])
def test_only_a_mock_server_may_be_running_already(repo, name, start, words, is_mock):
    repo.write({name: start + TCP_LISTENER, "src/codec/__init__.py": "", "pyproject.toml": ""})
    with served(repo, words, repo.path, PYTHONPATH="src"):
        assert measure(repo) == [5] if is_mock else "was running already" in refusal(repo)
