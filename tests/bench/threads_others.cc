// Threads without libwick, for threads.py, which edits the two macros. With the argument `once` it
// is a command, and otherwise a program of Google Benchmark's.
#include <benchmark/benchmark.h>

#include <mutex>
#include <string>
#include <thread>

#define HARMLESS_EDIT __asm__ volatile(".rept 0; nop; .endr")
#define IS_LOCKED 0

namespace {

constexpr long CALL_STEPS = 2000000, COMMAND_STEPS = 8000000;

void do_half(long steps) {
    static std::mutex lock;
    std::unique_lock<std::mutex> guard(lock, std::defer_lock);
    if (IS_LOCKED)
        guard.lock();
    HARMLESS_EDIT;
    unsigned long x = 1;
    for (long i = 0; i < steps; i++) {
        x = x * 6364136223846793005u + 1;
        __asm__ volatile("" : "+r"(x));
    }
}

void do_both(long steps) {
    std::thread other(do_half, steps);
    do_half(steps);
    other.join();
}

void new_threads(benchmark::State &state) {
    while (state.KeepRunning())
        do_both(CALL_STEPS);
}

} // namespace

int main(int argc, char **argv) {
    if (argc > 1 && argv[1] == std::string("once")) {
        do_both(COMMAND_STEPS);
        return 0;
    }
    benchmark::RegisterBenchmark("threads/new", new_threads)->UseRealTime();
    benchmark::Initialize(&argc, argv);
    benchmark::RunSpecifiedBenchmarks();
    return 0;
}
