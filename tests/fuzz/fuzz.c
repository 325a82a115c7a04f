#include "fuzz.h"

#include "core/model/json.h"
#include "reports/render.h"

#include <stdio.h>
#include <stdlib.h>

/* libFuzzer stops if no input reaches any counter. With this one it also mutates, blindly, in a
 * build that has no coverage. */
__attribute__((used, section("__libfuzzer_extra_counters"))) static volatile uint8_t outcomes[64];

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    struct arena arena = {0};
    struct error err;
    err.message[0] = '\0';
    /* Of the exact size, so that reading past the NUL shows. */
    struct buffer input = {.data = arena_slice(&arena, (const char *)bytes, size), .size = size};
    REQUIRE(input.data && sodium_init() >= 0);
    bool accepted = fuzz_one(&arena, &input, &err);
    REQUIRE(accepted || err.message[0]);
    /* Each seed that is accepted gets a counter by its size, and so stays in the corpus. */
    outcomes[accepted ? size % COUNT_OF(outcomes) : 0] = 1;
    arena_release(&arena);
    return 0;
}

void fuzz_require(bool holds, const char *condition) {
    if (holds)
        return;
    fprintf(stderr, "does not hold: %s\n", condition);
    abort();
}

static cJSON *parse_own(struct buffer *json) {
    cJSON *document;
    struct error err;
    fuzz_require(json_parse(buffer_text(json), json->size, "wick's own JSON", &document, &err),
                 err.message);
    buffer_release(json);
    return document;
}

void fuzz_use_run(struct arena *arena, const struct run *run) {
    struct buffer out = {0};
    struct error err;
    struct run named = *run, back;
    if (!named.id.hex[0]) {
        named.id = hash_bytes("", 0);
        named.commit.sha = "1111111111111111111111111111111111111111";
    }
    run_write_json(&out, NULL, &named);
    cJSON *document = parse_own(&out);
    fuzz_require(run_read_json(arena, document, &back, &err), err.message);
    REQUIRE(back.measurements.count == run->measurements.count);
    cJSON_Delete(document);
    for (enum format format = FORMAT_TEXT; format <= FORMAT_CSV; format++)
        fuzz_require(render_run(&out, &named, (struct render_options){.format = format}, &err),
                     err.message);
    buffer_release(&out);
}

void fuzz_use_comparison(struct arena *arena, const struct comparison *comparison) {
    struct buffer out = {0};
    struct error err;
    struct comparison back;
    comparison_write_json(&out, NULL, comparison);
    cJSON *document = parse_own(&out);
    fuzz_require(comparison_read_json(arena, document, &back, &err), err.message);
    REQUIRE(back.row_count == comparison->row_count && back.outcome == comparison->outcome);
    cJSON_Delete(document);
    for (enum format format = FORMAT_TEXT; format <= FORMAT_CSV; format++)
        fuzz_require(
            render_comparison(&out, comparison, (struct render_options){.format = format}, &err),
            err.message);
    buffer_release(&out);
}
