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
/* From then on it refuses to write. */
bool store_become_reader(struct store *store, struct error *err);

/* Between the two, every read sees the same contents. */
bool store_begin_snapshot(struct store *store, struct error *err);
bool store_end_snapshot(struct store *store, struct error *err);

/* Writes a snapshot to a new file, which is complete on its own. */
bool store_copy(struct store *store, const char *path, struct error *err);
