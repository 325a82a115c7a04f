"""The Node.js worker."""

import json
import shutil
import statistics

import pytest

from codec_matrix import Worker, ask
from manual import documented
from support import ROOT, rows

pytest_plugins = ["codec_matrix"]
pytestmark = [pytest.mark.slow, pytest.mark.skipif(not shutil.which("node"), reason="needs node")]

FOLDER = ROOT / "codecs/node"


@pytest.fixture
def node(matrix):
    return Worker("node", FOLDER / "json_worker.mjs", *matrix.command)


def test_it_has_the_fixtures_of_the_c_codecs(matrix, node):
    assert node.names() == [name.replace("cjson", "node-json") for name in matrix.names()
                            if name.startswith("cjson/")]
    for cell in ["documents/encode", "beers/decode", "game-varied/decode"]:
        (ours,) = node.inspect([f"node-json/{cell}"]).values()
        (theirs,) = matrix.inspect([f"cjson/{cell}"]).values()
        if cell != "game-varied/decode":  # where cJSON puts long integers in quotes
            assert ours["size"] == theirs["size"]
        assert ours.get("items") == theirs.get("items")
        assert ours["library"].startswith("Node.js ")


def test_it_follows_the_protocol(node):
    name = "node-json/simple/decode"
    (chosen, asked, unknown, absent), _ = ask(
        node.command, [f"time 0 1 2 {name}", f"time 7 1 2 {name}", "later", "inspect x"])
    assert [line.split()[0] for line in chosen] == ["cold", "batch", "sample", "sample"]
    assert int(chosen[1].split()[1]) >= 1 and asked[1] == "batch 7"
    assert unknown == [] and absent == ["fail there is no benchmark 'x'"]


def test_it_takes_a_users_file(node, tmp_path):
    (tmp_path / "my data.json").write_text('[ {"a": 1}, null ]')
    worker = node.given("--json", tmp_path / "my data.json")
    reply = worker.inspect(worker.names())["node-json/my data/encode"]
    assert reply["size"] == 14 and reply["items"] == "2"


def test_it_gets_the_original_data_and_counts_the_integers_that_it_rounds(node, tmp_path):
    exact = [0.30000000000000004, 2**53, "\\", f'":{2**53 + 1},']
    (tmp_path / "data.json").write_text(json.dumps([*exact, -0.0, {"id": 2**53 + 1}, 2**64 - 1]))
    name = "node-json/data/encode"
    reply = node.given("--json", tmp_path / "data.json").inspect([name])[name]
    assert reply["lost_integer_digits"] == 2
    written = [*exact, 0, {"id": 2**53}, 18446744073709552000]
    assert reply["size"] == len(json.dumps(written, separators=(",", ":")))


def test_a_slowdown_that_is_paid_in_collections_is_measured_whole(repo):
    """Keeping the last 4,096 results costs a long loop about 70%, and a batch between two
    collections about 10%."""
    for kept in 1, 4096:
        repo.commit({
            "wick.yml": "suites:\n  js: {worker: node --single-threaded-gc worker.mjs}\n"
                        "measure: {instructions: false}\n",
            "worker.mjs": f"""
            const {{ serve }} = await import(`${{process.env.WICK_CODECS}}/wick_worker.mjs`);
            const text = JSON.stringify(Array.from({{ length: 20 }}, (_, i) => (
              {{ id: i * 7919, name: `customer-name-${{i}}`, tags: [i, i + 1] }})));
            const recent = new Array({kept}).fill(null);
            let at = 0;
            const operation = () => (recent[at++ & {kept - 1}] = JSON.parse(text));
            serve(new Map([["decode", () => ({{ operation }})]]));"""})
    row = rows(repo.json("compare", "HEAD^", "HEAD", status=1))["js/decode"]
    assert row["change"] > 0.35


def scripted(operation):
    """A worker whose operation moves its own clock, `now`."""
    return f"""
        let now = 0n, calls = 0;
        process.hrtime.bigint = () => now;
        process.resourceUsage = () => ({{ userCPUTime: 0, systemCPUTime: 0 }});
        const {{ serve }} = await import({json.dumps(str(FOLDER / "wick_worker.mjs"))});
        serve(new Map([["x", () => ({{ operation: () => {{ {operation} }} }})]]));"""


@pytest.mark.parametrize("operation, ns", [
    ("now += ++calls % 20 ? 500000n : 10500000n", 1e6),
    ("now += ++calls < 60 ? BigInt(Math.round(2e7 * 0.95 ** calls)) : 500000n", 5e5),
], ids=["a pause in every twentieth call", "faster and faster for 400 ms"])
def test_three_samples_give_the_average_of_a_warm_operation(tmp_path, operation, ns):
    (tmp_path / "worker.mjs").write_text(scripted(operation))
    (reply,), _ = ask(["node", tmp_path / "worker.mjs"], ["time 1 0 3 x"])
    samples = [float(line.split()[1]) for line in reply if line.startswith("sample")]
    assert len(samples) == 3 and statistics.mean(samples) == pytest.approx(ns, rel=0.1)


def test_the_documented_suites_run(repo):
    (suite,) = [block for block in documented("codecs.md", "yaml") if "json_worker" in block]
    repo.commit({
        "wick.yml": 'build: CFLAGS=-O0 sh "$WICK_CODECS/build.sh" --only cjson\n'
                    f"measure: {{samples: 10, processes: 1}}\n{suite}"
                    "  codecs: {worker: ./matrix}\n  own: {worker: node own.mjs}\n",
        "own.mjs": documented("codecs.md", "js")[0]})
    measured = rows(repo.json("run", "--filter", "*/simple/encode"))
    measured |= rows(repo.json("run", "--filter", "own/*"))
    assert set(measured) == {"node/node-json/simple/encode", "codecs/cjson/simple/encode",
                             "codecs/cjson-prealloc/simple/encode", "own/sort"}
    assert all(row["samples"] == 10 and row["value"] > 0 for row in measured.values())


@pytest.mark.parametrize("flag, is_taking_turns", [("--single-threaded-gc", True), ("", False)])
def test_it_takes_turns_if_its_collector_has_no_threads(repo, tmp_path, flag, is_taking_turns):
    log = tmp_path / "turns"
    for ns in 1_000_000, 1_100_000:
        repo.commit({"wick.yml": f"suites:\n  n: {{worker: node {flag} worker.mjs}}\n"
                                 "measure: {instructions: false}\n",
                     "worker.mjs": f"""
            import fs from "node:fs";
            fs.appendFileSync("{log}", `${{process.env.WICK_TURN}}\\n`);
            {scripted(f"now += {ns}n")}"""})
    assert rows(repo.json("compare", "HEAD~1", "HEAD", status=1))["n/x"]["change"] \
        == pytest.approx(0.1)
    assert ("1" in log.read_text().split()) == is_taking_turns
