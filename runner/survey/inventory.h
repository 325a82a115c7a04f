/* The files of a built checkout that may be the project's own code, by the last part of their
 * paths. Installed dependencies are left out: node_modules and virtual environments. */
#pragma once

#include "core/base/arena.h"

#include <limits.h>

/* A package.json that has a name. */
struct node_package {
    const char *name;
    const char *manifest;
};

struct inventory {
    const char *root;
    const char *working_tree; /* with no link; may be NULL */
    struct strings files;     /* from the root */
    struct node_package *packages;
    size_t package_count;
};

bool inventory_take(struct arena *arena, const char *root, const char *working_tree,
                    struct inventory *inventory, struct error *err);

/* Lends the files whose names start with the first `length` bytes of `name`. The list has no NULL
 * at its end. */
struct strings inventory_find(const struct inventory *inventory, const char *name, size_t length);
/* The same, for a whole name. */
struct strings inventory_named(const struct inventory *inventory, const char *name);

/* Whether one of the folders in that path is named as those of tests, examples, tools or other
 * people's code are. */
bool path_is_aside(const char *path);
/* Whether the name of a folder on the path matches, as for name_matches. */
bool path_lies_in(const char *folders, const char *path);

/* Whether the name matches any of the patterns, which have blanks between them. */
bool name_matches(const char *patterns, const char *name);

/* Patterns for it. */
#define C_SOURCES "*.c *.cc *.cpp *.cxx *.c++ *.C"
#define NODE_SOURCES "*.js *.[cm]js *.[jt]sx *.ts *.[cm]ts *.coffee"
#define C_HEADERS "*.h *.hh *.hpp *.hxx *.inl *.ipp"

/* A path that needs no allocation. It is empty if it would be too long. */
struct path {
    char text[PATH_MAX];
};
struct path path_format(const char *format, ...) PRINTF_LIKE(1, 2);
/* The folder that holds an absolute path. */
struct path path_above(const char *path);
/* All that comes before the last part of a path: empty, or with a slash at its end. */
struct path path_before_name(const char *path);
/* Whether it is named as a code layout of another file. */
bool path_is_layout(const char *path);
/* The file of which that one may be a code layout. */
struct path path_without_layout(const char *path);
/* What a symbolic link holds; empty for anything else. */
struct path path_read_link(const char *path);
/* Whether `folder`/`name` exists. */
bool folder_has(const char *folder, const char *name);
/* What the folder's go.mod or Cargo.toml declares; empty if there is none. */
struct path folder_go_module(const char *folder);
struct path folder_crate(const char *folder);
