#include "runner/sampling/sampled_run.h"

#include "core/base/embedded.h"
#include "core/base/files.h"
#include "core/base/text.h"
#include "runner/suites/command.h"

#include <math.h>
#include <string.h>

extern const struct embedded_file sampling_hooks[];

enum { LARGEST_FILE = 1 << 30, MOST_BATCHES = 10, SPARE_SECONDS = 15 };

/* What a harness is asked for in a brief run. */
static const double BRIEF_SECONDS = 0.001;

static bool write_hooks(struct arena *arena, const char *folder, struct error *err) {
    for (const struct embedded_file *hook = sampling_hooks; hook->name; hook++) {
        const char *path = path_join(arena, folder, hook->name);
        if (!path)
            return fail_memory(err);
        if (!file_write(path, hook->data, embedded_size(hook), err))
            return false;
    }
    return true;
}

/* A line that sets PYTHONPATH by itself would drop the hook. NULL when memory runs out. */
static const char *keep_hook_on_path(struct arena *arena, const char *line) {
    static const char assignment[] = "PYTHONPATH=";
    struct buffer out = {0};
    for (const char *at; (at = strstr(line, assignment)); line = at + strlen(assignment))
        buffer_format(&out, "%.*s%s\"${PYTHONPATH%%%%:*}\":", (int)(at - line), line, assignment);
    buffer_add_text(&out, line);
    return buffer_finish(&out, arena);
}

static bool run_command(struct arena *arena, struct site *site, struct error *err) {
    struct process_options options;
    if (!command_suite_set_up(site, arena, site->suite->command, &options, err))
        return false;
    options.output = OUTPUT_DISCARD;
    return process_capture(arena, &options, "the command", NULL, err);
}

/* In a few long batches, so that the worker's own work between them does not show. */
static bool run_benchmark(struct arena *arena, struct site *site, const struct sampled_side *side,
                          double seconds, struct error *err) {
    struct subject subject = side->subject;
    double calls = fmax(1, ceil(seconds * 1e9 / side->operation_ns));
    subject.sampling = (struct sampling){.samples = (unsigned)fmin(calls, MOST_BATCHES),
                                         .seconds = fmax(seconds, BRIEF_SECONDS)};
    if (site->suite->kind->inspect)
        subject.batch = (uint64_t)ceil(calls / subject.sampling.samples);
    struct measurements results = {0};
    if (!site->suite->kind->observe(site, (struct subject *[]){&subject}, 1, arena, &results, err))
        return false;
    for (size_t i = 0; i < results.count; i++)
        if (results.items[i].failure)
            return fail(err, "%s", results.items[i].failure);
    return true;
}

static bool run(struct arena *arena, const struct sampled_side *side, const char *folder,
                double seconds, struct error *err) {
    struct site site = side->site;
    struct suite suite = *site.suite;
    bool is_command = text_equal(suite.kind->key, "command");
    /* The sampler repeats a command by itself, so as to read the symbols once. */
    bool repeats = is_command && !setting_get(suite.settings, "prepare");
    const char *sampler = path_join(arena, site.build->kit, "programs/sampler");
    const char *repeat = arena_format(arena, "%g", repeats ? seconds : 0);
    if (!(suite.command = keep_hook_on_path(arena, suite.command)) || !sampler || !repeat)
        return fail_memory(err);
    /* Work that is not timed can make the calls that were asked for take far longer. */
    double ample = SPARE_SECONDS + 5 * (site.tally.longest_seconds + seconds);
    suite.timeout = fmin(suite.timeout, ample);
    site.suite = &suite;
    site.tracer = (const char *[]){sampler, folder, repeat, NULL};
    return is_command ? run_command(arena, &site, err)
                      : run_benchmark(arena, &site, side, seconds, err);
}

static bool read_file(struct arena *arena, const char *folder, const char *name,
                      struct recording *recording, enum run_length length, struct error *err) {
    const char *path = path_join(arena, folder, name);
    struct buffer contents = {0};
    bool ok = (path || fail_memory(err)) && file_read(path, LARGEST_FILE, &contents, err);
    char *text = buffer_finish(&contents, arena);
    return ok && (text || fail_memory(err)) && recording_add(arena, recording, text, length, err);
}

static bool read_files(struct arena *arena, const char *folder, struct sampled_side *side,
                       enum run_length length, struct error *err) {
    struct strings names = {0};
    if (!directory_list(arena, folder, &names, err))
        return false;
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.items[i];
        enum view view = text_equal(name, "native.samples") ? VIEW_NATIVE : VIEW_INTERPRETED;
        if (text_ends_with(name, ".samples") &&
            !read_file(arena, folder, name, &side->views[view], length, err))
            return false;
    }
    for (enum view view = 0; view < VIEW_COUNT; view++)
        side->views[view].runs[length]++;
    return true;
}

bool sampled_run(struct arena *arena, struct sampled_side *side, double seconds,
                 struct error *err) {
    const char *folder;
    if (!directory_create_temporary(arena, &folder, err))
        return false;
    bool ok = write_hooks(arena, folder, err) && run(arena, side, folder, seconds, err) &&
              read_files(arena, folder, side, seconds > 0 ? RUN_FULL : RUN_BRIEF, err);
    struct error ignored;
    return path_remove(folder, ok ? err : &ignored) && ok;
}
