#include "runner/instructions/explain.h"

#include "core/base/text.h"
#include "runner/instructions/call_graph.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum side { BASE, HEAD };

/* Changes below this share of the largest one explain nothing. */
static const double NEGLIGIBLE = 0.001;

/* A sampled change must be this many standard errors, and this share of the whole change: those of
 * other functions also move a little from one process to the next. */
static const double STANDARD_ERRORS = 4;
static const double LEAST_SAMPLED_SHARE = 0.15;
/* Start-up and set-up take neither this many times as long in the head, nor as large a share. */
static const double BEYOND_OVERHEAD = 1.5;

struct entry {
    const struct context *context;
    enum side side;
};

/* The contexts of one function, on both sides. */
struct function {
    const struct entry *entries;
    size_t entry_count;
    double own[2];
    double variance[2];
};

struct functions {
    struct function *items;
    size_t count;
};

static int by_name_and_file(const void *left_item, const void *right_item) {
    const struct context *left = ((const struct entry *)left_item)->context;
    const struct context *right = ((const struct entry *)right_item)->context;
    int order = strcmp(left->function, right->function);
    return order ? order : strcmp(left->file ? left->file : "", right->file ? right->file : "");
}

static double change_of(const struct function *function) {
    return function->own[HEAD] - function->own[BASE];
}

static int by_change(const void *left_item, const void *right_item) {
    const struct function *left = left_item, *right = right_item;
    double excess = fabs(change_of(right)) - fabs(change_of(left));
    return excess != 0 ? (excess > 0) - (excess < 0)
                       : by_name_and_file(left->entries, right->entries);
}

/* Static functions may share a name. Only then does the file count, so that moving a function to
 * another file is no change. */
static bool name_is_shared(const struct entry *entries, size_t count) {
    const struct context *seen[2] = {0};
    for (size_t i = 0; i < count; i++) {
        const struct context **other = &seen[entries[i].side];
        if (*other && !text_equal((*other)->file, entries[i].context->file))
            return true;
        *other = entries[i].context;
    }
    return false;
}

/* Adds the function, or functions, of entries that all have one name. */
static bool add_name(struct arena *arena, const struct entry *entries, size_t count,
                     struct functions *functions, struct error *err) {
    bool is_shared = name_is_shared(entries, count);
    struct function *function = NULL;
    for (size_t i = 0; i < count; i++) {
        if (!function || (is_shared && by_name_and_file(function->entries, &entries[i]) != 0)) {
            if (!(function = ARENA_APPEND(arena, functions->items, functions->count)))
                return fail_memory(err);
            function->entries = &entries[i];
        }
        function->entry_count++;
        function->own[entries[i].side] += entries[i].context->own;
        function->variance[entries[i].side] += entries[i].context->variance;
    }
    return true;
}

static bool pair_functions(struct arena *arena, const struct profile *const profiles[2],
                           struct functions *functions, struct error *err) {
    struct entry *entries = arena_alloc(
        arena, profiles[BASE]->context_count + profiles[HEAD]->context_count, sizeof *entries);
    if (!entries)
        return fail_memory(err);
    size_t count = 0;
    for (enum side side = BASE; side <= HEAD; side++)
        for (size_t i = 0; i < profiles[side]->context_count; i++)
            if (profiles[side]->contexts[i].own > 0)
                entries[count++] = (struct entry){&profiles[side]->contexts[i], side};
    qsort(entries, count, sizeof *entries, by_name_and_file);

    for (size_t start = 0, end = 0; start < count; start = end) {
        while (end < count &&
               text_equal(entries[end].context->function, entries[start].context->function))
            end++;
        if (!add_name(arena, entries + start, end - start, functions, err))
            return false;
    }
    return true;
}

static bool add_own_lines(struct arena *arena, const struct function *function,
                          struct function_lines lines[2], struct error *err) {
    for (size_t i = 0; i < function->entry_count; i++) {
        const struct context *context = function->entries[i].context;
        struct function_lines *side = &lines[function->entries[i].side];
        for (size_t j = 0; j < context->line_count; j++) {
            struct line_cost *line = ARENA_APPEND(arena, side->items, side->count);
            if (!line)
                return fail_memory(err);
            *line = context->lines[j];
        }
    }
    return true;
}

/* Among the function's own lines, or among those of the checkout that lead to it. */
static bool find_line(struct arena *arena, const struct call_graph graphs[2],
                      const struct function *function, bool among_callers, struct line_cost *place,
                      struct error *err) {
    struct function_lines lines[2] = {0};
    for (enum side side = BASE; side <= HEAD; side++) {
        lines[side].checkout = graphs[side].profile->checkout;
        if (among_callers &&
            !call_graph_find_callers(arena, &graphs[side], function->entries->context->function,
                                     &lines[side].items, &lines[side].count, err))
            return false;
    }
    return (among_callers || add_own_lines(arena, function, lines, err)) &&
           lines_find_change(lines[BASE], lines[HEAD], change_of(function) > 0 ? 1 : -1, place,
                             err);
}

static bool locate(struct arena *scratch, const struct call_graph graphs[2],
                   const struct function *function, struct line_cost *place, struct error *err) {
    if (!find_line(scratch, graphs, function, false, place, err))
        return false;
    /* With no line in the head, as for a function that is gone: its file, or its library. */
    const struct context *context = function->entries->context;
    if (!place->file)
        place->file = context->file;
    if (!place->file && !is_in_checkout(context->object))
        place->file = context->object;
    if (!place->file || is_in_checkout(place->file) || change_of(function) < 0)
        return true;

    /* When malloc grows, what has to be mended is the line that calls it. */
    struct line_cost caller;
    if (!find_line(scratch, graphs, function, true, &caller, err))
        return false;
    if (caller.file)
        *place = caller;
    return true;
}

static bool describe(struct arena *arena, const struct function *function, struct line_cost place,
                     bool is_time, struct cause *cause, struct error *err) {
    *cause = (struct cause){
        .function = arena_text(arena, function->entries->context->function),
        .line = place.line,
        .base = function->own[BASE],
        .head = function->own[HEAD],
        .is_time = is_time,
    };
    return (cause->function || fail_memory(err)) &&
           arena_keep_text(arena, place.file, &cause->file, err);
}

/* The lower bound allows for rounding in the division by the number of operations. */
static bool matters(const struct function *function, const struct function *largest) {
    double change = fabs(change_of(function));
    return change > 1e-11 * function->own[HEAD] && change >= NEGLIGIBLE * fabs(change_of(largest));
}

/* The function's cost is its share of the samples times a total that is taken as given. */
static double variance_of(const struct function *function, const struct profile *profile,
                          enum side side) {
    double share = profile->total > 0 ? function->own[side] / profile->total : 0;
    double inside = function->variance[side];
    return inside * (1 - share) * (1 - share) + fmax(0, profile->variance - inside) * share * share;
}

/* In a profile of whole processes, start-up and set-up seem to grow with the operation. */
static bool could_be_overhead(const struct function *function,
                              const struct profile *const profiles[2]) {
    if (!profiles[BASE]->process_ns)
        return false;
    enum side more = change_of(function) > 0 ? HEAD : BASE, less = more == HEAD ? BASE : HEAD;
    double in_share =
        function->own[more] / profiles[more]->total / (function->own[less] / profiles[less]->total);
    double in_time = in_share * profiles[more]->process_ns / profiles[less]->process_ns;
    return fmax(in_share, in_time) < BEYOND_OVERHEAD;
}

/* The rounds and the samples err independently, so their margins add as squares. */
static bool stands_out(const struct function *function, const struct profile *const profiles[2]) {
    const struct profile *base = profiles[BASE], *head = profiles[HEAD];
    double change = change_of(function), scale = change > 0 ? head->least : head->most;
    double of_rounds = (scale - 1) * function->own[HEAD];
    double of_samples = STANDARD_ERRORS *
                        sqrt(variance_of(function, base, BASE) + variance_of(function, head, HEAD));
    return fabs(change) > hypot(of_rounds, of_samples) &&
           fabs(change) >= LEAST_SAMPLED_SHARE * fabs(head->total - base->total) &&
           !could_be_overhead(function, profiles);
}

bool causes_find(struct arena *arena, const struct profile *base, const struct profile *head,
                 struct cause **causes, size_t *count, struct error *err) {
    const struct profile *const profiles[] = {base, head};
    *count = 0;
    if (!(*causes = arena_alloc(arena, MOST_CAUSES, sizeof **causes)))
        return fail_memory(err);

    struct arena scratch = {0};
    struct functions functions = {0};
    struct call_graph graphs[2];
    bool ok = pair_functions(&scratch, profiles, &functions, err) &&
              call_graph_build(&scratch, base, &graphs[BASE], err) &&
              call_graph_build(&scratch, head, &graphs[HEAD], err);
    if (ok && functions.count)
        qsort(functions.items, functions.count, sizeof *functions.items, by_change);
    for (size_t i = 0; ok && i < functions.count && *count < MOST_CAUSES; i++) {
        const struct function *function = &functions.items[i];
        struct line_cost place;
        if (head->is_time ? stands_out(function, profiles) : matters(function, functions.items))
            ok = locate(&scratch, graphs, function, &place, err) &&
                 describe(arena, function, place, head->is_time, &(*causes)[(*count)++], err);
    }
    arena_release(&scratch);
    return ok;
}
