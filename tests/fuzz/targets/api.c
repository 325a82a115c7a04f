/* The body of an upload to the server, as each kind. */
#include "fuzz.h"

#include "server/upload.h"

/* Small, so that inputs reach it. */
enum { BODY_LIMIT = 6000 };

bool fuzz_one(struct arena *arena, const struct buffer *input, struct error *err) {
    bool accepted = false;
    for (enum upload_kind kind = UPLOAD_RUNS_JSON; kind <= UPLOAD_COMPARISON; kind++) {
        struct upload upload;
        if (!upload_read(arena, kind, input->data, input->size, BODY_LIMIT, &upload, err))
            continue;
        for (size_t i = 0; i < upload.run_count; i++)
            fuzz_use_run(arena, &upload.runs[i]);
        for (size_t i = 0; i < upload.comparison_count; i++) {
            REQUIRE(upload.comparisons[i].id.hex[0]);
            fuzz_use_comparison(arena, &upload.comparisons[i]);
        }
        accepted = true;
    }
    return accepted;
}
