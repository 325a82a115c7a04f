"""What one run of a benchmark leaves for the next: rewritten inputs, and caches."""

from support import printing
from test_sides import compare, notes, verdicts


def test_a_benchmark_that_rewrites_what_it_reads_asks_for_a_look(repo):
    script = """read -r ns <ns; read -r first <%s
        [ "$first" = sorted ] && ns=5; echo %s >%s; """ + printing("$ns")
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
                 "sort.sh": "read -r _ <$1; echo sorted >$1; " + printing(5),
                 "a": "mixed\n", "b": "mixed\n", "mixed": "mixed\n"})
    repo.commit({"README": ""})
    assert verdicts(compare(repo, status=3)) == {"a/A": "incomparable", "b/A": "unchanged"}


CACHING = """ns=%d; cache=%s
if [ -e $cache/index ]; then read -r ns <$cache/index; else mkdir $cache; echo 5 >$cache/index; fi
echo run >>log
""" + printing("$ns")


def test_a_program_that_keeps_a_cache_is_also_judged_without_it(repo):
    repo.commit({"wick.yml": "suites: {h: {harness: sh run.sh}}\n",
                 "run.sh": printing(100)})
    repo.commit({"run.sh": CACHING % (100, "one")})
    report = compare(repo)
    assert verdicts(report) == {"h/A": "improved"} and "later runs use 'one'" in notes(report)
    repo.commit({"run.sh": CACHING % (300, "two")})
    assert compare(repo, status=1)["benchmarks"][0]["change"] == 2


def test_another_suites_output_and_a_transpilers_cache_are_no_leftovers(repo, tmp_path):
    result = "read -r ns <ns; " + printing("$ns")
    cache = tmp_path / "tsx-1000"
    scripts = {"pack": "echo 1 >packed; " + printing(100),
               "unpack": f"read -r _ <packed; {result}",
               "tsx": f"mkdir -p {cache}; cat {cache}/17-e9 || : >{cache}/17-e9; {result}"}
    repo.commit({"ns": "100\n", **{f"{name}.sh": text for name, text in scripts.items()},
                 "wick.yml": "suites:\n" + "".join(f"  {name}: {{harness: sh -e {name}.sh}}\n"
                                                   for name in scripts)})
    repo.commit({"ns": "101\n"})
    assert "later runs" not in notes(compare(repo, "--strict"))
