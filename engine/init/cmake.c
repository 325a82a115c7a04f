/* CMake with Google Benchmark. Targets can be made by loops and functions, so CMake is asked for
 * them, through its file API, in a copy of the working tree. */
#include "core/base/files.h"
#include "core/base/interrupt.h"
#include "core/base/json.h"
#include "core/base/text.h"
#include "engine/init/project.h"
#include "runner/build/build.h"

#include <string.h>

#define FOLDER "wick-build"
#define API FOLDER "/.cmake/api/v1"
#define OUTPUT "wick-benchmark.json"

static const char INCLUDES_BENCHMARK[] =
    "^[ \t]*(#[ \t]*include[ \t]*[<\"]benchmark/benchmark\\.h|BENCHMARK[A-Z_]*\\()";
static const char WICK_FLAGS[] = " -DCMAKE_C_FLAGS=\"$CFLAGS $WICK_CFLAGS\""
                                 " -DCMAKE_CXX_FLAGS=\"$CXXFLAGS $WICK_CFLAGS\""
                                 " -DCMAKE_EXE_LINKER_FLAGS=\"$LDFLAGS $WICK_LIBS\"";

struct survey {
    struct draft *draft;
    struct strings sources; /* those with benchmarks */
    struct strings targets; /* these two are parallel */
    struct strings programs;
};

/* Turns on the options that enable benchmarks. Those of Google Benchmark itself stay alone. */
static bool configure_line(struct draft *draft, const char **line, struct error *err) {
    struct strings lists = {0}, options = {0}, chosen = {0};
    if (!draft_search(draft, "(^|/)CMakeLists\\.txt$|\\.cmake$", NULL, &lists, err))
        return false;
    for (size_t i = 0; i < lists.count; i++)
        if (!pattern_collect(
                draft->arena,
                "^[ \t]*[a-z_]*option[ \t]*\\([ \t\n]*([A-Za-z0-9_]*(BENCH|[Bb]ench)[A-Za-z0-9_]*)",
                draft_read(draft, lists.items[i]), &options, err))
            return false;
    *line = "cmake -S . -B " FOLDER " -DCMAKE_BUILD_TYPE=Release";
    for (size_t i = 0; *line && i < options.count; i++) {
        const char *option = options.items[i];
        if (pattern_matches("^BENCHMARK_|DISABLE|SKIP|(^|_)NO_|SYSTEM", option) ||
            strings_contain(&chosen, option))
            continue;
        if (!draft_add(draft, &chosen, option, err))
            return false;
        *line = arena_format(draft->arena, "%s -D%s=ON", *line, option);
    }
    return *line || fail_memory(err);
}

static bool add_target(struct survey *survey, const char *name, const char *program,
                       struct error *err) {
    struct arena *arena = survey->draft->arena;
    return strings_add(arena, &survey->targets, name ? arena_text(arena, name) : NULL, err) &&
           strings_add(arena, &survey->programs, program, err);
}

static bool read_target(struct survey *survey, const cJSON *target, const char *checkout,
                        struct error *err) {
    const char *name = json_get_text(target, "name");
    const char *path = json_get_text(cJSON_GetArrayItem(json_get(target, "artifacts"), 0), "path");
    if (!name || !path || !text_equal(json_get_text(target, "type"), "EXECUTABLE"))
        return true;
    bool has_benchmarks = false;
    const cJSON *source;
    cJSON_ArrayForEach (source, json_get(target, "sources")) {
        const char *file = json_get_text(source, "path");
        has_benchmarks = has_benchmarks || (file && strings_contain(&survey->sources, file));
    }
    if (!has_benchmarks)
        return true;
    /* A path is absolute when it lies outside CMake's build folder. */
    struct arena *arena = survey->draft->arena;
    return add_target(survey, name,
                      text_starts_with(path, checkout)
                          ? arena_format(arena, ".%s", path + strlen(checkout))
                          : path_join(arena, "./" FOLDER, path),
                      err);
}

static bool read_reply(struct survey *survey, const char *checkout, struct error *err) {
    struct arena *arena = survey->draft->arena;
    const char *folder = path_join(arena, checkout, API "/reply");
    struct strings names = {0};
    bool ok = (folder || fail_memory(err)) && directory_list(arena, folder, &names, err);
    for (size_t i = 0; ok && i < names.count; i++) {
        if (!text_starts_with(names.items[i], "target-"))
            continue;
        const char *path = path_join(arena, folder, names.items[i]);
        cJSON *target = NULL;
        ok = (path || fail_memory(err)) && json_read_file(path, 1 << 26, &target, err) &&
             read_target(survey, target, checkout, err);
        cJSON_Delete(target);
    }
    return ok;
}

static bool ask_cmake(struct survey *survey, const char *configure, struct error *err) {
    struct arena *arena = survey->draft->arena;
    struct config config = {
        .build = arena_format(arena, "mkdir -p " API "/query\n: >" API "/query/codemodel-v2\n%s",
                              configure),
        .build_timeout = 600};
    struct build_request request = {
        .repo = survey->draft->repo, .config = &config, .variant = &(struct variant){0}};
    struct build build = {0};
    bool ok = (config.build || fail_memory(err)) && build_open(arena, &request, &build, err) &&
              read_reply(survey, build.directory, err) &&
              (survey->targets.count || fail(err, "no target has their source files"));
    build_close(&build);
    return ok;
}

/* A target is most often named after its source. `err` says why CMake was no help. */
static bool guess(struct survey *survey, struct error *err) {
    struct draft *draft = survey->draft;
    const char *note =
        arena_format(draft->arena,
                     "check the targets and paths in wick.yml: they are guesses, as CMake could "
                     "not list the benchmarks: %s",
                     err->message);
    if (!interrupt_check(err) || !draft_add(draft, &draft->plan->notes, note, err))
        return false;
    survey->targets = survey->programs = (struct strings){0};
    for (size_t i = 0; i < survey->sources.count; i++) {
        const char *source = survey->sources.items[i], *stem = draft_stem(draft, source);
        const char *program = draft_path(draft, path_parent(draft->arena, source), stem);
        if (!add_target(survey, stem, draft_path(draft, "./" FOLDER, program), err))
            return false;
    }
    return true;
}

static bool add_suites(struct survey *survey, struct error *err) {
    struct draft *draft = survey->draft;
    const char *build = "cmake --build " FOLDER " --parallel \"$(nproc)\" --target";
    for (size_t i = 0; i < survey->targets.count; i++) {
        const char *target = draft_quote(draft, survey->targets.items[i]);
        const char *program = draft_quote(draft, survey->programs.items[i]);
        if (!target || !program || !(build = arena_format(draft->arena, "%s %s", build, target)))
            return fail_memory(err);
        /* On stdout, whatever a benchmark prints would land inside the JSON. */
        const char *run = arena_format(
            draft->arena, "%s --benchmark_out=" OUTPUT " --benchmark_min_time=0.02", program);
        if (!draft_add_suite(draft, survey->targets.items[i],
                             (const char *[]){"harness", run, "output", OUTPUT, NULL}, err))
            return false;
    }
    return draft_add(draft, &draft->build, build, err);
}

static bool find(struct draft *draft, struct error *err) {
    struct survey survey = {.draft = draft};
    const char *configure;
    if (!strings_contain(&draft->paths, "CMakeLists.txt"))
        return true;
    if (!draft_search(draft, "\\.(cc|cpp|cxx)$", INCLUDES_BENCHMARK, &survey.sources, err))
        return false;
    if (!survey.sources.count)
        return true;
    return configure_line(draft, &configure, err) &&
           (ask_cmake(&survey, configure, err) || guess(&survey, err)) &&
           draft_add(draft, &draft->build,
                     arena_format(draft->arena, "%s%s", configure, WICK_FLAGS), err) &&
           add_suites(&survey, err) &&
           draft_add(draft, &draft->plan->setup,
                     "sudo apt-get update && sudo apt-get install -y libbenchmark-dev", err);
}

const struct project_kind cmake_project = {.name = "CMake and Google Benchmark", .find = find};
