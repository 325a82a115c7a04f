/* A store that a server keeps open, with one connection that writes and several that read. */
#pragma once

#include "store/store.h"

/* Turns the file's journal into a write-ahead log, so that readers, a backup among them, and the
 * writer do not wait for each other. A commit is on disk when it returns. A file must have one
 * writer at most: SQLite before 3.51.3 can damage a log that two connections checkpoint. */
bool store_become_writer(struct store *store, struct error *err);
/* Whether the store_begin that has just failed met another program's lock, for which a writer waits
 * only a moment. */
bool store_met_lock(struct store *store);
/* Empties the log, where deleted rows linger. A reader that does not finish soon prevents that. */
bool store_empty_log(struct store *store, struct error *err);
/* From then on it refuses to write. */
bool store_become_reader(struct store *store, struct error *err);

/* Between the two, every read sees the same contents. */
bool store_begin_snapshot(struct store *store, struct error *err);
bool store_end_snapshot(struct store *store, struct error *err);

/* How many bytes of its file are in use, with those of the transaction under way. */
bool store_size(struct store *store, uint64_t *bytes, struct error *err);

/* Writes a snapshot to a new file, which is complete on its own. */
bool store_copy(struct store *store, const char *path, struct error *err);

/* The store's lists, a page at a time, in the order of arrival. A cursor misses nothing, and stays
 * good for as long as the row at which it stands. */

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

struct comparison_query {
    /* Words that must all occur in the pull request's "#NUMBER", title, branch or author, or in the
     * head's subject or SHA, in any case of ASCII. May be NULL. */
    const char *search;
    bool newest_first;
};
bool store_page_comparisons(struct store *store, struct arena *arena, struct comparison_query query,
                            struct page *page, struct comparison_entry **entries,
                            struct error *err);
bool store_page_records(struct store *store, struct arena *arena, struct page *page,
                        const char ***ids, struct error *err);

bool store_has_run(struct store *store, const char *id, bool *found, struct error *err);
bool store_has_comparison(struct store *store, const char *id, bool *found, struct error *err);
