"""Codecs are measured in turns, and ranked from the rounds that were recorded."""

import csv
import io
import json
import math
import os
import random
import re
import shutil

import pytest
from scipy import stats

from report_support import measurement, render, run
from support import ROOT, Repo

LEVELS = [1, 1.6, 1, 1.1, 1.5, 1, 0.9, 1]  # of the machine, round by round


def timed(codec, operation, rounds, median=None, heat=7):
    return measurement(f"codecs/{codec}/list/{operation}", [median or rounds[0]] * 3,
                       heat=heat, heat_rounds=rounds, library=f"lib{codec} 1.2")


def codec(name, time, size, **counts):
    rounds = [time * level for level in LEVELS]
    return [timed(name, "encode", rounds), timed(name, "decode", rounds)] + [
        measurement(f"codecs/{name}/list/encode", [value], metric)
        for metric, value in {"size": size, **counts}.items()]


def ranking(measurements):
    only, = json.loads(render(run(measurements), "json"))["rankings"]
    return only


def ranks(measurements, score="encode"):
    return {entry["codec"]: entry[score]["rank"] for entry in ranking(measurements)["codecs"]}


def test_rounds_decide_and_two_disturbed_ones_do_not():
    quick = [100 * level for level in LEVELS]
    quick[0], quick[3] = 190, 400
    slow = timed("slow", "encode", [120 * level for level in LEVELS], median=90)
    steady = timed("steady", "encode", [300 * level for level in LEVELS])
    result = ranking([slow, timed("quick", "encode", quick), steady])
    assert result["in_turns"]
    assert [(entry["codec"], entry["encode"]["rank"], round(entry["encode"]["ratio"], 6))
            for entry in result["codecs"]] == [("quick", 1, 1), ("slow", 2, 1.2), ("steady", 3, 3)]


@pytest.mark.parametrize("count", [2, 8, 24])
def test_the_interval_is_that_of_a_trimmed_mean(count):
    noise = random.Random(count)
    one, other = ([time * noise.uniform(0.9, 1.1) for _ in range(count)] for time in (100, 200))
    standing = ranking([timed("a", "encode", one), timed("b", "encode", other)])["codecs"][1]
    gaps, cut = sorted(math.log(b / a) for a, b in zip(one, other)), count // 4
    kept = count - 2 * cut
    winsorised = [min(max(gap, gaps[cut]), gaps[-1 - cut]) for gap in gaps]
    error = stats.tstd(winsorised) * math.sqrt((count - 1) / (kept * (kept - 1)))
    low, high = standing["encode"]["interval"]
    assert math.log(high / low) / 2 == pytest.approx(stats.t.ppf(0.975, kept - 1) * error, 0.005)


def test_ranks_differ_only_where_the_order_is_established():
    def steady(name, time):
        return timed(name, "encode", [time] * 8)

    close = [steady("a", 100), steady("b", 101), steady("c", 110), steady("d", 200)]
    assert ranks(close) == {"a": 1, "b": 1, "c": 3, "d": 4}
    erratic = timed("erratic", "encode", [100, 125] * 4)
    assert ranks(close + [erratic]) == {"a": 1, "b": 1, "c": 1, "erratic": 1, "d": 5}


def test_results_of_different_heats_are_not_paired():
    apart = [timed("a", "encode", [100] * 8, median=300), timed("b", "encode", [200] * 8, heat=8)]
    result = ranking(apart)
    assert not result["in_turns"] and ranks(apart) == {"b": 1, "a": 2}
    assert "interval" not in result["codecs"][1]["encode"]
    assert "may be in either order" in render(run(apart), "text")


FIELD = (codec("raw", 10, 50) + codec("lossy", 20, 60, lost_double_digits=17, lost_keys=2)
         + codec("exact", 100, 100, size_zlib=40, size_zstd=30, lost_nulls=0)
         + codec("twin", 101, 200)
         + [timed("xml-reader", "decode", [500 * level for level in LEVELS]),
            timed("xml-writer", "encode", [300 * level for level in LEVELS])])


def test_the_baseline_and_lossy_codecs_win_nothing():
    assert [(entry["codec"], entry["round_trip"]["rank"], entry["baseline"], entry["loses"])
            for entry in ranking(FIELD)["codecs"]] == [
        ("raw", 0, True, None), ("exact", 1, False, None), ("twin", 1, False, None),
        ("xml-writer/reader", 3, False, None),
        ("lossy", 4, False, "17 doubles altered, 2 keys lost")]


@pytest.mark.parametrize("output_format", ["text", "markdown"])
def test_people_see_the_same_ranking(output_format):
    text = render(run(FIELD), output_format).translate({ord(mark): None for mark in "|`*\\"})
    lines = [" ".join(line.split()) for line in text[text.index("Codecs on list"):].splitlines()]
    assert "raw (baseline) 20.0 ns 0.10× 10.0 ns 0.10× 10.0 ns 0.10× 50 B 0.50×" in lines
    assert "=1 exact 200 ns 1.00× 100 ns 1.00× 100 ns 1.00× 100 B 1.00× 40 B 30 B" in lines
    assert any(line.startswith("4 lossy ") and "17 doubles altered" in line for line in lines)


def test_the_ranking_survives_every_way_out(tmp_path):
    repo, origin = Repo(tmp_path / "repo"), Repo(tmp_path / "origin")
    repo.git("remote", "add", "origin", origin.path)
    times = {f"{name}/list/{operation}": time for operation in ("encode", "decode")
             for name, time in [("raw", 1), ("quick", 100), ("twin", 101), ("slow", 300)]}
    repo.commit_times(times, {"facts": "metric size bytes 9\tslow/list/encode\n"
                                       "library libslow 3.1\tslow/list/encode\n"})
    result = repo.wick("run", "--format", "json")
    measured = json.loads(result.stdout)
    assert measured["rankings"][0]["codecs"][3]["decode"]["interval"] == [3, 3]
    assert {row["samples"] for row in measured["benchmarks"] if row["metric"] == "time"} == {250}
    assert "[" not in result.stderr, "a log has no progress bar"

    repo.wick("sync")
    repo.wick("sync", "--db", tmp_path / "synced")
    for kind in ("json", "csv"):
        (tmp_path / f"runs.{kind}").write_text(repo.wick("export", "--format", kind).stdout)
        repo.wick("import", tmp_path / f"runs.{kind}", "--db", tmp_path / kind)
    for store in ("synced", "json", "csv"):
        assert repo.json("show", "--db", tmp_path / store)["rankings"] == measured["rankings"]

    screen = repo.wick("show", "--winners").stdout
    assert "list quick = twin 200 ns slow 9 B" in " ".join(screen.split())
    assert "libslow 3.1" in screen and len(screen.splitlines()) < 15
    rows = csv.DictReader(io.StringIO(repo.wick("show", "--rankings", "--format", "csv").stdout))
    assert [(row["codec"], row["rank"]) for row in rows if row["score"] == "round_trip"] == [
        ("raw", "0"), ("quick", "1"), ("twin", "1"), ("slow", "3")]


def test_a_comparison_names_the_libraries_of_both_sides(tmp_path):
    repo = Repo(tmp_path / "repo")
    for version in ("1.1", "1.2"):
        facts = f"library tiny {version}\ta\nlibrary same 9\tb\n"
        repo.commit_times({"a": 100, "b": 100}, {"facts": facts})
    text = " ".join(repo.wick("compare", "HEAD~", "HEAD").stdout.split())
    assert "libraries tiny 1.2, same 9 base had tiny 1.1 " in text
    stored = ["compare", "HEAD~", "HEAD", "--stored"]
    assert repo.json(*stored)["base_libraries"] == ["tiny 1.1", "same 9"]
    markdown = repo.wick(*stored, "--format", "markdown").stdout.replace("\\", "")
    assert "Libraries: tiny 1.2, same 9" in markdown and "The base had: tiny 1.1" in markdown


# Takes turns as the protocol says, and writes its codec's letter into $LOG in each.
# Every fourth turn is disturbed, b has one slow batch, and c crashes in its second round.
WORKER = """#!/bin/bash
exec <&3 >&4
pass() { [ "$WICK_TURN" = 0 ] || { printf t >&6; read -r -N 1 -u 5; } 2>/dev/null; }
trap '' PIPE
echo "wick 1"
read -r request _ warmup samples name
case $request in
list) printf 'benchmark %s/list/encode\\n' a b c d e ;;
inspect) echo turns ;;
time)
    letter=${name:0:1} turn=$((WICK_TURN ? WICK_TURN : 1000))
    [ "$letter$warmup$turn" != c13 ] || kill -SEGV $$
    [ "$WICK_TURN" = 0 ] || read -r -N 1 -u 5
    pass; pass
    [ "$warmup" = 0 ] || pass
    echo "batch 1"
    for ((i = 0; i < samples; i++)); do
        time=$((i % turn == 0 ? 9000 : i / turn == 3 ? 1500 : 1000))
        [ "$letter$i" != b4 ] || time=4600
        echo "sample $time"
        ((i % turn < turn - 1)) || { printf "$letter" >>"$LOG"; pass; }
    done
    ;;
esac
echo end
"""

NODE_WORKER = f"""import fs from "node:fs";
import {{ serve }} from "{ROOT}/codecs/node/wick_worker.mjs";
const log = process.env.LOG;
const operation = () => fs.readFileSync(log, "utf8").endsWith("n") || fs.appendFileSync(log, "n");
serve(new Map([["n/list/encode", () => ({{ operation }})]]));
"""


def run_ring(tmp_path, suites, *arguments, **options):
    repo, log = Repo(tmp_path / "repo"), tmp_path / "log"
    log.touch()
    repo.commit({"worker.sh": WORKER, "worker.mjs": NODE_WORKER, "wick.yml":
                 f"suites:\n  s: {{worker: ./worker.sh}}\n{suites}"
                 "measure: {samples: 16, processes: 2}\n"})
    one_cpu = {min(os.sched_getaffinity(0))}  # so that one round follows the other in the log
    report = repo.json("run", *arguments, env={"LOG": log}, **options,
                       preexec_fn=lambda: os.sched_setaffinity(0, one_cpu))
    return report, log.read_text()


def test_rivals_take_turns_and_outlive_one_that_crashes(tmp_path):
    report, log = run_ring(tmp_path, "", status=2)
    assert sorted(log[:5]) == list("abcde") and log[:20] == log[:5] * 4
    result, = report["rankings"]
    assert result["in_turns"]
    # b's slow batch adds 3600 ns to the 9000 ns of its other samples.
    assert {entry["codec"]: entry["encode"]["value"] for entry in result["codecs"]} == {
        "a": 1000, "d": 1000, "e": 1000, "b": 1400}
    assert [row["name"] for row in report["benchmarks"] if "failure" in row] == ["s/c/list/encode"]


# Each call takes 20 ms, it says, and the first of a turn longer. `alone` takes no turns, and
# leaves a mark in $LOG if it has had company.
SLOW_WORKER = """#!/bin/bash
exec <&3 >&4
echo "wick 1"
read -r request name warmup samples timed
case $request in
list) printf 'benchmark %s/list/encode\\n' a b alone ;;
inspect) [ "$name" = alone/list/encode ] || echo turns ;;
time)
    echo "${timed%%/*} $WICK_TURN $samples" >>"$LOG"
    touch "$LOG.$$" && sleep 0.02
    [[ $timed != alone/* || $(echo "$LOG".*) = "$LOG.$$" ]] || echo company >>"$LOG"
    rm "$LOG.$$"
    echo "batch 1"
    for ((i = 0; i < samples; i++)); do
        echo "sample $((WICK_TURN && i % WICK_TURN == 0 ? 29000000 : 20000000))"
    done
    ;;
esac
echo end
"""


def test_slow_codecs_take_long_turns_and_one_without_turns_runs_alone(tmp_path):
    repo, log = Repo(tmp_path / "repo"), tmp_path / "log"
    repo.commit({"worker.sh": SLOW_WORKER, "wick.yml": "suites:\n  s: {worker: ./worker.sh}\n"})
    report = repo.json("run", env={"LOG": log})
    requests = log.read_text().splitlines()
    assert [line for line in requests if line.startswith("a ")] == ["a 0 1"] + ["a 9 36"] * 8
    assert "company" not in requests
    assert {(row["samples"], row["high"]) for row in report["benchmarks"]} == {(250, 20e6)}


# b takes twice as long as a. A neighbour spoils the first five rounds, and slows b more.
DISTURBED_WORKER = """#!/bin/bash
exec <&3 >&4
echo "wick 1"
read -r request _ _ samples name
case $request in
list) printf 'benchmark %s/list/encode\\n' a b ;;
inspect) echo turns ;;
time)
    codec=${name%%/*} a=20 b=40
    echo "$WICK_TURN" >>"$LOG.$codec"
    mapfile turns <"$LOG.$codec"
    ((${#turns[@]} > 6)) || a=24 b=72
    echo "batch 1"
    for ((i = 0; i < samples; i++)); do echo "sample ${!codec}000000"; done
    ;;
esac
echo end
"""


def test_spoilt_rounds_are_replaced_by_short_ones(tmp_path):
    repo, one_cpu = Repo(tmp_path / "repo"), {min(os.sched_getaffinity(0))}
    repo.commit({"worker.sh": DISTURBED_WORKER,
                 "wick.yml": "suites:\n  s: {worker: ./worker.sh, timeout: 1h}\n"})
    report = repo.json("run", env={"LOG": tmp_path / "log"},
                       preexec_fn=lambda: os.sched_setaffinity(0, one_cpu))
    assert (tmp_path / "log.a").read_text().split() == ["0"] + ["9"] * 8 + ["5"] * 3
    assert [entry["encode"]["value"] for entry in report["rankings"][0]["codecs"]] == [20e6, 40e6]
    assert {row["samples"] for row in report["benchmarks"]} == {250}


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("node"), reason="needs Node.js")
def test_node_keeps_step_with_other_programs(tmp_path):
    suite = "  node: {worker: node --single-threaded-gc worker.mjs}\n"
    _, log = run_ring(tmp_path, suite, "--filter", "*/[abn]/*")
    assert re.fullmatch("n?((ab|ba)n?){8}", log) and log.count("n") >= 8, log
