/* What wick lends to a build: libwick compiled for its toolchain, the linker wrapper that makes
 * code layouts, the sources of the codec matrix, and the programs of runner/programs. */
#pragma once

#include "runner/build/cache.h"
#include "runner/config.h"

#include <sys/stat.h>

/* Everything under a folder. */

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

/* What a build depends on besides its files: programs, variables and the system's libraries. */

struct toolchain {
    /* The command that compiles C for the build's target, such as "clang -m32"; NULL: none. */
    const char *c_compiler;
    const char *version;    /* of the compiler that the build seems to use; may be NULL */
    const char *flags;      /* those that shape its code, as far as they show; may be NULL */
    struct digest c_system; /* changes with whatever could change c_compiler's output */
    struct digest whole;    /* changes with whatever could change the build's */
};

/* `command` is the build's, and may be NULL. */
bool toolchain_find(struct arena *arena, const char *command, const struct variant *variant,
                    struct toolchain *toolchain, struct error *err);

struct kit {
    struct cache_lease *lease; /* the caller closes it */
    const char *heap_counter;  /* may be NULL */
    const char *layout_loader; /* may be NULL */
    const char *problem;       /* why libwick is missing, if it was wanted; else NULL */
};

/* A toolchain that cannot compile libwick is no error, since the build may not need it. */
bool kit_open(struct arena *arena, const struct toolchain *toolchain, const struct variant *variant,
              bool wants_libwick, struct kit *kit, struct error *err);
/* Adds WICK_CFLAGS, WICK_LIBS and WICK_CODECS. */
bool kit_add_variables(struct arena *arena, const struct kit *kit, struct strings *environment,
                       struct error *err);

/* Code layouts. Where code lands in memory moves its time by a few percent, and does so stably, so
 * each program is linked several times and the rounds go through them in turn.
 *
 * During the build, scripts/link.sh and go-link.sh leave a folder under $WICK_LAYOUTS for each
 * program and shared library that will be measured: a copy of it named `original`, and the layouts,
 * named by their digits. */

enum { LAYOUT_COUNT = CYCLE };
/* Go's different ones. `go test` and `go run` link the one that the variable names. */
enum { GO_LAYOUTS = 4 };
#define GO_LAYOUT_VARIABLE "WICK_GO_LAYOUT"
#define GO_LAYOUT_FLAG "-toolexec=%s/scripts/go-link.sh" /* of the kit */

/* Puts the layouts beside each file of the checkout that is an original, wherever the build has
 * moved, copied or installed it, stripped or not. `*placed` says whether there was any. */
bool layouts_place(struct arena *arena, const char *store, const struct walk *checkout,
                   bool *placed, struct error *err);

/* The names in the suites' lines that may be of programs or of scripts: "/NAME/NAME/", or "/".
 * Gives "" when no suite runs anything. scripts/measured.sh adds those that they lead to. */
bool layouts_list_measured(struct arena *arena, const struct config *config, const char **names,
                           struct error *err);
/* What is known of the shared libraries in a checkout whose layouts have been placed. */
void layouts_survey_libraries(const struct walk *checkout, bool *some_varied, bool *some_fixed);

/* Equal for two built checkouts in which every function of every program has the same address. */
bool code_map_of(const char *checkout, struct digest *map, struct error *err);
/* The same of two builds of one program or library. */
bool code_has_moved(const char *base, const char *head);
