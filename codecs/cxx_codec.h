/* What the codecs in C++ share. */
#pragma once

#include "generated_code.h"

#include <exception>
#include <new>

/* Their tables name only the members that they use, as C's do. */
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

#define QUOTE(text) #text
#define VERSION_TEXT(major, minor, patch) QUOTE(major) "." QUOTE(minor) "." QUOTE(patch)

/* An operation as the matrix can call it: an exception must not reach C. */
template <auto operation, typename... Arguments>
bool guarded(wick_call *call, Arguments... arguments) try {
    return operation(call, arguments...);
} catch (const std::exception &exception) {
    return wick_refuse(call, "%s", exception.what());
}

/* A codec's `open` and `close`, for one that keeps an object between calls. */
template <typename State> void *open_state() {
    return new (std::nothrow) State();
}

template <typename State> void close_state(void *state) {
    delete static_cast<State *>(state);
}

template <typename State> State &state_of(wick_call *call) {
    return *static_cast<State *>(call->state);
}

template <typename Item> Item *allocate(wick_pool *pool, size_t count) {
    void *items = wick_pool_alloc(pool, count, sizeof(Item));
    if (!items)
        throw std::bad_alloc();
    return static_cast<Item *>(items);
}

template <typename Item> Item *allocate_list(wick_list &list, size_t count, wick_pool *pool) {
    list = {allocate<Item>(pool, count), count};
    return static_cast<Item *>(list.items);
}

template <typename Type> Type &native(wick_value value) {
    return *static_cast<Type *>(value.data);
}

/* Calls `action` with a zero of the type in which a boolean or a number is kept. */
template <typename Action> auto with_scalar_type(const wick_shape &shape, Action action) {
    switch (shape.kind) {
    case WICK_BOOL:
        return action(false);
    case WICK_INT32:
        return action(int32_t{});
    case WICK_INT64:
        return action(int64_t{});
    case WICK_UINT64:
        return action(uint64_t{});
    default:
        return action(0.0);
    }
}

/* Whether a value lies within its table or struct, and not behind a pointer. */
inline bool is_inline(const wick_shape &shape) {
    return shape.kind != WICK_STRING && shape.kind != WICK_LIST && shape.kind != WICK_RECORD;
}

/* Calls `action` with a built-in fixture's native struct, and a null pointer that carries the type
 * of the generated one. In a build for users' files, this spares the compiler all of that code. */
template <typename Simple, typename Beer, typename Game, typename Beers, typename Person>
struct Dispatch {
    template <typename Action> static bool on(wick_call *call, wick_value value, Action action) {
#ifndef WICK_FOR_FILES
        if (value.shape == &wick_simple_shape)
            return action(native<wick_simple>(value), static_cast<Simple *>(nullptr));
        if (value.shape == &wick_beer_shape)
            return action(native<wick_beer>(value), static_cast<Beer *>(nullptr));
        if (value.shape == &wick_game_shape)
            return action(native<wick_game>(value), static_cast<Game *>(nullptr));
        if (value.shape == &wick_beers_shape)
            return action(native<wick_list>(value), static_cast<Beers *>(nullptr));
        if (value.shape == &wick_person_shape)
            return action(native<wick_person>(value), static_cast<Person *>(nullptr));
#endif
        return wick_refuse(call, "the schema has no type for this fixture");
    }
};
