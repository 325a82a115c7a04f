"""A build compiles only what has changed since another, and never gets a stale object."""

import os
import shutil
import subprocess

import pytest

from build_support import build, config, needs

pytestmark = pytest.mark.slow

MAIN = '#include <stdio.h>\nint a(void), b(void);\nint main(void) { printf("%d", a() + b()); }\n'
C_SOURCES = {"main.c": MAIN, "src/a.c": '#include "n.h"\nint a(void) { return N; }\n',
             "src/b.c": "int b(void) { return 10; }\n", "include/n.h": "#define N 1\n"}
# It says nothing of headers.
MAKEFILE = "CFLAGS = -g -I$(CURDIR)/first -I$(CURDIR)/include\nmain: main.o src/a.o src/b.o\n"
CMAKE = """cmake_minimum_required(VERSION 3.13)
project(example C)
add_executable(main main.c src/a.c src/b.c)
target_include_directories(main PRIVATE include)
"""


@pytest.fixture
def compile_c(repo, tmp_path):
    """Commits and builds. Gives what ./main prints, and the sources that were compiled."""
    needs("ccache")
    log = tmp_path / "log"

    def run(files, *flags):
        repo.commit(files)
        log.write_text("")
        built = build(repo, "HEAD", *flags, "./main",
                      env={"CCACHE_DIR": tmp_path / "ccache", "CCACHE_STATSLOG": log})
        entries = [entry.split() for entry in log.read_text().split("# ")]
        names = {os.path.basename(words[0]) for words in entries if "cache_miss" in words}
        return built.output, names & {"main.c", "a.c", "b.c"}

    return run


EVERYTHING = {"main.c", "a.c", "b.c"}


def test_make_compiles_what_changed_whatever_the_makefile_knows(compile_c):
    files = {**C_SOURCES, "Makefile": MAKEFILE, "first/other.h": "", **config("make")}
    assert compile_c(files) == ("11", EVERYTHING)
    assert compile_c({"include/n.h": "#define N 2\n"}) == ("12", {"a.c"})
    assert compile_c({"first/n.h": "#define N 3\n"}) == ("13", {"a.c"}), "one header hides another"
    assert compile_c({}, "--rebuild") == ("13", EVERYTHING)
    assert compile_c({"README": ""}) == ("13", set())


@pytest.mark.parametrize("command", [
    "cmake -S . -B out -DCMAKE_C_FLAGS=-g && cmake --build out && cp out/main .",
    "for c in main.c src/?.c; do ccache cc $WICK_CFLAGS -Iinclude -c $c; done; cc *.o -o main",
], ids=["cmake", "its own ccache"])
def test_a_second_build_compiles_one_file(compile_c, command):
    files = {**C_SOURCES, "CMakeLists.txt": CMAKE, **config(command)}
    assert compile_c(files) == ("11", EVERYTHING)
    assert compile_c({"src/b.c": "int b(void) { return 20; }\n"}) == ("21", {"b.c"})


@pytest.mark.parametrize("files", [
    {"main.c": "int puts(const char *);\nint main(void) { puts(__FILE__); }\n"},
    {"main.c": "int puts(const char *);\nint main(void) { puts(ROOT); }\n"},
    {"main.c": '#include "data.h"\nint puts(const char *);\nint main(void) { puts(DATA); }\n',
     "data.h": '#define DATA __FILE__ "/../data"\n'},
], ids=["source", "flag", "header"])
def test_a_path_that_is_compiled_in_leads_to_the_builds_own_checkout(repo, files):
    command = r'cc -DROOT=\"$PWD\" -c $PWD/main.c; cc main.o -o main'
    for side in "base", "head":
        repo.commit({**files, "README.md": side, **config(command)})
        built = build(repo, "HEAD", "./main")
        assert built.output.startswith(built.directory)


def test_c_builds_without_ccache(repo, tmp_path):
    for name in "bash", "sh", "make", "cc", "as", "ld":
        (tmp_path / name).symlink_to(shutil.which(name))
    repo.commit({**C_SOURCES, "Makefile": MAKEFILE, **config("make CC=cc")})
    assert build(repo, "HEAD", "./main", env={"PATH": tmp_path, "CC": "false"}).output == "11"


def test_the_oldest_objects_go_beyond_their_share(repo, tmp_path):
    objects = tmp_path / "cache/builds-1/objects"
    objects.mkdir(parents=True)
    for age, name in enumerate(["new", "old"]):
        (objects / name).write_bytes(os.urandom(700_000))
        os.utime(objects / name, (1000 - age,) * 2)
    repo.commit(config("true"))
    build(repo, env={"WICK_CACHE": tmp_path / "cache", "WICK_CACHE_SIZE": "4M", "CC": "false"})
    assert [path.name for path in objects.iterdir()] == ["new"]


def crate(name, *dependencies):
    return {f"{name}/Cargo.toml": f'[package]\nname = "{name}"\nversion = "0.1.0"\n'
            'edition = "2021"\n[dependencies]\n'
            + "".join(f'{other} = {{ path = "../{other}" }}\n' for other in dependencies)}


RUST = {
    "Cargo.toml": '[workspace]\nmembers = ["app"]\nresolver = "2"\n',
    **crate("plain"), **crate("made"), **crate("located"),
    **crate("app", "plain", "made", "located"),
    "plain/src/lib.rs": "mod n;\npub fn n() -> u32 { n::N }\n",
    "plain/src/n.rs": "pub const N: u32 = 1;\n",
    "made/src/lib.rs": 'include!(concat!(env!("OUT_DIR"), "/made.rs"));\n',
    # It reads a file that it does not declare.
    "made/build.rs": 'fn main() { println!("cargo:rerun-if-env-changed=PATH"); std::fs::copy('
                     '"model.rs", std::env::var("OUT_DIR").unwrap() + "/made.rs").unwrap(); }\n',
    "made/model.rs": "pub fn n() -> u32 { 10 }\n",
    "located/src/lib.rs": 'pub fn place() -> &\'static str { env!("CARGO_MANIFEST_DIR") }\n',
    "app/src/main.rs":
        'fn main() { print!("{} {}", plain::n() + made::n(), located::place()); }\n',
    "wick.yml": "build: cargo build --offline\nsuites:\n  s: {command: cargo run}\n",
}


def test_cargo_compiles_the_crates_that_changed(repo, tmp_path):
    needs("cargo")
    log, rustc = tmp_path / "log", tmp_path / "rustc"
    real = subprocess.getoutput("rustc --print sysroot") + "/bin/rustc"
    repo.write({rustc: f'#!/bin/sh\necho "$2" >> {log}\nexec {real} "$@"\n'})

    def run(files):
        repo.commit(files)
        log.write_text("")
        built = build(repo, "HEAD", "cargo run --offline -v 2>&1",
                      env={"RUSTC": rustc, "CARGO_TARGET_DIR": None})
        assert "Compiling" not in built.output and "warning" not in built.log
        total, place = built.output.split()[-2:]
        assert place == f"{built.path}/located"
        return total, set(log.read_text().split()) & {"plain", "made", "build_script_build"}

    assert run(RUST) == ("11", {"plain", "made", "build_script_build"})
    assert run({"plain/src/n.rs": "pub const N: u32 = 2;\n"}) == ("12", {"plain"})
    assert run({"made/model.rs": "pub fn n() -> u32 { 20 }\n"}) == ("22", {"made"})


def test_a_crate_follows_a_file_that_a_macro_reads_unreported(repo):
    needs("cargo")
    macro = crate("embed")
    macro["embed/Cargo.toml"] += "[lib]\nproc-macro = true\n"
    repo.commit({
        **macro, **crate("user", "embed"), **config("cargo build --offline"),
        "Cargo.toml": '[workspace]\nmembers = ["user"]\nresolver = "2"\n',
        "embed/src/lib.rs": "use proc_macro::TokenStream as T;\n#[proc_macro] pub fn n(_: T) -> T {"
                            'std::fs::read_to_string("n.md").unwrap().parse().unwrap() }',
        "user/src/lib.rs": "pub static N: &str = embed::n!();"})
    for word in "first-word", "second-word":
        repo.commit({"n.md": f'"{word}"'})
        built = build(repo, env={"CARGO_TARGET_DIR": None})
        assert word.encode() in (built.path / "target/debug/libuser.rlib").read_bytes()


def test_go_compiles_the_packages_that_changed(repo):
    needs("go")
    main = 'package main\nimport "example.test/m/part"\nfunc main() { println(part.N() + %d) }\n'

    def run(files):
        repo.commit(files)
        return build(repo, "HEAD", "cat log; ./main 2>&1").output.split()

    run({"go.mod": "module example.test/m\n", "main.go": main % 1,
         "part/part.go": "package part\nfunc N() int { return 10 }\n",
         **config("go build -v -o main 2> log")})
    again = run({"main.go": main % 2})
    assert again[-1] == "12" and "example.test/m/part" not in again

    asking = ('package main\nimport "runtime"\n'
              "func main() { _, file, _, _ := runtime.Caller(0); println(file) }\n")
    assert os.path.exists(run({"main.go": asking})[-1])
