#include "core/git/files.h"

#include "core/base/files.h"
#include "core/base/text.h"
#include "core/git/internal.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool source_files_add(struct arena *arena, struct source_files *files, struct source_file file,
                      struct error *err) {
    struct source_file *added =
        file.path && file.id ? ARENA_APPEND(arena, files->items, files->count) : NULL;
    if (!added)
        return fail_memory(err);
    *added = file;
    return true;
}

bool disk_file_id(const char *path, enum file_kind kind, git_oid *id, struct error *err) {
    if (kind != FILE_LINK)
        return git_odb_hashfile(id, path, GIT_OBJECT_BLOB) == 0 ||
               fail_library(err, "cannot read '%s'", path);
    char target[PATH_MAX];
    ssize_t length = readlink(path, target, sizeof target);
    if (length < 0)
        return fail_errno(err, "cannot read the link '%s'", path);
    return git_odb_hash(id, target, (size_t)length, GIT_OBJECT_BLOB) == 0 ||
           fail_library(err, "cannot read the link '%s'", path);
}

bool source_files_add_from_disk(struct arena *arena, struct source_files *files, const char *path,
                                const char *disk_path, struct error *err) {
    struct stat status;
    if (!disk_path)
        return fail_memory(err);
    if (lstat(disk_path, &status) != 0)
        return errno == ENOENT || errno == ENOTDIR ||
               fail_errno(err, "cannot read '%s'", disk_path);
    if (!S_ISREG(status.st_mode) && !S_ISLNK(status.st_mode))
        return true;

    struct source_file file = {.path = path, .kind = FILE_REGULAR, .disk_path = disk_path};
    if (S_ISLNK(status.st_mode))
        file.kind = FILE_LINK;
    else if (status.st_mode & S_IXUSR)
        file.kind = FILE_EXECUTABLE;
    git_oid id;
    if (!disk_file_id(disk_path, file.kind, &id, err))
        return false;
    file.id = arena_text(arena, git_oid_tostr_s(&id));
    return source_files_add(arena, files, file, err);
}

static int by_path(const void *left, const void *right) {
    return strcmp(((const struct source_file *)left)->path,
                  ((const struct source_file *)right)->path);
}

void source_files_sort(struct source_files *files) {
    if (files->items)
        qsort(files->items, files->count, sizeof *files->items, by_path);
}

const struct source_file *source_files_find(const struct source_files *files, const char *path,
                                            size_t length) {
    for (size_t first = 0, end = files->count; first < end;) {
        size_t middle = first + (end - first) / 2;
        const struct source_file *file = &files->items[middle];
        int order = strncmp(file->path, path, length);
        if (order == 0 && file->path[length] == '\0')
            return file;
        if (order < 0)
            first = middle + 1;
        else
            end = middle;
    }
    return NULL;
}

static enum file_kind kind_of_mode(unsigned long mode) {
    if (mode == GIT_FILEMODE_COMMIT)
        return FILE_SUBMODULE;
    if (mode == GIT_FILEMODE_LINK)
        return FILE_LINK;
    return mode & S_IXUSR ? FILE_EXECUTABLE : FILE_REGULAR;
}

struct listing {
    struct arena *arena;
    const char *commit;
    struct source_files *files;
    struct error *err;
};

static int list_entry(const char *folder, const git_tree_entry *entry, void *payload) {
    const struct listing *listing = payload;
    if (git_tree_entry_type(entry) == GIT_OBJECT_TREE)
        return 0;
    struct source_file file = {
        .path = arena_format(listing->arena, "%s%s", folder, git_tree_entry_name(entry)),
        .kind = kind_of_mode(git_tree_entry_filemode(entry)),
        .id = arena_text(listing->arena, git_oid_tostr_s(git_tree_entry_id(entry))),
        .commit = listing->commit,
    };
    return source_files_add(listing->arena, listing->files, file, listing->err) ? 0 : GIT_EUSER;
}

static bool list_with_library(struct repo *repo, struct listing *listing) {
    git_object *commit = NULL;
    git_tree *tree = NULL;
    int status = git_revparse_single(&commit, repo->library, listing->commit);
    if (status == 0)
        status = git_commit_tree(&tree, (git_commit *)commit);
    if (status == 0)
        status = git_tree_walk(tree, GIT_TREEWALK_PRE, list_entry, listing);
    git_tree_free(tree);
    git_object_free(commit);
    if (status == GIT_EUSER)
        return false;
    return status == 0 ||
           fail_library(listing->err, "cannot list the files of %s", listing->commit);
}

static bool list_with_program(struct repo *repo, struct listing *listing) {
    struct process_options options = {
        .argv = ARGUMENTS("ls-tree", "-r", "-z", "--full-tree", listing->commit)};
    char *output;
    size_t size;
    if (!repo_ask_git(repo, listing->arena, &options, &output, &size, listing->err))
        return false;
    for (char *next = output; next < output + size;) {
        char *record = next; /* "MODE TYPE ID\tPATH" */
        next += strlen(record) + 1;
        struct source_file file = {.commit = listing->commit};
        file.kind = kind_of_mode(strtoul(strsep(&record, " "), NULL, 8));
        strsep(&record, " ");
        file.id = strsep(&record, "\t");
        file.path = record;
        if (!file.path)
            return fail(listing->err, "cannot understand git's list of the files of %s",
                        listing->commit);
        if (!source_files_add(listing->arena, listing->files, file, listing->err))
            return false;
    }
    return true;
}

static bool list_commit(struct repo *repo, struct arena *arena, const char *revision,
                        struct source_files *files, struct error *err) {
    struct listing listing = {.arena = arena, .files = files, .err = err};
    if (!repo_resolve(repo, arena, revision, &listing.commit, err))
        return false;
    return repo->library && !repo->partial ? list_with_library(repo, &listing)
                                           : list_with_program(repo, &listing);
}

static bool add_working_path(struct repo *repo, struct arena *arena, const char *path,
                             const char *disk_path, struct source_files *files, struct error *err);

/* A changed submodule is taken from the disk, file by file. */
static bool add_inner_repository(const struct repo *outer, struct arena *arena, const char *path,
                                 const char *disk_path, struct source_files *files,
                                 struct error *err) {
    struct repo *inner;
    if (!repo_open(disk_path, &inner, err))
        return false;
    inner->git_environment = outer->git_environment;
    struct source_files inner_files;
    bool ok = repo_list_files(inner, arena, NULL, &inner_files, err);
    for (size_t i = 0; ok && i < inner_files.count; i++) {
        const char *name = inner_files.items[i].path;
        ok = add_working_path(inner, arena, path_join(arena, path, name),
                              path_join(arena, disk_path, name), files, err);
    }
    repo_close(inner);
    return ok;
}

static bool add_working_path(struct repo *repo, struct arena *arena, const char *path,
                             const char *disk_path, struct source_files *files, struct error *err) {
    const char *marker = path && disk_path ? path_join(arena, disk_path, ".git") : NULL;
    struct stat status;
    if (!marker)
        return fail_memory(err);
    if (lstat(disk_path, &status) == 0 && S_ISDIR(status.st_mode) && access(marker, F_OK) == 0)
        return add_inner_repository(repo, arena, path, disk_path, files, err);
    return source_files_add_from_disk(arena, files, path, disk_path, err);
}

static bool list_working_tree(struct repo *repo, struct arena *arena, struct source_files *files,
                              struct error *err) {
    struct source_files head = {0};
    struct strings changed;
    if ((repo_has_commit(repo, "HEAD") && !list_commit(repo, arena, "HEAD", &head, err)) ||
        !repo_changed_paths(repo, arena, &changed, err))
        return false;

    strings_sort(&changed);
    for (size_t i = 0; i < head.count; i++)
        if (!strings_contain_sorted(&changed, head.items[i].path) &&
            !source_files_add(arena, files, head.items[i], err))
            return false;
    for (size_t i = 0; i < changed.count; i++) {
        const char *path = changed.items[i];
        bool repeated = i > 0 && text_equal(path, changed.items[i - 1]);
        if (!repeated &&
            !add_working_path(repo, arena, path, path_join(arena, repo->root, path), files, err))
            return false;
    }
    return true;
}

bool repo_list_files(struct repo *repo, struct arena *arena, const char *sha,
                     struct source_files *files, struct error *err) {
    *files = (struct source_files){0};
    bool ok = sha ? list_commit(repo, arena, sha, files, err)
                  : list_working_tree(repo, arena, files, err);
    source_files_sort(files);
    return ok;
}
