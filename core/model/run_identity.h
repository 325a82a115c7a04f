/* Ids for runs that were not measured here. */
#pragma once

#include "core/model/run.h"

/* A hash of what the run holds, so that the same results get the same id. */
bool run_identify(struct run *run, struct error *err);
/* Keeps the benchmarks that match. A run that loses some is another run, and gets another id. */
bool run_filter(struct run *run, const char *filter, struct error *err);
