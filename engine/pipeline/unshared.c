/* Edited files that the sides do not share, although they may be a part of the workload. */
#include "engine/pipeline/edit_kinds.h"

/* Of the kinds from `first` to `last`; NULL if there is none. */
static const char *first_found(const struct edit_kinds *kinds, enum edit_kind first,
                               enum edit_kind last) {
    while (first < last && !kinds->found[first].count)
        first++;
    return kinds->found[first].count ? kinds->found[first].items[0] : NULL;
}

/* A set of all up to the kind `last`, if it has any from `first` on. Something has to be left that
 * could be slower. */
static bool add_set(struct arena *arena, const struct edit_kinds *kinds, enum edit_kind first,
                    enum edit_kind last, struct unshared *unshared, struct error *err) {
    struct suspects set = {.foremost = first_found(kinds, first, last), .is_likely = last < TESTS};
    set.must_be_checked =
        first < READ_DATA && first_found(kinds, first, last < READ_DATA ? last : BESIDE_BENCHMARKS);
    if (!set.foremost || !first_found(kinds, last + 1, UNREAD_DATA))
        return true;
    bool has_benchmarks = kinds->found[BENCHMARKS].count ||
                          (last >= BESIDE_BENCHMARKS && kinds->found[BESIDE_BENCHMARKS].count);
    bool ok =
        !has_benchmarks || strings_add_all(arena, &set.paths, kinds->found[COMPANIONS].items, err);
    for (enum edit_kind kind = 0; ok && kind <= last; kind++)
        ok = strings_add_all(arena, &set.paths, kinds->found[kind].items, err);
    strings_sort(&set.paths);
    struct suspects *added = ARENA_APPEND(arena, unshared->sets, unshared->count);
    if (added)
        *added = set;
    return ok && (added || fail_memory(err));
}

/* A set ends before a kind that may be the code under test. */
static bool ends_before(const struct edit_kinds *kinds, enum edit_kind next) {
    if (next == BESIDE_BENCHMARKS)
        return kinds->found[next].count;
    /* Where no other code is edited, what the benchmarks read may itself be the program. */
    if (next == READ_DATA)
        return kinds->found[next].count && !first_found(kinds, TOOLS, PRODUCT);
    return next > READ_DATA;
}

bool unshared_find(struct experiment *experiment, struct sides_plan *plan,
                   struct unshared *unshared, struct error *err) {
    struct arena *arena = experiment->arena;
    struct edit_kinds kinds;
    *unshared = (struct unshared){0};
    if (!edit_kinds_find(experiment, plan, &kinds, err))
        return false;
    const char *workload = first_found(&kinds, BENCHMARKS, SMALLER_DATA);
    unshared->data = kinds.data;
    strings_sort(&unshared->data.paths);
    unshared->inseparable = kinds.inseparable;
    unshared->likeliest = workload ? workload : first_found(&kinds, READ_DATA, READ_DATA);

    bool ok = true;
    if (kinds.replaced && first_found(&kinds, TOOLS, UNREAD_DATA)) {
        unshared->replaced.foremost = kinds.replaced;
        ok = strings_add_all(arena, &unshared->replaced.paths, experiment->borrowed.paths.items,
                             err);
        strings_sort(&unshared->replaced.paths);
    }
    for (enum edit_kind first = 0, next = 1; ok && next <= PRODUCT; next++) {
        if (ends_before(&kinds, next)) {
            ok = add_set(arena, &kinds, first, next - 1, unshared, err);
            first = next;
        }
    }
    return ok;
}
