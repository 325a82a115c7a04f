#include "engine/pipeline/sides.h"

#include "core/base/clock.h"
#include "core/base/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A rehearsal gets at most this part of what is left of the budget. */
enum { REHEARSAL_PART = 4 };

struct side *take_new(struct experiment *experiment) {
    struct side *take = ARENA_NEW(experiment->arena, struct side);
    struct side **slot =
        take ? ARENA_APPEND(experiment->arena, experiment->takes, experiment->take_count) : NULL;
    return slot ? *slot = take : NULL;
}

bool take_rehearse(struct experiment *experiment, struct selection selection, struct side *take,
                   struct error *err) {
    struct arena *arena = experiment->arena;
    struct schedule *real = &experiment->schedule;
    size_t count = take->benchmark_count;
    if (count == 0)
        return true;
    struct benchmark *copies = arena_copy(arena, take->benchmarks, count, sizeof *copies);
    if (!copies)
        return fail_memory(err);
    struct side sides[ROLE_COUNT] = {
        [ROLE_HEAD] = {.benchmarks = copies, .benchmark_count = count}};
    struct schedule once = {.config = real->config,
                            .policy = real->policy,
                            .run_id = real->run_id,
                            .ratio_to = ROLE_HEAD,
                            .seconds = real->seconds / REHEARSAL_PART};
    double started = clock_seconds();
    struct trials trials;
    /* The selection goes by today's names. */
    for (size_t i = 0; i < count; i++)
        if (!(copies[i].name = policy_current_name(arena, real->policy, copies[i].name)))
            return fail_memory(err);
    if (!trials_match(arena, sides, real->policy, selection, &trials, err) ||
        !schedule_run(arena, &once, &trials, err))
        return false;
    real->seconds -= fmin(clock_seconds() - started, real->seconds / REHEARSAL_PART);
    for (size_t i = 0; i < count; i++) {
        if (!copies[i].failure || text_starts_with(copies[i].failure, NEVER_REACHED))
            continue;
        take->benchmarks[i].failure = copies[i].failure;
        take->benchmarks[i].was_skipped = copies[i].was_skipped;
    }
    return true;
}

/* Where a benchmark stood in its side, under the name that it then had. */
struct place {
    const char *name;
    size_t index;
    bool was_taken;
};

static int by_name(const void *left, const void *right) {
    return strcmp(((const struct place *)left)->name, ((const struct place *)right)->name);
}

static struct place *find_place(struct place *places, size_t count, const char *name) {
    struct place *found =
        bsearch(&(struct place){.name = name}, places, count, sizeof *places, by_name);
    return found && !found->was_taken ? found : NULL;
}

/* Where benchmarks are not checked one by one, as in a harness, a failure casts doubt on all. */
struct doubtful_sites {
    const struct site **items;
    size_t count;
};

static bool is_doubtful(const struct doubtful_sites *sites, const struct benchmark *benchmark) {
    for (size_t i = 0; i < sites->count; i++)
        if (sites->items[i] == benchmark->site)
            return true;
    return benchmark->failure;
}

static bool list_doubtful(struct arena *arena, const struct side *side,
                          struct doubtful_sites *sites, struct error *err) {
    for (size_t i = 0; i < side->benchmark_count; i++) {
        const struct benchmark *benchmark = &side->benchmarks[i];
        if (!benchmark->failure || benchmark->was_skipped ||
            benchmark->site->suite->kind->inspect ||
            (sites->count && sites->items[sites->count - 1] == benchmark->site))
            continue;
        const struct site **slot = ARENA_APPEND(arena, sites->items, sites->count);
        if (!slot)
            return fail_memory(err);
        *slot = benchmark->site;
    }
    return true;
}

static void mend_suite(struct side *side, const struct benchmark *benchmark) {
    struct broken_suite *broken = side_find_broken(side, benchmark);
    if (broken)
        *broken = side->broken[--side->broken_count];
}

bool take_adopt(struct experiment *experiment, enum role role, const struct side *take,
                unsigned adoption, struct error *err) {
    struct arena *arena = experiment->arena;
    struct side *side = &experiment->sides[role];
    size_t count = side->benchmark_count;
    struct strings side_names = {0}, take_names = {0};
    struct doubtful_sites doubtful = {0};
    struct place *places = arena_alloc(arena, count, sizeof *places);
    if (!places)
        return fail_memory(err);
    if (!side_names_sorted(arena, side, &side_names, err) ||
        !side_names_sorted(arena, take, &take_names, err) ||
        !list_doubtful(arena, side, &doubtful, err) || !list_doubtful(arena, take, &doubtful, err))
        return false;
    for (size_t i = 0; i < count; i++)
        places[i] = (struct place){.name = side->benchmarks[i].name, .index = i};
    qsort(places, count, sizeof *places, by_name);

    for (size_t i = 0; i < take->benchmark_count; i++) {
        const struct benchmark *offered = &take->benchmarks[i];
        if (is_doubtful(&doubtful, offered))
            continue;
        const char *name = policy_matched_name(arena, experiment->schedule.policy, offered->name,
                                               &take_names, &side_names);
        if (!name)
            return fail_memory(err);
        struct place *place = find_place(places, count, name);
        struct benchmark *own = place ? &side->benchmarks[place->index] : NULL;
        if (adoption & (!own                          ? FOR_MISSING
                        : is_doubtful(&doubtful, own) ? FOR_FAILED
                                                      : FOR_WORKING)) {
            if (!own && !(own = ARENA_APPEND(arena, side->benchmarks, side->benchmark_count)))
                return fail_memory(err);
            *own = *offered;
            experiment->head_is_altered |= role == ROLE_HEAD;
            if (role == ROLE_BASE)
                mend_suite(side, offered);
        }
        /* Across a rename, each side keeps the name that its own commit uses. */
        if (place && own) {
            own->name = role == ROLE_HEAD ? name : offered->name;
            place->was_taken = true;
        }
    }
    return true;
}
