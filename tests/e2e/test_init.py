"""What `wick init` writes, and what it leaves alone."""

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
    return {file["path"]: file["status"] for file in repo.json("init", *arguments)["files"]}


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


def test_it_works_before_the_first_commit_and_from_a_subfolder(repo):
    repo.git("checkout", "-q", "-b", "trunk")
    repo.write({"deep/file": ""})
    result = wick("init", cwd=repo.path / "deep")
    assert "required check of trunk" in result.stderr and "wick.yml" in result.stdout
    assert load(repo, "wick.yml")["overlay"] == [STARTER]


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
    assert f"git ignores {STARTER}" in repo.wick("init").stderr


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
])
def test_the_starter_is_in_the_language_of_the_project(repo, files, starter):
    repo.commit(files)
    assert set(init(repo)) == {starter, "wick.yml", WORKFLOW, FORKS, *ACTION}


def test_a_cmake_project_that_cannot_be_configured_gets_a_marked_guess(repo):
    repo.commit({"CMakeLists.txt": 'message(FATAL_ERROR "no zlib")\n',
                 "perf/sort.cc": "#include <benchmark/benchmark.h>\n"})
    assert "they are guesses" in repo.wick("init").stderr
    assert load(repo, "wick.yml")["suites"]["sort"]["harness"].startswith("./wick-build/perf/sort ")


def test_criterion_targets_go_by_their_names_in_the_manifest(repo):
    bench = "criterion_main!(benches);\n"
    repo.commit({
        "Cargo.toml": '[package]\nname = "x"\n[[bench]]\nname = "all"\npath = "benches/mod.rs"\n',
        "benches/mod.rs": bench, "benches/parse/main.rs": bench})
    init(repo)
    suites = load(repo, "wick.yml")["suites"]
    assert list(suites) == ["all", "parse"]
    assert "--bench all -- --noplot" in suites["all"]["harness"]
