/* JSON through json-c's tree, in which null is a NULL pointer. */
#include "wick_codec.h"

#include <json-c/json.h>
#include <string.h>

/* Before 0.15, an array cannot be told its size. */
#if JSON_C_MAJOR_VERSION == 0 && JSON_C_MINOR_VERSION < 15
#define json_object_new_array_ext(room) json_object_new_array()
#endif

enum {
    DEPTH = 256,
    PRINT_FLAGS = JSON_C_TO_STRING_PLAIN | JSON_C_TO_STRING_NOSLASHESCAPE,
    KEY_FLAGS = JSON_C_OBJECT_ADD_KEY_IS_NEW | JSON_C_OBJECT_KEY_IS_CONSTANT,
};

static json_object *new_node(wick_value value) {
    wick_text text;
    switch (wick_kind_of(value)) {
    case WICK_NULL:
        return NULL;
    case WICK_BOOL:
        return json_object_new_boolean(wick_get_bool(value));
    case WICK_INT32:
    case WICK_INT64:
        return json_object_new_int64(wick_get_int(value));
    case WICK_UINT64:
        return json_object_new_uint64(wick_get_uint(value));
    case WICK_DOUBLE:
        return json_object_new_double(wick_get_double(value));
    case WICK_LIST:
        return json_object_new_array_ext(wick_count(value) ? (int)wick_count(value) : 1);
    case WICK_RECORD:
        return json_object_new_object();
    default:
        return json_object_new_string(wick_get_text(value, &text));
    }
}

/* The caller frees `*node`, also after a failure. */
static bool build(wick_value value, json_object **node) {
    *node = new_node(value);
    if (!*node)
        return wick_kind_of(value) == WICK_NULL;
    bool is_record = value.shape->kind == WICK_RECORD;
    for (size_t i = 0; i < wick_count(value); i++) {
        json_object *item;
        if (!build(wick_item(value, i), &item) ||
            (is_record ? json_object_object_add_ex(*node, wick_name(value, i), item, KEY_FLAGS)
                       : json_object_array_add(*node, item)) != 0) {
            json_object_put(item);
            return false;
        }
    }
    return true;
}

static bool encode(wick_call *call, wick_value value) {
    json_object *tree;
    size_t size = 0;
    const char *text =
        build(value, &tree) ? json_object_to_json_string_length(tree, PRINT_FLAGS, &size) : NULL;
    bool ok = text && wick_output(call, text, size);
    json_object_put(tree);
    return ok;
}

static bool fill(wick_value value, json_object *node, wick_pool *pool) {
    size_t i = 0;
    json_object_iter member;
    switch (json_object_get_type(node)) {
    case json_type_object:
        json_object_object_foreachC(node, member) {
            if (!fill(wick_member(value, member.key, strlen(member.key), i++), member.val, pool))
                return false;
        }
        return true;
    case json_type_array:
        if (!wick_set_count(value, json_object_array_length(node), pool))
            return false;
        for (; i < wick_count(value); i++)
            if (!fill(wick_item(value, i), json_object_array_get_idx(node, i), pool))
                return false;
        return true;
    case json_type_string:
        return wick_set_text(value, json_object_get_string(node), json_object_get_string_len(node),
                             pool);
    case json_type_int:
        return value.shape->kind == WICK_UINT64 ? wick_set_uint(value, json_object_get_uint64(node))
                                                : wick_set_int(value, json_object_get_int64(node));
    case json_type_double:
        return wick_set_double(value, json_object_get_double(node));
    case json_type_boolean:
        return wick_set_bool(value, json_object_get_boolean(node));
    default:
        return wick_set_null(value);
    }
}

static bool fill_and_free(wick_call *call, wick_value value, json_object *tree) {
    enum json_tokener_error error = json_tokener_get_error(call->state);
    bool ok = error == json_tokener_success
                  ? fill(value, tree, call->pool)
                  : wick_refuse(call, "%s", json_tokener_error_desc(error));
    json_object_put(tree);
    json_tokener_reset(call->state);
    return ok;
}

/* Only the NUL tells the tokener that a number at the top has ended. */
static bool decode(wick_call *call, wick_value value, const char *bytes, size_t size) {
    return fill_and_free(call, value, json_tokener_parse_ex(call->state, bytes, (int)size + 1));
}

/* The default hash has a random seed, so no two processes would do the same work. */
static void *open_tokener(void) {
    json_global_set_string_hash(JSON_C_STR_HASH_PERLLIKE);
    return json_tokener_new_ex(DEPTH);
}

static void close_tokener(void *tokener) {
    json_tokener_free(tokener);
}

const struct wick_codec json_c_codecs[] = {
    {.name = "json-c",
     .library = "json-c",
     .version = json_c_version,
     .open = open_tokener,
     .close = close_tokener,
     .encode = encode,
     .decode = decode},
    {0},
};
