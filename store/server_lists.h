/* What a server is known to hold: a copy of the ids in its lists of runs, comparisons and records.
 */
#pragma once

#include "store/store.h"

enum listed_kind { LISTED_RUNS, LISTED_COMPARISONS, LISTED_RECORDS };

struct server_list {
    struct store *store;
    enum listed_kind kind;
    int64_t number;
    const char *cursor; /* where the copy ends; NULL: at the start */
};

/* Starts an empty copy if there is none of the list at that URL. */
bool server_list_open(struct store *store, struct arena *arena, const char *url,
                      enum listed_kind kind, struct server_list *list, struct error *err);
/* Appends a page that ends at `cursor`, which the list borrows. */
bool server_list_extend(struct server_list *list, const struct strings *ids, const char *cursor,
                        struct error *err);
bool server_list_clear(struct server_list *list, struct error *err);

/* Append the ids that only the server has, and that only the store has, in the order in which they
 * arrived there. Comparisons of uncommitted work are not among the store's. */
bool server_list_incoming(const struct server_list *list, struct arena *arena, struct strings *ids,
                          struct error *err);
bool server_list_outgoing(const struct server_list *list, struct arena *arena, struct strings *ids,
                          struct error *err);
