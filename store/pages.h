/* The store's lists, a page at a time, in the order of arrival. Rows are only ever added, so a
 * cursor stays good for as long as its store, and misses nothing. */
#pragma once

#include "store/store.h"

enum cursor_fault { CURSOR_SOUND, CURSOR_MALFORMED, CURSOR_STALE };

struct page {
    size_t limit;       /* a page of very large items holds fewer, but at least one */
    const char *cursor; /* where the last page ended (NULL: at the start), and then this one */
    size_t count;
    bool more;
    enum cursor_fault fault; /* set if the cursor is why reading failed */
};

/* Without testbeds and measurements. `commit` is the start of a SHA, or NULL for all. */
bool store_page_runs(struct store *store, struct arena *arena, const char *commit,
                     struct page *page, struct run **runs, struct error *err);
/* Each name and metric once, as last described, and without samples. */
bool store_page_benchmarks(struct store *store, struct arena *arena, struct page *page,
                           struct measurement **benchmarks, struct error *err);
bool store_page_comparisons(struct store *store, struct arena *arena, struct page *page,
                            struct comparison_entry **entries, struct error *err);

bool store_has_run(struct store *store, const char *id, bool *found, struct error *err);
bool store_has_comparison(struct store *store, const char *id, bool *found, struct error *err);
