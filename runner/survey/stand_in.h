/* Stand-ins: code that a process took from elsewhere, although the checkout has its own version. */
#pragma once

#include "runner/survey/inventory.h"
#include "runner/survey/trace.h"

struct stand_in {
    const struct use *use;
    const char *own;    /* from the checkout's root; NULL if the checkout lacks the file */
    const char *origin; /* where that one is from instead; or what an `asker` takes */
    const char *asker;  /* the manifest that asks for a copy of `own`; NULL for other kinds */
    /* The search path that may mend it, or NULL. Its new entry is `folder`, or one above that. */
    const char *variable;
    struct path folder;
    const char *advice; /* for when it does not */
};

/* Whether the trace has one. `*found` lends from both. */
bool stand_in_find(const struct inventory *inventory, const struct trace *trace,
                   struct stand_in *found);

/* Whether other benchmarks of the traced program could load code of the checkout's that these did
 * not: it imports modules as it goes, or the checkout has libraries that it has not opened, or
 * programs of which a namesake is installed. */
bool trace_may_load_more(const struct inventory *inventory, const struct trace *trace);

/* For the files of this module: each says whether `use` is a stand-in of its kind. */

struct lookup {
    const struct inventory *inventory;
    const struct trace *trace;
    const struct use *use;
};

bool stand_in_is_library(const struct lookup *lookup, struct stand_in *found);
bool stand_in_is_program(const struct lookup *lookup, struct stand_in *found);
bool stand_in_is_unbuilt(const struct lookup *lookup, struct stand_in *found);
bool stand_in_is_product(const struct lookup *lookup, struct stand_in *found);
bool stand_in_is_published(const struct lookup *lookup, struct stand_in *found);
bool stand_in_is_jar(const struct lookup *lookup, struct stand_in *found);
bool stand_in_is_module(const struct lookup *lookup, struct stand_in *found);
bool stand_in_is_served_module(const struct lookup *lookup, struct stand_in *found);
bool stand_in_is_node_package(const struct lookup *lookup, struct stand_in *found);

struct language {
    const char *files;    /* patterns of names */
    const char *runtimes; /* patterns of paths: the interpreter, or what an embedded one opens */
    const char *variable; /* its search path; may be NULL */
};
/* NULL unless the file was read as code: one that another program reads is data. */
const struct language *language_of(const struct trace *trace, const struct use *use);
/* The folder that the language's search path needs for the file at `path`. */
struct path language_root(const char *path);

/* Whether it loaded a file of the checkout's in a language that has a search path. */
bool trace_has_own_module(const struct trace *trace);

/* Of servers that only give the code under test something to call. */
#define MOCK_NAMES "*mock* *fake* *stub* *dummy*"

/* From Go 1.24, `go run` keeps what it has built from the checkout in its cache. */
#define GO_CACHED_PROGRAMS "*/[0-9a-f][0-9a-f]/*[0-9a-f]-d/*"
/* Whether a program lies among the system's own. */
bool path_is_of_system(const char *path);

bool is_library_name(const char *name);
/* That, or one that an interpreter would load. */
bool is_code_name(const char *name);
bool use_is_code(const struct trace *trace, const struct use *use);
/* The absolute path of one of the inventory's files. */
struct path lookup_path(const struct lookup *lookup, const char *own);
/* Whether that file was loaded too, by `program` or, if that is NULL, by any. What a client
 * loaded does not speak for a server. */
bool lookup_loaded(const struct lookup *lookup, const char *own, const char *program);
