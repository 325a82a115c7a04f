#include "ci/github/session.h"

#include "core/base/files.h"
#include "core/base/text.h"

#include <ctype.h>
#include <stdlib.h>

enum { LONGEST_SLUG = 40, HASH_DIGITS = 6 };

static void add_slug(struct buffer *out, const char *text) {
    for (; text && *text && out->size < LONGEST_SLUG; text++)
        if (isalnum((unsigned char)*text))
            buffer_add_char(out, *text);
        else if (out->size && out->data[out->size - 1] != '-')
            buffer_add_char(out, '-');
    if (out->size && out->data[out->size - 1] != '-')
        buffer_add_char(out, '-');
}

/* The hash keeps apart filters that differ only in their punctuation. */
static const char *derive_name(struct arena *arena, const char *project, const char *config,
                               const char *filter) {
    struct hash hash;
    hash_begin(&hash);
    if (*project)
        hash_add_text(&hash, project);
    hash_add_text(&hash, config);
    hash_add_text(&hash, filter);
    struct buffer name = {0};
    add_slug(&name, project);
    add_slug(&name, config);
    add_slug(&name, filter);
    buffer_add(&name, hash_end(&hash).hex, HASH_DIGITS);
    return buffer_finish(&name, arena);
}

static const char *choose_name(struct session *session, const char *project) {
    const struct job *job = session->job;
    const char *given = session->request->name;
    if (given)
        return arena_format(session->arena, "%s%s%s", project, *project && *given ? "-" : "",
                            given);
    return job->config_path || job->filter
               ? derive_name(session->arena, project, job->config_path, job->filter)
               : project;
}

/* A missing checkout is reported later, when that can reach GitHub. */
static bool fill_blank(struct session *session, struct error *err) {
    const struct ci_request *request = session->request;
    struct job *job = session->job;
    struct repo *repo;
    struct error missing;
    bool in_subfolder = job_repo(job, &repo, &missing) && *repo_folder(repo);
    session->blank = (struct report){
        .name = choose_name(session, in_subfolder ? repo_project_name(repo) : ""),
        .folder = in_subfolder ? repo_folder(repo) : NULL,
        .pull = session->event.kind == TRIGGER_PULL_REQUEST ? session->event.pull : 0,
        .config = job->config_path,
        .filter = job->filter,
        .shard = request->shard,
        .shard_count = request->shard_count,
        .strict = request->strict,
    };
    if (!session->blank.name)
        return fail_memory(err);
    return report_name_is_valid(session->blank.name) ||
           fail(err, "invalid name '%s': use at most %d letters, digits, '.', '_' and '-'",
                session->blank.name, LONGEST_NAME);
}

static bool create_directory(struct session *session, struct error *err) {
    const char *path = session->request->out, *state;
    if (!path) {
        if (!job_state_directory(session->job, &state, err))
            return false;
        if (!(path = path_join(session->arena, state, "report")))
            return fail_memory(err);
    }
    if (!directory_create(path, err))
        return false;
    char *absolute = realpath(path, NULL);
    if (!absolute)
        return fail_errno(err, "cannot find '%s'", path);
    session->directory = arena_text(session->arena, absolute);
    session->pending_path = path_join(session->arena, absolute, "pending");
    free(absolute);
    return (session->directory && session->pending_path) || fail_memory(err);
}

bool session_open(struct session *session, struct job *job, const struct ci_request *request,
                  struct error *err) {
    *session = (struct session){
        .job = job, .arena = &job->arena, .request = request, .settings = github_default_settings};
    if (!trigger_read(session->arena, &session->event, err))
        return false;
    if (session->event.kind == TRIGGER_WORKFLOW_RUN)
        return fail(err, "refusing to build in a workflow_run job, which has write access: post "
                         "the saved report with `wick notify FILE`");
    if (!fill_blank(session, err) || !create_directory(session, err) ||
        !workflow_take_files(session->arena, &session->files, err))
        return false;
    struct error trouble;
    if (!api_open(&session->api, &trouble)) {
        error_prefix(&trouble, "there will be no status or comment");
        workflow_warn(trouble.message);
    }
    return true;
}

bool session_is_gate(const struct session *session) {
    return session->event.kind == TRIGGER_PULL_REQUEST ||
           session->event.kind == TRIGGER_MERGE_GROUP;
}

bool session_is_trend(const struct session *session) {
    const struct trigger *event = &session->event;
    return event->kind == TRIGGER_PUSH && text_equal(event->ref_name, event->default_branch);
}

bool session_add_report(struct session *session, const struct report *report, struct error *err) {
    struct report *added = ARENA_APPEND(session->arena, session->reports, session->report_count);
    if (!added)
        return fail_memory(err);
    *added = *report;
    return true;
}
