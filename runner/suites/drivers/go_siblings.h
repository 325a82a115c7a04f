/* A sub-benchmark may use what an earlier one has left, as Get finds what Add has stored. Alone, it
 * would do other work. So the first few functions that its benchmark has given to b.Run go before
 * it, briefly, each in its latest case. The cases of one table need not follow each other. */
#pragma once

#include "runner/suites/drivers/tool.h"

/* With this variable, go-clock.go says on stdout which code each benchmark runs. */
#define GO_LISTS "WICK_GO_LISTS=1"

/* Sets `earlier` and extends the patterns of a listing's entries, which are in the order of its
 * output. */
bool go_siblings_find(const struct errand *listing, struct entry *entries, size_t count,
                      struct error *err);
/* After a run. An entry that worked in the listing, and has now failed, needs more of what went
 * before it there, and gets it. */
bool go_siblings_add_all(const struct errand *errand, bool *has_added, struct error *err);
/* After a run: the calls for which those that go before the entry can all be given time; 0 if it
 * has none. */
uint64_t go_siblings_count_calls(const struct errand *errand, const struct entry *entry);
/* Adds the variables with which go-clock.go keeps those brief that only go before. */
bool go_siblings_shorten(struct errand *errand, struct error *err);
