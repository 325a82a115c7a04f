"""What `wick init` writes, and what it leaves alone."""

from xml.etree import ElementTree

import pytest
import yaml

from support import rows, wick

WORKFLOW = ".github/workflows/wick.yml"
FORKS = ".github/workflows/wick-forks.yml"
ACTION = [f".github/actions/wick/{name}"
          for name in ("action.yml", "prepare", "install", "run", "upload.yml", "download.yml",
                       ".gitattributes", "source.tar.gz")]
STARTER = "benchmarks/wick_bench.c"


def init(repo, *arguments):
    files = repo.json("init", "--no-try", *arguments)["files"]
    return {file["path"]: file["status"] for file in files}


def propose(repo, files):
    """The build's lines, and each suite's."""
    repo.commit(files)
    init(repo)
    config = load(repo, "wick.yml")
    return (config.get("build", "").splitlines(),
            {name: suite.get("harness") for name, suite in config["suites"].items()})


def load(repo, path):
    return yaml.safe_load((repo.path / path).read_text())


def test_the_pull_request_that_adds_wick_gets_a_verdict(repo):
    base = repo.commit({"README": "a library\n"})
    assert init(repo) == dict.fromkeys([STARTER, "wick.yml", WORKFLOW, FORKS, *ACTION], "written")
    repo.commit()
    report = repo.json("compare", base, "HEAD")
    assert rows(report)["bench/example"]["rounds"] > 0
    assert rows(repo.json("run"))["bench/example"]["value"] > 0
    assert repo.git("status", "--porcelain") == ""


def test_it_works_before_the_first_commit(repo):
    repo.git("checkout", "-q", "-b", "trunk")
    result = repo.wick("init")
    assert "wick.yml works, with 1 benchmark\n" in result.stderr
    assert "required check of trunk" in result.stderr and "wick.yml" in result.stdout
    assert load(repo, "wick.yml")["overlay"] == [STARTER]


def test_a_subfolder_is_a_project_of_its_own(repo):
    repo.commit({"libs/a/a.c": '#include "a.h"\nint f(void) { return 1; }\n',
                 "libs/a/a.h": "int f(void);\n", "libs/a/Makefile": "liba.a: a.o\n\tar rc $@ $^\n",
                 "setup.py": "", **{f"web/m{i}.py": "" for i in range(3)}})
    repo.git("tag", "a-1.0")
    repo.git("tag", "web-2.0", repo.commit())
    said = wick("init", cwd=repo.path / "libs/a").stderr
    assert "wick.yml works" in said and "--tags 'a-[0-9]*'" in said
    assert "make the job 'gate (libs.a)' a required" in said
    config = load(repo, "libs/a/wick.yml")
    assert config["overlay"] == [STARTER] and f"{STARTER} liba.a" in config["build"]
    assert not (repo.path / "wick.yml").exists() and not (repo.path / "libs/a/.github").exists()


@pytest.mark.parametrize("tags, pattern", [
    (["r1", "r2", "r3", "r4", "v1.0", "v1.1", "v1.2-rc1", "nightly", "x$(y)1"], "v*"),
    (["v0.1", "1.0.0", "1.1.0"], "[0-9]*"),
    (["lz4-1.9"], "lz4-[0-9]*"),
])
def test_the_tag_pattern_is_that_of_the_latest_releases(repo, tags, pattern):
    repo.commit()
    for day, tag in enumerate(tags, 1):
        repo.git("tag", "-m", tag, tag, env={"GIT_COMMITTER_DATE": f"2020-01-0{day}T00:00:00Z"})
    init(repo)
    assert load(repo, WORKFLOW)[True]["push"]["tags"] == [pattern]
    assert f"# anchor: '{pattern}'" in (repo.path / "wick.yml").read_text()


@pytest.mark.parametrize("body, complaint", [
    ("#error no zlib", "no zlib"),
    ('static void f(wick_timer *t) { wick_fail(t, "wrong sum"); }',
     "mend the benchmark 'b/f': wrong sum"),
])
def test_what_does_not_work_is_left_to_do(repo, body, complaint):
    repo.commit({"b.c": f"#include <wick.h>\n{body}\n"
                        'int main(int n, char **v) { wick_add("f", f); return wick_main(n, v); }'})
    said = repo.wick("init").stderr
    assert "does not work yet" in said and complaint in said and "wick.yml works" not in said


def test_nothing_is_overwritten(repo):
    repo.commit({STARTER: "mine", WORKFLOW: "mine"})
    (repo.path / FORKS).symlink_to("nowhere")
    assert init(repo) == {**dict.fromkeys(["wick.yml", *ACTION], "written"),
                          **dict.fromkeys([STARTER, WORKFLOW, FORKS], "kept")}
    repo.write({"wick.yml": "mine"})
    assert set(init(repo).values()) == {"kept"}
    for path in STARTER, WORKFLOW, "wick.yml":
        assert (repo.path / path).read_text() == "mine"
    assert not (repo.path / FORKS).exists()


def test_the_workflow_names_the_default_branch_and_the_action(repo):
    repo.git("update-ref", "refs/remotes/origin/develop", repo.commit())
    repo.git("symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/develop")
    assert not init(repo, "--action", "us/wick/ci/action@v1").keys() & ACTION
    assert not init(repo).keys() & ACTION  # the workflows that are kept have no use for a copy
    forks = load(repo, FORKS)["jobs"]["post"]
    assert [step["uses"] for step in forks["steps"]] == ["us/wick/ci/action@v1"]
    assert "contents" not in forks["permissions"]
    workflow = load(repo, WORKFLOW)
    assert workflow[True]["push"]["branches"] == ["develop"]  # YAML 1.1 reads `on` as true
    assert workflow["jobs"]["gate"]["steps"][-1]["uses"] == "us/wick/ci/action@v1"


def test_the_repository_s_attributes_do_not_damage_the_action(repo, tmp_path):
    repo.commit({".gitattributes": "* text eol=crlf\n"})
    init(repo)
    repo.commit()
    repo.git("clone", "-q", ".", tmp_path / "clone")
    for path in ACTION:
        assert (tmp_path / "clone" / path).read_bytes() == (repo.path / path).read_bytes()


def test_a_mistake_writes_nothing(repo, tmp_path):
    assert "invalid action" in repo.wick("init", "--action", "wick", status=2).stderr
    assert repo.git("status", "--porcelain") == ""
    assert "repository" in wick("init", cwd=tmp_path, status=2).stderr


def test_an_ignored_file_is_pointed_out(repo):
    repo.commit({".gitignore": "benchmarks/\n"})
    assert f"git ignores {STARTER}" in repo.wick("init", "--no-try").stderr


def test_every_job_that_builds_installs_what_it_needs(repo):
    repo.commit({"requirements.txt": "", "library.py": ""})
    init(repo)
    for job in load(repo, WORKFLOW)["jobs"].values():
        assert "pytest-benchmark -r requirements.txt" in job["steps"][1]["run"]
    assert "pip" not in (repo.path / FORKS).read_text()


@pytest.mark.parametrize("files, starter", [
    ({"go.mod": "", "cmd/x/main.go": "package main\n", "lib/a/a.go": "package a\n"},
     "lib/a/wick_bench_test.go"),
    ({"Cargo.toml": "[workspace]\n", "core/Cargo.toml": "[package]\n", "core/src/lib.rs": ""},
     "core/examples/wick_bench.rs"),
    ({"a.c": "", "b.c": "", "tests/test_a.py": ""}, STARTER),
    ({"a.c": "", "vendor/x/test_x.py": "def test_x(benchmark): pass\n"}, STARTER),
    ({"setup.py": "", "test_x.py": "def test_x(benchmark_data): pass\n"},
     "benchmarks/test_wick_bench.py"),
    ({"package.json": "{}", "index.js": "", "src/a.c": "", "src/b.c": ""},
     "benchmarks/wick_bench.mjs"),
    ({"pom.xml": "", "core/pom.xml": "", "core/src/main/java/A.java": ""},
     "core/benchmarks/WickBench.java"),
    ({"a.hpp": "namespace a {}\n"}, "benchmarks/wick_bench.cc"),
])
def test_the_starter_is_in_the_language_of_the_project(repo, files, starter):
    repo.commit(files)
    assert set(init(repo)) == {starter, "wick.yml", WORKFLOW, FORKS, *ACTION}


def test_a_cmake_project_that_cannot_be_configured_gets_a_marked_guess(repo):
    repo.commit({"CMakeLists.txt": 'project(x NONE)\nmessage(FATAL_ERROR "no zlib")\n',
                 "perf/sort.cc": "void f(benchmark::State &);\n"})
    said = repo.wick("init", "--no-try").stderr
    assert "`build` is a guess" in said and "no zlib" in said
    assert "perf/sort.cc -lbenchmark_main" in load(repo, "wick.yml")["build"]


def test_make_builds_the_benchmarks_of_a_subfolder_but_not_those_of_their_framework(repo):
    build, suites = propose(repo, {
        "Makefile": "all: libx.a tool\nlibx.a: x.o\n\tar rc $@ $^\ntool: tool.c\n",
        "x.c": "", "tool.c": "", "perf/adding.cc": "void f(benchmark::State &);\n",
        "perf/Makefile": "run: speed\n\t./speed\n"
                         "speed: adding.o ../libx.a\n\t$(CXX) $^ \\\n -lbenchmark -o $@\n",
        **{f"gb/{path}": "void f(benchmark::State &);\n"
           for path in ("include/benchmark/benchmark.h", "src/CMakeLists.txt", "test/a.cc")}})
    assert [line.split(" --eval")[0].split()[2:] for line in build] == [
        ["libx.a"], ["-C", "perf", "speed"]]
    assert list(suites) == ["speed"] and suites["speed"].startswith("./perf/speed --benchmark_out")


def test_make_builds_everything_where_a_part_alone_would_get_other_flags(repo):
    build, _ = propose(repo, {
        "Makefile": "all:\n\t$(MAKE) -C lib CFLAGS=-O3\n\t$(CC) t.c lib/libx.a -lz -o t\n",
        "lib/Makefile": "libx.a: x.o\n\tar rc $@ $^\n", "lib/x.c": "", "t.c": ""})
    assert build[0].startswith("make --eval") and "lib/libx.a -lz -lm" in build[1]


def test_make_s_library_is_one_whose_name_survives_a_release(repo):
    build, _ = propose(repo, {
        "Makefile": "library: x.o\n\t$(CC) -shared -o libx.so.1.2 $^\n"
                    "package: x.o\n\tar rc libx.a $^\n", "x.c": ""})
    assert build[0].startswith("make package ") and " libx.a " in build[1]


def test_criterion_targets_go_by_their_sections_in_the_manifest(repo):
    bench = "criterion_main!(benches);\n"
    _, suites = propose(repo, {
        "Cargo.toml": '[package]\r\nname = "x"\r\n[[bench]]\r\nname = "all"\r\n'
                      'path = "perf/mod.rs"\r\nrequired-features = [\r\n  "simd",\r\n]\r\n',
        "perf/mod.rs": bench, "benches/parse/main.rs": bench})
    assert suites == {"parse": "cargo bench --target-dir target --bench parse",
                      "all": "cargo bench --target-dir target --bench all --features simd"}


def test_go_files_get_the_fewest_tags_that_compile_them(repo):
    def file(constraint, name):
        return f"{constraint}\n\npackage p\nfunc Benchmark{name}(b *testing.B) {{}}\n"

    _, suites = propose(repo, {
        "go.mod": "", "a_test.go": file("//go:build !purego && (linux || darwin)", "A"),
        "b_test.go": file("//go:build (slow && big) || perf", "B"),
        "c_test.go": file("// +build perf,linux windows", "C"),
        "d/d_test.go": file("//go:build ignore", "D"), "e/e_windows_test.go": file("", "E")})
    assert list(suites) == ["go", "go-perf"] and "-tags" not in suites["go"]
    assert suites["go-perf"].endswith(" -tags=perf -bench='^(BenchmarkB|BenchmarkC)$'")


def test_the_starter_takes_the_sources_before_their_amalgamation(repo):
    build, _ = propose(repo, {"include/a/reader.h": "", "single_include/a/reader.h": "",
                              f"single_include/{repo.path.name}.h": ""})
    assert " -Iinclude " in build[0] and "single" not in build[0]


def test_go_vendors_the_repository_s_own_module_afresh(repo):
    build, _ = propose(repo, {
        "go.mod": "", "bench/go.mod": "", "bench/vendor/modules.txt": "# example.com/a => ../\n",
        "bench/a_test.go": "package a\nfunc BenchmarkA(b *testing.B) {}\n"})
    assert build == ["(cd bench && go mod vendor)"]


@pytest.mark.parametrize("imported, lock, expected", [
    ("../src/a.js", "package-lock.json", ["npm ci"]),
    ("../dist/a.js", "package-lock.json", ["npm ci", "(cd p && npm run build)"]),
    ("../lib/a.js", "package-lock.json", ["npm ci", "(cd p && npm run build)"]),
    ("a", "pnpm-lock.yaml", ["npx --yes pnpm@9.1.0 install --frozen-lockfile",
                             "(cd p && npx --yes pnpm@9.1.0 run build)"]),
])
def test_node_installs_by_the_lock_file_and_builds_only_what_is_imported(
        repo, imported, lock, expected):
    build, suites = propose(repo, {
        lock: "", "package.json": '{"packageManager": "pnpm@9.1.0+sha1"}', "p/src/a.ts": "",
        "p/lib/a.js": "",
        "p/package.json": '{"name": "a", "main": "dist/a.js", "scripts": {"build": "tsc"}}',
        "p/perf/a.ts": f'import {{\n  bench,\n}} from "vitest";\nimport a from "{imported}";\n'})
    assert (build, suites) == (expected, {"p": "cd p && npx vitest bench --run"})


def test_python_s_other_backends_install_into_the_checkout(repo):
    build, suites = propose(repo, {
        "pyproject.toml": '[build-system]\nrequires = [\n  "maturin[zig]>=1", # it\'s new\n]\n'
                          'build-backend = "maturin"\n', "python/a/__init__.py": ""})
    assert build == ["python3 -m pip install --no-deps --no-build-isolation --target wick-site ."]
    assert "PYTHONPATH=wick-site " in suites["python"]
    assert ". 'maturin[zig]>=1'\n" in load(repo, WORKFLOW)["jobs"]["gate"]["steps"][1]["run"]


JMH = "import org.openjdk.jmh.annotations.*;\n"


def test_maven_compiles_benchmarks_beside_the_tests_and_packs_nothing(repo):
    (build,), _ = propose(repo, {"pom.xml": "", "src/benchmark/java/B.java": JMH})
    assert "-DskipTests -f pom.xml test-compile dependency:" in build


@pytest.mark.parametrize("files, built, class_path", [
    ({"pom.xml": "<module>b</module>", "b/pom.xml": ""},
     "-f pom.xml -pl b -am package dependency:build-classpath", "target/classes:"),
    ({"pom.xml": "", "b/pom.xml": ""}, "-f pom.xml install", "../target/classes:"),
    ({"gradlew": "", "b/build.gradle": "plugins { id 'me.champeau.jmh' }"},
     "sh gradlew --no-daemon -p b jmhJar", "$(echo build/libs/*-jmh.jar)"),
    ({"b/build.gradle.kts": ""}, "-PwickSources=main wickClasspath", "$(cat wick.classpath)"),
])
def test_jmh_is_built_with_the_checkout_s_own_modules(repo, files, built, class_path):
    build, suites = propose(repo, {**files, "b/src/main/java/B.java": JMH})
    assert built in build[0] and suites["b"].startswith(f'cd b && java -cp "{class_path}')
    assert load(repo, "wick.yml")["suites"]["b"]["output"] == "b/wick-jmh.json"


def test_benchmarkdotnet_is_built_for_its_newest_framework(repo):
    repo.commit({"B/B.csproj": "<TargetFrameworks>net48;net10.0;net8.0</TargetFrameworks>"
                               '<AssemblyName>Speed</AssemblyName>'
                               '<PackageReference Include="BenchmarkDotNet" />',
                 "B/Program.cs": "BenchmarkRunner.Run<B>();"})
    assert "make B/Program.cs pass its arguments on" in repo.wick("init", "--no-try").stderr
    config = load(repo, "wick.yml")
    assert config["build"] == "dotnet build B/B.csproj -c Release -f net10.0 -o wick-dotnet/B\n"
    assert "dotnet wick-dotnet/B/Speed.dll --filter" in config["suites"]["B"]["harness"]


@pytest.mark.parametrize("library, folder", [("src/A/A.csproj", "benchmarks/WickBench"),
                                             ("A.csproj", ".wick-bench")])
def test_the_dotnet_starter_refers_to_the_library_and_stays_out_of_it(repo, library, folder):
    propose(repo, {library: "", "src/A/A.cs": "", "A.Tests/A.Tests.csproj": ""})
    project = ElementTree.parse(repo.path / folder / "WickBench.csproj")
    reference = project.find(".//ProjectReference").get("Include")
    assert (repo.path / folder / reference).samefile(repo.path / library)
