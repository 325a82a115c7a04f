/* FlatBuffers on an inferred schema: the calls that flatc's code makes, driven by the field tables.
 * A record is a table, and a null is an absent field. */
#pragma once

#include "cxx_codec.h"

#include <flatbuffers/flatbuffers.h>

namespace inferred {

using namespace flatbuffers;

template <typename Item> using Offsets = Vector<Offset<Item>>;
/* The format keeps a boolean as a byte. */
template <typename Type>
using Stored = std::conditional_t<std::is_same_v<Type, bool>, uint8_t, Type>;

inline voffset_t slot(size_t field) {
    return FieldIndexToOffset(static_cast<voffset_t>(field));
}

inline Offset<void> write_table(FlatBufferBuilder &builder, wick_value record, wick_pool *pool);

/* A string, a list or a record. */
inline Offset<void> write_part(FlatBufferBuilder &builder, wick_value value, wick_pool *pool) {
    if (value.shape->kind == WICK_STRING)
        return builder.CreateString(wick_get_string(value)).Union();
    if (value.shape->kind == WICK_RECORD)
        return write_table(builder, value, pool);
    const auto &list = native<wick_list>(value);
    if (is_inline(*value.shape->item))
        return with_scalar_type(*value.shape->item, [&](auto zero) {
            return builder
                .CreateVector(static_cast<Stored<decltype(zero)> *>(list.items), list.count)
                .Union();
        });
    auto *items = allocate<Offset<void>>(pool, list.count);
    for (size_t i = 0; i < list.count; i++)
        items[i] = write_part(builder, wick_item(value, i), pool);
    return builder.CreateVector(items, list.count).Union();
}

inline Offset<void> write_table(FlatBufferBuilder &builder, wick_value record, wick_pool *pool) {
    size_t count = wick_count(record);
    auto *parts = allocate<Offset<void>>(pool, count);
    for (size_t i = 0; i < count; i++) {
        wick_value field = wick_item(record, i);
        if (!is_inline(*field.shape) && wick_kind_of(field) != WICK_NULL)
            parts[i] = write_part(builder, field, pool);
    }
    uoffset_t start = builder.StartTable();
    for (size_t i = 0; i < count; i++) {
        wick_value field = wick_item(record, i);
        if (!is_inline(*field.shape))
            builder.AddOffset(slot(i), parts[i]);
        else if (wick_kind_of(field) != WICK_NULL)
            with_scalar_type(*field.shape, [&](auto zero) {
                using Type = Stored<decltype(zero)>;
                if (field.shape->null_offset)
                    builder.AddElement<Type>(slot(i), native<Type>(field));
                else
                    builder.AddElement<Type>(slot(i), native<Type>(field), zero);
            });
    }
    return builder.EndTable(start);
}

inline bool verify(Verifier &verifier, const wick_shape &shape, const void *part);

inline bool verify_field(Verifier &verifier, const wick_shape &shape, const Table &table,
                         voffset_t at) {
    if (is_inline(shape))
        return with_scalar_type(shape, [&](auto zero) {
            return table.VerifyField<decltype(zero)>(verifier, at, sizeof zero);
        });
    if (!table.CheckField(at))
        return shape.null_offset != 0;
    return table.VerifyOffset(verifier, at) &&
           verify(verifier, shape, table.GetPointer<const void *>(at));
}

inline bool verify(Verifier &verifier, const wick_shape &shape, const void *part) {
    if (shape.kind == WICK_STRING)
        return verifier.VerifyString(static_cast<const String *>(part));
    if (shape.kind == WICK_RECORD) {
        const auto &table = *static_cast<const Table *>(part);
        bool ok = table.VerifyTableStart(verifier);
        for (size_t i = 0; ok && i < shape.field_count; i++)
            ok = verify_field(verifier, *shape.fields[i].shape, table, slot(i));
        return ok && verifier.EndTable();
    }
    if (is_inline(*shape.item))
        return verifier.VerifyVectorOrString(static_cast<const uint8_t *>(part), shape.item->size);
    const auto *items = static_cast<const Offsets<Table> *>(part);
    bool ok = verifier.VerifyVector(items);
    for (uoffset_t i = 0; ok && i < items->size(); i++)
        ok = verify(verifier, *shape.item, items->Get(i));
    return ok;
}

inline void read_table(wick_value record, const Table &table, wick_pool *pool);

inline void read_part(wick_value value, const void *part, wick_pool *pool) {
    if (value.shape->kind == WICK_STRING) {
        native<const char *>(value) = static_cast<const String *>(part)->c_str();
        return;
    }
    if (value.shape->kind == WICK_RECORD)
        return read_table(value, *static_cast<const Table *>(part), pool);
    const auto &items = *static_cast<const Offsets<Table> *>(part);
    if (!wick_set_count(value, items.size(), pool))
        throw std::bad_alloc();
    if (is_inline(*value.shape->item))
        memcpy(native<wick_list>(value).items, items.Data(),
               items.size() * value.shape->item->size);
    else
        for (uoffset_t i = 0; i < items.size(); i++)
            read_part(wick_item(value, i), items.Get(i), pool);
}

inline void read_table(wick_value record, const Table &table, wick_pool *pool) {
    for (size_t i = 0; i < wick_count(record); i++) {
        wick_value field = wick_item(record, i);
        if (field.shape->null_offset && !table.CheckField(slot(i)))
            wick_set_null(field);
        else if (is_inline(*field.shape))
            with_scalar_type(*field.shape, [&](auto zero) {
                native<decltype(zero)>(field) =
                    table.GetField<Stored<decltype(zero)>>(slot(i), zero);
            });
        else
            read_part(field, table.GetPointer<const void *>(slot(i)), pool);
    }
}

} // namespace inferred
