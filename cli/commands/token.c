#include "cli/command.h"
#include "core/base/clock.h"
#include "core/base/json.h"
#include "core/base/log.h"
#include "core/base/text.h"
#include "reports/render.h"
#include "server/access.h"

static const char *access_name(const struct token *token) {
    return token->may_write ? "write" : "read";
}

static void write_new_token(struct buffer *out, const struct token *token, const char *secret) {
    json_begin_document(out, REPORT_SCHEMA);
    json_text(out, "token", secret);
    json_text(out, "id", token->id);
    json_text(out, "project", token->project);
    json_text(out, "access", access_name(token));
    json_end_document(out);
}

static bool create(struct invocation *invocation, struct error *err) {
    struct token token = {
        .project = flag_value(invocation, "--project"),
        .may_write = !flag_given(invocation, "--read"),
        .label = flag_value(invocation, "--label"),
    };
    struct store *store;
    const char *secret;
    if (!token.project)
        return fail(err, "a token is for one project: use 'wick token create --project NAME'");
    if (!job_store(&invocation->job, &store, err) ||
        !token_create(store, &invocation->job.arena, &token, &secret, err))
        return false;
    log_info("Made the %s token %s for '%s'. It is not shown again.", access_name(&token), token.id,
             token.project);
    if (invocation->render.format == FORMAT_JSON)
        write_new_token(&invocation->out, &token, secret);
    else
        buffer_format(&invocation->out, "%s\n", secret);
    return true;
}

static bool write_tokens(struct invocation *invocation, const char *name,
                         const struct token *tokens, size_t count, struct error *err) {
    static const char *const columns[] = {"id", "project", "access", "created", "label", NULL};
    struct listing listing = {.name = name, .columns = columns};
    for (size_t i = 0; i < count; i++) {
        listing_add(&listing, tokens[i].id);
        listing_add(&listing, tokens[i].project);
        listing_add(&listing, access_name(&tokens[i]));
        listing_add(&listing, clock_format(tokens[i].created_at).text);
        listing_add(&listing, tokens[i].label ? tokens[i].label : "");
    }
    return listing_finish(&invocation->out, &listing, invocation->render, err);
}

static bool list(struct invocation *invocation, struct error *err) {
    struct store *store;
    struct tokens tokens;
    if (!job_existing_store(&invocation->job, &store, err) ||
        !registry_list_tokens(store, &invocation->job.arena, flag_value(invocation, "--project"),
                              &tokens, err))
        return false;
    if (tokens.count == 0)
        log_info("No tokens. 'wick token create --project NAME' makes one.");
    return write_tokens(invocation, "tokens", tokens.items, tokens.count, err);
}

static bool revoke_one(struct invocation *invocation, struct error *err) {
    const char *which = argument_at(invocation, 1);
    const struct token *token;
    struct store *store;
    if (!which)
        return fail(
            err, "no token named: use 'wick token revoke ID', with an id from 'wick token list'");
    if (!job_existing_store(&invocation->job, &store, err) ||
        !token_revoke(store, &invocation->job.arena, which, flag_value(invocation, "--project"),
                      &token, err))
        return false;
    log_info("Revoked:");
    return write_tokens(invocation, "revoked", token, 1, err);
}

static bool run(struct invocation *invocation, struct error *err) {
    const char *action = argument_at(invocation, 0);
    bool creates = text_equal(action, "create");
    if (text_equal(action, "revoke"))
        return revoke_one(invocation, err);
    if (!creates && !text_equal(action, "list"))
        return fail(err, "unknown action '%s': use create, list or revoke", action);
    if (argument_at(invocation, 1))
        return fail(err, "unexpected argument '%s': use 'wick token %s --project NAME'",
                    argument_at(invocation, 1), action);
    return creates ? create(invocation, err) : list(invocation, err);
}

static const struct flag flags[] = {
    {"--project", "NAME", "the token's project, which is created if it is new"},
    {"--read", NULL, "make a token that can read but not upload"},
    {"--label", "TEXT", "who or what a new token is for"},
    {0},
};

const struct command token_command = {
    .name = "token",
    .arguments = "create | list | revoke ID",
    .summary = "make, list or revoke a server's tokens",
    .least_arguments = 1,
    .most_arguments = 2,
    .flags = flags,
    .run = run,
};
