"""What the codec tests share. Imported for its helpers, and a plug-in for its fixture.

PYTEST_DONT_REWRITE, since it is imported before pytest loads it.
"""

import fcntl
import os
import re
import subprocess

import pytest

from support import ROOT, environment

HARNESS = ROOT / "libwick"
STRICT = "-std=c11 -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Werror"
SANITIZE = "-O1 -fsanitize=address,undefined -fno-sanitize-recover=all"


def build_matrix(program, *arguments, **variables):
    libwick = " ".join(str(path.relative_to(ROOT)) for path in sorted(HARNESS.glob("wick_*.c")))
    variables = {"WICK_CFLAGS": "-Ilibwick", "WICK_LIBS": libwick, **variables}
    return subprocess.run(
        ["sh", "codecs/matrix/build.sh", "-o", program, *arguments],
        cwd=ROOT, env=environment(variables), capture_output=True, encoding="utf-8")


def ask(command, requests, **variables):
    """Sends requests to one worker process. Gives the lines of each reply, and its stderr."""
    result = subprocess.run(
        ["sh", "-c", 'exec "$@" 3<&0 4>&1', "sh", *command],
        input="".join(f"{request}\n" for request in requests), capture_output=True,
        encoding="utf-8", env=environment({"WICK_PROTOCOL": 1, **variables}), timeout=120)
    assert result.returncode == 0, result.stderr
    assert result.stdout.startswith("wick 1\n")
    replies = re.split(r"^end\n", result.stdout.removeprefix("wick 1\n"), flags=re.MULTILINE)
    assert len(replies) == len(requests) + 1
    return [reply.split("\n")[:-1] for reply in replies[:-1]], result.stderr


class Worker:
    def __init__(self, *command):
        self.command = [str(word) for word in command]

    def given(self, *arguments):
        return Worker(*self.command, *arguments)

    def run(self, *arguments, status=0, **variables):
        result = subprocess.run(
            [*self.command, *arguments], env=environment(variables), capture_output=True)
        assert result.returncode == status, result.stderr
        return result

    def names(self):
        (reply,), _ = ask(self.command, ["list"])
        return [line.removeprefix("benchmark ") for line in reply if "/" in line]

    def inspect(self, names, **variables):
        """For each name, the untimed pass's reply: metrics by their names, and the rest by first
        word, such as `fail` or `library`."""
        def read(line):
            word, _, rest = line.partition(" ")
            return (rest.split()[0], float(rest.split()[2])) if word == "metric" else (word, rest)

        replies, _ = ask(self.command, [f"inspect {name}" for name in names], **variables)
        return {name: dict(map(read, reply)) for name, reply in zip(names, replies)}

    def dump(self, name):
        """The encoding of each instance."""
        rest, encodings = self.run("--dump", name).stdout, []
        while rest:
            size, rest = rest.split(b"\n", 1)
            encodings.append(rest[:int(size)])
            rest = rest[int(size):]
        return encodings


@pytest.fixture(scope="session")
def matrix(tmp_path_factory):
    """Every installed codec and `faulty`, built once, with -Werror and the sanitizers."""
    folder = tmp_path_factory.getbasetemp()
    if "PYTEST_XDIST_WORKER" in os.environ:
        folder = folder.parent
    program = folder / "codec matrix"
    with open(folder / "codec matrix.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not program.exists():
            result = build_matrix(
                program, "--all", "--require", "cjson,protobuf-c,msgpack-c,libxml2",
                "tests/e2e/codecs/faulty.c", CC="gcc", CFLAGS=f"{STRICT} {SANITIZE}",
                CXXFLAGS=f"-Wall -Wextra -Wshadow -Werror {SANITIZE} -O0")
            assert result.returncode == 0, result.stderr
    return Worker(program)
