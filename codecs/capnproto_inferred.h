/* Cap'n Proto on an inferred schema, laid out as its compiler would: the fields in their order,
 * then an "is null" flag for each nullable number or boolean. Anything else that is null is a null
 * pointer. */
#pragma once

#include "cxx_codec.h"

#include <capnp/any.h>
#include <stdexcept>

namespace inferred {

using capnp::AnyPointer;
using capnp::AnyStruct;

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "numbers are copied as they are");

struct Layout;

struct Field {
    unsigned at; /* the bit of a scalar, or the number of a pointer */
    unsigned null_bit;
    const Layout *inner; /* of a record, or of a list's records */
};

struct Layout {
    uint16_t words, pointers;
    Field *fields;
};

/* The widest come first, so each field starts where the last one ended. */
inline const Layout *lay_out(const wick_shape &shape, wick_pool *pool) {
    const wick_shape &record = shape.item ? *shape.item : shape;
    if (record.kind != WICK_RECORD)
        return nullptr;
    auto *fields = allocate<Field>(pool, record.field_count);
    unsigned bits = 0;
    uint16_t pointers = 0;
    for (size_t i = 0; i < record.field_count; i++) {
        const wick_shape &field = *record.fields[i].shape;
        fields[i] = {is_inline(field) ? bits : pointers++, 0, lay_out(field, pool)};
        if (is_inline(field))
            bits += field.kind == WICK_BOOL ? 1 : field.kind == WICK_INT32 ? 32 : 64;
    }
    for (size_t i = 0; i < record.field_count; i++)
        if (is_inline(*record.fields[i].shape) && record.fields[i].shape->null_offset)
            fields[i].null_bit = bits++;
    return new (allocate<Layout>(pool, 1)) Layout{uint16_t((bits + 63) / 64), pointers, fields};
}

inline const void *bind(const wick_shape *shape, wick_pool *pool) try {
    return lay_out(*shape, pool);
} catch (const std::bad_alloc &) {
    return nullptr;
}

inline const Layout *layout_of(wick_call *call) {
    return static_cast<const Layout *>(call->schema);
}

inline void write_part(AnyPointer::Builder out, wick_value value, const Layout *layout);

inline void write_struct(AnyStruct::Builder out, wick_value record, const Layout &layout) {
    kj::byte *data = out.getDataSection().begin();
    auto pointers = out.getPointerSection();
    for (size_t i = 0; i < wick_count(record); i++) {
        wick_value value = wick_item(record, i);
        const Field &field = layout.fields[i];
        bool is_null = wick_kind_of(value) == WICK_NULL;
        if (!is_inline(*value.shape)) {
            if (!is_null)
                write_part(pointers[field.at], value, field.inner);
        } else if (is_null) {
            data[field.null_bit / 8] |= 1 << field.null_bit % 8;
        } else if (value.shape->kind == WICK_BOOL) {
            data[field.at / 8] |= wick_get_bool(value) << field.at % 8;
        } else {
            with_scalar_type(*value.shape, [&](auto zero) {
                memcpy(data + field.at / 8, value.data, sizeof zero);
            });
        }
    }
}

/* A string, a list or a record. */
inline void write_part(AnyPointer::Builder out, wick_value value, const Layout *layout) {
    if (value.shape->kind == WICK_STRING)
        return out.setAs<capnp::Text>(wick_get_string(value));
    if (!value.shape->item)
        return write_struct(out.initAsAnyStruct(layout->words, layout->pointers), value, *layout);
    unsigned count = wick_count(value);
    if (layout) {
        auto items = out.initAsListOfAnyStruct(layout->words, layout->pointers, count);
        for (unsigned i = 0; i < count; i++)
            write_struct(items[i], wick_item(value, i), *layout);
    } else if (value.shape->item->kind == WICK_STRING) {
        auto items = out.initAs<capnp::List<capnp::Text>>(count);
        for (unsigned i = 0; i < count; i++)
            items.set(i, wick_get_string(wick_item(value, i)));
    } else {
        with_scalar_type(*value.shape->item, [&](auto zero) {
            auto items = out.initAs<capnp::List<decltype(zero)>>(count);
            for (unsigned i = 0; i < count; i++)
                items.set(i, native<decltype(zero)>(wick_item(value, i)));
        });
    }
}

inline void read_part(AnyPointer::Reader in, wick_value value, const Layout *layout,
                      wick_pool *pool);

inline void read_struct(AnyStruct::Reader in, wick_value record, const Layout &layout,
                        wick_pool *pool) {
    auto data = in.getDataSection();
    auto pointers = in.getPointerSection();
    if (data.size() < layout.words * sizeof(capnp::word) || pointers.size() < layout.pointers)
        throw std::length_error("a struct is smaller than its schema");
    auto bit = [&](unsigned at) -> bool { return data.begin()[at / 8] >> at % 8 & 1; };
    for (size_t i = 0; i < wick_count(record); i++) {
        wick_value value = wick_item(record, i);
        const Field &field = layout.fields[i];
        bool scalar = is_inline(*value.shape);
        if (value.shape->null_offset &&
            (scalar ? bit(field.null_bit) : pointers[field.at].isNull()))
            wick_set_null(value);
        else if (!scalar)
            read_part(pointers[field.at], value, field.inner, pool);
        else if (value.shape->kind == WICK_BOOL)
            native<bool>(value) = bit(field.at);
        else
            with_scalar_type(*value.shape, [&](auto zero) {
                memcpy(value.data, data.begin() + field.at / 8, sizeof zero);
            });
    }
}

template <typename List, typename Action>
void read_list(List items, wick_value list, wick_pool *pool, Action read_item) {
    if (!wick_set_count(list, items.size(), pool))
        throw std::bad_alloc();
    for (unsigned i = 0; i < items.size(); i++)
        read_item(items[i], wick_item(list, i));
}

inline void read_part(AnyPointer::Reader in, wick_value value, const Layout *layout,
                      wick_pool *pool) {
    auto read_text = [](capnp::Text::Reader text, wick_value to) {
        native<const char *>(to) = text.cStr();
    };
    auto read_record = [&](AnyStruct::Reader item, wick_value to) {
        read_struct(item, to, *layout, pool);
    };
    if (value.shape->kind == WICK_STRING)
        read_text(in.getAs<capnp::Text>(), value);
    else if (!value.shape->item)
        read_record(in.getAs<AnyStruct>(), value);
    else if (layout)
        read_list(in.getAs<capnp::AnyList>().as<capnp::List<AnyStruct>>(), value, pool,
                  read_record);
    else if (value.shape->item->kind == WICK_STRING)
        read_list(in.getAs<capnp::List<capnp::Text>>(), value, pool, read_text);
    else
        with_scalar_type(*value.shape->item, [&](auto zero) {
            using Type = decltype(zero);
            read_list(in.getAs<capnp::List<Type>>(), value, pool,
                      [](Type item, wick_value to) { native<Type>(to) = item; });
        });
}

} // namespace inferred
