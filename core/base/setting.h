/* A configuration file as a tree. Each layer reads its own section, and every mistake is reported
 * with the file and line. */
#pragma once

#include "core/base/arena.h"

enum setting_kind { SETTING_EMPTY, SETTING_TEXT, SETTING_LIST, SETTING_MAP };

struct setting {
    enum setting_kind kind;
    const char *key;  /* in a list, the list's key; "" at the top */
    const char *text; /* SETTING_TEXT only */
    struct setting *children;
    size_t child_count;
    const char *file;
    unsigned line;
};

/* NULL when `map` is NULL, is no map, or has no value for the key. */
const struct setting *setting_get(const struct setting *map, const char *key);

/* Whether two trees say the same. Either may be NULL. */
bool setting_equal(const struct setting *one, const struct setting *other);

/* Fails unless `map` is NULL, empty, or a map with no keys but `known` (which ends with NULL;
 * a NULL `known` allows any). The message names the nearest valid key. */
bool setting_check_map(const struct setting *map, const char *const *known, struct error *err);

/* Each reads map[key], and leaves the result untouched when the key is absent. */
bool setting_text(const struct setting *map, const char *key, const char **text, struct error *err);
bool setting_bool(const struct setting *map, const char *key, bool *value, struct error *err);
bool setting_count(const struct setting *map, const char *key, unsigned least, unsigned most,
                   unsigned *count, struct error *err);
bool setting_percent(const struct setting *map, const char *key, double *fraction,
                     struct error *err);
bool setting_duration(const struct setting *map, const char *key, double *seconds,
                      struct error *err);
bool setting_bytes(const struct setting *map, const char *key, double *bytes, struct error *err);
/* A list of strings, or a single one. */
bool setting_strings(struct arena *arena, const struct setting *map, const char *key,
                     struct strings *list, struct error *err);

/* `return fail_setting(err, setting, ...)` gives "FILE:LINE: message". */
#define fail_setting(err, setting, ...) \
    (error_set(err, __VA_ARGS__), fail_within(err, "%s:%u", (setting)->file, (setting)->line))
