/* C and C++: programs that use wick.h, Google Benchmark or Catch2, and a starter. */
#include "engine/init/native/native.h"

#include "core/base/text.h"

#include <string.h>

#define GOOGLE_OUTPUT "wick-benchmark.json"
#define CATCH_OUTPUT "wick-catch2.xml"

struct framework {
    const char *mark;    /* a pattern for a source with benchmarks */
    const char *links;   /* for a source that no target has; NULL: it cannot be built that way */
    const char *package; /* may be NULL */
    const char *header;  /* a pattern for the path of a vendored copy */
    void (*add_suite)(struct draft *draft, const char *name, const char *program,
                      const struct strings *sources);
};

static void add_worker(struct draft *draft, const char *name, const char *program,
                       const struct strings *sources) {
    draft_merge(draft, &draft->benchmarks, sources);
    draft_add_suite(draft, name, ARGUMENTS("worker", program));
}

/* On stdout, whatever a benchmark prints would land inside the results. */
static void add_google_benchmark(struct draft *draft, const char *name, const char *program,
                                 const struct strings *sources) {
    (void)sources;
    const char *line = draft_format(
        draft, "%s --benchmark_out=" GOOGLE_OUTPUT " --benchmark_min_time=0.02", program);
    draft_add_suite(draft, name, ARGUMENTS("harness", line, "output", GOOGLE_OUTPUT));
}

/* Choosing by file leaves out other files' tests, and brings in benchmarks that are hidden. */
static void add_catch2(struct draft *draft, const char *name, const char *program,
                       const struct strings *sources) {
    struct strings tags = {0};
    for (size_t i = 0; i < sources->count; i++)
        draft_add(draft, &tags, draft_format(draft, "[#%s]", draft_stem(draft, sources->items[i])));
    const char *line = draft_format(draft,
                                    "%s --filenames-as-tags %s --benchmark-no-analysis "
                                    "--benchmark-warmup-time 10 --reporter xml --out " CATCH_OUTPUT,
                                    program, draft_quote(draft, draft_join(draft, &tags, ",")));
    draft_add_suite(draft, name, ARGUMENTS("harness", line, "output", CATCH_OUTPUT));
}

static const struct framework frameworks[] = {
    {"(return|=|exit\\()[ \t]*wick_main[ \t]*\\(", "$WICK_LIBS", NULL, NULL, add_worker},
    {"benchmark::State|^[ \t]*BENCHMARK_MAIN[ \t]*\\(", "-lbenchmark_main -lbenchmark -pthread",
     "libbenchmark-dev", "*benchmark/benchmark.h", add_google_benchmark},
    {"(^|[{;])[ \t]*(CATCH_)?BENCHMARK(_ADVANCED)?[ \t]*\\([ \t\n]*(\"|std::|[^()\n]*\\)[ "
     "\t\n]*\\{)",
     NULL, "catch2", "*catch*.hpp", add_catch2},
};

static void add_suite(struct draft *draft, const struct framework *framework, const char *name,
                      const char *path, const struct strings *sources) {
    bool is_vendored = false;
    for (size_t i = 0; framework->header && i < draft->paths.count; i++)
        is_vendored |= text_matches(framework->header, draft->paths.items[i]);
    if (framework->package && !is_vendored)
        draft_add(draft, &draft->packages, framework->package);
    framework->add_suite(draft, name, draft_quote(draft, draft_format(draft, "./%s", path)),
                         sources);
}

/* The sources that are the framework's, and so not an earlier one's. */
static struct strings find_sources(struct draft *draft, const struct framework *framework,
                                   struct strings *all) {
    struct strings found = draft_search(draft, NATIVE_SOURCE, framework->mark), fresh = {0};
    for (size_t i = 0; i < found.count; i++) {
        /* Other frameworks have a BENCHMARK too. */
        bool is_other = framework->add_suite == add_catch2 &&
                        !pattern_matches("TEST_CASE|SCENARIO", draft_read(draft, found.items[i]));
        if (!is_other && !strings_contain(all, found.items[i]))
            draft_append(draft, &fresh, found.items[i]);
    }
    draft_merge(draft, all, &fresh);
    return fresh;
}

static void add_orphan(struct draft *draft, struct orphans *orphans, const char *source,
                       const char *links) {
    const char *program = draft_format(draft, "wick-bench-%zu", orphans->count + 1);
    struct orphan *orphan = ARENA_APPEND(draft->arena, orphans->items, orphans->count);
    draft->failed |= !orphan;
    if (orphan)
        *orphan = (struct orphan){source, links, program};
}

static void add_build(struct c_project *project, const struct targets *programs,
                      struct orphans *orphans) {
    struct draft *draft = project->draft;
    const struct target *library = project->system ? library_choose(project) : NULL;
    if (programs->count || (library && orphans->count)) {
        project->system->build(project, programs, library,
                               library ? orphans : &(struct orphans){0});
        if (project->system->package)
            draft_add(draft, &draft->packages, project->system->package);
    }
    for (size_t i = 0; !library && i < orphans->count; i++)
        draft_add_build(draft, ".", includes_compile_line(draft, &orphans->items[i]));
    if (!library && orphans->count && draft_search(draft, NATIVE_HEADER, NULL).count)
        draft_add_note(
            draft, "`build` was worked out from #include lines: give it the flags of your release");
}

/* Adds a suite for each program of the project's that has some of the sources. Returns the rest. */
static struct strings add_programs(const struct c_project *project,
                                   const struct framework *framework, const struct strings *sources,
                                   struct targets *programs) {
    struct draft *draft = project->draft;
    struct strings rest = {0};
    for (size_t i = 0; i < project->targets.count; i++) {
        const struct target *target = &project->targets.items[i];
        struct strings own = {0};
        for (size_t k = 0; k < sources->count; k++)
            if (c_project_program(project, sources->items[k]) == target)
                draft_append(draft, &own, sources->items[k]);
        if (!own.count)
            continue;
        targets_add(draft, programs, target);
        add_suite(draft, framework, basename(target->path), target->path, &own);
    }
    for (size_t i = 0; i < sources->count; i++)
        if (!c_project_program(project, sources->items[i]))
            draft_append(draft, &rest, sources->items[i]);
    return rest;
}

static void find(struct draft *draft) {
    struct strings all = {0}, sources[COUNT_OF(frameworks)], left_out = {0};
    for (size_t i = 0; i < COUNT_OF(frameworks); i++)
        sources[i] = find_sources(draft, &frameworks[i], &all);
    if (!all.count)
        return;
    struct c_project project;
    struct targets programs = {0};
    struct orphans orphans = {0};
    c_project_open(draft, &all, all.count > sources[0].count, &project);
    for (size_t i = 0; i < COUNT_OF(frameworks); i++) {
        struct strings rest = add_programs(&project, &frameworks[i], &sources[i], &programs);
        /* A build that has some of a framework's programs has its reasons for lacking others. */
        bool can_build = frameworks[i].links && (i == 0 || rest.count == sources[i].count);
        for (size_t k = 0; can_build && k < rest.count; k++)
            add_orphan(draft, &orphans, rest.items[k], frameworks[i].links);
        if (!can_build)
            draft_merge(draft, &left_out, &rest);
    }
    add_build(&project, &programs, &orphans);
    for (struct orphan *orphan = orphans.items; orphan < orphans.items + orphans.count; orphan++)
        for (size_t i = 0; i < COUNT_OF(frameworks); i++)
            if (strings_contain(&sources[i], orphan->source))
                add_suite(draft, &frameworks[i], draft_stem(draft, orphan->source), orphan->program,
                          &(struct strings){&orphan->source, 1});
    if (left_out.count)
        draft_add_note(draft, draft_format(draft,
                                           "add a suite for the benchmarks that your build has no "
                                           "program for: %s",
                                           draft_join(draft, &left_out, ", ")));
    c_project_close(&project);
}

/* As the library's own sources would name it, or its users. */
static const char *include_name(struct draft *draft, const struct target *library,
                                const char *header) {
    const char *name = draft_first(draft, "include/(.*)", header, NULL);
    for (size_t i = 0; !name && library && i < library->folders.count; i++)
        name = rest_in_folder(library->folders.items[i], header);
    return name ? name : basename(header);
}

static void start(struct draft *draft) {
    struct c_project project;
    c_project_open(draft, &(struct strings){0}, false, &project);
    const struct target *library = project.system ? library_choose(&project) : NULL;
    const char *header = library_header(&project, library), *include = "";
    const char *text = header ? draft_read(draft, header) : "";
    bool is_cxx = library ? target_is_cxx(library)
                          : pattern_matches("^[ \t]*(namespace|template|class)[ <]", text);
    if (header)
        include = draft_format(draft, "\n#include \"%s\"\n", include_name(draft, library, header));
    /* A library of one header has its code behind such a switch. */
    const char *code =
        draft_first(draft, "^#[ \t]*if[a-z (]*([A-Z0-9_]+_IMPLEMENTATION)", text, NULL);
    if (code && !library)
        include = draft_format(draft, "\n#define %s%s", code, include);

    const char *path = is_cxx ? "benchmarks/wick_bench.cc" : "benchmarks/wick_bench.c";
    struct orphans orphans = {0};
    draft_add_starter(draft, path,
                      draft_template(draft, "wick_bench.c", ARGUMENTS("INCLUDE", include)));
    add_orphan(draft, &orphans, path, frameworks[0].links);
    add_build(&project, &(struct targets){0}, &orphans);
    for (size_t i = 0; i < orphans.count; i++)
        add_suite(draft, frameworks, "bench", orphans.items[i].program, &(struct strings){0});
    c_project_close(&project);
}

const struct project_kind native_project = {
    .name = "C and C++",
    .manifest = "(^|/)(CMakeLists\\.txt|meson\\.build|configure(\\.ac)?|(GNUm|[Mm])akefile)$",
    .sources = NATIVE_SOURCE "|" NATIVE_HEADER,
    .find = find,
    .start = start};
