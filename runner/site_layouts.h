/* What traced runs have shown of a suite's code that has one layout. */
#pragma once

#include "runner/suite.h"

/* Whether a function has moved in a program or library that the head runs in one layout. */
bool site_has_moved(const struct site *base, const struct site *head);

/* Whether the files that the head uses are the base's, but for programs in which wick cannot tell
 * changed code from moved code: see image_compare. */
bool site_differs_only_opaquely(const struct site *base, const struct site *head);

/* Whether its programs are run as they were linked, since they do not work as their layouts. */
bool site_keeps_programs(const struct site *site);
