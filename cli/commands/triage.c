#include "engine/history/triage.h"
#include "cli/command.h"
#include "core/base/log.h"
#include "core/base/text.h"
#include "reports/history/alerts.h"
#include "reports/phrases.h"

#include <stdint.h>
#include <string.h>

static const struct flag flags[] = {
    {"--state", "open|expected|bug|noise", "what the change is"},
    {"--note", "TEXT", "why"},
    {"--link", "URL", "the bug's page"},
    {"--bisect", NULL, "ask 'wick watch' to find the commit"},
    {"--author", "NAME", "who says so (default: git's user.name)"},
    {"--all", NULL, "list closed alerts too; with a state or a note, set it on every open one"},
    {0},
};

struct triaging {
    struct invocation *invocation;
    struct arena *arena;
    struct history history;
    struct alerts alerts;
    struct alert *chosen;
    size_t chosen_count;
};

static bool find_author(struct job *job, const char **author, struct error *err) {
    static const char *const ARGV[] = {"config", "--get", "user.name", NULL};
    struct process_result result = {0};
    if (*author || !job->repo)
        return true;
    bool ok = repo_run_git(job->repo, &(struct process_options){.argv = ARGV}, &result, err);
    if (ok && process_succeeded(&result) && result.output.size)
        ok = arena_keep_text(&job->arena, text_trim(result.output.data), author, err);
    process_result_release(&result);
    return ok;
}

/* `*is_given` is false if the command only lists. */
static bool read_remark(struct invocation *invocation, struct remark *remark, bool *is_given,
                        struct error *err) {
    const char *state = flag_value(invocation, "--state"), *note = flag_value(invocation, "--note");
    *remark = (struct remark){.sets_state = state != NULL,
                              .note = note && note[strspn(note, " \t\r\n")] ? note : NULL,
                              .link = flag_value(invocation, "--link"),
                              .author = flag_value(invocation, "--author"),
                              .asks_bisect = flag_given(invocation, "--bisect")};
    *is_given = state || note || remark->link || remark->asks_bisect;
    if (state && !alert_state_parse(state, &remark->state))
        return fail(err, "'--state' must be open, expected, bug or noise, not '%s'", state);
    if (*is_given && invocation->arguments.count == 0 && !flag_given(invocation, "--all"))
        return fail(err, "name the alert by its commit, as 'wick triage' lists it, or give --all");
    return !*is_given || remark_check(remark, err);
}

static bool choose(struct triaging *triaging, const struct alert *alert, struct error *err) {
    struct alert *added = ARENA_APPEND(triaging->arena, triaging->chosen, triaging->chosen_count);
    if (!added)
        return fail_memory(err);
    *added = *alert;
    return true;
}

static bool choose_alerts(struct triaging *triaging, bool only_open, struct error *err) {
    struct invocation *invocation = triaging->invocation;
    const struct strings *revisions = &invocation->arguments;
    const struct alerts *alerts = &triaging->alerts;
    for (size_t i = 0; revisions->count == 0 && i < alerts->count; i++)
        if ((!only_open || alerts->items[i].state == ALERT_OPEN) &&
            !choose(triaging, &alerts->items[i], err))
            return false;
    for (size_t i = 0; i < revisions->count; i++) {
        struct commit commit;
        if (!job_find_commit(&invocation->job, triaging->arena, revisions->items[i], &commit, NULL,
                             err))
            return false;
        const struct alert *alert = alerts_find(alerts, &triaging->history, commit.sha);
        if (!alert)
            return fail(err, "there is no alert at '%s': 'wick triage --all' lists them",
                        revisions->items[i]);
        if (!choose(triaging, alert, err))
            return false;
    }
    return true;
}

/* Leaves the chosen alerts as they are afterwards. */
static bool record(struct triaging *triaging, struct remark remark, struct error *err) {
    struct job *job = &triaging->invocation->job;
    const struct history *history = &triaging->history;
    if (!find_author(job, &remark.author, err) || !store_begin(job->store, err))
        return false;
    bool ok = true;
    for (size_t i = 0; ok && i < triaging->chosen_count; i++) {
        struct triage entry;
        ok = triage_make(triaging->arena, history, &triaging->chosen[i], remark, &entry, err) &&
             triage_add(job->store, &entry, err);
    }
    if (!store_end(job->store, ok, err) ||
        !alerts_load(job->store, triaging->arena, history, &triaging->alerts, err))
        return false;
    for (size_t i = 0; i < triaging->chosen_count; i++) {
        const char *sha = history->commits[triaging->chosen[i].commit].commit.sha;
        const struct alert *alert = alerts_find(&triaging->alerts, history, sha);
        triaging->chosen[i] = alert ? *alert : triaging->chosen[i];
    }
    log_info("recorded for %s: 'wick sync' shares it",
             phrase_count(triaging->chosen_count, "alert").text);
    return true;
}

static bool run(struct invocation *invocation, struct error *err) {
    struct job *job = &invocation->job;
    struct triaging triaging = {.invocation = invocation, .arena = &job->arena};
    struct remark remark;
    bool is_given;
    if (!read_remark(invocation, &remark, &is_given, err) ||
        !job_history(job, &job->arena, NULL, &triaging.history, err) ||
        !alerts_load(job->store, &job->arena, &triaging.history, &triaging.alerts, err) ||
        !choose_alerts(&triaging, is_given || !flag_given(invocation, "--all"), err) ||
        (is_given && !record(&triaging, remark, err)))
        return false;
    struct buffer *out = &invocation->out;
    if (triaging.chosen_count == 0 && invocation->render.format == FORMAT_TEXT) {
        buffer_add_text(out, triaging.alerts.count ? "No alert is open.\n" : "No alerts.\n");
        return true;
    }
    if (invocation->arguments.count == 1)
        return render_alert(out, &triaging.history, triaging.chosen, invocation->render, err);
    return render_alerts(out, &triaging.history, triaging.chosen, triaging.chosen_count,
                         invocation->render, err);
}

const struct command triage_command = {
    .name = "triage",
    .arguments = "[REV...]",
    .summary = "list the alerts on the main branch, or record what one is",
    .most_arguments = SIZE_MAX,
    .flags = flags,
    .run = run,
};
