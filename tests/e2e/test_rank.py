"""`wick rank`: the codec matrix on one file, in a folder that is no repository."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from support import WICK, environment


@pytest.fixture
def rank(tmp_path):
    """Runs it in an empty folder, where only cJSON and protobuf-c are installed."""
    here, packages, scratch = tmp_path / "here", tmp_path / "packages", tmp_path / "scratch"
    for folder in here, packages, scratch:
        folder.mkdir()
    for package in "libcjson", "libprotobuf-c":
        shutil.copy(subprocess.check_output(["pkg-config", "--path", package], text=True).strip(),
                    packages)
    variables = {"PKG_CONFIG_LIBDIR": packages, "PKG_CONFIG_PATH": None, "CFLAGS": "-O0",
                 "TMPDIR": scratch}

    def run(name, contents, *arguments, status=0):
        (here / name).write_bytes(contents)
        result = subprocess.run([WICK, "rank", name, *arguments], cwd=here, capture_output=True,
                                encoding="utf-8", env=environment(variables))
        assert result.returncode == status, result.stderr
        (here / name).unlink()
        assert not list(here.iterdir())
        return result

    run.scratch = scratch
    return run


@pytest.mark.slow
def test_a_file_is_ranked_and_a_field_that_fits_no_schema_is_named(rank, tmp_path):
    lines = b'\xef\xbb\xbf{"id": 1152921504606846977, "note": null}\r\n{"id": 2, "note": "a"}\r\n'
    result = rank("it's $HOME.ndjson", lines, "--format", "json", "--out", tmp_path / "page",
                  "--filter", "codecs/*code")
    report = json.loads(result.stdout)
    (ranking,) = report["rankings"]
    assert ranking["fixture"] == "it's $HOME"
    codecs = {entry["codec"]: entry for entry in ranking["codecs"]}
    assert codecs["raw"]["baseline"] and codecs["cjson"]["loses"] == "1 integer made text"
    assert codecs["protobuf-c"]["loses"] is None and codecs["protobuf-c"]["size"]["value"] == 19
    assert codecs["protobuf-c"]["size_zstd"]["value"] > 0
    assert (tmp_path / "page/index.html").exists() and "page/index.html" in result.stderr
    assert not list(rank.scratch.iterdir())

    cache = Path(os.environ["WICK_CACHE"])
    builds = set(cache.glob("*/*/checkout/matrix"))
    text = rank(".mixed.json", b'[{"id": 1}, {"id": "x"}]', "--filter", "codecs/*[!m]").stdout
    assert builds and set(cache.glob("*/*/checkout/matrix")) == builds
    assert "field '[1].id' holds both numbers and strings" in text
    assert "libsimdjson-dev" in text and "cjson" in text
    assert [(page / "index.html").exists() for page in rank.scratch.iterdir()] == [True]

    large = json.dumps(["x" * (2 << 20)]).encode()
    result = rank("large.json", large, "--filter", "codecs/[rp]*/encode")
    assert "0/3  ranking the codecs" in result.stderr and "Measured in turns" in result.stdout


@pytest.mark.parametrize("contents, message", [
    (b'{"a": [1, 2,]}', "data.json:1:12: JSON has no comma after the last item"),
    (b" " * (8 << 20) + b"1", "larger than 8 MiB")], ids=["comma", "large"])
def test_a_bad_file_is_refused_before_anything_is_built(rank, contents, message):
    assert message in rank("data.json", contents, status=2).stderr
    assert not list(rank.scratch.iterdir())
