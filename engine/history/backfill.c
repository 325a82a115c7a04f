#include "engine/history/track.h"

#include "core/base/clock.h"
#include "core/base/interrupt.h"
#include "core/base/log.h"
#include "core/base/text.h"
#include "engine/history/history.h"
#include "engine/history/news.h"
#include "reports/phrases.h"
#include "reports/render.h"
#include "store/series.h"

#include <string.h>

enum state { STATE_WAITING, STATE_KEPT, STATE_MEASURED, STATE_FAILED, STATE_COUNT };
static const char *const STATE_NAMES[] = {"waiting", "kept", "measured", "failed"};

struct target {
    const char *sha;
    const char *tag; /* may be NULL */
    enum state state;
    const char *note; /* may be NULL */
    bool has_run;
    struct tag before; /* the release that it is compared with; zeroed if none */
    bool before_was_built;
};

struct batch {
    struct job *job;
    struct arena arena;
    bool again;
    bool pairs_releases;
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

static bool find_results(struct job *job, struct arena *arena, const struct strings *ids,
                         const char *source, bool *found, struct error *err) {
    *found = false;
    for (size_t i = 0; i < ids->count && !*found; i++) {
        struct run run;
        if (!store_load_run(job->store, arena, ids->items[i], &run, err))
            return false;
        *found = (!source || text_equal(run.source, source)) && count_results(&run, job->filter);
    }
    return true;
}

/* For a pattern that names only new tags: the nearest other one that has been measured. */
static bool find_measured_before(struct batch *batch, struct target *target, struct error *err) {
    struct job *job = batch->job;
    struct tag *tags;
    size_t count;
    if (!repo_tags(job->repo, &batch->arena, NULL, &tags, &count, err))
        return false;
    while (count-- > 0 && !target->before.sha) {
        const struct tag *tag = &tags[count];
        size_t runs;
        bool follows = false;
        if (version_compare(tag->name, target->tag) >= 0 || text_equal(tag->sha, target->sha))
            continue;
        if (!store_count_own_runs(job->store, tag->sha, &runs, err) ||
            (runs && !release_follows(job->repo, target->sha, tag->sha, &follows, err)))
            return false;
        if (follows)
            target->before = *tag;
    }
    return true;
}

/* The highest version below it that is its ancestor, and has not failed. */
static bool find_before(struct batch *batch, struct target *target, struct error *err) {
    target->before = (struct tag){0};
    target->before_was_built = false;
    for (size_t i = (size_t)(target - batch->targets); i-- > 0;) {
        const struct target *other = &batch->targets[i];
        bool follows = false;
        if (other->state != STATE_FAILED &&
            !release_follows(batch->job->repo, target->sha, other->sha, &follows, err))
            return false;
        if (follows) {
            target->before = (struct tag){other->tag, other->sha};
            target->before_was_built = other->state == STATE_MEASURED;
            return true;
        }
    }
    return find_measured_before(batch, target, err);
}

/* Resuming needs no bookkeeping: each commit's run is recorded whole or not at all. */
static bool check_store(struct batch *batch, struct target *target, struct error *err) {
    struct job *job = batch->job;
    struct arena arena = {0};
    struct strings ids;
    bool has_met = true;
    bool ok = store_run_ids(job->store, &arena, target->sha, &ids, err) &&
              find_results(job, &arena, &ids, SOURCE_RUN, &target->has_run, err) &&
              (!batch->pairs_releases || find_before(batch, target, err));
    if (ok && target->before.sha)
        ok = store_partnered_runs(job->store, &arena, target->sha, target->before.sha, &ids, err) &&
             find_results(job, &arena, &ids, NULL, &has_met, err);
    arena_release(&arena);
    if (target->has_run && has_met && !batch->again) {
        target->state = STATE_KEPT;
        batch->totals[STATE_WAITING]--;
        batch->totals[STATE_KEPT]++;
    }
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
    const char *against = target->before.name ? " against " : "";
    const char *before = target->before.name ? target->before.name : "";
    if (done == 0) {
        log_info("[1/%zu] %s%s%s", left, name_of(target, &room), against, before);
        return;
    }
    double seconds = (clock_seconds() - batch->started) / (double)done * (double)left;
    log_info("[%zu/%zu] %s%s%s, about %s remaining", done + 1, done + left, name_of(target, &room),
             against, before, units_format_duration(seconds).text);
}

/* Fails only when the whole batch must stop. */
static bool measure_target(struct batch *batch, struct target *target, struct error *err) {
    struct arena arena = {0};
    struct run run;
    struct error trouble = {{0}};
    show_progress(batch, target);
    batch->job->store_refused = false;
    struct release_request release = {target->sha, target->before.sha, target->before_was_built,
                                      target->has_run};
    bool recorded = batch->pairs_releases
                        ? track_release(batch->job, &arena, &release, &run, &trouble)
                        : track_commit(batch->job, &arena, target->sha, &run, &trouble);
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
    target->note = arena_slice(&batch->arena, trouble.message, strcspn(trouble.message, ";\n"));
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

static bool wants_references(struct batch *batch, bool *wanted, struct error *err) {
    const struct config *config;
    struct history_settings settings;
    if (!job_config(batch->job, &batch->arena, NULL, &config, err) ||
        !history_settings_read(config, &settings, err))
        return false;
    *wanted = !text_equal(settings.reference, REFERENCE_NONE);
    return true;
}

static bool measure_all(struct batch *batch, struct error *err) {
    batch->totals[STATE_WAITING] = batch->target_count;
    for (size_t i = 0; i < batch->target_count; i++)
        if (!check_store(batch, &batch->targets[i], err))
            return false;
    if ((batch->totals[STATE_WAITING] > 0 || batch->job->config_path) && !check_config(batch, err))
        return false;
    if (batch->totals[STATE_KEPT] > 0)
        log_info("already measured: %s (--again repeats them)",
                 phrase_count(batch->totals[STATE_KEPT], "commit").text);

    struct arrivals measured = {.since = clock_unix()};
    batch->started = clock_seconds();
    for (size_t i = 0; i < batch->target_count && !interrupt_signal(); i++) {
        struct target *target = &batch->targets[i];
        /* A release that has failed meanwhile gives way to the one before it. */
        if (target->state == STATE_WAITING && target->before.sha &&
            !check_store(batch, target, err))
            return false;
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
    struct batch batch = {.job = job, .again = request->again};
    struct repo *repo;
    struct store *store;
    bool ok = job_repo(job, &repo, err) &&
              (request->tags ? list_tags(&batch, request->tags, err)
                             : list_range(&batch, request->range, err)) &&
              (!request->tags || wants_references(&batch, &batch.pairs_releases, err)) &&
              job_store(job, &store, err) && measure_all(&batch, err) &&
              list_outcomes(&batch, out, options, err) && conclude(&batch, err);
    arena_release(&batch.arena);
    return ok;
}
