/* A benchmark that rewrites a file which it reads, as by sorting it in place, has its real work
 * only in its first run, and that is not timed. */
#include "engine/pipeline/experiment.h"

#include "core/base/text.h"
#include "runner/survey/survey.h"

#include <string.h>

static const double GLIMPSE_SECONDS = 0.001;

/* The tools on a suite's line keep their own records in the checkout. So what the build made counts
 * only if the checkout's own program reads it, or wick.yml names it. */
static bool is_input(const struct site *site, const struct use *use) {
    const struct build *build = site->build;
    const struct suite *suite = site->suite;
    const char *named = strstr(suite->command, use->name);
    /* A line that names it twice has a step that puts it back. */
    if (name_matches("*.lock *-lock.* *.lock.json go.sum", use->name) ||
        text_starts_with(use->own, ".git/") || (named && strstr(named + 1, use->name)))
        return false;
    bool is_listed = named;
    for (size_t i = 0; i < suite->inputs.count; i++)
        is_listed |= strstr(use->own, suite->inputs.items[i]) ||
                     text_matches(suite->inputs.items[i], use->own);
    return is_listed || path_within(build->directory, use->program) ||
           source_files_find(&build->files, use->own, strlen(use->own));
}

/* Whether the run had itself written the file afresh by then. */
static bool is_read_back(const struct trace *trace, size_t use) {
    for (size_t i = 0; i < trace->output_count && trace->outputs[i].uses_before <= use; i++)
        if (text_equal(trace->outputs[i].own, trace->uses[use].own))
            return true;
    return false;
}

/* One traced process for all of these trials. */
static bool check_trials(struct arena *arena, struct trial *const *trials, size_t count,
                         const struct strings *changed, struct error *err) {
    struct arena scratch = {0};
    struct site site = *trials[0]->of[ROLE_HEAD]->site;
    struct rehearsal rehearsal = {arena_alloc(&scratch, count, sizeof(struct subject)), count};
    if (!rehearsal.subjects)
        return fail_memory(err);
    for (size_t i = 0; i < count; i++)
        rehearsal.subjects[i] =
            (struct subject){.name = trials[i]->of[ROLE_HEAD]->subject.name,
                             .batch = 1,
                             .sampling = {.samples = 1, .seconds = GLIMPSE_SECONDS}};
    struct trace trace;
    bool ok =
        trace_run(&scratch, &site, &(struct errand){rehearsal_run, &rehearsal, NULL}, &trace, err);
    const char *reason = NULL;
    for (size_t i = 0; ok && !reason && i < trace.count; i++) {
        const struct use *use = &trace.uses[i];
        if (use->kind != RECORD_READ || !use->own || !strings_contain_sorted(changed, use->own) ||
            !is_input(&site, use) || is_read_back(&trace, i))
            continue;
        reason = arena_format(arena,
                              "it reads '%s', which was rewritten while it was measured: have it "
                              "work on a copy",
                              use->own);
        ok = reason || fail_memory(err);
    }
    for (size_t i = 0; reason && i < count; i++)
        trials[i]->unfairness = reason;
    arena_release(&scratch);
    return ok;
}

/* What `prepare` does may put the files back. */
static const struct site *site_to_check(const struct trial *trial) {
    if (!trial_is_paired(trial, ROLE_BASE) || trial->is_untouched)
        return NULL;
    const struct site *site = trial->of[ROLE_HEAD]->site;
    return site->survey->cannot_trace || setting_get(site->suite->settings, "prepare") ? NULL
                                                                                       : site;
}

bool experiment_find_rewrites(struct experiment *experiment, struct error *err) {
    struct arena *arena = experiment->arena;
    const struct trials *all = &experiment->trials;
    struct trial **trials = arena_alloc(arena, all->count + 1, sizeof *trials);
    size_t count = 0;
    if (!trials)
        return fail_memory(err);
    for (size_t i = 0; i < all->count; i++)
        if (site_to_check(&all->items[i]))
            trials[count++] = &all->items[i];

    const struct build *listed = NULL;
    struct strings changed = {0};
    for (size_t first = 0, end = 1; first < count; first = end++) {
        const struct site *site = trials[first]->of[ROLE_HEAD]->site;
        while (site->measures_together && end < count && trials[end]->of[ROLE_HEAD]->site == site)
            end++;
        if (site->build != listed) {
            listed = site->build;
            changed = (struct strings){0};
            if (!build_list_changed(arena, listed, &changed, err))
                return false;
        }
        if (changed.count && !check_trials(arena, trials + first, end - first, &changed, err))
            return false;
    }
    return true;
}
