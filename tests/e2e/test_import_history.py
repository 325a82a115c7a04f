"""An imported result keeps its history when its name, its machine or its work changes."""

import json
import os

from import_support import exported, import_text, values
from tool_output import (JMH_HEADER, aggregates, bench, criterion, data_js, go, go_line, google,
                         hyperfine, row, running)


def record(repo, *texts):
    for text in texts:
        repo.commit()
        import_text(repo.path, text)


def history(repo):
    return json.loads(repo.wick("history", "--format", "json").stdout)


def trends(repo):
    return {each["name"]: [point["value"] for point in each["points"]]
            for each in history(repo)["benchmarks"]}


def verdicts(repo, status):
    result = repo.wick("compare", "HEAD~1", "HEAD", "--stored", "--format", "json", status=status)
    return {(each["name"], each["metric"]): each["verdict"]
            for each in json.loads(result.stdout)["benchmarks"]}


def test_a_respelled_parameter_continues_its_history(repo):
    def store(*texts):
        repo.commit()
        return "".join(import_text(repo.path, text).stderr for text in texts)
    dotnet = "Method,WarmupCount,MaxSize,Mean,Error\n"
    shell = "command,mean,user,system,parameter_n\n"
    assert not store(JMH_HEADER + "a,avgt,1,1.000000,ns/op,65536\na,avgt,1,2.000000,ns/op,1.0\n"
                     "a,avgt,1,3.000000,ns/op,2.1\n",
                     dotnet + "Run,Default,1,5 ns,1 ns\n", shell + "ls -l,1,0,0,7\n")
    warnings = store(
        JMH_HEADER.upper() + 'a,avgt,1,1,ns/op,"65,536"\na,avgt,1,2,ns/op,1\n',
        JMH_HEADER + "a,avgt,1,3,ns/op,2.1\na,avgt,1,4,ns/op,2.10\n",
        JMH_HEADER.replace("maxSize", "Max Size") + "a,avgt,1,1,ns/op,65536\n",
        "method,Warmup Count,Max Size,mean,error\nRun,Default,1.0,5 ns,1 ns\n",
        shell.upper() + "ls -l,1,0,0,7.0\nls -L,2,0,0,7\n")
    for cause in ("parameter '65,536'", "title 'BENCHMARK'", "title 'Param: Max Size'"):
        assert cause in warnings
    assert trends(repo) == {
        "a/avgt/maxSize=65536": [1, 1], "a/avgt/maxSize=1.0": [2, 2], "a/avgt/maxSize=2.1": [3, 3],
        "a/avgt/maxSize=2.10": [4], "Run(MaxSize: 1)": [5, 5], "ls -l (n = 7)": [1e9, 1e9],
        "ls -L (N = 7)": [2e9]}


def test_history_follows_a_name_that_gains_its_program(repo):
    json_target, yaml_target = (running(name) + criterion("decode", time)
                                for name, time in [("json", 100), ("yaml", 2000)])
    record(repo, *[criterion("decode", 100)] * 2, json_target)
    assert [*verdicts(repo, 0)] == [("json/decode", "time")]
    record(repo, yaml_target + json_target)
    assert verdicts(repo, 0)["yaml/decode", "time"] == "added"
    assert trends(repo) == {"json/decode": [100] * 4, "yaml/decode": [2000]}
    assert ("decode", "time") in values(exported(repo.path))


def test_history_follows_neither_of_two_that_claim_it(repo):
    record(repo, criterion("a", 1), "".join(running(name) + criterion("a", 2) for name in "xy"))
    assert trends(repo) == {"a": [1], "x/a": [2], "y/a": [2]}


def test_imports_take_the_name_that_a_suite_measures(repo):
    repo.commit()
    import_text(repo.path, google("b", row("A", 1)), "--suite", "s")
    [run] = exported(repo.path)
    run.update(id="0" * 32, source="run", commit={"sha": repo.commit()}, measurements=[
        {"name": "s/A", "metric": "time", "unit": "ns", "samples": [2]}])
    import_text(repo.path, json.dumps(run))
    assert trends(repo) == {"s/A": [1, 2]}


def test_rules_and_filters_may_use_the_short_name(repo):
    record(repo, *(google("b", row("A", 1, allocs_per_iter=count), row("B", 1))
                   for count in (2, 2, 2, 2, 2, 3)))
    (repo.path / "gate.yml").write_text("gate: {benchmarks: {A: {allocations: 0%}}}")
    repo.wick("compare", "HEAD~1", "HEAD", "--stored", "--config", "gate.yml", "--filter", "A",
              status=1)
    for command in ("show", "history", "export"):
        shown = repo.wick(command, "--filter", "A").stdout
        assert "b/A" in shown and "b/B" not in shown


def test_an_alias_of_short_names_holds_in_each_program(repo):
    (repo.path / "wick.yml").write_text("aliases: {old: new, a: b}")
    record(repo, criterion("a", 5) + "".join(
        running(name) + criterion("old", time) for name, time in [("x", 1), ("y", 90)]))
    record(repo, running("x") + criterion("new", 2) + criterion("b", 6)
           + running("y") + criterion("new", 91))
    assert trends(repo) == {"x/new": [1, 2], "y/new": [90, 91], "x/b": [5, 6]}
    assert {name for name, _ in verdicts(repo, 0)} == {"x/new", "y/new", "x/b"}


def test_another_list_of_cpus_keeps_the_history_of_each(repo):
    names = ["BenchmarkA", "BenchmarkB/small", "BenchmarkC/aes-128"]

    def on(*counts):
        return go(*(f"{name}{f'-{count}' * (count > 1)} \t1\t{402 / count} ns/op"
                    for name in names for count in counts))
    record(repo, *[on(4)] * 4)
    for counts in [(1, 4), (4,), (2, 4)]:
        record(repo, on(*counts))
        judged = verdicts(repo, 0)
        assert [judged[f"p.{name}", "time"] for name in names] == ["unchanged"] * 3, counts
    record(repo, on(4), on(1))
    assert set(verdicts(repo, 0).values()) == {"inconclusive"}


def test_a_new_twin_is_not_taken_for_a_regression(repo):
    def twins(*times):
        return google("b", *(row("F", time, family_index=at) for at, time in enumerate(times)))
    record(repo, *[twins(15.5)] * 4, twins(12000, 15.5))
    assert verdicts(repo, 3) == {("b/F", "time"): "incomparable", ("b/F #2", "time"): "added"}


def test_what_was_a_benchmark_of_its_own_in_data_js_keeps_its_history(repo):
    old = [bench("A", 1), bench("A - B/op", 8, "B/op"), bench("C_median", 5)]
    import_text(repo.path, data_js([(repo.commit(), None, old)], "customSmallerIsBetter"))
    new = repo.commit()
    import_text(repo.path, data_js([(new, None, go_line("A", 2, 9))]))
    import_text(repo.path, data_js([(new, None, aggregates("C", 7, 6))], "googlecpp"))
    assert {(each["name"], each["metric"]): [point["value"] for point in each["points"]]
            for each in history(repo)["benchmarks"]} == {
        ("B/A", "time"): [1, 2], ("B/A", "allocated_bytes"): [8, 9], ("B/C", "time"): [5, 6]}


def test_a_clock_that_jitters_is_one_machine_and_another_clock_is_not(repo):
    def measure(*clocks):
        record(repo, *(google("b", row("A", 100.5), mhz_per_cpu=clock) for clock in clocks))
        return verdicts(repo, 0)["b/A", "time"], len(history(repo)["testbeds"])
    assert measure(3243, 3100, 3241, 2890, 3245) == ("unchanged", 1)
    assert measure(2445) == ("unchanged", 1)
    assert measure(2445 // 4) == ("inconclusive", 2)


def test_another_amount_of_work_is_no_change_point(repo):
    record(repo, *(google("b", row("A", time, cpu_time=time, bytes_per_second=1e9))
                   for time in [1000] * 6 + [4000] * 5))
    assert "\n0 change points" in repo.wick("history").stdout


def test_a_dead_package_is_an_error(repo):
    record(repo, go("BenchmarkA-4 \t1\t5 ns/op"), "FAIL\tp [build failed]\n")
    assert verdicts(repo, 2)["p", "time"] == "failed"
    assert history(repo)["failures"] == [{
        "name": "p", "verdict": "failed", "reason": "[build failed]",
        "since": repo.git("rev-parse", "HEAD")}]
    assert "Failed\n" in repo.wick("history").stdout


def test_a_status_is_an_answer_only_if_the_base_gives_it_too(repo):
    found, absent = (hyperfine({"command": "grep", "mean": 0.25, "exit_codes": [status] * 2})
                     for status in (0, 1))
    record(repo, found, absent)
    assert verdicts(repo, 2) == {("grep", "time"): "failed"}
    record(repo, absent)
    assert verdicts(repo, 0) != {("grep", "time"): "failed"}
    assert trends(repo) == {"grep": [25e7] * 3}


def test_over_another_amount_of_work_the_rate_is_judged(repo):
    record(repo, *[criterion("hash", 1000, 1000)] * 6, criterion("hash", 1800, 1111.1))
    assert verdicts(repo, 0)["hash", "time"] == "incomparable"
    for time in 16000, 16001:
        import_text(repo.path, criterion("hash", time, 250))
    assert verdicts(repo, 1)["hash", "throughput"] == "regressed"


def test_commits_that_the_repository_lacks_stay_in_the_trend(repo):
    def move_in(*entries):
        import_text(repo.path, data_js([(digit * 40, date, [bench("a", value)])
                                        for digit, date, value in entries], "cargo"))
    move_in(("2", "2001-01-02", 2), ("1", "2001-01-01", 1))
    repo.commit()
    import_text(repo.path, running("t") + "test a ... bench: 4 ns/iter\n", "--suite", "B")
    move_in(("3", "2001-01-03", 3), ("5", "2090-01-01", 5))
    assert [*trends(repo).values()] == [[1, 2, 3, 4]]
    assert "Left out, as off this line: 1 measured commit" in repo.wick("history").stdout


def test_a_missing_repository_is_looked_for_once(tmp_path):
    """libgit2 reads the user's configuration and certificates each time that it starts."""
    entries = [(f"{number:040x}", None, [bench("a", 1)]) for number in range(200)]

    def seconds(count):
        before = os.times()
        import_text(tmp_path, data_js(entries[:count]))
        return sum(os.times()[2:4]) - sum(before[2:4])
    assert seconds(200) < 40 * max(seconds(1), 0.02)
