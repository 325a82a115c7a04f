#include "cli/command.h"
#include "core/base/json.h"
#include "core/base/log.h"
#include "engine/client/client.h"
#include "reports/phrases.h"
#include "store/data_branch.h"

/* `served` is NULL for the data branch, which holds no comparisons. */
static void write_json(struct buffer *out, const struct sync_result *result,
                       const struct exchange_result *served) {
    json_begin_document(out, REPORT_SCHEMA);
    json_number(out, "received", (double)result->received);
    json_number(out, "sent", (double)result->sent);
    json_strings(out, "skipped", &result->skipped);
    if (served) {
        json_number(out, "comparisons_received", (double)served->comparisons.received);
        json_number(out, "comparisons_sent", (double)served->comparisons.sent);
        json_strings(out, "pages", &served->pages);
    }
    json_end_document(out);
}

static void write_sentence(struct buffer *out, const struct sync_result *result,
                           const struct exchange_result *served) {
    buffer_format(out, "Received %s and sent %s", phrase_count(result->received, "run").text,
                  phrase_number(result->sent).text);
    if (served && served->comparisons.received + served->comparisons.sent > 0)
        buffer_format(out, "; received %s and sent %s",
                      phrase_count(served->comparisons.received, "comparison").text,
                      phrase_number(served->comparisons.sent).text);
    if (result->records_received + result->records_sent > 0)
        buffer_format(out, "; received %s and sent %s",
                      phrase_count(result->records_received, "decision").text,
                      phrase_number(result->records_sent).text);
    if (result->skipped.count > 0)
        buffer_format(out, "; skipped %s",
                      phrase_count(result->skipped.count, served ? "item" : "file").text);
    buffer_add_text(out, ".\n");
}

static void report(struct invocation *invocation, bool ok, const struct sync_result *result,
                   const struct exchange_result *served) {
    if (ok || result->received + result->sent > 0)
        (invocation->render.format == FORMAT_JSON ? write_json : write_sentence)(&invocation->out,
                                                                                 result, served);
}

static void show_pages(const struct client *client, const struct strings *pages) {
    enum { MOST_SHOWN = 5 };
    for (size_t i = 0; pages->count <= MOST_SHOWN && i < pages->count; i++)
        log_info("see %s", pages->items[i]);
    if (pages->count > MOST_SHOWN)
        log_info("see %s#/comparisons", client->dashboard);
}

static bool sync_with_server(struct invocation *invocation, struct project_address address,
                             struct error *err) {
    struct job *job = &invocation->job;
    struct client client;
    struct store *store;
    struct exchange_result result;
    if (flag_given(invocation, "--remote") || flag_given(invocation, "--branch"))
        return fail(err, "--remote and --branch are for the data branch, and exclude --server");
    if (!client_open(&job->arena, address, &client, err) || !job_store(job, &store, err))
        return false;
    enum direction direction =
        flag_given(invocation, "--fetch-only") ? DIRECTION_FETCH : DIRECTION_BOTH;
    bool ok = exchange_results(&client, &job->arena, store, direction, &result, err);
    show_pages(&client, &result.pages);
    if (result.is_read_only)
        log_warning("only fetching: WICK_TOKEN holds no write token, so this store's new results "
                    "were not sent");
    report(invocation, ok,
           &(struct sync_result){.received = result.runs.received,
                                 .sent = result.runs.sent,
                                 .records_received = result.records.received,
                                 .records_sent = result.records.sent,
                                 .skipped = result.skipped},
           &result);
    return ok;
}

static bool sync_with_branch(struct invocation *invocation, struct error *err) {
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
    report(invocation, ok, &result, NULL);
    return ok;
}

static bool run(struct invocation *invocation, struct error *err) {
    struct project_address address = {flag_value(invocation, "--server"),
                                      flag_value(invocation, "--project")};
    return address.server || address.project ? sync_with_server(invocation, address, err)
                                             : sync_with_branch(invocation, err);
}

static const struct flag flags[] = {
    {"--remote", "NAME", "the git remote, or its URL (default: origin)"},
    {"--branch", "NAME", "the data branch (default: wick-data)"},
    {"--server", "URL", "a wick server in place of the branch; the token is WICK_TOKEN"},
    {"--project", "NAME", "the project on that server"},
    {"--fetch-only", NULL, "only receive, and send nothing"},
    {0},
};

const struct command sync_command = {
    .name = "sync",
    .summary = "exchange results both ways with the data branch or a server",
    .flags = flags,
    .run = run,
};
