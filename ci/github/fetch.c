#include "ci/github/session.h"

#include "core/base/interrupt.h"
#include "core/base/log.h"
#include "core/base/process.h"
#include "core/base/text.h"

#include <stdlib.h>
#include <string.h>

#define TAG_PREFIX "refs/tags/"
#define ADVICE "give the job `contents: read`, or set `fetch-depth: 0` on actions/checkout"

enum { GIT_TIMEOUT = 30 * 60 };

static char *basic_credentials(struct arena *arena, const char *token) {
    const char *plain = arena_format(arena, "x-access-token:%s", token);
    if (!plain)
        return NULL;
    size_t size = sodium_base64_encoded_len(strlen(plain), sodium_base64_VARIANT_ORIGINAL);
    char *encoded = arena_alloc(arena, size, 1);
    return encoded ? sodium_bin2base64(encoded, size, (const unsigned char *)plain, strlen(plain),
                                       sodium_base64_VARIANT_ORIGINAL)
                   : NULL;
}

bool fetch_use_job_token(struct repo *repo, struct arena *arena, struct error *err) {
    const char *token = environment_get("GITHUB_TOKEN");
    const char *server = environment_get("GITHUB_SERVER_URL");
    if (!token || !server)
        return true;
    const char *credentials = basic_credentials(arena, token);
    const char *header =
        credentials ? arena_format(arena, "AUTHORIZATION: basic %s", credentials) : NULL;
    if (!header)
        return fail_memory(err);

    /* The empty value drops a header that the checkout kept: GitHub refuses two. */
    const char *values[] = {"", header};
    const char *given = environment_get("GIT_CONFIG_COUNT");
    unsigned long count = given ? strtoul(given, NULL, 10) : 0;
    struct strings changes = {0};
    for (size_t i = 0; i < COUNT_OF(values); i++, count++) {
        const char *key =
            arena_format(arena, "GIT_CONFIG_KEY_%lu=http.%s/.extraheader", count, server);
        const char *value = arena_format(arena, "GIT_CONFIG_VALUE_%lu=%s", count, values[i]);
        if (!strings_add(arena, &changes, key, err) || !strings_add(arena, &changes, value, err))
            return false;
    }
    if (!strings_add(arena, &changes, arena_format(arena, "GIT_CONFIG_COUNT=%lu", count), err))
        return false;
    repo_set_git_environment(repo, changes.items);
    return true;
}

static bool git(struct repo *repo, struct arena *arena, const char *const *argv, char **output,
                struct error *err) {
    struct process_options options = {.argv = argv, .timeout = GIT_TIMEOUT};
    struct process_result result = {0};
    bool ok = repo_run_git(repo, &options, &result, err) && process_check(&result, "git", err);
    if (ok && output) {
        *output = arena_text(arena, buffer_text(&result.output));
        ok = *output || fail_memory(err);
    }
    process_result_release(&result);
    return ok;
}

/* `depth` applies only to a shallow clone, so that a full one stays full. `other` may be NULL. */
static bool fetch(struct repo *repo, struct arena *arena, const char *depth, const char *wanted,
                  const char *other, struct error *err) {
    const char *reach = repo_is_shallow(repo) ? depth : "--quiet";
    const char *argv[] = {"fetch",        "--no-tags", "--no-recurse-submodules",
                          "--no-auto-gc", reach,       "origin",
                          wanted,         other,       NULL};
    log_info("fetching %s", wanted);
    if (!git(repo, arena, argv, NULL, err))
        return interrupt_check(err) && fail_within(err, "cannot fetch '%s' (" ADVICE ")", wanted);
    return repo_refresh(repo, err);
}

bool fetch_commit(struct repo *repo, struct arena *arena, const char *sha, struct commit *commit,
                  struct error *err) {
    return (repo_has_commit(repo, sha) || fetch(repo, arena, "--depth=1", sha, NULL, err)) &&
           repo_commit(repo, arena, sha, commit, err);
}

/* Lines of "SHA<tab>REF". */
static bool list_remote(struct repo *repo, struct arena *arena, const char *pattern, char **lines,
                        struct error *err) {
    if (!pattern)
        return fail_memory(err);
    return git(repo, arena, ARGUMENTS("ls-remote", "--refs", "origin", pattern), lines, err) ||
           fail_within(err, "cannot list '%s' on origin (" ADVICE ")", pattern);
}

bool fetch_branch(struct repo *repo, struct arena *arena, const char *branch, const char **sha,
                  struct error *err) {
    const char *ref = arena_format(arena, "refs/heads/%s", branch);
    char *lines;
    if (!list_remote(repo, arena, ref, &lines, err))
        return false;
    for (char *line; (line = text_next_line(&lines));) {
        *sha = strsep(&line, "\t");
        struct commit tip;
        if (text_equal(line, ref))
            return fetch_commit(repo, arena, *sha, &tip, err);
    }
    return fail(err, "origin has no branch '%s'", branch);
}

bool fetch_merge_base(struct repo *repo, struct arena *arena, const char *one, const char *other,
                      const char **sha, struct error *err) {
    static const char *const steps[] = {"--deepen=32", "--deepen=512", "--unshallow"};
    for (size_t step = 0;; step++) {
        if (!repo_merge_base(repo, arena, one, other, sha, err))
            return false;
        if (!repo_is_shallow(repo) || step == COUNT_OF(steps))
            return true;
        /* Where the history is cut, a commit looks like a root. If there is no such commit between
         * the tips and a common ancestor, no better ancestor can be hidden. */
        char *roots = NULL;
        if (*sha &&
            !git(repo, arena, ARGUMENTS("rev-list", "--max-parents=0", one, other, "--not", *sha),
                 &roots, err))
            return false;
        if (text_equal(roots, ""))
            return true;
        if (!fetch(repo, arena, steps[step], one, other, err))
            return false;
    }
}

bool fetch_tag_names(struct repo *repo, struct arena *arena, struct strings *names,
                     struct error *err) {
    char *lines;
    if (!list_remote(repo, arena, TAG_PREFIX "*", &lines, err)) {
        /* A full checkout brought the tags along, and so needs no token. */
        if (repo_is_shallow(repo) || !interrupt_check(err))
            return false;
        log_warning("origin cannot be asked for its tags, so those of the checkout are used");
        if (!git(repo, arena, ARGUMENTS("ls-remote", "--refs", "--tags", "."), &lines, err))
            return false;
    }
    for (char *line; (line = text_next_line(&lines));) {
        const char *ref = strstr(line, "\t" TAG_PREFIX);
        if (ref && !strings_add(arena, names, ref + strlen("\t" TAG_PREFIX), err))
            return false;
    }
    return true;
}

bool fetch_tag(struct repo *repo, struct arena *arena, const char *name, struct commit *commit,
               struct error *err) {
    const char *ref = arena_format(arena, TAG_PREFIX "%s", name);
    const char *refspec = ref ? arena_format(arena, "%s:%s", ref, ref) : NULL;
    if (!refspec)
        return fail_memory(err);
    return (repo_has_commit(repo, ref) || fetch(repo, arena, "--depth=1", refspec, NULL, err)) &&
           repo_commit(repo, arena, ref, commit, err);
}

static int highest_first(const void *left, const void *right) {
    return version_compare(*(const char *const *)right, *(const char *const *)left);
}

/* Tries the matching tags, highest first, until `head` descends from one. */
static bool fetch_until_ancestor(struct repo *repo, struct arena *arena, const struct strings *tags,
                                 const char *pattern, const char *head, struct error *err) {
    for (size_t i = 0; i < tags->count; i++) {
        struct commit commit;
        const char *shared;
        if (!text_matches(pattern, tags->items[i]))
            continue;
        if (!fetch_tag(repo, arena, tags->items[i], &commit, err) ||
            !fetch_merge_base(repo, arena, commit.sha, head, &shared, err))
            return false;
        if (text_equal(shared, commit.sha) && !text_equal(shared, head))
            break;
    }
    return true;
}

/* A branch gets a ref under refs/remotes, where git looks for a name that it finds nowhere else.
 * Anything else, such as a short SHA, can only be looked for in the whole history. */
static bool fetch_revision(struct repo *repo, struct arena *arena, const char *wanted,
                           const char *head, struct error *err) {
    const char *branch = wanted + (text_starts_with(wanted, "origin/") ? strlen("origin/") : 0);
    const char *ref = arena_format(arena, "refs/remotes/%s", wanted), *sha;
    if (!ref)
        return fail_memory(err);
    if (fetch_branch(repo, arena, branch, &sha, err))
        return git(repo, arena, ARGUMENTS("update-ref", ref, sha), NULL, err);
    return interrupt_check(err) && fetch(repo, arena, "--unshallow", head, NULL, err);
}

bool fetch_landmark(struct repo *repo, struct arena *arena, const char *wanted, const char *head,
                    struct error *err) {
    struct commit commit;
    struct strings tags = {0};
    if (sha_is_valid(wanted))
        return fetch_commit(repo, arena, wanted, &commit, err);
    if (!fetch_tag_names(repo, arena, &tags, err))
        return false;
    if (strings_contain(&tags, wanted))
        return fetch_tag(repo, arena, wanted, &commit, err);
    if (!strpbrk(wanted, "*?["))
        return repo_has_commit(repo, wanted) || fetch_revision(repo, arena, wanted, head, err);

    if (tags.count)
        qsort(tags.items, tags.count, sizeof *tags.items, highest_first);
    /* Fetching a tag cuts the history there, which can hide again why a higher tag was passed
     * over. The second time, every tag is there already, and the history only gets deeper. */
    for (int pass = 0; pass < 2; pass++)
        if (!fetch_until_ancestor(repo, arena, &tags, wanted, head, err))
            return false;
    return true;
}
