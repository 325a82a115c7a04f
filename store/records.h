/* Records, and the removal of results that one kind of them orders. */
#pragma once

#include "core/model/record.h"
#include "store/store.h"

/* One that is already there adds nothing. `added` may be NULL. A removal deletes its subject, a run
 * along with the reports of its comparison, and overwrites the space. Whoever adds a run from
 * elsewhere must first ask whether it was removed. */
bool store_add_record(struct store *store, const struct record *record, bool *added,
                      struct error *err);
/* Those of one kind (NULL: of all), oldest first. */
bool store_list_records(struct store *store, struct arena *arena, const char *kind,
                        struct record **records, size_t *count, struct error *err);
/* `record->json` is NULL if there is none. */
bool store_load_record(struct store *store, struct arena *arena, const char *id,
                       struct record *record, struct error *err);

bool store_was_removed(struct store *store, const char *id, bool *was_removed, struct error *err);
/* These three append ids. */
bool store_removed_ids(struct store *store, struct arena *arena, struct strings *ids,
                       struct error *err);
/* Of the runs and comparisons, stored or removed, that start with a prefix in lower case. */
bool store_find_ids(struct store *store, struct arena *arena, const char *prefix,
                    struct strings *ids, struct error *err);
/* Of a commit's runs, and the comparisons of which it is the head. */
bool store_ids_of_commit(struct store *store, struct arena *arena, const char *sha,
                         struct strings *ids, struct error *err);
