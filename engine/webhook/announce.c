#include "engine/webhook/announce.h"

#include "core/base/files.h"
#include "core/base/log.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* NULL outside a repository, where a saved report can still be delivered. */
static struct repo *optional_repo(struct job *job) {
    struct repo *repo;
    struct error ignored;
    return job_repo(job, &repo, &ignored) ? repo : NULL;
}

static struct event_origin origin_of(struct job *job, const char *link) {
    const char *project = getenv("GITHUB_REPOSITORY");
    struct repo *repo = optional_repo(job);
    if (!project || !*project)
        project = repo ? basename(repo_root(repo)) : NULL;
    if (project && repo && *repo_folder(repo))
        project = path_join(&job->arena, project, repo_folder(repo));
    return (struct event_origin){project, link};
}

/* What the head, and each branch that it merges, adds to the base. Commits that this repository
 * lacks add nothing, which at worst announces a finding twice. */
static struct strings span_of(struct job *job, const struct comparison *comparison) {
    const struct commit *head = &comparison->head;
    struct repo *repo = optional_repo(job);
    struct strings span = {0};
    struct error ignored;
    if (!repo || !head->sha || !comparison->base.sha)
        return span;
    for (size_t i = 0; i == 0 || i < head->parents.count; i++) {
        struct strings line = {0};
        const char *tip = i == 0 ? head->sha : head->parents.items[i];
        if (repo_first_parents(repo, &job->arena, comparison->base.sha, tip, &line, &ignored))
            strings_add_all(&job->arena, &span, line.items, &ignored);
    }
    return span;
}

bool announce_to(struct job *job, const struct targets *targets,
                 const struct comparison *comparison, const char *link,
                 struct delivery_totals *totals, struct error *err) {
    struct store *store;
    if (!job_store(job, &store, err))
        return false;
    if (comparison) {
        struct strings span = span_of(job, comparison);
        if (!enqueue_comparison(store, targets, comparison, &span, origin_of(job, link), err))
            return false;
    }
    return deliver_outbox(store, targets, totals, err);
}

static void warn(const struct error *err) {
    log_warning("cannot notify the webhooks: %s", err->message);
}

/* False when there is nobody to tell. */
static bool find_targets(struct job *job, const struct config *config, struct targets *targets) {
    struct error err;
    if (targets_read(&job->arena, config ? config->top : NULL, targets, &err))
        return targets_have_url(targets);
    warn(&err);
    return false;
}

void announce_comparison(struct job *job, const struct config *config,
                         const struct comparison *comparison, const char *link) {
    struct targets targets;
    struct delivery_totals totals;
    struct error err;
    if (find_targets(job, config, &targets) &&
        !announce_to(job, &targets, comparison, link, &totals, &err))
        warn(&err);
}

bool announce_later(struct job *job, const struct config *config,
                    const struct comparison *comparison, const char *link, struct error *err) {
    struct targets targets;
    struct store *store;
    if (!find_targets(job, config, &targets))
        return true;
    struct strings span = span_of(job, comparison);
    return job_store(job, &store, err) &&
           enqueue_comparison(store, &targets, comparison, &span, origin_of(job, link), err) &&
           enqueue_cover_changes(store, &targets, comparison, err);
}

bool announce_is_wanted(struct job *job, const struct config *config) {
    struct targets targets;
    struct error told_later;
    return targets_read(&job->arena, config ? config->top : NULL, &targets, &told_later) &&
           targets_have_url(&targets);
}

void announce_changes(struct job *job, const struct config *config,
                      const struct announced_change *changes, size_t count, const char *link) {
    struct targets targets;
    struct store *store;
    struct delivery_totals totals;
    struct error err;
    if (!find_targets(job, config, &targets))
        return;
    if (!job_store(job, &store, &err) ||
        !enqueue_changes(store, &targets, changes, count, origin_of(job, link), &err) ||
        !deliver_outbox(store, &targets, &totals, &err))
        warn(&err);
}

bool announce_test(struct job *job, const struct target *target, struct error *err) {
    if (!target->url)
        return fail(err, "webhook '%s' has no URL: set %s", target->name, target->url_variable);
    char id[sizeof(struct digest) + sizeof "msg_"];
    snprintf(id, sizeof id, "msg_%s", hash_random().hex);
    struct buffer event = {0};
    struct delivery_failure failure;
    event_write_test(&event, origin_of(job, NULL));
    bool ok =
        buffer_check(&event, err) && deliver_event(target, id, buffer_text(&event), &failure, err);
    buffer_release(&event);
    return ok;
}
