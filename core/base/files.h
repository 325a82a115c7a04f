/* Files and folders. Every error names the path. */
#pragma once

#include "core/base/buffer.h"

#include <sys/types.h>

/* Appends the file's bytes to `out`; a file over `limit` bytes is an error. */
bool file_read(const char *path, size_t limit, struct buffer *out, struct error *err);
/* Replaces the file through a rename, so that no reader sees half of it. */
bool file_write(const char *path, const void *bytes, size_t size, struct error *err);
bool file_write_executable(const char *path, const void *bytes, size_t size, struct error *err);
bool file_append(const char *path, const void *bytes, size_t size, struct error *err);
/* These two fail if the file is there already. */
bool file_create(const char *path, mode_t mode, const void *bytes, size_t size, struct error *err);
bool file_copy(const char *from, const char *to, mode_t mode, struct error *err);
/* A new file in that folder, which is gone once the caller closes it. -1 after a failure. */
bool file_open_unnamed(const char *folder, int *descriptor, struct error *err);
/* Writes everything to an open descriptor; errno tells why not. */
bool file_write_all(int descriptor, const void *bytes, size_t size);

bool file_exists(const char *path);
bool directory_exists(const char *path);
/* When a file or a folder last changed, in seconds since 1970. 0 for anything else, or nothing. */
double path_changed_at(const char *path);
/* The same for its creation, where the file system keeps that. Follows no link. */
double path_born_at(const char *path);
/* Creates the folder and its parents. */
bool directory_create(const char *path, struct error *err);
/* Creates a new private folder under $TMPDIR. The caller removes it. */
bool directory_create_temporary(struct arena *arena, const char **path, struct error *err);
/* Makes the names in a folder outlast a power failure. */
bool directory_sync(const char *path, struct error *err);
/* The names in a folder, sorted, without "." and "..". */
bool directory_list(struct arena *arena, const char *path, struct strings *names,
                    struct error *err);
/* Removes a file or a whole folder, following no link. A missing path is no error. */
bool path_remove(const char *path, struct error *err);

/* `path` if it is absolute, else `directory/path`. NULL when memory runs out. */
char *path_join(struct arena *arena, const char *directory, const char *path);
/* The folder that holds `path`; "." for a bare name. NULL when memory runs out. */
char *path_parent(struct arena *arena, const char *path);
/* The executable of that name on $PATH, or NULL. */
char *path_find_program(struct arena *arena, const char *name);
