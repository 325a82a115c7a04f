"""Builds and benchmarks that misbehave neither hang wick nor outlive it."""

import json
import os
import signal
import subprocess

import pytest

from support import WICK, environment, is_running, rows, wait_for

# What each place runs once the script has done its mischief.
SEQUELS = {"build": "true", "worker": "./worker.sh", "command": "true",
           "harness": "echo 'BenchmarkA 1 5 ns/op'"}
everywhere = pytest.mark.parametrize("place", SEQUELS)

# `leave COMMAND...` starts a stubborn process through COMMAND, and waits until it has noted its id.
PRELUDE = """#!/bin/sh
trap '' TERM INT HUP
leave() {
    "$@" sh -c 'echo $$ >>"$0"; : >"$0.ready"; exec sleep 600' "$PIDS" &
    until [ -e "$PIDS.ready" ]; do sleep 0.001; done
    rm "$PIDS.ready"
}
"""
LEAVE_THREE = "leave env; leave setsid; leave env -i setsid sh -c '\"$0\" \"$@\" & wait'"


class Scene:
    def __init__(self, repo, folder):
        self.repo, self.file = repo, folder / "pids"
        self.file.touch()
        # Without a compiler, a build costs none of libwick.
        self.env = {"PIDS": self.file, "CC": "no-compiler"}

    def commit(self, place, mischief, timeout="60s", **options):
        suite = {"worker": "./worker.sh"} if place == "build" else {place: "./unruly.sh", **options}
        config = {"suites": {"s": suite}, "build": "./unruly.sh" if place == "build" else None,
                  "history": {"reference": "none"},
                  "measure": {"samples": 2, "processes": 1, "timeout": timeout,
                              "build_timeout": timeout}}
        self.repo.commit_times({"a": 100}, {
            "wick.yml": json.dumps(config),
            "unruly.sh": f"{PRELUDE}# {self.file}\n{mischief}\nexec {SEQUELS[place]}\n"})

    def run(self, status):
        return self.repo.wick("run", env=self.env, status=status).stderr

    def pids(self):
        return [int(word) for word in self.file.read_text().split()]

    def survivors(self):
        return list(filter(is_running, self.pids()))


@pytest.fixture
def scene(repo, tmp_path):
    scene = Scene(repo, tmp_path)
    yield scene
    for pid in scene.survivors():
        os.kill(pid, signal.SIGKILL)


@everywhere
def test_forks_and_daemons_end_before_the_next_process_starts(scene, place):
    # A command is run several times in one go, unless it has a `prepare`.
    options = {"prepare": "true"} if place == "command" else {}
    scene.commit(place, 'for pid in $(cat "$PIDS"); do [ -e /proc/$pid ] && exit 1; done\n'
                 + LEAVE_THREE, **options)
    scene.run(status=0)
    assert len(scene.pids()) >= 3 and scene.survivors() == []


@everywhere
@pytest.mark.parametrize("kill", [os.kill, os.killpg])
def test_nothing_outlives_a_wick_that_is_killed(scene, place, kill):
    scene.commit(place, f'{LEAVE_THREE}; echo $$ >>"$PIDS"; wait')
    with subprocess.Popen([WICK, "run"], cwd=scene.repo.path, env=environment(scene.env),
                          start_new_session=True) as process:
        wait_for(lambda: len(scene.pids()) == 4)
        assert len(scene.survivors()) == 4
        kill(process.pid, signal.SIGKILL)
    wait_for(lambda: scene.survivors() == [])


@everywhere
def test_closing_every_pipe_and_ignoring_sigterm_ends_in_the_timeout(scene, place):
    # A slow machine needs longer to get as far as the mischief.
    for timeout in "200ms", "2s", "20s":
        scene.file.write_text("")
        scene.file.with_suffix(".ready").unlink(missing_ok=True)
        scene.commit(place, f"exec <&- >&- 2>&- 3<&- 4>&-; {LEAVE_THREE}; wait", timeout=timeout)
        assert "timed out" in scene.run(status=2) and scene.survivors() == []
        if len(scene.pids()) >= 3:
            break
    assert len(scene.pids()) >= 3


def test_a_process_that_stops_itself_ends_in_the_timeout(scene):
    scene.commit("worker", 'echo $$ >>"$PIDS"; kill -STOP $$', timeout="100ms")
    assert "timed out" in scene.run(status=2) and scene.survivors() == []


@everywhere
def test_a_flooded_log_is_cut_to_its_end(scene, place):
    scene.commit(place, "yes | head -c 20000000 >&2; echo last words >&2; exit 1")
    said = scene.run(status=2)
    assert "last words" in said and len(said) < 5000


@pytest.mark.parametrize("place, flood, words", [
    ("worker", "yes >&4", "over 16 MiB"), ("build", "yes", "timed out"),
    ("command", "yes", "timed out"),
    pytest.param("harness", "yes", "over 256 MiB", marks=pytest.mark.slow)])
def test_an_endless_flood_is_stopped(scene, place, flood, words):
    scene.commit(place, f"trap - TERM; {flood}", timeout="100ms" if "timed" in words else "60s")
    assert words in scene.run(status=2)


@pytest.mark.parametrize("reply, words", [
    ("sample 1.79769e308", "is over 1e+20"), ("metric m%g count 1", "over 1000 metrics")])
def test_an_absurd_reply_fails_only_its_benchmark(scene, reply, words):
    lines = f"seq -f '{reply}' 2000" if "%" in reply else f"echo '{reply}'"
    scene.commit("worker", f"""read -r request <&3; exec >&4; echo wick 1
        case $request in
        list) echo benchmark good; echo benchmark bad ;;
        *bad) {lines} ;;
        esac
        echo sample 5; echo end; exit""")
    assert words in scene.run(status=2)
    assert rows(scene.repo.json("show", status=None))["s/good"]["value"] == 5


@everywhere
def test_eating_memory_up_to_a_limit_is_a_failure(scene, place):
    scene.commit(place, "ulimit -v 40000; head -c 200000000 /dev/zero | tail -n 1 || exit")
    assert "memory exhausted" in scene.run(status=2)


@everywhere
def test_the_kernels_answer_to_eating_memory_is_explained(scene, place):
    scene.commit(place, "leave setsid; kill -KILL $$")
    assert "when memory runs out" in scene.run(status=2) and scene.survivors() == []


def test_a_daemon_that_has_ended_is_not_left_a_zombie(scene):
    scene.commit("build", '(leave setsid); pid=$(cat "$PIDS"); kill -KILL $pid\n'
                 "while kill -0 $pid; do sleep 0.01; done")
    scene.run(status=0)


def test_a_server_from_prepare_lasts_as_long_as_its_run(scene):
    is_serving = 'readlink "/proc/$(tail -n 1 "$PIDS")/exe"'
    first = scene.repo.commit({"serve.sh": f"{PRELUDE}{is_serving} || leave setsid\n"})
    scene.commit("command", f"{is_serving} || exit", prepare="./serve.sh")
    scene.repo.commit()
    assert "2 measured" in scene.repo.wick("run", f"{first}..HEAD", env=scene.env).stderr
    assert len(scene.pids()) == 2 and scene.survivors() == []


def test_a_child_that_wick_inherited_is_spared(scene):
    scene.commit("worker", "leave setsid")
    with subprocess.Popen(["sh", "-c", 'sleep 600 & echo $!; exec "$0" run >/dev/null', WICK],
                          cwd=scene.repo.path, env=environment(scene.env),
                          stdout=subprocess.PIPE) as process:
        bystander = int(process.stdout.readline())
    assert is_running(bystander)
    os.kill(bystander, signal.SIGKILL)
    assert process.returncode == 0 and scene.survivors() == []


def test_the_orphan_of_an_inherited_child_is_spared(scene, tmp_path):
    scene.commit("build", f"touch {tmp_path}/go; until [ -e {tmp_path}/left ]; do sleep 0.01; done")
    service = ('until [ -e "$1/go" ]; do sleep 0.01; done; (sleep 600 & echo $! >"$PIDS"); '
               'touch "$1/left"')
    subprocess.run(["sh", "-c", f'({service}) & exec "$0" run', WICK, tmp_path], check=True,
                   cwd=scene.repo.path, env=environment(scene.env))
    assert scene.survivors() == scene.pids() != []


def test_gits_daemons_are_spared(scene, tmp_path):
    scene.repo.git("init", "-q", "--bare", remote := tmp_path / "remote.git")
    scene.repo.git("remote", "add", "origin", remote)
    scene.repo.write({"upload.sh": PRELUDE + 'leave setsid >&- 2>&-\nexec git upload-pack "$@"\n'})
    scene.repo.git("config", "remote.origin.uploadpack", "./upload.sh")
    scene.repo.wick("sync", env=scene.env)
    assert scene.survivors() == scene.pids() != []
