/* JSON through cJSON's tree. */
#include "wick_codec.h"

#include <cJSON.h>
#include <limits.h>
#include <string.h>

/* cJSON's numbers are doubles, printed to 15 digits. Longer integers travel as strings, as its
 * users have to send them. */
static bool fits_number(int64_t number) {
    return number > -1000000000000000 && number < 1000000000000000;
}

static cJSON *build(wick_value value);

static cJSON *build_items(wick_value value, cJSON *node) {
    bool is_record = value.shape->kind == WICK_RECORD;
    for (size_t i = 0; node && i < wick_count(value); i++) {
        cJSON *item = build(wick_item(value, i));
        if (is_record ? !cJSON_AddItemToObject(node, wick_name(value, i), item)
                      : !cJSON_AddItemToArray(node, item)) {
            cJSON_Delete(item);
            cJSON_Delete(node);
            return NULL;
        }
    }
    return node;
}

static cJSON *build(wick_value value) {
    wick_text text;
    switch (wick_kind_of(value)) {
    case WICK_NULL:
        return cJSON_CreateNull();
    case WICK_BOOL:
        return cJSON_CreateBool(wick_get_bool(value));
    case WICK_INT32:
    case WICK_INT64:
        return fits_number(wick_get_int(value)) ? cJSON_CreateNumber((double)wick_get_int(value))
                                                : cJSON_CreateString(wick_get_text(value, &text));
    case WICK_DOUBLE:
        return cJSON_CreateNumber(wick_get_double(value));
    case WICK_LIST:
        return build_items(value, cJSON_CreateArray());
    case WICK_RECORD:
        return build_items(value, cJSON_CreateObject());
    default:
        return cJSON_CreateString(wick_get_text(value, &text));
    }
}

static bool encode(wick_call *call, wick_value value) {
    cJSON *tree = build(value);
    char *text = cJSON_PrintUnformatted(tree);
    bool ok = text && wick_output(call, text, strlen(text));
    cJSON_free(text);
    cJSON_Delete(tree);
    return ok;
}

static bool encode_preallocated(wick_call *call, wick_value value) {
    cJSON *tree = build(value);
    int room = call->buffer_size < INT_MAX ? (int)call->buffer_size : INT_MAX;
    bool ok = cJSON_PrintPreallocated(tree, call->buffer, room, false);
    cJSON_Delete(tree);
    return ok && wick_output(call, call->buffer, strlen(call->buffer));
}

static bool fill(wick_value value, const cJSON *node, wick_pool *pool) {
    if (cJSON_IsString(node))
        return wick_set_text(value, node->valuestring, strlen(node->valuestring), pool);
    if (cJSON_IsNumber(node))
        return wick_set_double(value, node->valuedouble);
    if (cJSON_IsBool(node))
        return wick_set_bool(value, cJSON_IsTrue(node));
    if (cJSON_IsNull(node))
        return wick_set_null(value);

    bool is_array = cJSON_IsArray(node);
    if (is_array && !wick_set_count(value, cJSON_GetArraySize(node), pool))
        return false;
    size_t i = 0;
    const cJSON *child;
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
     .rounds_doubles = true},
    {.name = "cjson-prealloc", .base = cjson_codecs, .encode = encode_preallocated},
    {0},
};
