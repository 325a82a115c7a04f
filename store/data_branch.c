#include "store/data_branch.h"

#include "core/base/interrupt.h"
#include "core/base/log.h"
#include "core/base/random.h"
#include "core/base/text.h"
#include "store/run_file.h"

#include <math.h>
#include <string.h>

#define RUN_FOLDER "runs/"
#define RUN_SUFFIX ".run.gz"

enum {
    BATCH_BYTES = 16 << 20, /* read or pushed at a time, so that memory stays bounded */
    MOST_RACES = 100,       /* pushes in a row that another job's push may beat */
    MOST_FAILURES = 3,      /* in a row, with no other job's push to explain them */
};

static const char README[] =
    "# Benchmark results\n\n`wick sync` keeps one file here for each run, and never changes or "
    "removes one.\nRun it in a clone of this repository to load them.\n";

struct sync {
    struct arena *arena; /* the caller's */
    struct store *store;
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
    struct strings outgoing; /* ids of runs that have no file, oldest first */
};

/* Two digits of the id name a folder, so that a push rewrites only small trees. */
static const char *path_of(struct arena *arena, const char *id) {
    return arena_format(arena, RUN_FOLDER "%.2s/%s" RUN_SUFFIX, id, id);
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

static bool take_survey(struct sync *sync, struct survey *survey, struct error *err) {
    struct arena *arena = &survey->arena;
    struct strings remote = {0}, local = {0};
    struct branch_file *files;
    size_t count;
    if (!remote_branch_list(arena, &sync->branch, &files, &count, err))
        return false;
    for (size_t i = 0; i < count; i++)
        if (text_starts_with(files[i].path, RUN_FOLDER) &&
            !strings_add(arena, &remote, files[i].path, err))
            return false;
    if (count > 0 && remote.count == 0 && !text_equal(sync->branch.name, DATA_BRANCH))
        return fail(err, "branch '%s' holds files and no runs: name a new branch for the results",
                    sync->branch.name);
    strings_sort(&remote);
    if (!find_outgoing(sync, survey, &remote, &local, err))
        return false;
    strings_sort(&local);
    survey->incoming = files;
    for (size_t i = 0; i < count; i++)
        if (strings_contain_sorted(&remote, files[i].path) &&
            !strings_contain_sorted(&local, files[i].path) &&
            !strings_contain(&sync->skipped_paths, files[i].path))
            files[survey->incoming_count++] = files[i];
    return true;
}

static bool skip(struct sync *sync, const char *path, const char *why, struct error *err) {
    log_warning("skipped %s on branch '%s': %s", path, sync->branch.name, why);
    return strings_add(sync->arena, &sync->skipped_paths, arena_text(sync->arena, path), err) &&
           strings_add(sync->arena, &sync->result->skipped,
                       arena_format(sync->arena, "%s: %s", path, why), err);
}

static bool receive_file(struct sync *sync, const struct branch_file *file, size_t *received,
                         struct error *err) {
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
    if (ok && run_file_write(&bytes, &run, &why)) {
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
    struct branch_file *files = arena_alloc(arena, survey->outgoing.count + 1, sizeof *files);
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
    if (runs == 0)
        return true;
    files[runs] = (struct branch_file){"README.md", NULL, sizeof README - 1, README};
    const char *message =
        arena_format(arena, "Add %zu run%s [skip ci]\n", runs, runs == 1 ? "" : "s");
    if (!message)
        return fail_memory(err);
    if (remote_branch_push(arena, &sync->branch, files, runs + !sync->branch.tip, message, err))
        sync->result->sent += runs;
    else
        *progress = PROGRESS_REFUSED;
    return true;
}

static bool exchange(struct sync *sync, bool fetch_only, enum progress *progress,
                     struct error *err) {
    struct survey survey = {0};
    *progress = PROGRESS_DONE;
    bool ok = take_survey(sync, &survey, err) && receive(sync, &survey, err) &&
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
        .branch = {.repo = repo,
                   .remote = request->remote ? request->remote : "origin",
                   .name = request->branch ? request->branch : usual,
                   .environment = request->environment},
        .result = result,
        .jitter = random_fresh(),
    };
    *result = (struct sync_result){0};
    return (usual || fail_memory(err)) && remote_branch_check(arena, &sync.branch, err) &&
           fetch(&sync, err) && exchange_until_done(&sync, request->fetch_only, err);
}
