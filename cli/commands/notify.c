#include "ci/github/ci.h"
#include "cli/command.h"
#include "core/base/http.h"
#include "core/base/log.h"
#include "core/base/text.h"
#include "core/model/json.h"
#include "engine/webhook/announce.h"
#include "reports/phrases.h"

#define HOW_TO_SET "set WICK_WEBHOOK_URL, or a variable that 'webhooks' in wick.yml names"

/* Outside a repository there is no wick.yml, unless one was given. */
static bool read_targets(struct job *job, struct targets *targets, struct error *err) {
    const struct config *config = NULL;
    struct repo *repo;
    bool may_have_config = job->config_path || job_repo(job, &repo, err);
    if (may_have_config && !job_config(job, &job->arena, NULL, &config, err))
        return false;
    return targets_read(&job->arena, config ? config->top : NULL, targets, err);
}

static bool test_one(struct invocation *invocation, const struct target *target,
                     struct error *err) {
    if (!announce_test(&invocation->job, target, err))
        return false;
    buffer_add_text(&invocation->out, "Webhook '");
    text_add_printable(&invocation->out, target->name);
    buffer_format(&invocation->out, "' took a test message (%s, %s).\n", target->flavour->name,
                  target->secret ? "signed" : "not signed");
    return true;
}

static bool test_targets(struct invocation *invocation, struct error *err) {
    const char *wanted = argument_at(invocation, 0);
    struct targets targets;
    struct target given;
    if (wanted && http_url_is_valid(wanted))
        return target_for_url(&invocation->job.arena, wanted, &given, err) &&
               test_one(invocation, &given, err);
    if (!read_targets(&invocation->job, &targets, err))
        return false;
    size_t tried = 0, failed = 0;
    for (size_t i = 0; i < targets.count; i++) {
        if (wanted && !text_equal(wanted, targets.items[i].name))
            continue;
        tried++;
        if (!test_one(invocation, &targets.items[i], err)) {
            log_error("%s", err->message);
            failed++;
        }
    }
    if (tried == 0 && wanted)
        return fail(err, "the argument is neither a webhook's name nor an http or https URL");
    if (tried == 0)
        return fail(err, "no webhook to test: " HOW_TO_SET);
    return failed == 0 ||
           fail(err, "%zu of %s failed the test", failed, phrase_count(tried, "webhook").text);
}

static bool deliver(struct invocation *invocation, const struct targets *targets,
                    const struct comparison *comparison, struct error *err) {
    struct delivery_totals totals;
    if (!announce_to(&invocation->job, targets, comparison, flag_value(invocation, "--link"),
                     &totals, err))
        return false;
    if (invocation->render.format == FORMAT_JSON)
        buffer_format(&invocation->out,
                      "{\"schema\":1,\"delivered\":%zu,\"dropped\":%zu,\"waiting\":%zu}\n",
                      totals.delivered, totals.dropped, totals.waiting);
    else
        buffer_format(&invocation->out, "Delivered %s; %zu waiting.\n",
                      phrase_count(totals.delivered, "message").text, totals.waiting);
    /* What waits for some other webhook is no fault in the delivery of a report. */
    size_t undelivered = totals.waiting + totals.dropped - (comparison ? totals.stranded : 0);
    return undelivered == 0 ||
           fail(err, "%s not delivered%s", phrase_count(undelivered, "message").text,
                totals.stranded > 0 ? ": " HOW_TO_SET : "");
}

/* GitHub goes first, since it checks that a fork's report is about the fork's own commits. */
static bool deliver_report(struct invocation *invocation, const struct targets *targets,
                           const char *path, struct error *err) {
    struct job *job = &invocation->job;
    struct comparison comparison;
    cJSON *document = NULL;
    bool relays = github_relay_wanted();
    bool ok = comparison_read_document(&job->arena, path, &comparison, &document, err) &&
              (!relays || github_relay(job, document, &comparison, err));
    cJSON_Delete(document);
    if (!ok)
        return false;
    if (targets_have_url(targets))
        return deliver(invocation, targets, &comparison, err);
    return relays || fail(err, "nowhere to deliver the report: " HOW_TO_SET);
}

static bool run(struct invocation *invocation, struct error *err) {
    const char *path = argument_at(invocation, 0);
    struct targets targets;
    if (flag_given(invocation, "--test"))
        return test_targets(invocation, err);
    if (!read_targets(&invocation->job, &targets, err))
        return false;
    return path ? deliver_report(invocation, &targets, path, err)
                : deliver(invocation, &targets, NULL, err);
}

static const struct flag flags[] = {
    {"--test", NULL, "send a test message to each webhook, or to the name or URL given"},
    {"--link", "URL", "a page about the report, for the message to point to"},
    {0},
};

const struct command notify_command = {
    .name = "notify",
    .arguments = "[FILE]",
    .summary = "deliver a saved report, and the webhook messages that are waiting",
    .most_arguments = 1,
    .flags = flags,
    .run = run,
};
