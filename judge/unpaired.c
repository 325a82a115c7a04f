/* The verdict on two results that were not measured together, from the noise of their history. */
#include "judge/judge.h"

#include "core/base/text.h"
#include "core/base/units.h"
#include "judge/noise.h"

#include <math.h>

/* How many results before the older side, and after the newer one, tell the noise. */
enum { REACH = 64 };

/* As in a paired comparison, clearing a benchmark takes less evidence than blocking it. */
static const double CLEAR_CHANCE = 0.05;
/* Without a history: a shared machine's speed moves by up to this factor between two jobs. */
static const double ASSUMED_NOISE = 2;
/* Ratios to a reference leave the machine out. Their history starts from this many differences of
 * this size, which is about twice what a shared machine shows. */
static const struct noise ASSUMED_LINKED_NOISE = {.count = 12, .spread = 0.02};

struct window {
    const struct past_result *results;
    size_t count;
    size_t older; /* the newest result of each side */
    size_t newer;
    size_t head_commit;
    double base; /* the values that are judged */
    double head;
    bool changes_machine; /* from the base to the head */
    /* Levels are logarithms, so that noise is relative, unless a value is 0 or less. */
    bool is_linear;
    bool is_whole; /* every value is a whole number */
};

static struct window window_of(struct past_results past, const struct row *row) {
    size_t older = (size_t)((past.base < past.head ? past.base : past.head) - past.items);
    size_t newer = (size_t)((past.base < past.head ? past.head : past.base) - past.items);
    size_t first = older > REACH ? older - REACH : 0;
    size_t end = past.count - newer > REACH ? newer + REACH : past.count;
    struct window window = {
        .results = past.items + first,
        .count = end - first,
        .older = older - first,
        .newer = newer - first,
        .head_commit = past.head->commit,
        .base = past.is_linked ? past.base->value : row->base.mean,
        .head = past.is_linked ? past.head->value : row->head.mean,
        .changes_machine = past.base->group != past.head->group,
        .is_whole = true,
    };
    window.is_linear = window.base <= 0 || window.head <= 0;
    for (size_t i = first; i < end; i++) {
        window.is_linear = window.is_linear || past.items[i].value <= 0;
        window.is_whole = window.is_whole && past.items[i].value == floor(past.items[i].value);
    }
    return window;
}

static double level_of(const struct window *window, double value) {
    return window->is_linear ? value : log(value);
}

/* A pair of neighbours counts if it changes machine just as the two sides do, and holds no result
 * of the head, which must not excuse itself. */
static bool is_usable(const struct window *window, size_t at) {
    const struct past_result *one = &window->results[at - 1];
    const struct past_result *next = &window->results[at];
    return one->commit != window->head_commit && next->commit != window->head_commit &&
           (one->group != next->group) == window->changes_machine;
}

static bool find_noise(struct arena *arena, const struct window *window, struct noise *noise,
                       struct error *err) {
    double *levels = arena_alloc(arena, window->count, sizeof *levels);
    bool *anywhere = arena_alloc(arena, window->count, sizeof *anywhere);
    bool *outside = arena_alloc(arena, window->count, sizeof *outside);
    if (!levels || !anywhere || !outside)
        return fail_memory(err);
    for (size_t i = 0; i < window->count; i++) {
        levels[i] = level_of(window, window->results[i].value);
        anywhere[i] = i > 0 && is_usable(window, i);
        outside[i] = anywhere[i] && (i <= window->older || i > window->newer);
    }
    /* Between the sides lies the change itself, so that part counts only if it is most of all. */
    struct noise all = noise_estimate(levels, anywhere, window->count);
    *noise = noise_estimate(levels, outside, window->count);
    if (noise->count < NOISE_LEAST_COUNT || 2 * noise->count < all.count)
        *noise = all;
    return true;
}

static struct noise pool(struct noise one, struct noise other) {
    size_t count = one.count + other.count;
    double squares =
        (double)one.count * pow(one.spread, 2) + (double)other.count * pow(other.spread, 2);
    return (struct noise){count, sqrt(squares / (double)count), fmax(one.largest, other.largest)};
}

/* A difference of levels as a fraction of the base. */
static double as_change(const struct window *window, double base, double difference) {
    if (!window->is_linear)
        return expm1(difference);
    return difference == 0 ? 0 : difference / fabs(base);
}

/* In levels: how far the difference may be off, for a block and for a pass. */
struct margins {
    double blocking;
    double clearing;
};

static struct margins margins_of(const struct window *window, const struct row *row,
                                 struct noise noise, double block_chance) {
    struct margins margins = {INFINITY, INFINITY};
    if (noise.count >= NOISE_LEAST_COUNT)
        margins =
            (struct margins){noise_bound(noise, block_chance), noise_bound(noise, CLEAR_CHANCE)};
    else if (!window->changes_machine && !window->is_linear)
        margins = (struct margins){log(ASSUMED_NOISE), log(ASSUMED_NOISE)};
    /* A short history has not yet shown its spikes, so the assumption fades instead of ending. */
    bool is_exact = noise.spread == 0 && !text_equal(row->unit, UNIT_NS);
    if (noise.count >= NOISE_LEAST_COUNT && !window->is_linear && !is_exact) {
        double weight = pow((double)NOISE_LEAST_COUNT / (double)noise.count, 3);
        margins.blocking = fmax(margins.blocking, weight * log(ASSUMED_NOISE));
    }
    /* Times that were rounded to whole ns can differ by one, however steady they have been. */
    if (window->is_whole && text_equal(row->unit, UNIT_NS)) {
        double least = fmin(window->base, window->head);
        margins.blocking =
            fmax(margins.blocking, level_of(window, least + 1) - level_of(window, least));
    }
    return margins;
}

static struct estimate estimate_of(const struct window *window, const struct row *row,
                                   struct margins margins) {
    double base = window->base;
    double difference = level_of(window, window->head) - level_of(window, base);
    double low = difference - margins.blocking;
    double high = difference + margins.blocking;
    /* Where no change is shown, the worse end can only clear the benchmark. */
    if (low <= 0 && high >= 0 && row->higher_is_better)
        low = fmin(difference - margins.clearing, 0);
    else if (low <= 0 && high >= 0)
        high = fmax(difference + margins.clearing, 0);
    double change = relative_change(base, window->head);
    return (struct estimate){true, change, fmin(as_change(window, base, low), change),
                             fmax(as_change(window, base, high), change)};
}

static const char *describe(struct arena *arena, const struct window *window, struct noise noise) {
    if (noise.count < NOISE_LEAST_COUNT)
        return window->changes_machine
                   ? "measured on different machines, with too little history of such pairs"
                   : "too little history to know its noise";
    if (window->is_linear && window->base == 0)
        return arena_format(arena, "noise from %zu earlier differences", noise.count);
    double spread = fabs(as_change(window, window->base, noise.spread));
    return arena_format(arena, "history varies by %s from run to run%s",
                        units_format_percent(round(spread * 1000) / 1000).text,
                        window->changes_machine ? " when the machine changes" : "");
}

bool row_awaits_past(const struct row *row) {
    return row->verdict == VERDICT_INCONCLUSIVE && !row->estimate.known && row->base.count &&
           row->head.count;
}

bool judge_from_past(struct arena *arena, const struct policy *policy, struct past_results past,
                     size_t gating_count, struct row *row, bool *lacks_history, struct error *err) {
    struct limit limit = policy_limit(policy, row->name, row->metric, !row->gates);
    struct window window = window_of(past, row);
    *lacks_history = false;
    if (past.base->is_exact && past.head->is_exact && !window.changes_machine) {
        row_decide(row, &limit, exact_estimate(window.base, window.head));
        return true;
    }
    struct arena scratch = {0};
    struct noise noise;
    bool ok = find_noise(&scratch, &window, &noise, err);
    arena_release(&scratch);
    if (!ok)
        return false;
    if (past.is_linked)
        noise = pool(noise, ASSUMED_LINKED_NOISE);
    *lacks_history = noise.count < NOISE_LEAST_COUNT;
    double block_chance = FALSE_BLOCK_RATE / (double)(gating_count ? gating_count : 1);
    row->note = past.is_linked ? "corrected for the machine by its ratios to a reference"
                               : describe(arena, &window, noise);
    if (!row->note)
        return fail_memory(err);
    row_decide(row, &limit,
               estimate_of(&window, row, margins_of(&window, row, noise, block_chance)));
    /* With nothing to hold it against, a difference between two jobs is an estimate of nothing. */
    if (!*lacks_history)
        row_suspect(row, &limit);
    return true;
}
