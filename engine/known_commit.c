#include "engine/job.h"

#include <ctype.h>
#include <string.h>

enum { SHORTEST_PREFIX = 4 };

static bool is_sha_prefix(const char *text) {
    size_t length = strspn(text, "0123456789abcdefABCDEF");
    return length >= SHORTEST_PREFIX && !text[length];
}

static bool find_stored(struct job *job, struct arena *arena, const char *revision,
                        const char **sha, struct error *err) {
    char *prefix = arena_text(arena, revision);
    if (!prefix)
        return fail_memory(err);
    for (char *digit = prefix; *digit; digit++)
        *digit = (char)tolower((unsigned char)*digit);
    *sha = prefix;
    if (sha_is_valid(prefix))
        return true;

    struct store *store;
    struct strings shas;
    if (!job_store(job, &store, err) || !store_find_commits(store, arena, prefix, &shas, err))
        return false;
    if (shas.count > 1)
        return fail(err, "several stored commits start with '%s': give more digits", revision);
    if (shas.count == 0)
        return fail(err, "unknown commit '%s': fetch it, or give its full SHA", revision);
    *sha = shas.items[0];
    return true;
}

bool job_find_commit(struct job *job, struct arena *arena, const char *revision,
                     struct commit *commit, bool *in_repository, struct error *err) {
    struct repo *repo = NULL;
    bool has_repository = job_repo(job, &repo, err);
    bool from_repository =
        !is_sha_prefix(revision) || (has_repository && repo_has_commit(repo, revision));
    if (in_repository)
        *in_repository = from_repository;
    *commit = (struct commit){0};
    if (!from_repository)
        return find_stored(job, arena, revision, &commit->sha, err);
    if (!has_repository)
        return fail_within(err, "'%s' is no SHA, so it needs a repository", revision);
    return repo_commit(repo, arena, revision, commit, err);
}
