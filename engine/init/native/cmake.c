/* CMake, through its file API. */
#include "core/base/files.h"
#include "core/base/json.h"
#include "core/base/text.h"
#include "engine/init/native/native.h"

#include <string.h>

#define API BUILD_FOLDER "/.cmake/api/v1"
/* Many projects have git ignore *.cmake. */
#define ADDITIONS "benchmarks/WickLists.txt"

static void configure(struct c_project *project, enum tests tests) {
    struct draft *draft = project->draft;
    struct strings lists = draft_search(draft, "(^|/)CMakeLists\\.txt$|\\.cmake$", NULL);
    struct strings words = {0};
    draft_add(draft, &words,
              draft_format(draft, "cmake -S %s -B " BUILD_FOLDER " -DCMAKE_BUILD_TYPE=Release",
                           draft_quote(draft, project->folder)));
    for (size_t i = 0; i < lists.count; i++) {
        const char *text = draft_read(draft, lists.items[i]);
        struct strings options = draft_collect(
            draft, "^[ \t]*[A-Za-z_]*[Oo][Pp][Tt][Ii][Oo][Nn][ \t]*\\([ \t\n]*([A-Za-z0-9_]+)",
            text);
        if (pattern_matches("include[ \t]*\\([ \t]*CTest", text))
            draft_add(draft, &options, "BUILD_TESTING");
        for (size_t k = 0; k < options.count; k++) {
            enum option_wish wish = option_wish_for(options.items[k], tests);
            if (wish != LEAVE && (project->wanted->count || wish == TURN_OFF))
                draft_add(draft, &words,
                          draft_format(draft, "-D%s=%s", options.items[k],
                                       wish == TURN_ON ? "ON" : "OFF"));
        }
        /* A copy of Google Benchmark would want GoogleTest, for tests of its own. */
        if (project->wanted->count &&
            pattern_matches("(add_subdirectory|MakeAvailable)[ \t]*\\(.*benchmark", text))
            draft_add(draft, &words, "-DBENCHMARK_ENABLE_TESTING=OFF");
    }
    draft_add(draft, &project->configure, draft_join(draft, &words, " "));
}

/* An object library's part is given as BUILD/FOLDER/CMakeFiles/TARGET.dir/SOURCE.o. */
static const char *source_path(const struct c_project *project, const char *given) {
    struct draft *draft = project->draft;
    const char *path = c_project_path(project, project->folder, given);
    const char *source = draft_first(draft, "/CMakeFiles/[^/]+\\.dir/(.*)\\.o$", path, NULL);
    if (!source)
        return path;
    const char *folder = draft_first(draft, BUILD_FOLDER "/(.*)CMakeFiles/", path, "");
    return draft_path(draft, project->folder, draft_format(draft, "%s%s", folder, source));
}

static void read_target(struct c_project *project, const cJSON *json) {
    struct draft *draft = project->draft;
    const char *name = json_get_text(json, "name"), *type = json_get_text(json, "type");
    const char *path = json_get_text(cJSON_GetArrayItem(json_get(json, "artifacts"), 0), "path");
    if (!name || !path)
        return;
    struct target target = {.kind = text_equal(type, "EXECUTABLE")       ? TARGET_PROGRAM
                                    : text_equal(type, "STATIC_LIBRARY") ? TARGET_STATIC
                                    : text_equal(type, "SHARED_LIBRARY") ? TARGET_SHARED
                                                                         : TARGET_OBJECT,
                            .name = draft_format(draft, "%s", name),
                            .path = c_project_path(project, BUILD_FOLDER, path)};
    const cJSON *item, *group;
    cJSON_ArrayForEach (item, json_get(json, "sources")) {
        const char *file = json_get_text(item, "path");
        file = file ? source_path(project, file) : "";
        if (pattern_matches(NATIVE_SOURCE, file))
            draft_append(draft, &target.sources, file);
    }
    cJSON_ArrayForEach (group, json_get(json, "compileGroups")) {
        cJSON_ArrayForEach (item, json_get(group, "includes"))
            if (json_get_text(item, "path"))
                draft_add(draft, &target.folders,
                          c_project_path(project, project->folder, json_get_text(item, "path")));
        cJSON_ArrayForEach (item, json_get(group, "compileCommandFragments")) {
            const char *flags = json_get_text(item, "fragment");
            const char *standard =
                draft_first(draft, "(-std=[a-z]+\\+\\+[12][0-9a-z])", flags ? flags : "", NULL);
            if (standard)
                draft_add(draft, &target.flags, standard);
        }
    }
    targets_add(draft, &project->targets, &target);
}

static bool list(struct c_project *project, struct error *err) {
    struct draft *draft = project->draft;
    const char *reply = draft_path(draft, project->copy, API "/reply");
    const char *line =
        draft_format(draft, "mkdir -p " API "/query\n: >" API "/query/codemodel-v2\n%s",
                     draft_join(draft, &project->configure, "\n"));
    struct strings names = {0};
    if (!c_project_run(project, line, NULL, err) ||
        !directory_list(draft->arena, reply, &names, err))
        return false;
    for (size_t i = 0; i < names.count; i++) {
        cJSON *json;
        if (!text_starts_with(names.items[i], "target-"))
            continue;
        if (!c_project_read_json(project, draft_path(draft, reply, names.items[i]), &json, err))
            return false;
        read_target(project, json);
        cJSON_Delete(json);
    }
    return true;
}

/* A quoted argument of CMake's. */
static const char *from_root(struct draft *draft, const char *path) {
    struct buffer text = {0};
    buffer_add_text(&text, "\"${CMAKE_CURRENT_LIST_DIR}/");
    for (const char *at = draft_relative(draft, draft_folder(draft, ADDITIONS), path); *at; at++)
        buffer_format(&text, "%s%c", strchr("\\\"$;", *at) ? "\\" : "", *at);
    buffer_add_char(&text, '"');
    return draft_finish(draft, &text);
}

/* Linked by CMake, a program follows the library's flags and dependencies from commit to commit. */
static const char *describe_program(struct draft *draft, const struct target *library,
                                    const struct orphan *orphan) {
    bool is_c = text_ends_with(orphan->source, ".c");
    struct includes includes = {0};
    const char *folders = "";
    includes_follow(draft, orphan->source, &includes);
    for (size_t i = 0; i < includes.folders.count; i++)
        folders =
            draft_format(draft, "%s\n  %s", folders, from_root(draft, includes.folders.items[i]));
    const char *standard = is_c ? " -std=gnu11"
                           : library->flags.count
                               ? draft_format(draft, " %s", *library->flags.items)
                               : "";
    const char *links = text_equal(orphan->links, "$WICK_LIBS") ? "$ENV{WICK_LIBS}" : orphan->links;
    return draft_template(draft, "program.cmake",
                          ARGUMENTS("LANGUAGE", is_c ? "C" : "CXX", "NAME",
                                    basename(orphan->program), "SOURCE",
                                    from_root(draft, orphan->source), "LIBRARY", library->name,
                                    "FOLDERS", folders, "STANDARD", standard, "LINKS", links));
}

static void build(struct c_project *project, const struct targets *targets,
                  const struct target *library, struct orphans *orphans) {
    struct draft *draft = project->draft;
    struct strings names = {0};
    for (size_t i = 0; i < targets->count; i++)
        draft_add(draft, &names, targets->items[i].name);
    const char *additions = "# Adds benchmarks to the project, for wick's builds alone.\n"
                            "include_guard(GLOBAL)\n";
    for (struct orphan *orphan = orphans->items; orphan < orphans->items + orphans->count;
         orphan++) {
        additions =
            draft_format(draft, "%s\n%s", additions, describe_program(draft, library, orphan));
        draft_add(draft, &names, basename(orphan->program));
        orphan->program = draft_path(draft, BUILD_FOLDER, orphan->program);
    }
    if (orphans->count)
        draft_add_file(draft, ADDITIONS, additions);
    draft_add_build(draft, ".", EXPORT_FLAGS);
    draft_add_build(
        draft, ".",
        draft_format(draft, "%s%s", draft_join(draft, &project->configure, " "),
                     orphans->count ? " -DCMAKE_PROJECT_INCLUDE=\"$PWD/" ADDITIONS "\"" : ""));
    draft_add_build(
        draft, ".",
        draft_format(draft, "cmake --build " BUILD_FOLDER " --parallel \"$(nproc)\" --target%s",
                     draft_quote_all(draft, " ", &names)));
}

const struct build_system cmake_system = {
    .name = "CMake",
    .manifests = ARGUMENTS("CMakeLists.txt"),
    .declaration = "^[ \t]*(project|PROJECT|Project)[ \t]*\\(",
    .configure = configure,
    .list = list,
    .build = build,
};
