#include "engine/pipeline/inquiry.h"

#include "core/base/clock.h"
#include "core/base/files.h"
#include "core/base/text.h"
#include "runner/survey/survey.h"

static const double GLIMPSE_SECONDS = 0.001;

/* The kernel dates files by a clock that may lag by this much. */
static const struct timespec TICK = {.tv_nsec = 11000000};

/* What these keep is no work of the code under test, and not worth further comparisons. */
static const char BUILD_TOOLS[] =
    "make gmake ninja cmake cargo rustc rustup go ccache sccache cc1* "
    "ld ld.* *-ld.* javac git uv";
static const char TOOL_CACHES[] =
    "*.pyc *.class *.o */node_modules/* */.git/* */.pytest_cache/* */fontconfig/* */matplotlib/* "
    "*compile-cache* */.npm/* */.venv/* */site-packages/* */tsx-*/[0-9]*-* */jiti/* "
    "*/jest-transform-cache-* */.cache/deno/* */.bun/* */.julia/* */.gradle/* */.m2/*";

double file_clock_mark(void) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    nanosleep(&TICK, NULL);
    return in_seconds(now);
}

bool inquiry_trace(struct inquiry *inquiry, struct trial *const *trials, size_t count,
                   enum role role, struct error *err) {
    struct arena *scratch = &inquiry->scratch;
    struct rehearsal rehearsal = {arena_alloc(scratch, count, sizeof(struct subject)), count};
    if (!rehearsal.subjects)
        return fail_memory(err);
    for (size_t i = 0; i < count; i++)
        rehearsal.subjects[i] =
            (struct subject){.name = trials[i]->of[role]->subject.name,
                             .batch = 1,
                             .sampling = {.samples = 1, .seconds = GLIMPSE_SECONDS}};
    inquiry->began = file_clock_mark();
    const struct trace *trace = &inquiry->trace;
    bool ok = trace_run(scratch, &inquiry->site, &(struct errand){rehearsal_run, &rehearsal, NULL},
                        &inquiry->trace, err);
    for (const struct use *use = trace->uses; ok && use < trace->uses + trace->count; use++)
        if (use->kind == RECORD_EXECUTED || name_matches(TOOL_CACHES, use->path) ||
            (name_matches(BUILD_TOOLS, path_name(use->program)) &&
             !path_within(inquiry->site.build->directory, use->program)))
            ok = strings_add(scratch, &inquiry->tools_files, use->path, err);
    strings_sort(&inquiry->tools_files);
    return ok;
}

bool inquiry_is_left_over(const struct inquiry *inquiry, const struct use *use) {
    double changed = path_changed_at(use->path);
    if (changed < inquiry->experiment->built_at || directory_exists(use->path) ||
        strings_contain_sorted(&inquiry->tools_files, use->path))
        return false;
    return changed < inquiry->began ||
           (use->kind == RECORD_READ && !trace_reads_back(&inquiry->trace, use) &&
            !setting_get(inquiry->site.suite->settings, "prepare"));
}
