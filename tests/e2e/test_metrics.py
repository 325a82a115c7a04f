"""More than time: sizes of files, rates, counters, sweeps, labels, and which way is better."""

import json

import pytest

from support import SCRIPTED_CONFIG
from test_libwick import program, without_counts
from test_unjudged import offered


def results(report):
    return {(row["name"], row["metric"]): row for row in report["benchmarks"]}


def test_the_size_of_built_files_gates(repo):
    def version(size, name):
        return {"wick.yml": "suites:\n  size: {files: [app, 'lib/*']}\nbuild: |\n"
                f"  mkdir lib; head -c {size} /dev/zero > app; echo 123 > lib/{name}\n"
                f"  echo 12 > lib/other; ln -s {name} lib/link\n"}

    repo.commit(version(1000, "a.1"))
    repo.commit(version(1030, "a.2"))
    found = results(repo.json("compare", "HEAD~1", "HEAD", status=1))
    assert {key: (row["verdict"], row["head"]["value"]) for key, row in found.items()} == {
        ("size/app", "size"): ("regressed", 1030), ("size/lib/*", "size"): ("unchanged", 7)}


@pytest.mark.parametrize("files, complaint", [
    ("app", "no file matches 'app'"), ("lib", "FOLDER/*"), ("lib/a lib/b", "as a list"),
    ("/bin/sh", "in the checkout"), ("[]", "no benchmarks")])
def test_files_that_cannot_be_weighed(repo, files, complaint):
    repo.commit({"wick.yml": f"suites:\n  size: {{files: {files}}}\n", "lib/a": "", "lib/b": ""})
    assert complaint in repo.wick("run", status=2).stderr


def test_sweeps_counters_rates_and_labels(repo):
    files = without_counts(program({"copy": """
        int64_t n = wick_parameter(t);
        (n > 8 ? wick_set_bytes_handled : wick_set_items)(t, 8300);
        wick_set_label(t, "html");
        while (wick_loop(t)) { spend(1000); wick_set_metric(t, "gain", "count", -1e-9 * n); }"""}))
    files["bench.c"] = files["bench.c"].replace('wick_add("copy", copy);', """
        wick_add_range("range", copy, 8, 100, 4);
        wick_add_sweep("sweep", copy, (int64_t[]){0, -3}, 2);""")
    repo.commit(files)
    found = results(repo.json("run"))
    assert {name: row["value"] for (name, metric), row in found.items() if metric == "gain"} == {
        f"c/{kind}/{n}": -1e-9 * n
        for kind, values in {"range": (8, 32, 100), "sweep": (0, -3)}.items() for n in values}
    assert found["c/range/32", "time"]["bytes_per_second"] == pytest.approx(8.3e9)
    assert found["c/range/32", "gain"]["higher_is_better"] is None
    for text in repo.wick("show").stdout, repo.wick("compare", "HEAD", "--filter=c/r*").stdout:
        assert all(part in text for part in ("8.3 GB/s", "8.30G items/s", "html"))


def google_benchmark(ratio):
    return json.dumps({"context": {}, "benchmarks": [{
        "name": "BM_z", "real_time": 100, "cpu_time": 100, "time_unit": "ns", "ratio": ratio,
        "bytes_per_second": 8.3e9, "label": "html"}]})


@pytest.mark.parametrize("config, name, values", [
    ("suites: {s: {harness: cat out}}\nmeasure: {instructions: false}\n", "out", google_benchmark),
    (SCRIPTED_CONFIG, "facts", "metric ratio count {}\ta\n".format)], ids=["harness", "worker"])
def test_the_base_says_which_way_is_better(repo, config, name, values):
    def compare(ratio, gate, status):
        repo.write({name: values(ratio), "wick.yml": config + gate})
        done = repo.wick("compare", "HEAD", "--format", "markdown", status=status)
        assert "--better" not in done.stdout + done.stderr
        return done.stdout

    repo.commit_times({"a": 1000}, {name: values(4), "wick.yml": config})
    assert "ratio -50.0%" in compare(2, "", status=0).split("#### Changed (1)")[1]
    gate = "gate:\n  metrics: {ratio: 1%}\n"
    repo.commit({name: values(4), "wick.yml": config + gate})
    for ratio, change in (2, "-50.0%"), (8, "+100%"):
        report = compare(ratio, gate + "  better: {ratio: lower}\n", status=3)
        assert report.splitlines()[0].endswith(f"(`ratio`) changed by {change}.")
        assert "worse" not in report.lower() and "improved" not in report.lower()

    (lines,) = offered(report)
    gate += lines.removeprefix("gate:\n")
    repo.commit({name: values(4), "wick.yml": config + gate})
    report = compare(2, gate.replace("higher", "lower"), status=1)
    assert name == "facts" or "| html |" in report


def test_what_may_be_a_gain_has_no_direction_and_all_that_blocks_is_named(repo):
    def files(value):
        counters = dict.fromkeys(["Bytes", "accuracy_loss", *"abcde", "y", "z"], value)
        return {"facts": f"metric saved bytes {value}\ta\nmetric copied bytes {value}\ta\n",
                "go": f"BenchmarkA 1 1 ns/op {value} saved-B/op\n",
                "out": google_benchmark(1).replace('"ratio": 1', json.dumps(counters)[1:-1])}

    config = SCRIPTED_CONFIG.replace("suites:\n", "suites:\n  g: {harness: cat out}\n"
                                     "  go: {harness: cat go}\n")
    config += "gate: {metrics: {y: 1%, z: 1%}, better: {y: higher, z: higher}}\n"
    repo.commit_times({"a": 1000}, {**files(4), "wick.yml": config})
    repo.write(files(2))
    text = repo.wick("compare", "HEAD", status=1).stdout
    assert "y -50.0%" in text and "z -50.0%" in text
    report = repo.json("compare", "HEAD", status=1)
    found = {metric: row["verdict"] for (_, metric), row in results(report).items()}
    assert found["copied"] == "improved"
    assert {found[name] for name in ("saved", "saved-B/op", "Bytes", "accuracy_loss")} == {
        "inconclusive"}


def test_imports_and_trends_guess_no_direction(repo, tmp_path):
    shas = [repo.commit() for _ in range(24)]
    (tmp_path / "all.csv").write_text("commit,benchmark,value,unit\n" + "".join(
        f"{sha},z,{4 if index < 12 else 2},points\n" for index, sha in enumerate(shas)))
    assert "gate.better" in repo.wick("import", tmp_path / "all.csv").stderr

    def verdicts(status):
        (series,) = repo.json("history")["benchmarks"]
        (row,) = repo.json("compare", shas[11], shas[12], "--stored", status=status)["benchmarks"]
        return [change["verdict"] for change in series["changes"]], row["verdict"]

    assert verdicts(status=3) == (["inconclusive"], "inconclusive")
    text = repo.wick("history").stdout
    assert "changed" in text and "better" not in text and "worse" not in text
    repo.write({"wick.yml": "gate: {better: {value: higher}}\n"})
    assert verdicts(status=1) == (["regressed"], "regressed")
