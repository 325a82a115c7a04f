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
    "*/jest-transform-cache-* */.cache/deno/* */.bun/* */.julia/* */.gradle/* */.m2/* "
    "*/.dotnet/* */.nuget/* */NuGet*/* */hsperfdata_*";

double file_clock_mark(void) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    nanosleep(&TICK, NULL);
    return in_seconds(now);
}

struct inquiry inquiry_plan(const struct group *group, enum role role,
                            const struct strings *products) {
    return (struct inquiry){group, role, .site = *group->trials[0]->of[role]->site,
                            .products = products};
}

bool inquiry_is_of_tool(const struct inquiry *inquiry, const char *program, const char *path) {
    return name_matches(TOOL_CACHES, path) ||
           (name_matches(BUILD_TOOLS, path_name(program)) &&
            !path_within(inquiry->site.build->directory, program));
}

/* Not one that a run has left outside the checkout: the other side would run that too. */
static bool is_program(const struct inquiry *inquiry, const struct use *use) {
    return use->kind == RECORD_EXECUTED &&
           (use->own || path_changed_at(use->path) < inquiry->group->experiment->built_at);
}

static bool list_tools_files(struct inquiry *inquiry, const struct use *uses, size_t count,
                             struct error *err) {
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++)
        if (is_program(inquiry, &uses[i]) ||
            inquiry_is_of_tool(inquiry, uses[i].program, uses[i].path))
            ok = strings_add(&inquiry->scratch, &inquiry->tools_files, uses[i].path, err);
    return ok;
}

bool inquiry_trace(struct inquiry *inquiry, struct pretence *pretence, struct error *err) {
    const struct group *group = inquiry->group;
    struct arena *scratch = &inquiry->scratch;
    struct rehearsal rehearsal = {arena_alloc(scratch, group->count, sizeof(struct subject)),
                                  group->count};
    if (!rehearsal.subjects)
        return fail_memory(err);
    for (size_t i = 0; i < group->count; i++)
        rehearsal.subjects[i] =
            (struct subject){.name = group->trials[i]->of[inquiry->role]->subject.name,
                             .batch = 1,
                             .sampling = {.samples = 1, .seconds = GLIMPSE_SECONDS}};
    inquiry->began = file_clock_mark();
    if (pretence) {
        pretence->since = inquiry->began;
        pretence->logs_since = group->experiment->built_at;
    }
    struct trace *trace = &inquiry->trace;
    const struct errand errand = {rehearsal_run, &rehearsal, .pretence = pretence};
    bool ok = trace_run(scratch, &inquiry->site, &errand, trace, err) &&
              list_tools_files(inquiry, trace->uses, trace->count, err) &&
              list_tools_files(inquiry, trace->glances, trace->glance_count, err);
    strings_sort(&inquiry->tools_files);
    return ok;
}

bool inquiry_rules_out(const struct inquiry *inquiry, const struct use *use) {
    return strings_contain_sorted(&inquiry->tools_files, use->path) ||
           strings_contain_sorted(inquiry->products, use->path) || directory_exists(use->path);
}

bool inquiry_is_left_over(const struct inquiry *inquiry, const struct use *use) {
    double changed = path_changed_at(use->path);
    if (changed < inquiry->group->experiment->built_at || inquiry_rules_out(inquiry, use))
        return false;
    return changed < inquiry->began ||
           (use->kind == RECORD_READ && !trace_reads_back(&inquiry->trace, use) &&
            !setting_get(inquiry->site.suite->settings, "prepare"));
}
