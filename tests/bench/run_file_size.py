#!/usr/bin/python3
"""Measures the codec matrix at HEAD, syncs it to a scratch remote, and weighs the run file.

Arguments are passed to `wick run`, for example: --filter 'codecs/cjson/*'
"""

import gzip
import lzma
import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
from support import ROOT, Repo  # noqa: E402


def main():
    with tempfile.TemporaryDirectory() as folder:
        remote, clone = Repo(Path(folder, "remote")), Path(folder, "clone")
        remote.git("clone", "-q", ROOT, clone)
        clone = Repo(clone)
        results = clone.json("run", "HEAD", *sys.argv[1:], timeout=1800)["benchmarks"]
        exported = clone.wick("export", "--format", "json").stdout.encode()
        clone.wick("sync", "--remote", remote.path)
        path, = remote.git("ls-tree", "-r", "--name-only", "wick-data", "runs").splitlines()
        packed = subprocess.check_output(["git", "show", f"wick-data:{path}"], cwd=remote.path)

    samples = sum(result["samples"] for result in results)
    sample_bytes = len(gzip.decompress(packed).split(b"\n", 3)[3])
    print(f"{len({result['name'] for result in results})} benchmarks, {len(results)} results, "
          f"{samples} samples at {8 * sample_bytes / samples:.1f} bits each")
    for label, size in [("run file", len(packed)), ("JSON", len(exported)),
                        ("JSON, gzip -9", len(gzip.compress(exported))),
                        ("JSON, xz", len(lzma.compress(exported)))]:
        print(f"{label:14} {size:9,} bytes  {size / len(packed):5.2f}x")


if __name__ == "__main__":
    main()
