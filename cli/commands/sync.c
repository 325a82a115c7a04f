#include "cli/command.h"
#include "core/json.h"
#include "reports/phrases.h"
#include "store/data_branch.h"

static void write_json(struct buffer *out, const struct sync_result *result) {
    json_begin_object(out, NULL);
    json_number(out, "schema", 1);
    json_number(out, "received", (double)result->received);
    json_number(out, "sent", (double)result->sent);
    json_strings(out, "skipped", &result->skipped);
    json_end_object(out);
    buffer_add_char(out, '\n');
}

static void write_sentence(struct buffer *out, const struct sync_result *result) {
    buffer_format(out, "Received %s and sent %s", phrase_count(result->received, "run").text,
                  phrase_number(result->sent).text);
    if (result->skipped.count > 0)
        buffer_format(out, "; skipped %s", phrase_count(result->skipped.count, "file").text);
    buffer_add_text(out, ".\n");
}

static bool run(struct invocation *invocation, struct error *err) {
    struct job *job = &invocation->job;
    struct sync_request request = {
        .remote = flag_value(invocation, "--remote"),
        .branch = flag_value(invocation, "--branch"),
        .fetch_only = flag_given(invocation, "--fetch-only"),
    };
    struct repo *repo;
    struct store *store;
    struct sync_result result;
    if (!job_repo(job, &repo, err) || !job_store(job, &store, err))
        return false;
    bool ok = data_branch_sync(&job->arena, repo, store, &request, &result, err);
    if (ok || result.received + result.sent > 0)
        (invocation->render.format == FORMAT_JSON ? write_json : write_sentence)(&invocation->out,
                                                                                 &result);
    return ok;
}

static const struct flag flags[] = {
    {"--remote", "NAME", "the git remote, or its URL (default: origin)"},
    {"--branch", "NAME", "the data branch (default: wick-data)"},
    {"--fetch-only", NULL, "load the branch's runs, and push nothing"},
    {0},
};

const struct command sync_command = {
    .name = "sync",
    .arguments = "",
    .summary = "exchange results both ways with a remote's data branch",
    .flags = flags,
    .run = run,
};
