"""The guides' examples, run through wick from a repository that holds nothing of ours."""

import json
import re
import shutil
import subprocess

import pytest

from manual import documented
from support import ROOT, rows

pytestmark = pytest.mark.slow

QUICK = "measure: {samples: 10, processes: 1}\n"


@pytest.fixture
def bare_machine(tmp_path):
    """Variables under which no codec's library is found."""
    return {"PKG_CONFIG_LIBDIR": tmp_path, "PKG_CONFIG_PATH": None}


def guide_files():
    library = {path.name: path.read_text() for path in ROOT.glob("tests/e2e/codecs/tiny.[ch]")}
    return {**library, "adapter.c": documented("codecs.md", "c")[0],
            "wick.yml": documented("codecs.md", "yaml", "Add your own codec")[0] + QUICK}


def test_the_guide_gives_every_fixture(repo, bare_machine):
    repo.commit(guide_files())
    report = repo.json("run", env=bare_machine)
    names = set(rows(report))
    assert len(names) == 32 and {name.split("/")[1] for name in names} == {"tiny", "raw"}
    allocations = rows(report, "allocations")
    assert allocations["codecs/tiny/game/encode"]["value"] > 0
    assert allocations["codecs/raw/documents/decode"]["value"] == 0
    assert "tiny 1.2.3" in json.dumps(report)


def test_an_adapter_that_drops_datetimes_fails_and_names_the_field(repo, bare_machine):
    files = guide_files()
    files["adapter.c"] = files["adapter.c"].replace(
        "wick_get_int(value));", "kind == WICK_DATETIME ? 0 : wick_get_int(value));")
    repo.commit(files)
    result = repo.wick("run", "--filter", "*/documents/encode", status=2,
                       env={**bare_machine, "CFLAGS": "-O0"})
    (message,) = [block for block in (ROOT / "docs/codecs.md").read_text().splitlines()
                  if block.startswith("round trip failed")]
    assert message in result.stdout + result.stderr
    assert "raw" in result.stdout


def test_a_library_with_its_own_build_and_a_cplusplus_adapter(repo):
    files = guide_files()
    adapter = files["adapter.c"].replace('#include "tiny.h"', 'extern "C" {\n#include <tiny.h>\n}')
    repo.commit({
        "my include/tiny.h": files["tiny.h"], "tiny.c": files["tiny.c"], "adapter.cpp": adapter,
        "wick.yml": QUICK + """build: |
  cc -c -I 'my include' tiny.c && ar rcs libtiny.a tiny.o
  CFLAGS=-O0 sh "$WICK_CODECS/build.sh" -o bench --only raw adapter.cpp -I 'my include' -L . -ltiny
suites:
  codecs: {worker: ./bench}
"""})
    assert len(rows(repo.json("run", "--filter", "codecs/tiny/game/*"))) == 2


def test_own_data_is_incomparable_once_it_changes(repo, bare_machine):
    (config,) = [block for block in documented("codecs.md", "yaml") if "--json" in block]
    repo.commit({"wick.yml": config, "data/orders.json": '[{"id": 1}]'})
    repo.commit({"data/orders.json": '[{"id": 2}]'})
    report = repo.json("compare", "HEAD~1", "HEAD", "--budget=1s", status=None,
                       env={**bare_machine, "CFLAGS": "-O0"})
    assert {name: row["verdict"] for name, row in rows(report).items()} == {
        "codecs/raw/orders/encode": "incomparable", "codecs/raw/orders/decode": "incomparable"}


def test_compilers_flags_and_word_sizes(repo, tmp_path):
    probe = subprocess.run(["gcc", "-m32", "-xc", "-", "-o", tmp_path / "probe"],
                           input=b"#include <errno.h>\nint main(void) {}", capture_output=True)
    if probe.returncode or not shutil.which("clang"):
        pytest.skip("needs clang and gcc-multilib")
    (config,) = [block for block in documented("codecs.md", "yaml") if "-m32" in block]
    # Each variant reports its compiler and its word size as the version of a library.
    probe = """#include <wick_codec.h>
        #include <stdio.h>
        extern const struct wick_codec raw_codecs[];
        static const char *version(void) {
            static char text[200];
            sprintf(text, "%zu-bit %s", 8 * sizeof(void *), __VERSION__);
            return text;
        }
        int main(int argc, char **argv) {
            struct wick_codec probe = raw_codecs[0];
            probe.name = probe.library = "probe";
            probe.version = version;
            return wick_codecs_main(argc, argv, &probe, 1);
        }"""
    config = re.sub(r" -O\d", " -O0", config).replace("raw", "raw probe.c")
    repo.commit({"wick.yml": config + QUICK, "probe.c": probe})
    report = repo.json("run", "--filter", "codecs/probe/*/decode*")
    game = {name.split("@")[1]: row for name, row in rows(report).items() if "/game/" in name}
    assert set(game) == {"gcc-O2", "gcc-O3", "clang-O2", "gcc-32bit"}
    for variant, row in game.items():
        assert ("32-bit" in row["library"]) == (variant == "gcc-32bit")
        assert ("Clang" in row["library"]) == (variant == "clang-O2")
    sizes = {(name.split("@")[0], row["value"]) for name, row in rows(report, "size").items()}
    assert len(sizes) == 8, "every variant must generate the same data"


def test_wick_h_works_from_cplusplus(repo):
    repo.commit({
        "wick.yml": QUICK + "build: c++ -std=c++11 -O2 -Wall -Wextra -Wpedantic -Werror "
                            "$WICK_CFLAGS bench.cpp $WICK_LIBS -o bench\n"
                            "suites:\n  cpp: {worker: ./bench}\n",
        "bench.cpp": """#include <string>
            #include <wick.h>
            int main(int argc, char **argv) {
                wick_add("string", [](wick_timer *t) {
                    wick_set_size(t, 100);
                    while (wick_loop(t)) {
                        std::string text(100, 'x');
                        wick_keep(text.data());
                        wick_keep(text.size() / 2.0);
                        wick_keep(std::is_same<int, char>::value);
                    }
                });
                return wick_main(argc, argv);
            }"""})
    report = repo.json("run")
    assert rows(report)["cpp/string"]["value"] > 0
    assert rows(report, "size")["cpp/string"]["value"] == 100
    assert rows(report, "allocations")["cpp/string"]["value"] == 1
