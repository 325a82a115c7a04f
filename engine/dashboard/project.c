/* What a dashboard calls the project, and where its commits are on the web. */
#include "core/base/http.h"
#include "core/base/text.h"
#include "engine/dashboard/dashboard.h"

#include <string.h>

/* Without any user name or password: "git@host:a/b.git" gives "https://host/a/b". Appends nothing
 * for a remote that is a local path. */
static void remote_web_address(struct buffer *out, const char *remote) {
    const char *scheme_end = strstr(remote, "://");
    const char *host = scheme_end ? scheme_end + 3 : remote;
    const char *host_end = host + strcspn(host, scheme_end ? "/" : ":/");
    if (host_end == host || *host_end != (scheme_end ? '/' : ':'))
        return;
    const char *user_end = memrchr(host, '@', (size_t)(host_end - host));
    host = user_end ? user_end + 1 : host;

    /* The port of ssh is not that of the web site. */
    bool is_web = text_starts_with(remote, "http://") || text_starts_with(remote, "https://");
    size_t host_length = strcspn(host, is_web ? "/" : ":/");
    const char *path = host_end + strspn(host_end, ":/");
    size_t length = strcspn(path, "?#");
    while (length && path[length - 1] == '/')
        length--;
    if (length > 4 && strncmp(path + length - 4, ".git", 4) == 0)
        length -= 4;
    /* An "@" here is the end of a password that holds a slash. */
    if (!strchr(path, '@'))
        buffer_format(out, "%s://%.*s/%.*s", text_starts_with(remote, "http://") ? "http" : "https",
                      (int)host_length, host, (int)length, path);
}

static bool origin_address(struct job *job, struct repo *repo, const char **address,
                           struct error *err) {
    const char *const argv[] = {"config", "--get", "remote.origin.url", NULL};
    struct process_result result;
    struct buffer text = {0};
    bool ok = repo_run_git(repo, &(struct process_options){.argv = argv}, &result, err);
    if (ok && process_succeeded(&result) && result.output.size)
        remote_web_address(&text, text_trim(result.output.data));
    process_result_release(&result);
    const char *found = buffer_finish(&text, &job->arena);
    *address = found && *found ? found : NULL;
    return ok && (found || fail_memory(err));
}

static bool check_address(struct job *job, const char **address, struct error *err) {
    if (!http_url_is_valid(*address))
        return fail(err, "the repository's address must start with https:// or http://");
    if (text_ends_with(*address, "/"))
        *address = arena_slice(&job->arena, *address, strlen(*address) - 1);
    return *address || fail_memory(err);
}

bool dashboard_name_project(struct job *job, struct dashboard *dashboard, struct error *err) {
    struct repo *repo = NULL;
    struct error outside_repository;
    job_repo(job, &repo, &outside_repository);
    const char **address = &dashboard->repository_url;
    if (*address ? !check_address(job, address, err)
                 : repo && !origin_address(job, repo, address, err))
        return false;

    const char *home = *address ? *address : repo ? repo_root(repo) : "";
    const char *slash = strrchr(home, '/');
    if (!dashboard->project && repo && *repo_folder(repo))
        dashboard->project = repo_folder(repo);
    if (!dashboard->project)
        dashboard->project = slash && slash[1] ? slash + 1 : "Benchmarks";
    return true;
}
