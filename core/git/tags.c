/* Tags, read once and kept until repo_refresh. */
#include "core/base/text.h"
#include "core/git/internal.h"

#include <stdlib.h>
#include <string.h>

static bool add_tag(struct arena *arena, struct tag **tags, size_t *count, const char *name,
                    const char *sha, struct error *err) {
    struct tag *tag = ARENA_APPEND(arena, *tags, *count);
    if (!tag)
        return fail_memory(err);
    *tag = (struct tag){.name = arena_text(arena, name), .sha = arena_text(arena, sha)};
    return (tag->name && tag->sha) || fail_memory(err);
}

static bool load_with_library(struct repo *repo, struct error *err) {
    git_reference_iterator *iterator = NULL;
    git_reference *reference = NULL;
    bool ok = true;
    int status = git_reference_iterator_glob_new(&iterator, repo->library, "refs/tags/*");
    while (ok && status == 0 && (status = git_reference_next(&reference, iterator)) == 0) {
        git_object *commit = NULL;
        if (git_reference_peel(&commit, reference, GIT_OBJECT_COMMIT) == 0)
            ok = add_tag(&repo->tag_arena, &repo->tags, &repo->tag_count,
                         git_reference_name(reference) + strlen("refs/tags/"),
                         git_oid_tostr_s(git_object_id(commit)), err);
        git_object_free(commit);
        git_reference_free(reference);
    }
    if (ok && status != GIT_ITEROVER)
        ok = fail_library(err, "cannot list the tags");
    git_reference_iterator_free(iterator);
    return ok;
}

static bool load_with_program(struct repo *repo, struct error *err) {
    struct arena *arena = &repo->tag_arena;
    struct process_options list = {
        .argv = ARGUMENTS("for-each-ref", "--format=%(refname)^{commit} %(refname:strip=2)",
                          "refs/tags")};
    struct process_options peel = {
        .argv = ARGUMENTS("cat-file", "--batch-check=%(objectname) %(rest)")};
    char *output;
    if (!repo_ask_git(repo, arena, &list, &output, &peel.input_size, err))
        return false;
    peel.input = output;
    if (!repo_ask_git(repo, arena, &peel, &output, NULL, err))
        return false;
    for (char *line; (line = text_next_line(&output));) {
        const char *sha = strsep(&line, " ");
        if (line && sha_is_valid(sha) &&
            !add_tag(arena, &repo->tags, &repo->tag_count, line, sha, err))
            return false;
    }
    return true;
}

static int by_version(const void *left, const void *right) {
    return version_compare(((const struct tag *)left)->name, ((const struct tag *)right)->name);
}

static int by_sha_then_version(const void *left, const void *right) {
    int order = strcmp(((const struct tag *)left)->sha, ((const struct tag *)right)->sha);
    return order ? order : by_version(left, right);
}

static bool load(struct repo *repo, struct error *err) {
    if (repo->tags_loaded)
        return true;
    arena_release(&repo->tag_arena);
    repo->tags = NULL;
    repo->tag_count = 0;
    repo->tags_loaded = repo->library ? load_with_library(repo, err) : load_with_program(repo, err);
    if (repo->tags_loaded && repo->tags)
        qsort(repo->tags, repo->tag_count, sizeof *repo->tags, by_sha_then_version);
    return repo->tags_loaded;
}

bool repo_tags_at(struct repo *repo, struct arena *arena, const char *sha, struct strings *names,
                  struct error *err) {
    if (!load(repo, err))
        return false;
    size_t first = 0;
    for (size_t end = repo->tag_count; first < end;) {
        size_t middle = first + (end - first) / 2;
        if (strcmp(repo->tags[middle].sha, sha) < 0)
            first = middle + 1;
        else
            end = middle;
    }
    for (size_t i = first; i < repo->tag_count && text_equal(repo->tags[i].sha, sha); i++)
        if (!strings_add(arena, names, arena_text(arena, repo->tags[i].name), err))
            return false;
    return true;
}

bool repo_tags(struct repo *repo, struct arena *arena, const char *pattern, struct tag **tags,
               size_t *count, struct error *err) {
    *tags = NULL;
    *count = 0;
    if (!load(repo, err))
        return false;
    for (size_t i = 0; i < repo->tag_count; i++) {
        const struct tag *tag = &repo->tags[i];
        if (text_matches(pattern, tag->name) &&
            !add_tag(arena, tags, count, tag->name, tag->sha, err))
            return false;
    }
    if (*tags)
        qsort(*tags, *count, sizeof **tags, by_version);
    return true;
}
