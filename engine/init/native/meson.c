/* Meson, through the files of its introspection. */
#include "core/base/json.h"
#include "core/base/text.h"
#include "engine/init/native/native.h"

#include <string.h>

#define INFO BUILD_FOLDER "/meson-info/"

static void configure(struct c_project *project, enum tests tests) {
    struct draft *draft = project->draft;
    const char *file =
        draft_has(draft, project->folder, "meson.options") ? "meson.options" : "meson_options.txt";
    const char *text = draft_read(draft, draft_path(draft, project->folder, file));
    const char *line = draft_format(draft, "meson setup " BUILD_FOLDER " %s --buildtype=release",
                                    draft_quote(draft, project->folder));
    /* Each is an option's name, then its arguments up to the type. */
    struct strings options = draft_collect(
        draft,
        "^[ \t]*option[ \t]*\\([ \t\n]*'([[:alnum:]_-]+'([^()]|\n)*type[ \t]*:[ \t]*'[a-z]+)",
        text);
    for (size_t i = 0; i < options.count; i++) {
        const char *name = draft_first(draft, "^([^']+)", options.items[i], "");
        enum option_wish wish = option_wish_for(name, tests);
        bool is_feature = text_ends_with(options.items[i], "'feature");
        if (wish == LEAVE || (wish == TURN_ON && !project->wanted->count) ||
            (!is_feature && !text_ends_with(options.items[i], "'boolean")))
            continue;
        line = draft_format(draft, "%s -D%s=%s", line, name,
                            wish == TURN_ON ? (is_feature ? "enabled" : "true")
                                            : (is_feature ? "disabled" : "false"));
    }
    draft_add(draft, &project->configure, line);
}

static void read_flags(const struct c_project *project, const cJSON *flags, struct target *target) {
    const cJSON *flag;
    cJSON_ArrayForEach (flag, flags) {
        const char *word = cJSON_IsString(flag) ? flag->valuestring : "";
        word = draft_format(project->draft, "%s", word);
        /* A target's folder of objects is on its path, and is named after its version. */
        if (!text_ends_with(word, ".p"))
            target_add_flag(project, target, BUILD_FOLDER, word);
    }
}

/* Meson does not say which of the project's dependencies a library has, so it gets them all. */
static void read_dependencies(struct draft *draft, const cJSON *dependencies,
                              struct target *target) {
    const cJSON *dependency, *flag;
    cJSON_ArrayForEach (dependency, dependencies) {
        cJSON_ArrayForEach (flag, json_get(dependency, "link_args")) {
            const char *word = cJSON_IsString(flag) ? flag->valuestring : "";
            const char *name = draft_first(draft, "^/.*/lib([^/]+)\\.so$", word, NULL);
            if (name || *word == '-')
                draft_add(draft, &target->links,
                          draft_format(draft, "%s%s", name ? "-l" : "", name ? name : word));
        }
    }
}

static void read_target(struct c_project *project, const cJSON *json, const cJSON *dependencies) {
    struct draft *draft = project->draft;
    const char *type = json_get_text(json, "type");
    const char *file = cJSON_GetStringValue(cJSON_GetArrayItem(json_get(json, "filename"), 0));
    if (!file)
        return;
    const char *path = c_project_path(project, BUILD_FOLDER, file);
    struct target target = {.kind = text_equal(type, "executable")       ? TARGET_PROGRAM
                                    : text_equal(type, "static library") ? TARGET_STATIC
                                    : text_equal(type, "shared library") ? TARGET_SHARED
                                                                         : TARGET_OBJECT};
    /* Neither these names nor the link to a library change with its version. */
    target.path = draft_first(draft, "^(.*\\.so)\\.[0-9.]+$", path, path);
    const char *name = json_get_text(json, "name");
    const char *manifest = json_get_text(json, "defined_in");
    const char *folder =
        draft_folder(draft, c_project_path(project, ".", manifest ? manifest : ""));
    target.name = draft_format(draft, "%s/%s:%s", draft_relative(draft, project->folder, folder),
                               name ? name : "",
                               target.kind == TARGET_PROGRAM  ? "executable"
                               : target.kind == TARGET_STATIC ? "static_library"
                                                              : "shared_library");
    const cJSON *group, *source;
    cJSON_ArrayForEach (group, json_get(json, "target_sources")) {
        if (json_get(group, "compiler"))
            read_flags(project, json_get(group, "parameters"), &target);
        cJSON_ArrayForEach (source, json_get(group, "sources"))
            if (cJSON_IsString(source))
                draft_append(draft, &target.sources,
                             c_project_path(project, BUILD_FOLDER, source->valuestring));
    }
    read_dependencies(draft, dependencies, &target);
    targets_add(draft, &project->targets, &target);
}

static bool list(struct c_project *project, struct error *err) {
    cJSON *targets = NULL, *dependencies = NULL;
    bool ok =
        c_project_run(project, draft_join(project->draft, &project->configure, "\n"), NULL, err) &&
        c_project_read_json(project, INFO "intro-targets.json", &targets, err) &&
        c_project_read_json(project, INFO "intro-dependencies.json", &dependencies, err);
    const cJSON *target;
    cJSON_ArrayForEach (target, targets)
        read_target(project, target, dependencies);
    cJSON_Delete(targets);
    cJSON_Delete(dependencies);
    return ok;
}

static void build(struct c_project *project, const struct targets *targets,
                  const struct target *library, struct orphans *orphans) {
    struct draft *draft = project->draft;
    struct targets libraries = {0};
    struct strings names = {0};
    if (orphans->count)
        libraries = library_with_parts(project, library);
    for (size_t i = 0; i < targets->count; i++)
        draft_add(draft, &names, targets->items[i].name);
    for (size_t i = 0; i < libraries.count; i++)
        draft_add(draft, &names, libraries.items[i].name);
    draft_add_build(draft, ".", EXPORT_FLAGS);
    draft_merge(draft, &draft->build, &project->configure);
    draft_add_build(draft, ".",
                    draft_format(draft, "meson compile -C " BUILD_FOLDER "%s",
                                 draft_quote_all(draft, " ", &names)));
    for (size_t i = 0; i < orphans->count; i++)
        draft_add_build(draft, ".", library_link_line(draft, &libraries, &orphans->items[i]));
}

const struct build_system meson_system = {
    .name = "Meson",
    .manifests = ARGUMENTS("meson.build"),
    .declaration = "^[ \t]*project[ \t]*\\(",
    .package = "meson",
    .configure = configure,
    .list = list,
    .build = build,
};
