#include "engine/history/track.h"

#include "core/base/clock.h"
#include "core/base/interrupt.h"
#include "core/base/log.h"
#include "core/base/text.h"
#include "engine/history/news.h"
#include "reports/phrases.h"
#include "reports/render.h"

#include <string.h>

enum state { STATE_WAITING, STATE_KEPT, STATE_MEASURED, STATE_FAILED, STATE_COUNT };
static const char *const STATE_NAMES[] = {"waiting", "kept", "measured", "failed"};

struct target {
    const char *sha;
    const char *tag; /* may be NULL */
    enum state state;
    const char *note; /* may be NULL */
};

struct batch {
    struct job *job;
    struct arena arena;
    struct target *targets;
    size_t target_count;
    size_t totals[STATE_COUNT];
    double started;
};

static bool add_target(struct batch *batch, const char *sha, const char *tag, struct error *err) {
    struct target *target = ARENA_APPEND(&batch->arena, batch->targets, batch->target_count);
    if (!target)
        return fail_memory(err);
    *target = (struct target){.sha = sha, .tag = tag};
    return true;
}

static bool list_range(struct batch *batch, const char *range, struct error *err) {
    const char *dots = strstr(range, "..");
    if (!dots || dots[2] == '.')
        return fail(err, "'%s' is no range of the form A..B", range);
    const char *after = arena_slice(&batch->arena, range, (size_t)(dots - range));
    if (!after)
        return fail_memory(err);
    struct strings shas;
    if (!repo_first_parents(batch->job->repo, &batch->arena, *after ? after : NULL,
                            dots[2] ? dots + 2 : "HEAD", &shas, err))
        return false;
    for (size_t i = 0; i < shas.count; i++)
        if (!add_target(batch, shas.items[i], NULL, err))
            return false;
    return shas.count > 0 ||
           fail(err, "the range '%s' holds no commit: the older end comes first", range);
}

static bool list_tags(struct batch *batch, const char *pattern, struct error *err) {
    struct tag *tags;
    size_t count;
    struct strings seen = {0};
    if (!repo_tags(batch->job->repo, &batch->arena, pattern, &tags, &count, err))
        return false;
    for (size_t i = 0; i < count; i++)
        if (!strings_contain(&seen, tags[i].sha) &&
            !(strings_add(&batch->arena, &seen, tags[i].sha, err) &&
              add_target(batch, tags[i].sha, tags[i].name, err)))
            return false;
    return count > 0 || fail(err, "no tag matches '%s': try 'git fetch --tags'", pattern);
}

static size_t count_results(const struct run *run, const char *filter) {
    size_t count = 0;
    for (size_t i = 0; i < run->measurements.count; i++)
        count += !run->measurements.items[i].failure &&
                 benchmark_matches(filter, run->measurements.items[i].name);
    return count;
}

/* Resuming needs no bookkeeping: each commit's run is recorded whole or not at all. */
static bool check_store(struct batch *batch, struct target *target, struct error *err) {
    struct job *job = batch->job;
    struct arena arena = {0};
    struct strings ids;
    bool ok = store_run_ids(job->store, &arena, target->sha, &ids, err);
    for (size_t i = 0; ok && i < ids.count && target->state == STATE_WAITING; i++) {
        struct run run;
        ok = store_load_run(job->store, &arena, ids.items[i], &run, err);
        if (ok && text_equal(run.source, SOURCE_RUN) && count_results(&run, job->filter) > 0)
            target->state = STATE_KEPT;
    }
    arena_release(&arena);
    return ok;
}

static const char *name_of(const struct target *target, struct short_sha *room) {
    *room = sha_shorten(target->sha);
    return target->tag ? target->tag : room->text;
}

static void show_progress(const struct batch *batch, const struct target *target) {
    size_t done = batch->totals[STATE_MEASURED] + batch->totals[STATE_FAILED];
    size_t left = batch->totals[STATE_WAITING];
    struct short_sha room;
    if (done == 0) {
        log_info("[1/%zu] %s", left, name_of(target, &room));
        return;
    }
    double seconds = (clock_seconds() - batch->started) / (double)done * (double)left;
    log_info("[%zu/%zu] %s, about %s remaining", done + 1, done + left, name_of(target, &room),
             units_format_duration(seconds).text);
}

/* Fails only when the whole batch must stop. */
static bool measure_target(struct batch *batch, struct target *target, struct error *err) {
    struct arena arena = {0};
    struct run run;
    struct error trouble = {{0}};
    show_progress(batch, target);
    batch->job->store_refused = false;
    bool recorded = track_commit(batch->job, &arena, target->sha, &run, &trouble);
    const struct measurement *failed = recorded ? run_first_failure(&run) : NULL;
    if (failed)
        error_set(&trouble, "%s: %s", failed->name, failed->failure);
    bool has_results = recorded && count_results(&run, NULL) > 0;
    arena_release(&arena);
    if (!recorded && interrupt_signal())
        return true;
    if (!recorded && batch->job->store_refused)
        return fail(err, "%s", trouble.message);

    target->state = has_results ? STATE_MEASURED : STATE_FAILED;
    batch->totals[STATE_WAITING]--;
    batch->totals[target->state]++;
    if (recorded && !failed)
        return true;
    struct short_sha room;
    log_warning("%s %s: %s", has_results ? "incomplete at" : "skipping", name_of(target, &room),
                trouble.message);
    target->note = arena_slice(&batch->arena, trouble.message, strcspn(trouble.message, "\n"));
    return target->note || fail_memory(err);
}

/* A wick.yml that is missing or wrong for every commit is reported once. */
static bool check_config(struct batch *batch, struct error *err) {
    const struct config *config;
    if (!job_config(batch->job, &batch->arena, NULL, &config, err))
        return false;
    struct error own_fault;
    for (size_t i = 0; !config && i < batch->target_count; i++)
        if (!job_config(batch->job, &batch->arena, batch->targets[i].sha, &config, &own_fault))
            return true;
    return config || fail(err, NO_CONFIG);
}

static bool measure_all(struct batch *batch, bool again, struct error *err) {
    for (size_t i = 0; i < batch->target_count; i++) {
        if (!again && !check_store(batch, &batch->targets[i], err))
            return false;
        batch->totals[batch->targets[i].state]++;
    }
    if ((batch->totals[STATE_WAITING] > 0 || batch->job->config_path) && !check_config(batch, err))
        return false;
    if (batch->totals[STATE_KEPT] > 0)
        log_info("already measured: %s (--again repeats them)",
                 phrase_count(batch->totals[STATE_KEPT], "commit").text);

    struct arrivals measured = {.since = clock_unix()};
    batch->started = clock_seconds();
    for (size_t i = 0; i < batch->target_count && !interrupt_signal(); i++) {
        struct target *target = &batch->targets[i];
        if (target->state == STATE_WAITING && !measure_target(batch, target, err))
            return false;
        if (target->state == STATE_MEASURED &&
            !strings_add(&batch->arena, &measured.shas, target->sha, err))
            return false;
    }
    if (!interrupt_signal())
        announce_news(batch->job, &measured, NULL);
    return true;
}

static bool list_outcomes(const struct batch *batch, struct buffer *out,
                          struct render_options options, struct error *err) {
    static const char *const COLUMNS[] = {"commit", "tag", "status", "note", NULL};
    struct listing listing = {.name = "commits", .columns = COLUMNS};
    bool for_people = options.format == FORMAT_TEXT || options.format == FORMAT_MARKDOWN;
    for (size_t i = 0; i < batch->target_count; i++) {
        const struct target *target = &batch->targets[i];
        struct short_sha short_sha = sha_shorten(target->sha);
        listing_add(&listing, for_people ? short_sha.text : target->sha);
        listing_add(&listing, target->tag ? target->tag : "");
        listing_add(&listing, STATE_NAMES[target->state]);
        listing_add(&listing, target->note ? target->note : "");
    }
    return listing_finish(out, &listing, options, err);
}

static bool conclude(const struct batch *batch, struct error *err) {
    const size_t *totals = batch->totals;
    if (totals[STATE_WAITING] > 0)
        return fail(err, "interrupted with %s to go: the same command resumes",
                    phrase_count(totals[STATE_WAITING], "commit").text);
    if (totals[STATE_FAILED] == batch->target_count)
        return fail(err, "no commit could be measured");
    log_info("%zu measured, %zu kept, %zu failed; 'wick history' shows the trend",
             totals[STATE_MEASURED], totals[STATE_KEPT], totals[STATE_FAILED]);
    return true;
}

bool backfill(struct job *job, const struct backfill_request *request, struct buffer *out,
              struct render_options options, struct error *err) {
    struct batch batch = {.job = job};
    struct repo *repo;
    struct store *store;
    bool ok = job_repo(job, &repo, err) &&
              (request->tags ? list_tags(&batch, request->tags, err)
                             : list_range(&batch, request->range, err)) &&
              job_store(job, &store, err) && measure_all(&batch, request->again, err) &&
              list_outcomes(&batch, out, options, err) && conclude(&batch, err);
    arena_release(&batch.arena);
    return ok;
}
