/* What `wick doctor` finds out about a machine. */
#pragma once

#include "core/model/comparison.h"

struct checkup_workload {
    const char *name;
    enum verdict verdict; /* of the code against itself */
    struct estimate estimate;
    unsigned rounds;
    double detectable; /* the smallest slowdown that this many rounds would block */
};

struct checkup {
    struct testbed testbed;
    const char *counter; /* "perf_event" or "callgrind"; NULL: none */
    double steal;        /* the share of CPU time that the hypervisor took during the trial */
    double threshold;
    struct checkup_workload *workloads;
    size_t workload_count;
    double detectable; /* the largest of the workloads' */
    double seconds;
};
