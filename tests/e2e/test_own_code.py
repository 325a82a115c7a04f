"""Each side measures its own checkout's code, or stops and names the file that stands in for it."""

import os
import shutil
import subprocess
import sys
import zipfile

import pytest

from own_code_support import (
    FORBID_PTRACE, PYTHON, PYTHON_BENCH, compile_c, harness, install, measure, refusal, result)
from support import rows

pytestmark = pytest.mark.slow

LZ4 = "int LZ4_compressBound(int n) { for (volatile int i = 0; i < %d; i++); return n; }\n"
BENCH = """#include <wick.h>
int LZ4_compressBound(int);
static void bound(wick_timer *t) { while (wick_loop(t)) wick_keep(LZ4_compressBound(1000)); }
int main(int c, char **v) { wick_add("bound", bound); return wick_main(c, v); }
"""
LIBRARY_CONFIG = """build: |
  mkdir out; cc -O2 -fPIC -shared -Wl,-soname,liblz4.so.1 lib.c -o out/liblz4.so.1
  cc -O2 $WICK_CFLAGS bench.c out/liblz4.so.1 $WICK_LIBS -o bench
suites:
  w: {worker: ./bench}
measure: {instructions: false}
"""


def test_a_library_of_the_build_takes_the_place_of_the_systems(repo):
    repo.commit({"lib.c": LZ4 % 1, "bench.c": BENCH, "wick.yml": LIBRARY_CONFIG})
    repo.commit({"lib.c": LZ4 % 1000})
    report = repo.json("compare", "HEAD~", "HEAD", status=1)
    assert rows(report)["w/bound"]["change"] > 10
    assert any("liblz4.so.1" in note and "LD_LIBRARY_PATH" in note for note in report["notes"])


@pytest.mark.parametrize("make, function, expected", [
    ("cc -shared own.o -o libwork.so.1", "work", 100),
    ("cc -shared own.o -o libwork.so.1", "unrelated", 900),
    ("cc -shared own.o -o libwork.so.2", "work", "libwork.so.2"),
    ("ar rcs libwork.a own.o", "work", "libwork.a"),
])
def test_only_a_version_of_the_same_library_counts(repo, tmp_path, make, function, expected):
    installed = tmp_path / "lib" / "libwork.so.1"
    compile_c("int work(void) { return 900; }", installed, "-shared", "-Wl,-soname,libwork.so.1")
    repo.commit({
        "own.c": f"int {function}(void) {{ return 100; }}",
        "main.c": '#include <stdio.h>\nint work(void);\n'
                  f'int main(void) {{ printf("{result("%d")}\\n", work()); }}',
        "wick.yml": harness("./main", f"cc -fPIC -c own.c; {make}; cc main.c {installed} -omain")})
    if isinstance(expected, int):
        assert measure(repo, LD_LIBRARY_PATH=installed.parent) == [expected]
    else:
        message = refusal(repo, LD_LIBRARY_PATH=installed.parent)
        assert f"'{installed}'" in message and f"'{expected}'" in message


@pytest.mark.parametrize("where", ["working tree", "installed", "namespace"])
def test_python_imports_the_checkouts_package(repo, tmp_path, where):
    package = "python/src/space/codec" if where == "namespace" else "python/src/codec"
    bench = PYTHON_BENCH.replace("import codec", "from space import codec")
    repo.commit({
        "python/pyproject.toml": "", f"{package}/__init__.py": "TIME = 100\n",
        "scripts/json.py": "raise SystemExit('not the standard one')\n",
        "bench.py": bench if where == "namespace" else PYTHON_BENCH,
        "wick.yml": harness(f"{PYTHON} bench.py")})
    repo.write({f"{package}/__init__.py": "TIME = 900\n"})
    path = repo.path / "python/src"
    if where == "installed":
        path = install(tmp_path / "site-packages", {"codec/__init__.py": "TIME = 900\n"})
    assert measure(repo, PYTHONPATH=path) == [100]


def test_a_search_path_that_the_command_sets_is_an_error_that_names_the_file(repo):
    repo.commit({"src/codec.py": "TIME = 100\n", "bench.py": PYTHON_BENCH,
                 "wick.yml": harness(f'env "PYTHONPATH={repo.path}/src" {PYTHON} bench.py')})
    repo.commit({"src/codec.py": "TIME = 900\n"})
    ended = repo.wick("compare", "HEAD~", "HEAD", status=2)
    assert f"'{repo.path}/src/codec.py' in place of" in ended.stdout + ended.stderr


def test_dependencies_and_data_in_the_working_tree_are_no_fault(repo):
    environment = install(repo.path / "venv", {
        "pyvenv.cfg": "", "site-packages/codec/__init__.py": "TIME = 100\n",
        "bin/launch": f'#!/bin/sh\ncat "{repo.path}/bench.py" >/dev/null; exec {PYTHON} bench.py'})
    repo.commit({".gitignore": "venv\n", "pyproject.toml": "", "bench.py": PYTHON_BENCH,
                 "src/project/__init__.py": "", "src/project/codec/__init__.py": "TIME = 900\n",
                 "wick.yml": harness("launch")})
    ended = repo.wick("run", env={"PYTHONPATH": environment / "site-packages",
                                  "PATH": f"{environment}/bin:{os.environ['PATH']}"})
    assert "100" in ended.stdout and "would have loaded" not in ended.stderr


def test_a_program_on_the_path_gives_way_to_the_builds(repo, tmp_path):
    compile_c("int main(void) { return 1; }", tmp_path / "bin/tool")
    repo.commit({"tool.c": "int main(void) { return 0; }", "sort.c": "int main(void) { return 1; }",
                 "wick.yml": "build: mkdir a b; cc tool.c -o a/tool; cc sort.c -o b/sort\n"
                             "suites:\n  c: {command: tool}\n  d: {command: a/tool | sort}\n"
                             "measure: {processes: 1}\n"})
    assert len(measure(repo, PATH=f"{tmp_path}/bin:{os.environ['PATH']}")) == 2


def test_a_program_that_was_built_by_hand_in_the_working_tree_is_refused(repo):
    install(repo.path / "out", {"tool": "#!/bin/sh\n"})
    repo.commit({".gitignore": "out\n",
                 "wick.yml": f"suites:\n  c: {{command: '\"{repo.path}/out/tool\"'}}\n"})
    assert f"'{repo.path}/out/tool' from the working tree" in refusal(repo)


def test_a_command_that_rewrites_its_input_is_refused(repo):
    def commit(suites):
        repo.commit({"data": "b\na\n", "out": "old", "copy": "old", "moved": "old",
                     "save": "#!/bin/sh\nsort data >new; mv new $1; cat $1\n",
                     "wick.yml": f"suites: {suites}\nmeasure: {{processes: 1}}\n"})
    commit("{c: {command: sort -o data ./data}}")
    assert "rewrites its input 'data'" in refusal(repo)
    commit("{a: {command: sort -o out data}, b: {command: cp data copy && sort -o copy copy},"
           " c: {command: sort -o new new, prepare: cp data new}, d: {command: ./save moved}}")
    assert len(measure(repo)) == 4


def test_what_only_one_benchmark_of_a_worker_loads_is_seen_too(repo):
    repo.commit_times({"a": 100, "b": 100}, {"bin/helper": "#!/bin/sh\n"})
    worker = (repo.path / "worker.sh").read_text()
    call = "case $request in *' b') helper || exit ;; esac; "
    repo.commit({"worker.sh": worker.replace("case $request in", call + "case $request in")})
    repo.write({"bin/helper": "#!/bin/sh\nexit 1\n"})
    assert measure(repo, PATH=f"{repo.path}/bin:{os.environ['PATH']}") == [100, 100]


def test_so_is_a_program_that_a_later_benchmark_of_a_harness_runs(repo):
    source = """#include <benchmark/benchmark.h>
    #include <stdlib.h>
    void first(benchmark::State &s) { for (auto _ : s) benchmark::ClobberMemory(); }
    void later(benchmark::State &s) { for (auto _ : s) if (system("helper")) abort(); }
    BENCHMARK(first); BENCHMARK(later); BENCHMARK_MAIN();"""
    if subprocess.run(["c++", "-xc++", "-", "-lbenchmark", "-o", repo.path / "bench"],
                      input=source, text=True, capture_output=True).returncode:
        pytest.skip("needs Google Benchmark")
    repo.commit({"bin/helper": "#!/bin/sh\n",
                 "wick.yml": harness("./bench --benchmark_format=json")})
    repo.write({"bin/helper": "#!/bin/sh\nexit 1\n"})
    assert len(measure(repo, PATH=f"{repo.path}/bin:{os.environ['PATH']}")) == 2


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node.js")
def test_an_installed_node_package_gives_way_or_is_refused(repo, tmp_path):
    def package(folder, time):
        return {f"{folder}package.json": '{"name": "codec"}',
                f"{folder}index.js": f"exports.time = {time};"}

    modules = install(tmp_path / "node_modules", package("codec/", 900))
    own = package("packages/codec/", 100)
    repo.commit({**own, "wick.yml": harness("node run.js"),
                 "run.js": f"console.log(`{result('${require(%r).time}' % 'codec')}`);"})
    assert measure(repo, NODE_PATH=modules) == [100]
    repo.commit({**dict.fromkeys(own), **package("", 100)})
    assert f"'{modules}/codec/index.js'" in refusal(repo, NODE_PATH=modules)


def test_an_installed_jar_is_refused_unless_the_checkouts_comes_first(repo, tmp_path):
    """A script opens the files as Java would, so that the test needs no JDK."""
    with zipfile.ZipFile(tmp_path / "codec-1.0.jar", "w") as jar:
        jar.writestr("org/codec/Parser.class", "")
    install(tmp_path, {"libjvm.so": ""})
    opener = f'for file in {tmp_path}/libjvm.so "$@"; do : <"$file"; done; echo {result(100)}\n'
    copy = f"cp {tmp_path}/codec-1.0.jar own.jar"
    repo.commit({"src/main/java/org/codec/Parser.java": "", "java.sh": opener,
                 "wick.yml": harness(f"sh java.sh {tmp_path}/codec-1.0.jar own.jar", copy)})
    assert f"'{tmp_path}/codec-1.0.jar' in place of" in refusal(repo)
    repo.commit({"wick.yml": harness(f"sh java.sh own.jar {tmp_path}/codec-1.0.jar", copy)})
    assert measure(repo) == [100]


def test_stand_ins_are_found_where_ptrace_is_forbidden(repo, tmp_path):
    compile_c(FORBID_PTRACE, tmp_path / "forbid.so", "-shared", "-fPIC")
    main = f'#include <stdio.h>\nint main(void) {{ puts("{result(900)}"); }}'
    compile_c(main, tmp_path / "bin/tool", "-static")
    compile_c("int work(void) { return 900; }", tmp_path / "lib/libwork.so", "-shared")
    packages = install(tmp_path / "site-packages", {"codec/__init__.py": "TIME = 900\n"})
    subprocess.run([sys.executable, "-S", "-m", "compileall", "-q", packages], check=True)
    repo.commit({
        "tool.c": main.replace("900", "100"), "work.c": "int work(void) { return 100; }",
        "pyproject.toml": "", "src/codec/__init__.py": "TIME = 100\n",
        "bench/module.py": PYTHON_BENCH,
        "bench/library.py": "import ctypes\n"
                            f"print('{result('%d')}' % ctypes.CDLL('libwork.so').work())",
        "wick.yml": "build: cc tool.c -o tool; cc -shared work.c -o libwork.so\nsuites:\n"
                    f"  module: {{harness: {PYTHON} bench/module.py}}\n"
                    f"  library: {{harness: {PYTHON} bench/library.py}}\n"
                    "  program: {harness: tool}\nmeasure: {instructions: false, processes: 1}\n"})
    assert measure(repo, LD_PRELOAD=tmp_path / "forbid.so", ASAN_OPTIONS="verify_asan_link_order=0",
                   PYTHONPATH=packages, LD_LIBRARY_PATH=tmp_path / "lib",
                   PATH=f"{tmp_path}/bin:{os.environ['PATH']}") == [100, 100, 100]


def test_a_file_of_another_checkout_is_refused(repo, tmp_path):
    """As when a shared object holds the path of the checkout that it was compiled in."""
    place = tmp_path / "place"
    repo.commit({"data": result(100), "wick.yml": harness(
        f"cat $(cat {place})/data", f"test -e {place} || pwd >{place}")})
    assert measure(repo) == [100]
    repo.commit({"data": result(900)})
    assert "in place of the checkout's 'data'" in refusal(repo)


@pytest.mark.parametrize("output, making, edited, status", [
    ("dist/all.js", "", "src/index.js", 3), ("index.js", "", "src/index.js", 3),
    ("dist/all.js", "sleep 0.02; cp src/index.js dist/all.js", "src/index.js", 1),
    ("dist/all.js", "", "src/index.test.js", 0), ("lib/other.js", "", "src/index.js", 0),
    ("lib/bundle.js", "", "src/index.js", 3), ("dist/inspect.js", "", "src/latest.js", 3),
    ("dist/all.js", "cat src/index.js", "src/index.js", 0),
    ("dist/all.js", "", "src/cli.js dist/cli.js", 0)])
def test_a_package_s_committed_output_hides_no_edit_of_its_source(repo, output, making, edited,
                                                                  status):
    """The shell stands in for Node.js, which takes long to start."""
    code = f"echo {result('%d')}"
    repo.commit({"package.json": '{"name": "a", "main": "lib/bundle.js"}',
                 "src/index.js": code % 100, output: code % 100,
                 "wick.yml": harness(f"sh {output}", making)})
    repo.commit(dict.fromkeys(edited.split(), code % 900))
    report = repo.wick("compare", "HEAD~", "HEAD", "--format=json", status=status).stdout
    assert (f"the committed '{output}'" in report) == (status == 3)
