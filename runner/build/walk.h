/* Everything under a folder. */
#pragma once

#include "core/base/arena.h"

#include <sys/stat.h>

struct found_file {
    const char *path;   /* the root, a slash, and `name` */
    const char *name;   /* from the root */
    struct stat status; /* of a link itself */
};

struct walk {
    const char *root;
    /* If set, says which files and folders to look at. */
    bool (*wanted)(const char *name, const void *context);
    const void *context;

    struct found_file *files; /* folders too; by name, byte by byte */
    size_t count;
};

/* Follows no link. */
bool walk_folder(struct arena *arena, struct walk *walk, struct error *err);
