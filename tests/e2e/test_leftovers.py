"""What one run of a benchmark leaves for the next: rewritten inputs, and caches."""

import pytest

from test_sides import compare, notes, verdicts


def test_a_benchmark_that_rewrites_what_it_reads_asks_for_a_look(repo):
    script = """read -r ns <ns; read -r first <%s
        [ "$first" = sorted ] && ns=5; echo %s >%s; echo BenchmarkA 1 $ns ns/op"""
    suites = {"spoils": ("a", "sorted", "a"), "keeps": ("b", "mixed", "b"),
              "logs": ("b", "$$", "log")}
    scripts = {name: script % files for name, files in suites.items()}
    scripts["echoes"] = "echo $$ >out; " + script % ("out", "", "log")
    scripts["renames"] = "echo $$ >new; mv new moved; " + script % ("moved", "", "log")
    repo.commit({"moved": "", "ns": "100", "a": "mixed\n", "b": "mixed\n", "log": "", "out": "",
                 **{f"{name}.sh": text for name, text in scripts.items()},
                 "wick.yml": "suites:\n" + "".join(f"  {name}: {{harness: sh {name}.sh}}\n"
                                                   for name in scripts)})
    repo.commit({"README": ""})
    compare(repo, "--strict")
    repo.commit({"ns": "101"})
    report = compare(repo, status=3)
    assert verdicts(report) == {"spoils/A": "incomparable", "keeps/A": "unchanged",
                                "logs/A": "unchanged", "echoes/A": "unchanged",
                                "renames/A": "unchanged"}
    assert "it reads 'a'" in report["benchmarks"][0]["note"]


def test_a_prepare_excuses_only_the_files_that_it_puts_back(repo):
    suite = "  %s: {harness: sh sort.sh %s, prepare: cp mixed b}\n"
    repo.commit({"wick.yml": "suites:\n" + suite % ("a", "a") + suite % ("b", "b"),
                 "sort.sh": "read -r _ <$1; echo sorted >$1; echo BenchmarkA 1 5 ns/op",
                 "a": "mixed\n", "b": "mixed\n", "mixed": "mixed\n"})
    repo.commit({"README": ""})
    assert verdicts(compare(repo, status=3)) == {"a/A": "incomparable", "b/A": "unchanged"}


CACHING = """ns=%d; cache=%s
if [ -e $cache/index ]; then read -r ns <$cache/index; else mkdir $cache; echo 5 >$cache/index; fi
echo run >>log; echo BenchmarkA 1 $ns ns/op
"""


def test_a_program_that_keeps_a_cache_is_also_judged_without_it(repo, tmp_path):
    repo.commit({"wick.yml": "suites: {h: {harness: sh run.sh}}\n",
                 "run.sh": "echo BenchmarkA 1 100 ns/op"})
    repo.commit({"run.sh": CACHING % (100, "one")})
    report = compare(repo)
    assert verdicts(report) == {"h/A": "improved"} and "later runs use 'one'" in notes(report)
    repo.commit({"run.sh": CACHING % (300, "two")})
    assert compare(repo, status=1)["benchmarks"][0]["change"] == 2
    repo.commit({"run.sh": CACHING % (900, tmp_path / "elsewhere")})
    assert "outside the checkout" in compare(repo, status=3)["benchmarks"][0]["note"]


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
        echo BenchmarkA 1 $ns ns/op"""
    repo.commit({"wick.yml": "suites: {h: {harness: sh run.sh}}\n", "run.sh": script % 100})
    repo.commit({"run.sh": script % 200})
    report = repo.json("compare", "HEAD~", "HEAD", status=1, env={"TMPDIR": tmp_path})
    assert report["benchmarks"][0]["change"] == 1


def test_another_suites_output_and_a_transpilers_cache_are_no_leftovers(repo, tmp_path):
    result = "read -r ns <ns; echo BenchmarkA 1 $ns ns/op"
    cache = tmp_path / "tsx-1000"
    scripts = {"pack": "echo 1 >packed; echo BenchmarkA 1 100 ns/op",
               "unpack": f"read -r _ <packed; {result}",
               "tsx": f"mkdir -p {cache}; cat {cache}/17-e9 || : >{cache}/17-e9; {result}"}
    repo.commit({"ns": "100\n", **{f"{name}.sh": text for name, text in scripts.items()},
                 "wick.yml": "suites:\n" + "".join(f"  {name}: {{harness: sh -e {name}.sh}}\n"
                                                   for name in scripts)})
    repo.commit({"ns": "101\n"})
    assert "later runs" not in notes(compare(repo, "--strict"))


CACHING_TOOL = """#include <stdio.h>
#include <stdlib.h>
__attribute__((noinline)) static int work(void) { return %d; }
int main(void) {
    char path[4096];
    int ns = 5;
    sprintf(path, "%%s/cache", getenv("HOME"));
    if (!fopen(path, "r") && fopen(path, "w")) ns = work();
    printf("BenchmarkA 1 %%d ns/op\\n", ns);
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


def test_the_head_does_not_fail_by_the_base_s_cache(repo, tmp_path):
    (tmp_path / "user").mkdir()
    for key in "old", "new":
        repo.commit({"wick.yml": "suites: {t: {command: sh run.sh}}\ngate: {threshold: off}\n",
                     "run.sh": f"[ -e ~/cache ] || echo {key} >~/cache; grep {key} ~/cache"})
    (tmp_path / "user/cache").write_text("")
    repo.wick("compare", "HEAD~", "HEAD", status=2, env={"HOME": tmp_path / "user"})
    (tmp_path / "user/cache").unlink()
    repo.wick("compare", "HEAD~", "HEAD", "--budget=1s", env={"HOME": tmp_path / "user"})


def test_a_folder_that_a_link_would_hide_keeps_the_sides_together(repo, tmp_path):
    (tmp_path / "user/corpus").mkdir(parents=True)
    (tmp_path / "user/corpus/a").write_text("")
    script = ("[ -e ~/index ] || { ns=$(($(find ~/corpus -type f | wc -l) * %d)); : >~/index; }\n"
              "cat ~/index; echo BenchmarkA 1 $((ns + 5)) ns/op")
    for ns in 100, 900:
        repo.commit({"wick.yml": "suites: {h: {harness: sh run.sh}}\n", "run.sh": script % ns})
    repo.wick("compare", "HEAD~", "HEAD", status=3, env={"HOME": tmp_path / "user"})
