"""The files that `wick report` writes. tests/browser shows them in a browser."""

import json
import re
import shutil
from xml.etree import ElementTree

import pytest

from sample_project import HOSTILE_NAME, SampleProject
from server_support import Server
from support import wick


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    return SampleProject(tmp_path_factory.mktemp("report") / "project")


def read_data(site, name):
    return json.loads((site / f"data/{name}.js").read_text()[len("wickData("):-len(");\n")])


def files_in(site):
    return {str(path.relative_to(site)) for path in site.rglob("*") if path.is_file()}


def image_texts(path):
    return [text.text for text in ElementTree.parse(path).findall(".//{*}text")]


@pytest.fixture(scope="module")
def server(project, tmp_path_factory):
    """Serves a copy of the project's database."""
    server = Server(tmp_path_factory.mktemp("server"), {"projects": {"demo": {"public": True}}})
    server.project_file().parent.mkdir()
    shutil.copy(project.path / ".wick/wick.db", server.project_file())
    with server:
        yield server


def test_a_server_makes_each_file_alone_from_its_path(project, server, tmp_path):
    def timeless(contents):
        return re.sub(rb'"generated":\d+,"stamp":[^,]+,', b"", contents)

    wick("report", "--out=.", "--title=demo", "--db", project.path / ".wick/wick.db", cwd=tmp_path)
    paths = files_in(tmp_path) - {"wick-files.txt", "data/pairs.js", "data/values/0.js"}
    assert {path.rpartition("/")[0] for path in paths} == {
        "", "badges", "charts", "data", "data/series", "data/samples", "data/matrix",
        "data/comparisons", "data/pairs"}
    for path in paths:
        alone = server.request("GET", f"/projects/demo/{path}", status=200)
        assert timeless(alone.body) == timeless((tmp_path / path).read_bytes()), path


@pytest.mark.parametrize("path", [
    "../runs.json", "data/series/.js", "data/matrix/0.js", "data/comparisons/'%20OR%201.js",
    "data/pairs/-.js", "data/pairs/", "charts/status.svg", "badges/" + "x" * 500])
def test_other_paths_are_not_found(server, path):
    server.request("GET", f"/projects/demo/{path}", status=404)


def test_badges_and_charts_keep_their_names_and_state_the_change(project):
    name = "s-parse-time-fbdc1319.svg"  # READMEs link to it
    label, message = image_texts(project.site / "badges" / name)
    assert label == "s/parse" and re.fullmatch(r"1\.\d\d .s \(\+(9\.9|10\.0)\d*%, worse\)", message)
    assert any(text.startswith("+") for text in image_texts(project.site / "charts" / name))
    assert image_texts(project.site / "badges/status.svg") == ["performance", "1 failing, 2 worse"]


def test_images_hold_hostile_names_as_text(project):
    images = list(project.site.glob("*/evil-*.svg"))
    assert len(images) == 4
    for image in images:
        assert image_texts(image)[0].startswith(HOSTILE_NAME)


def test_a_second_report_removes_only_its_own_stale_files(project, tmp_path):
    project.wick("report", "--out", tmp_path)
    (tmp_path / "CNAME").write_text("mine")
    (tmp_path / "badges/mine.svg").write_text("mine")
    project.wick("report", "--out", tmp_path, "--filter", "s/parse")

    assert [row["name"] for row in read_data(tmp_path, "overview")["series"]] == ["s/parse"]
    listed = set((tmp_path / "wick-files.txt").read_text().split())
    assert files_in(tmp_path) - listed == {"CNAME", "badges/mine.svg", "wick-files.txt"}
    assert not any("steady" in path or "matrix" in path for path in listed)


def test_a_damaged_list_removes_nothing_outside_the_folder(project, tmp_path):
    outside = tmp_path / "outside"
    outside.write_text("mine")
    (tmp_path / "site").mkdir()
    (tmp_path / "site/wick-files.txt").write_text(f"../outside\r\n{outside}\n\ngone")
    project.wick("report", "--out", tmp_path / "site")
    assert outside.exists()


def test_someone_elses_page_is_not_replaced(project, tmp_path):
    (tmp_path / "index.html").write_text("mine")
    assert "not written by wick" in project.wick("report", "--out", tmp_path, status=2).stderr
    assert files_in(tmp_path) == {"index.html"} and (tmp_path / "index.html").read_text() == "mine"


def test_the_default_folder_leaves_the_tree_clean(project):
    index = project.path / ".wick/site/index.html"
    assert project.wick("report").stdout == f"{index}\n"
    assert project.json("report")["path"] == str(index)
    assert index.exists() and project.git("status", "--porcelain") == ""


def test_a_database_is_enough_without_its_repository(project, tmp_path):
    wick("report", "--out", "site", "--db", project.path / ".wick/wick.db", "--title", "Mine",
         "--repository-url", "https://example.invalid/x/", cwd=tmp_path)
    overview = read_data(tmp_path / "site", "overview")
    assert (overview["project"], overview["repository"]) == ("Mine", "https://example.invalid/x")
    assert "s/parse" in [row["name"] for row in overview["series"]]


def test_the_current_branch_is_shown_when_the_main_one_has_no_results(repo):
    repo.commit()
    repo.git("checkout", "-q", "-b", "topic")
    sha = repo.commit_times({"parse": 1000})
    repo.wick("run")
    repo.wick("report")
    assert read_data(repo.path / ".wick/site", "overview")["head"]["sha"] == sha
    assert "no results" in repo.wick("report", "--branch", "main").stderr


def test_an_address_that_is_not_http_is_refused(project):
    result = project.wick("report", "--repository-url", "javascript:alert(1)", status=2)
    assert "must start with https://" in result.stderr


@pytest.mark.parametrize("remote, address", [
    ("git@example.invalid:a/b.git", "https://example.invalid/a/b"),
    ("ssh://git@example.invalid:2222/a/b.git", "https://example.invalid/a/b"),
    ("https://user:secret@example.invalid:8443/a/b.git/", "https://example.invalid:8443/a/b"),
    ("https://example.invalid/a/b?token=secret", "https://example.invalid/a/b"),
    ("https://user:sec/ret@example.invalid/a/b", None),
    ("/srv/git/b.git", None),
    ("file:///srv/git/b.git", None),
    ("../b", None),
])
def test_commit_links_come_from_origin_without_its_secrets(repo, remote, address):
    repo.commit()
    repo.git("remote", "add", "origin", remote)
    repo.wick("report")
    assert read_data(repo.path / ".wick/site", "overview")["repository"] == address


def test_a_suite_that_cannot_start_fails_with_all_its_benchmarks_until_it_can(repo):
    def failures():
        repo.wick("run", status=None)
        repo.wick("report")
        overview = read_data(repo.path / ".wick/site", "overview")
        return ([(failure["name"], failure["commits"]) for failure in overview["failures"]],
                [row.get("failing") for row in overview["series"] if row["name"].startswith("s/")])

    config = "suites: {s: {worker: ./s.sh}, t: {worker: ./worker.sh}}\nhistory: {reference: none}\n"
    works = {"s.sh": "#!/bin/sh\nexec ./worker.sh\n"}
    repo.commit_times({"a": 1000, "b": 1000}, {"wick.yml": config, **works})
    assert failures() == ([], [None, None])
    repo.commit({"s.sh": "#!/bin/sh\nexit 1\n"})
    assert failures() == ([("s", 1)], ["s", "s"])
    repo.commit_times({"a": 1000, "b": "crash"}, works)
    assert failures() == ([("s/b", 1), ("t/b", 1)], [None, "s/b"])
