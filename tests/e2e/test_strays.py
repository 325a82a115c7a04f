"""Caches outside the checkout, which the sides of a comparison must not share."""

import os
import select
import signal
import socket
import sqlite3
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

import pytest

from own_code_support import FORBID_PTRACE, compile_c
from support import WICK, environment, printing, wait_for
from test_leftovers import CACHING
from test_sides import notes


def test_each_side_gets_its_own_cache_in_the_home_folder(repo, tmp_path):
    home = tmp_path / "user"
    (home / ".cache/tool").mkdir(parents=True)
    (home / ".cache/tool/setting").write_text("\n")
    (home / ".config").mkdir()
    script = "[ -d ~/.config ] && read -r _ <~/.cache/tool/setting || exit\n" + CACHING
    repo.commit({"wick.yml": "suites: {h: {harness: sh run.sh}}\n",
                 "run.sh": script % (100, "~/.cache/tool/made")})
    # The second comparison finds the cache of the first.
    for first_run, status, change in (101, 0, 0), (303, 1, 2):
        repo.commit({"run.sh": script % (first_run, "~/.cache/tool/made")})
        report = repo.json("compare", "HEAD~", "HEAD", status=status, env={"HOME": home})
        assert report["benchmarks"][0]["change"] == change and "made/index" in notes(report)
    assert sorted(path.name for path in home.rglob("*")) \
        == [".cache", ".config", "index", "made", "setting", "tool"]


def test_a_cache_that_each_run_writes_again_is_kept_apart_too(repo, tmp_path):
    script = """ns=%d; [ ! -e $TMPDIR/time ] || read -r ns <$TMPDIR/time; echo $ns >$TMPDIR/time
        """ + printing("$ns")
    repo.commit({"wick.yml": "suites: {h: {harness: sh run.sh}}\n", "run.sh": script % 100})
    repo.commit({"run.sh": script % 200})
    report = repo.json("compare", "HEAD~", "HEAD", status=1, env={"TMPDIR": tmp_path})
    assert report["benchmarks"][0]["change"] == 1


CACHING_TOOL = """#include <stdio.h>
#include <stdlib.h>
__attribute__((noinline)) static int work(void) { return %d; }
int main(void) {
    char path[4096];
    int ns = 5;
    sprintf(path, "%%s/cache", getenv("HOME"));
    if (!fopen(path, "r") && fopen(path, "w")) ns = work();
    for (int i = 0; i < 3; i++) printf("BenchmarkA 1 %%d ns/op\\n", ns);
}
"""


@pytest.mark.parametrize("more", ["", " && ./tool"], ids=["by a run", "by the build"])
def test_a_cache_hides_no_code_that_only_a_first_run_reaches(repo, tmp_path, more):
    (tmp_path / "user").mkdir()
    for ns in 100, 300:
        repo.commit({"wick.yml": f"build: cc tool.c -o tool{more}\n"
                                 "suites: {h: {harness: ./tool}}\n", "tool.c": CACHING_TOOL % ns})
    report = repo.json("compare", "HEAD~", "HEAD", status=1, env={"HOME": tmp_path / "user"})
    assert report["benchmarks"][0]["change"] == 2


def contents(folder):
    return {str(path.relative_to(folder)): path.read_bytes()
            for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def scratch(tmp_path):
    (tmp_path / "scratch").mkdir()
    return tmp_path / "scratch"


def commit_change(repo, script, old=100, new=300, suite=""):
    """NS in the script goes from `old` to `new`."""
    for ns in old, new:
        repo.commit({"wick.yml": "suites: {h: {harness: sh -e run.sh%s}}\n" % suite,
                     "run.sh": f"NS={ns}; ns=5\n{script}\n{printing('$ns')}\n"})


def change(repo, script, status, old=100, new=300, suite="", **env):
    """The row of that change."""
    commit_change(repo, script, old, new, suite)
    return repo.json("compare", "HEAD~", "HEAD", status=status, env=env)["benchmarks"][0]


KINDS = {
    "file": "cat $at/made || { ns=$NS; echo >$at/made; }",
    "renamed": "cat $at/made || { ns=$NS; echo >$at/new; mv $at/new $at/made; }",
    "stamp": "[ -e $at/made ] || { ns=$NS; touch $at/made; }",
    "rewritten": "cat $at/made || ns=$NS; echo >$at/made",
    "folder": "[ -d $at/cache ] || { ns=$NS; mkdir $at/cache; : >$at/cache/a; }; cat $at/cache/a",
    "wiped": "cat $at/cache/a || { ns=$NS; rm -rf $at/cache; mkdir $at/cache; : >$at/cache/a; }",
    "sought": "[ -n \"$(find $at/ -name made -size -9)\" ] || { ns=$NS; echo >$at/made; }",
}


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("is_fixed", [False, True], ids=["at home", "fixed"])
def test_a_cache_that_was_there_before_hides_nothing_and_stays(repo, scratch, kind, is_fixed):
    made = scratch / ("cache/a" if "cache" in KINDS[kind] else "made")
    made.parent.mkdir(exist_ok=True)
    made.write_text("\n")
    (scratch / "input").write_text("the user's\n")
    before = contents(scratch)
    script = f"at={scratch if is_fixed else '~'}; cat $at/input\n{KINDS[kind]}"
    home = {} if is_fixed else {"HOME": scratch}
    assert change(repo, script, 1, **home)["change"] == 2
    assert contents(scratch) == before


def test_one_on_another_mount_is_renamed_into_place_and_leaves_nothing_there(repo):
    own = os.stat(os.environ["WICK_CACHE"]).st_dev
    mounts = [Path(path) for path in ("/dev/shm", "/tmp") if os.stat(path).st_dev != own]
    if not mounts:
        pytest.skip("needs /dev/shm or /tmp on another file system")
    with tempfile.TemporaryDirectory(dir=mounts[0]) as folder:
        assert change(repo, f"at={folder}\n{KINDS['renamed']}", 1)["change"] == 2
        commit_change(repo, f"at={folder}\n{KINDS['renamed']}\n${{WICK_STRAYS:+sleep 600}}")
        with subprocess.Popen([WICK, "compare", "HEAD~", "HEAD"], cwd=repo.path,
                              env=environment()) as wick:
            beside = mounts[0] / f".wick-own-{wick.pid}"
            wait_for(lambda: any(beside.rglob("made")))
            wick.send_signal(signal.SIGINT)
        assert not beside.exists() and os.listdir(folder) == ["made"]


def test_a_cache_at_a_fixed_path_lets_a_harmless_change_pass(repo, scratch):
    script = f"at={scratch}/made; [ -e $at ] || echo $NS >$at; read -r ns <$at"
    assert change(repo, script, 0, new=101)["change"] == pytest.approx(0.01)
    assert change(repo, script, 1)["change"] == 2


@pytest.mark.parametrize("at", ["{}", "~"])
def test_a_program_that_a_run_makes_outside_is_each_side_s_own(repo, scratch, at):
    script = (f"at={at.format(scratch)}/tool\n"
              "[ -x $at ] || { printf '#!/bin/sh\\necho %s' $NS >$at; chmod +x $at; }; ns=$($at)")
    assert change(repo, script, 1, **({"HOME": scratch} if at == "~" else {}))["change"] == 2


def test_a_side_keeps_what_its_runs_pile_up_at_a_fixed_path(repo, scratch):
    script = f"""at={scratch}/count; n=0; [ ! -e $at ] || read -r n <$at; echo $((n + 1)) >$at
        [ $n -lt 3 ] || ns=$NS"""
    assert change(repo, script, 1)["verdict"] == "regressed"
    assert [path.name for path in scratch.iterdir()] == ["count"]


FOLDER_TOOL = """#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
int main(void) {
    char part[] = "%(at)s/cache/partXXXXXX", file[] = "%(at)s/cache/a";
    int is_made = mkdir("%(at)s/cache", 0777) != 0;
    if (is_made ? !fopen(file, "r") : mkstemp(part) < 0 || rename(part, file))
        return 1;
    for (int i = 0; i < 3; i++) printf("BenchmarkA 1 %%d ns/op\\n", is_made ? 5 : %(ns)d);
}
"""


@pytest.mark.parametrize("flags, status", [("", 1), ("-static", 3)])
def test_only_a_program_without_the_c_library_has_to_share_it(repo, scratch, flags, status):
    for ns in 100, 300:
        repo.commit({"wick.yml": f"build: cc {flags} tool.c -o tool\n"
                                 "suites: {h: {harness: ./tool}}\n",
                     "tool.c": FOLDER_TOOL % {"at": scratch, "ns": ns}})
    repo.wick("compare", "HEAD~", "HEAD", status=status)
    assert sorted(path.name for path in scratch.rglob("*")) == ["a", "cache"]


def test_the_users_file_stays_in_its_place_and_takes_every_save(repo, scratch):
    notes, saves = scratch / "made", ["the user's"]
    notes.write_text("the user's\n")
    commit_change(repo, f"at={scratch}\n{KINDS['file']}")
    with ThreadPoolExecutor() as pool:
        comparison = pool.submit(repo.wick, "compare", "HEAD~", "HEAD", status=1)
        while not wait([comparison], 0.01).done:
            if any(Path(os.environ["WICK_CACHE"]).glob("*/*/????????/????????/made")):
                saves.append(str(len(saves)))
                with notes.open("r+") as file:
                    file.write(f"{file.read() and saves[-1]}\n")
        comparison.result()
    assert len(saves) > 1 and contents(scratch) == {"made": "\n".join([*saves, ""]).encode()}


@pytest.mark.parametrize("at", ["{}", "."])
def test_a_benchmark_that_is_mended_is_compared_with_an_ancestor_s_first_runs(repo, scratch, at):
    for ns, fault in (100, ""), (100, "exit 1"), (300, ""):
        repo.commit({"wick.yml": "suites: {h: {harness: sh run.sh}, ok: {harness: sh ok.sh}}\n",
                     "run.sh": f"{fault}\nNS={ns}; ns=5; at={at.format(scratch)}\n"
                               f"{KINDS['file']}\n{printing('$ns')}",
                     "ok.sh": printing(5)})
    assert repo.json("compare", "HEAD~", "HEAD", status=1)["benchmarks"][0]["change"] == 2


def test_a_cache_is_known_by_its_name_where_a_run_needs_a_server_to_make_it(repo, scratch):
    (scratch / "cache").write_text("\n")
    with socket.create_server(("127.0.0.1", 0)) as server:
        call = f"bash -c ': <>/dev/tcp/127.0.0.1/{server.getsockname()[1]}'"
        script = f"cat ~/cache || {{ ns=$NS; {call}; echo >~/cache; }}"
        assert change(repo, script, 1, HOME=scratch)["change"] == 2


def commit_list(repo, adding, finding):
    """One suite adds to a list of the user's. Another reads it, and cannot do without."""
    repo.commit({"wick.yml": "suites: {add: {harness: sh add.sh}, find: {harness: sh find.sh}}\n",
                 "add.sh": f"ns=5; ! grep -q yours ~/list || ns={adding}; echo more >>~/list\n"
                           + printing("$ns"),
                 "find.sh": f"grep -q yours ~/list || exit; {printing(finding)}"})


def test_data_that_one_suite_adds_to_is_no_cache_of_another(repo, scratch):
    (scratch / "list").write_text("yours\n")
    commit_list(repo, 100, 100)
    commit_list(repo, 101, 101)
    repo.wick("compare", "HEAD~", "HEAD", env={"HOME": scratch})
    commit_list(repo, 300, 300)
    report = repo.json("compare", "HEAD~", "HEAD", status=1, env={"HOME": scratch})
    assert [(row["verdict"], "while the sides share" in row.get("note", ""))
            for row in report["benchmarks"]] == [("regressed", False), ("incomparable", True)]


def test_the_instructions_of_first_runs_are_counted_without_the_cache(repo, scratch):
    source = CACHING_TOOL.replace("return %d;", "volatile int i = 0; while (++i < %d); return i;")
    for size in 100000, 9000000:
        repo.commit({"wick.yml": "build: cc -O1 tool.c -o tool\nsuites: {t: {command: ./tool}}\n"
                                 "gate: {threshold: 25%}\n",
                     "tool.c": source.replace('getenv("HOME")', f'"{scratch}"') % size})
    row = repo.json("compare", "HEAD~", "HEAD", status=1)["benchmarks"][0]
    assert [(cause["function"], cause["unit"]) for cause in row["causes"]] == [("work", "count")]


def test_a_cache_beside_a_server_is_kept_apart(repo, scratch):
    server = f", prepare: 'cd {scratch}; [ -e up ] || {{ setsid sleep 600 & echo >up; }}'"
    script = f"at={scratch}; cat $at/up\n{KINDS['file']}"
    assert change(repo, script, 1, suite=server)["change"] == 2


def test_the_users_data_and_databases_are_no_caches(repo, scratch):
    with sqlite3.connect(scratch / "cache.db") as database:
        database.execute("create table t as select 1")
    (scratch / "corpus").mkdir()
    for i in range(20):
        (scratch / f"corpus/{i}.txt").write_text("")
    before = contents(scratch)
    query = "import sqlite3, sys; sqlite3.connect(sys.argv[1]).execute('select * from t')"
    script = f'''ns=$NS; {sys.executable} -S -c "{query}" ~/cache.db; cat ~/corpus/*'''
    assert change(repo, script, 0, new=101, HOME=scratch)["verdict"] == "unchanged"
    assert contents(scratch) == before


@pytest.mark.parametrize("harm, status", [
    ("echo >~/other", 1), ("echo >>~/other", 1), ("rm ~/folder/other", 1),
    ("echo >~/new; mv ~/new {0}/other", 1),
    ("rm {0}/folder/other", 1), ("mv {0}/folder {0}/moved", 3)])
def test_no_run_without_a_file_costs_the_user_another(repo, scratch, harm, status):
    (scratch / "folder").mkdir()
    for name in "key", "other", "folder/other":
        (scratch / name).write_text(name + "\n")
    before = contents(scratch)
    script = f"cat ~/key || {{ ns=$NS; echo >~/key; {harm.format(scratch)}; }}"
    row = change(repo, script, status, HOME=scratch)
    assert row["change"] == 2 if status == 1 else "outside the checkout" in row["note"]
    assert contents(scratch) == before


FIRST_RUN = """import os, socket, sqlite3, sys
os.chdir(os.environ["HOME"])
open("journal", "a").close()
if not os.path.exists("set-up"):
    %s
    open("set-up", "w").close()
"""


@pytest.mark.parametrize("harm", [
    "open('journal', 'a').write('more'); open('journal', 'w')",
    "os.utime('journal'); os.chmod('journal', 0o600); open('journal', 'r+').write('new')",
    "open('journal', 'a').truncate(0)",
    "sqlite3.connect('notes').executescript('drop table notes')",
    "server = socket.socket(socket.AF_UNIX); server.connect('server')"])
def test_nor_what_a_first_run_would_set_up_afresh(repo, scratch, harm):
    (scratch / "set-up").touch()
    (scratch / "journal").write_text("the user's\n")
    with sqlite3.connect(scratch / "notes") as database:
        database.execute("create table notes as select 1")
    before = contents(scratch)
    with socket.create_server(str(scratch / "server"), family=socket.AF_UNIX) as server:
        repo.write({"first.py": FIRST_RUN % harm})
        change(repo, f"{sys.executable} -S first.py", 0, HOME=scratch)
        assert not select.select([server], [], [], 0)[0]
    assert {name: text.replace(b"more", b"") for name, text in contents(scratch).items()} == before


def test_nor_does_a_first_run_get_to_a_server_after_it_has_made_its_mark(repo, scratch):
    (scratch / "mark").write_text("\n")
    with socket.create_server(("127.0.0.1", 0)) as server:
        call = f"bash -c ': <>/dev/tcp/127.0.0.1/{server.getsockname()[1]}'"
        change(repo, f"cat ~/mark || {{ echo >~/mark; {call}; }}", 3, HOME=scratch)
        assert not select.select([server], [], [], 0)[0]


def test_a_cache_is_found_although_its_making_starts_with_a_log(repo, scratch):
    for name in "made", "log":
        (scratch / name).write_text("\n")
    before = contents(scratch)
    script = "cat ~/made || { ns=$NS; echo again >~/log; echo >~/made; }"
    assert change(repo, script, 1, HOME=scratch)["change"] == 2
    assert contents(scratch) == before


@pytest.mark.parametrize("name, is_there, at", [
    ("cache", True, "~"), ("made", True, "~"), ("made", False, "~"), ("cache", True, "{}")])
def test_first_runs_have_the_data_that_they_open_for_writing(repo, scratch, name, is_there, at):
    (scratch / "database").write_text("rows\n")
    if is_there:
        (scratch / name).write_text("\n")
    # As SQLite opens it.
    script = (f"at={at.format(scratch)}; data=$(cat <>$at/database || cat $at/database)\n"
              f"cat ~/{name} || {{ [ -z $data ] || ns=$NS; echo >~/{name}; }}")
    assert change(repo, script, 1, HOME=scratch)["change"] == 2


@pytest.mark.parametrize("count, at, status", [(5, "~", 1), (20, "~", 3), (1, "{}", 1)])
def test_what_a_first_run_writes_is_never_the_users(repo, scratch, count, at, status):
    for name in "cache", *range(count):
        (scratch / str(name)).write_text("edited\n")
    before = contents(scratch)
    defaults = "".join(f"echo >{at.format(scratch)}/{i}; " for i in range(count))
    change(repo, f"cat ~/cache || {{ ns=$NS; echo >~/cache; {defaults}}}", status, HOME=scratch)
    assert contents(scratch) == before


@pytest.mark.parametrize("name, status", [("cache", 1), ("last-run", 0)])
def test_without_ptrace_an_old_file_goes_by_its_name(repo, scratch, tmp_path, name, status):
    compile_c(FORBID_PTRACE, tmp_path / "forbid.so", "-shared", "-fPIC")
    for each in name, "notes":
        (scratch / each).write_text("\n")
    before = contents(scratch)
    harm = "" if status else "echo afresh >~/notes;"
    script = f"cat ~/{name} || {{ ns=$NS; {harm} }}; echo >~/{name}"
    change(repo, script, status, HOME=scratch, LD_PRELOAD=tmp_path / "forbid.so")
    assert contents(scratch) == before


def test_output_and_what_prepare_writes_hide_no_cache(repo, scratch):
    for name in "made", "out", "work":
        (scratch / name).write_text("\n")
    script = f"at={scratch}; echo >$at/out; echo 1<>$at/work\n{KINDS['file']}"
    assert change(repo, script, 1, suite=f", prepare: echo >{scratch}/work")["change"] == 2


@pytest.mark.parametrize("name, words", [("index.cache", " {}"), ("config.cache", ""),
                                         (".cache/table.py", "")])
def test_a_cache_may_be_named_on_the_line_or_like_settings(repo, scratch, name, words):
    made = scratch / name
    made.parent.mkdir(exist_ok=True)
    made.write_text("\n")
    script = KINDS["file"].replace("$at/made", str(made))
    assert change(repo, script, 1, suite=words.format(made))["change"] == 2


def test_a_file_that_each_run_saves_through_a_rename_stays_the_users(repo, scratch):
    (scratch / "yours").write_text("the user's\n")
    script = "cat $at/yours >$at/new; mv $at/new $at/yours; [ -s $at/yours ] || touch $at/missed"
    change(repo, f"at={scratch}\n{script}", 0)
    assert contents(scratch) == {"yours": b"the user's\n"}


@pytest.mark.parametrize("maker", ["./index", "cat table"])
def test_each_side_has_what_its_prepare_makes_once(repo, scratch, maker):
    made = scratch / "made"
    # The second comparison finds the file of the first.
    for ns, status in (100, None), (101, 0), (303, 1):
        repo.commit({"wick.yml": f"suites:\n  h:\n    harness: cat {made}\n"
                                 f"    prepare: test -e {made} || {maker} >{made}\n",
                     "index": f"#!/bin/sh\n{printing(ns)}",
                     "table": f"BenchmarkA 1 {ns} ns/op\n" * 3})
        if status is not None:
            report = repo.json("compare", "HEAD~", "HEAD", status=status)
            assert report["benchmarks"][0]["change"] == pytest.approx(2 if status else 0.01)


def test_also_in_a_folder_that_it_renames(repo, scratch):
    making = "test -e {0}/b || {{ mkdir {0}/a; ./index.py >{0}/a/c; mv {0}/a {0}/b; }}"
    for ns in 100, 300:
        repo.commit({"wick.yml": f"suites:\n  h:\n    harness: cat {scratch}/b/c\n"
                                 f"    prepare: {making.format(scratch)}\n",
                     "index.py": f"#!/bin/sh\n{printing(ns)}"})
    repo.wick("compare", "HEAD~", "HEAD", status=3)


@pytest.mark.parametrize("at, times", [("{}", 1), ("~", 1), (".", 2)])
def test_what_prepare_fetches_once_is_not_fetched_again(repo, scratch, at, times):
    data = at.format(scratch) + "/data"
    fetch = f", prepare: 'test -e {data} || {{ echo >>{scratch}/log; echo >{data}; }}'"
    change(repo, f"cat {data}; ns=$NS", 0, new=101, suite=fetch, HOME=scratch)
    assert (scratch / "log").read_text() == "\n" * times


def test_nor_is_a_folder_that_it_renames(repo, scratch):
    fetch = f", prepare: 'cd {scratch}; test -e b || {{ echo >>log; mkdir a; echo >a/c; mv a b; }}'"
    change(repo, f"cat {scratch}/b/c; ns=$NS", 0, new=101, suite=fetch)
    assert (scratch / "log").read_text() == "\n"


@pytest.mark.parametrize("kind", ["command", "harness"])
@pytest.mark.parametrize("owner", ["old", "new"])
def test_neither_side_fails_by_the_other_s_cache(repo, scratch, kind, owner):
    for key in "old", "new":
        repo.commit({"wick.yml": "suites: {t: {%s: sh -e run.sh}}\ngate: {threshold: off}\n" % kind,
                     "run.sh": f"[ -e ~/made ] || echo {key} >~/made; grep -q {key} ~/made\n"
                               + printing(5)})
    (scratch / "made").write_text(owner)
    report = repo.json("compare", "HEAD~", "HEAD", "--budget=1s", env={"HOME": scratch})
    assert all("change" in row and row["rounds"] for row in report["benchmarks"])
    assert "each with its own" in notes(report)


def test_a_folder_that_a_link_would_hide_is_used_where_it_is(repo, scratch):
    (scratch / "corpus").mkdir()
    (scratch / "corpus/a").write_text("")
    script = ("[ -e ~/index ] || { ns=$(($(find ~/corpus -type f | wc -l) * NS)); : >~/index; }\n"
              "cat ~/index")
    assert change(repo, script, 1, HOME=scratch)["change"] == 2
