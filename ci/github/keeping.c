#include "ci/github/session.h"
#include "core/base/interrupt.h"
#include "core/base/log.h"
#include "core/base/process.h"
#include "engine/client/client.h"
#include "store/data_branch.h"
#include "store/served.h"

/* The token goes to this address, and anyone who can push a branch can write that branch's
 * wick.yml. So only the default branch's counts. */
static bool read_trusted_address(struct session *session, struct project_address *address,
                                 struct error *err) {
    struct job *job = session->job;
    const char *branch = session->event.default_branch, *sha;
    const struct config *config;
    struct github_settings settings = session->settings;
    if (!session_is_trend(session)) {
        if (job->config_path)
            return !session->has_server ||
                   fail(err, "'%s' is not committed: use --server and --project", job->config_path);
        if (!branch)
            return fail(err, "the event does not name the default branch");
        if (!fetch_branch(job->repo, session->arena, branch, &sha, err) ||
            !job_config(job, session->arena, sha, &config, err) ||
            !github_settings_read(config, &settings, err))
            return false;
    }
    *address = settings.address;
    return true;
}

static bool find_server(struct session *session, struct error *err) {
    struct project_address address = session->request->address;
    bool has_token = environment_get("WICK_TOKEN") != NULL;
    session->has_server = address.server || session->settings.address.server;
    /* As for a fork, which is given no secrets. */
    if (!has_token && (session_is_gate(session) || !session->has_server))
        return true;
    if (!address.server && !read_trusted_address(session, &address, err))
        return fail_within(err, "cannot read the default branch's 'github.server'");
    if (!address.server && session->has_server)
        log_warning("'github.server' applies once it is on the default branch");
    session->has_server = address.server != NULL;
    return !address.server || client_open(session->arena, address, &session->client, err);
}

void session_find_server(struct session *session) {
    struct error trouble;
    if (find_server(session, &trouble))
        return;
    error_prefix(&trouble, "no results go to a server");
    workflow_warn(trouble.message);
}

static bool sync_with_server(struct session *session, bool fetch_only, struct error *err) {
    struct store *store;
    struct exchange_result result;
    if (!session->client.server || (fetch_only && session_is_gate(session)))
        return true;
    if (!job_store(session->job, &store, err))
        return false;
    if (!fetch_only)
        return session->has_sent = exchange_upload(&session->client, store, err);
    return exchange_results(&session->client, session->arena, store, DIRECTION_FETCH, &result,
                            err) ||
           fail_within(err, "cannot read the history");
}

static bool sync_with_branch(struct session *session, bool fetch_only, struct error *err) {
    struct store *store;
    struct sync_request request = {.fetch_only = fetch_only};
    struct sync_result result;
    if (session_is_gate(session) || !session->settings.sync)
        return true;
    if (job_store(session->job, &store, err) &&
        data_branch_sync(session->arena, session->job->repo, store, &request, &result, err))
        return true;
    return fail_within(err, fetch_only ? "cannot read the history"
                                       : "the results were not added to the history (it needs "
                                         "`contents: write`)");
}

void session_sync(struct session *session, bool fetch_only) {
    struct error trouble;
    if (!interrupt_signal() &&
        !(session->has_server ? sync_with_server : sync_with_branch)(session, fetch_only, &trouble))
        workflow_warn(trouble.message);
}

const char *session_link(struct session *session, const struct report *report) {
    const char *id = report->comparison.id.hex, *page = NULL;
    struct error ignored;
    bool is_recorded;
    if (session->has_sent &&
        store_has_comparison(session->job->store, id, &is_recorded, &ignored) && is_recorded)
        page = client_comparison_page(&session->client, session->arena, id);
    return page ? page : session->event.run_url;
}

void session_send_merged(struct session *session, const struct comparison *comparison) {
    struct store *store;
    struct error trouble;
    if (!session->client.server)
        return;
    if (job_store(session->job, &store, &trouble) &&
        store_add_comparison(store, comparison, &trouble))
        session_sync(session, false);
    else
        workflow_warn(trouble.message);
}
