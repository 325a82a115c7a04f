"""The examples in the manual run, and its links lead somewhere."""

import re

import pytest

from support import ROOT, rows, wick

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def example(page, language):
    return re.search(f"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)[1]


def test_the_benchmark(repo):
    repo.commit({"bench.c": example("benchmarks.md", "c"),
                 "wick.yml": example("benchmarks.md", "yaml")})
    assert rows(repo.json("run"))["numbers/parse"]["samples"] == 250


def test_the_worker(repo):
    repo.commit({"worker.sh": example("protocol.md", "sh"),
                 "wick.yml": "measure: {samples: 4}\nsuites:\n  s: {worker: ./worker.sh}\n"})
    assert rows(repo.json("run"))["s/nap"]["low"] >= 1e6


def test_the_configuration_is_read_as_far_as_its_build(repo):
    repo.commit({"wick.yml": example("configuration.md", "yaml"), "bench.c": ""})
    assert "codec.c" in repo.wick("run", status=2).stderr


def test_every_command_is_in_the_manual(tmp_path):
    listed = wick("--help", cwd=tmp_path).stdout.split("Commands:")[1].split("\n\n")[0]
    manual = "".join(page.read_text() for page in PAGES)
    commands = re.findall(r"^  (\w+)", listed, re.MULTILINE)
    assert len(commands) > 10
    assert [name for name in commands if f"wick {name}" not in manual] == []


def anchors(page):
    headings = re.findall("^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    prose = re.sub("```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.DOTALL)
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), anchor
    assert page.name == "README.md" or f"docs/{page.name}" in PAGES[0].read_text()
