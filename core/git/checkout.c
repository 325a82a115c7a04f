/* Writing a list of files into a folder. */
#include "core/base/files.h"
#include "core/base/interrupt.h"
#include "core/base/log.h"
#include "core/base/text.h"
#include "core/git/internal.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct checkout {
    struct repo *repo;
    const struct source_files *files;
    const char *directory;
    struct arena arena;
    bool by_program; /* git writes the files that come from commits */
    bool as_listed;
};

static bool is_blob(const struct source_file *file) {
    return file->commit && file->kind != FILE_SUBMODULE;
}

/* Git refuses these too: a crafted tree could write outside the checkout with them. */
static bool check_path(const struct source_files *files, const char *path, struct error *err) {
    for (const char *part = path;; part++) {
        size_t length = strcspn(part, "/");
        if (length == 0 || (length <= 2 && strspn(part, ".") >= length) ||
            (length == 4 && strncasecmp(part, ".git", 4) == 0))
            return fail(err, "cannot check out the path '%s'", path);
        part += length;
        if (!*part)
            return true;
        const struct source_file *above = source_files_find(files, path, (size_t)(part - path));
        if (above && above->kind != FILE_SUBMODULE)
            return fail(err, "cannot check out '%s': '%s' is not a folder", path, above->path);
    }
}

static bool read_blob(struct repo *repo, const struct source_file *file, git_blob **blob,
                      struct error *err) {
    git_oid id;
    if (git_oid_fromstr(&id, file->id) != 0 || git_blob_lookup(blob, repo->library, &id) != 0)
        return fail_library(err, "cannot read '%s' of %s", file->path, file->commit);
    return true;
}

static bool blob_mentions(const git_blob *blob, const char *word) {
    return memmem(git_blob_rawcontent(blob), (size_t)git_blob_rawsize(blob), word, strlen(word));
}

/* Files are stored as they are checked out, unless their attributes say otherwise. */
static bool choose_writer(struct checkout *checkout, struct error *err) {
    checkout->by_program = !checkout->repo->library || checkout->repo->partial;
    for (size_t i = 0; !checkout->by_program && i < checkout->files->count; i++) {
        const struct source_file *file = &checkout->files->items[i];
        if (!text_ends_with(file->path, ".gitattributes"))
            continue;
        git_blob *blob = NULL;
        if (is_blob(file) && !read_blob(checkout->repo, file, &blob, err))
            return false;
        checkout->by_program = !blob || blob_mentions(blob, "filter=") ||
                               blob_mentions(blob, "crlf") || blob_mentions(blob, "ident") ||
                               blob_mentions(blob, "working-tree-encoding");
        git_blob_free(blob);
    }
    return true;
}

/* Makes way for a file, which may replace one of a submodule's. */
static bool clear_place(struct checkout *checkout, const struct source_file *file,
                        const char **target, struct error *err) {
    *target = path_join(&checkout->arena, checkout->directory, file->path);
    const char *parent = *target ? path_parent(&checkout->arena, *target) : NULL;
    if (!parent)
        return fail_memory(err);
    return interrupt_check(err) && directory_create(parent, err) && path_remove(*target, err);
}

static mode_t mode_of(enum file_kind kind) {
    return kind == FILE_EXECUTABLE ? 0777 : 0666;
}

static bool write_contents(struct checkout *checkout, const char *path, enum file_kind kind,
                           const char *bytes, size_t size, struct error *err) {
    if (kind != FILE_LINK)
        return file_create(path, mode_of(kind), bytes, size, err);
    const char *target = arena_slice(&checkout->arena, bytes, size);
    if (!target)
        return fail_memory(err);
    return symlink(target, path) == 0 || fail_errno(err, "cannot create the link '%s'", path);
}

static bool write_blob(struct checkout *checkout, const struct source_file *file,
                       struct error *err) {
    const char *target;
    git_blob *blob = NULL;
    bool ok = clear_place(checkout, file, &target, err) &&
              read_blob(checkout->repo, file, &blob, err) &&
              write_contents(checkout, target, file->kind, git_blob_rawcontent(blob),
                             (size_t)git_blob_rawsize(blob), err);
    git_blob_free(blob);
    return ok;
}

static bool copy_contents(struct checkout *checkout, const struct source_file *file,
                          const char *target, struct error *err) {
    if (file->kind == FILE_LINK) {
        char text[PATH_MAX];
        ssize_t length = readlink(file->disk_path, text, sizeof text);
        return length >= 0 ? write_contents(checkout, target, FILE_LINK, text, (size_t)length, err)
                           : fail_errno(err, "cannot read the link '%s'", file->disk_path);
    }
    return file_copy(file->disk_path, target, mode_of(file->kind), err);
}

static bool copy_from_disk(struct checkout *checkout, const struct source_file *file,
                           struct error *err) {
    const char *target;
    git_oid id;
    struct stat status;
    if (lstat(file->disk_path, &status) != 0 && errno == ENOENT) {
        checkout->as_listed = false;
        return true;
    }
    if (!clear_place(checkout, file, &target, err) || !copy_contents(checkout, file, target, err) ||
        !disk_file_id(target, file->kind, &id, err))
        return false;
    checkout->as_listed &= git_oid_streq(&id, file->id) == 0;
    return true;
}

/* git-lfs adds lent credentials to those that the clone has kept, and servers refuse two. */
static bool run_filters(struct checkout *checkout, const struct process_options *options,
                        struct error *err) {
    struct repo filtering = *checkout->repo;
    char *kept = NULL;
    if (filtering.git_environment &&
        !repo_ask_git_maybe(checkout->repo, &checkout->arena,
                            ARGUMENTS("config", "--local", "--includes", "--name-only",
                                      "--get-regexp", "^http\\..*extraheader$",
                                      "^(AUTHORIZATION|[Aa]uthorization):"),
                            &kept, err))
        return false;
    if (kept)
        filtering.git_environment = NULL;
    return repo_ask_git(&filtering, &checkout->arena, options, NULL, NULL, err);
}

static bool check_out_index(struct checkout *checkout, const char *scratch,
                            const struct buffer *entries, struct error *err) {
    struct arena *arena = &checkout->arena;
    struct repo *repo = checkout->repo;
    const char *environment[] = {
        arena_format(arena, "GIT_DIR=%s", repo->git_directory),
        arena_format(arena, "GIT_WORK_TREE=%s", checkout->directory),
        arena_format(arena, "GIT_INDEX_FILE=%s/index", scratch),
        NULL,
    };
    if (!environment[0] || !environment[1] || !environment[2])
        return fail_memory(err);
    struct process_options fill = {.directory = checkout->directory, .environment = environment};
    struct process_options fetch = fill, write = fill;
    fill.argv = ARGUMENTS(PLAINLY, "update-index", "-z", "--index-info");
    fill.input = buffer_text(entries);
    fill.input_size = entries->size;
    /* A diff fetches all that a partial clone lacks at once; a checkout would ask for each. */
    fetch.argv = ARGUMENTS(PLAINLY, "diff-files", "--shortstat");
    /* Unlike checkout-index, this lets git-lfs ask for its objects in batches. */
    write.argv = ARGUMENTS(PLAINLY, "checkout", "--quiet", "--no-recurse-submodules", "--", ".");

    if (!repo_ask_git(repo, arena, &fill, NULL, NULL, err))
        return false;
    if (repo->partial && !repo_ask_git(repo, arena, &fetch, NULL, NULL, err))
        return fail_within(err,
                           "cannot fetch the files that this partial clone lacks: give git "
                           "access to its remote, or clone without a filter or sparse-checkout");
    return run_filters(checkout, &write, err);
}

static bool write_blobs_with_program(struct checkout *checkout, struct error *err) {
    static const unsigned modes[] = {[FILE_REGULAR] = GIT_FILEMODE_BLOB,
                                     [FILE_EXECUTABLE] = GIT_FILEMODE_BLOB_EXECUTABLE,
                                     [FILE_LINK] = GIT_FILEMODE_LINK};
    struct buffer entries = {0};
    for (size_t i = 0; i < checkout->files->count; i++) {
        const struct source_file *file = &checkout->files->items[i];
        if (!is_blob(file))
            continue;
        buffer_format(&entries, "%o %s\t%s", modes[file->kind], file->id, file->path);
        buffer_add_char(&entries, '\0');
    }
    const char *scratch = NULL;
    struct error ignored;
    bool ok = buffer_check(&entries, err) &&
              (!entries.size || (directory_create_temporary(&checkout->arena, &scratch, err) &&
                                 check_out_index(checkout, scratch, &entries, err)));
    if (scratch)
        path_remove(scratch, &ignored);
    buffer_release(&entries);
    return ok;
}

/* Without git-lfs, git writes pointers and says nothing. A benchmark would time those. */
static bool warn_of_lfs_pointers(struct checkout *checkout, struct error *err) {
    static const char pointer[] = "version https://git-lfs.github.com/spec/";
    for (size_t i = 0; i < checkout->files->count; i++) {
        const struct source_file *file = &checkout->files->items[i];
        if (!is_blob(file) || file->kind == FILE_LINK)
            continue;
        const char *path = path_join(&checkout->arena, checkout->directory, file->path);
        if (!path)
            return fail_memory(err);
        char start[sizeof pointer] = "";
        int descriptor = open(path, O_RDONLY | O_CLOEXEC);
        if (descriptor < 0)
            return fail_errno(err, "git did not write '%s'", path);
        bool found = read(descriptor, start, sizeof start - 1) > 0 && text_equal(start, pointer);
        close(descriptor);
        if (found) {
            log_warning(
                "'%s' is only a Git LFS pointer: if the benchmarks need it, install git-lfs, "
                "run 'git lfs install', and run wick with --rebuild",
                file->path);
            break;
        }
    }
    return true;
}

static bool write_submodule(struct checkout *checkout, const struct source_file *file,
                            struct error *err) {
    const char *target;
    return clear_place(checkout, file, &target, err) && directory_create(target, err) &&
           (submodule_checkout(checkout->repo, file, target, err) ||
            fail_within(err, "submodule '%s'", file->path));
}

/* A submodule sorts before any file that is laid over it. Files from the disk come before git's,
 * so that it sees changed attributes. */
static bool write_all(struct checkout *checkout, struct error *err) {
    for (size_t i = 0; i < checkout->files->count; i++) {
        const struct source_file *file = &checkout->files->items[i];
        bool ok = check_path(checkout->files, file->path, err);
        if (ok && file->disk_path)
            ok = copy_from_disk(checkout, file, err);
        else if (ok && file->kind == FILE_SUBMODULE)
            ok = write_submodule(checkout, file, err);
        else if (ok && !checkout->by_program)
            ok = write_blob(checkout, file, err);
        if (!ok)
            return false;
    }
    return !checkout->by_program ||
           (write_blobs_with_program(checkout, err) && warn_of_lfs_pointers(checkout, err));
}

bool repo_checkout(struct repo *repo, const struct source_files *files, const char *directory,
                   bool *as_listed, struct error *err) {
    struct checkout checkout = {
        .repo = repo, .files = files, .directory = directory, .as_listed = true};
    bool ok = directory_create(directory, err) && choose_writer(&checkout, err) &&
              write_all(&checkout, err);
    *as_listed = checkout.as_listed;
    arena_release(&checkout.arena);
    return ok;
}
