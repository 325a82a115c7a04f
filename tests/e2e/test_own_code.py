"""Each side measures its own checkout's code, or stops and names the file that stands in for it."""

import os
import shutil
import socketserver
import subprocess
import sys
import threading
import zipfile

import pytest

from build_support import build, build_error, config, needs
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


def harness(command, line=""):
    """A suite whose command prints its own time, so that no verdict depends on the clock."""
    return (f"build: {line}\n" if line else "") + f"suites:\n  h:\n    harness: {command}\n" + (
        "measure: {instructions: false, processes: 1}\n")


def result(time):
    return f"BenchmarkWork 1 {time} ns/op"


def measure(repo, status=0, **env):
    report = repo.json("run", status=status, env=env)
    return [row["value"] for row in rows(report).values()]


def refusal(repo, **env):
    ended = repo.wick("run", status=2, env=env)
    return ended.stdout + ended.stderr


def install(folder, files):
    for name, text in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        path.chmod(0o755)
    return folder


def compile_c(source, output, *flags):
    output.parent.mkdir(parents=True, exist_ok=True)
    subprocess.run(["cc", "-xc", "-", "-o", output, *flags], input=source, text=True, check=True)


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


PYTHON_BENCH = f"""import json
import codec
print(f"{result('{codec.TIME}')}")
"""
PYTHON = f"{sys.executable} -S"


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


FORBID_PTRACE = """#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>
__attribute__((constructor)) static void forbid(void) {
    struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0), BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_ptrace, 0, 1),
        BPF_STMT(BPF_RET, SECCOMP_RET_ERRNO | 1), BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW)};
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){4, steps});
}
"""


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


def test_a_file_of_another_checkout_is_refused(repo, tmp_path):
    """As when a shared object holds the path of the checkout that it was compiled in."""
    place = tmp_path / "place"
    repo.commit({"data": result(100), "wick.yml": harness(
        f"cat $(cat {place})/data", f"test -e {place} || pwd >{place}")})
    assert measure(repo) == [100]
    repo.commit({"data": result(900)})
    assert "in place of the checkout's 'data'" in refusal(repo)


PRINTER = '#include <stdio.h>\nint main(void) { puts("%s"); }\n'
STARTER = "#include <unistd.h>\nint main(int c, char **v) { execv(v[1], v + 1); }\n"
GO_PRINTER = 'package main\nimport "os"\nfunc main() { os.Stdout.WriteString("%s\\n") }'
RUST_PRINTER = 'fn main() { println!("%s"); }'
ANSWER = 'const char *place = __FILE__, *answer = "%s";'
ASKER = "#include <stdio.h>\nextern const char *answer;\nint main(void) { puts(answer); }\n"
LEFT = "as the last build left it"


def compare(repo, *arguments, status, **options):
    done = repo.wick("compare", *arguments, status=status, **options)
    return done.stdout + done.stderr


@pytest.mark.parametrize("line, path, source, run", [
    ("cc -s -O2 -flto dep/main.c -o {out}/dep", "main.c", PRINTER, "./own {out}/dep"),
    ("cc -g -shared -fPIC $PWD/dep/a.c -o {out}/liba.so; cc ask.c {out}/liba.so -o own", "a.c",
     ANSWER, "./own"),
    ("cp /bin/tail {out}/dep; cat dep/text >>{out}/dep", "text", "\n%s\n",
     "{out}/dep -n1 {out}/dep"),
    ("rustc dep/main.rs -o {out}/dep", "main.rs", RUST_PRINTER, "./own {out}/dep"),
    ("GOBIN={out} go install ./dep", "main.go", GO_PRINTER, "./own {out}/dep"),
    ("install -m644 dep/a.awk {out}", "a.awk", 'BEGIN { print "%s" }', "awk -f {out}/a.awk"),
], ids=["stripped", "library", "appended", "rust", "go", "awk"])
def test_what_each_build_installs_outside_must_be_the_same(repo, tmp_path, line, path, source, run):
    needs({"main.rs": "rustc", "main.go": "go"}.get(path, "cc"))
    out = tmp_path / "out"
    repo.commit({"wick.yml": harness(run, f"mkdir -p {out}; cc own.c -o own; {line}").replace(
        "{out}", str(out)), "own.c": STARTER, "ask.c": ASKER, "go.mod": "module example.com/tool\n",
        f"dep/{path}": source % result(100)})
    repo.write({"own.c": STARTER + "int added;\n"})
    compare(repo, "HEAD", status=0)
    repo.write({f"dep/{path}": source % result(900)})
    assert LEFT in compare(repo, "HEAD", status=2)


@pytest.mark.parametrize("line, message", [
    ("install -T make.sh {tool}", LEFT), ("ln -sf $PWD/make.sh {tool}", "in place of"),
    ("echo {tool} | LD_PRELOAD= xargs cp make.sh", LEFT)], ids=["copied", "linked", "unseen"])
def test_no_earlier_build_lets_a_changed_program_outside_pass(repo, tmp_path, line, message):
    tool = tmp_path / "tool"
    line = line.format(tool=tool)
    repo.commit({"wick.yml": harness(tool, line), "make.sh": f"#!/bin/sh\necho {result(100)}\n"})
    assert measure(repo) == [100]
    repo.commit({"make.sh": f"#!/bin/sh\necho {result(900)}\n"})
    for options in [], [], ["--rebuild"]:
        assert message in compare(repo, "HEAD~", "HEAD", *options, status=2)
    assert message in refusal(repo)


def test_an_input_that_each_build_generates_outside_is_no_code(repo, tmp_path):
    text = tmp_path / "input.js"
    repo.commit({"wick.yml": harness(f"head -1 {text}", f"(echo {result(5)}; echo $$) >{text}")})
    repo.write({"edit.c": ""})
    compare(repo, "HEAD", status=0)


def test_variants_must_install_the_same_too(repo, tmp_path):
    script = tmp_path / "print.sh"
    for times, status in ((100, 100), 0), ((100, 900), 2):
        repo.commit({"wick.yml": harness(f"sh {script}", f"echo echo {result('$T')} >{script}")
                     + "matrix: {a: {T: %d, V: a}, b: {T: %d, V: b}}\n" % times})
        done = repo.wick("run", status=status)
        assert (LEFT in done.stdout + done.stderr) == bool(status)


GO_BENCH = {
    "go.mod": "module example.com/lib\n", "lib.go": "package lib\nconst Cost = 5\n",
    "bench/go.mod": "module bench\nrequire (\n\texample.com/lib v1.0.0\n)\n",
    "bench/vendor/modules.txt": "# example.com/lib v1.0.0\n## explicit\nexample.com/lib\n",
    "bench/vendor/example.com/lib/lib.go": "package lib\nconst Cost = 1\n",
    "bench/main.go": 'package main\nimport ("example.com/lib"; "fmt")\n'
                     'func main() { fmt.Println("BenchmarkA 1", lib.Cost, "ns/op") }\n'}


@pytest.mark.slow
def test_a_go_module_of_benchmarks_must_not_take_the_published_release(repo):
    needs("go")
    repo.commit({**GO_BENCH, "wick.yml": harness("cd bench && go run -mod=vendor .")})
    assert "'bench/go.mod' takes a published release" in refusal(repo)
    repo.commit({"bench/go.mod": GO_BENCH["bench/go.mod"] + "replace example.com/lib => ../\n",
                 "wick.yml": harness("cd bench && go run -mod=mod .")})
    assert measure(repo) == [5]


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
