#include "ci/github/ci.h"

#include "ci/github/comment.h"
#include "ci/github/session.h"
#include "ci/github/status.h"
#include "ci/github/trigger.h"
#include "core/base/log.h"
#include "core/base/process.h"
#include "core/base/text.h"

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
    cJSON_Delete(pull);
    if (!place.pull) {
        log_info("no open pull request is at %s any more: nothing to post",
                 sha_shorten(event.head).text);
        return true;
    }

    report.pull = place.pull;
    if (!status_post_verdict(&api, event.head, &report, event.run_url, err) ||
        (!report.no_comment && !comment_post(&api, place, &report, event.run_url, err)))
        return false;
    log_info("posted the report to pull request %u", place.pull);
    return true;
}
