#include "runner/suites/harness_run.h"

#include "core/base/files.h"
#include "core/base/interrupt.h"
#include "core/base/text.h"
#include "runner/suites/command.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

bool harness_read_options(const struct suite *suite, struct harness_reading *reading,
                          struct error *err) {
    const struct setting *map = suite->settings;
    const char *better = NULL;
    *reading = (struct harness_reading){.import = {.keeps_skipped = true, .reads_suite = true}};
    if (!setting_text(map, "output", &reading->output, err) ||
        !setting_text(map, "format", &reading->import.format, err) ||
        !setting_text(map, "unit", &reading->import.unit, err) ||
        !setting_text(map, "better", &better, err))
        return false;

    const char *output = reading->output;
    if (output &&
        (!*output || *output == '/' || text_starts_with(output, "../") || strstr(output, "/../")))
        return fail_setting(err, setting_get(map, "output"),
                            "'output' must be a file in the checkout, such as results.json");
    if (reading->import.format && !import_check_format(reading->import.format, err))
        return fail_within(err, "%s:%u", map->file, setting_get(map, "format")->line);
    if (better && !text_equal(better, "lower") && !text_equal(better, "higher"))
        return fail_setting(err, setting_get(map, "better"), "'better' must be lower or higher");
    if (better)
        reading->import.better = text_equal(better, "lower") ? DIRECTION_LOWER : DIRECTION_HIGHER;
    reading->import.source = output ? output : "the harness's output";
    return true;
}

bool harness_add_failure(struct arena *arena, struct measurements *out, const char *name,
                         const struct measurement *failed, struct error *err) {
    struct measurement *added = measurements_add(arena, out, name, METRIC_TIME, UNIT_NS);
    if (!added)
        return fail_memory(err);
    added->was_skipped = failed->was_skipped;
    return arena_keep_text(arena, failed->failure, &added->failure, err);
}

static bool read_results(struct arena *arena, const struct harness_reading *reading,
                         const char *path, const struct process_result *result,
                         struct import *import, struct error *err) {
    if (!path && !result->output.size)
        return fail(err, "the harness printed nothing: if it writes its results to a file, name "
                         "that with 'output:'");
    if (path && !file_exists(path))
        return fail(err, "the harness did not write '%s'", reading->output);
    struct buffer file = {0};
    const struct buffer *bytes = path ? &file : &result->output;
    struct import_options options = reading->import;
    options.exited_badly = !process_succeeded(result);
    bool ok = (!path || file_read(path, IMPORT_SIZE_LIMIT, &file, err)) &&
              import_read(arena, buffer_text(bytes), bytes->size, &options, import, err);
    buffer_release(&file);
    return ok && (!import->is_history ||
                  fail(err, "%s is a history, not the results of one run: use 'wick import'",
                       reading->import.source));
}

bool harness_read(struct arena *arena, const struct harness_reading *reading, const char *path,
                  struct process_result *result, struct harness_run *run, struct error *err) {
    bool has_results = !result->timed_out && !result->flooded &&
                       read_results(arena, reading, path, result, &run->import, err);
    if (has_results && process_succeeded(result))
        return true;

    /* Many tools explain themselves on stdout, but stderr has the last word. */
    buffer_add(&result->output, buffer_text(&result->log), result->log.size);
    struct process_result shown = *result;
    shown.log = result->output;
    if (process_check(&shown, "the harness", err))
        process_append_log(&shown, err);
    if (!has_results)
        return false;
    run->bad_exit = arena_text(arena, err->message);
    return run->bad_exit || fail_memory(err);
}

/* Another wick may be using the same checkout, and so the same file of results. */
static bool lock_checkout(const char *directory, int *lock, struct error *err) {
    *lock = open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (*lock < 0)
        return fail_errno(err, "cannot open '%s'", directory);
    while (flock(*lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        if (!interrupt_sleep(0.01, err))
            return false;
    return true;
}

/* The last round's results must never be read as this one's. */
static bool remove_stale(const char *path, struct error *err) {
    return unlink(path) == 0 || errno == ENOENT || fail_errno(err, "cannot remove '%s'", path);
}

static bool run_tool(struct site *site, struct arena *arena, const struct harness_filter *filter,
                     struct harness_reading *reading, const char *path, struct harness_run *run,
                     struct error *err) {
    struct process_options options;
    if (!command_suite_set_up(site, arena, filter->line, &options, err))
        return false;
    for (size_t i = 0; i < filter->environment.count; i++)
        if (!site_set_variable(arena, &options, filter->environment.items[i], err))
            return false;
    options.output = path ? OUTPUT_LOG : OUTPUT_CAPTURE;
    options.output_limit = IMPORT_SIZE_LIMIT;
    reading->import.cpu_count = options.cpu >= 0 ? 1 : 0;

    struct process_result result;
    bool ok = process_run(&options, &result, err) &&
              harness_read(arena, reading, path, &result, run, err);
    process_result_release(&result);
    return ok;
}

bool harness_run(struct site *site, struct arena *arena, const struct harness_filter *filter,
                 struct harness_run *run, struct error *err) {
    struct harness_reading reading;
    *run = (struct harness_run){0};
    if (!harness_read_options(site->suite, &reading, err))
        return false;
    if (!reading.output)
        return run_tool(site, arena, filter, &reading, NULL, run, err);

    const char *path = path_join(arena, site->build->project, reading.output);
    if (!path)
        return fail_memory(err);
    int lock;
    bool ok = lock_checkout(site->build->project, &lock, err) && remove_stale(path, err) &&
              run_tool(site, arena, filter, &reading, path, run, err);
    if (lock >= 0)
        close(lock);
    return ok;
}
