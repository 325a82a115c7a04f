/* Harnesses that wick drives: it starts their programs itself, for one benchmark and some
 * milliseconds at a time. A new tool is one file here and one row in catalogue.c. */
#pragma once

#include "runner/suite.h"

/* If the site's `harness:` line runs nothing but such programs, lists their benchmarks, and gives
 * the site a copy of its suite with the kind that drives them. Any other site is left as it is, and
 * so is one whose programs cannot be listed: running its line will show why. */
bool driver_adopt(struct site *site, struct error *err);
