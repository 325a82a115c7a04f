#include "core/git/scratch.h"

#include "core/git/internal.h"

static bool commit_nothing(git_repository *library, const char *subject) {
    git_treebuilder *builder = NULL;
    git_tree *tree = NULL;
    git_signature *author = NULL;
    git_oid id;
    bool ok =
        git_treebuilder_new(&builder, library, NULL) == 0 &&
        git_treebuilder_write(&id, builder) == 0 && git_tree_lookup(&tree, library, &id) == 0 &&
        git_signature_now(&author, "wick", "wick") == 0 &&
        git_commit_create(&id, library, "HEAD", author, author, NULL, subject, tree, 0, NULL) == 0;
    git_signature_free(author);
    git_tree_free(tree);
    git_treebuilder_free(builder);
    return ok;
}

bool repo_create_scratch(const char *directory, const char *subject, struct repo **repo,
                         struct error *err) {
    if (!library_start(err))
        return false;
    git_repository *library = NULL;
    bool ok = (git_repository_init(&library, directory, false) == 0 &&
               commit_nothing(library, subject)) ||
              fail_library(err, "cannot make a repository in '%s'", directory);
    git_repository_free(library);
    ok = ok && repo_open(directory, repo, err);
    git_libgit2_shutdown();
    return ok;
}
