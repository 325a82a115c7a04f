#include "engine/init/init.h"
#include "cli/command.h"
#include "core/base/log.h"
#include "reports/render.h"

static void list_files(struct listing *listing, const struct strings *paths, const char *status) {
    for (size_t i = 0; i < paths->count; i++) {
        listing_add(listing, status);
        listing_add(listing, paths->items[i]);
    }
}

static void advise(const struct init_result *result, bool was_tried) {
    unsigned step = 0;
    if (!result->written.count) {
        log_info("everything is there already; to start a file afresh, delete it first");
        return;
    }
    if (was_tried && !result->faults.count)
        log_info("wick.yml works, with %zu benchmark%s", result->benchmark_count,
                 result->benchmark_count == 1 ? "" : "s");
    else if (was_tried)
        log_warning("wick.yml does not work yet");
    log_info("next:");
    for (size_t i = 0; i < result->faults.count; i++)
        log_info("  %u. %s", ++step, result->faults.items[i]);
    for (size_t i = 0; i < result->notes.count; i++)
        log_info("  %u. %s", ++step, result->notes.items[i]);
    log_info("  %u. try it: 'wick compare HEAD' measures the working tree against HEAD", ++step);
    log_info("  %u. commit the new files, and open a pull request", ++step);
    bool is_named = *result->project;
    log_info("  %u. on GitHub, make the job 'gate%s%s%s' a required check of %s", ++step,
             is_named ? " (" : "", result->project, is_named ? ")" : "", result->branch);
    log_info("to measure past releases too: wick run --tags '%s'", result->tags);
}

static bool init(struct invocation *invocation, struct error *err) {
    struct init_result result;
    if (!init_repository(&invocation->job, flag_value(invocation, "--action"), &result, err))
        return false;
    bool tries = result.has_new_config && !flag_given(invocation, "--no-try");
    if (tries && !init_try(&invocation->job, &result, err))
        return false;
    advise(&result, tries);
    struct listing listing = {.name = "files", .columns = (const char *[]){"status", "path", NULL}};
    list_files(&listing, &result.written, "written");
    list_files(&listing, &result.kept, "kept");
    return listing_finish(&invocation->out, &listing, invocation->render, err);
}

const struct command init_command = {
    .name = "init",
    .summary = "write wick.yml, a first benchmark and the GitHub workflows",
    .flags =
        (const struct flag[]){
            {"--action", "USES", "use OWNER/REPOSITORY/ci/action@REF, not a copy in .github"},
            {"--no-try", NULL, "do not build and run the benchmarks afterwards"},
            {0}},
    .run = init,
};
