/* The verdict on two results that were not measured together, from the noise of their history. */
#include "judge/judge.h"

#include "core/base/text.h"
#include "core/base/units.h"
#include "core/stats/summary.h"
#include "judge/noise.h"

#include <math.h>

/* How many results before the older side, and after the newer one, tell the noise. */
enum { REACH = 64 };

/* As in a paired comparison, clearing a benchmark takes less evidence than blocking it. */
static const double CLEAR_CHANCE = 0.05;
/* The chance that noise like the history's asks for a look, shared among the results that gate. */
static const double LOOK_CHANCE = 0.05;
/* Without a history: a shared machine's speed moves by up to this factor between two jobs. */
static const double ASSUMED_NOISE = 2;
/* This share of benchmarks is taken to have spikes, whose logarithms have an exponential tail with
 * this mean. */
static const double SPIKY_SHARE = 0.1;
static const double SPIKE_SCALE = 0.4;
/* Spikes come in bursts, so each further run that agrees counts as this share of a first one. */
static const double WITNESS_WEIGHT = 0.5;
enum { MOST_WITNESSES = 4 };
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
    bool is_reversed; /* the head is the older side */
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
        .is_reversed = past.head < past.base,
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

/* The head must not excuse itself. */
static bool is_usable(const struct window *window, size_t at) {
    return window->results[at - 1].commit != window->head_commit &&
           window->results[at].commit != window->head_commit;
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

/* In levels: what noise like the history's exceeds with this chance. */
static double seen_margin(const struct window *window, const struct row *row, struct noise noise,
                          double chance) {
    if (noise.count < NOISE_LEAST_COUNT)
        return window->is_linear ? INFINITY : log(ASSUMED_NOISE);
    double margin = noise_bound(noise, chance);
    /* Times that were rounded to whole ns can differ by one, however steady they have been. */
    if (window->is_whole && text_equal(row->unit, UNIT_NS)) {
        double least = fmin(window->base, window->head);
        margin = fmax(margin, level_of(window, least + 1) - level_of(window, least));
    }
    return margin;
}

/* What must be added for a spike that the history has not yet shown. One result in n + 1 is the
 * largest so far, whatever the noise. */
static double unseen_margin(struct noise noise, double chance) {
    return SPIKE_SCALE * fmax(log(SPIKY_SHARE / ((double)(noise.count + 1) * chance)), 0);
}

/* In levels: by how much the difference shrinks if the result at `at` stands in for a side's value.
 * `outward` is the sign of that side's distance from the other. */
static double slack_at(const struct window *window, size_t at, double value, double outward) {
    if (at >= window->count)
        return INFINITY;
    return fmax(outward * (level_of(window, value) - level_of(window, window->results[at].value)),
                0);
}

/* The runs next to the head's, its own or its neighbours', show that it is no spike as far as they
 * agree with it. The base may be the odd one too, so its outer neighbour has a say. */
static double witnessed_margin(const struct window *window, struct noise noise, double chance) {
    double outward = window->head < window->base ? -1 : 1;
    size_t head = window->is_reversed ? window->older : window->newer;
    size_t beside_base = window->is_reversed ? window->newer + 1 : window->older - 1;
    double base_slack =
        beside_base < window->count ? slack_at(window, beside_base, window->base, -outward) : 0;
    double margin = unseen_margin(noise, chance), slack = 0;
    for (size_t count = 1, before = head - 1, after = head + 1; count <= MOST_WITNESSES; count++) {
        double earlier = slack_at(window, before, window->head, outward);
        double later = slack_at(window, after, window->head, outward);
        slack = fmax(slack, fmin(earlier, later));
        if (earlier < later)
            before--;
        else
            after++;
        double its_chance = pow(chance, 1 / (1 + WITNESS_WEIGHT * (double)count));
        margin = fmin(margin, slack + base_slack + unseen_margin(noise, its_chance));
    }
    return margin;
}

/* In levels: what the head's run before says against its newest. The code is the same, so as far as
 * the two differ, that is noise. */
static double own_slack(const struct window *window) {
    size_t before = (window->is_reversed ? window->older : window->newer) - 1;
    return before < window->count && window->results[before].commit == window->head_commit
               ? slack_at(window, before, window->head, window->head < window->base ? -1 : 1)
               : 0;
}

/* Noise that flips between two levels stays on one for n runs with a chance of 2^-n. Until that is
 * rare enough, a jump that the other benchmarks have shown is this one's too. */
static double borrowed_margin(struct noise noise, double usual_jump, double chance) {
    return pow(0.5, (double)noise.count) > chance ? usual_jump : 0;
}

double judge_usual_jump(double *jumps, size_t count) {
    return count ? stats_select(jumps, count, (count - 1) / 2) : 0;
}

/* In levels: how far the difference may be off, for each decision. */
struct margins {
    double blocking;
    double looking;
    double clearing;
};

static struct margins margins_of(const struct window *window, const struct row *row,
                                 struct noise noise, struct past_results past, double share) {
    /* Half is for noise that the history has shown, and half for spikes that it has not. */
    double block_chance = FALSE_BLOCK_RATE * share / 2;
    struct margins margins = {seen_margin(window, row, noise, block_chance),
                              seen_margin(window, row, noise, LOOK_CHANCE * share),
                              seen_margin(window, row, noise, CLEAR_CHANCE)};
    double head = level_of(window, window->head), base = level_of(window, window->base);
    bool is_worse = row->lacks_direction || (head < base) == row->higher_is_better;
    bool is_steady =
        noise.count >= NOISE_LEAST_COUNT && noise.spread == 0 && !text_equal(row->unit, UNIT_NS);
    if (is_worse && !is_steady && !past.is_linked && !past.is_report && !window->is_linear)
        margins.blocking +=
            fmax(fmax(witnessed_margin(window, noise, block_chance), own_slack(window)),
                 borrowed_margin(noise, past.usual_jump, block_chance));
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
        return "too little history to know its noise";
    if (window->is_linear && window->base == 0)
        return arena_format(arena, "noise from %zu earlier differences", noise.count);
    double spread = fabs(as_change(window, window->base, noise.spread));
    return arena_format(arena, "history varies by %s from run to run",
                        units_format_percent(round(spread * 1000) / 1000).text);
}

bool row_awaits_past(const struct row *row) {
    return row->verdict == VERDICT_INCONCLUSIVE && !row->estimate.known && row->base.count &&
           row->head.count;
}

bool judge_from_past(struct arena *arena, const struct policy *policy, struct past_results past,
                     size_t gating_count, struct row *row, struct past_findings *findings,
                     struct error *err) {
    struct limit limit = policy_limit(policy, row->name, row->metric, !row->gates);
    struct window window = window_of(past, row);
    *findings = (struct past_findings){0};
    if (past.is_exact) {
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
    findings->jump = window.is_linear ? 0 : noise.largest;
    findings->lacking = noise.count < NOISE_LEAST_COUNT ? NOISE_LEAST_COUNT - noise.count : 0;
    row->note = past.is_linked ? "corrected for the machine by its ratios to a reference"
                               : describe(arena, &window, noise);
    if (!row->note)
        return fail_memory(err);
    double share = 1 / (double)(gating_count ? gating_count : 1);
    struct margins margins = margins_of(&window, row, noise, past, share);
    row_decide(row, &limit, estimate_of(&window, row, margins));
    if (fabs(level_of(&window, window.head) - level_of(&window, window.base)) > margins.looking)
        row_suspect(row, &limit);
    return true;
}
