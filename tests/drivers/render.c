/* render run|comparison FORMAT BYTE_LIMIT [colour] < JSON: renders a run or a comparison. */
#include "reports/render.h"

#include "core/base/files.h"
#include "core/base/text.h"
#include "core/model/json.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static bool render(struct arena *arena, const char *kind, const cJSON *json,
                   struct render_options options, struct buffer *out, struct error *err) {
    struct run run;
    struct comparison comparison;
    if (text_equal(kind, "run"))
        return run_read_json(arena, json, &run, err) && render_run(out, &run, options, err);
    return comparison_read_json(arena, json, &comparison, err) &&
           render_comparison(out, &comparison, options, err);
}

int main(int argc, char **argv) {
    if (argc < 4)
        return 2;
    struct render_options options = {.byte_limit = strtoul(argv[3], NULL, 10), .colour = argc > 4};
    struct arena arena = {0};
    struct buffer in = {0};
    struct buffer out = {0};
    struct error err = {"cannot write"};
    cJSON *json = NULL;
    bool ok = format_parse(argv[2], &options.format, &err) &&
              file_read("/dev/stdin", 1 << 28, &in, &err) &&
              json_parse(buffer_text(&in), in.size, "stdin", &json, &err) &&
              render(&arena, argv[1], json, options, &out, &err) &&
              file_write_all(STDOUT_FILENO, buffer_text(&out), out.size);
    if (!ok)
        fprintf(stderr, "%s\n", err.message);
    cJSON_Delete(json);
    buffer_release(&in);
    buffer_release(&out);
    arena_release(&arena);
    return ok ? 0 : 2;
}
