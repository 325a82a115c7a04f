/* What traced runs have shown of a suite's code and its layouts. */
#pragma once

#include "runner/suite.h"
#include "runner/survey/inventory.h"

/* One of the checkout's files that traced runs have used, or the layout that stands for it in the
 * site's round. False after the last. */
bool site_find_used_file(const struct site *site, size_t index, struct path *file);

/* Whether a function has moved in a program or library that the head runs in one layout. */
bool site_has_moved(const struct site *base, const struct site *head);

/* Whether the files that the head uses are the base's, but for programs in which wick cannot tell
 * changed code from moved code: see image_compare. */
bool site_differs_only_opaquely(const struct site *base, const struct site *head);

/* Whether its programs are run as they were linked, since they do not work as their layouts. */
bool site_keeps_programs(const struct site *site);

/* Whether its line has Go link the round's layout as it runs. */
bool site_links_go(const struct site *site);
