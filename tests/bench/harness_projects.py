"""Small projects for harnesses.py, one row of TOOLS for each tool.

Each has five benchmarks that repeat a piece of work ten times. The first repeats it `repeats`
times, so that 11 is a slowdown of 10%. `edit` is a number from which a harmless change is made:
more code before the measured functions, which runs once and moves them.
"""

import shutil
import subprocess
from dataclasses import dataclass
from typing import Callable

import adapter_projects
import criterion


@dataclass
class Tool:
    files: Callable  # (edit, repeats) -> {path: text}, with wick.yml
    slowed: str  # part of the name of the first benchmark
    is_installed: Callable
    prepare: Callable = lambda: None


def steps(edit, form):
    return "".join(form.format(7 + 2 * edit + step) for step in range(1 + edit * 5 % 13))


def c_library(edit, repeats):
    return f"""
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
static char text[1024];
unsigned seed = 1;
void set_up(void) {{
    volatile unsigned x = 1;
    {steps(edit, "x = x * {} + 1; ")}
    for (int i = 0; i < 1023; i++) text[i] = i % 7 ? '0' + i % 10 : ' ';
}}
int repeats(int index) {{ return index ? 10 : {repeats}; }}
static int order(const void *a, const void *b) {{ return *(int *)a - *(int *)b; }}
unsigned work(int kind) {{
    unsigned sum = seed;
    int numbers[64];
    char out[64], *at = text, *blocks[32];
    switch (kind) {{
    case 0: for (; *at; at++) sum = (sum ^ *at) * 16777619; break;
    case 1: while (*at) sum += strtol(at + 1, &at, 10); break;
    case 2:
        for (int i = 0; i < 64; i++) numbers[i] = (sum = sum * 1664525 + 1013904223) >> 8;
        qsort(numbers, 64, sizeof *numbers, order);
        sum = numbers[9];
        break;
    case 3: for (int i = 0; i < 8; i++) sum += snprintf(out, 64, "%g %d", i * .37, i); break;
    default:
        for (int i = 0; i < 32; i++) blocks[i] = strndup(text + i, 9 * i + 1);
        for (int i = 0; i < 32; i++) sum += *blocks[i], free(blocks[i]);
    }}
    return sum;
}}
"""


def google_benchmark(edit, repeats, cases=5):
    return {
        "wick.yml": """
build: |
  cc -O2 $WICK_CFLAGS -c library.c
  c++ -O2 $WICK_CFLAGS bench.cc library.o -lbenchmark $WICK_LIBS -o bench
suites:
  s: {harness: ./bench --benchmark_out=out.json, output: out.json}
""",
        "library.c": c_library(edit, repeats),
        "bench.cc": f"""
#include <benchmark/benchmark.h>
extern "C" {{ void set_up(); int repeats(int); unsigned work(int); }}
static void run(benchmark::State &state) {{
    int index = ({cases} + state.range(0) - {cases * 2 // 3}) % {cases}, times = repeats(index);
    set_up();
    for (auto _ : state)
        for (int i = 0; i < times; i++) benchmark::DoNotOptimize(work(index % 5));
}}
BENCHMARK(run)->DenseRange(0, {cases - 1});
BENCHMARK_MAIN();
""",
    }


def go(edit, repeats):
    return {
        "wick.yml": "suites:\n  s: {harness: go test -run=NONE -bench=. ./...}\n",
        "go.mod": "module example\ngo 1.18\n",
        "library.go": f"""package example
import ("sort"; "strconv"; "strings")
const repeats = {repeats}
var sink = setUp(1)
var text = strings.Repeat("123456 ", 146)
//go:noinline
func setUp(x uint32) uint32 {{ {steps(edit, "x = x * {} + x >> 3; ")}return x }}
func hash() {{
    sum := sink
    for i := 0; i < len(text); i++ {{ sum = (sum ^ uint32(text[i])) * 16777619 }}
    sink = sum
}}
func parse() {{
    for i := 0; i < len(text); i += 7 {{ n, _ := strconv.Atoi(text[i:i+6]); sink += uint32(n) }}
}}
var numbers = make([]int, 64)
func order() {{
    x := uint32(1)
    for i := range numbers {{ x = x*1664525 + 1013904223; numbers[i] = int(x) }}
    sort.Ints(numbers)
}}
func format() {{
    var out [32]byte
    for i := 0; i < 8; i++ {{
        sink += uint32(len(strconv.AppendFloat(out[:0], float64(i)*.37, 'g', -1, 64)))
    }}
}}
func allocate() {{ sink += uint32(len(strings.Fields(text))) }}
""",
        "library_test.go": """package example
import "testing"
func run(b *testing.B, times int, work func()) { for n := 0; n < b.N*times; n++ { work() } }
func BenchmarkHash(b *testing.B) { run(b, repeats, hash) }
func BenchmarkParse(b *testing.B) { run(b, 10, parse) }
func BenchmarkSort(b *testing.B) { run(b, 10, order) }
func BenchmarkFormat(b *testing.B) { run(b, 10, format) }
func BenchmarkAllocate(b *testing.B) { run(b, 10, allocate) }
""",
    }


def rust(edit, repeats):
    return {
        **criterion.FILES,
        "wick.yml": f"build: {criterion.BUILD_LINE}\n"
                    "suites:\n  s: {harness: cargo bench --target-dir target}\n",
        "src/lib.rs": f"""
pub const REPEATS: u32 = {repeats};
#[inline(never)]
pub fn set_up(mut x: usize) -> String {{
    {steps(edit, "x = x.wrapping_mul({}) ^ x >> 3; ")}
    "123456 ".repeat(146 + (x == 0) as usize)
}}
pub fn hash(text: &str) -> usize {{
    text.bytes().fold(1u32, |sum, byte| (sum ^ byte as u32).wrapping_mul(16777619)) as usize
}}
pub fn parse(text: &str) -> usize {{
    text.split_whitespace().map(|word| word.parse::<usize>().unwrap()).sum()
}}
pub fn sort(text: &str) -> usize {{
    let (mut numbers, mut x) = ([0u32; 64], text.len() as u32);
    for number in &mut numbers {{
        x = x.wrapping_mul(1664525).wrapping_add(1013904223);
        *number = x;
    }}
    numbers.sort_unstable();
    numbers[9] as usize
}}
pub fn format(_: &str) -> usize {{ (0..8).map(|i| (i as f64 * 0.37).to_string().len()).sum() }}
pub fn allocate(text: &str) -> usize {{
    (0..32).map(|i| text[i..10 * i + 1].to_owned()).collect::<Vec<_>>().concat().len()
}}
""",
        "benches/all.rs": """
use criterion::{black_box, criterion_group, criterion_main, Criterion};
use example::*;
fn all(criterion: &mut Criterion) {
    let text = set_up(black_box(1));
    let cases: [(&str, u32, fn(&str) -> usize); 5] = [("hash", REPEATS, hash), ("parse", 10, parse),
        ("sort", 10, sort), ("format", 10, format), ("allocate", 10, allocate)];
    let mut group = criterion.benchmark_group("text");
    group.measurement_time(std::time::Duration::from_secs(6));
    for (name, times, work) in cases {
        group.bench_function(name, |bencher| bencher.iter(|| for _ in 0..times {
            black_box(work(black_box(&text)));
        }));
    }
}
criterion_group!(benches, all);
criterion_main!(benches);
""",
    }


def has_google_benchmark():
    return not subprocess.run("echo '#include <benchmark/export.h>' | c++ -xc++ -E -", shell=True,
                              capture_output=True).returncode


TOOLS = {
    "google-benchmark": Tool(google_benchmark, "run/3", has_google_benchmark),
    "go": Tool(go, "Hash", lambda: shutil.which("go")),
    "criterion": Tool(rust, "hash", criterion.is_installed, criterion.compile_once),
    "pytest-benchmark": Tool(adapter_projects.pytest_benchmark, "hash",
                             adapter_projects.has_pytest_benchmark),
    "vitest": Tool(adapter_projects.vitest, "hash", adapter_projects.has_vitest),
}

# The same with 150 cases.
LARGE = Tool(lambda edit, repeats: google_benchmark(edit, repeats, 150), "run/100",
             has_google_benchmark)
