"""A Cargo project that uses Debian's Criterion, which is compiled once for all its checkouts."""

import fcntl
import shutil
import subprocess
from pathlib import Path

from support import BUILD

REGISTRY = Path("/usr/share/cargo/registry")
COMPILED = BUILD / "criterion"

FILES = {
    "Cargo.toml": """
[package]
name = "example"
version = "0.1.0"
edition = "2018"
[dev-dependencies]
criterion = "0.3"
[[bench]]
name = "all"
harness = false
[profile.release.package."*"]
opt-level = 0  # Criterion's timed loop is generic, and is optimised with the benchmark
[workspace]
""",
    ".cargo/config.toml": f"""
[source.crates-io]
replace-with = "debian"
[source.debian]
directory = "{REGISTRY}"
""",
}

BUILD_LINE = f"cp -an {COMPILED}/target . && cargo bench --target-dir target --no-run"


def is_installed():
    return bool(shutil.which("cargo") and list(REGISTRY.glob("criterion-0.3*")))


def compile_once():
    sources = {**FILES, "src/lib.rs": "", "benches/all.rs": "fn main() {}"}
    COMPILED.mkdir(exist_ok=True)
    with open(COMPILED / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if (COMPILED / "done").exists():
            return
        for name, text in sources.items():
            (COMPILED / name).parent.mkdir(exist_ok=True)
            (COMPILED / name).write_text(text)
        for words in (["bench", "--no-run"], ["clean", "--release", "--package", "example"]):
            subprocess.run(["cargo", *words, "--quiet", "--target-dir", "target"], cwd=COMPILED,
                           check=True)
        (COMPILED / "done").touch()
