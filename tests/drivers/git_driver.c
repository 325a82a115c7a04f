/* Answers one question of core/git/git.h about the repository here, a line for each fact. */
#include "core/base/text.h"
#include "core/git/git.h"

#include <stdio.h>

static void print_all(const char *label, const struct strings *list) {
    for (size_t i = 0; i < list->count; i++)
        printf("%s%s\n", label, list->items[i]);
}

static bool show_commit(struct repo *repo, struct arena *arena, char **words, struct error *err) {
    struct commit commit;
    if (!repo_commit(repo, arena, words[0], &commit, err))
        return false;
    printf("%s\n%s\n%lld\n", commit.sha, commit.subject, (long long)commit.date);
    print_all("parent ", &commit.parents);
    print_all("tag ", &commit.tags);
    return true;
}

static bool show_file(struct repo *repo, char **words, struct error *err) {
    struct buffer text = {0};
    bool found;
    bool ok = repo_read_file(repo, words[0], words[1], &text, &found, err);
    if (ok)
        puts(found ? buffer_text(&text) : "(absent)");
    buffer_release(&text);
    return ok;
}

static bool show_tags(struct repo *repo, struct arena *arena, char **words, struct error *err) {
    struct tag *tags;
    size_t count;
    if (!repo_tags(repo, arena, words[0], &tags, &count, err))
        return false;
    for (size_t i = 0; i < count; i++)
        printf("%s %s\n", tags[i].name, tags[i].sha);
    return true;
}

static bool answer(struct repo *repo, struct arena *arena, const char *question, char **words,
                   struct error *err) {
    if (text_equal(question, "commit"))
        return show_commit(repo, arena, words, err);
    if (text_equal(question, "file"))
        return show_file(repo, words, err);
    if (text_equal(question, "tags"))
        return show_tags(repo, arena, words, err);

    struct strings lines = {0};
    const char *sha;
    bool ok;
    if (text_equal(question, "changes"))
        ok = repo_changed_paths(repo, arena, &lines, err);
    else if (text_equal(question, "first-parents"))
        ok = repo_first_parents(repo, arena, words[1], words[0], &lines, err);
    else if (text_equal(question, "merge-base"))
        ok = repo_merge_base(repo, arena, words[0], words[1], &sha, err) &&
             (!sha || strings_add(arena, &lines, sha, err));
    else
        ok = strings_add(arena, &lines, repo_root(repo), err);
    print_all("", &lines);
    return ok;
}

int main(int argc, char **argv) {
    struct arena arena = {0};
    struct error err = {"usage: git_driver QUESTION [ARGUMENT...]"};
    struct repo *repo = NULL;
    bool ok =
        argc > 1 && repo_open(".", &repo, &err) && answer(repo, &arena, argv[1], argv + 2, &err);
    if (!ok)
        fprintf(stderr, "%s\n", err.message);
    repo_close(repo);
    arena_release(&arena);
    return ok ? 0 : 2;
}
