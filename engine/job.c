#include "engine/job.h"

#include "core/base/files.h"
#include "engine/webhook/target.h"

#include <stdlib.h>
#include <unistd.h>

enum { LARGEST_CONFIG = 1 << 20 };

void job_release(struct job *job) {
    store_close(job->store);
    repo_close(job->repo);
    arena_release(&job->arena);
}

bool job_repo(struct job *job, struct repo **repo, struct error *err) {
    if (!job->repo && job->no_repo)
        return fail(err, "%s", job->no_repo);
    if (!job->repo) {
        if (!repo_open(".", &job->repo, err)) {
            job->no_repo = arena_text(&job->arena, err->message);
            return false;
        }
        if (!job->config_path && !repo_enter(job->repo, "wick.yml", err))
            return false;
    }
    *repo = job->repo;
    return true;
}

/* Importing and reporting work outside a repository too. */
static const char *project_or_here(struct job *job) {
    struct repo *repo;
    struct error ignored;
    return job_repo(job, &repo, &ignored) ? repo_project(repo) : ".";
}

bool job_state_directory(struct job *job, const char **path, struct error *err) {
    *path = path_join(&job->arena, project_or_here(job), ".wick");
    const char *ignore = *path ? path_join(&job->arena, *path, ".gitignore") : NULL;
    if (!ignore)
        return fail_memory(err);
    return directory_create(*path, err) &&
           (file_exists(ignore) || file_write(ignore, "*\n", 2, err));
}

static bool open_store(struct job *job, struct error *err) {
    if (job->db_path)
        return store_open(job->db_path, &job->store, err);
    const char *directory;
    if (!job_state_directory(job, &directory, err))
        return fail(err, "%s; name a database elsewhere with --db", err->message);
    const char *path = path_join(&job->arena, directory, "wick.db");
    return path ? store_open(path, &job->store, err) : fail_memory(err);
}

bool job_store(struct job *job, struct store **store, struct error *err) {
    if (!job->store && !open_store(job, err))
        return false;
    *store = job->store;
    return true;
}

bool job_existing_store(struct job *job, struct store **store, struct error *err) {
    const char *path =
        job->db_path ? job->db_path : path_join(&job->arena, project_or_here(job), ".wick/wick.db");
    if (!path)
        return fail_memory(err);
    if (access(path, F_OK) != 0)
        return fail_errno(err, "cannot find the database '%s' (name it with --db)", path);
    return job_store(job, store, err);
}

/* `*name` is what messages call the file; NULL when there is none. */
static bool read_config(struct job *job, struct arena *arena, const char *sha, struct buffer *text,
                        const char **name, struct error *err) {
    const char *file = job->config_in_repo ? job->config_in_repo : "wick.yml";
    *name = job->config_path;
    if (job->config_path)
        return file_read(job->config_path, LARGEST_CONFIG, text, err);
    if (!sha) {
        const char *path = path_join(arena, project_or_here(job), file);
        if (!path)
            return fail_memory(err);
        *name = file_exists(path) ? file : NULL;
        return !*name || file_read(path, LARGEST_CONFIG, text, err);
    }
    struct repo *repo;
    bool found;
    if (!job_repo(job, &repo, err))
        return false;
    if (!(file = repo_from_root(repo, arena, file)))
        return fail_memory(err);
    if (!repo_read_file(repo, sha, file, text, &found, err))
        return false;
    *name = found ? file : NULL;
    return text->size <= LARGEST_CONFIG || fail(err, "'%s' is larger than 1 MiB", file);
}

static bool locate_config(struct arena *arena, const char *path, struct config *config,
                          struct error *err) {
    const char *parent = path_parent(arena, path);
    char *absolute = parent ? realpath(parent, NULL) : NULL;
    if (!absolute)
        return fail_errno(err, "cannot find the folder of '%s'", path);
    config->directory = arena_text(arena, absolute);
    free(absolute);
    return config->directory || fail_memory(err);
}

bool job_config(struct job *job, struct arena *arena, const char *sha, const struct config **config,
                struct error *err) {
    struct buffer text = {0};
    const char *name = NULL;
    *config = NULL;
    sha = sha ? sha : job->checkout;
    bool ok = read_config(job, arena, sha, &text, &name, err);
    if (ok && name) {
        struct config *parsed = ARENA_NEW(arena, struct config);
        ok = (parsed || fail_memory(err)) &&
             config_parse(arena, name, buffer_text(&text), text.size, parsed, err) &&
             webhooks_check(parsed->top, err) &&
             (!job->config_path || locate_config(arena, job->config_path, parsed, err));
        if (ok) {
            parsed->digest = hash_bytes(text.data, text.size);
            *config = parsed;
        } else if (sha && !job->config_path) {
            error_prefix(err, "in commit %s", sha_shorten(sha).text);
        }
    }
    buffer_release(&text);
    return ok;
}

bool job_has_config(struct job *job, const char *sha) {
    const struct config *config;
    struct error damaged;
    return !job_config(job, &job->arena, sha, &config, &damaged) || config;
}

bool job_policy(struct job *job, struct arena *arena, struct policy *policy, struct error *err) {
    const struct config *config;
    if (!job_config(job, arena, NULL, &config, err))
        return false;
    if (!config)
        return policy_read(arena, NULL, policy, err);
    *policy = config->policy;
    return true;
}
