/* JSON through Jansson's tree. The strings are known to be UTF-8, so building does not check. */
#include "wick_codec.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

/* What older releases lack. */
#if JANSSON_VERSION_HEX < 0x020600
#define json_object_seed(seed) ((void)(seed))
#endif
#if JANSSON_VERSION_HEX < 0x020700
#define json_string_length(node) strlen(json_string_value(node))
#endif
#if JANSSON_VERSION_HEX < 0x020d00
static const char *jansson_version_str(void) {
    return JANSSON_VERSION;
}
#endif

enum { DUMP_FLAGS = JSON_COMPACT | JSON_ENCODE_ANY };

static bool is_unsigned(wick_value integer) {
    return integer.shape->kind == WICK_UINT64;
}

static json_t *build(wick_value value);

static json_t *build_items(wick_value value, json_t *node) {
    for (size_t i = 0; node && i < wick_count(value); i++) {
        json_t *item = build(wick_item(value, i));
        if (json_is_object(node) ? json_object_set_new_nocheck(node, wick_name(value, i), item)
                                 : json_array_append_new(node, item)) {
            json_decref(node);
            return NULL;
        }
    }
    return node;
}

static json_t *build(wick_value value) {
    wick_text text;
    switch (wick_kind_of(value)) {
    case WICK_NULL:
        return json_null();
    case WICK_BOOL:
        return json_boolean(wick_get_bool(value));
    case WICK_INT32:
    case WICK_INT64:
        return json_integer(wick_get_int(value));
    case WICK_DOUBLE:
        return json_real(wick_get_double(value));
    case WICK_LIST:
        return build_items(value, json_array());
    case WICK_RECORD:
        return build_items(value, json_object());
    default:
        return json_string_nocheck(wick_get_text(value, &text));
    }
}

static bool encode(wick_call *call, wick_value value) {
    json_t *tree = build(value);
    char *text = json_dumps(tree, DUMP_FLAGS);
    bool ok = text && wick_output(call, text, strlen(text));
    free(text);
    json_decref(tree);
    return ok;
}

#if JANSSON_VERSION_HEX >= 0x020a00
static bool encode_preallocated(wick_call *call, wick_value value) {
    json_t *tree = build(value);
    size_t size = json_dumpb(tree, call->buffer, call->buffer_size, DUMP_FLAGS);
    json_decref(tree);
    return size > 0 && size <= call->buffer_size && wick_output(call, call->buffer, size);
}
#endif

static int write_piece(const char *bytes, size_t size, void *call) {
    return wick_write(call, bytes, size) ? 0 : -1;
}

static bool encode_stream(wick_call *call, wick_value value) {
    json_t *tree = build(value);
    bool ok = json_dump_callback(tree, write_piece, call, DUMP_FLAGS) == 0;
    json_decref(tree);
    return ok;
}

static bool fill(wick_value value, json_t *node, wick_pool *pool) {
    size_t i = 0;
    const char *key;
    json_t *child;
    switch (json_typeof(node)) {
    case JSON_OBJECT:
        json_object_foreach(node, key, child) {
            if (!fill(wick_member(value, key, strlen(key), i++), child, pool))
                return false;
        }
        return true;
    case JSON_ARRAY:
        if (!wick_set_count(value, json_array_size(node), pool))
            return false;
        json_array_foreach(node, i, child) {
            if (!fill(wick_item(value, i), child, pool))
                return false;
        }
        return true;
    case JSON_STRING:
        return wick_set_text(value, json_string_value(node), json_string_length(node), pool);
    case JSON_INTEGER:
        return wick_set_int(value, json_integer_value(node));
    case JSON_REAL:
        return wick_set_double(value, json_real_value(node));
    case JSON_NULL:
        return wick_set_null(value);
    default:
        return wick_set_bool(value, json_is_true(node));
    }
}

static bool fill_and_free(wick_call *call, wick_value value, json_t *tree,
                          const json_error_t *error) {
    bool ok = tree ? fill(value, tree, call->pool) : wick_refuse(call, "%s", error->text);
    json_decref(tree);
    return ok;
}

static bool decode(wick_call *call, wick_value value, const char *bytes, size_t size) {
    json_error_t error;
    return fill_and_free(call, value, json_loadb(bytes, size, JSON_DECODE_ANY, &error), &error);
}

static size_t read_piece(void *bytes, size_t size, void *call) {
    return wick_read(call, bytes, size);
}

static bool decode_stream(wick_call *call, wick_value value) {
    json_error_t error;
    json_t *tree = json_load_callback(read_piece, call, JSON_DECODE_ANY, &error);
    return fill_and_free(call, value, tree, &error);
}

/* Left alone, Jansson seeds its hash at random, and no two processes would do the same work. */
static void *fix_hash_seed(void) {
    static char no_state;
    json_object_seed(1);
    return &no_state;
}

const struct wick_codec jansson_codecs[] = {
    {.name = "jansson",
     .library = "Jansson",
     .version = jansson_version_str,
     .open = fix_hash_seed,
     .encode = encode,
     .decode = decode,
     .encode_stream = encode_stream,
     .decode_stream = decode_stream,
     .quotes = is_unsigned},
#if JANSSON_VERSION_HEX >= 0x020a00
    {.name = "jansson-prealloc",
     .base = jansson_codecs,
     .open = fix_hash_seed,
     .encode = encode_preallocated,
     .quotes = is_unsigned},
#endif
    {0},
};
