/* What Go's runtime says about itself on stderr, with GO_TRACES in $GODEBUG. */
#pragma once

#include "core/base/arena.h"

#define GO_TRACES "gctrace=1,schedtrace=1,scheddetail=1"

struct go_trace {
    /* Of the last collection with the largest heap. */
    double collection_seconds;
    double heap_goal; /* about as many bytes are allocated from one to the next */
    /* The program's own goroutines ran, or could have run, side by side for some time. */
    bool is_parallel;
    bool has_overlap; /* the same, if only for a moment */
};

/* Spoils `log`. */
bool go_trace_read(struct arena *arena, char *log, struct go_trace *trace, struct error *err);
