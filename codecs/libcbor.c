/* CBOR through libcbor's tree of items. */
#include "libcbor_layout.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

static void release(cbor_item_t *item) {
    if (item)
        cbor_decref(&item);
}

/* An item is written at the width it was built with, so build the narrowest. */
static cbor_item_t *build_integer(int64_t number) {
    uint64_t magnitude = magnitude_of(number);
    cbor_item_t *item = magnitude <= UINT8_MAX    ? cbor_build_uint8(magnitude)
                        : magnitude <= UINT16_MAX ? cbor_build_uint16(magnitude)
                        : magnitude <= UINT32_MAX ? cbor_build_uint32(magnitude)
                                                  : cbor_build_uint64(magnitude);
    if (item && number < 0)
        cbor_mark_negint(item);
    return item;
}

/* Takes over `item`. */
static cbor_item_t *tagged(uint64_t tag, cbor_item_t *item) {
    cbor_item_t *outer = item ? cbor_build_tag(tag, item) : NULL;
    release(item);
    return outer;
}

static cbor_item_t *build(wick_value value);

static bool add_item(cbor_item_t *parent, wick_value value, size_t index) {
    cbor_item_t *key = NULL, *item = build(wick_item(value, index));
    bool ok = item != NULL;
    if (value.shape->kind == WICK_RECORD) {
        key = cbor_build_stringn(wick_name(value, index), wick_name_length(value, index));
        ok = ok && key && cbor_map_add(parent, (struct cbor_pair){key, item});
    } else {
        ok = ok && cbor_array_push(parent, item);
    }
    release(key);
    release(item);
    return ok;
}

static cbor_item_t *build_items(wick_value value, cbor_item_t *parent) {
    for (size_t i = 0; parent && i < wick_count(value); i++) {
        if (!add_item(parent, value, i)) {
            release(parent);
            return NULL;
        }
    }
    return parent;
}

static cbor_item_t *build(wick_value value) {
    switch (wick_kind_of(value)) {
    case WICK_NULL:
        return cbor_new_null();
    case WICK_BOOL:
        return cbor_build_bool(wick_get_bool(value));
    case WICK_INT32:
    case WICK_INT64:
        return build_integer(wick_get_int(value));
    case WICK_UINT64:
        return cbor_build_uint64(wick_get_uint(value));
    case WICK_DOUBLE:
        return cbor_build_float8(wick_get_double(value));
    case WICK_STRING:
        return cbor_build_string(wick_get_string(value));
    case WICK_DATETIME:
        return tagged(TAG_EPOCH_SECONDS, cbor_build_float8(seconds_of(value)));
    case WICK_GUID:
        return tagged(TAG_UUID, cbor_build_bytestring(value.data, value.shape->size));
    case WICK_BYTES:
        return cbor_build_bytestring(value.data, value.shape->size);
    case WICK_LIST:
        return build_items(value, cbor_new_definite_array(wick_count(value)));
    default:
        return build_items(value, cbor_new_definite_map(wick_count(value)));
    }
}

static bool encode(wick_call *call, wick_value value) {
    cbor_item_t *tree = build(value);
    unsigned char *bytes = NULL;
    size_t capacity, size = tree ? cbor_serialize_alloc(tree, &bytes, &capacity) : 0;
    bool ok = size > 0 && wick_output(call, bytes, size);
    free(bytes);
    release(tree);
    return ok;
}

static bool fill(wick_value value, const cbor_item_t *item, wick_pool *pool);

static bool fill_list(wick_value list, const cbor_item_t *array, wick_pool *pool) {
    size_t count = cbor_array_size(array);
    cbor_item_t **items = cbor_array_handle(array);
    bool ok = wick_set_count(list, count, pool);
    for (size_t i = 0; ok && i < count; i++)
        ok = fill(wick_item(list, i), items[i], pool);
    return ok;
}

static bool fill_record(wick_value record, const cbor_item_t *map, wick_pool *pool) {
    const struct cbor_pair *pair = cbor_map_handle(map);
    for (size_t i = 0, count = cbor_map_size(map); i < count; i++, pair++) {
        if (!cbor_isa_string(pair->key))
            return false;
        const char *name = (const char *)cbor_string_handle(pair->key);
        if (!fill(wick_member(record, name, cbor_string_length(pair->key), i), pair->value, pool))
            return false;
    }
    return true;
}

static bool fill_tagged(wick_value value, const cbor_item_t *tag, wick_pool *pool) {
    cbor_item_t *inner = cbor_tag_item(tag);
    bool ok = fill(value, inner, pool);
    release(inner);
    return ok;
}

static bool fill(wick_value value, const cbor_item_t *item, wick_pool *pool) {
    switch (cbor_typeof(item)) {
    case CBOR_TYPE_UINT:
    case CBOR_TYPE_NEGINT:
        return set_integer(value, cbor_isa_negint(item), cbor_get_int(item));
    case CBOR_TYPE_BYTESTRING:
        return wick_set_bytes(value, cbor_bytestring_handle(item), cbor_bytestring_length(item));
    case CBOR_TYPE_STRING:
        return wick_set_text(value, (const char *)cbor_string_handle(item),
                             cbor_string_length(item), pool);
    case CBOR_TYPE_ARRAY:
        return fill_list(value, item, pool);
    case CBOR_TYPE_MAP:
        return fill_record(value, item, pool);
    case CBOR_TYPE_TAG:
        return fill_tagged(value, item, pool);
    default:
        if (!cbor_float_ctrl_is_ctrl(item))
            return set_float(value, cbor_float_get_float(item));
        return cbor_is_bool(item) ? wick_set_bool(value, cbor_get_bool(item))
                                  : wick_set_null(value);
    }
}

static bool decode(wick_call *call, wick_value value, const char *bytes, size_t size) {
    struct cbor_load_result result;
    cbor_item_t *tree = cbor_load((cbor_data)bytes, size, &result);
    bool ok = tree ? fill(value, tree, call->pool)
                   : wick_refuse(call, "libcbor error %d", (int)result.error.code);
    release(tree);
    return ok;
}

/* libcbor has no function for this, but its file is named libcbor.so.VERSION. */
static const char *loaded_version(void) {
    static char path[PATH_MAX];
    Dl_info library;
    const void *symbol = dlsym(RTLD_NEXT, "cbor_load");
    bool is_found = symbol && dladdr(symbol, &library) && realpath(library.dli_fname, path);
    const char *suffix = is_found ? strstr(strrchr(path, '/'), ".so.") : NULL;
    return suffix ? suffix + strlen(".so.") : CBOR_VERSION;
}

const struct wick_codec libcbor_codecs[] = {
    {.name = "libcbor",
     .library = "libcbor",
     .version = loaded_version,
     .encode = encode,
     .decode = decode},
    {0},
};
