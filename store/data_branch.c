#include "store/data_branch.h"

#include "core/base/interrupt.h"
#include "core/base/log.h"
#include "core/base/random.h"
#include "core/base/text.h"
#include "store/records.h"
#include "store/run_file.h"

#include <fnmatch.h>
#include <math.h>
#include <string.h>

#define RUN_FOLDER "runs/"
#define RUN_SUFFIX ".run.gz"
#define RECORD_FOLDER "records/"

enum {
    BATCH_BYTES = 16 << 20, /* read or pushed at a time, so that memory stays bounded */
    MOST_RACES = 100,       /* pushes in a row that another job's push may beat */
    MOST_FAILURES = 3,      /* in a row, with no other job's push to explain them */
};

static const char README[] =
    "# Benchmark results\n\n`wick sync` keeps one file here for each run, and only `wick remove` "
    "empties one.\nRun `wick sync` in a clone of this repository to load them.\n";

struct sync {
    struct arena *arena; /* the caller's */
    struct store *store;
    const struct sync_request *request;
    struct remote_branch branch;
    struct sync_result *result;
    struct strings skipped_paths;
    struct random jitter;
};

/* What the branch and the store hold at one moment. */
struct survey {
    struct arena arena;
    struct branch_file *incoming; /* files that may be runs the store lacks */
    size_t incoming_count;
    struct strings outgoing;       /* ids of runs that have no file, oldest first */
    struct branch_file *decisions; /* records that have no file, and removed runs' files to empty */
    size_t decision_count;
    size_t record_count; /* among them */
};

/* Two digits of the id name a folder, so that a push rewrites only small trees. */
static const char *path_of(struct arena *arena, const char *id) {
    return arena_format(arena, RUN_FOLDER "%.2s/%s" RUN_SUFFIX, id, id);
}

static const char *record_path(struct arena *arena, const char *id) {
    return arena_format(arena, RECORD_FOLDER "%.2s/%s.json", id, id);
}

static bool add_decision(struct survey *survey, const char *path, const char *text,
                         struct error *err) {
    struct branch_file *file =
        ARENA_APPEND(&survey->arena, survey->decisions, survey->decision_count);
    if (!file)
        return fail_memory(err);
    *file = (struct branch_file){.path = path, .size = strlen(text), .bytes = text};
    return true;
}

/* The incoming files become those of the folder whose paths are not `local`, which it sorts. */
static void find_incoming(const struct sync *sync, struct survey *survey, const char *folder,
                          struct strings *local, const struct branch_file *files, size_t count) {
    strings_sort(local);
    survey->incoming_count = 0;
    for (size_t i = 0; i < count; i++)
        if (text_starts_with(files[i].path, folder) &&
            !strings_contain_sorted(local, files[i].path) &&
            !strings_contain(&sync->skipped_paths, files[i].path))
            survey->incoming[survey->incoming_count++] = files[i];
}

static bool find_records(struct sync *sync, struct survey *survey, const struct strings *remote,
                         struct strings *local, struct error *err) {
    struct arena *arena = &survey->arena;
    struct record *records;
    size_t count;
    if (!store_list_records(sync->store, arena, NULL, &records, &count, err))
        return false;
    for (size_t i = 0; i < count; i++) {
        const char *path = record_path(arena, records[i].id.hex);
        if (!strings_add(arena, local, path, err) ||
            (!strings_contain_sorted(remote, path) &&
             !add_decision(survey, path, records[i].json, err)))
            return false;
    }
    survey->record_count = survey->decision_count;
    return true;
}

/* A removed run leaves an empty file, so that no wick, however old, takes it to be missing. */
static bool find_removed(struct sync *sync, struct survey *survey, const struct branch_file *files,
                         size_t count, struct strings *paths, struct error *err) {
    struct arena *arena = &survey->arena;
    struct strings ids = {0};
    if (!store_removed_ids(sync->store, arena, &ids, err))
        return false;
    for (size_t i = 0; i < ids.count; i++)
        if (!strings_add(arena, paths, path_of(arena, ids.items[i]), err))
            return false;
    strings_sort(paths);
    for (size_t i = 0; i < count; i++)
        if (files[i].size > 0 && strings_contain_sorted(paths, files[i].path) &&
            !add_decision(survey, files[i].path, "", err))
            return false;
    return true;
}

static bool find_outgoing(struct sync *sync, struct survey *survey, const struct strings *remote,
                          struct strings *local, struct error *err) {
    struct arena *arena = &survey->arena;
    struct strings ids = {0};
    if (!store_run_ids(sync->store, arena, NULL, &ids, err))
        return false;
    for (size_t i = 0; i < ids.count; i++) {
        const char *path = path_of(arena, ids.items[i]);
        if (!strings_add(arena, local, path, err))
            return false;
        if (!strings_contain_sorted(remote, path) && !strings_contain(&sync->skipped_paths, path) &&
            !strings_add(arena, &survey->outgoing, ids.items[i], err))
            return false;
    }
    return true;
}

static bool skip(struct sync *sync, const char *path, const char *why, struct error *err) {
    log_warning("skipped %s on branch '%s': %s", path, sync->branch.name, why);
    return strings_add(sync->arena, &sync->skipped_paths, arena_text(sync->arena, path), err) &&
           strings_add(sync->arena, &sync->result->skipped,
                       arena_format(sync->arena, "%s: %s", path, why), err);
}

static bool receive_record(struct sync *sync, const struct branch_file *file, struct error *err) {
    struct arena arena = {0};
    struct record record;
    struct error why;
    bool sound = record_read(&arena, file->bytes, file->size, &record, &why) &&
                 (text_equal(file->path, record_path(&arena, record.id.hex)) ||
                  fail(&why, "its name is not the hash of its contents"));
    bool ok = sound ? store_add_record(sync->store, &record, NULL, err)
                    : skip(sync, file->path, why.message, err);
    sync->result->records_received += sound && ok;
    arena_release(&arena);
    return ok;
}

static bool receive_file(struct sync *sync, const struct branch_file *file, size_t *received,
                         struct error *err) {
    if (text_starts_with(file->path, RECORD_FOLDER))
        return receive_record(sync, file, err);
    struct arena arena = {0};
    struct run run;
    struct error why;
    bool added = false;
    bool sound = run_file_read(&arena, file->bytes, file->size, &run, &why) &&
                 (text_equal(file->path, path_of(&arena, run.id.hex)) ||
                  fail(&why, "it holds run %s, which belongs at another path", run.id.hex));
    bool ok = sound ? store_add_run(sync->store, &run, &added, err)
                    : skip(sync, file->path, why.message, err);
    *received += added;
    arena_release(&arena);
    return ok;
}

static bool receive_batch(struct sync *sync, struct branch_file *files, size_t count,
                          struct error *err) {
    if (files[0].size > LARGEST_RUN_FILE)
        return skip(sync, files[0].path, "it is too large to be a run", err);
    struct arena arena = {0};
    size_t received = 0;
    bool ok = remote_branch_read(&arena, &sync->branch, files, count, err) &&
              store_begin(sync->store, err);
    if (ok) {
        for (size_t i = 0; ok && i < count; i++)
            ok = interrupt_check(err) && receive_file(sync, &files[i], &received, err);
        ok = store_end(sync->store, ok, err);
    }
    sync->result->received += ok ? received : 0;
    arena_release(&arena);
    return ok;
}

static bool receive(struct sync *sync, const struct survey *survey, struct error *err) {
    struct branch_file *files = survey->incoming;
    for (size_t first = 0, next = 0; first < survey->incoming_count; first = next) {
        size_t bytes = files[next++].size;
        while (next < survey->incoming_count && (bytes += files[next].size) <= BATCH_BYTES)
            next++;
        if (!receive_batch(sync, files + first, next - first, err))
            return false;
    }
    return true;
}

/* Records come first, since they may remove runs that would otherwise travel. */
static bool survey_and_receive(struct sync *sync, struct survey *survey, struct error *err) {
    struct arena *arena = &survey->arena;
    struct strings remote = {0}, records = {0}, runs = {0};
    struct branch_file *files;
    size_t count;
    if (!remote_branch_list(arena, &sync->branch, &files, &count, err))
        return false;
    for (size_t i = 0; i < count; i++)
        if ((text_starts_with(files[i].path, RUN_FOLDER) ||
             fnmatch(RECORD_FOLDER "[0-9a-f][0-9a-f]/*.json", files[i].path, 0) == 0) &&
            !strings_add(arena, &remote, files[i].path, err))
            return false;
    if (count > 0 && remote.count == 0 && !text_equal(sync->branch.name, DATA_BRANCH))
        return fail(err, "branch '%s' holds files and no runs: name a new branch for the results",
                    sync->branch.name);
    strings_sort(&remote);
    survey->incoming = arena_alloc(arena, count, sizeof *files);
    if (!survey->incoming)
        return fail_memory(err);
    if (!find_records(sync, survey, &remote, &records, err))
        return false;
    find_incoming(sync, survey, RECORD_FOLDER, &records, files, count);
    if (!receive(sync, survey, err) || !find_removed(sync, survey, files, count, &runs, err))
        return false;
    if (sync->request->records_only)
        return true;
    if (!find_outgoing(sync, survey, &remote, &runs, err))
        return false;
    find_incoming(sync, survey, RUN_FOLDER, &runs, files, count);
    return receive(sync, survey, err);
}

/* `file->bytes` stays NULL for a run that cannot be a file, so that it holds up no others. */
static bool pack_run(struct sync *sync, struct arena *arena, const char *id,
                     struct branch_file *file, struct error *err) {
    struct arena scratch = {0};
    struct buffer bytes = {0};
    struct run run;
    struct error why;
    *file = (struct branch_file){.path = path_of(arena, id)};
    bool ok =
        (file->path || fail_memory(err)) && store_load_run(sync->store, &scratch, id, &run, err);
    if (ok && run_file_write(&bytes, &run, RUN_FILE_KEPT, &why)) {
        file->size = bytes.size;
        file->bytes = buffer_finish(&bytes, arena);
        ok = file->bytes || fail_memory(err);
    } else if (ok) {
        ok = skip(sync, file->path, why.message, err);
    }
    buffer_release(&bytes);
    arena_release(&scratch);
    return ok;
}

enum progress { PROGRESS_DONE, PROGRESS_MORE, PROGRESS_REFUSED };

/* Pushes one batch. When that is refused, `err` says why. */
static bool send_batch(struct sync *sync, struct survey *survey, enum progress *progress,
                       struct error *err) {
    struct arena *arena = &survey->arena;
    struct branch_file *files =
        arena_alloc(arena, survey->outgoing.count + survey->decision_count + 1, sizeof *files);
    size_t taken = 0, runs = 0;
    if (!files)
        return fail_memory(err);
    for (size_t bytes = 0; taken < survey->outgoing.count && bytes < BATCH_BYTES; taken++) {
        if (!pack_run(sync, arena, survey->outgoing.items[taken], &files[runs], err))
            return false;
        bytes += files[runs].size;
        runs += files[runs].bytes != NULL;
    }
    *progress = taken < survey->outgoing.count ? PROGRESS_MORE : PROGRESS_DONE;
    size_t count = runs;
    for (size_t i = 0; i < survey->decision_count; i++)
        files[count++] = survey->decisions[i];
    if (count == 0)
        return true;
    files[count] = (struct branch_file){"README.md", NULL, sizeof README - 1, README};
    const char *message =
        runs == 0 ? "Apply records [skip ci]\n"
                  : arena_format(arena, "Add %zu run%s [skip ci]\n", runs, runs == 1 ? "" : "s");
    if (!message)
        return fail_memory(err);
    if (remote_branch_push(arena, &sync->branch, files, count + !sync->branch.tip, message, err)) {
        sync->result->sent += runs;
        sync->result->records_sent += survey->record_count;
    } else {
        *progress = PROGRESS_REFUSED;
    }
    return true;
}

static bool exchange(struct sync *sync, bool fetch_only, enum progress *progress,
                     struct error *err) {
    struct survey survey = {0};
    *progress = PROGRESS_DONE;
    bool ok = survey_and_receive(sync, &survey, err) &&
              (fetch_only || send_batch(sync, &survey, progress, err));
    arena_release(&survey.arena);
    return ok;
}

/* Random, and longer as tries mount, so that jobs that collided do not collide again. */
static bool pause_after(struct sync *sync, unsigned tries, struct error *err) {
    return interrupt_sleep(fmin(0.2 * tries, 3) * random_uniform(&sync->jitter), err);
}

static bool fetch(struct sync *sync, struct error *err) {
    for (unsigned tries = 1; !remote_branch_fetch(sync->arena, &sync->branch, err); tries++) {
        /* Jobs that share a clone also share its ref, and take turns to lock it. */
        unsigned most = strstr(err->message, "cannot lock ref") ? MOST_RACES / 5 : MOST_FAILURES;
        if (tries >= most || !pause_after(sync, tries, err))
            return fail_within(err, "cannot fetch branch '%s'", sync->branch.name);
    }
    return true;
}

static bool exchange_until_done(struct sync *sync, bool fetch_only, struct error *err) {
    unsigned races = 0, failures = 0;
    for (;;) {
        enum progress progress;
        if (!exchange(sync, fetch_only, &progress, err))
            return false;
        if (progress == PROGRESS_DONE)
            return true;
        struct error refusal = *err;
        const char *old_tip = sync->branch.tip;
        races = progress == PROGRESS_REFUSED ? races + 1 : 0;
        if (!pause_after(sync, races, err) || !fetch(sync, err))
            return false;
        failures = text_equal(old_tip, sync->branch.tip) && races > 0 ? failures + 1 : 0;
        if (races == MOST_RACES || failures == MOST_FAILURES)
            return fail(err,
                        "cannot push to branch '%s', so the new runs stay in the local "
                        "store: %s",
                        sync->branch.name, refusal.message);
    }
}

bool data_branch_sync(struct arena *arena, struct repo *repo, struct store *store,
                      const struct sync_request *request, struct sync_result *result,
                      struct error *err) {
    const char *project = repo_project_name(repo);
    const char *usual = arena_format(arena, DATA_BRANCH "%s%s", *project ? "-" : "", project);
    struct sync sync = {
        .arena = arena,
        .store = store,
        .request = request,
        .branch = {.repo = repo,
                   .remote = request->remote ? request->remote : "origin",
                   .name = request->branch ? request->branch : usual,
                   .environment = request->environment},
        .result = result,
        .jitter = random_fresh(),
    };
    *result = (struct sync_result){0};
    if (!(usual || fail_memory(err)) || !remote_branch_check(arena, &sync.branch, err) ||
        !fetch(&sync, err))
        return false;
    result->branch = sync.branch.tip ? sync.branch.name : NULL;
    return (request->records_only && !sync.branch.tip) ||
           exchange_until_done(&sync, request->fetch_only, err);
}
