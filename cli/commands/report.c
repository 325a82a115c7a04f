#include "cli/command.h"
#include "core/base/files.h"
#include "core/base/json.h"
#include "core/base/log.h"
#include "engine/dashboard/dashboard.h"
#include "engine/history/history.h"

static bool choose_folder(struct invocation *invocation, const char **folder, struct error *err) {
    *folder = flag_value(invocation, "--out");
    if (*folder)
        return true;
    if (!job_state_directory(&invocation->job, folder, err))
        return false;
    *folder = path_join(&invocation->job.arena, *folder, "site");
    return *folder || fail_memory(err);
}

static bool print_path(struct invocation *invocation, const char *folder, struct error *err) {
    struct buffer *out = &invocation->out;
    const char *index = path_join(&invocation->job.arena, folder, "index.html");
    if (!index)
        return fail_memory(err);
    if (invocation->render.format == FORMAT_JSON) {
        json_begin_document(out, REPORT_SCHEMA);
        json_text(out, "path", index);
        json_end_document(out);
    } else {
        buffer_format(out, "%s\n", index);
    }
    return true;
}

/* Someone who has measured only the branch they are on expects to see it. */
static bool open_history(struct job *job, const char *branch, struct history *history,
                         struct error *err) {
    if (!job_history(job, &job->arena, branch, history, err))
        return false;
    if (history->commit_count || branch || !job->repo || !repo_has_commit(job->repo, "HEAD"))
        return true;
    return job_history(job, &job->arena, "HEAD", history, err);
}

static bool report(struct invocation *invocation, struct error *err) {
    struct job *job = &invocation->job;
    struct history history;
    struct dashboard dashboard = {
        .history = &history,
        .filter = job->filter,
        .project = flag_value(invocation, "--title"),
        .repository_url = flag_value(invocation, "--repository-url"),
    };
    const char *folder;
    if (!dashboard_name_project(job, &dashboard, err) || !choose_folder(invocation, &folder, err) ||
        !job_store(job, &dashboard.store, err) ||
        !open_history(job, flag_value(invocation, "--branch"), &history, err))
        return false;
    if (!history.commit_count)
        log_warning("the main line has no results: measure it with 'wick run', fetch them with "
                    "'wick sync', or name another line with --branch");
    return dashboard_write_folder(&dashboard, folder, err) && print_path(invocation, folder, err);
}

const struct command report_command = {
    .name = "report",
    .summary = "write the dashboard, a static site, and print its path",
    .flags =
        (const struct flag[]){
            {"--out", "DIR", "where to write it (default: .wick/site)"},
            {"--branch", "REV", "the line of commits to show (default: the default branch)"},
            {"--title", "TEXT", "the project's name (default: the repository's)"},
            {"--repository-url", "URL", "where commits link to (default: from origin)"},
            {0},
        },
    .run = report,
};
