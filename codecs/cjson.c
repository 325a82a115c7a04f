/* JSON through cJSON's tree. `cjson` makes the same calls in every release from 1.0 on, so that a
 * trend shows the library's changes and not the adapter's. */
#include "wick_codec.h"

#include <cJSON.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

/* 0 before 1.3, which is the first to say. */
#ifdef CJSON_VERSION_MAJOR
#define RELEASE (CJSON_VERSION_MAJOR * 10000 + CJSON_VERSION_MINOR * 100 + CJSON_VERSION_PATCH)
#else
#define RELEASE 0
#define cJSON_Version NULL
#endif
#if RELEASE < 10713
#define cJSON_ParseWithLength(bytes, size) ((void)(size), cJSON_Parse(bytes))
#endif

/* cJSON's numbers are doubles, printed to 15 digits. Longer integers travel as strings, as its
 * users have to send them. */
static bool is_too_long(wick_value integer) {
    return integer.shape->kind == WICK_UINT64 || wick_get_int(integer) <= -1000000000000000 ||
           wick_get_int(integer) >= 1000000000000000;
}

typedef cJSON *string_maker(const char *text);

static cJSON *build(wick_value value, string_maker *make_string);

/* The tree borrows its keys. */
static cJSON *build_items(wick_value value, cJSON *node, string_maker *make_string) {
    bool is_record = value.shape->kind == WICK_RECORD;
    for (size_t i = 0; node && i < wick_count(value); i++) {
        cJSON *item = build(wick_item(value, i), make_string);
        if (!item) {
            cJSON_Delete(node);
            return NULL;
        }
        if (is_record)
            cJSON_AddItemToObjectCS(node, wick_name(value, i), item);
        else
            cJSON_AddItemToArray(node, item);
    }
    return node;
}

static cJSON *build(wick_value value, string_maker *make_string) {
    wick_text text;
    switch (wick_kind_of(value)) {
    case WICK_NULL:
        return cJSON_CreateNull();
    case WICK_BOOL:
        return cJSON_CreateBool(wick_get_bool(value));
    case WICK_INT32:
    case WICK_INT64:
        return is_too_long(value) ? cJSON_CreateString(wick_get_text(value, &text))
                                  : cJSON_CreateNumber((double)wick_get_int(value));
    case WICK_DOUBLE:
        return cJSON_CreateNumber(wick_get_double(value));
    case WICK_STRING:
        return make_string(wick_get_string(value));
    case WICK_LIST:
        return build_items(value, cJSON_CreateArray(), make_string);
    case WICK_RECORD:
        return build_items(value, cJSON_CreateObject(), make_string);
    default:
        return cJSON_CreateString(wick_get_text(value, &text));
    }
}

static bool encode(wick_call *call, wick_value value) {
    cJSON *tree = build(value, cJSON_CreateString);
    char *text = tree ? cJSON_PrintUnformatted(tree) : NULL;
    bool ok = text && wick_output(call, text, strlen(text));
    free(text);
    cJSON_Delete(tree);
    return ok;
}

#if RELEASE >= 10700
static bool encode_preallocated(wick_call *call, wick_value value) {
    cJSON *tree = build(value, cJSON_CreateStringReference);
    int room = call->buffer_size < INT_MAX ? (int)call->buffer_size : INT_MAX;
    bool ok = tree && cJSON_PrintPreallocated(tree, call->buffer, room, false);
    cJSON_Delete(tree);
    return ok && wick_output(call, call->buffer, strlen(call->buffer));
}
#endif

static bool fill(wick_value value, cJSON *node, wick_pool *pool) {
    int type = node->type & 0xff; /* the other bits say what the node borrows */
    if (type == cJSON_String)
        return wick_set_text(value, node->valuestring, strlen(node->valuestring), pool);
    if (type == cJSON_Number)
        return wick_set_double(value, node->valuedouble);
    if (type == cJSON_True || type == cJSON_False)
        return wick_set_bool(value, type == cJSON_True);
    if (type == cJSON_NULL)
        return wick_set_null(value);

    bool is_array = type == cJSON_Array;
    if (is_array && !wick_set_count(value, cJSON_GetArraySize(node), pool))
        return false;
    size_t i = 0;
    cJSON *child;
    cJSON_ArrayForEach (child, node) {
        wick_value item = is_array ? wick_item(value, i)
                                   : wick_member(value, child->string, strlen(child->string), i);
        if (!fill(item, child, pool))
            return false;
        i++;
    }
    return true;
}

static bool decode(wick_call *call, wick_value value, const char *bytes, size_t size) {
    cJSON *tree = cJSON_ParseWithLength(bytes, size);
    bool ok = tree ? fill(value, tree, call->pool) : wick_refuse(call, "cJSON cannot parse it");
    cJSON_Delete(tree);
    return ok;
}

const struct wick_codec cjson_codecs[] = {
    {.name = "cjson",
     .library = "cJSON",
     .version = cJSON_Version,
     .encode = encode,
     .decode = decode,
     .rounds_doubles = true,
     .quotes = is_too_long},
#if RELEASE >= 10700
    {.name = "cjson-prealloc",
     .base = cjson_codecs,
     .encode = encode_preallocated,
     .quotes = is_too_long},
#endif
    {0},
};
