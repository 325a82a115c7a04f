#include "engine/removal.h"

#include "core/base/clock.h"
#include "core/base/interrupt.h"
#include "core/base/log.h"
#include "core/base/text.h"
#include "store/records.h"
#include "store/served.h"

#include <string.h>
#include <time.h>

enum { SHORTEST_PREFIX = 6 };

struct remover {
    struct job *job;
    const struct removal_request *request;
    struct removal *removal;
    bool has_branch;
    struct client client; /* its server is NULL if there is none */
};

static bool find_places(struct remover *remover, struct error *err) {
    struct job *job = remover->job;
    const struct removal_request *request = remover->request;
    struct repo *repo;
    struct error absent;
    if (request->branch.remote || request->branch.branch) {
        remover->has_branch = true;
        if (!job_repo(job, &repo, err))
            return false;
    } else if (job_repo(job, &repo, &absent)) {
        struct remote_branch usual = {.repo = repo, .remote = "origin", .name = DATA_BRANCH};
        remover->has_branch = remote_branch_check(&job->arena, &usual, &absent);
    }
    return (!request->address.server && !request->address.project) ||
           client_open(&job->arena, request->address, &remover->client, err);
}

/* A place that is away must not keep a leak in the others. */
static bool fetch(struct remover *remover, struct error *err) {
    struct job *job = remover->job;
    struct sync_request request = remover->request->branch;
    struct sync_result synced;
    struct exchange_result exchanged;
    struct error trouble;
    request.fetch_only = true;
    if (remover->has_branch &&
        !data_branch_sync(&job->arena, job->repo, job->store, &request, &synced, &trouble))
        log_warning("%s", trouble.message);
    if (remover->client.server && !exchange_results(&remover->client, &job->arena, job->store,
                                                    DIRECTION_FETCH, &exchanged, &trouble))
        log_warning("%s", trouble.message);
    return interrupt_check(err);
}

static bool choose_id(struct remover *remover, const char *prefix, struct error *err) {
    struct job *job = remover->job;
    struct strings found = {0};
    size_t digits = strspn(prefix, "0123456789abcdef");
    if (digits >= SHORTEST_PREFIX && !prefix[digits] &&
        !store_find_ids(job->store, &job->arena, prefix, &found, err))
        return false;
    if (found.count > 1)
        return fail(err, "several ids start with '%s': give more digits", prefix);
    if (found.count == 0)
        return fail(err,
                    "no run or comparison has the id '%s' (at least %d digits): "
                    "'wick remove --commit REV --dry-run' lists those of a commit",
                    prefix, SHORTEST_PREFIX);
    return strings_add_once(&job->arena, &remover->removal->ids, found.items[0], err);
}

static bool choose(struct remover *remover, struct error *err) {
    struct job *job = remover->job;
    const struct removal_request *request = remover->request;
    struct strings *ids = &remover->removal->ids;
    struct commit commit;
    if (request->revision &&
        (!job_find_commit(job, &job->arena, request->revision, &commit, NULL, err) ||
         !store_ids_of_commit(job->store, &job->arena, commit.sha, ids, err)))
        return false;
    if (request->revision && ids->count == 0)
        return fail(
            err,
            "no results are stored for '%s'; if they were removed here, 'wick sync' passes that on",
            request->revision);
    for (size_t i = 0; i < request->ids.count; i++)
        if (!choose_id(remover, request->ids.items[i], err))
            return false;
    return true;
}

static void describe_run(struct buffer *line, const struct run *run) {
    char date[32] = "an unknown time";
    struct tm parts;
    if (gmtime_r(&(time_t){run->measured_at}, &parts))
        (void)strftime(date, sizeof date, "%Y-%m-%d %H:%M UTC", &parts);
    buffer_format(line, "run of %s at %s, %zu result%s, from ", sha_shorten(run->commit.sha).text,
                  date, run->measurements.count, run->measurements.count == 1 ? "" : "s");
    text_add_printable(line, run->source ? run->source : "an unknown source");
    if (run->testbed.cpu) {
        buffer_add_text(line, " on ");
        text_add_printable(line, run->testbed.cpu);
    }
}

/* A damaged one can be removed too. */
static bool describe(struct remover *remover, const char *id, struct error *err) {
    struct job *job = remover->job;
    struct arena scratch = {0};
    struct buffer line = {0};
    struct run run;
    struct comparison comparison;
    struct error unreadable;
    bool was_removed;
    if (!store_was_removed(job->store, id, &was_removed, err))
        return false;
    if (store_load_run(job->store, &scratch, id, &run, &unreadable))
        describe_run(&line, &run);
    else if (store_load_comparison(job->store, &scratch, id, &comparison, &unreadable))
        buffer_format(&line, "comparison of %s with %s", sha_shorten(comparison.head.sha).text,
                      sha_shorten(comparison.base.sha).text);
    else
        buffer_add_text(&line, was_removed ? "removed before" : "damaged");
    arena_release(&scratch);
    return strings_add(&job->arena, &remover->removal->descriptions,
                       buffer_finish(&line, &job->arena), err);
}

static bool add_records(struct job *job, const struct strings *ids, struct error *err) {
    for (size_t i = 0; i < ids->count; i++) {
        struct buffer json = {0};
        struct record record;
        record_begin(&json, RECORD_REMOVAL, ids->items[i], clock_unix());
        if (!record_finish(&json, &job->arena, &record, err) ||
            !store_add_record(job->store, &record, NULL, err))
            return false;
    }
    return true;
}

static bool tell_branch(struct remover *remover, struct error *err) {
    struct job *job = remover->job;
    struct sync_request request = remover->request->branch;
    struct sync_result result;
    request.records_only = true;
    if (!remover->has_branch)
        return true;
    if (!data_branch_sync(&job->arena, job->repo, job->store, &request, &result, err))
        return fail_within(err,
                           "the data branch may still hold them, until a 'wick sync' succeeds");
    remover->removal->branch = result.branch;
    return result.branch || (!request.remote && !request.branch) ||
           fail(err, "the remote has no such data branch: check --remote and --branch");
}

static bool tell_server(struct remover *remover, struct error *err) {
    if (!remover->client.server)
        return true;
    remover->removal->server_was_told =
        exchange_records(&remover->client, remover->job->store, err);
    return remover->removal->server_was_told ||
           fail_within(err, "the server may still hold them, until a 'wick sync' with it succeeds");
}

bool job_remove(struct job *job, const struct removal_request *request, struct removal *removal,
                struct error *err) {
    struct remover remover = {.job = job, .request = request, .removal = removal};
    struct store *store;
    *removal = (struct removal){0};
    if (!find_places(&remover, err) || !job_store(job, &store, err) || !fetch(&remover, err) ||
        !choose(&remover, err))
        return false;
    for (size_t i = 0; i < removal->ids.count; i++)
        if (!describe(&remover, removal->ids.items[i], err))
            return false;
    if (request->is_dry_run)
        return true;
    removal->is_done =
        store_begin(store, err) && store_end(store, add_records(job, &removal->ids, err), err);
    if (!removal->is_done)
        return false;
    struct error trouble;
    bool branch_knows = tell_branch(&remover, err);
    if (tell_server(&remover, branch_knows ? err : &trouble))
        return branch_knows;
    if (!branch_knows)
        log_error("%s", trouble.message);
    return false;
}
