/* Make, by dry runs, and autotools, which write a makefile first. */
#include "core/base/files.h"
#include "core/base/text.h"
#include "engine/init/native/native.h"

#include <string.h>

#define MAKEFILES "GNUmakefile", "makefile", "Makefile"

enum { MOST_GOALS = 12 };

/* A prerequisite that another folder's makefile would have made must not stop it. */
static const char DRY_RUN[] = "make -n -k -w V=1 --eval='.DEFAULT: ; @:'";
static const char WRITES_HEADER[] = "(>|-o|cp .*|mv .*) *[^ ]+\\.h(pp)?($|[ ;&)])";

static bool uses_libtool(struct c_project *project) {
    struct draft *draft = project->draft;
    return pattern_matches("^[ \t]*(LT_INIT|A[CM]_PROG_LIBTOOL)",
                           draft_read(draft, draft_path(draft, project->folder, "configure.ac")));
}

/* A project's own script may do what autoreconf cannot, so it is the second choice. Without shared
 * libraries, libtool leaves real programs in the place of scripts. */
static void configure(struct c_project *project, enum tests tests) {
    static const char *const scripts[] = {"autogen.sh", "bootstrap", "bootstrap.sh", "buildconf"};
    struct draft *draft = project->draft;
    const char *folder = project->folder, *prepare = "autoreconf -fi";
    for (size_t i = 0; tests == TESTS_ON && i < COUNT_OF(scripts); i++)
        if (draft_has(draft, folder, scripts[i]))
            prepare = draft_format(draft, "NOCONFIGURE=1 bash ./%s", scripts[i]);
    if (!draft_has(draft, folder, "configure") || draft_has(draft, folder, "Makefile.am"))
        draft_add(draft, &project->configure, draft_in_subshell(draft, folder, prepare));

    const char *line =
        uses_libtool(project) ? "./configure --disable-shared --enable-static" : "./configure";
    struct strings options =
        draft_collect(draft, "AC_ARG_ENABLE\\([[ \t\n]*([[:alnum:]_-]+)",
                      draft_read(draft, draft_path(draft, folder, "configure.ac")));
    for (size_t i = 0; project->wanted->count && i < options.count; i++)
        if (option_wish_for(options.items[i], tests) == TURN_ON)
            line = draft_format(draft, "%s --enable-%s", line, options.items[i]);
    draft_add(draft, &project->configure, draft_in_subshell(draft, folder, line));
}

/* `goal` may be NULL. */
static const char *arguments_for(struct draft *draft, const char *folder, const char *goal) {
    return draft_format(draft, "%s%s%s%s", text_equal(folder, ".") ? "" : " -C ",
                        text_equal(folder, ".") ? "" : draft_quote(draft, folder), goal ? " " : "",
                        goal ? draft_quote(draft, goal) : "");
}

/* What it printed counts, also if it then failed. */
static const char *ask(const struct c_project *project, const char *line) {
    struct error ignored;
    char *printed;
    return c_project_run(project, draft_format(project->draft, "%s || true", line), &printed,
                         &ignored)
               ? printed
               : "";
}

static const char *dry_run(const struct c_project *project, const char *arguments,
                           struct targets *targets) {
    const char *printed = ask(project, draft_format(project->draft, "%s%s", DRY_RUN, arguments));
    dry_run_read(project, printed, arguments, targets);
    return printed;
}

static bool has_makefile(const struct c_project *project, const char *folder) {
    struct draft *draft = project->draft;
    for (const char *const *name = ARGUMENTS(MAKEFILES); *name; name++)
        if (file_exists(draft_path(draft, project->copy, draft_path(draft, folder, *name))))
            return true;
    return false;
}

/* A program for the source or, for NULL, a library whose name has no version in it. */
static bool is_found(const struct c_project *project, const char *source) {
    if (source)
        return c_project_program(project, source) != NULL;
    const struct target *library = library_choose(project);
    return library && (library->kind == TARGET_STATIC || text_ends_with(library->path, ".so"));
}

/* Tries the goals that may make a program of the source, or for NULL a library. */
static void try_goals(struct c_project *project, const char *folder, const char *source) {
    struct draft *draft = project->draft;
    const char *database = ask(project, draft_format(draft, "make -pq --eval='wick-goal:'%s",
                                                     arguments_for(draft, folder, "wick-goal")));
    struct strings rules = draft_collect(draft, "^([^#%.:= \t\n][^:= ]*:($| [^=]*$))", database);
    struct strings goals = {0}, others = {0};
    const char *stem = source ? draft_format(draft, "%s.", draft_stem(draft, source)) : NULL;
    strings_sort(&rules);
    for (size_t i = 0; i < rules.count; i++) {
        const char *rule = rules.items[i], *goal = draft_first(draft, "^([^:]+)", rule, "");
        if (pattern_matches("clean|install|dist|\\.(l?o|Pl?o|d|log|trs|[ch][a-z]*)$", goal))
            continue;
        if (source ? strstr(strchr(rule, ':'), stem) != NULL : pattern_matches("\\.(a|so)$", goal))
            draft_add(draft, &goals, goal);
        else if (pattern_matches(source ? "bench|perf|^tests?$"
                                        : "^(libs?|library|static|shared|package)$",
                                 goal))
            draft_add(draft, &others, goal);
    }
    draft_merge(draft, &goals, &others);
    if (source)
        draft_add(draft, &goals, draft_stem(draft, source));
    for (size_t i = 0; i < goals.count && i < MOST_GOALS && !is_found(project, source); i++)
        dry_run(project, arguments_for(draft, folder, goals.items[i]), &project->targets);
}

static bool links_with(struct draft *draft, const struct target *user,
                       const struct target *library) {
    const char *name = draft_first(draft, "^lib([^.]+)", basename(library->path), "");
    return strings_contain(&user->links, library->path) ||
           strings_contain(&user->links, draft_format(draft, "-l%s", name));
}

/* An archive does not say what it needs. The least that anything with its code links with does. */
static void infer_links(const struct c_project *project, struct target *library) {
    struct draft *draft = project->draft;
    struct strings fewest = {0};
    bool has_user = false;
    for (size_t i = 0; i < project->targets.count; i++) {
        const struct target *user = &project->targets.items[i];
        if ((user->kind != TARGET_PROGRAM && user->kind != TARGET_SHARED) ||
            (!links_with(draft, user, library) &&
             !strings_contain(&user->sources, library->sources.items[0])))
            continue;
        struct strings links = {0};
        for (size_t k = 0; k < user->links.count; k++) {
            struct target alone = {.links = {&user->links.items[k], 1}};
            if (*user->links.items[k] == '-' && !links_with(draft, &alone, library))
                draft_append(draft, &links, user->links.items[k]);
        }
        if (!has_user || links.count < fewest.count)
            fewest = links;
        has_user = true;
    }
    library->links = fewest;
}

/* The last object that is made of the source; NULL if there is none. */
static const struct target *find_object(const struct c_project *project, const char *source) {
    for (size_t i = project->targets.count; i--;) {
        const struct target *object = &project->targets.items[i];
        if (object->kind == TARGET_OBJECT && strings_contain(&object->sources, source))
            return object;
    }
    return NULL;
}

/* The objects of a program, but for that of `main`, serve as a library: the first is its path, and
 * it links with the others. */
static void add_parts_of(struct c_project *project, struct target program) {
    struct draft *draft = project->draft;
    struct strings objects = {0};
    for (size_t i = 0; i < program.sources.count; i++) {
        const char *source = program.sources.items[i];
        const struct target *object = find_object(project, source);
        if (source_is_program(draft, source)) {
            if (pattern_matches(IS_NO_PART, source))
                return;
        } else if (object) {
            draft_add(draft, &objects, object->path);
        } else {
            return;
        }
    }
    if (!objects.count)
        return;
    struct target parts = program;
    parts.kind = TARGET_STATIC;
    parts.path = objects.items[0];
    parts.links = (struct strings){0};
    draft_merge(draft, &parts.links, &(struct strings){objects.items + 1, objects.count - 1});
    draft_merge(draft, &parts.links, &program.links);
    targets_add(draft, &project->targets, &parts);
}

static bool list(struct c_project *project, struct error *err) {
    struct draft *draft = project->draft;
    if (!c_project_run(
            project,
            draft_format(draft, "%s\nmake --version", draft_join(draft, &project->configure, "\n")),
            NULL, err))
        return false;
    const char *printed =
        dry_run(project, arguments_for(draft, project->folder, NULL), &project->targets);
    project->is_made_whole = pattern_matches(WRITES_HEADER, printed);
    size_t usual_count = project->targets.count;
    if (!is_found(project, NULL))
        try_goals(project, project->folder, NULL);
    for (size_t i = 0; i < project->wanted->count; i++) {
        const char *source = project->wanted->items[i], *folder = source;
        while (!is_found(project, source) && !text_equal(folder, "."))
            if (has_makefile(project, folder = draft_folder(draft, folder)))
                try_goals(project, folder, source);
    }
    for (size_t i = 0; i < project->targets.count; i++)
        if (text_ends_with(project->targets.items[i].path, ".a"))
            infer_links(project, &project->targets.items[i]);
    for (size_t i = 0; i < usual_count && !library_choose(project); i++)
        if (project->targets.items[i].kind == TARGET_PROGRAM)
            add_parts_of(project, project->targets.items[i]);
    return true;
}

/* The arguments that make the target and little else, with the flags that it was seen to get; else
 * NULL. A shared library also needs the links that some other rule makes. */
static const char *narrow_arguments(const struct c_project *project, const struct target *target) {
    struct draft *draft = project->draft;
    const char *const folders[] = {target->folder, project->folder};
    for (size_t i = 0; target->kind != TARGET_SHARED && i < COUNT_OF(folders); i++) {
        const char *arguments =
            arguments_for(draft, folders[i], draft_relative(draft, folders[i], target->path));
        struct targets made = {0};
        dry_run(project, arguments, &made);
        for (size_t k = 0; k < made.count; k++)
            if (text_equal(made.items[k].path, target->path) &&
                text_equal(draft_join(draft, &made.items[k].flags, " "),
                           draft_join(draft, &target->flags, " ")))
                return arguments;
    }
    return NULL;
}

/* Setting CFLAGS would replace the makefile's own. A whole makefile may rely on its order. */
static void add_make(const struct c_project *project, const char *arguments, bool is_parallel) {
    struct draft *draft = project->draft;
    const char *files =
        draft_search(draft, "[Mm]akefile|\\.mk$", "MAKE.* C(C|XX)=\\$").count ? "%.o" : "%";
    draft_add_build(draft, ".",
                    draft_format(draft,
                                 "make%s%s --eval=\"%s: CC += $WICK_CFLAGS\" "
                                 "--eval=\"%s: CXX += $WICK_CFLAGS\"",
                                 is_parallel ? " -j\"$(nproc)\"" : "", arguments, files, files));
}

static void add_target(const struct c_project *project, const struct target *target,
                       struct strings *begun) {
    struct draft *draft = project->draft;
    if (strings_contain(begun, target->path))
        return;
    draft_append(draft, begun, target->path);
    for (size_t i = 0; i < project->targets.count; i++) {
        const struct target *library = &project->targets.items[i];
        if (library->kind >= TARGET_STATIC && links_with(draft, target, library))
            add_target(project, library, begun);
    }
    const char *whole = arguments_for(draft, project->folder, NULL);
    if (project->is_made_whole && text_equal(target->seen_by, whole))
        return;
    const char *narrow = narrow_arguments(project, target);
    add_make(project, narrow ? narrow : target->seen_by, narrow != NULL);
    /* The link by which it is loaded may be left to `make install`. */
    if (target->kind == TARGET_SHARED && !text_ends_with(target->path, ".so"))
        draft_add_build(draft, ".",
                        draft_format(draft, "/sbin/ldconfig -n %s",
                                     draft_quote(draft, draft_folder(draft, target->path))));
}

static void build(struct c_project *project, const struct targets *targets,
                  const struct target *library, struct orphans *orphans) {
    struct draft *draft = project->draft;
    struct targets libraries = {0};
    struct strings begun = {0};
    bool is_libtool = orphans->count && text_ends_with(library->path, ".la");
    if (is_libtool) {
        targets_add(draft, &libraries, library);
    } else if (orphans->count) {
        libraries = library_with_parts(project, library);
    }
    project->is_made_whole |= orphans->count && text_ends_with(library->path, ".o");
    draft_merge(draft, &draft->build, &project->configure);
    if (project->is_made_whole)
        add_make(project, arguments_for(draft, project->folder, NULL), project->configure.count);
    for (size_t i = 0; i < libraries.count; i++)
        add_target(project, &libraries.items[i], &begun);
    for (size_t i = 0; i < targets->count; i++)
        add_target(project, &targets->items[i], &begun);

    /* libtool knows what its library needs. */
    const char *wrapper = "";
    if (is_libtool && libraries.count) {
        libraries.items[0].links = (struct strings){0};
        wrapper = draft_format(draft, "%s/libtool --tag=CC --mode=link ",
                               draft_quote(draft, project->folder));
    }
    for (size_t i = 0; i < orphans->count; i++)
        draft_add_build(draft, ".",
                        draft_format(draft, "%s%s", wrapper,
                                     library_link_line(draft, &libraries, &orphans->items[i])));
}

const struct build_system autotools_system = {
    .name = "configure",
    .manifests = ARGUMENTS("configure.ac", "configure.in", "configure"),
    .configure = configure,
    .list = list,
    .build = build,
};

const struct build_system make_system = {
    .name = "make",
    .manifests = ARGUMENTS(MAKEFILES),
    .list = list,
    .build = build,
};
