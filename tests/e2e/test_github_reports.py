"""What reaches the comment and the log: other people's text, secrets, and very large reports."""

import base64
import copy
import json
import re
import shutil

import pytest

from github.hub import CONFIG, TIMES, hub_fixture  # noqa: F401
from github.server import WRITE_TOKEN

ODD_NAMES = ["@team #1 <img src=x> [link](page) | *bold*", "::add-mask::x ##[error]x 100%0A", "🚀`"]


def outside_code(markdown):
    markdown = re.sub(r"^ *(`{3,}).*?^ *\1$", "", markdown, flags=re.M | re.S)
    return re.sub(r"(`+).*?(?<!`)\1(?!`)", "", markdown)


def assert_only_text(hub, job):
    assert [(name, properties) for name, properties, _ in job.commands] == [
        ("error", {"title": "wick"})]
    for text in (hub.comment, job.summary):
        assert not re.search(r"@team|(?<!&)#1|(?<!\\)<img|(?<!\\)\]\(page", outside_code(text))


@pytest.mark.parametrize("output", ["text", "json", "csv"])
def test_names_and_subjects_stay_text(hub, output):
    hub.start(dict.fromkeys(ODD_NAMES, 1000))
    hub.dev.commit_times(dict.fromkeys(ODD_NAMES, 1500), message=" ".join(ODD_NAMES))
    event = hub.pull_request()
    job = hub.job(event).checkout(event.head).wick("ci", "--format", output, status=1)
    assert "add-mask" in hub.comment and "add-mask" in job.stdout
    assert_only_text(hub, job)


def test_build_logs_stay_text_and_no_secret_gets_anywhere(hub):
    hub.start(files={"wick.yml": "build: sh build.sh\n" + CONFIG, "build.sh": ""})
    script = "".join(f"echo '{line}'\n" for line in [*ODD_NAMES, "```", "@team"])
    script += "env | grep -i -e token -e webhook -e git_config -e github_output; exit 1\n"
    secrets = {"WICK_WEBHOOK_URL": hub.github.url + "/hook/private-part",
               "WICK_WEBHOOK_SECRET": "whsec_" + base64.b64encode(b"k" * 32).decode()}
    job = hub.ci(hub.propose(TIMES, {"build.sh": script}), status=2, env=secrets)
    assert "add-mask" in hub.comment and "GITHUB_OUTPUT" not in job.log
    assert_only_text(hub, job)

    files = [path.read_bytes() for path in job.workspace.rglob("*") if path.is_file()]
    everything = b"".join(files) + (job.log + job.summary + hub.comment).encode()
    header = base64.b64encode(f"x-access-token:{WRITE_TOKEN}".encode()).decode()
    for secret in (WRITE_TOKEN, header, "private-part", secrets["WICK_WEBHOOK_SECRET"]):
        assert secret.encode() not in everything


def merge_edited(hub, edit):
    """Has `edit` change a real report's regressed row into many, and delivers that."""
    hub.start()
    event = hub.propose()
    report = hub.ci(event, "--shard", "1/1", status=1).report
    report["benchmarks"] = edit(report["benchmarks"][0])
    (hub.root / "shard").mkdir()
    (hub.root / "shard/report.json").write_text(json.dumps(report))
    return hub.ci(event, "--merge", hub.root / "shard", status=1)


def test_five_thousand_regressions_fit_and_the_rest_are_counted(hub):
    job = merge_edited(hub, lambda row: [
        {**row, "name": f"s/größe/{'long' * 30}/{number}"} for number in range(5000)])
    shown = len(set(re.findall(r"long/(\d+)", hub.comment)))
    assert shown > 20 and f"{5000 - shown:,}" in hub.comment
    assert "wick compare" in hub.comment
    assert "wick compare" in job.summary  # one that is too large is dropped whole
    assert job.outputs["regressions"] == "5000"


def test_causes_are_annotated_within_the_runners_limits(hub):
    def with_causes(row):
        rows = [{**copy.deepcopy(row), "name": f"s/{number:02}"} for number in range(20)]
        for number, each in enumerate(rows):
            each["causes"] = [
                {"function": "memcpy", "file": "/usr/include/x.h", "line": 1, "base": 1, "head": 9},
                {"function": "ns::scan", "file": "a,b:c%.c", "line": 10 + number // 2,
                 "base": 100, "head": 300}]
        return rows

    lines = [command for command in merge_edited(hub, with_causes).commands if "file" in command[1]]
    assert [properties["line"] for _, properties, _ in lines] == [str(n) for n in range(10, 19)]
    assert lines[0][1]["file"] == "a%2Cb%3Ac%25.c"
    assert "50.0%25" in lines[0][2] and "ns::scan went from 100 to 300" in lines[0][2]


BENCHMARK = """#include <wick.h>
int checksum(int count);
static void run(wick_timer *t) {
    while (wick_loop(t)) wick_keep(checksum(200));
}
int main(int argc, char **argv) { wick_add("checksum", run); return wick_main(argc, argv); }
"""
LIBRARY = """int checksum(int count) {
    volatile int sum = 0;
    for (int i = 0; i < count * %d; i++) sum += i;
    return sum;
}
"""


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("valgrind"), reason="causes need Valgrind")
def test_a_real_slowdown_is_annotated_on_its_line(hub):
    config = ("build: cc -O1 $WICK_CFLAGS bench.c src/sum.c $WICK_LIBS -o bench\n"
              "suites: {c: {worker: ./bench}}\n")
    hub.dev.commit({"wick.yml": config, "bench.c": BENCHMARK, "src/sum.c": LIBRARY % 1})
    hub.push()
    hub.dev.commit({"src/sum.c": LIBRARY % 20})
    job = hub.ci(hub.pull_request(), status=1)
    [(_, place, message)] = [command for command in job.commands if "file" in command[1]]
    assert (place["file"], place["line"]) == ("src/sum.c", "3") and "checksum" in message
    assert "src/sum.c" in hub.comment
