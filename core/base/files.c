#include "core/base/files.h"

#include "core/base/clock.h"
#include "core/base/hash.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

static bool read_rest(int descriptor, const char *path, size_t limit, struct buffer *out,
                      struct error *err) {
    char chunk[64 * 1024];
    size_t total = 0;
    struct stat status;
    bool too_large = fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode) &&
                     (unsigned long long)status.st_size > limit;
    while (!too_large) {
        ssize_t size = read(descriptor, chunk, sizeof chunk);
        if (size < 0)
            return fail_errno(err, "cannot read '%s'", path);
        total += (size_t)size;
        too_large = total > limit;
        buffer_add(out, chunk, (size_t)size);
        if (size == 0 || out->failed)
            return buffer_check(out, err);
    }
    return fail(err, "'%s' is larger than the limit of %zu bytes", path, limit);
}

bool file_read(const char *path, size_t limit, struct buffer *out, struct error *err) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return fail_errno(err, "cannot read '%s'", path);
    bool ok = read_rest(descriptor, path, limit, out, err);
    close(descriptor);
    return ok;
}

bool file_write_all(int descriptor, const void *bytes, size_t size) {
    for (const char *next = bytes; size;) {
        ssize_t written = write(descriptor, next, size);
        if (written < 0 && errno != EINTR)
            return false;
        if (written > 0) {
            next += written;
            size -= (size_t)written;
        }
    }
    return true;
}

/* errno tells why not. */
static bool open_and_write(const char *path, int flags, mode_t mode, const void *bytes,
                           size_t size) {
    int descriptor = open(path, O_WRONLY | O_CREAT | O_CLOEXEC | flags, mode);
    if (descriptor < 0)
        return false;
    bool written = file_write_all(descriptor, bytes, size);
    return close(descriptor) == 0 && written;
}

static bool replace_file(const char *path, mode_t mode, const void *bytes, size_t size,
                         struct error *err) {
    /* Renaming over /dev/stdout or a named pipe would replace the device itself. */
    struct stat status;
    if (stat(path, &status) == 0 && (!S_ISREG(status.st_mode) || strncmp(path, "/dev/std", 8) == 0))
        return file_append(path, bytes, size, err);

    char partial[PATH_MAX];
    if (snprintf(partial, sizeof partial, "%s.%.8s.tmp", path, hash_random().hex) >= PATH_MAX)
        return fail(err, "cannot write '%s': the path is too long", path);
    if (open_and_write(partial, O_EXCL, mode, bytes, size) && rename(partial, path) == 0)
        return true;
    error_set_errno(err, "cannot write '%s'", path);
    unlink(partial);
    return false;
}

bool file_write(const char *path, const void *bytes, size_t size, struct error *err) {
    return replace_file(path, 0666, bytes, size, err);
}

bool file_write_executable(const char *path, const void *bytes, size_t size, struct error *err) {
    return replace_file(path, 0777, bytes, size, err);
}

bool file_append(const char *path, const void *bytes, size_t size, struct error *err) {
    return open_and_write(path, O_APPEND, 0666, bytes, size) ||
           fail_errno(err, "cannot write '%s'", path);
}

bool file_create(const char *path, mode_t mode, const void *bytes, size_t size, struct error *err) {
    return open_and_write(path, O_EXCL, mode, bytes, size) ||
           fail_errno(err, "cannot write '%s'", path);
}

bool file_copy(const char *from, const char *to, mode_t mode, struct error *err) {
    int source = open(from, O_RDONLY | O_CLOEXEC);
    if (source < 0)
        return fail_errno(err, "cannot read '%s'", from);
    int target = open(to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    ssize_t sent = target < 0 ? -1 : 1;
    while (sent > 0)
        sent = sendfile(target, source, NULL, 1 << 30);
    bool ok = (target >= 0 && close(target) == 0 && sent == 0) ||
              fail_errno(err, "cannot write '%s'", to);
    close(source);
    return ok;
}

bool file_exists(const char *path) {
    return access(path, F_OK) == 0;
}

bool directory_exists(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

double path_changed_at(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && (S_ISREG(status.st_mode) || S_ISDIR(status.st_mode))
               ? in_seconds(status.st_ctim)
               : 0;
}

double path_born_at(const char *path) {
    struct statx status;
    if (statx(AT_FDCWD, path, AT_SYMLINK_NOFOLLOW, STATX_BTIME | STATX_CTIME, &status) != 0)
        return 0;
    struct statx_timestamp born =
        status.stx_mask & STATX_BTIME ? status.stx_btime : status.stx_ctime;
    return (double)born.tv_sec + 1e-9 * born.tv_nsec;
}

bool directory_create(const char *path, struct error *err) {
    char prefix[PATH_MAX];
    if (!*path || snprintf(prefix, sizeof prefix, "%s/", path) >= PATH_MAX)
        return fail(err, "cannot create the folder '%s': the path is empty or too long", path);
    if (directory_exists(path))
        return true;
    for (char *slash = prefix; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        int reason = mkdir(prefix, 0777) == 0 ? 0 : errno;
        if (reason && !directory_exists(prefix))
            return fail(err, "cannot create the folder '%s': %s", prefix, strerror(reason));
        *slash = '/';
    }
    return true;
}

bool file_open_unnamed(const char *folder, int *descriptor, struct error *err) {
    char path[PATH_MAX];
    *descriptor = -1;
    if (snprintf(path, sizeof path, "%s/.unnamed-XXXXXX", folder) >= PATH_MAX)
        return fail(err, "the path '%s' is too long", folder);
    *descriptor = mkostemp(path, O_CLOEXEC);
    if (*descriptor >= 0 && unlink(path) == 0)
        return true;
    error_set_errno(err, "cannot create a temporary file in '%s'", folder);
    if (*descriptor >= 0)
        close(*descriptor);
    *descriptor = -1;
    return false;
}

bool directory_create_temporary(struct arena *arena, const char **path, struct error *err) {
    const char *parent = getenv("TMPDIR");
    char *pattern =
        arena_format(arena, "%s/wick-XXXXXX", parent && *parent == '/' ? parent : "/tmp");
    if (!pattern)
        return fail_memory(err);
    *path = mkdtemp(pattern);
    return *path || fail_errno(err, "cannot create the temporary folder '%s'", pattern);
}

bool directory_sync(const char *path, struct error *err) {
    int descriptor = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    /* Some file systems have no such operation. */
    bool ok = (descriptor >= 0 && (fsync(descriptor) == 0 || errno == EINVAL)) ||
              fail_errno(err, "cannot write the folder '%s' to disk", path);
    if (descriptor >= 0)
        close(descriptor);
    return ok;
}

bool directory_list(struct arena *arena, const char *path, struct strings *names,
                    struct error *err) {
    DIR *directory = opendir(path);
    if (!directory)
        return fail_errno(err, "cannot list '%s'", path);
    bool ok = true;
    while (ok) {
        errno = 0;
        const struct dirent *entry = readdir(directory);
        if (!entry) {
            ok = errno == 0 || fail_errno(err, "cannot list '%s'", path);
            break;
        }
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            ok = strings_add(arena, names, arena_text(arena, entry->d_name), err);
    }
    closedir(directory);
    strings_sort(names);
    return ok;
}

static bool remove_contents(const char *path, struct error *err) {
    struct arena arena = {0};
    struct strings names = {0};
    bool ok = directory_list(&arena, path, &names, err);
    for (size_t i = 0; ok && i < names.count; i++) {
        const char *child = path_join(&arena, path, names.items[i]);
        ok = child ? path_remove(child, err) : fail_memory(err);
    }
    arena_release(&arena);
    return ok;
}

bool path_remove(const char *path, struct error *err) {
    struct stat status;
    if (lstat(path, &status) != 0)
        return errno == ENOENT || fail_errno(err, "cannot remove '%s'", path);
    if (S_ISDIR(status.st_mode)) {
        /* Some tools, Go among them, leave read-only folders behind. */
        if ((status.st_mode & S_IRWXU) != S_IRWXU && chmod(path, S_IRWXU) != 0)
            return fail_errno(err, "cannot remove '%s'", path);
        if (!remove_contents(path, err))
            return false;
    }
    return remove(path) == 0 || errno == ENOENT || fail_errno(err, "cannot remove '%s'", path);
}

char *path_join(struct arena *arena, const char *directory, const char *path) {
    return *path == '/' ? arena_text(arena, path) : arena_format(arena, "%s/%s", directory, path);
}

char *path_parent(struct arena *arena, const char *path) {
    const char *slash = strrchr(path, '/');
    if (!slash)
        return arena_text(arena, ".");
    return arena_slice(arena, path, slash == path ? 1 : (size_t)(slash - path));
}

char *path_find_program(struct arena *arena, const char *name) {
    if (strchr(name, '/'))
        return access(name, X_OK) == 0 ? arena_text(arena, name) : NULL;
    for (const char *entry = getenv("PATH"); entry && *entry;) {
        int length = (int)strcspn(entry, ":");
        char *path = arena_format(arena, "%.*s/%s", length, entry, name);
        if (path && length && access(path, X_OK) == 0 && !directory_exists(path))
            return path;
        entry += length + (entry[length] == ':');
    }
    return NULL;
}
