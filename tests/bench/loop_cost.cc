/* What one turn of wick_loop costs beside one of Google Benchmark's loop. Built by loop_cost.py:
 * under wick it is a worker, and with arguments it is a Google Benchmark program. */
#include <benchmark/benchmark.h>
#include <wick.h>

__attribute__((noinline)) static int small_function(int value) {
    asm volatile("");
    return value + 1;
}

static void wick_empty(wick_timer *timer) {
    int value = 1;
    while (wick_loop(timer))
        wick_keep(value);
}

static void wick_call(wick_timer *timer) {
    while (wick_loop(timer))
        wick_keep(small_function(1));
}

static void empty(benchmark::State &state) {
    const int value = 1;
    for (auto _ : state)
        benchmark::DoNotOptimize(value);
}
BENCHMARK(empty);

static void call(benchmark::State &state) {
    for (auto _ : state)
        benchmark::DoNotOptimize(small_function(1));
}
BENCHMARK(call);

static void empty_keep_running(benchmark::State &state) {
    const int value = 1;
    while (state.KeepRunning())
        benchmark::DoNotOptimize(value);
}
BENCHMARK(empty_keep_running);

static void call_keep_running(benchmark::State &state) {
    while (state.KeepRunning())
        benchmark::DoNotOptimize(small_function(1));
}
BENCHMARK(call_keep_running);

int main(int argc, char **argv) {
    if (argc > 1) {
        benchmark::Initialize(&argc, argv);
        return benchmark::RunSpecifiedBenchmarks() == 0;
    }
    wick_add("empty", wick_empty);
    wick_add("call", wick_call);
    return wick_main(argc, argv);
}
