/* The files of a commit or of the working tree: as a list that can be hashed and edited, and
 * then written out as a checkout. */
#pragma once

#include "core/base/hash.h"
#include "core/git/git.h"

enum file_kind { FILE_REGULAR, FILE_EXECUTABLE, FILE_LINK, FILE_SUBMODULE };

struct source_file {
    const char *path; /* from the root */
    enum file_kind kind;
    const char *id; /* equal ids mean equal contents; for a submodule, its commit */
    /* Where it comes from: one of these is NULL. */
    const char *commit;
    const char *disk_path;
};

/* Grown by source_files_add alone. */
struct source_files {
    struct source_file *items;
    size_t count;
};

bool source_files_add(struct arena *arena, struct source_files *files, struct source_file file,
                      struct error *err);
/* Adds the file or link at `disk_path` under the name `path`; nothing, if there is neither. */
bool source_files_add_from_disk(struct arena *arena, struct source_files *files, const char *path,
                                const char *disk_path, struct error *err);
/* Orders by path, byte by byte. */
void source_files_sort(struct source_files *files);
/* In a sorted list, the file whose path is the first `length` bytes of `path`, or NULL. */
const struct source_file *source_files_find(const struct source_files *files, const char *path,
                                            size_t length);

/* Sorted. A NULL sha gives the working tree: its tracked files, also those that a sparse checkout
 * leaves out, and its untracked files that are not ignored. */
bool repo_list_files(struct repo *repo, struct arena *arena, const char *sha,
                     struct source_files *files, struct error *err);
/* Writes the files into a new folder, given by its absolute path, as git would check them out:
 * with submodules, LFS files and line endings. Fetches what is missing. `*as_listed` is false when
 * a file on the disk has changed since it was listed, as a log does; it is copied as it is now. */
bool repo_checkout(struct repo *repo, const struct source_files *files, const char *directory,
                   bool *as_listed, struct error *err);

/* Gives a checkout a .git of its own, in which HEAD is that commit (NULL: the repository's HEAD).
 * It borrows the repository's objects and has its tags, but none of its settings, remotes or
 * credentials. Does nothing where the git program is not installed. */
bool repo_lend_history(struct repo *repo, const char *sha, const char *checkout,
                       struct digest *digest, struct error *err);
/* The same digest, which changes with whatever such a .git could tell. */
bool repo_history_digest(struct repo *repo, const char *sha, struct digest *digest,
                         struct error *err);
