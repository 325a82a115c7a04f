"""The examples in the manual run, and its links lead somewhere.

Those of the codecs and of the installed libwick run with the other tests of their subjects."""

import json
import os
import re
import subprocess

import pytest
import yaml

from github.hub import hub_fixture  # noqa: F401
from history_support import commit_series
from manual import PAGES, documented, flags_by_command, listed
from support import BUILD, ROOT, SCRIPTED_CONFIG, environment, rows, wick


def example(page, language, heading=None):
    return documented(page, language, heading)[0]


def everywhere(*languages):
    return [(page.name, block) for page in PAGES for language in languages
            for block in documented(page, language)]


def typed(block):
    """The commands of a block, without a console's prompts and answers."""
    return "\n".join(re.findall(r"^\$ (.*)", block, re.MULTILINE)) or block


def follow(repo, lines, status=0):
    result = subprocess.run(
        ["bash", "-eo", "pipefail", "-c", typed(lines)], cwd=repo.path, capture_output=True,
        encoding="utf-8", env=environment({"PATH": f"{BUILD}:{os.environ['PATH']}"}), timeout=300)
    assert result.returncode == status, result.stdout + result.stderr
    return result.stdout


def tag_releases(repo, times):
    for tag, sha in zip(times, commit_series(repo, times.values())):
        repo.git("tag", tag, sha)


def test_the_benchmark(repo):
    repo.commit({"bench.c": example("benchmarks.md", "c"),
                 "wick.yml": example("benchmarks.md", "yaml")})
    assert rows(repo.json("run"))["numbers/parse"]["samples"] == 250


@pytest.mark.slow
@pytest.mark.parametrize("language, name, opening, build", [
    ("make", "Makefile", "", "make bench"),
    ("cmake", "CMakeLists.txt", "project(bench C)\nadd_executable(bench bench.c)\n",
     "cmake . && make"),
])
def test_the_lines_for_build_systems(repo, language, name, opening, build):
    repo.commit({"bench.c": example("benchmarks.md", "c"),
                 name: opening + example("benchmarks.md", language),
                 "wick.yml": f"build: {build}\nsuites:\n  s: {{worker: ./bench}}\n"})
    assert rows(repo.json("run"))["s/parse"]["samples"] == 250


def test_the_worker(repo):
    repo.commit({"worker.sh": example("formats.md", "sh"),
                 "wick.yml": "measure: {samples: 4}\nsuites:\n  s: {worker: ./worker.sh}\n"})
    assert rows(repo.json("run"))["s/nap"]["low"] >= 1e6


def test_the_command(repo):
    repo.commit({"big.json": "[]", "wick.yml": example("benchmarks.md", "yaml", "Time a command")})
    assert list(rows(repo.json("run"))) == ["compress/command"]


def test_the_configuration_is_read_as_far_as_its_build(repo):
    repo.commit({"wick.yml": example("configuration.md", "yaml"), "bench.c": ""})
    assert "codec.c" in repo.wick("run", status=2).stderr


def test_every_piece_of_wick_yml_is_valid(tmp_path):
    """Workflows and a server's config are no wick.yml. `wick history` reads all but `github`."""
    pieces = [(page, block) for page, block in everywhere("yaml")
              if isinstance(top := yaml.safe_load(block), dict)
              and not {"jobs", "projects"} & set(top)]
    assert len(pieces) > 12
    for page, block in pieces:
        (tmp_path / page).write_text(block)
        wick("history", "--config", page, cwd=tmp_path)


def test_the_server_s_config_is_read_as_far_as_its_address(tmp_path):
    for block in documented("service.md", "yaml"):
        (tmp_path / "server.yml").write_text(block)
        assert "HOST:PORT" in wick("serve", "--config", "server.yml", "--listen", "no port",
                                   cwd=tmp_path, status=2).stderr


def test_the_github_section(hub):
    (section,) = [block for block in documented("github-actions.md", "yaml") if "github:" in block]
    hub.start(files={"wick.yml": SCRIPTED_CONFIG + section})
    hub.ci(hub.propose({"parse": 1000, "print": 2000, "new": 1000}))
    assert "s/new" in hub.comment


@pytest.mark.slow
def test_getting_started(repo):
    repo.commit()
    repo.git("tag", "v1.0")
    init, *blocks = documented("getting-started.md", "console")
    follow(repo, init)
    # So that a busy machine neither blocks nor takes long.
    config = (repo.path / "wick.yml").read_text()
    repo.write({"wick.yml": config.replace("threshold: 2%", "threshold: 200%")})
    printed = [follow(repo, block) for block in blocks]
    assert "bench/example" in printed[-1] and printed[-1].endswith("index.html\n")


def test_the_readme(repo):
    tag_releases(repo, {"v1": 100})
    (block,) = [block for block in documented(PAGES[0], "sh") if "wick init" in block]
    assert follow(repo, block).endswith("site/index.html\n")


def test_accepting(repo):
    commit_series(repo, [100])
    repo.git("switch", "-qc", "topic")
    commit_series(repo, [150])
    compare, rest = example("comparing.md", "console", "Accept a slowdown").split("\n", 1)
    follow(repo, compare, status=1)
    follow(repo, rest)
    assert "validated" in follow(repo, compare)

    repo.write({"wick-accepted.yml": example("comparing.md", "yaml").replace("codec/decode", "s/a"),
                "times": "112\ta\n"})
    assert "1 accepted" in follow(repo, compare)


def test_the_history(repo):
    tag_releases(repo, {"v1.1": 100, "v1.2": 150})
    backfill, _, report = documented("history.md", "sh")
    follow(repo, backfill)
    printed = [follow(repo, block) for block in documented("history.md", "console")]
    assert "## Performance: v1.1 to v1.2" in printed[-1]
    assert follow(repo, report) == "site/index.html\n"


def test_importing(repo):
    for tag in ("v1.1", "v1.2"):
        repo.git("tag", tag, repo.commit({"old.csv": example("importing.md", "csv")}))
    repo.write({"out/one.json": '[{"name": "print", "unit": "ns", "value": 5}]',
                "data.js": (ROOT / "tests/e2e/import_samples/data.js").read_text()})
    repo.wick("import", "old.csv")
    go = "go() { echo 'BenchmarkScan-8 100 12 ns/op'; }\n"
    follow(repo, go + example("importing.md", "sh"))
    assert "parse" in (repo.path / "results.csv").read_text()


def test_every_other_example_parses():
    for _, block in everywhere("sh", "console"):
        subprocess.run(["bash", "-n"], input=typed(block), encoding="utf-8", check=True)
    for _, block in everywhere("json"):
        json.loads(block)


def test_the_manual_names_every_command_and_no_flag_that_is_not_there():
    common = listed("Common flags")
    named = set()
    for page in PAGES:
        for command, rest in re.findall(r"\bwick ([a-z]+)\b([^`#|&)\n]*)", page.read_text()):
            if command in flags_by_command():
                named.add(command)
                flags = set(re.findall(r"(?<!\S)--[a-z-]+", rest))
                assert flags <= {*common, *flags_by_command()[command]}, (page.name, command)
    assert named == set(flags_by_command()) and len(named) > 10


def anchors(page):
    headings = re.findall("^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_links(page):
    prose = re.sub("```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.DOTALL)
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), anchor
    assert page == PAGES[0] or f"({page.relative_to(ROOT)})" in PAGES[0].read_text()
