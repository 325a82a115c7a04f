#include "runner/survey/trace.h"

#include "core/base/files.h"
#include "core/base/interrupt.h"
#include "core/base/text.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { REPORT_LIMIT = 1 << 30 };

const char *path_within(const char *folder, const char *path) {
    if (!text_starts_with(path, folder))
        return NULL;
    path += strlen(folder);
    return *path == '/' ? path + 1 : *path ? NULL : path;
}

const char *path_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static bool add_use(struct arena *arena, const char *checkout, enum record kind, const char *path,
                    const char *program, struct trace *trace, struct error *err) {
    /* Python looks at a module's source, and then may read a cache in its place. */
    if (kind == RECORD_LOOKED && text_ends_with(path, ".py") && file_exists(path))
        kind = RECORD_READ;
    if (strstr(path, "/__pycache__") || (kind == RECORD_LOOKED && !path_within(checkout, path)))
        return true;
    char real[PATH_MAX];
    struct use *use = ARENA_APPEND(arena, trace->uses, trace->count);
    const char *kept = arena_text(arena, realpath(path, real) ? real : path);
    if (!use || !kept)
        return fail_memory(err);
    *use = (struct use){
        kind,   path_name(path), kept, path_within(checkout, kept), path_within(checkout, path),
        program};
    return true;
}

static bool add_output(struct arena *arena, const char *checkout, const char *path,
                       struct trace *trace, struct error *err) {
    char real[PATH_MAX];
    const char *own = realpath(path, real) ? path_within(checkout, real) : NULL;
    if (!own)
        return true;
    struct output *output = ARENA_APPEND(arena, trace->outputs, trace->output_count);
    if (!output)
        return fail_memory(err);
    output->uses_before = trace->count;
    return arena_keep_text(arena, own, &output->own, err);
}

bool trace_reads_back(const struct trace *trace, const struct use *use) {
    size_t place = (size_t)(use - trace->uses);
    for (size_t i = 0; i < trace->output_count && trace->outputs[i].uses_before <= place; i++)
        if (text_equal(trace->outputs[i].own, use->own))
            return true;
    return false;
}

static bool read_report(struct arena *arena, const char *checkout, const char *file,
                        struct trace *trace, struct error *err) {
    struct buffer bytes = {0};
    bool ok = file_read(file, REPORT_LIMIT, &bytes, err), was_slowed = false;
    /* A tracer that was killed may have left half a record. */
    size_t size = bytes.size;
    buffer_add_char(&bytes, '\0');
    char *report = buffer_finish(&bytes, arena);
    if (!report)
        return fail_memory(err);
    int unfinished = 0;
    for (const char *record = report; ok && record < report + size;) {
        const char *program = record + strlen(record) + 1;
        enum record kind = (enum record)record[0];
        trace->began |= kind == RECORD_BEGAN;
        unfinished += (kind == RECORD_BEGAN) - (kind == RECORD_ENDED);
        trace->was_hit |= kind == RECORD_HIT;
        trace->has_threads |= kind == RECORD_THREAD;
        was_slowed |= kind == RECORD_SLOWED;
        if (kind == RECORD_EMPTIED)
            ok = add_output(arena, checkout, record + 1, trace, err);
        else if (record[1] == '/')
            ok = add_use(arena, checkout, kind, record + 1, program, trace, err);
        record = program + strlen(program) + 1;
    }
    trace->ended = unfinished == 0;
    trace->hung = unfinished && !was_slowed;
    return ok;
}

bool trace_run(struct arena *arena, struct site *copy, const struct errand *errand,
               struct trace *trace, struct error *err) {
    /* The cache tidies the kit if wick is killed. */
    const char *tracer = path_join(arena, copy->build->kit, "programs/tracer");
    const char *report = arena_format(arena, "%s/trace-%s", copy->build->kit, hash_random().hex);
    const char *watch = report ? arena_format(arena, "%s.watch", report) : NULL;
    if (!tracer || !watch)
        return fail_memory(err);
    *trace = (struct trace){0};
    bool ok = file_append(report, "", 0, err) &&
              (!errand->watch || file_append(watch, errand->watch, strlen(errand->watch), err));
    const char *words[] = {tracer, report, NULL};
    copy->tracer = words;
    trace->succeeded = ok && errand->run(copy, errand->context, &trace->reason);
    copy->tracer = NULL;
    ok = ok && interrupt_check(err) &&
         read_report(arena, copy->build->directory, report, trace, err);
    unlink(report);
    unlink(watch);
    return ok;
}
