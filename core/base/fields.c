#include "core/base/fields.h"

#include "core/model/run.h"

#include <math.h>

void fields_reject(struct fields *fields, const char *key, const char *expected) {
    fields->ok = fields->ok && fail(fields->err, "'%s' is not %s", key, expected);
}

/* NULL when the value is absent, null or of the wrong type. */
static const cJSON *check_type(struct fields *fields, const char *key, const cJSON *value,
                               cJSON_bool (*has_type)(const cJSON *), const char *expected) {
    if (!fields->ok || !value || cJSON_IsNull(value))
        return NULL;
    if (has_type(value))
        return value;
    fields_reject(fields, key, expected);
    return NULL;
}

static const cJSON *get_typed(struct fields *fields, const char *key,
                              cJSON_bool (*has_type)(const cJSON *), const char *expected) {
    return check_type(fields, key, json_get(fields->object, key), has_type, expected);
}

struct fields fields_of(struct arena *arena, const cJSON *object, const char *name,
                        struct error *err) {
    struct fields fields = {arena, cJSON_IsObject(object) ? object : NULL, err, true};
    if (!fields.object)
        fields_reject(&fields, name, "an object");
    return fields;
}

struct fields fields_within(struct fields *outer, const char *key) {
    const cJSON *object = get_typed(outer, key, cJSON_IsObject, "an object");
    return (struct fields){outer->arena, object, outer->err, outer->ok};
}

bool fields_have(const struct fields *fields, const char *key) {
    const cJSON *value = json_get(fields->object, key);
    return value && !cJSON_IsNull(value);
}

const cJSON *fields_list(struct fields *fields, const char *key) {
    return get_typed(fields, key, cJSON_IsArray, "a list");
}

const char *fields_text(struct fields *fields, const char *key) {
    const cJSON *value = get_typed(fields, key, cJSON_IsString, "a string");
    const char *text = value ? arena_text(fields->arena, value->valuestring) : NULL;
    if (value && !text)
        fields->ok = fail_memory(fields->err);
    return text;
}

const char *fields_required_text(struct fields *fields, const char *key) {
    const char *text = fields_text(fields, key);
    fields->ok = fields->ok && (text || fail(fields->err, "'%s' is missing", key));
    return text;
}

const char *fields_sha(struct fields *fields, const char *key) {
    const char *sha = fields_text(fields, key);
    if (sha && !sha_is_valid(sha))
        fields_reject(fields, key, "a full commit SHA");
    return sha;
}

struct strings fields_strings(struct fields *fields, const char *key) {
    struct strings list = {0};
    const cJSON *items = fields_list(fields, key);
    const cJSON *item;
    cJSON_ArrayForEach (item, items) {
        if (!cJSON_IsString(item))
            fields_reject(fields, key, "a list of strings");
        fields->ok =
            fields->ok && strings_add(fields->arena, &list,
                                      arena_text(fields->arena, item->valuestring), fields->err);
    }
    return list;
}

bool fields_bool(struct fields *fields, const char *key, bool otherwise) {
    const cJSON *value = get_typed(fields, key, cJSON_IsBool, "true or false");
    return value ? cJSON_IsTrue(value) : otherwise;
}

static cJSON_bool is_finite_number(const cJSON *value) {
    return cJSON_IsNumber(value) && isfinite(value->valuedouble);
}

double fields_item(struct fields *fields, const char *key, const cJSON *item, double otherwise) {
    item = check_type(fields, key, item, is_finite_number, "a list of finite numbers");
    return item ? item->valuedouble : otherwise;
}

double fields_number(struct fields *fields, const char *key, double otherwise) {
    const cJSON *value = get_typed(fields, key, is_finite_number, "a finite number");
    return value ? value->valuedouble : otherwise;
}

double fields_between(struct fields *fields, const char *key, double least, double most) {
    double number = fields_number(fields, key, 0);
    if (number >= least && number <= most)
        return number;
    fields->ok = fields->ok && fail(fields->err, "'%s' is out of range", key);
    return 0;
}

int64_t fields_whole(struct fields *fields, const char *key, double least, double most) {
    double number = fields_between(fields, key, least, most);
    if (number != floor(number))
        fields_reject(fields, key, "a whole number");
    return (int64_t)number;
}
