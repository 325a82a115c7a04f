/* Which files the base is built from. */
#include "engine/pipeline/sides.h"

#include "core/base/interrupt.h"

/* Fingerprints for sides that are known to differ in more than `inputs` may name. */
static const char BASE_INPUT[] = "base", HEAD_INPUT[] = "head";

static bool borrow(struct arena *arena, struct build_request *request, enum borrowing borrowing,
                   struct error *err) {
    return overlay_set_borrowing(arena, request, borrowing, request->config->data_from, err);
}

/* Moves on from a take that borrows no more than the next one. */
static bool skip_equal_takes(struct arena *arena, struct build_request *request,
                             struct borrowed *borrowed, struct error *err) {
    if (!overlay_list_borrowed(arena, request, borrowed, err))
        return false;
    while (request->config->borrowing != BORROW_NOTHING) {
        struct build_request next = *request;
        struct borrowed fewer;
        if (!borrow(arena, &next, next.config->borrowing + 1, err) ||
            !overlay_list_borrowed(arena, &next, &fewer, err))
            return false;
        if (fewer.paths.count < borrowed->paths.count)
            break;
        *request = next;
    }
    return true;
}

static bool note_files(struct experiment *experiment, const char *lead, const struct strings *paths,
                       const char *ending, struct error *err) {
    struct arena *arena = experiment->arena;
    if (!paths->count)
        return true;
    const char *others =
        paths->count > 1 ? arena_format(arena, " and %zu more", paths->count - 1) : "";
    if (!others)
        return fail_memory(err);
    return strings_add(arena, &experiment->notes,
                       arena_format(arena, "%s '%s'%s%s", lead, paths->items[0], others, ending),
                       err);
}

bool base_build(struct experiment *experiment, struct sides_plan *plan, struct error *err) {
    struct arena *arena = experiment->arena;
    struct side *side = &experiment->sides[ROLE_BASE];
    struct build_request *request = &plan->base;
    struct borrowed refused = {0};
    enum borrowing most = plan->keeps_own_overlay ? BORROW_DATA : BORROW_ALL;
    for (enum borrowing next = most;; next = request->config->borrowing + 1) {
        struct borrowed *borrowed = &experiment->borrowed;
        if (!overlay_set_borrowing(arena, request, next, plan->head.sha, err) ||
            !skip_equal_takes(arena, request, borrowed, err))
            return false;
        /* A head that is not trusted with the gate is not trusted to build the base either. */
        if (plan->policy_from_base ? side_build(arena, *request, side, err)
                                   : experiment_build(experiment, ROLE_BASE, request, &plan->head,
                                                      &experiment->notes, err))
            break;
        side_close(side);
        *side = (struct side){0};
        if (request->config->borrowing == BORROW_NOTHING || interrupt_signal())
            return false;
        if (!refused.paths.count)
            refused = *borrowed;
    }
    request->config = side->config;
    plan->refused = refused;
    struct strings given = {0}, left_out = {0};
    if (!strings_add_all(arena, &given, experiment->borrowed.paths.items, err))
        return false;
    strings_sort(&given);
    for (size_t i = 0; i < refused.paths.count; i++)
        if (!strings_contain_sorted(&given, refused.paths.items[i]) &&
            !strings_add(arena, &left_out, refused.paths.items[i], err))
            return false;
    return note_files(experiment, "the base cannot be built with the head's", &left_out,
                      ", so it keeps its own files", err);
}

static bool has_faults(const struct side *side) {
    for (size_t i = 0; i < side->benchmark_count; i++)
        if (side->benchmarks[i].failure)
            return true;
    return side->broken_count;
}

/* What fails only where the overlay brought it is new, and no fault of the base. */
static bool drop_new_failures(struct arena *arena, struct side *side, const struct side *own,
                              struct error *err) {
    struct strings names = {0};
    if (!side_names_sorted(arena, own, &names, err))
        return false;
    size_t kept = 0;
    for (size_t i = 0; i < side->benchmark_count; i++) {
        const struct benchmark *benchmark = &side->benchmarks[i];
        if (!benchmark->failure || strings_contain_sorted(&names, benchmark->name) ||
            side_find_broken(own, benchmark))
            side->benchmarks[kept++] = *benchmark;
    }
    side->benchmark_count = kept;
    return true;
}

/* Between distant commits a benchmark's own code may well do other work, so it counts as data. */
static void mark_unequal(const struct sides_plan *plan, const struct build_request *request,
                         const struct borrowed *all, struct side *take) {
    bool differs = (all->data.count && request->config->borrowing == BORROW_NOTHING) ||
                   (all->replaced.count && !plan->judges_change) || plan->keeps_own_overlay;
    for (size_t i = 0; differs && i < take->benchmark_count; i++)
        take->benchmarks[i].input = BASE_INPUT;
}

static bool list_take(struct experiment *experiment, const struct sides_plan *plan,
                      const struct build_request *request, struct side *take, struct error *err) {
    const char *filter = experiment_older_filter(experiment, plan->selection.filter);
    return side_list(experiment->arena, take, &experiment->testbed, filter, err) &&
           (request->config->borrowing == BORROW_NOTHING ||
            take_rehearse(experiment, plan->selection, take, err));
}

static bool add_take(struct experiment *experiment, const struct sides_plan *plan,
                     const struct build_request *request, const struct borrowed *all,
                     struct error *err) {
    struct side *take = take_new(experiment);
    if (!take)
        return fail_memory(err);
    if (!side_build(experiment->arena, *request, take, err))
        return interrupt_check(err);
    if (!list_take(experiment, plan, request, take, err))
        return false;
    mark_unequal(plan, request, all, take);
    return take_adopt(experiment, ROLE_BASE, take, FOR_FAILED | FOR_MISSING, err) &&
           (request->config->borrowing != BORROW_NOTHING ||
            drop_new_failures(experiment->arena, &experiment->sides[ROLE_BASE], take, err));
}

bool base_list(struct experiment *experiment, const struct sides_plan *plan, struct error *err) {
    struct arena *arena = experiment->arena;
    struct side *side = &experiment->sides[ROLE_BASE];
    const struct borrowed *borrowed = &experiment->borrowed;
    const struct borrowed *all = plan->refused.paths.count ? &plan->refused : borrowed;
    struct build_request request = plan->base;
    if (!list_take(experiment, plan, &request, side, err))
        return false;
    if (all != borrowed || plan->keeps_own_overlay)
        mark_unequal(plan, &request, all, side);
    /* A benchmark that the head deletes from a borrowed file is gone from both sides. */
    bool may_hide = plan->judges_change && (borrowed->replaced.count || borrowed->data.count) &&
                    job_has_config(experiment->job, request.sha);
    while (request.config->borrowing != BORROW_NOTHING && (may_hide || has_faults(side))) {
        struct borrowed fewer;
        enum borrowing next = has_faults(side) ? request.config->borrowing + 1 : BORROW_NOTHING;
        if (!borrow(arena, &request, next, err) ||
            !skip_equal_takes(arena, &request, &fewer, err) ||
            !add_take(experiment, plan, &request, all, err))
            return false;
    }
    return note_files(experiment, "'overlay' in wick.yml gave the base the head's",
                      &borrowed->replaced, ", so both sides ran that, where they could", err) &&
           note_files(experiment, "the head changes the data in", &borrowed->data,
                      ": both sides got the new data, where they could run with it", err);
}

void base_mark_partners(struct experiment *experiment) {
    for (size_t i = 0; i < experiment->trials.count; i++) {
        struct benchmark *const *of = experiment->trials.items[i].of;
        if (of[ROLE_BASE] && of[ROLE_BASE]->input == BASE_INPUT && of[ROLE_HEAD] &&
            !of[ROLE_HEAD]->input) {
            of[ROLE_HEAD]->input = HEAD_INPUT;
            experiment->head_is_altered = true;
        }
    }
}
