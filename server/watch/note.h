/* What becomes known of a commit after it was measured. Runs never change, so it is recorded as one
 * more run, without measurements, which travels wherever runs do. */
#pragma once

#include "store/store.h"

struct commit_news {
    const char *tag; /* may be NULL */
    bool is_on_main;
};

/* Adds nothing if the commit's runs say so already, or if it has none. */
bool note_commit(struct store *store, const char *sha, struct commit_news news, struct error *err);
