"""The projects of harness_projects.py for the tools that wick drives through an adapter."""

import importlib.util
import sys

from support import ROOT


def has_pytest_benchmark():
    return importlib.util.find_spec("pytest_benchmark")


def has_vitest():
    return (ROOT / "node_modules/vitest").is_dir()


def pytest_benchmark(edit, repeats):
    unused = "".join(f"def extra_{i}(x):\n    return [x * {i + edit}]\n" for i in range(edit))
    return {
        "wick.yml": f"""
suites:
  s:
    harness: {sys.executable} -m pytest --benchmark-only --benchmark-json=out.json
    output: out.json
""",
        "library.py": f"""
{unused}
REPEATS = {repeats}
TABLE = [str(i) for i in range({37 * edit})]
TEXT = "123456 " * 40
def hash_text():
    total = 1
    for byte in TEXT.encode():
        total = (total ^ byte) * 16777619 & 0xffffffff
    return total
def parse(): return sum(int(word) for word in TEXT.split())
def sort(): return sorted(range(64), key=lambda i: i * 7919 % 101)
def format_numbers(): return [f"{{i * .37:g}} {{i}}" for i in range(8)]
def allocate(): return [{{"id": i, "tags": [TEXT[i:9 * i]]}} for i in range(32)]
""",
        "test_library.py": """
import pytest
import library
@pytest.mark.parametrize("name", ["hash_text", "parse", "sort", "format_numbers", "allocate"])
def test_work(benchmark, name):
    work, times = getattr(library, name), library.REPEATS if name == "hash_text" else 10
    assert benchmark(lambda: [work() for _ in range(times)])
""",
    }


def vitest(edit, repeats):
    unused = "".join(f"export const extra{i} = (x: number) => [x * {i + edit}];\n"
                     for i in range(edit))
    return {
        "wick.yml": f"build: ln -s '{ROOT}/node_modules' node_modules\n"
                    "suites:\n  s: {harness: npx vitest bench}\n",
        "library.ts": f"""
{unused}
export const REPEATS = {repeats};
export const table = Array.from({{ length: {37 * edit} }}, (_, i) => String(i));
const text = "123456 ".repeat(146);
const count = (length: number) => Array.from({{ length }}, (_, i) => i);
export function hash(): number {{
  let sum = 1;
  for (let i = 0; i < text.length; i++) sum = Math.imul(sum ^ text.charCodeAt(i), 16777619);
  return sum;
}}
export const parse = () => text.split(" ").reduce((sum, word) => sum + Number(word), 0);
export const sort = () => count(64).sort((a, b) => (a * 7919) % 101 - (b * 7919) % 101);
export const format = () => count(8).map((i) => `${{(i * 0.37).toFixed(3)}} ${{i}}`);
export const allocate = () => count(32).map((i) => ({{ id: i, tags: [text.slice(i, 9 * i)] }}));
""",
        "library.bench.ts": """
import { bench, describe } from "vitest";
import { REPEATS, allocate, format, hash, parse, sort } from "./library";
const kept: unknown[] = [];
describe("library", () => {
  for (const [name, work] of Object.entries({ hash, parse, sort, format, allocate })) {
    const times = name === "hash" ? REPEATS : 10;
    bench(name, () => { for (let i = 0; i < times; i++) kept[0] = work(); });
  }
});
""",
    }
