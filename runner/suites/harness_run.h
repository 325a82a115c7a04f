/* One process of another tool, and the results that it gave. */
#pragma once

#include "formats/common/import.h"
#include "runner/suite.h"
#include "runner/suites/harness_filter.h"

struct harness_run {
    struct import import; /* has exactly one run */
    /* Set when the tool gave results but did not exit with 0, as when one of its tests fails. */
    const char *bad_exit;
};

/* Checks the options `output`, `format`, `unit` and `better`. */
bool harness_check_options(const struct suite *suite, struct error *err);
/* Fails when there are no results. */
bool harness_run(struct site *site, struct arena *arena, const struct harness_filter *filter,
                 struct harness_run *run, struct error *err);
