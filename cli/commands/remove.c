#include "cli/command.h"
#include "core/base/json.h"
#include "core/base/text.h"
#include "engine/removal.h"

#include <stdint.h>

static void write_json(struct buffer *out, const struct removal *removal) {
    json_begin_document(out, REPORT_SCHEMA);
    json_strings(out, "ids", &removal->ids);
    json_bool(out, "database", removal->is_done);
    json_text(out, "branch", removal->branch);
    json_bool(out, "server", removal->server_was_told);
    json_end_document(out);
}

static void write_purge(struct buffer *out, const char *remote, const char *branch) {
    buffer_add_text(out, "Git's history of the branch still holds them. To purge it, replace it "
                         "with its last state:\n\n  git fetch ");
    text_add_shell_word(out, remote);
    buffer_add_char(out, ' ');
    text_add_shell_word(out, branch);
    buffer_add_text(out, "\n  git push --force-with-lease=");
    text_add_shell_word(out, branch);
    buffer_add_text(out, ":\"$(git rev-parse FETCH_HEAD)\" ");
    text_add_shell_word(out, remote);
    buffer_add_text(out, " \"$(git commit-tree -m 'Purge removed runs [skip ci]' "
                         "'FETCH_HEAD^{tree}')\":refs/heads/");
    text_add_shell_word(out, branch);
    buffer_add_text(out, "\n\nClones, forks and the host may keep the old commits, so change any "
                         "secret that leaked.\n");
}

static void write_text(struct buffer *out, const struct removal_request *request,
                       const struct removal *removal) {
    for (size_t i = 0; i < removal->ids.count; i++)
        buffer_format(out, "%s  %s\n", removal->ids.items[i], removal->descriptions.items[i]);
    if (!removal->is_done) {
        buffer_add_text(out, "Nothing was removed.\n");
        return;
    }
    buffer_format(out, "Removed from the database%s%s.\n",
                  !removal->branch           ? ""
                  : removal->server_was_told ? ", the data branch"
                                             : " and the data branch",
                  removal->server_was_told ? " and the server" : "");
    if (!request->address.server)
        buffer_add_text(
            out, "A server removes them at the next 'wick sync --server URL --project NAME'.\n");
    if (removal->branch)
        write_purge(out, request->branch.remote ? request->branch.remote : "origin",
                    removal->branch);
}

static bool run(struct invocation *invocation, struct error *err) {
    struct removal_request request = {
        .ids = invocation->arguments,
        .revision = flag_value(invocation, "--commit"),
        .is_dry_run = flag_given(invocation, "--dry-run"),
        .branch = {.remote = flag_value(invocation, "--remote"),
                   .branch = flag_value(invocation, "--branch")},
        .address = {flag_value(invocation, "--server"), flag_value(invocation, "--project")},
    };
    if (request.ids.count == 0 && !request.revision)
        return fail(err, "name a run by its id, or all of a commit's with --commit");
    if (invocation->job.filter)
        return fail(err, "a run is removed whole, so --filter cannot be used");
    struct removal removal;
    bool ok = job_remove(&invocation->job, &request, &removal, err);
    if ((ok || removal.is_done) && invocation->render.format == FORMAT_JSON)
        write_json(&invocation->out, &removal);
    else if (ok || removal.is_done)
        write_text(&invocation->out, &request, &removal);
    return ok;
}

static const struct flag flags[] = {
    {"--commit", "REV", "every run of this commit, and its comparisons"},
    {"--dry-run", NULL, "only list them, with their ids"},
    {"--remote", "NAME", "the git remote of the data branch, or its URL (default: origin)"},
    {"--branch", "NAME", "the data branch (default: wick-data)"},
    {"--server", "URL", "also from this wick server; the token is WICK_TOKEN"},
    {"--project", "NAME", "the project on that server"},
    {0},
};

const struct command remove_command = {
    .name = "remove",
    .arguments = "[ID...]",
    .summary = "remove runs for good from the database, the data branch and a server",
    .most_arguments = SIZE_MAX,
    .flags = flags,
    .run = run,
};
