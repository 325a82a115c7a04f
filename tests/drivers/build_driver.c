/* build_driver REVISION OVERLAY_FROM [--rebuild] [COMMAND]: opens every variant's build of a
 * revision ("." is the working tree) and prints it as a line of JSON. COMMAND runs in each while it
 * is open. The config is $CONFIG, else ./wick.yml. */
#include "core/base/files.h"
#include "core/base/interrupt.h"
#include "core/base/json.h"
#include "core/base/text.h"
#include "runner/build/build.h"

#include <stdio.h>
#include <stdlib.h>

static bool read_config(struct arena *arena, struct config *config, struct error *err) {
    const char *given = getenv("CONFIG"), *path = given ? given : "wick.yml";
    struct buffer text = {0};
    bool ok = file_read(path, 1 << 20, &text, err) &&
              config_parse(arena, path, buffer_text(&text), text.size, config, err);
    buffer_release(&text);
    config->directory = given ? path_parent(arena, given) : NULL;
    return ok;
}

static bool resolve(struct repo *repo, struct arena *arena, const char *revision, const char **sha,
                    struct error *err) {
    struct commit commit = {0};
    bool ok = text_equal(revision, ".") || repo_commit(repo, arena, revision, &commit, err);
    *sha = commit.sha;
    return ok;
}

static bool print_build(const struct build *build, const char *output, struct error *err) {
    struct buffer out = {0};
    json_begin_object(&out, NULL);
    json_text(&out, "directory", build->directory);
    json_text(&out, "compiler", build->compiler);
    json_text(&out, "flags", build->flags);
    json_text(&out, "heap_counter", build->heap_counter);
    json_number(&out, "layouts", build->layout_count);
    json_text(&out, "layout_loader", build->layout_loader);
    json_bool(&out, "fixed_libraries", build->has_fixed_libraries);
    json_bool(&out, "cached", build->was_cached);
    json_text(&out, "output", output);
    json_end_object(&out);
    bool ok = buffer_check(&out, err);
    puts(buffer_text(&out));
    buffer_release(&out);
    return ok;
}

static bool use_build(struct arena *arena, const struct build_request *request, const char *command,
                      struct error *err) {
    struct build build;
    if (!build_open(arena, request, &build, err))
        return false;
    struct process_options options = {
        .argv = (const char *[]){"sh", "-c", command, NULL},
        .directory = build.directory,
        .environment = build.environment.items,
    };
    char *output = NULL;
    bool ok = (!command || process_capture(arena, &options, "the command", &output, err)) &&
              print_build(&build, output, err);
    build_close(&build);
    return ok;
}

int main(int argc, char **argv) {
    struct arena arena = {0};
    struct error err = {"usage: build_driver REVISION OVERLAY_FROM [--rebuild] [COMMAND]"};
    struct config config = {0};
    struct build_request request = {.config = &config,
                                    .rebuild = argc > 3 && text_equal(argv[3], "--rebuild")};
    bool ok = argc > 2 && interrupt_install(&err) && repo_open(".", &request.repo, &err) &&
              read_config(&arena, &config, &err) &&
              resolve(request.repo, &arena, argv[1], &request.sha, &err) &&
              resolve(request.repo, &arena, argv[2], &request.overlay_from, &err);
    for (size_t i = 0; ok && i < config.variant_count; i++) {
        request.variant = &config.variants[i];
        ok = use_build(&arena, &request, argv[3 + request.rebuild], &err);
    }
    if (!ok)
        fprintf(stderr, "%s\n", err.message);
    repo_close(request.repo);
    arena_release(&arena);
    return ok ? 0 : 2;
}
