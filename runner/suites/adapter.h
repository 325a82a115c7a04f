/* Harnesses that take longer to start than to measure: pytest-benchmark, vitest and tinybench. An
 * adapter from libwick, loaded into the user's unchanged line, makes a worker of them. */
#pragma once

#include "runner/suite.h"

/* If an adapter may fit, runs the line once, quickly, with all of them loaded. If one has its
 * benchmarks, site->suite becomes a suite of another kind. `format` is that of the line's results,
 * for a second try once that is known; NULL for the first. */
bool adapter_adopt(struct site *site, const char *format, struct error *err);
