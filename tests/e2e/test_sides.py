"""What the two sides of a comparison are: whose settings, whose data, and which base."""

import json

import pytest

from support import SCRIPTED_CONFIG, rows

SLOWER = {"times": "3000\ta\n"}

# Its cost is that of the code, in ./ns, for each byte of the file that it is given.
READER = """#!/bin/sh
read -r ns <ns
for file; do test -e "$file" || exit; read -r line <"$file"; text=$text$line; done
for _ in 1 2 3; do echo "BenchmarkRead 1 $((ns * ${#text})) ns/op"; done
"""


def compare(repo, *flags, status=0):
    return repo.json("compare", "HEAD~1", "HEAD", *flags, status=status)


def verdicts(report):
    return {row["name"].replace("Benchmark", ""): row["verdict"] for row in report["benchmarks"]}


def notes(report):
    return "\n".join(report["notes"])


def reader(line, more=""):
    return {"wick.yml": f"suites:\n  h: {{harness: {line}{more}}}\n"}


@pytest.mark.parametrize("loosened", [
    SCRIPTED_CONFIG + "gate: {threshold: off}\n",
    SCRIPTED_CONFIG + "overlay: [times]\n",
    "suites:\n  s: {worker: ./worker.sh, inputs: [times]}\n",
    "suites:\n  s: {worker: cd old && exec ../worker.sh}\n",
    "suites:\n  t: {worker: cd old && exec ../worker.sh}\naliases: {s/a: t/a}\n",
    "suites:\n  other: {harness: echo BenchmarkX 1 5 ns/op}\n",
    "build: cp old/times .\n" + SCRIPTED_CONFIG,
    "build: cp old/times .\nmatrix: {v: {A: b}}\naliases: {s/a: s/a@v}\n" + SCRIPTED_CONFIG,
], ids=["gate", "overlay", "inputs", "line", "renamed", "dropped", "build", "matrix"])
def test_no_key_hides_a_slowdown(repo, loosened):
    repo.commit_times({"a": 1000}, {"old/times": "1000\ta\n"})
    repo.commit({**SLOWER, "wick.yml": loosened})
    assert compare(repo, status=1)["benchmarks"][0]["change"] == 2


@pytest.mark.parametrize("output, status", [("out", 1), ("renamed", 3)])
def test_the_head_does_not_say_which_way_is_better(repo, output, status):
    def commit(name, better, points):
        result = json.dumps([{"name": "x", "unit": "points", "value": points}])
        repo.commit({**reader(f"cat {name}", f", better: {better}"), name: result})
    commit("out", "higher", 300)
    repo.write({"out": None})
    commit(output, "lower", 100)
    [row] = compare(repo, status=status)["benchmarks"]
    assert row["verdict"] == "regressed" if status == 1 else row["doubt"] == "slow"


def test_a_variants_variables_are_measured_but_hide_nothing(repo):
    config = "matrix: {v: {FILE: %s}}\nsuites:\n  h: {harness: ./read $FILE}\n"
    repo.commit({"wick.yml": config % "big", "read": READER, "ns": "100",
                 "big": "xxx", "small": "x"})
    repo.commit({"wick.yml": config % "small"})
    assert verdicts(compare(repo)) == {"h/Read@v": "improved"}
    repo.git("reset", "-q", "--soft", "HEAD~1")
    repo.commit({"ns": "300"})
    assert "the base's 'build' and 'matrix'" in notes(compare(repo, status=1))


def test_what_fails_under_the_bases_build_hides_nothing_else(repo):
    config = "build: cp %s times; cp %s step\n" + SCRIPTED_CONFIG + "  t: {worker: sh step}\n"
    repo.commit_times({"a": 1000}, {"wick.yml": config % ("big", "worker.sh"), "big": "1000\ta\n"})
    worker = (repo.path / "worker.sh").read_text()
    repo.commit({"wick.yml": config % ("big", "old"), "old": worker})
    repo.commit({"wick.yml": config % ("small", "worker.sh"), "old": "exit 1",
                 "big": "3000\ta\n", "small": "1000\ta\n"})
    assert verdicts(compare(repo, status=1))["s/a"] == "regressed"
    repo.git("reset", "-q", "--soft", "HEAD~1")
    repo.commit({"big": None})
    assert "each side was built its own way" in notes(compare(repo))


def test_a_suite_that_the_head_skips_asks_for_a_look(repo):
    config = "suites:\n  s: {worker: ./worker.sh%s}\n  t: {harness: echo BenchmarkX 1 5 ns/op}\n"
    repo.commit_times({"a": 1000}, {"wick.yml": config % ""})
    repo.commit({"wick.yml": config % ", needs: no-such-program"})
    assert "'no-such-program' is not installed" in rows(compare(repo, status=3))["s/a"]["note"]
    repo.commit()
    assert compare(repo)["verdict"] == "pass"


def test_thresholds_follow_a_benchmark_to_its_new_name(repo):
    config = SCRIPTED_CONFIG + "gate:\n  benchmarks: {'s/noisy*': off}\n"
    repo.commit_times({"a": 1000, "noisy": 1000}, {"wick.yml": config})
    aliases = "aliases: {s/a: s/noisy-a, s/noisy: s/b}\n"
    repo.commit_times({"noisy-a": 3000, "b": 3000}, {"wick.yml": config + aliases})
    found = rows(compare(repo, status=1))
    assert (found["s/noisy-a"]["gates"], found["s/b"]["gates"]) == (True, False)


def test_two_benchmarks_cannot_take_one_name(repo):
    repo.commit_times({"a": 1000, "b": 9000})
    aliases = "aliases: {s/a: s/c, s/b: s/c}\n"
    repo.commit_times({"c": 9000}, {"wick.yml": SCRIPTED_CONFIG + aliases})
    assert "keep one" in repo.wick("compare", "HEAD~1", "HEAD", status=2).stderr


@pytest.mark.parametrize("change, status", [
    (reader("./read big"), 0),
    ({**reader("./read big"), "small": None}, 0),
    ({**reader("./scan small"), "read": None, "scan": READER}, 0),
    ({**reader("./read big"), "small": None, "ns": "300"}, 1),
    (reader("./raed small"), 2),
    ({"wick.yml": "matrix: {v: {A: b}}\n" + reader("./read small")["wick.yml"]}, 0),
], ids=["more work", "old line fails", "renamed tool", "and slower", "mistake", "first matrix"])
def test_a_suite_may_be_defined_anew(repo, change, status):
    repo.commit({**reader("./read small"), "read": READER, "ns": "100", "small": "x",
                 "big": "xxx"})
    repo.commit(change)
    compare(repo, "--strict", status=status)


@pytest.mark.parametrize("folder, more", [("data", ", inputs: [data]"), ("pkg/testdata", ""),
                                          ("benchmarks/texts", "")])
def test_both_sides_get_the_same_data(repo, folder, more):
    repo.commit({**reader(f"./read {folder}/*", more), "read": READER, "ns": "100",
                 f"{folder}/a": "x", f"{folder}/gone": "x", "pkg/a_test.go": ""})
    repo.commit({f"{folder}/a": "xxxx", f"{folder}/gone": None, f"{folder}/README": "hi"})
    assert verdicts(compare(repo, "--strict")) == {"h/Read": "unchanged"}
    repo.commit({f"{folder}/README": None, "ns": "120"})
    assert compare(repo, status=1)["benchmarks"][0]["change"] == pytest.approx(0.2)


@pytest.mark.parametrize("name, is_data", [("big.json", True), ("config.json", False)])
def test_a_command_s_document_is_data_and_its_settings_are_code(repo, tmp_path, name, is_data):
    log = tmp_path / "log"
    repo.commit({"wick.yml": f"suites: {{c: {{command: cat {name} >>{log}}}}}\n", name: "old\n"})
    repo.commit({name: "new\n"})
    repo.wick("compare", "HEAD~", "HEAD", "--budget", "0.1s", status=None)
    assert set(log.read_text().split()) == ({"new"} if is_data else {"old", "new"})


@pytest.mark.parametrize("folder, more", [("data", ", inputs: [data]"), ("testdata", "")])
def test_a_base_that_cannot_read_the_new_data_keeps_its_own(repo, folder, more):
    def commit(version, ns):
        repo.commit({**reader(f"./read {folder}/a", more), "ns": ns, f"{folder}/a": version,
                     "read": READER + f'test "$text" = {version}\n',
                     "a_test.go": ""})
    commit("v1", "100")
    commit("v2", "100")
    compare(repo)
    commit("v3", "300")
    compare(repo, status=3)


def test_code_among_the_inputs_stays_the_bases_own(repo):
    repo.commit({**reader("sh src/tool.sh", ", inputs: [src]"),
                 "src/tool.sh": "echo BenchmarkA 1 100 ns/op"})
    repo.commit({"src/tool.sh": "echo BenchmarkA 1 300 ns/op"})
    compare(repo, status=3)


BUILT = "build: test ! -e broken\n" + SCRIPTED_CONFIG
FAULTS = {"build": {"broken": ""}, "suite": {"worker.sh": "#!/bin/sh\nexit 1\n"},
          "benchmark": {"times": "crash\ta\n"}}


def mend(repo, ns, config=BUILT):
    (repo.path / "broken").unlink(missing_ok=True)
    repo.commit_times({"a": ns}, {"wick.yml": config})


@pytest.mark.parametrize("fault", FAULTS)
def test_the_nearest_ancestor_that_works_stands_in_for_a_broken_base(repo, fault):
    good = repo.commit_times({"a": 1000}, {"wick.yml": BUILT})
    repo.commit(FAULTS[fault])
    broken = repo.commit({"README": ""})
    mend(repo, 1000)
    report = compare(repo, "--strict")
    assert report["base"] == good and f"the base {broken[:10]} does not work" in notes(report)
    mend(repo, 3000)
    repo.wick("compare", broken, "HEAD", status=1)


@pytest.mark.parametrize("fault", FAULTS)
def test_with_no_such_ancestor_the_head_only_has_to_work(repo, fault):
    broken = repo.commit_times({"a": 1000}, {"wick.yml": BUILT, **FAULTS[fault]})
    mend(repo, 1000)
    report = compare(repo)
    assert report["verdict"] == "inconclusive" and "no baseline" in notes(report)
    mend(repo, "crash")
    repo.wick("compare", broken, "HEAD", status=2)


def test_a_benchmark_that_is_mended_alone_is_compared_with_an_ancestor(repo):
    good = repo.commit_times({"a[1]": 1000, "b": 1000})
    repo.commit_times({"a[1]": "crash", "b": 2000})
    broken = repo.commit({"README": ""})
    repo.commit_times({"a[1]": 1000, "b": 2000})
    report = compare(repo)
    assert report["base"] == broken and f"{good[:10]}: it is no slower" in notes(report)
    repo.commit_times({"a[1]": 9000, "b": 2000})
    report = repo.json("compare", broken, "HEAD", status=1)
    assert report["base"] == good and verdicts(report) == {"s/a[1]": "regressed"}


def test_the_search_for_an_ancestor_is_bounded(repo):
    repo.commit_times({"a": 1000}, {"wick.yml": BUILT})
    for count in range(6):
        repo.commit({"broken": str(count)})
    mend(repo, 3000)
    assert "no baseline" in notes(compare(repo))


def test_the_last_good_config_stands_in_for_one_with_a_mistake(repo):
    repo.commit_times({"a": 1000})
    repo.commit({"wick.yml": "sweets: {}\n"})
    mend(repo, 3000, SCRIPTED_CONFIG + "gate: {threshold: off}\n")
    assert "'sweets'" in notes(compare(repo, status=1))


@pytest.mark.parametrize("config", [
    "suites:\n  s: {harness: sh step | tee log}\n",
    "suites:\n  s: {command: sh step | wc -c}\n",
    "suites:\n  s: {command: 'true', prepare: sh step | cat}\n",
    "build: sh step | tee log\n" + SCRIPTED_CONFIG,
    "build: |\n  sh step && cp step tool\n  echo built\nsuites:\n  s: {command: sh tool | wc -c}\n",
], ids=["harness", "command", "prepare", "build", "build that goes on"])
def test_a_pipeline_fails_if_any_part_does(repo, config):
    step = "echo BenchmarkA 1 1000 ns/op\n"
    repo.commit_times({"a": 1000}, {"wick.yml": config, "step": step})
    repo.commit({"step": step + "ulimit -c 0; kill -SEGV $$\n"})
    assert compare(repo, status=2)["verdict"] == "error"
