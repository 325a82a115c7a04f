#include "runner/survey/trace.h"

#include "core/base/files.h"
#include "core/base/interrupt.h"
#include "core/base/text.h"
#include "runner/survey/listeners.h"
#include "runner/survey/survey.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { REPORT_LIMIT = 1 << 30 };

const char *path_within(const char *folder, const char *path) {
    if (!text_starts_with(path, folder))
        return NULL;
    path += strlen(folder);
    return *path == '/' ? path + 1 : *path ? NULL : path;
}

bool strings_add_own(struct arena *arena, struct strings *list, const char *checkout,
                     const char *path, struct error *err) {
    char real[PATH_MAX];
    const char *own =
        path_within(checkout, path) && realpath(path, real) ? path_within(checkout, real) : NULL;
    return !own || strings_add(arena, list, arena_text(arena, own), err);
}

const char *path_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

bool trace_log_create(const char *file, struct trace_log *report, struct error *err) {
    struct stat status;
    if (!file_append(file, "", 0, err))
        return false;
    if (stat(file, &status) != 0)
        return fail_errno(err, "cannot read '%s'", file);
    *report = (struct trace_log){.started = status.st_ctim};
    return true;
}

bool trace_log_read(struct arena *arena, const char *file, struct trace_log *report,
                    struct error *err) {
    struct buffer bytes = {0};
    bool ok = file_read(file, REPORT_LIMIT, &bytes, err);
    /* A tracer that was killed may have left half a record. */
    size_t size = bytes.size;
    buffer_add(&bytes, "\0\0", 3);
    const char *text = buffer_finish(&bytes, arena);
    if (!text)
        return fail_memory(err);
    for (const char *record = text; ok && record < text + size;) {
        const char *program = record + strlen(record) + 1, *process = program + strlen(program) + 1;
        struct trace_entry *entry = ARENA_APPEND(arena, report->entries, report->count);
        if (!entry)
            return fail_memory(err);
        *entry = (struct trace_entry){(enum record)record[0], (int)strtol(process, NULL, 10),
                                      record + 1, program};
        record = process + strlen(process) + 1;
    }
    return ok;
}

static int by_process(const void *left, const void *right) {
    const struct trace_entry *one = left, *other = right;
    return one->process != other->process ? one->process - other->process
                                          : (one->path > other->path) - (one->path < other->path);
}

void trace_log_sort(struct trace_log *report) {
    if (report->count)
        qsort(report->entries, report->count, sizeof *report->entries, by_process);
}

static bool note_link(struct arena *arena, const char *checkout, const char *path,
                      struct trace *trace, struct error *err) {
    char target[PATH_MAX];
    struct stat status;
    return !path_within(path_above(checkout).text, path) || path_within(checkout, path) ||
           lstat(path, &status) != 0 || !S_ISLNK(status.st_mode) || !directory_exists(path) ||
           !realpath(path, target) ||
           strings_add(arena, &trace->linked_folders, arena_text(arena, target), err);
}

bool trace_stops_at_link(const struct trace *trace) {
    for (size_t i = 0; i < trace->linked_folders.count; i++) {
        const struct use *use = trace->uses, *end = use + trace->count;
        while (use < end && !path_within(trace->linked_folders.items[i], use->path))
            use++;
        if (use == end)
            return true;
    }
    return false;
}

static bool add_use(struct arena *arena, const char *checkout, struct trace_entry entry,
                    bool is_of_server, struct trace *trace, struct error *err) {
    enum record kind = entry.kind == RECORD_PROBED   ? RECORD_LOOKED
                       : entry.kind == RECORD_LISTED ? RECORD_READ
                                                     : entry.kind;
    const char *path = entry.path, *cache = strstr(path, "/__pycache__");
    /* Python looks at a module's source, and then may read a cache in its place. */
    if (cache && kind == RECORD_READ && text_ends_with(path, ".pyc")) {
        const char *name = path_name(path);
        path = arena_format(arena, "%.*s/%.*s.py", (int)(cache - path), path,
                            (int)strcspn(name, "."), name);
        if (!path)
            return fail_memory(err);
        kind = RECORD_LOOKED;
    }
    if (kind == RECORD_LOOKED && text_ends_with(path, ".py") && file_exists(path))
        kind = RECORD_READ;
    bool is_glance = kind == RECORD_LOOKED && !path_within(checkout, path);
    if (strstr(path, "/__pycache__") ||
        (is_glance && (!file_exists(path) || directory_exists(path))))
        return true;
    char real[PATH_MAX];
    struct use *use = is_glance ? ARENA_APPEND(arena, trace->glances, trace->glance_count)
                                : ARENA_APPEND(arena, trace->uses, trace->count);
    const char *kept = arena_text(arena, realpath(path, real) ? real : path);
    if (!use || !kept)
        return fail_memory(err);
    *use = (struct use){kind,
                        path_name(path),
                        kept,
                        path_within(checkout, kept),
                        path_within(checkout, path),
                        entry.program,
                        is_of_server};
    return true;
}

static bool add_output(struct arena *arena, const char *path, struct trace *trace,
                       struct error *err) {
    char real[PATH_MAX];
    if (!realpath(path, real))
        return true;
    struct output *output = ARENA_APPEND(arena, trace->outputs, trace->output_count);
    if (!output)
        return fail_memory(err);
    output->uses_before = trace->count;
    return arena_keep_text(arena, real, &output->path, err);
}

bool trace_has_read_before(const struct trace *trace, const struct output *output) {
    for (size_t i = 0; i < output->uses_before; i++)
        if (trace->uses[i].kind == RECORD_READ && text_equal(trace->uses[i].path, output->path))
            return true;
    return false;
}

bool trace_reads_back(const struct trace *trace, const struct use *use) {
    size_t place = (size_t)(use - trace->uses);
    for (size_t i = 0; i < trace->output_count && trace->outputs[i].uses_before <= place; i++)
        if (text_equal(trace->outputs[i].path, use->path))
            return true;
    return false;
}

static bool add_wish(struct arena *arena, struct trace_entry entry, struct trace *trace,
                     struct error *err) {
    struct trace_entry *wish = ARENA_APPEND(arena, trace->wishes, trace->wish_count);
    if (wish)
        *wish = entry;
    return wish || fail_memory(err);
}

/* The last of the entries before `end` that says what the process runs; NULL if none does. */
static const char *program_of(const char *process, const struct trace_log *report,
                              const struct trace_entry *end) {
    while (end > report->entries)
        if ((--end)->kind == RECORD_RUNNING && text_equal(end->path, process))
            return end->program;
    return NULL;
}

static bool add_ending(struct arena *arena, const struct trace_log *report,
                       const struct trace_entry *entry, struct trace *trace, struct error *err) {
    char *rest;
    int status = (int)strtol(entry->path, &rest, 10);
    const char *program = *rest ? program_of(rest + 1, report, entry) : entry->program;
    if (!program)
        return true;
    struct ending *ending = ARENA_APPEND(arena, trace->endings, trace->ending_count);
    if (ending)
        *ending = (struct ending){program, status};
    return ending || fail_memory(err);
}

static bool read_run(struct arena *arena, const char *checkout, const char *file,
                     struct trace *trace, struct error *err) {
    struct trace_log report = {0};
    bool ok = trace_log_read(arena, file, &report, err), was_slowed = false, has_listened = false;
    int unfinished = 0;
    for (size_t i = 0; ok && i < report.count; i++) {
        struct trace_entry entry = report.entries[i];
        enum record kind = entry.kind;
        trace->began |= kind == RECORD_BEGAN;
        unfinished += (kind == RECORD_BEGAN) - (kind == RECORD_ENDED);
        trace->was_hit |= kind == RECORD_HIT;
        trace->has_threads |= kind == RECORD_THREAD;
        was_slowed |= kind == RECORD_SLOWED;
        has_listened |= kind == RECORD_LISTENED;
        if (kind == RECORD_CONNECTED) {
            trace->caller = entry.program;
            ok = !*entry.path || strings_add_once(arena, &trace->addresses, entry.path, err);
        } else if (kind == RECORD_EMPTIED)
            ok = add_output(arena, entry.path, trace, err);
        else if (kind == RECORD_EXITED)
            ok = add_ending(arena, &report, &report.entries[i], trace, err);
        else if (kind == RECORD_UNFOLLOWED)
            ok = note_link(arena, checkout, entry.path, trace, err);
        else if (kind == RECORD_MISSES || kind == RECORD_REMAKES || kind == RECORD_MAY_REMAKE ||
                 kind == RECORD_SPARED)
            ok = add_wish(arena, entry, trace, err);
        else if (*entry.path == '/')
            ok = add_use(arena, checkout, entry, false, trace, err);
    }
    if (has_listened)
        trace->caller = NULL;
    trace->ended = unfinished == 0;
    trace->hung = unfinished && !was_slowed;
    return ok;
}

/* Whether the entry is of a process that still runs that program. A relative path was as seen by
 * `prepare`, so only its last part counts. */
static bool still_runs(const struct trace_entry *entry) {
    char running[PATH_MAX], program[PATH_MAX];
    if (entry->kind != RECORD_RUNNING ||
        !realpath(path_format("/proc/%s/exe", entry->path).text, running))
        return false;
    return *entry->program == '/' ? text_equal(realpath(entry->program, program), running)
                                  : text_equal(path_name(entry->program), path_name(running));
}

static bool list_prepared(struct arena *arena, const char *checkout, const struct trace_log *report,
                          struct trace *trace, struct error *err) {
    bool ok = true;
    for (size_t i = 0; ok && i < report->count; i++) {
        const struct trace_entry *entry = &report->entries[i];
        char real[PATH_MAX];
        if (entry->kind == RECORD_EMPTIED && realpath(entry->path, real))
            ok = strings_add(arena, &trace->prepared, arena_text(arena, real), err);
        else
            ok = strings_add_own(arena, &trace->prepared_with, checkout, entry->path, err);
    }
    strings_sort(&trace->prepared);
    return ok;
}

/* The steps of `prepare` that have ended only made data, with whatever tool. */
static bool read_servers(struct arena *arena, const char *checkout, const char *file,
                         struct trace *trace, struct error *err) {
    struct trace_log report = {0};
    bool ok = trace_log_read(arena, file, &report, err) &&
              list_prepared(arena, checkout, &report, trace, err);
    trace->has_prepared = report.count;
    trace_log_sort(&report);
    const struct trace_entry *entries = report.entries;
    for (size_t first = 0, end = 0; ok && first < report.count; first = end) {
        while (end < report.count && entries[end].process == entries[first].process)
            end++;
        const char *server = NULL;
        for (size_t i = first; ok && i < end; i++) {
            if (!still_runs(&entries[i]))
                continue;
            trace->has_servers = true;
            trace->caller = NULL;
            server = entries[i].program;
            /* The start of a static program is all that is known of it. */
            if (i > first && entries[i - 1].kind == RECORD_EXECUTED)
                ok = add_use(arena, checkout, entries[i - 1], true, trace, err);
        }
        for (size_t i = first; ok && server && i < end; i++)
            if (text_equal(entries[i].program, server) && *entries[i].path == '/')
                ok = add_use(arena, checkout, entries[i], true, trace, err);
    }
    return ok;
}

static bool read_listeners(struct arena *arena, const char *checkout, struct trace *trace,
                           struct error *err) {
    struct trace_log log = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < trace->addresses.count; i++)
        ok = listener_describe(arena, trace->addresses.items[i], &log, &trace->served_imports, err);
    for (size_t i = 0; ok && i < log.count; i++)
        ok = add_use(arena, checkout, log.entries[i], true, trace, err);
    return ok;
}

static void add_paths(struct buffer *list, const struct strings *paths) {
    for (size_t i = 0; i < paths->count; i++)
        buffer_add(list, paths->items[i], strlen(paths->items[i]) + 1);
    buffer_add_char(list, '\0');
}

static bool write_pretence(const char *file, const struct pretence *pretence, struct error *err) {
    struct buffer list = {0};
    buffer_format(&list, "%f %f %d %d", pretence->since, pretence->logs_since,
                  pretence->refuses_calls, pretence->allows_updates);
    buffer_add_char(&list, '\0');
    add_paths(&list, &pretence->hidden);
    add_paths(&list, &pretence->expendable);
    bool ok = buffer_check(&list, err) && file_append(file, list.data, list.size, err);
    buffer_release(&list);
    return ok;
}

bool trace_run(struct arena *arena, struct site *copy, const struct errand *errand,
               struct trace *trace, struct error *err) {
    /* The cache tidies the kit if wick is killed. */
    const char *tracer = path_join(arena, copy->build->kit, "programs/tracer");
    const char *report = arena_format(arena, "%s/trace-%s", copy->build->kit, hash_random().hex);
    const char *watch = report ? arena_format(arena, "%s.watch", report) : NULL;
    const char *pretend = report ? arena_format(arena, "%s.pretend", report) : NULL;
    if (!tracer || !watch || !pretend)
        return fail_memory(err);
    *trace = (struct trace){0};
    bool ok = file_append(report, "", 0, err) &&
              (!errand->watch || file_append(watch, errand->watch, strlen(errand->watch), err)) &&
              (!errand->pretence || write_pretence(pretend, errand->pretence, err));
    const struct survey *survey = copy->survey;
    const char *traced[] = {tracer, report, NULL},
               *preloaded[] = {tracer, "--preload", report, NULL};
    const char *servers = survey->server_report, *checkout = copy->build->directory;
    copy->tracer = survey->avoids_ptrace ? preloaded : traced;
    copy->prepare_tracer = (const char *[]){tracer, "--preload", servers, NULL};
    trace->succeeded = ok && errand->run(copy, errand->context, &trace->reason);
    copy->tracer = copy->prepare_tracer = NULL;
    ok = ok && interrupt_check(err) && read_run(arena, checkout, report, trace, err);
    trace->was_blind = trace->began && !trace->count;
    ok = ok && (!file_exists(servers) || read_servers(arena, checkout, servers, trace, err));
    ok = ok && (!trace->caller || read_listeners(arena, checkout, trace, err));
    unlink(report);
    unlink(watch);
    unlink(pretend);
    return ok;
}
