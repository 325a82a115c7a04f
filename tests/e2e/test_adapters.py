"""pytest-benchmark, vitest and tinybench, live, through their adapters. Times are scripted: by
pytest-benchmark's `timer`, and by tinybench's `overriddenDuration`."""

import shutil
import subprocess
import sys

import pytest

from support import BUILD, ROOT, environment, rows

pytestmark = pytest.mark.slow
needs_node = pytest.mark.skipif(not shutil.which("node") or not (ROOT / "node_modules").is_dir(),
                                reason="needs node, and `npm ci`")

QUICK = "measure: {processes: 1, samples: 3, instructions: false}\n"
NODE = f"{QUICK}build: ln -s '{ROOT}/node_modules' node_modules\n"
VITEST_5 = ROOT / "tests/e2e/vitest5"


def measure(repo, status=0):
    """Each benchmark's time, or its failure."""
    report = repo.json("run", status=status, env={"PYTEST_ADDOPTS": None})
    return {name.removeprefix("s/"): row.get("failure") or row["value"]
            for name, row in rows(report).items()}


PYTEST = (f"PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 {sys.executable} -m pytest -q"
          " -p pytest_benchmark.plugin --benchmark-json=out.json")


def pytest_project(tests, line=f"PYTHONPATH=src {PYTEST}"):
    return {
        "wick.yml": f"{QUICK}suites:\n  s:\n    harness: {line}\n    output: out.json\n",
        "src/clock.py": "now = 0\n"
                        "def read(): return now / 1e9\n"
                        "def spend(ns):\n    global now\n    now += ns\n    return ns\n",
        "tests/test_speed.py": "import os, pytest\nfrom clock import read, spend\n"
                               "pytestmark = pytest.mark.benchmark(timer=read, group='g')\n"
                               + tests,
    }


def test_pytest_runs_its_tests_as_they_are(repo):
    repo.commit(pytest_project("""
import collections, gc, time
@pytest.fixture
def cost():
    spend(10 ** 6)
    yield 500
@pytest.mark.parametrize("factor", [1, 2], ids=["a b::c", "é"])
def test_fixture(benchmark, cost, factor):
    assert benchmark(spend, ns=cost * factor) == cost * factor
    assert benchmark.stats["mean"] < 1e-5
class TestPedantic:
    def test_setup(self, benchmark):
        costs = [300] * 4 + [9000] * 2
        def setup():
            spend(10 ** 6)
            return (costs.pop(),), {}
        benchmark.pedantic(spend, setup=setup, rounds=4, warmup_rounds=2)
        assert not costs
    def test_iterations(self, benchmark):
        benchmark.pedantic(spend, args=(70,), iterations=10)
def test_full_collections(benchmark):
    # Only they take time, and the first comes after 200 ms.
    old, recent = [[] for _ in range(200000)], collections.deque(maxlen=10000)
    def work():
        for _ in range(200):
            recent.append(cycle := [])
            cycle.append(cycle)
        end = time.process_time() + 0.0005
        while time.process_time() < end: pass
    gc.callbacks.append(lambda _, info: spend(10 ** 6 * (info["generation"] == 2)))
    benchmark(work)
    gc.callbacks.pop()
def test_wrong(benchmark):
    assert benchmark(spend, 1) == 2
def test_crash(benchmark):
    calls = iter(range(10 ** 9))
    benchmark(lambda: next(calls) and os._exit(9))
def test_found_late(request):
    request.getfixturevalue("benchmark")(spend, 40)
@pytest.mark.skip(reason="needs a GPU")
def test_skipped(benchmark): pass
def test_unused(benchmark): pass
def test_plain(): pass
"""))
    results = {name.removeprefix("tests/test_speed.py::"): result
               for name, result in measure(repo, status=2).items()}
    assert "assert 1 == 2" in results.pop("test_wrong")
    assert results.pop("test_full_collections") > 0
    assert "status 9" in results.pop("test_crash")
    assert "needs a GPU" in results.pop("test_skipped")
    assert results == pytest.approx({
        "test_fixture[a b::c]": 500, "test_fixture[\\xe9]": 1000, "test_found_late": 40,
        "TestPedantic::test_setup": 300, "TestPedantic::test_iterations": 70}, rel=1e-3)


def test_pytest_behind_a_script_fails_with_its_other_tests(repo):
    files = pytest_project("def test_x(benchmark): benchmark(spend, 5)\n"
                           "def test_plain(): assert 'left' == 'right'\n", line="./bench")
    repo.commit({**files, "bench": f"#!/bin/sh\nPYTHONPATH=src:$PYTHONPATH {PYTEST}\n",
                 "src/clock.py": "from time import perf_counter as read\nspend = abs\n"})
    report = rows(repo.json("run", status=2, env={"PYTEST_ADDOPTS": None}))
    assert report["s/tests/test_speed.py::test_x"]["cold"] > 0, "only a worker has a cold call"
    assert "'left' == 'right'" in report["s/exit-status"]["failure"]


def test_sides_take_turns_and_a_slowdown_blocks(repo, tmp_path):
    log = tmp_path / "calls"
    for ns in 1000, 1100:
        repo.commit(pytest_project(f"""
import time
def test_grows(benchmark):
    moments = []
    def work():
        moments.append(time.monotonic())
        while time.monotonic() < moments[-1] + 0.001: pass
        spend({ns})
    benchmark.pedantic(work, rounds=6)
    with open({str(log)!r}, "a") as log:
        log.write("".join(f"{{moment}} {ns}\\n" for moment in moments))
"""))
    report = repo.json("compare", "HEAD^", "HEAD", status=1, env={"PYTEST_ADDOPTS": None})
    assert rows(report)["s/tests/test_speed.py::test_grows"]["change"] == pytest.approx(0.1, 1e-2)
    calls = sorted((float(line.split()[0]), line.split()[1]) for line in log.open())
    assert "10001100" * 4 in "".join(side for _, side in calls)


@needs_node
def test_vitest_runs_its_files_with_its_config(repo, tmp_path):
    """Its workers list, inspect, and take two rounds. The second needs a module that the listing
    has not seen, and only that brings back the main process."""
    log = tmp_path / "starts"
    suites = f"suites:\n  s:\n    harness: cd web && LOG={log} ../node_modules/.bin/vitest bench\n"
    note = "import fs from 'node:fs'; fs.appendFileSync(process.env.LOG, '%s ');"
    repo.commit({
        "wick.yml": NODE.replace("processes: 1", "processes: 2") + suites,
        "web/vitest.config.mjs": note % "main" + """export default {
            resolve: { alias: { "@cost": new URL("src/cost.ts", import.meta.url).pathname } },
            cacheDir: ".cache",
            test: { pool: "threads", setupFiles: "setup.ts", benchmark: { include: ["perf/*"] } },
        };""",
        "web/setup.ts": note % "worker" + """globalThis.factor = 2;
            globalThis.worker = fs.readFileSync(process.env.LOG, "utf8").match(/worker/g).length;
            const late = "./src/late.ts";
            if (worker > 3) await import(late);""",
        "web/src/late.ts": "export {};",
        "web/src/cost.ts":
            "export const cost = (ms: number) => ({ overriddenDuration: ms * factor });",
        "web/perf/it's all.ts": """
            import { beforeAll, bench, describe } from "vitest";
            import { cost } from "@cost";
            let first = 0, second = 0;
            beforeAll(() => { first = 1; });
            describe("group", () => {
              bench("sync", () => cost(first));
              bench("async", async () => cost(await Promise.resolve(second)),
                    { setup: async () => { second = await 3; } });
              bench("wrong", () => { if (worker !== 2) throw new Error("bad sum"); });
              bench.skip("skipped", () => {});
              bench.todo("later");
            });"""})
    results = {name.removeprefix("web/perf/it's all.ts > group > "): result
               for name, result in measure(repo, status=2).items()}
    assert "bad sum" in results.pop("wrong") and "skipped" in results.pop("skipped")
    assert results == {"sync": 2e6, "async": 6e6}
    assert log.read_text().split()[:6] == ["main", *["worker"] * 4, "main"]


TINYBENCH = """
    import { Bench } from "tinybench";
    const cost = (ms) => ({ overriddenDuration: ms });
    let shared = 0, each = 0;
    const first = new Bench({ time: 5, warmup: false, setup: () => { shared = 1; } });
    first.add("hooks", () => cost(shared + each++), {
      beforeAll() { shared += 1; }, async beforeEach() { each = await 3; } });
    await first.run();
    const second = new Bench({ time: 5, warmup: false }).add("hooks", () => cost(7));
    second.runSync();
    console.log(JSON.stringify([first, second].map(({ tasks: [task] }, i) => (
      { name: NAME, unit: "ms", value: task.result.latency.mean }))));"""


@pytest.mark.skipif(not (VITEST_5 / "node_modules").is_dir(), reason="needs `npm ci` there")
def test_vitest_5_has_its_benchmarks_in_tests_whose_timings_decide_nothing(repo):
    repo.commit({
        "package.json": '{"type": "module", "devDependencies": {"vitest": "5"}}',
        "a.bench.js": """import { expect, test } from "vitest";
            const cost = (ms) => () => ({ overriddenDuration: ms });
            test("group", async ({ bench }) => {
              const results = await bench.compare(bench("a", cost(1)), bench("b", cost(2)));
              expect(results.get("b")).toBeFasterThan(results.get("a"));
              await bench("later", cost(3)).run();
            });"""})
    assert [file["path"] for file in repo.json("init", "--no-try")["files"]
            if not file["path"].startswith(".github/")] == ["wick.yml"]
    repo.commit({"wick.yml": f"{QUICK}build: ln -s '{VITEST_5}/node_modules' .\n"
                             "suites: {s: {harness: node_modules/.bin/vitest bench}}\n"})
    assert measure(repo) == {f"a.bench.js > group > {name}": ms * 1e6
                             for name, ms in [("a", 1), ("b", 2), ("later", 3)]}


@needs_node
@pytest.mark.parametrize("package, name, expected", [
    ("tinybench", "task.name", {"hooks": 5e6, "hooks #2": 7e6}),
    ("tinybench-5", "task.name", {"hooks": 5e6, "hooks #2": 7e6}),
    ("tinybench", "`own ${i}`", {"own 0": 5e6, "own 1": 7e6})],
    ids=["adapted", "version 5", "names of its own"])
def test_tinybench_runs_its_script(repo, package, name, expected):
    line = "NODE_OPTIONS=--no-warnings node b.mjs"
    repo.commit({"wick.yml": f"{NODE}suites:\n  s:\n    harness: {line}\n",
                 "b.mjs": TINYBENCH.replace("NAME", name).replace("tinybench", package)})
    report = rows(repo.json("run"))
    assert {key[2:]: row["value"] for key, row in report.items()} == expected
    assert all(("cold" in row) == (name == "task.name") for row in report.values())


@needs_node
def test_node_with_full_collections_threads_and_concurrent_calls(tmp_path):
    (tmp_path / "node_modules").symlink_to(ROOT / "node_modules")
    (tmp_path / "b.mjs").write_text("""
        import { Bench } from "tinybench";
        import { promisify } from "node:util";
        import { pbkdf2 } from "node:crypto";
        const ring = [];
        let [made, active] = [0, 0];
        await new Bench()
          .add("old", () => { for (; made < 1e6; made++) ring[made % 3e5] = { a: [made] }; })
          .add("garbage", () => JSON.parse(JSON.stringify(Array(999).fill({ a: [] }))))
          .add("threads", () => promisify(pbkdf2)("a", "b", 9999, 8, "sha256")).run();
        await new Bench({ concurrency: "task", threshold: 3 }).add("at once", async () => {
          const overriddenDuration = ++active;
          await 0;
          active--;
          return { overriddenDuration };
        }).run();""")
    hook = ROOT / "libwick/node/wick_node.mjs"
    result = subprocess.run(
        ["sh", "-c", '"$0" node b.mjs 3<&0 4>&1', BUILD / "runner/programs/relay"], cwd=tmp_path,
        input="inspect old\ninspect garbage\ninspect threads\ntime 1 0 1 at once\n",
        capture_output=True, text=True, check=True,
        env=environment({"NODE_OPTIONS": f"--import={hook.as_uri()}"}))
    assert result.stdout == ("wick 1\nturns\nend\nturns\nend\nparallel\nend\n"
                             "cold 2000000\nbatch 1\nsample 2000000\nend\n")
