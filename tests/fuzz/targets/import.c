/* Every format of `wick import`, which harness suites read too. */
#include "fuzz.h"

#include "formats/common/import.h"

static bool read_with(struct arena *arena, const struct buffer *input,
                      struct import_options options, struct error *err) {
    struct import import;
    options.source = "input";
    if (!import_read(arena, input->data, input->size, &options, &import, err))
        return false;
    REQUIRE(import.run_count > 0 && (import.is_history || import.run_count == 1));
    for (size_t i = 0; i < import.run_count; i++) {
        REQUIRE(import.runs[i].selectors.count == import.runs[i].run.measurements.count);
        fuzz_use_run(arena, &import.runs[i].run);
    }
    for (size_t i = 0; i < import.comparison_count; i++)
        fuzz_use_comparison(arena, &import.comparisons[i]);
    return true;
}

bool fuzz_one(struct arena *arena, const struct buffer *input, struct error *err) {
    struct import_options helped = {
        .better = DIRECTION_HIGHER, .unit = "ms", .decimal_mark = ',', .cpu_count = 1};
    return read_with(arena, input, (struct import_options){0}, err) ||
           read_with(arena, input, helped, err);
}
