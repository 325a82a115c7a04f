/* protobuf-c on an inferred schema, as a part of protobuf_c.c. What protoc-c generates is only
 * descriptors, which the library interprets. They are made here at run time, so the library does
 * the same work with no compiler. */
#pragma once

#include "generated_code.h"

#include <protobuf-c/protobuf-c.h>

struct binding {
    const struct wick_shape *shape;
    const ProtobufCMessageDescriptor *descriptor;
    bool (*to_message)(const void *data, void *message, wick_pool *pool);
    bool (*from_message)(void *data, const void *message, wick_pool *pool);
};

struct inferred_descriptor {
    ProtobufCMessageDescriptor descriptor; /* first, so that a message leads back here */
    const struct wick_shape *shape;
    ProtobufCIntRange ranges[2];
};

/* One field of a message. */
struct slot {
    union {
        size_t count;
        protobuf_c_boolean is_present;
    };
    union {
        void *pointer;
        uint64_t widest;
    };
};

struct inferred_message {
    ProtobufCMessage base;
    struct slot slots[];
};

/* Of zeroed memory, which is all that an inferred message needs. */
static void init_message(const ProtobufCMessageDescriptor *descriptor, ProtobufCMessage *message) {
    if (descriptor->message_init)
        descriptor->message_init(message);
    else
        message->descriptor = descriptor;
}

static const struct wick_shape *shape_of(const ProtobufCMessage *message) {
    return ((const struct inferred_descriptor *)message->descriptor)->shape;
}

static size_t element_size(const struct wick_shape *shape) {
    return shape->kind == WICK_RECORD ? sizeof(void *)
           : shape->kind == WICK_BOOL ? sizeof(protobuf_c_boolean)
                                      : shape->size;
}

static bool inferred_to_message(const void *data, void *out, wick_pool *pool);

static bool put_element(wick_value value, const ProtobufCFieldDescriptor *field, void *to,
                        wick_pool *pool) {
    const ProtobufCMessageDescriptor *descriptor = field->descriptor;
    ProtobufCMessage *inner;
    switch (value.shape->kind) {
    case WICK_RECORD:
        *(void **)to = inner = wick_pool_alloc(pool, 1, descriptor->sizeof_message);
        if (inner)
            inner->descriptor = descriptor;
        return inner && inferred_to_message(value.data, inner, pool);
    case WICK_STRING:
        *(const char **)to = wick_get_string(value);
        return true;
    case WICK_BOOL:
        *(protobuf_c_boolean *)to = wick_get_bool(value);
        return true;
    case WICK_INT32:
        return memcpy(to, value.data, sizeof(int32_t));
    default:
        return memcpy(to, value.data, sizeof(int64_t));
    }
}

static bool put_list(wick_value list, const ProtobufCFieldDescriptor *field, struct slot *slot,
                     wick_pool *pool) {
    const struct wick_shape *item = list.shape->item;
    slot->count = wick_count(list);
    if (item->kind != WICK_RECORD && item->kind != WICK_BOOL) {
        slot->pointer = ((struct wick_list *)list.data)->items;
        return true;
    }
    char *elements = slot->pointer = wick_pool_alloc(pool, slot->count, element_size(item));
    bool ok = elements != NULL;
    for (size_t i = 0; ok && i < slot->count; i++)
        ok = put_element(wick_item(list, i), field, elements + i * element_size(item), pool);
    return ok;
}

static bool inferred_to_message(const void *data, void *out, wick_pool *pool) {
    struct inferred_message *message = out;
    wick_value record = {shape_of(out), (void *)data};
    for (size_t i = 0; i < record.shape->field_count; i++) {
        const ProtobufCFieldDescriptor *field = &message->base.descriptor->fields[i];
        struct slot *slot = &message->slots[i];
        wick_value value = wick_item(record, i);
        if (wick_kind_of(value) == WICK_NULL)
            continue;
        slot->is_present = true;
        if (value.shape->item ? !put_list(value, field, slot, pool)
                              : !put_element(value, field, &slot->pointer, pool))
            return false;
    }
    return true;
}

static bool inferred_from_message(void *data, const void *in, wick_pool *pool);

static bool get_element(wick_value value, const void *from, wick_pool *pool) {
    switch (value.shape->kind) {
    case WICK_RECORD:
        return inferred_from_message(value.data, *(void *const *)from, pool);
    case WICK_STRING:
        return copy_string(value.data, *(char *const *)from, pool);
    case WICK_BOOL:
        *(bool *)value.data = *(const protobuf_c_boolean *)from;
        return true;
    case WICK_INT32:
        return memcpy(value.data, from, sizeof(int32_t));
    default:
        return memcpy(value.data, from, sizeof(int64_t));
    }
}

static bool get_field(wick_value value, const struct slot *slot, wick_pool *pool) {
    const struct wick_shape *shape = value.shape;
    bool is_pointer = shape->kind == WICK_STRING || shape->kind == WICK_RECORD;
    if (shape->null_offset && !(is_pointer ? slot->pointer != NULL : slot->is_present))
        return wick_set_null(value);
    if (!shape->item)
        return get_element(value, &slot->pointer, pool);
    const char *elements = slot->pointer;
    bool ok = make_list(value.data, slot->count, shape->item->size, pool);
    for (size_t i = 0; ok && i < slot->count; i++)
        ok = get_element(wick_item(value, i), elements + i * element_size(shape->item), pool);
    return ok;
}

static bool inferred_from_message(void *data, const void *in, wick_pool *pool) {
    const struct inferred_message *message = in;
    wick_value record = {shape_of(in), data};
    for (size_t i = 0; i < record.shape->field_count; i++)
        if (!get_field(wick_item(record, i), &message->slots[i], pool))
            return false;
    return true;
}

static ProtobufCType type_of(const struct wick_shape *shape) {
    switch (shape->kind) {
    case WICK_BOOL:
        return PROTOBUF_C_TYPE_BOOL;
    case WICK_INT32:
        return shape->has_negatives ? PROTOBUF_C_TYPE_SINT32 : PROTOBUF_C_TYPE_INT32;
    case WICK_INT64:
        return shape->has_negatives ? PROTOBUF_C_TYPE_SINT64 : PROTOBUF_C_TYPE_INT64;
    case WICK_UINT64:
        return PROTOBUF_C_TYPE_UINT64;
    case WICK_DOUBLE:
        return PROTOBUF_C_TYPE_DOUBLE;
    case WICK_STRING:
        return PROTOBUF_C_TYPE_STRING;
    default:
        return PROTOBUF_C_TYPE_MESSAGE;
    }
}

static const ProtobufCMessageDescriptor *describe(const struct wick_shape *record,
                                                  wick_pool *pool) {
    unsigned count = (unsigned)record->field_count;
    struct inferred_descriptor *made = wick_pool_alloc(pool, 1, sizeof *made);
    ProtobufCFieldDescriptor *fields = wick_pool_alloc(pool, count, sizeof *fields);
    if (!made || !fields)
        return NULL;
    for (unsigned i = 0; i < count; i++) {
        const struct wick_shape *shape = record->fields[i].shape;
        const struct wick_shape *element = shape->item ? shape->item : shape;
        bool is_packed =
            shape->item && element->kind != WICK_STRING && element->kind != WICK_RECORD;
        unsigned slot = offsetof(struct inferred_message, slots) + i * sizeof(struct slot);
        fields[i] = (ProtobufCFieldDescriptor){
            .name = record->fields[i].name,
            .id = i + 1,
            .label = shape->item          ? PROTOBUF_C_LABEL_REPEATED
                     : shape->null_offset ? PROTOBUF_C_LABEL_OPTIONAL
                                          : PROTOBUF_C_LABEL_REQUIRED,
            .type = type_of(element),
            .quantifier_offset = slot,
            .offset = slot + offsetof(struct slot, pointer),
            .flags = is_packed ? PROTOBUF_C_FIELD_FLAG_PACKED : 0,
        };
        if (element->kind == WICK_RECORD && !(fields[i].descriptor = describe(element, pool)))
            return NULL;
    }
    *made = (struct inferred_descriptor){
        .descriptor = {.magic = PROTOBUF_C__MESSAGE_DESCRIPTOR_MAGIC,
                       .name = "Inferred",
                       .sizeof_message =
                           sizeof(struct inferred_message) + count * sizeof(struct slot),
                       .n_fields = count,
                       .fields = fields,
                       .n_field_ranges = count > 0,
                       .field_ranges = made->ranges},
        .shape = record,
        .ranges = {{1, 0}, {0, count}},
    };
    return &made->descriptor;
}

static const void *bind_inferred(const struct wick_shape *shape, wick_pool *pool) {
    struct binding *binding = wick_pool_alloc(pool, 1, sizeof *binding);
    if (!binding)
        return NULL;
    *binding =
        (struct binding){shape, describe(shape, pool), inferred_to_message, inferred_from_message};
    return binding->descriptor ? binding : NULL;
}
