"""When a build is reused, and when it must not be."""

import os
import shutil
import signal
import socket
import subprocess
import time

import pytest

from build_support import DRIVERS, build, build_error, build_variants, clone, config, needs
from support import environment

# Without a C compiler there is no libwick to compile for each new cache.
NO_COMPILER = {"CC": "false"}


@pytest.fixture
def cache(tmp_path):
    return {"WICK_CACHE": tmp_path / "cache", **NO_COMPILER}


def start(repo, env, *arguments):
    return subprocess.Popen(
        [DRIVERS / "build_driver", "HEAD", "HEAD", *arguments], cwd=repo.path, env=environment(env),
        stdout=subprocess.PIPE, stderr=subprocess.PIPE, encoding="utf-8")


def wait_for(path):
    deadline = time.monotonic() + 60
    while not path.exists():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_what_makes_a_build_new(repo, cache, tmp_path):
    tool = tmp_path / "bin/tool"
    repo.write({tool: "#!/bin/sh\n"})
    env = {**cache, "PATH": f"{tool.parent}:{os.environ['PATH']}"}
    repo.commit({"source": "1", **config("tool $MODE")})
    first = build(repo, env=env)
    assert not first.cached

    repo.commit(message="the same tree")
    assert build(repo, env={**env, "GITHUB_RUN_ID": "7"}).cached
    assert not build(repo, "HEAD", "--rebuild", env=env).cached
    for change in [{"CFLAGS": "-O3"}, {"MODE": "fast"}, {"GOARCH": "386"}]:
        other = build(repo, env={**env, **change})
        assert not other.cached and len(other.directory) == len(first.directory)
    for files in [{tool: "#!/bin/sh\n# upgraded\n"}, {"source": "2"}, config("tool")]:
        repo.commit(files)
        assert not build(repo, env=env).cached


@pytest.mark.parametrize("name, command, script", [
    ("CI_SPEED", "make", {"Makefile": "include a.mk", "a.mk": "all: ; echo $(CI_SPEED) > built"}),
    ("SPEED", "sh ./steps", {"steps": "sh ./inner", "inner": "echo $SPEED > built"})])
def test_a_variable_that_a_script_reads_makes_a_build_new(repo, cache, name, command, script):
    def built(**env):
        result = build(repo, "HEAD", "cat built", env={**cache, **env})
        return result.output.strip(), result.cached

    repo.commit({**script, **config(command)})
    high = {name: "high"}
    assert [built(), built(**high), built(**high, CI_JOB_ID="7"), built()] \
        == [("", False), ("high", False), ("high", True), ("", True)]


def test_what_a_build_takes_from_outside_makes_it_new(repo, cache, tmp_path):
    def built():
        result = build(repo, "HEAD", "cat built", env=cache)
        return result.output, result.cached

    dependency = tmp_path / "dependency"
    dependency.write_text("old")
    repo.commit(config(f"cat {dependency} > built"))
    assert [built(), built()] == [("old", False), ("old", True)]
    dependency.write_text("newer")
    assert built() == ("newer", False)

    with socket.create_server(("127.0.0.1", 0)) as server:
        repo.commit(config(f": > built < /dev/tcp/127.0.0.1/{server.getsockname()[1]}"))
        assert [built(), built()] == [("", False), ("", False)]


@pytest.mark.parametrize("question", [
    "[ -e {0}/new ]", "[ -x {0}/new ]", "/usr/bin/test -d {0}/new", "cat {0}/new/file",
    "PATH={0}/new command -v file", "ls {0} | grep new"])
def test_so_does_what_it_only_asks_about(repo, cache, tmp_path, question):
    def built():
        result = build(repo, "HEAD", "cat built", env=cache)
        return result.output.strip(), result.cached

    folder = tmp_path / "asked"
    folder.mkdir()
    repo.commit(config(f"echo no >built; ! {question.format(folder)} || echo yes >built"))
    assert [built(), built()] == [("no", False), ("no", True)]
    (folder / "new").mkdir()
    (folder / "new/file").touch(0o755)
    assert [built(), built()] == [("yes", False), ("yes", True)]
    shutil.rmtree(folder / "new")
    assert built()[0] == "no"


def test_and_a_link_that_leads_to_another_folder(repo, cache, tmp_path):
    link = tmp_path / "current"
    repo.commit(config(f"readlink {link} >built"))
    for version in "one", "two":
        (tmp_path / version).mkdir()
        link.unlink(missing_ok=True)
        link.symlink_to(version)
        assert build(repo, "HEAD", "cat built", env=cache).output.strip() == version


def test_a_kept_base_does_not_lack_what_the_head_has_found(repo, tmp_path):
    optional = tmp_path / "optional"
    repo.commit({"wick.yml": f"build: cat {optional} >ns || echo 100 >ns\n"
                             "suites: {h: {harness: echo BenchmarkA 1 $(cat ns) ns/op}}\n"})
    repo.wick("run")
    optional.write_text("300")
    repo.commit({"edit.c": ""})
    assert repo.json("compare", "HEAD~1", "HEAD")["benchmarks"][0]["base"]["value"] == 300


@pytest.mark.slow
@pytest.mark.parametrize("reader, source, command", [
    ("read.c", '#include <stdio.h>\nint main(void) { putchar(getc(fopen("%s", "r"))); }',
     "gcc -static read.c -o reader; ./reader"),
    ("read.go", 'package main\nimport "os"\n'
     'func main() { text, _ := os.ReadFile("%s"); os.Stdout.Write(text) }',
     "go build -o reader read.go; ./reader"),
    ("read.sh", "cat '%s'", "env -i sh read.sh"),
    ("read.sh", "cat '%s'", "env LD_PRELOAD= sh read.sh")],
    ids=["static", "go", "no environment", "another preload"])
def test_a_build_whose_reading_cannot_be_watched_is_not_kept(repo, cache, tmp_path, reader, source,
                                                             command):
    needs(command.split()[0])
    dependency = tmp_path / "dependency"
    repo.commit({reader: source % dependency, **config(f"{command} > built")})
    for text in "a", "b":
        dependency.write_text(text)
        assert build(repo, "HEAD", "cat built", env=cache).output == text


STARTER = """#define _GNU_SOURCE
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
int main(int count, char **words) {
    if (count > 2) clearenv();
    switch (*words[1]) {
    case 'l': return execl("/bin/sh", "sh", "-c", "echo $0", "ran", NULL);
    case 'p': return execlp("sh", "sh", "-c", "echo $0", "ran", NULL);
    case 'e': return execle("/bin/sh", "sh", "-c", "echo $0", "ran", NULL, environ);
    case 'f': return fexecve(open("/bin/echo", 0), (char *[]){"echo", "ran", NULL}, words + count);
    case 's': return system("echo ran");
    default: return pclose(popen("echo ran", "w"));
    }
}
"""


@pytest.mark.slow
def test_every_way_to_start_a_program_without_the_witness_is_noticed(repo, cache, tmp_path):
    start = tmp_path / "start"
    subprocess.run(["cc", "-xc", "-", "-o", start], input=STARTER, text=True, check=True)
    watched = f"for way in l p e s o; do {start} $way; done | uniq"
    for line in watched, *[f"{start} {way} cleared" for way in "lpefso"]:
        repo.commit(config(f"{line} > built"))
        build(repo, env=cache)
        again = build(repo, "HEAD", "cat built", env=cache)
        assert (again.output, again.cached) == ("ran\n", line == watched), line


def test_a_build_beside_go_code_that_runs_no_go_is_kept(repo, cache):
    repo.commit({"bindings/go.mod": "module bindings\n", **config("true")})
    assert [build(repo, env=cache).cached for _ in range(2)] == [False, True]


def test_each_variant_has_its_own_build_and_no_secret(repo, cache):
    matrix = "matrix:\n  a: {LEVEL: one}\n  b: {LEVEL: two words}"
    repo.commit(config('echo "$LEVEL$GITHUB_TOKEN$WICK_TOKEN" > built', matrix))
    builds = build_variants(repo, "HEAD", 'cat built; echo "$LEVEL"',
                            env={**cache, "GITHUB_TOKEN": "x", "WICK_TOKEN": "y"})
    assert [each.output for each in builds] == ["one\none\n", "two words\ntwo words\n"]


def test_a_failed_build_stops_shows_its_log_and_is_not_kept(repo, cache, tmp_path):
    repo.commit(config(f"seq 5000\necho last words >&2\ntest -e {tmp_path}/fixed\necho too far"))
    message = build_error(repo, env=cache)
    assert "cannot build" in message and "last words" in message and "too far" not in message
    assert not list(cache["WICK_CACHE"].rglob("checkout"))
    (tmp_path / "fixed").touch()
    assert not build(repo, env=cache).cached


def test_a_build_that_hangs_says_so(repo, cache):
    repo.commit(config("sleep 600", "measure: {build_timeout: 100ms}"))
    assert "timed out" in build_error(repo, env=cache)


def test_a_build_can_ask_git_and_is_then_one_commits_alone(repo, cache, tmp_path):
    def version(revision="HEAD"):
        built = build(repo, revision, "cat version; git --git-dir=.git status >/dev/null",
                      env={**cache, "GIT_DIR": repo.path / ".git"})
        assert "warning" not in built.log
        return built.output.strip(), built.cached

    repo.git("config", "http.extraheader", "Authorization: secret")
    repo.commit(config("git describe --dirty > version\ntest -z $(git config http.extraheader)"))
    repo.git("tag", "-am", "first", "v1")
    sha = repo.commit(message="the same tree")
    assert version("v1") == ("v1", False)
    assert version() == (f"v1-1-g{sha[:7]}", False)
    assert [version("v1")[1], version()[1]] == [True, True]
    assert "fetch-depth: 0" in build_error(clone(repo, tmp_path / "cut", "--depth=1"), env=cache)
    repo.git("tag", "-am", "second", "v2")
    assert version() == ("v2", False)
    repo.write({"wick.yml": (repo.path / "wick.yml").read_text() + "# edited\n"})
    assert version(".") == ("v2-dirty", False)


def test_a_build_that_reads_gits_files_has_asked_too(repo, cache):
    for sha in [repo.commit(config("cp .git/HEAD version")) for _ in range(2)]:
        assert build(repo, sha, "cat version", env=cache).output.strip() == sha


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_build_is_not_used(repo, cache, tmp_path, ending):
    started, go = tmp_path / "started", tmp_path / "go"
    repo.commit(config(f"touch {started}\nuntil [ -e {go} ]; do sleep 0.01; done"))
    process = start(repo, cache)
    wait_for(started)
    process.send_signal(ending)
    process.wait()
    go.touch()
    process.communicate()
    assert not build(repo, env=cache).cached


def test_concurrent_processes_build_once(repo, cache, tmp_path):
    repo.commit(config(f"echo x >> {tmp_path}/count; sleep 0.2; echo done > built"))
    for process in [start(repo, cache, "cat built") for _ in range(4)]:
        output, errors = process.communicate()
        assert process.returncode == 0 and "done" in output, errors
    assert (tmp_path / "count").read_text() == "x\n"


def test_the_least_recently_used_build_is_evicted(repo, cache):
    env = {**cache, "WICK_CACHE_SIZE": "10M"}
    shas = [repo.commit({"n": str(n), **config("head -c 4000000 /dev/urandom > big")})
            for n in range(3)]
    one, two, _, three = [build(repo, shas[n], env=env) for n in (0, 1, 0, 2)]
    assert [each.path.exists() for each in (one, two, three)] == [True, False, True]
    assert "such as 500M" in build_error(repo, env={**cache, "WICK_CACHE_SIZE": "lots"})


def test_an_open_build_is_neither_evicted_nor_rebuilt_in_place(repo, cache, tmp_path):
    opened, go = tmp_path / "opened", tmp_path / "go"
    repo.commit(config("echo $$ > built"))
    holder = start(repo, cache, f"was=$(cat built); touch {opened}\n"
                   f"until [ -e {go} ]; do sleep 0.01; done; grep -x $was built")
    try:
        wait_for(opened)
        rebuilt = build(repo, "HEAD", "--rebuild", env={**cache, "WICK_CACHE_SIZE": "0"})
        assert not rebuilt.cached and not rebuilt.path.exists()
    finally:
        go.touch()
    _, errors = holder.communicate()
    assert holder.returncode == 0, errors


def test_what_a_benchmark_writes_does_not_reach_later_runs(repo, cache):
    repo.commit({"input": "pristine", **config("true")})
    assert "warning" not in build(repo, "HEAD", "mkdir memo; touch memo/x a", env=cache).log
    again = build(repo, "HEAD", "ls", env=cache)
    assert again.cached and again.output.split() == ["input", "wick.yml"]

    for spoiler in ["echo sorted > input", "rm input"]:
        assert "input' was changed after its build" in build(repo, "HEAD", spoiler, env=cache).log
        assert build(repo, "HEAD", "cat input", env=cache).output == "pristine"

    build(repo, env=cache).path.joinpath("input").write_text("as by a run that was killed")
    assert build(repo, "HEAD", "cat input", env=cache).output == "pristine"


def test_the_cache_finds_a_place_without_white_space(repo, tmp_path):
    repo.commit(config())
    env = {"WICK_CACHE": None, "XDG_CACHE_HOME": None, "HOME": tmp_path, "TMPDIR": tmp_path}
    assert build(repo, env=env).path.is_relative_to(tmp_path / ".cache/wick")
    env["XDG_CACHE_HOME"] = tmp_path / "xdg"
    assert build(repo, env=env).path.is_relative_to(tmp_path / "xdg/wick")

    env.update(WICK_CACHE=tmp_path / "a b", XDG_CACHE_HOME=tmp_path / "c d")
    built, private = build(repo, env=env), tmp_path / f"wick-{os.geteuid()}"
    assert built.path.is_relative_to(private) and private.stat().st_mode & 0o77 == 0
    assert "ignoring WICK_CACHE" in built.log


def test_a_snapshot_that_changes_as_it_is_taken_is_used_once(repo, cache):
    """As when wick's own log goes to a file in the working tree."""
    repo.commit({"cc": f'#!/bin/sh\necho more >> "{repo.path}/log"\n', **config("true")})
    (repo.path.parent / "cc").symlink_to(repo.path / "cc")
    repo.write({"log": ""})
    built = build(repo, ".", "cat log", env={**cache, "CC": repo.path.parent / "cc"})
    assert "more" in built.output and not built.path.exists()
