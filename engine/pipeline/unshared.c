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
    set.must_be_checked = first == BENCHMARKS && first_found(kinds, BENCHMARKS, SMALLER_DATA);
    if (!set.foremost || !first_found(kinds, last + 1, UNREAD_DATA))
        return true;
    bool ok = !first_found(kinds, BENCHMARKS, BESIDE_BENCHMARKS) ||
              strings_add_all(arena, &set.paths, kinds->found[COMPANIONS].items, err);
    for (enum edit_kind kind = 0; ok && kind <= last; kind++)
        ok = strings_add_all(arena, &set.paths, kinds->found[kind].items, err);
    strings_sort(&set.paths);
    struct suspects *added = ARENA_APPEND(arena, unshared->sets, unshared->count);
    if (added)
        *added = set;
    return ok && (added || fail_memory(err));
}

bool unshared_find(struct experiment *experiment, struct sides_plan *plan,
                   struct unshared *unshared, struct error *err) {
    struct arena *arena = experiment->arena;
    struct edit_kinds kinds;
    *unshared = (struct unshared){0};
    if (!edit_kinds_find(experiment, plan, &kinds, err))
        return false;
    const struct strings *benchmarks = &kinds.found[BENCHMARKS];
    unshared->inseparable = kinds.inseparable;
    unshared->likeliest =
        benchmarks->count ? benchmarks->items[0] : first_found(&kinds, SMALLER_DATA, READ_DATA);

    /* Where no other code is edited, what the benchmarks read may itself be the program. */
    bool reads_program = kinds.found[READ_DATA].count && !first_found(&kinds, TOOLS, PRODUCT);
    bool ok =
        (!reads_program || add_set(arena, &kinds, BENCHMARKS, SMALLER_DATA, unshared, err)) &&
        add_set(arena, &kinds, reads_program ? READ_DATA : BENCHMARKS, READ_DATA, unshared, err);
    for (enum edit_kind kind = TESTS; ok && kind <= BUILD_SCRIPTS; kind++)
        ok = add_set(arena, &kinds, kind, kind, unshared, err);
    return ok;
}
