#include "workload.h"

#include <benchmark/benchmark.h>

static void measure(benchmark::State &state, const workload *work) {
    unsigned percent = work_percent(work->name);
    if (work->set_up)
        work->set_up();
    for (auto _ : state)
        benchmark::DoNotOptimize(work->run(percent));
}

int main(int argc, char **argv) {
    for (const workload *list : {small_workloads, heap_workloads, long_workloads})
        for (const workload *work = list; work->name; work++)
            benchmark::RegisterBenchmark(work->name, measure, work);
    benchmark::Initialize(&argc, argv);
    benchmark::RunSpecifiedBenchmarks();
}
