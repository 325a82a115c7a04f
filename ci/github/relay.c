#include "ci/github/ci.h"

#include "ci/github/comment.h"
#include "ci/github/session.h"
#include "ci/github/status.h"
#include "ci/github/terms.h"
#include "ci/github/trigger.h"
#include "core/base/log.h"
#include "core/base/process.h"
#include "core/base/text.h"

#include <strings.h>

/* GitHub lists no more of a pull request's files. */
enum { MOST_FILES = 3000 };

bool github_relay_wanted(void) {
    return text_equal(environment_get("GITHUB_EVENT_NAME"), "workflow_run");
}

/* Anyone can open a pull request with someone else's commit, so the SHA alone is not enough. */
static bool started_the_run(const cJSON *pull, void *context) {
    const struct trigger *event = context;
    const cJSON *head = json_get(pull, "head");
    const char *repository = json_get_text(json_get(head, "repo"), "full_name");
    return text_equal(json_get_text(head, "sha"), event->head) &&
           (!event->ref_name || text_equal(json_get_text(head, "ref"), event->ref_name)) &&
           (!event->head_repository || text_equal(repository, event->head_repository));
}

static bool check_report(const struct report *report, const struct trigger *event,
                         struct error *err) {
    const struct commit *head = &report->comparison.head;
    if (report->shard)
        return fail(err, "the report is only shard %u of %u: post the merged one", report->shard,
                    report->shard_count);
    if (!text_equal(head->sha, event->head) && !strings_contain(&head->parents, event->head))
        return fail(err, "the report is about %s, but the run was for %s",
                    sha_shorten(head->sha).text, sha_shorten(event->head).text);
    return true;
}

struct file_search {
    const char *workflow; /* that made the report; may be NULL */
    unsigned seen;
};

static bool makes_the_report(const cJSON *file, void *context) {
    struct file_search *search = context;
    const char *path = json_get_text(file, "filename");
    return ++search->seen == MOST_FILES || !path || text_equal(path, search->workflow) ||
           text_starts_with(path, ".github/actions/wick/");
}

/* By the default branch's wick.yml, which is the checkout's, and not by the report. */
static bool has_accepting_label(struct job *job, const cJSON *pull) {
    struct github_settings settings = github_default_settings;
    const struct config *config;
    struct repo *repo;
    struct error ignored;
    if (job_repo(job, &repo, &ignored) && job_config(job, &job->arena, NULL, &config, &ignored))
        github_settings_read(config, &settings, &ignored);
    const cJSON *label, *labels = json_get(pull, "labels");
    cJSON_ArrayForEach (label, labels) {
        const char *name = json_get_text(label, "name");
        if (name && strcasecmp(name, settings.label) == 0)
            return true;
    }
    return false;
}

/* A fork that edits the workflow or the Action can have them report anything. */
static bool question_fork(struct api *api, struct arena *arena, const struct trigger *event,
                          struct report *report, struct error *err) {
    enum outcome outcome = report->comparison.outcome;
    if (outcome != OUTCOME_PASS && outcome != OUTCOME_INCONCLUSIVE)
        return true;
    struct file_search search = {.workflow = event->workflow};
    cJSON *file;
    if (!api_find(api, arena, arena_format(arena, "/pulls/%u/files", report->pull),
                  makes_the_report, &search, &file, err))
        return fail_within(err, "cannot list the pull request's files");
    if (!file)
        return true;
    cJSON_Delete(file);
    report->is_untouched = false;
    return terms_ask_for_look(arena, &report->comparison, ".github",
                              "the fork may have changed the workflow or the Action that made this "
                              "report: review that, then add the accepting label",
                              false, err);
}

bool github_relay(struct job *job, const cJSON *document, const struct comparison *comparison,
                  struct error *err) {
    struct arena *arena = &job->arena;
    struct report report = {.comparison = *comparison};
    struct trigger event;
    struct api api;
    cJSON *pull;
    if (!trigger_read(arena, &event, err) || !report_read_details(arena, document, &report, err) ||
        !check_report(&report, &event, err) || !api_open(&api, err))
        return false;
    if (!api_find(&api, arena, "/pulls", started_the_run, &event, &pull, err))
        return fail_within(err, "cannot list the pull requests");
    struct comment_place place = {trigger_read_number(pull, "number"), report.name,
                                  github_default_settings.author};
    bool is_reviewed = has_accepting_label(job, pull);
    cJSON_Delete(pull);
    if (!place.pull) {
        log_info("no open pull request is at %s any more: nothing to post",
                 sha_shorten(event.head).text);
        return true;
    }

    report.pull = place.pull;
    if ((!is_reviewed && !question_fork(&api, arena, &event, &report, err)) ||
        !status_post_verdict(&api, event.head, &report, event.run_url, err) ||
        (!report.no_comment && !comment_post(&api, place, &report, event.run_url, err)))
        return false;
    log_info("posted the report to pull request %u", place.pull);
    return true;
}
