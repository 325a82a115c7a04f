/* What the codecs share that copy between the native structs and generated ones. */
#pragma once

#include "wick_codec.h"
#include "wick_fixtures.h"

#include <string.h>

/* The fields of a game that have the same name in both. */
#define PLAIN_GAME_FIELDS(DO)                                                                    \
    DO(ranked), DO(rated), DO(finished), DO(overtime), DO(streamed), DO(disputed), DO(archived), \
        DO(id), DO(seed), DO(duration_us), DO(round), DO(home_score), DO(away_score)
#define NULLABLE_GAME_FIELDS(DO) DO(spectators), DO(table), DO(handicap), DO(started), DO(cancelled)

static inline bool copy_text(const char **to, const char *text, size_t length, wick_pool *pool) {
    char *copy = (char *)wick_pool_alloc(pool, length + 1, 1);
    *to = copy;
    return copy && memcpy(copy, text, length);
}

static inline bool copy_string(const char **to, const char *text, wick_pool *pool) {
    return copy_text(to, text, strlen(text), pool);
}

static inline bool make_list(struct wick_list *list, size_t count, size_t size, wick_pool *pool) {
    list->items = wick_pool_alloc(pool, count, size);
    list->count = list->items ? count : 0;
    return list->items != NULL;
}
