/* Steps are proposed generously in ever wider windows. Then the weakest are dropped until each
 * that is left stands against the values between its neighbours. What lies between the steps is
 * searched for drift. docs/history.md explains the rules. */
#include "judge/trend/changes.h"

#include "core/base/arena.h"

#include <math.h>

enum { NARROWEST_WINDOW = 8, LOCAL_REACH = 12 };
/* Rank scores. One at which a window is worth a closer look, one that proposes a step, and what
 * the square of one that keeps a step must have beyond twice the log of the series' length. */
static const double GLANCE_SCORE = 1.5;
static const double PROPOSING_SCORE = 2.8;
static const double KEEPING_MARGIN = 3;
/* A step is this many times the level's own wandering, or else sudden: its jump is that many times
 * the usual one. */
static const double WANDER_HEIGHT = 7;
static const double SUDDEN_JUMP = 6;

struct boundary {
    size_t at; /* the first value after it */
    bool judged;
    struct step step;
    double score;
    bool clean;
    bool sudden;
    bool plausible; /* by everything but the wandering, which changes as boundaries are dropped */
};

struct search {
    double *values; /* logarithms, if all the values are positive */
    size_t count;
    bool logarithmic;
    int exponent; /* otherwise they are divided by 2 to this power, so that no square overflows */
    double minimum;
    double usual_jump;
    bool *starts; /* whether a boundary is proposed before each value */
    /* The first and the last stand for the ends of the series. */
    struct boundary *boundaries;
    size_t boundary_count;
    size_t *places;  /* room for where each boundary is */
    double *scratch; /* room for twice the values */
};

static void rescale(struct search *search) {
    double largest = 0;
    search->logarithmic = true;
    for (size_t i = 0; i < search->count; i++) {
        search->logarithmic &= search->values[i] > 0;
        largest = fmax(largest, fabs(search->values[i]));
    }
    frexp(largest, &search->exponent);
    for (double *value = search->values; value < search->values + search->count; value++)
        *value = search->logarithmic ? log(*value) : ldexp(*value, -search->exponent);
}

static double restore(const struct search *search, double level) {
    return search->logarithmic ? exp(level) : ldexp(level, search->exponent);
}

static bool is_large_enough(const struct search *search, double before, double after) {
    double difference = fabs(restore(search, after) - restore(search, before));
    /* Rounding must not lose a step of exactly the minimum. */
    return difference > 0 &&
           difference >= search->minimum * fabs(restore(search, before)) * (1 - 1e-9);
}

static void propose_in_window(struct search *search, size_t start, size_t end) {
    struct cut cut = {.values = search->values, .start = start, .end = end};
    if (end - start < 4)
        return;
    double score = step_scan(&cut);
    if (score < GLANCE_SCORE)
        return;
    struct step step = step_levels(cut);
    if (score < PROPOSING_SCORE && !is_large_enough(search, step.before, step.after))
        return;
    cut.split = step_place(cut);
    if (score >= PROPOSING_SCORE || step_is_clean(cut, step_levels(cut)))
        search->starts[cut.split] = true;
}

/* Windows overlap by half, and never cross a boundary that is already proposed. */
static void propose_at_width(struct search *search, size_t width) {
    for (size_t start = 0; start < search->count;) {
        size_t end = start + 1;
        while (end < search->count && end - start < width && !search->starts[end])
            end++;
        bool reaches_boundary = end == search->count || search->starts[end];
        propose_in_window(search, start, end);

        size_t next = start + 1;
        while (next < end && !search->starts[next])
            next++;
        start = next < end || reaches_boundary ? next : start + width / 2;
    }
}

static void propose(struct search *search) {
    for (size_t width = NARROWEST_WINDOW; width <= 2 * STEP_REACH; width *= 3)
        propose_at_width(search, width);
    search->starts[0] = search->starts[search->count] = true;
    for (size_t at = 0; at <= search->count; at++)
        if (search->starts[at])
            search->boundaries[search->boundary_count++] = (struct boundary){.at = at};
}

static struct cut cut_at(const struct search *search, size_t index) {
    const struct boundary *boundary = &search->boundaries[index];
    return cut_narrow((struct cut){search->values, boundary[-1].at, boundary->at, boundary[1].at},
                      STEP_REACH);
}

/* Amid drift, the medians of long sides misstate a step, and may even hide it. */
static void prefer_local_step(struct cut cut, struct boundary *boundary) {
    struct cut near = cut_narrow(cut, LOCAL_REACH);
    struct step local = step_levels(near);
    if (near.end - near.start < 2 * LOCAL_REACH || !step_is_clean(near, local))
        return;
    double height = local.after - local.before;
    if (fabs(boundary->step.after - boundary->step.before - height) > fabs(height) / 5)
        boundary->step = local;
    boundary->clean = true;
}

static void judge(struct search *search, size_t index) {
    struct boundary *boundary = &search->boundaries[index];
    boundary->at = step_place(cut_at(search, index));
    struct cut cut = cut_at(search, index);
    boundary->judged = true;
    boundary->step = step_levels(cut);
    boundary->score = step_rank_score(cut);
    boundary->clean = step_is_clean(cut, boundary->step);
    prefer_local_step(cut, boundary);
    boundary->sudden =
        wander_jump(search->values, search->count, boundary->at) > SUDDEN_JUMP * search->usual_jump;

    /* Two odd values in a row, with the old level after them, are still outliers. */
    bool brief = (index > 1 && cut.split - cut.start < 3) ||
                 (index + 2 < search->boundary_count && cut.end - cut.split < 3);
    bool stands_out = boundary->clean || boundary->score * boundary->score >=
                                             2 * log((double)search->count) + KEEPING_MARGIN;
    boundary->plausible = stands_out && !brief && cut.split - cut.start > 1 &&
                          cut.end - cut.split > 1 &&
                          is_large_enough(search, boundary->step.before, boundary->step.after) &&
                          !step_is_gradual(cut);
}

static double measure_wandering(const struct search *search) {
    for (size_t i = 0; i < search->boundary_count; i++)
        search->places[i] = search->boundaries[i].at;
    return wander_measure(search->values, search->places, search->boundary_count - 1,
                          search->scratch);
}

static bool stands(const struct boundary *boundary, double wandering) {
    double height = fabs(boundary->step.after - boundary->step.before);
    return boundary->plausible && (boundary->sudden || height >= WANDER_HEIGHT * wandering);
}

static double weight(const struct boundary *boundary) {
    return boundary->score * fabs(boundary->step.after - boundary->step.before);
}

/* Drops each failing boundary that has no weaker failing neighbour, since dropping that one may
 * save it. Returns whether any went. */
static bool drop_weakest(struct search *search, double wandering) {
    struct boundary *all = search->boundaries;
    size_t last = search->boundary_count - 1;
    size_t kept = 1;
    bool dropped_previous = false;
    for (size_t i = 1; i < last; i++) {
        bool next_is_weaker = i + 1 < last && !stands(&all[i + 1], wandering) &&
                              weight(&all[i + 1]) < weight(&all[i]);
        dropped_previous = !dropped_previous && !next_is_weaker && !stands(&all[i], wandering);
        if (dropped_previous)
            all[kept - 1].judged = all[i + 1].judged = false;
        else
            all[kept++] = all[i];
    }
    all[kept] = all[last];
    search->boundary_count = kept + 1;
    return kept < last;
}

static void prune(struct search *search) {
    search->usual_jump = wander_usual_jump(search->values, search->count, search->scratch);
    do {
        for (size_t i = 1; i + 1 < search->boundary_count; i++)
            if (!search->boundaries[i].judged)
                judge(search, i);
    } while (drop_weakest(search, measure_wandering(search)));
}

static void report(const struct search *search, struct shift shift, struct shift *shifts,
                   size_t *count) {
    if (!is_large_enough(search, shift.before, shift.after))
        return;
    shift.before = restore(search, shift.before);
    shift.after = restore(search, shift.after);
    shifts[(*count)++] = shift;
}

static void report_all(const struct search *search, struct shift *shifts, size_t *count) {
    for (size_t i = 0; i + 1 < search->boundary_count; i++) {
        const struct boundary *boundary = &search->boundaries[i];
        struct step step = boundary->step;
        if (i > 0)
            report(search,
                   (struct shift){false, boundary->at, boundary->at, step.before, step.after},
                   shifts, count);
        struct shift drifts[MOST_DRIFTS];
        size_t found =
            drift_find(search->values, boundary->at, boundary[1].at, search->scratch, drifts);
        for (size_t k = 0; k < found; k++)
            report(search, drifts[k], shifts, count);
    }
}

bool changes_find(const double *values, size_t count, double minimum, struct shift *shifts,
                  size_t *shift_count) {
    *shift_count = 0;
    if (count < 4)
        return true;
    struct arena arena = {0};
    struct search search = {
        .values = arena_copy(&arena, values, count, sizeof *values),
        .count = count,
        .minimum = minimum,
        .starts = arena_alloc(&arena, count + 1, sizeof(bool)),
        .boundaries = arena_alloc(&arena, count + 1, sizeof(struct boundary)),
        .places = arena_alloc(&arena, count + 1, sizeof(size_t)),
        .scratch = arena_alloc(&arena, 2 * count, sizeof(double)),
    };
    bool ok =
        search.values && search.starts && search.boundaries && search.places && search.scratch;
    if (ok) {
        rescale(&search);
        propose(&search);
        prune(&search);
        report_all(&search, shifts, shift_count);
    }
    arena_release(&arena);
    return ok;
}
