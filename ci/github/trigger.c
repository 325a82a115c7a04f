#include "ci/github/trigger.h"

#include "core/base/process.h"
#include "core/base/text.h"
#include "core/model/run.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum { PAYLOAD_LIMIT = 64 << 20 };

struct reader {
    struct arena *arena;
    const cJSON *payload;
    struct trigger *event;
    struct error *err;
};

unsigned trigger_read_number(const cJSON *object, const char *key) {
    double number = json_get_number(object, key, 0);
    return number >= 1 && number <= INT_MAX ? (unsigned)number : 0;
}

static bool read_labels(struct arena *arena, const cJSON *pull, struct strings *labels,
                        struct error *err) {
    const cJSON *label, *list = json_get(pull, "labels");
    cJSON_ArrayForEach (label, list) {
        const char *name = json_get_text(label, "name");
        if (name && !strings_add(arena, labels, arena_text(arena, name), err))
            return false;
    }
    return true;
}

/* Copies text that may be NULL. */
static bool keep(const struct reader *reader, const char *text, const char **copy) {
    return arena_keep_text(reader->arena, text, copy, reader->err);
}

static bool keep_sha(const struct reader *reader, const char *sha, const char *what,
                     const char **copy) {
    if (!sha || !sha_is_valid(sha))
        return fail(reader->err, "the event has no valid commit in '%s'", what);
    return keep(reader, sha, copy);
}

static bool read_pull_request(const struct reader *reader) {
    struct trigger *event = reader->event;
    const cJSON *pull = json_get(reader->payload, "pull_request");
    const cJSON *base = json_get(pull, "base");
    event->kind = json_get_bool(pull, "merged") ? TRIGGER_MERGED : TRIGGER_PULL_REQUEST;
    event->test_merge = environment_get("GITHUB_SHA");
    event->pull = trigger_read_number(reader->payload, "number");
    if (!event->pull)
        event->pull = trigger_read_number(pull, "number");
    if (!event->pull)
        return fail(reader->err, "the event has no pull request number");

    const char *source = json_get_text(json_get(json_get(pull, "head"), "repo"), "full_name");
    event->is_fork = source && !text_equal(source, environment_get("GITHUB_REPOSITORY"));
    const char *action = json_get_text(reader->payload, "action");
    const char *attempt = environment_get("GITHUB_RUN_ATTEMPT");
    const char *label = json_get_text(json_get(reader->payload, "label"), "name");
    event->label_arrived = text_equal(action, "labeled");
    event->was_opened = text_equal(action, "opened");
    event->is_rerun = attempt && !text_equal(attempt, "1");
    const char *base_branch = json_get_text(base, "ref");
    return keep_sha(reader, json_get_text(json_get(pull, "head"), "sha"), "pull_request.head.sha",
                    &event->head) &&
           keep_sha(reader, json_get_text(base, "sha"), "pull_request.base.sha", &event->base) &&
           keep(reader, base_branch ? base_branch : environment_get("GITHUB_BASE_REF"),
                &event->base_branch) &&
           keep(reader, json_get_text(pull, "title"), &event->pull_title) &&
           keep(reader, json_get_text(json_get(pull, "head"), "ref"), &event->pull_branch) &&
           keep(reader, json_get_text(json_get(pull, "user"), "login"), &event->pull_author) &&
           keep(reader, label, &event->changed_label) &&
           read_labels(reader->arena, pull, &event->labels, reader->err);
}

/* Only the queue's ref names the pull request: gh-readonly-queue/BRANCH/pr-NUMBER-SHA. */
static unsigned queued_pull(const char *ref) {
    const char *last = ref ? strrchr(ref, '/') : NULL;
    if (!last || !text_starts_with(last, "/pr-"))
        return 0;
    char *end;
    unsigned long number = strtoul(last + strlen("/pr-"), &end, 10);
    return *end == '-' && number <= INT_MAX ? (unsigned)number : 0;
}

static bool read_merge_group(const struct reader *reader) {
    struct trigger *event = reader->event;
    const cJSON *group = json_get(reader->payload, "merge_group");
    event->kind = TRIGGER_MERGE_GROUP;
    event->pull = queued_pull(environment_get("GITHUB_REF"));
    return keep_sha(reader, json_get_text(group, "head_sha"), "merge_group.head_sha",
                    &event->head) &&
           keep_sha(reader, json_get_text(group, "base_sha"), "merge_group.base_sha", &event->base);
}

/* GITHUB_SHA is used because the payload's `after` is no commit for an annotated tag. */
static bool read_ref(const struct reader *reader) {
    struct trigger *event = reader->event;
    const char *ref = environment_get("GITHUB_REF");
    if (!ref)
        ref = json_get_text(reader->payload, "ref");
    bool is_tag = ref && text_starts_with(ref, "refs/tags/");
    if (!is_tag && !(ref && text_starts_with(ref, "refs/heads/")))
        return fail(reader->err, "GITHUB_REF names neither a branch nor a tag");
    event->kind = is_tag ? TRIGGER_TAG : TRIGGER_PUSH;
    return keep(reader, ref + strlen(is_tag ? "refs/tags/" : "refs/heads/"), &event->ref_name) &&
           keep_sha(reader, environment_get("GITHUB_SHA"), "GITHUB_SHA", &event->head);
}

static bool read_push(const struct reader *reader) {
    if (json_get_bool(reader->payload, "deleted")) {
        reader->event->kind = TRIGGER_DELETION;
        return true;
    }
    const char *before = json_get_text(reader->payload, "before");
    bool is_new = !before || before[strspn(before, "0")] == '\0';
    return read_ref(reader) && (is_new || keep_sha(reader, before, "before", &reader->event->base));
}

static bool read_release(const struct reader *reader) {
    struct trigger *event = reader->event;
    const char *tag = json_get_text(json_get(reader->payload, "release"), "tag_name");
    if (!tag)
        return fail(reader->err, "the event has no 'release.tag_name'");
    event->kind = TRIGGER_TAG;
    return keep(reader, tag, &event->ref_name) &&
           keep_sha(reader, environment_get("GITHUB_SHA"), "GITHUB_SHA", &event->head);
}

static bool read_manual_run(const struct reader *reader) {
    reader->event->tip_only = true;
    return read_ref(reader);
}

static bool read_workflow_run(const struct reader *reader) {
    struct trigger *event = reader->event;
    const cJSON *run = json_get(reader->payload, "workflow_run");
    event->kind = TRIGGER_WORKFLOW_RUN;
    if (!text_equal(json_get_text(run, "event"), "pull_request"))
        return fail(reader->err, "the finished run was not for a pull request: run this job only "
                                 "if github.event.workflow_run.event == 'pull_request'");
    return keep_sha(reader, json_get_text(run, "head_sha"), "workflow_run.head_sha",
                    &event->head) &&
           keep(reader, json_get_text(run, "head_branch"), &event->ref_name) &&
           keep(reader, json_get_text(json_get(run, "head_repository"), "full_name"),
                &event->head_repository) &&
           keep(reader, json_get_text(run, "path"), &event->workflow) &&
           keep(reader, json_get_text(run, "html_url"), &event->run_url);
}

static bool refuse_target(const struct reader *reader) {
    return fail(reader->err,
                "refusing to run on pull_request_target, which would hand secrets to the pull "
                "request's code: use pull_request, and wick-forks.yml from `wick init` for forks");
}

static const struct {
    const char *name;
    bool (*read)(const struct reader *reader);
} readers[] = {
    {"pull_request", read_pull_request},
    {"merge_group", read_merge_group},
    {"push", read_push},
    {"release", read_release},
    {"schedule", read_manual_run},
    {"workflow_dispatch", read_manual_run},
    {"workflow_run", read_workflow_run},
    {"pull_request_target", refuse_target},
};

static bool read_links(const struct reader *reader) {
    struct trigger *event = reader->event;
    const char *server = environment_get("GITHUB_SERVER_URL");
    const char *repository = environment_get("GITHUB_REPOSITORY");
    const char *run = environment_get("GITHUB_RUN_ID");
    if (!server || !repository)
        return true;
    event->repository_url = arena_format(reader->arena, "%s/%s", server, repository);
    if (run)
        event->run_url =
            arena_format(reader->arena, "%s/%s/actions/runs/%s", server, repository, run);
    return (event->repository_url && (!run || event->run_url)) || fail_memory(reader->err);
}

static bool read_payload(const struct reader *reader, const char *name) {
    const cJSON *repository = json_get(reader->payload, "repository");
    if (!read_links(reader) ||
        !keep(reader, json_get_text(repository, "default_branch"), &reader->event->default_branch))
        return false;
    for (size_t i = 0; i < COUNT_OF(readers); i++)
        if (text_equal(readers[i].name, name))
            return readers[i].read(reader);
    return fail(reader->err,
                "unsupported event '%s': run wick on pull_request, merge_group, push, release, "
                "schedule or workflow_dispatch",
                name);
}

bool trigger_read(struct arena *arena, struct trigger *event, struct error *err) {
    *event = (struct trigger){0};
    const char *name = environment_get("GITHUB_EVENT_NAME");
    const char *path = environment_get("GITHUB_EVENT_PATH");
    if (!name || !path)
        return fail(err, "GITHUB_EVENT_NAME or GITHUB_EVENT_PATH is not set: outside GitHub "
                         "Actions, use `wick compare BASE HEAD`");
    cJSON *payload;
    bool ok = json_read_file(path, PAYLOAD_LIMIT, &payload, err) &&
              read_payload(&(struct reader){arena, payload, event, err}, name);
    cJSON_Delete(payload);
    return ok;
}
