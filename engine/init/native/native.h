/* C and C++. Targets can be made by loops and functions, so the project's build system is asked for
 * them, in a copy of the working tree. */
#pragma once

#include "engine/init/project.h"

#include <cJSON.h>

#define NATIVE_SOURCE "\\.(c|cc|cpp|cxx)$"
#define NATIVE_HEADER "\\.(h|hh|hpp|hxx)$"
/* These use the library without being part of it, or are for another system. */
#define IS_NO_PART                                                                         \
    "(^|[/_.-])(tests?|testing|examples?|samples?|fuzz[a-z]*|docs?|bench[a-z]*|win|win32|" \
    "windows|darwin)[/_.-]"
/* Such a header may lag behind the sources until the next release. */
#define IS_AMALGAMATION "(^|/)(single|amalgam)[^/]*/"
#define BUILD_FOLDER "wick-build"
/* CMake and Meson add these to the flags of a release. */
#define EXPORT_FLAGS "export CFLAGS=\"$CFLAGS $WICK_CFLAGS\" CXXFLAGS=\"$CXXFLAGS $WICK_CFLAGS\""

enum target_kind { TARGET_OBJECT, TARGET_PROGRAM, TARGET_STATIC, TARGET_SHARED };

/* Something that the build makes. */
struct target {
    enum target_kind kind;
    const char *name; /* by which CMake or Meson builds it */
    const char *path;
    struct strings sources;
    struct strings folders; /* of headers */
    struct strings flags;   /* that decide what code comes out, such as -O2 and -DNDEBUG */
    struct strings links;   /* flags and paths of libraries */
    /* For make. */
    const char *folder;  /* in which it is made */
    const char *seen_by; /* arguments that make it, among other things */
};

struct targets {
    struct target *items;
    size_t count;
};

/* One way to build the project, and what it makes. */
struct c_project {
    struct draft *draft;
    const struct build_system *system; /* NULL: none works */
    const char *folder;                /* of the manifest */
    const struct strings *wanted;      /* sources whose programs are looked for */
    const char *scratch;               /* a temporary folder with a copy of the working tree */
    const char *copy;                  /* of the root, in there */
    struct strings configure;          /* shell lines */
    struct targets targets;
    bool is_made_whole; /* as it generates headers, or its library is only objects */
};

/* A source that no target has, and how to make a program of it. */
struct orphan {
    const char *source;
    const char *links; /* its framework's */
    const char *program;
};

struct orphans {
    struct orphan *items;
    size_t count;
};

/* What becomes of the options that turn the project's tests on. */
enum tests { TESTS_AS_THEY_ARE, TESTS_ON, TESTS_OFF };

struct build_system {
    const char *name;
    const char *const *manifests; /* file names, ending with NULL */
    const char *declaration;      /* a pattern for the text of the topmost; may be NULL */
    const char *package;          /* that a GitHub runner lacks; may be NULL */
    /* Sets `configure`. May be NULL. */
    void (*configure)(struct c_project *project, enum tests tests);
    /* Configures the copy, and sets `targets`. */
    bool (*list)(struct c_project *project, struct error *err);
    /* Adds the lines that configure the project and build the targets, and makes programs of the
     * orphans with `library`. */
    void (*build)(struct c_project *project, const struct targets *targets,
                  const struct target *library, struct orphans *orphans);
};

extern const struct build_system cmake_system, meson_system, autotools_system, make_system;

/* project.c */

/* Finds the way to build that has programs for the wanted sources, else one that has a library.
 * `wants_programs` is false where a library is as good. Notes why no way works. */
void c_project_open(struct draft *draft, const struct strings *wanted, bool wants_programs,
                    struct c_project *project);
void c_project_close(struct c_project *project);
/* Runs a shell line at the root of the copy. `output` may be NULL. */
bool c_project_run(const struct c_project *project, const char *line, char **output,
                   struct error *err);
/* A path that a tool gave in `folder`: from the root, if it lies in the copy. */
const char *c_project_path(const struct c_project *project, const char *folder, const char *path);
bool c_project_read_json(const struct c_project *project, const char *path, cJSON **document,
                         struct error *err);
/* What one of the project's options should be for benchmarking. */
enum option_wish { LEAVE, TURN_ON, TURN_OFF };
enum option_wish option_wish_for(const char *option, enum tests tests);

void targets_add(struct draft *draft, struct targets *targets, const struct target *target);
/* Files a compiler's flag, given in `folder`, where it belongs in the target, if anywhere. */
void target_add_flag(const struct c_project *project, struct target *target, const char *folder,
                     const char *flag);
/* The program that has the source, or NULL. */
const struct target *c_project_program(const struct c_project *project, const char *source);

/* library.c */

/* The project's main library, or NULL. */
const struct target *library_choose(const struct c_project *project);
/* The header that users of the library (NULL: of the sources) include, or NULL. */
const char *library_header(const struct c_project *project, const struct target *library);
bool target_is_cxx(const struct target *target);
/* A static library, then those of the project's that it calls. A shared one is alone. */
struct targets library_with_parts(const struct c_project *project, const struct target *library);
/* The line that links the orphan with the libraries. */
const char *library_link_line(struct draft *draft, const struct targets *libraries,
                              const struct orphan *orphan);

/* includes.c */

struct includes {
    struct strings headers; /* the repository's */
    struct strings folders; /* for -I */
};

/* Whether it defines `main`. */
bool source_is_program(struct draft *draft, const char *path);
/* Adds what the file includes, directly or not. */
void includes_follow(struct draft *draft, const char *file, struct includes *includes);
/* Without a build system: a line that compiles the orphan with the sources that share its headers.
 */
const char *includes_compile_line(struct draft *draft, const struct orphan *orphan);

/* dry_run.c */

/* Adds what the commands would make that `make -n -w` printed. */
void dry_run_read(const struct c_project *project, const char *printed, const char *seen_by,
                  struct targets *targets);
