/* Checked reading of a JSON object's fields, for documents that wick wrote and cannot trust.
 *
 * Null is the same as absent, and reads as zero, NULL or `otherwise`. The first mistake is kept, so
 * a function reads all its fields and checks `ok` once. Text is copied into the arena. */
#pragma once

#include "core/base/json.h"

#include <stdint.h>

struct fields {
    struct arena *arena;
    const cJSON *object; /* NULL: every field is absent */
    struct error *err;
    bool ok;
};

/* `name` is what messages call the object. */
struct fields fields_of(struct arena *arena, const cJSON *object, const char *name,
                        struct error *err);
/* The fields of an object that may be absent. Its `ok` starts from the outer one's. */
struct fields fields_within(struct fields *outer, const char *key);
/* "'KEY' is not EXPECTED", unless there is an earlier mistake. */
void fields_reject(struct fields *fields, const char *key, const char *expected);

bool fields_have(const struct fields *fields, const char *key);
const cJSON *fields_list(struct fields *fields, const char *key);
const char *fields_text(struct fields *fields, const char *key);
const char *fields_required_text(struct fields *fields, const char *key);
const char *fields_sha(struct fields *fields, const char *key);
struct strings fields_strings(struct fields *fields, const char *key);
bool fields_bool(struct fields *fields, const char *key, bool otherwise);
/* Numbers must be finite. */
double fields_number(struct fields *fields, const char *key, double otherwise);
double fields_between(struct fields *fields, const char *key, double least, double most);
int64_t fields_whole(struct fields *fields, const char *key, double least, double most);
/* A number that is an item of the list `key`. */
double fields_item(struct fields *fields, const char *key, const cJSON *item, double otherwise);
