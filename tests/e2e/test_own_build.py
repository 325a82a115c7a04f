"""A build must not compile in an installed or published copy of the checkout's code."""

import subprocess

import pytest

from build_support import build, build_error, config, needs
from own_code_support import compare, compile_c, harness, install, measure, refusal, result

pytestmark = pytest.mark.slow

HEADER = "#define WORK_H\nstatic inline int work(void) { return %d; }\n"
USER = "#include <work.h>\nint main(void) { return work(); }\n"
LIBRARY = "cc -c work.c; ar rcs libwork.a work.o; "


@pytest.mark.parametrize("command, files, stand_in", [
    ("cc -Iinclude -c work.c; cc -c bench.c",
     {"include/work.h": HEADER % 1, "work.c": "#include <work.h>\n"}, "work.h"),
    (LIBRARY + "cc bench.c -lwork", {"work.c": "int job(void) { return 1; }"}, "libwork.a"),
    ("cc bench.c -lwork", {"work.c": "int job(void) { return 1; }"}, "libwork.a"),
    ("env -i PATH=/usr/bin cc -I$CPATH -L$CPATH bench.c -lwork",
     {"work.c": "int job(void) { return 1; }"}, "libwork.a"),
    ("LD_PRELOAD=libm.so.6 cc bench.c -lwork",
     {"work.c": "int job(void) { return 1; }"}, "libwork.a"),
    (LIBRARY + "cc -Iinclude bench.c libwork.a -o bench; cc bench.c -lwork -o bench-release",
     {"include/work.h": HEADER % 1, "work.c": "int job(void) { return 1; }"}, None),
], ids=["header for the benchmark alone", "archive", "archive that was not built",
        "no environment", "another preload", "beside the release"])
def test_a_build_must_not_compile_in_an_installed_copy(repo, tmp_path, command, files, stand_in):
    installed = install(tmp_path / "installed", {"work.h": HEADER % 9})
    compile_c("int job(void) { return 9; }", installed / "work.o", "-c")
    subprocess.run(["ar", "rcs", "libwork.a", "work.o"], cwd=installed, check=True)
    repo.commit({"bench.c": USER, **files, **config(command)})
    env = {"CPATH": installed, "LIBRARY_PATH": installed}
    if not stand_in:
        assert (build(repo, env=env).path / "bench.c").exists()
    # The second time, the objects come from ccache.
    for _ in range(2 if stand_in and "-c bench" in command else bool(stand_in)):
        assert f"{stand_in}' in place of the checkout's" in build_error(repo, env=env)


TELLER = ("#include <work.h>\n#include <stdio.h>\n"
          f'int main(void) {{ printf("{result("%d")}", work()); }}')
SPARE = '#include "detail.h"\n' + HEADER % 1


@pytest.mark.parametrize("sources, files, edited, statuses", [
    ("bench.c", {"include/work.h": SPARE, "src/job.c": ""}, "src/job.c", (2, 2)),
    ("tool.c", {"include/work.h": SPARE, "include/detail.h": ""}, "include/detail.h", (0, 2)),
    ("bench.c src/work.c", {"work.h": SPARE, "src/work.c": "#include <work.h>"}, "work.h", (0, 2)),
    ("bench.c", {"compat/work.h": SPARE}, "compat/work.h", (0, 0)),
    ("bench.c", {"work.h": "int unrelated(void);"}, "work.h", (0, 0)),
], ids=["all the code", "one source", "a wrapper", "vendored", "namesake"])
def test_a_header_that_may_be_a_fallback_is_refused_where_it_is_edited(repo, tmp_path, sources,
                                                                       files, edited, statuses):
    env = {"CPATH": install(tmp_path / "installed", {"work.h": HEADER % 9})}
    repo.commit({sources.split()[0]: TELLER, **files,
                 "wick.yml": harness("./a.out", f"cc {sources}")})
    repo.wick("run", status=statuses[0], env=env)
    repo.write({"NEWS": ""})
    compare(repo, "HEAD", status=0, env=env)
    repo.commit({edited: files[edited] + "\nint more;"})
    message = compare(repo, "HEAD~", "HEAD", status=statuses[1], env=env)
    assert (f"work.h' in place of the checkout's '{edited}'" in message) == bool(statuses[1])
    repo.wick("run", status=statuses[1], env=env)


@pytest.mark.parametrize("compiler", ["musl-gcc", "gcc -fsanitize=address"])
def test_a_build_can_run_programs_with_another_runtime(repo, compiler):
    needs(compiler.split()[0])
    repo.commit({"generate.c": '#include <stdio.h>\nint main(void) { return !fopen("made", "w"); }',
                 **config(f"{compiler} generate.c; ASAN_OPTIONS=detect_leaks=0 ./a.out")})
    assert (build(repo).path / "made").exists()


GO_BENCH = {
    "go.mod": "module example.com/lib\n", "lib.go": "package lib\nconst Cost = 5\n",
    "bench/go.mod": "module bench\nrequire (\n\texample.com/lib v1.0.0\n)\n",
    "bench/vendor/modules.txt": "# example.com/lib v1.0.0\n## explicit\nexample.com/lib\n",
    "bench/vendor/example.com/lib/lib.go": "package lib\nconst Cost = 1\n",
    "bench/main.go": 'package main\nimport ("example.com/lib"; "fmt")\n'
                     'func main() { fmt.Println("BenchmarkA 1", lib.Cost, "ns/op") }\n'}


def test_a_go_module_of_benchmarks_must_not_take_the_published_release(repo):
    needs("go")
    repo.commit({**GO_BENCH, "wick.yml": harness("cd bench && go run -mod=vendor .")})
    assert "'bench/go.mod' takes a published release" in refusal(repo)
    repo.commit({"bench/go.mod": GO_BENCH["bench/go.mod"] + "replace example.com/lib => ../\n",
                 "wick.yml": harness("cd bench && go run -mod=mod .")})
    assert measure(repo) == [5]


@pytest.mark.parametrize("making, line", [("true", "go run ."), ("go build", "./bench")])
def test_nor_an_older_copy_that_it_has_vendored(repo, making, line):
    needs("go")
    module = GO_BENCH["bench/go.mod"] + "go 1.19\nreplace example.com/lib => ../\n"
    listing = "# example.com/lib v1.0.0 => ../\n## explicit\nexample.com/lib\n"
    repo.commit({**GO_BENCH, "bench/go.mod": module,
                 "bench/vendor/modules.txt": listing + "# example.com/lib => ../\n",
                 "wick.yml": harness(f"cd bench && {line}", f"cd bench; {making}")})
    assert "its folder 'vendor' in place of the checkout's 'lib.go'" in refusal(repo)
    repo.commit({"wick.yml": harness(f"cd bench && {line}", f"cd bench; go mod vendor; {making}")})
    assert measure(repo) == [5]


def test_a_module_may_pin_and_vendor_a_release_of_its_sibling(repo):
    needs("go")
    repo.commit({**{name.replace("bench/", "tool/"): text for name, text in GO_BENCH.items()},
                 "wick.yml": harness("cd tool && go run -mod=vendor .")})
    assert measure(repo) == [1]


@pytest.mark.parametrize("dependency, is_refused", [
    ('[dependencies]\nlib = "1"', True), ('[dev-dependencies.lib]\nversion = "1"', True),
    ('edition.workspace = true\n[dependencies]\nlib = "1"', True),
    ('[dependencies]\nlib.workspace = true', False),
    ('[dependencies]\nlib = { path = ".." }', False), ('[dependencies]\nlibc = "1"', False)])
def test_nor_must_a_crate_of_benchmarks(repo, dependency, is_refused):
    """Only the manifests are Cargo's, as a registry would take long to set up."""
    repo.commit({"Cargo.toml": "[package]\r\nname='lib'\r\n[[bin]]\r\nname = 'libc'\r\n",
                 "bench/Cargo.toml": f'[package]\nname = "bench"\n{dependency}\n',
                 "run.d": "run: bench/src/main.rs\n",
                 "wick.yml": harness(f"./run {result(5)}", "cp /bin/echo run")})
    if is_refused:
        assert "in place of the checkout's 'Cargo.toml'" in refusal(repo)
    else:
        assert measure(repo) == [5]


@pytest.mark.parametrize("whole, making, status", [
    ("single/all.h", "cc -c test/a.c", 3),
    ("single/all.h", "sleep 0.02; cp src/part.h single/all.h", 1),
    ("src/twin.h", "true", 0)])
def test_a_committed_amalgamation_hides_no_edit_of_its_sources(repo, whole, making, status):
    part = "".join(f"static const long constant_number_{i} = {i};\n" for i in range(4))
    part += f'#define RESULT "{result("%d")}"\n'
    repo.commit({"src/part.h": part % 100, whole: part % 100,
                 "test/a.c": '#include "../src/part.h"\n',
                 "bench/a.c": f'#include "../{whole}"\nint puts();\nint main() {{ puts(RESULT); }}',
                 "wick.yml": harness("./a.out", f"{making}; cc -std=c99 bench/a.c")})
    repo.commit({"src/part.h": part % 900})
    report = compare(repo, "HEAD~", "HEAD", "--format=json", status=status)
    assert (f"the committed '{whole}'" in report) == (status == 3)
