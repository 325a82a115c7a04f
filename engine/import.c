#include "engine/transfer.h"

#include "core/base/clock.h"
#include "core/base/files.h"
#include "core/base/interrupt.h"
#include "core/base/text.h"
#include "core/model/masking.h"
#include "engine/history/history.h"
#include "formats/common/machines.h"
#include "formats/common/spelling.h"
#include "store/records.h"

struct importing {
    struct job *job;
    struct arena *arena;
    const struct import_request *request;
    struct import *files; /* one for each path, like the summaries */
    struct import_summary *summaries;
    struct branch_lines lines; /* without a repository if there is none to ask */
};

static bool read_file(struct importing *importing, size_t file, struct error *err) {
    const char *path = importing->request->paths.items[file];
    bool is_stdin = text_equal(path, "-");
    struct import_options options = importing->request->options;
    options.source = is_stdin ? "standard input" : path;
    struct import *import = &importing->files[file];
    struct buffer bytes = {0};
    bool ok = file_read(is_stdin ? "/dev/stdin" : path, IMPORT_SIZE_LIMIT, &bytes, err) &&
              import_read(importing->arena, buffer_text(&bytes), bytes.size, &options, import, err);
    buffer_release(&bytes);
    importing->summaries[file] = (struct import_summary){
        .path = options.source, .format = import->format, .warnings = import->warnings};
    return ok;
}

/* NULL when nothing names the commit of a history's run. */
static const char *choose_revision(const struct importing *importing, const struct import *import,
                                   const struct imported_run *run) {
    const char *given = importing->request->revision;
    if (import->is_history)
        return run->revision ? run->revision : given;
    if (given)
        return given;
    struct repo *repo;
    struct error ignored;
    if (run->revision &&
        (!job_repo(importing->job, &repo, &ignored) || repo_has_commit(repo, run->revision)))
        return run->revision;
    return "HEAD";
}

/* The repository knows a commit best. What it lacks keeps what the file says of it. */
static bool place_run(struct importing *importing, const struct import *import,
                      struct imported_run *imported, struct error *err) {
    struct run *run = &imported->run;
    const char *revision = choose_revision(importing, import, imported);
    if (run->id.hex[0])
        return true;
    if (!revision)
        return fail(err, "the commit is blank: fill it in, or pass --commit");
    struct commit found;
    bool in_repository;
    if (!job_find_commit(importing->job, importing->arena, revision, &found, &in_repository, err))
        return import->is_history || importing->request->revision
                   ? false
                   : fail_within(err, "pass --commit to say which commit was measured");
    bool file_means_another = imported->revision && !text_equal(imported->revision, revision);
    if (in_repository || file_means_another)
        run->commit = found;
    run->commit.sha = found.sha;
    return true;
}

static bool prefix_name(struct arena *arena, const char *prefix, const char **name,
                        struct error *err) {
    return !*name || (*name = arena_format(arena, "%s/%s", prefix, *name)) || fail_memory(err);
}

/* The first result of its name among the files, at its commit and on its machine. */
struct first_result {
    struct measurement *measurement;
    const char *program;
    bool shows_program;
};

static bool show_program(struct arena *arena, struct measurement *measurement, const char *program,
                         struct error *err) {
    if (!measurement->former_name)
        measurement->former_name = measurement->name;
    return prefix_name(arena, program, &measurement->name, err);
}

/* Moves a repeat's samples to the first result, and leaves it without a name. */
static bool pool(struct arena *arena, struct measurement *first, struct measurement *repeat,
                 struct error *err) {
    for (size_t i = 0; i < repeat->sample_count; i++)
        if (!measurement_add_sample(arena, first, repeat->samples[i], err))
            return false;
    first->failure = first->failure ? first->failure : repeat->failure;
    first->sample_count = first->failure ? 0 : first->sample_count;
    repeat->name = NULL;
    return true;
}

static bool join_result(struct arena *arena, struct name_index *seen, const char *place,
                        struct first_result result, struct error *err) {
    struct measurement *own = result.measurement;
    const char *scope = arena_format(arena, "%s %s %s", place, own->metric, own->unit);
    void **slot = scope ? name_index_slot(seen, (struct index_key){NULL, scope, own->name}) : NULL;
    if (!slot)
        return fail_memory(err);
    struct first_result *first = *slot;
    if (!first)
        return (*slot = arena_copy(arena, &result, 1, sizeof result)) || fail_memory(err);
    if (!*first->program || !*result.program || text_equal(first->program, result.program))
        return pool(arena, first->measurement, own, err);
    if (!first->shows_program && !show_program(arena, first->measurement, first->program, err))
        return false;
    first->shows_program = true;
    return show_program(arena, own, result.program, err) &&
           join_result(arena, seen, place, (struct first_result){own, "", true}, err);
}

static bool join_run(struct arena *arena, struct name_index *seen, struct imported_run *imported,
                     struct error *err) {
    struct run *run = &imported->run;
    struct testbed machine = run->testbed;
    if (!machine_recognise(seen, &machine.cpu))
        return fail_memory(err);
    const char *place = arena_format(arena, "%s %s", run->commit.sha, testbed_key(&machine).hex);
    if (!place)
        return fail_memory(err);
    for (size_t i = 0; i < run->measurements.count; i++) {
        struct first_result result = {&run->measurements.items[i], imported->programs.items[i],
                                      false};
        if (!join_result(arena, seen, place, result, err))
            return false;
    }
    return true;
}

/* Files that are given together read as they would if they were joined: a result that another file
 * repeats has more samples, and one from another program keeps apart. */
static bool join_files(struct importing *importing, struct error *err) {
    size_t count = importing->request->paths.count;
    struct name_index seen = {0};
    bool ok = true;
    for (struct import *file = importing->files; count > 1 && file < importing->files + count;
         file++)
        for (size_t i = 0; ok && !file->is_history && i < file->run_count; i++)
            ok = file->runs[i].run.id.hex[0] ||
                 join_run(importing->arena, &seen, &file->runs[i], err);
    name_index_release(&seen);
    return ok;
}

/* A server has no repository, and would take an unmerged branch for the main one. */
static void open_lines(struct importing *importing) {
    const struct config *config;
    struct history_settings settings;
    struct repo *repo;
    struct error ignored;
    if (job_repo(importing->job, &repo, &ignored) &&
        job_config(importing->job, importing->arena, NULL, &config, &ignored) &&
        history_settings_read(config, &settings, &ignored))
        importing->lines = (struct branch_lines){
            .repo = repo, .arena = importing->arena, .wanted = settings.branch};
}

static bool restore_spelling(struct importing *importing, struct import_summary *summary,
                             struct run *run, struct error *err) {
    struct store *store;
    struct strings stored = {0};
    return job_store(importing->job, &store, err) &&
           store_benchmark_names(store, importing->arena, &stored, err) &&
           spelling_restore(importing->arena, &stored, summary->path, run, &summary->warnings, err);
}

static bool name_run(struct importing *importing, size_t file, struct run *run, struct error *err) {
    const struct import *import = &importing->files[file];
    const char *suite = importing->request->suite;
    for (size_t i = 0; suite && i < run->measurements.count; i++) {
        struct measurement *measurement = &run->measurements.items[i];
        if (!prefix_name(importing->arena, suite, &measurement->name, err) ||
            !prefix_name(importing->arena, suite, &measurement->former_name, err))
            return false;
    }
    if (import->may_be_respelled &&
        !restore_spelling(importing, &importing->summaries[file], run, err))
        return false;
    if (!run_filter(run, importing->job->filter, err))
        return false;
    if (run->id.hex[0])
        return !suite || run_identify(run, err);

    run->source = arena_format(importing->arena, SOURCE_IMPORT "%s", import->format);
    if (!run->source)
        return fail_memory(err);
    /* Before the time of the import is filled in, which differs from one import to the next. */
    bool ok = run_identify(run, err);
    if (!run->measured_at)
        run->measured_at = clock_unix();
    if (importing->lines.repo && repo_has_commit(importing->lines.repo, run->commit.sha))
        run->line = branch_lines_find(&importing->lines, run->commit.sha);
    return ok;
}

static bool count_run(struct arena *arena, struct name_index *seen, const struct run *run,
                      struct import_summary *summary, struct error *err) {
    summary->result_count += run->measurements.count;
    for (size_t i = 0; i < run->measurements.count; i++)
        summary->failed_count += run->measurements.items[i].failure != NULL;
    void **slot = name_index_slot(seen, (struct index_key){.name = run->commit.sha});
    if (!slot)
        return fail_memory(err);
    if (*slot || run->measurements.count == 0)
        return true;
    *slot = summary;
    return strings_add(arena, &summary->commits, run->commit.sha, err);
}

static bool warn_of_unused_commit(struct importing *importing, size_t file, struct error *err) {
    const struct import *import = &importing->files[file];
    struct import_summary *summary = &importing->summaries[file];
    bool is_unused = importing->request->revision && import->is_history;
    for (size_t i = 0; i < import->run_count; i++)
        is_unused = is_unused && import->runs[i].revision;
    return !is_unused ||
           strings_add(importing->arena, &summary->warnings,
                       arena_format(importing->arena,
                                    "%s: the file names its own commits, so --commit is not used",
                                    summary->path),
                       err);
}

static bool place_file(struct importing *importing, size_t file, struct error *err) {
    struct import *import = &importing->files[file];
    for (size_t i = 0; i < import->run_count; i++) {
        struct imported_run *run = &import->runs[i];
        if (place_run(importing, import, run, err))
            continue;
        if (import->is_history && run->line)
            error_prefix(err, "line %u", run->line);
        return fail_within(err, "%s", importing->summaries[file].path);
    }
    return true;
}

/* Returns how many results have gone to an earlier file's. */
static size_t drop_repeats(struct measurements *list) {
    size_t count = list->count;
    list->count = 0;
    for (size_t i = 0; i < count; i++)
        if (list->items[i].name)
            list->items[list->count++] = list->items[i];
    return count - list->count;
}

static bool prepare_file(struct importing *importing, size_t file, struct error *err) {
    struct import *import = &importing->files[file];
    struct import_summary *summary = &importing->summaries[file];
    struct name_index seen = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < import->run_count; i++) {
        struct imported_run *run = &import->runs[i];
        summary->repeated_count += drop_repeats(&run->run.measurements);
        ok = run_mask_secrets(importing->arena, &run->run, err) &&
             name_run(importing, file, &run->run, err) &&
             count_run(importing->arena, &seen, &run->run, summary, err);
    }
    name_index_release(&seen);
    for (size_t i = 0; ok && i < import->comparison_count; i++)
        ok = comparison_mask_secrets(importing->arena, &import->comparisons[i], err);
    if (ok && summary->result_count + summary->repeated_count == 0)
        ok = fail(err, "no benchmark matches '%s'", importing->job->filter);
    return ok ? warn_of_unused_commit(importing, file, err) : fail_within(err, "%s", summary->path);
}

static bool store_file(struct importing *importing, struct store *store, size_t file,
                       struct error *err) {
    const struct import *import = &importing->files[file];
    for (size_t i = 0; i < import->run_count; i++) {
        const struct run *run = &import->runs[i].run;
        bool added = false, was_removed;
        if (!interrupt_check(err) || !store_was_removed(store, run->id.hex, &was_removed, err) ||
            (run->measurements.count && !was_removed && !store_add_run(store, run, &added, err)))
            return false;
        if (was_removed &&
            !strings_add(
                importing->arena, &importing->summaries[file].warnings,
                arena_format(importing->arena,
                             "run %s was taken back with 'wick remove', and is not imported again",
                             run->id.hex),
                err))
            return false;
        importing->summaries[file].added_count += added ? run->measurements.count : 0;
    }
    bool is_whole = !importing->job->filter && !importing->request->suite;
    for (size_t i = 0; is_whole && i < import->comparison_count; i++)
        if (!store_add_comparison(store, &import->comparisons[i], err))
            return false;
    return true;
}

bool job_import(struct job *job, struct arena *arena, const struct import_request *request,
                struct import_summary **summaries, struct error *err) {
    size_t count = request->paths.count;
    struct importing importing = {.job = job,
                                  .arena = arena,
                                  .request = request,
                                  .files = arena_alloc(arena, count, sizeof(struct import)),
                                  .summaries =
                                      arena_alloc(arena, count, sizeof(struct import_summary))};
    if (!importing.files || !importing.summaries)
        return fail_memory(err);
    *summaries = importing.summaries;
    open_lines(&importing);
    for (size_t file = 0; file < count; file++)
        if (!read_file(&importing, file, err) || !place_file(&importing, file, err))
            return false;
    if (!join_files(&importing, err))
        return false;
    for (size_t file = 0; file < count; file++)
        if (!prepare_file(&importing, file, err))
            return false;

    struct store *store;
    if (!job_store(job, &store, err) || !store_begin(store, err))
        return false;
    bool ok = true;
    for (size_t file = 0; ok && file < count; file++)
        ok = store_file(&importing, store, file, err);
    return store_end(store, ok, err);
}
