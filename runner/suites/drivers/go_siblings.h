/* A sub-benchmark may use what an earlier one has left, as Get finds what Add has stored. Alone, it
 * would do other work. So the last few of its benchmark that run other code go before it, briefly.
 * The cases of one table share their code, and need not follow each other. */
#pragma once

#include "runner/suites/drivers/tool.h"

/* With this variable, go-clock.go says on stdout which code each benchmark runs. */
#define GO_LISTS "WICK_GO_LISTS=1"

/* Sets `earlier` and extends the patterns of a listing's entries, which are in the order of its
 * output. */
bool go_siblings_find(const struct errand *listing, struct entry *entries, size_t count,
                      struct error *err);
/* Adds the variable with which go-clock.go keeps those brief that only go before. */
bool go_siblings_shorten(struct errand *errand, struct error *err);
