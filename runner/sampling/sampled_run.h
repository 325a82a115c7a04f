/* One run of a benchmark under runner/programs/sampler. */
#pragma once

#include "runner/sampling/recording.h"
#include "runner/suite.h"

/* An interpreter is seen from outside, as machine code, and from inside, by its own profiler. */
enum view { VIEW_NATIVE, VIEW_INTERPRETED, VIEW_COUNT };

/* One benchmark on one side. */
struct sampled_side {
    struct site site;
    struct subject subject;
    double operation_ns; /* as measured */
    struct recording views[VIEW_COUNT];
};

/* Adds to the side's samples. The benchmark runs for about `seconds`, or briefly if that is 0. */
bool sampled_run(struct arena *arena, struct sampled_side *side, double seconds, struct error *err);
