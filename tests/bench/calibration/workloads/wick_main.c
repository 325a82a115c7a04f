#include "workload.h"

#include <wick.h>

static void measure(wick_timer *timer) {
    const struct workload *workload = wick_context(timer);
    unsigned percent = work_percent(workload->name);
    if (workload->set_up)
        workload->set_up();
    while (wick_loop(timer))
        wick_keep(workload->run(percent));
}

int main(int argc, char **argv) {
    const struct workload *lists[] = {small_workloads, heap_workloads, long_workloads};
    for (size_t i = 0; i < 3; i++)
        for (const struct workload *workload = lists[i]; workload->name; workload++)
            wick_add_with(workload->name, measure, (void *)workload);
    return wick_main(argc, argv);
}
