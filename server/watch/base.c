#include "server/watch/examine.h"

#include "store/watching.h"

enum { MOST_LEFT_OUT = 100 };

/* Moves `*sha` to its first parent; to NULL at a root, or at the edge of a shallow clone. */
static bool step_back(struct job *job, const char **sha, struct watched_commit *known,
                      struct error *err) {
    struct commit commit;
    if (!repo_commit(job->repo, &job->arena, *sha, &commit, err))
        return false;
    bool has_parent = commit.parents.count && repo_has_commit(job->repo, commit.parents.items[0]);
    *sha = has_parent ? commit.parents.items[0] : NULL;
    *known = (struct watched_commit){0};
    return !*sha || watching_load_commit(job->store, &job->arena, *sha, known, err);
}

bool base_find(struct job *job, const char *sha, const char **base, struct error *err) {
    *base = NULL;
    for (size_t left_out = 0; left_out < MOST_LEFT_OUT;) {
        struct watched_commit known;
        if (!step_back(job, &sha, &known, err))
            return false;
        if (!sha)
            return true;
        if (known.failure)
            continue;
        if (known.judged || !*base)
            *base = sha;
        if (known.judged || job_has_config(job, sha))
            return true;
        left_out++;
    }
    return true;
}
