"""More than time: sizes of files, rates, counters, sweeps, labels, and which way is better."""

import pytest

from test_libwick import program, without_counts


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


def test_sweeps_and_counters(repo):
    files = without_counts(program({"copy": """
        int64_t n = wick_parameter(t);
        while (wick_loop(t)) { spend(1000); wick_set_metric(t, "gain", "count", -1e-9 * n); }"""}))
    files["bench.c"] = files["bench.c"].replace('wick_add("copy", copy);', """
        wick_add_range("range", copy, 8, 100, 4);
        wick_add_sweep("sweep", copy, (int64_t[]){0, -3}, 2);""")
    repo.commit(files)
    found = results(repo.json("run"))
    assert {name: row["value"] for (name, metric), row in found.items() if metric == "gain"} == {
        f"c/{kind}/{n}": -1e-9 * n
        for kind, values in {"range": (8, 32, 100), "sweep": (0, -3)}.items() for n in values}
