/* Reading commits and the files in them. */
#include "core/base/text.h"
#include "core/git/internal.h"

#include <stdlib.h>
#include <string.h>

static bool fail_unknown(const struct repo *repo, const char *revision, struct error *err) {
    if (text_equal(revision, "HEAD"))
        return fail(err, "unknown revision 'HEAD': this branch has no commits yet");
    if (strstr(revision, ".."))
        return fail(err, "'%s' is a range: give each revision as a word of its own", revision);
    if (repo_is_shallow(repo))
        return fail(err,
                    "unknown revision '%s': this is a shallow clone, so run "
                    "'git fetch --unshallow --tags', or check its spelling",
                    revision);
    return fail(err, "unknown revision '%s': fetch it, or check its spelling", revision);
}

static bool read_with_library(struct repo *repo, struct arena *arena, const char *revision,
                              const char **sha, struct buffer *text, struct error *err) {
    git_object *named = NULL, *peeled = NULL;
    int status = git_revparse_single(&named, repo->library, revision);
    if (status == GIT_EAMBIGUOUS)
        return fail(err, "ambiguous revision '%s': give more of its digits", revision);
    if (status != 0)
        return fail_unknown(repo, revision, err);
    status = git_object_peel(&peeled, named, GIT_OBJECT_COMMIT);
    git_object_free(named);
    if (status != 0)
        return fail(err, "revision '%s' is not a commit", revision);

    const git_commit *commit = (const git_commit *)peeled;
    *sha = arena_text(arena, git_oid_tostr_s(git_commit_id(commit)));
    buffer_format(text, "%s\n%s", git_commit_raw_header(commit), git_commit_message_raw(commit));
    git_object_free(peeled);
    return *sha ? buffer_check(text, err) : fail_memory(err);
}

/* The commit as it is stored, which names its parents even at the edge of a shallow clone. */
static bool read_commit(struct repo *repo, struct arena *arena, const char *revision,
                        const char **sha, struct buffer *text, struct error *err) {
    if (repo->library)
        return read_with_library(repo, arena, revision, sha, text, err);
    const char *name = arena_format(arena, "%s^{commit}", revision);
    if (!name)
        return fail_memory(err);
    return repo_cat_file(repo, arena, name, "commit", sha, text, err) &&
           (*sha || fail_unknown(repo, revision, err));
}

/* The message's first paragraph on one line, as git shows it. */
static const char *parse_subject(struct arena *arena, char *message) {
    struct buffer subject = {0};
    for (char *line; (line = text_next_line(&message));) {
        line = text_trim(line);
        if (!*line && subject.size)
            break;
        buffer_format(&subject, "%s%s", subject.size ? " " : "", line);
    }
    return buffer_finish(&subject, arena);
}

static bool parse_commit(struct arena *arena, char *text, struct commit *commit,
                         struct error *err) {
    for (char *line; (line = text_next_line(&text)) && *line;) {
        const char *field = strsep(&line, " ");
        if (!line)
            continue;
        if (text_equal(field, "parent") &&
            !strings_add(arena, &commit->parents, arena_text(arena, line), err))
            return false;
        const char *address_end = strrchr(line, '>');
        if (text_equal(field, "committer") && address_end)
            commit->date = strtoll(address_end + 1, NULL, 10);
    }
    commit->subject = parse_subject(arena, text);
    return commit->subject || fail_memory(err);
}

bool repo_commit(struct repo *repo, struct arena *arena, const char *revision,
                 struct commit *commit, struct error *err) {
    struct buffer text = {0};
    *commit = (struct commit){0};
    bool ok = read_commit(repo, arena, revision, &commit->sha, &text, err) &&
              parse_commit(arena, text.data, commit, err) &&
              repo_tags_at(repo, arena, commit->sha, &commit->tags, err);
    buffer_release(&text);
    return ok;
}

bool repo_resolve(struct repo *repo, struct arena *arena, const char *revision, const char **sha,
                  struct error *err) {
    struct buffer text = {0};
    bool ok = read_commit(repo, arena, revision, sha, &text, err);
    buffer_release(&text);
    return ok;
}

bool repo_has_commit(struct repo *repo, const char *revision) {
    struct arena arena = {0};
    struct error ignored;
    const char *sha;
    bool found = repo_resolve(repo, &arena, revision, &sha, &ignored);
    arena_release(&arena);
    return found;
}

static bool read_blob(struct repo *repo, struct arena *arena, const char *name, struct buffer *out,
                      bool *found, struct error *err) {
    if (!repo->library || repo->partial) {
        const char *id;
        bool ok = repo_cat_file(repo, arena, name, "blob", &id, out, err);
        *found = id != NULL;
        return ok;
    }
    git_object *object = NULL;
    int status = git_revparse_single(&object, repo->library, name);
    if (status != 0)
        return status == GIT_ENOTFOUND || fail_library(err, "cannot read '%s'", name);
    *found = git_object_type(object) == GIT_OBJECT_BLOB;
    if (*found)
        buffer_add(out, git_blob_rawcontent((git_blob *)object),
                   (size_t)git_blob_rawsize((git_blob *)object));
    git_object_free(object);
    return buffer_check(out, err);
}

bool repo_read_file(struct repo *repo, const char *sha, const char *path, struct buffer *out,
                    bool *found, struct error *err) {
    struct arena arena = {0};
    *found = false;
    bool ok = repo_resolve(repo, &arena, sha, &sha, err);
    if (ok) {
        const char *name = arena_format(&arena, "%s:%s", sha, path);
        ok = name ? read_blob(repo, &arena, name, out, found, err) : fail_memory(err);
    }
    arena_release(&arena);
    return ok;
}
