/* Samples give each function's share of a side's time. The rounds, which nothing disturbed, give
 * the time itself. */
#include "runner/sampling/time_causes.h"

#include "core/base/clock.h"
#include "core/base/interrupt.h"
#include "core/base/log.h"
#include "core/base/text.h"
#include "runner/instructions/explain.h"
#include "runner/sampling/sampled_run.h"

#include <math.h>

/* For each side. A gross slowdown shows in the first pass. */
static const double PASS_SECONDS[] = {0.2, 0.8};
/* No pass starts after this. The first one starts the suite four times, and vitest takes 1.5 s. */
static const double MOST_SECONDS = 10;
/* A brief run of anything slower would not be brief. */
static const double SLOWEST_OPERATION_NS = 0.5e9;
/* Less than this is no basis for a profile. */
static const double LEAST_SAMPLED_NS = 30e6;

enum { BASE, HEAD, SIDE_COUNT };

struct search {
    struct arena scratch;
    const struct row *row;
    struct sampled_side sides[SIDE_COUNT];
    bool is_command; /* all that it does is timed */
};

/* What one view says. */
struct view_causes {
    struct profile_recipe recipes[SIDE_COUNT];
    bool has_samples;
    struct cause *causes;
    size_t count;
};

static enum extent choose_extent(const struct search *search, enum view view) {
    enum extent extent = search->is_command ? EXTENT_ALL : EXTENT_LENGTHENED;
    while (extent != EXTENT_ALL &&
           fmin(recording_ns(&search->sides[BASE].views[view], extent),
                recording_ns(&search->sides[HEAD].views[view], extent)) < LEAST_SAMPLED_NS)
        extent++;
    return extent;
}

/* One side of a command may be over before its interpreter has run any code to speak of. */
static bool has_samples(const struct search *search, enum view view) {
    double base = search->sides[BASE].views[view].ns[RUN_FULL];
    double head = search->sides[HEAD].views[view].ns[RUN_FULL];
    bool one_will_do = search->is_command && view == VIEW_INTERPRETED;
    return (one_will_do ? fmax(base, head) : fmin(base, head)) >= LEAST_SAMPLED_NS;
}

static double unseen_ns(const struct sampled_side *side, enum view view) {
    double seen = side->views[view].ns[RUN_FULL] / side->views[VIEW_NATIVE].ns[RUN_FULL];
    return side->operation_ns * (1 - fmin(1, seen));
}

/* An interpreter's profiler misses the start-up of a command, which is no shorter on its slower
 * side. */
static double visible_ns(const struct search *search, const struct sampled_side *side,
                         enum view view) {
    double unseen = 0;
    for (size_t i = 0; search->is_command && i < SIDE_COUNT; i++)
        if (search->sides[i].operation_ns <= side->operation_ns)
            unseen = fmax(unseen, unseen_ns(&search->sides[i], view));
    return side->operation_ns - unseen;
}

static bool examine(struct arena *arena, struct search *search, enum view view,
                    struct view_causes *finding, struct error *err) {
    *finding = (struct view_causes){.has_samples = has_samples(search, view)};
    if (!finding->has_samples)
        return true;
    const struct estimate *estimate = &search->row->estimate;
    enum extent extent = choose_extent(search, view);
    struct profile profiles[SIDE_COUNT];
    for (size_t i = 0; i < SIDE_COUNT; i++) {
        const struct recording *recording = &search->sides[i].views[view];
        finding->recipes[i] = (struct profile_recipe){
            .operation_ns = visible_ns(search, &search->sides[i], view), .extent = extent};
        if (!recording_profile(&search->scratch, recording, finding->recipes[i], &profiles[i], err))
            return false;
        if (extent != EXTENT_LENGTHENED && !search->is_command)
            profiles[i].process_ns = recording_ns(recording, extent) / recording->runs[RUN_FULL];
    }
    profiles[HEAD].least = fmax(0, 1 + estimate->low) / (1 + estimate->change);
    profiles[HEAD].most = (1 + estimate->high) / (1 + estimate->change);
    return causes_find(arena, &profiles[BASE], &profiles[HEAD], &finding->causes, &finding->count,
                       err);
}

/* Inside an interpreter, machine code tells nothing unless it is the project's own. */
static enum view choose_view(const struct view_causes findings[VIEW_COUNT]) {
    const struct view_causes *native = &findings[VIEW_NATIVE];
    bool is_own = native->count && is_in_checkout(native->causes[0].file);
    return findings[VIEW_INTERPRETED].has_samples && !is_own ? VIEW_INTERPRETED : VIEW_NATIVE;
}

static bool sample_command(struct search *search, struct sampled_side *side, double seconds,
                           struct error *err) {
    /* Starting its processes can take the sampler longer than they run. */
    const double *sampled_ns = &side->views[VIEW_NATIVE].ns[RUN_FULL];
    double enough = *sampled_ns + seconds * 1e9 / 2, end = clock_seconds() + 4 * seconds;
    while (*sampled_ns < enough && clock_seconds() < end)
        if (!sampled_run(&search->scratch, side, seconds, err))
            return false;
    return true;
}

static bool sample_side(struct search *search, struct sampled_side *side, double seconds,
                        struct error *err) {
    if (search->is_command)
        return sample_command(search, side, seconds, err);
    if (side->operation_ns > SLOWEST_OPERATION_NS)
        return sampled_run(&search->scratch, side, seconds, err);
    /* Several calls, or it would be no longer than a brief run. */
    if (!sampled_run(&search->scratch, side, fmax(seconds, 4e-9 * side->operation_ns), err))
        return false;
    const struct recording *native = &side->views[VIEW_NATIVE];
    bool wants_brief = !native->runs[RUN_BRIEF] && native->ns[RUN_FULL] >= LEAST_SAMPLED_NS;
    return !wants_brief || sampled_run(&search->scratch, side, 0, err);
}

static bool draw(struct arena *arena, struct search *search, enum view view,
                 struct view_causes *finding, const char **svg, struct error *err) {
    struct profile profiles[SIDE_COUNT];
    for (size_t i = 0; i < SIDE_COUNT; i++) {
        finding->recipes[i].has_libraries = true;
        if (!recording_profile(&search->scratch, &search->sides[i].views[view], finding->recipes[i],
                               &profiles[i], err))
            return false;
    }
    return flame_graph_draw(arena, search->row->name, &profiles[BASE], &profiles[HEAD], svg, err);
}

static bool find(struct arena *arena, struct search *search, struct time_causes *found,
                 struct error *err) {
    struct view_causes findings[VIEW_COUNT] = {0};
    enum view view = VIEW_NATIVE;
    double end = clock_seconds() + MOST_SECONDS;
    for (size_t pass = 0; pass < COUNT_OF(PASS_SECONDS); pass++) {
        for (size_t i = 0; i < SIDE_COUNT; i++) {
            if (!sample_side(search, &search->sides[i], PASS_SECONDS[pass], err))
                return interrupt_check(err) &&
                       arena_keep_text(arena, err->message, &found->failure, err);
        }
        if (!examine(arena, search, VIEW_NATIVE, &findings[VIEW_NATIVE], err) ||
            !examine(arena, search, VIEW_INTERPRETED, &findings[VIEW_INTERPRETED], err))
            return false;
        view = choose_view(findings);
        if (findings[view].count || !estimate_excludes_zero(&search->row->estimate) ||
            clock_seconds() > end)
            break;
    }
    *found = (struct time_causes){.causes = findings[view].causes,
                                  .count = findings[view].count,
                                  .is_interpreted = view == VIEW_INTERPRETED};
    return !findings[view].has_samples ||
           draw(arena, search, view, &findings[view], &found->flame_graph, err);
}

static struct sampled_side side_of(const struct trial *trial, enum role role, double operation_ns) {
    const struct benchmark *benchmark = trial->of[role];
    struct sampled_side side = {
        .site = *benchmark->site, .subject = benchmark->subject, .operation_ns = operation_ns};
    if (trial->is_parallel)
        side.site.cpu = -1;
    for (enum view view = 0; view < VIEW_COUNT; view++)
        side.views[view].checkout = benchmark->site->build->directory;
    return side;
}

bool time_causes_find(struct arena *arena, const struct trial *trial, const struct row *row,
                      struct time_causes *found, struct error *err) {
    double base_ns = row->base.value, head_ns = base_ns * (1 + row->estimate.change);
    *found = (struct time_causes){0};
    if (!(base_ns > 0 && head_ns > 0))
        return true;
    progress_update(0, 0, "sampling %s", row->name);
    struct search search = {
        .row = row,
        .sides = {side_of(trial, ROLE_BASE, base_ns), side_of(trial, ROLE_HEAD, head_ns)},
        .is_command = text_equal(trial->of[ROLE_HEAD]->site->suite->kind->key, "command")};
    bool ok = find(arena, &search, found, err);
    for (size_t i = 0; i < SIDE_COUNT; i++)
        for (enum view view = 0; view < VIEW_COUNT; view++)
            recording_release(&search.sides[i].views[view]);
    arena_release(&search.scratch);
    return ok;
}
